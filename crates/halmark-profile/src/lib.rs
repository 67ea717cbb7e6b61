//! Turns the timing events of halmark devices into statistics per dispatch function.
