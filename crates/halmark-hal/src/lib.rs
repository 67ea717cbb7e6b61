//! The contract between compute programs and the devices that run them.
