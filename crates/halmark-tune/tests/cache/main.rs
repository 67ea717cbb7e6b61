//! Tests of the tuning cache. None needs a device.

mod artifacts;
mod files;
mod keys;
mod lookups;
mod records;
mod support;
