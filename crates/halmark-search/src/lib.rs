//! Picks candidates of any kind, races them and decides which is fastest.
//!
//! ```
//! use halmark_search::{Axis, Candidates, Contest, Failure, Grid};
//! use std::num::NonZeroU32;
//!
//! const FLAGS: [&str; 3] = ["", "--im2col", "--data-tiling"];
//!
//! /// A candidate is the index of a flag, and the logarithm of a tile size.
//! struct Compiler;
//! impl Candidates<Vec<usize>> for Compiler {
//!     type Ready = f64;
//!     type Error = std::io::Error;
//!
//!     fn admit(&mut self, point: &Vec<usize>) -> Result<f64, Failure<Self::Error>> {
//!         match FLAGS[point[0]] {
//!             "--im2col" => Err(Failure::Rejected("it does not compile".into())),
//!             flag => Ok((900 - 40 * flag.len() + 50 * point[1].abs_diff(5)) as f64),
//!         }
//!     }
//!
//!     fn sample(&mut self, built: &mut f64, ns: &mut [f64]) -> Result<(), Failure<Self::Error>> {
//!         ns.fill(*built);
//!         Ok(())
//!     }
//! }
//!
//! let mut grid = Grid::new(vec![Axis::Unordered(FLAGS.len()), Axis::Ordered(10)], 0);
//! let mut contest = Contest::new(vec![0, 0], NonZeroU32::new(7).unwrap());
//! for _ in 0..6 {
//!     let batch = grid.propose(4, |point| !matches!(point, [_, 9]));
//!     contest.race(&mut Compiler, &batch)?;
//!     for point in &batch {
//!         grid.observe(point, contest.outcomes()[point].median_ns());
//!     }
//! }
//! assert_eq!(contest.decide(&mut Compiler)?, [[2, 5]]);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! - [`Search`] picks from a list, and [`Grid`] from a space of any size. After a few random
//!   candidates, a Gaussian process models the logarithm of the time, and the candidate with the
//!   greatest expected improvement goes next.
//! - A [`Contest`] times them through [`Candidates`], drops clear losers early, and decides between
//!   the fastest few in paired rounds. It takes a disturbed sample again, within a bound.
//!
//! The loop is the caller's. So it sets the budget, may race candidates of its own choosing, and may
//! share its time among several contests.

#![forbid(unsafe_code)]

mod candidates;
mod contest;
mod finals;
mod grid;
mod history;
mod list;
mod model;
mod sampler;
mod shard;

pub use candidates::{Candidates, Failure, Outcome, Progress, Time};
pub use contest::Contest;
pub use grid::{Axis, Grid};
pub use list::Search;
pub use shard::Shard;
