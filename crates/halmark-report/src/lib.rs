//! Benchmark result rows, formatted as Google Benchmark writes them.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod error;
mod row;
mod unit;

pub use error::Error;
pub use row::{Aggregate, Counter, Details, Row, RowKind, Spread, Unexplained};
pub use unit::TimeUnit;
