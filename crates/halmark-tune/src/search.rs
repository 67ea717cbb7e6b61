//! Which candidate to try next.
//!
//! After a few random candidates, a Gaussian process models the logarithm of the time, and the
//! candidate with the greatest expected improvement goes next.
//!
//! ```
//! use halmark_tune::search::Search;
//!
//! let points: Vec<Vec<usize>> = (0..100).map(|i| vec![i / 10, i % 10]).collect();
//! let time = |point: &[usize]| (1 + point[0].abs_diff(7) + point[1].abs_diff(2)) as f64;
//!
//! let mut search = Search::new(points.clone(), 0);
//! let mut best = f64::INFINITY;
//! for _ in 0..25 {
//!     let index = search.propose().unwrap();
//!     search.observe(index, Some(time(&points[index])));
//!     best = best.min(time(&points[index]));
//! }
//! assert_eq!(best, 1.0);
//! ```

pub use halmark_search::Search;
