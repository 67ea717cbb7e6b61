//! The runner on a fake program, with a clock that only the fakes move.

mod advice;
mod conditions;
mod dispatch_rows;
mod disturbance;
mod endings;
mod execution;
mod fake_device;
mod fake_program;
mod precision;
mod repetitions;
mod selection;
