//! The tuner on a device with scripted times.

mod checking;
mod fake;
mod resuming;
mod selecting;
mod support;
