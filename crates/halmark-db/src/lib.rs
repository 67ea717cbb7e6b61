//! A folder of per-operator CSV files with measured times, and its updates.
//!
//! Each row is one workload of an operator, with its time alone and its time inside a model.
//! [`Measurement`]s come from a [`Profile`] or from your own timing. [`Database::update`] merges
//! them into the files, all or nothing, and returns a [`Report`].
//!
//! ```
//! use halmark_db::{Database, InModelTime, Measurement, Operands, Origin, Source, UpdateOptions};
//!
//! let mut operands = Operands::default();
//! operands.input_shapes = "64,16;64,16".into();
//! operands.output_shapes = "64,16".into();
//! let mut add = Measurement::new("Add", operands);
//! add.isolated_us = Some(2.0);
//! add.in_model = InModelTime::from_samples([3.0, 5.0]);
//!
//! let folder = tempfile::tempdir()?;
//! let database = Database::open(folder.path())?;
//! let mut options = UpdateOptions::default();
//! options.source = Source::Recorded(Origin::new("my device"));
//! let report = database.update(&[add], &options)?;
//!
//! // Alone, it takes half of its time inside the model.
//! assert_eq!((report.added(), report.hotspots()), (1, 1));
//! assert_eq!(database.operators()?, ["Add"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod columns;
mod database;
mod error;
mod escape;
mod files;
mod marks;
mod measurement;
mod merge;
mod operator;
mod options;
mod origin;
mod origin_file;
mod profile;
mod query;
mod report;
mod sheet;
mod signature;
mod store;
mod table;
mod update;

pub use database::{Database, Lack, Progress};
pub use error::{Error, ErrorKind, Result};
pub use measurement::{InModelTime, Kernel, Measurement, Operands};
pub use operator::{REPLAYABLE_OPERATORS, operator_name};
pub use options::{Failure, RunStatus, Source, UpdateMode, UpdateOptions};
pub use origin::Origin;
pub use profile::{Profile, ProfileOptions};
pub use query::{Answer, Entry, Query};
pub use report::Report;
