//! The runner on a fake program, with a clock that only the fakes move.

mod advice;
mod dispatch_rows;
mod disturbance;
mod endings;
mod execution;
mod fake_device;
mod fake_program;
mod repetitions;
mod selection;
