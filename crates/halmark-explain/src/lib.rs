//! Where a program's time goes, how far it is from the device's peak, and what to do.
//!
//! ```
//! use halmark_explain::{Explanation, Peaks, Run, Timed};
//!
//! let mut peaks = Peaks::default();
//! peaks.arithmetic.insert("f32".into(), 100e9);
//!
//! let mut blur = Timed::new("blur", 1.0, Some(4e6));
//! blur.flops = Some(100e6);
//! let mut run = Run::default();
//! (run.time_ns, run.launches) = (4.1e6, vec![blur]);
//!
//! let explanation = Explanation::new(vec![run], Some(peaks));
//! let kernel = &explanation.points[0].kernels[0];
//! assert_eq!((kernel.roof_fraction(), kernel.saving_ns()), (Some(0.25), Some(3e6)));
//! ```
//!
//! A launch's *roof* is the least time that the device's [`Peaks`] allow for its arithmetic and its
//! bytes. An [`Explanation`] adds launches up by kernel, by layer and by operator type, and draws
//! [`Advice`] from them.

#![forbid(unsafe_code)]

mod advice;
mod command;
mod console;
mod cost;
mod explanation;
mod json;
mod names;
mod page;
mod peaks;
mod roof;
mod run;
#[cfg(test)]
mod tests;

pub use advice::Advice;
pub use cost::Cost;
pub use explanation::{Explanation, Point};
pub use names::work_in_name;
pub use peaks::{Level, Peaks};
pub use run::{Origin, Run, Subject, Timed};
