//! Reruns each dispatch of a program alone, on the data that it really had.
