//! A halmark device that runs IREE's CPU executables on a worker pool.
