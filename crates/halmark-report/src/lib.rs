//! Benchmark result rows, formatted as Google Benchmark writes them.
//!
//! ```
//! use halmark_report::{Context, Counter, Row, write_csv, write_json};
//!
//! let rows = [
//!     Row::repetition("BM_main", 0, 1).with_iterations(100).with_times(2.5e6, 4.0e6),
//!     Row::dispatch("BM_main/matmul")
//!         .with_iterations(100)
//!         .with_times(2.0e6, 3.5e6)
//!         .with_counter(Counter::Calls, 2.0),
//! ];
//!
//! let mut csv = Vec::new();
//! write_csv(&mut csv, &rows)?;
//! assert!(csv.ends_with(b"\"BM_main/matmul\",100,2,3.5,ms,,,,,,2\n"));
//!
//! write_json(&mut std::io::stdout(), &Context::from_host(), &rows)?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A report is a [`Context`] and a list of [`Row`]s. This crate does not know how they were
//! measured, and computes no statistics.
//!
//! [`Console`] draws a table, and can add to it as benchmarks finish; [`write_context`] writes the
//! lines above it. [`write_json`] and [`write_csv`] take a whole report, and [`write_report`] any
//! [`Format`]. All of them flush their writer and return its errors, and none lets a name or a
//! message act on a terminal.

#![forbid(unsafe_code)]

mod console;
mod context;
mod csv;
mod error;
mod format;
mod host;
mod json;
mod number;
mod preamble;
mod row;
mod select;
mod unit;

pub use console::{Console, ConsoleOptions, name_width};
pub use context::{Cache, Context, Device, DeviceKind, Module, Runtime, Subject};
pub use csv::write_csv;
pub use error::{Error, Result};
pub use format::{Format, write_report};
pub use json::write_json;
pub use preamble::write_context;
pub use row::{Aggregate, Counter, Details, Row, RowKind, SourceLocation, Spread, Unexplained};
pub use select::{aggregates_only, readable_unit};
pub use unit::TimeUnit;
