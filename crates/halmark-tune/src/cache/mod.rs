//! The tuning cache.
