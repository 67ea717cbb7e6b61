//! Benchmarks, explanations, comparisons and tunings, each as one self-contained page.
//!
//! ```
//! use halmark_html::{BenchmarkSection, write_benchmark};
//! use halmark_report::{Context, Row};
//!
//! let rows = vec![
//!     Row::repetition("BM_main", 0, 1).with_iterations(3).with_times(2.5e6, 2.5e6),
//!     Row::dispatch("BM_main/matmul").with_times(2.0e6, 2.0e6),
//! ];
//! let mut section = BenchmarkSection::new("BM_main", rows);
//! section.call_times_ns = vec![2.4e6, 2.5e6, 2.6e6];
//!
//! let mut page = Vec::new();
//! write_benchmark(&mut page, &Context::from_host(), &[section])?;
//! assert!(String::from_utf8_lossy(&page).contains("2.50 ms"));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Each function writes a whole page, flushes its writer and returns its errors. A page has no
//! script, loads nothing, and follows the reader's light or dark setting. It leaves out the host's
//! name, since pages get passed around.
//!
//! This crate does not know how the results were measured.

#![forbid(unsafe_code)]

mod axis;
mod benchmark;
mod comparison;
mod explanation;
mod histogram;
mod input;
mod kernels;
mod number;
mod page;
mod plot;
mod setup;
mod timeline;
mod tuning;

pub use benchmark::write_benchmark;
pub use comparison::write_comparison;
pub use explanation::write_explanation;
pub use input::{
    BenchmarkSection, Candidate, ComparedRow, Comparison, Explanation, Part, Span, Timeline,
    TunedKernel,
};
pub use tuning::write_tuning;
