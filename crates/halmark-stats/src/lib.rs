//! Statistics for timing samples.
