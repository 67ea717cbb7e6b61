//! Picks candidates of any kind, races them and decides which is fastest.
//!
//! ```
//! use halmark_search::{Candidates, Contest, Failure, Search};
//! use std::num::NonZeroU32;
//!
//! const TILES: [usize; 6] = [4, 8, 16, 32, 64, 128];
//!
//! /// A candidate is an index into `TILES`.
//! struct Compiler;
//! impl Candidates<usize> for Compiler {
//!     type Ready = f64;
//!     type Error = std::io::Error;
//!
//!     fn admit(&mut self, &index: &usize) -> Result<f64, Failure<Self::Error>> {
//!         match TILES[index] {
//!             128 => Err(Failure::Rejected("it does not compile".into())),
//!             tile => Ok((500 + 10 * tile.abs_diff(32)) as f64),
//!         }
//!     }
//!
//!     fn sample(&mut self, built: &mut f64, ns: &mut [f64]) -> Result<(), Failure<Self::Error>> {
//!         ns.fill(*built);
//!         Ok(())
//!     }
//! }
//!
//! let mut search = Search::new((0..TILES.len()).map(|index| vec![index]).collect(), 0);
//! let mut contest = Contest::new(0, NonZeroU32::new(7).unwrap());
//! while let Some(index) = search.propose() {
//!     contest.race(&mut Compiler, &[index])?;
//!     search.observe(index, contest.outcomes()[&index].median_ns());
//! }
//! assert_eq!(contest.decide(&mut Compiler)?, [3]);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! - A [`Search`] picks from a list. After a few random candidates, a Gaussian process models the
//!   logarithm of the time, and the candidate with the greatest expected improvement goes next.
//! - A [`Contest`] times them through [`Candidates`], drops clear losers early, and decides between
//!   the fastest few in paired rounds. It takes a disturbed sample again, within a bound.
//!
//! The loop is the caller's. So it sets the budget, may race candidates of its own choosing, and may
//! share its time among several contests.

#![forbid(unsafe_code)]

mod candidates;
mod contest;
mod finals;
mod history;
mod list;
mod model;
mod sampler;
mod shard;

pub use candidates::{Candidates, Failure, Outcome, Progress, Time};
pub use contest::Contest;
pub use list::Search;
pub use shard::Shard;
