//! The copy of the operator files that the replayer works on.
//!
//! The replayer rewrites files in place and deletes each row whose replay fails, so it never gets
//! the database itself.

use crate::error::{Error, Result};
use crate::notice::{Notice, Notify};
use halmark_db::{Database, Failure, Progress};
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) struct WorkingCopy {
    folder: PathBuf,
    /// As they were before the replay.
    files: Vec<Progress>,
}

impl WorkingCopy {
    pub(crate) fn new(folder: PathBuf, files: &[&Progress], notify: &mut Notify) -> Result<Self> {
        fs::create_dir_all(&folder).map_err(|error| Error::io("create", &folder, error))?;
        for file in files {
            // `fs::copy` would keep a file read-only.
            let bytes = fs::read(&file.path).map_err(|it| Error::io("read", &file.path, it))?;
            if !is_plain_csv(&bytes) {
                notify(Notice::warning(format!(
                    "the replayer may not read {}; save it as UTF-8 with commas, and with a \
                     header that has `Input Shapes` on its first line",
                    file.path.display()
                )));
            }
            let copy = folder.join(format!("{}.csv", file.operator));
            fs::write(&copy, bytes).map_err(|error| Error::io("write", &copy, error))?;
        }
        // Counted in the copy, since another update may have changed the database by now.
        let files = Database::at(&folder).progress(&[])?;
        Ok(Self { folder, files })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Each operator that has lost rows, and what that means.
    pub(crate) fn failed_rows(&self) -> Vec<Failure> {
        let database = Database::at(&self.folder);
        let failure = |before: &Progress| {
            let after = database.progress(std::slice::from_ref(&before.operator));
            let lost = before.rows.saturating_sub(after.ok()?.first()?.rows);
            let reason = format!("the replay of {lost} of {} rows failed", before.rows);
            (lost > 0).then(|| Failure::new(&before.operator, reason))
        };
        self.files.iter().filter_map(failure).collect()
    }
}

/// The database reads more forms of a table than the replayer does.
fn is_plain_csv(bytes: &[u8]) -> bool {
    // Decoding alone would also take UTF-16.
    let text = halmark_text::decode(bytes).filter(|_| str::from_utf8(bytes).is_ok());
    let header = text.as_deref().and_then(|text| text.lines().next());
    let mut names = header.unwrap_or_default().split(',');
    names.any(|name| name.trim_matches('"') == "Input Shapes")
}
