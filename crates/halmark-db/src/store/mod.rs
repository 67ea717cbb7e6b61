//! Reading the folder under a lock, and replacing several of its files as one step.
//!
//! An update goes through these states, and may be killed in any of them:
//!
//! 1. It creates an empty draft of the journal, and writes each new file beside its target.
//!    Whoever finds a draft removes these temporaries.
//! 2. It fills the draft and renames it. Whoever finds a journal does what remains of step 3.
//! 3. It renames each temporary over its target, and removes the journal.

mod journal;
mod lock;
#[cfg(test)]
mod tests;
mod transaction;

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::Error;
pub(crate) use journal::Fingerprint;
use journal::Journal;
use lock::Lock;
pub(crate) use transaction::Transaction;

/// The most that the journal or the origin file may hold.
const MAX_JSON_BYTES: u64 = 16 << 20;

/// Why the folder could not be read or changed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("cannot {action} {}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        source: io::Error,
    },
    #[error("cannot write {}, so the database is unchanged", path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    #[error(
        "cannot replace {}; mend the cause, and the next command will finish the update",
        path.display()
    )]
    Unfinished { path: PathBuf, source: io::Error },
    #[error(
        "{} is a symbolic link, and an update writes only inside the database, which is \
         unchanged; replace the link with a copy of its target",
        .0.display()
    )]
    Link(PathBuf),
    #[error(
        "another program changed {} during the update, so the database is unchanged; run the \
         command again",
        .0.display()
    )]
    EditedMeanwhile(PathBuf),
    #[error(
        "an interrupted update is now finished, except for files that were edited since: {0}; \
         copy over what you need, and run the command again"
    )]
    EditedAfterKill(String),
    #[error(
        "cannot finish an interrupted update: {reason}; remove {} to keep the files as they are",
        path.display()
    )]
    Journal { path: PathBuf, reason: String },
    #[error(
        "{} has format {format}; use a newer halmark, which will finish the interrupted update",
        path.display()
    )]
    NewerJournal { path: PathBuf, format: u64 },
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let message = error.to_string();
        match error {
            StoreError::Io {
                action,
                path,
                source,
            } => Self::io(action, &path, source),
            StoreError::Unwritable { source, .. } | StoreError::Unfinished { source, .. } => {
                Self::new(crate::ErrorKind::Io, message).with_source(source)
            }
            StoreError::EditedMeanwhile(_) | StoreError::EditedAfterKill(_) => {
                Self::new(crate::ErrorKind::Conflict, message)
            }
            StoreError::Link(_) | StoreError::Journal { .. } | StoreError::NewerJournal { .. } => {
                Self::new(crate::ErrorKind::Malformed, message)
            }
        }
    }
}

/// Turns an I/O error into one that names `action` and `path`.
fn failed_to(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    let path = path.to_owned();
    move |source| StoreError::Io {
        action,
        path,
        source,
    }
}

/// The folder as the last update left it, or meant to. No update starts while this lives.
#[derive(Debug)]
pub(crate) struct View {
    folder: PathBuf,
    /// The targets of an unfinished update, each with the temporary that holds its content.
    pending: Vec<(PathBuf, PathBuf)>,
    _lock: Option<Lock>,
}

impl View {
    /// For reading. With `recover`, it first finishes a killed update if the folder is writable.
    pub(crate) fn shared(folder: &Path, recover: bool) -> Result<Self, StoreError> {
        let mut lock = Lock::shared(folder);
        if recover && journal::is_interrupted(folder) {
            drop(lock);
            match Self::exclusive(folder) {
                Err(error) if error.is_denied() => lock = Lock::shared(folder),
                finished => return finished,
            }
        }
        let pending = match Journal::read(folder)? {
            Some(journal) => journal.pending(folder)?,
            None => Vec::new(),
        };
        Ok(Self {
            folder: folder.to_owned(),
            pending,
            _lock: Some(lock),
        })
    }

    /// For a [`Transaction`].
    pub(crate) fn exclusive(folder: &Path) -> Result<Self, StoreError> {
        let lock = Lock::exclusive(folder).map_err(failed_to("lock", folder))?;
        journal::recover(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            pending: Vec::new(),
            _lock: Some(lock),
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where to read the content of `path`.
    pub(crate) fn source<'a>(&'a self, path: &'a Path) -> &'a Path {
        let pending = self.pending.iter().find(|(target, _)| target == path);
        pending.map_or(path, |(_, temporary)| temporary)
    }

    /// The entries of `directory` in name order. An absent directory has none.
    pub(crate) fn list(&self, directory: &Path) -> Result<Vec<PathBuf>, StoreError> {
        let mut paths = entries(directory).map_err(failed_to("list", directory))?;
        let targets = self.pending.iter().map(|(target, _)| target);
        paths.extend(targets.filter(|it| it.parent() == Some(directory)).cloned());
        paths.sort();
        paths.dedup();
        Ok(paths)
    }
}

impl StoreError {
    fn is_denied(&self) -> bool {
        let (Self::Io { source, .. } | Self::Unfinished { source, .. }) = self else {
            return false;
        };
        matches!(
            source.kind(),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
        )
    }
}

fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(directory) {
        Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect(),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// Opens a file of the folder. A pipe in its place would block, and a device might never end.
fn open_regular(path: &Path) -> io::Result<fs::File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    fs::File::open(path)
}

/// The bytes of the journal or of the origin file.
pub(crate) fn read_json(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = open_regular(path)?.take(MAX_JSON_BYTES + 1);
    if file.read_to_end(&mut bytes)? as u64 > MAX_JSON_BYTES {
        let message = format!(
            "it is larger than the limit of {} MiB",
            MAX_JSON_BYTES >> 20
        );
        return Err(io::Error::other(message));
    }
    Ok(bytes)
}

/// Whether `path` is a directory, and not a link to one.
pub(crate) fn is_plain_directory(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

/// The first symbolic link on the way from `folder` down to `path`.
fn link_on_the_way<'a>(folder: &Path, path: &'a Path) -> Option<&'a Path> {
    let mut inside = path.ancestors().take_while(|step| *step != folder);
    inside.find(|step| step.is_symlink())
}

/// Makes a directory's entries survive a power cut, where the file system offers that.
fn sync_directory(directory: &Path) {
    if let Ok(directory) = fs::File::open(directory) {
        let _ = directory.sync_all();
    }
}

/// A point between two changes to the folder, where tests inject kills and failures.
#[cfg(not(test))]
fn step() -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
use tests::step;
