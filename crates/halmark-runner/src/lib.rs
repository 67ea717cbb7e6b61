//! Benchmarks the functions of a halmark program.
//!
//! ```
//! use halmark_program::{Call, ExecutionModel, Function, Program, Result, Value};
//! use halmark_runner::{Benchmark, Options, Runner};
//!
//! struct Sum([Function; 1]);
//! struct Summing;
//!
//! impl Program for Sum {
//!     fn functions(&self) -> &[Function] {
//!         &self.0
//!     }
//!     fn bind(&mut self, _: &str, _: &[Value]) -> Result<Box<dyn Call + '_>> {
//!         Ok(Box::new(Summing))
//!     }
//! }
//!
//! impl Call for Summing {
//!     fn call(&mut self) -> Result<()> {
//!         std::hint::black_box((0..1000u64).sum::<u64>());
//!         Ok(())
//!     }
//!     fn outputs(&mut self) -> Result<Vec<Value>> {
//!         Ok(Vec::new())
//!     }
//! }
//!
//! let mut program = Sum([Function::new("sum", ExecutionModel::Synchronous)]);
//! let benchmarks = Benchmark::select(program.functions(), None)?;
//!
//! let mut options = Options::default();
//! options.min_time = "4x".parse()?;
//! let outcomes = Runner::new(options)?.run(&mut program, &benchmarks)?;
//!
//! let row = &outcomes[0].rows[0];
//! assert_eq!((row.name.as_str(), row.iterations), ("BM_sum/process_time/real_time", 4));
//! # Ok::<(), halmark_runner::Error>(())
//! ```
//!
//! # When a function is called
//!
//! A program may have state, so its function is called in these [`Phase`]s and no others:
//!
//! 1. Warm-up, if asked for.
//! 2. The search for an iteration count that fills [`MinTime::Duration`], by Google Benchmark's
//!    rules. Its last try is the first repetition. [`MinTime::Iterations`] needs no search.
//! 3. Each further repetition, with the same count.
//! 4. With [`Options::dispatch_statistics`], an untimed pass of the same count after each
//!    repetition, in which the devices time their dispatches.
//!
//! A benchmark's [setup](Benchmark::with_setup) is called before each of these passes, and the
//! function is then bound anew.
//!
//! # Precision
//!
//! With [`Options::precision`], a call warms up, and a repetition is the sum of 16 or more passes,
//! each of a sixteenth of [`MinTime::Duration`] or of all [`MinTime::Iterations`]. Disturbed passes
//! are left out, unless the time is up and too few others came. Each pass that counted gets a profiled one.
//!
//! # What an iteration is
//!
//! Iterations run in whole batches of [`Options::batch_size`], so counts are rounded up.
//!
//! | Execution model | One batch |
//! |---|---|
//! | synchronous | one call, which is trusted to repeat its work that many times |
//! | asynchronous | that many calls, dealt out over [`Options::batch_concurrency`] timelines, and a wait for all |
//! | either | asynchronous if the batch size or the concurrency is above 1, else synchronous |
//! | dispatch benchmark | one call that is given the batch size |
//!
//! The clocks are read before the first batch, and once every device is idle after the last. A
//! function that needs a reset or a cold cache is timed call by call instead, with those left out. Its
//! search also ends once they take five times the minimum time. The wall clock is read once more
//! after the first batch, to notice a slow start.
//!
//! Around each pass, [`Clock::watch`] finds what other work on the machine took from it.

#![forbid(unsafe_code)]

mod advice;
mod batch;
mod benchmark;
mod clock;
mod error;
mod filter;
mod measurement;
mod min_time;
mod observer;
mod options;
mod outcome;
mod pass;
mod precision;
mod rows;
mod runner;
mod schedule;
mod search;

pub use benchmark::{Benchmark, Work};
pub use clock::Clock;
pub use error::{Error, ErrorKind, Result};
pub use filter::Filter;
pub use min_time::{MinTime, parse_duration};
pub use observer::{Observer, Phase, Progress};
pub use options::Options;
pub use outcome::{Outcome, Warning};
pub use runner::Runner;
