//! The folder's lock, which the operating system releases when its holder dies.

use std::fs::File;
use std::io;
use std::path::Path;

/// Holds the lock until it is dropped.
#[derive(Debug)]
pub(super) struct Lock {
    _file: Option<File>,
}

impl Lock {
    /// Waits until nobody else reads or writes the folder.
    pub(super) fn exclusive(folder: &Path) -> io::Result<Self> {
        let file = open(folder, true)?;
        file.lock()?;
        Ok(Self { _file: Some(file) })
    }

    /// Waits until nobody writes the folder, and creates nothing.
    ///
    /// A folder that cannot be locked cannot be updated either, so it is safe to read without.
    pub(super) fn shared(folder: &Path) -> Self {
        let file = open(folder, false).ok();
        Self {
            _file: file.filter(|file| file.lock_shared().is_ok()),
        }
    }
}

/// Locking the directory itself leaves no file behind.
#[cfg(unix)]
fn open(folder: &Path, _create: bool) -> io::Result<File> {
    File::open(folder)
}

#[cfg(not(unix))]
fn open(folder: &Path, create: bool) -> io::Result<File> {
    File::options()
        .read(true)
        .write(create)
        .create(create)
        .truncate(false)
        .open(folder.join(".halmark-db.lock"))
}
