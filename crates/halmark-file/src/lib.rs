//! Files that are replaced whole or not at all.
//!
//! ```
//! use halmark_file::OutputFile;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("report.txt");
//! OutputFile::open(&path)?.write(|out| writeln!(out, "first"))?;
//!
//! let failed = OutputFile::open(&path)?.write(|out| {
//!     writeln!(out, "half of the second")?;
//!     Err(std::io::Error::other("out of ink"))
//! });
//! assert!(failed.is_err());
//! assert_eq!(std::fs::read_to_string(&path)?, "first\n");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! New contents go to a new file in the same folder, which is synced and then renamed. So a full
//! disk or a kill leaves the old file as it was, and a program that has it open or mapped keeps
//! seeing the old contents.
//!
//! - A symbolic link is followed, and stays a link. Another hard link keeps the old contents.
//! - A read-only file is refused. On Unix the permissions stay, and the owner too if that is
//!   allowed.
//! - A device, a pipe or an open descriptor such as `/dev/stdout` is written directly.
//! - On most file systems of Linux the new file has no name until it is complete. Elsewhere a kill
//!   leaves it behind as `.NAME.XXXXXX`, which is safe to delete.

#![forbid(unsafe_code)]

mod draft;
mod output;
mod target;

pub use draft::Draft;
pub use output::OutputFile;
pub use target::real_path;
