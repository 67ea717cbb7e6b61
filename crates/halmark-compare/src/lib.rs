//! Tells whether one program is slower than another, and in which kernels.
