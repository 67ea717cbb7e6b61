//! A cache on disk, which several processes may share.

use super::{Cache, Error, ErrorKind, Result, wire};
use halmark_file::{Draft, real_path};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The place of a cache. Only a change creates anything there.
///
/// Writers take turns by locking `<path>.lock`, and replace the file whole, so readers need no lock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheFile {
    path: PathBuf,
}

impl CacheFile {
    /// The cache at `path`, which need not exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The records. A file that is missing or has no bytes has none.
    pub fn read(&self) -> Result<Cache> {
        let bytes = match self.exists()? {
            true => fs::read(&self.path).map_err(|error| self.failure("read", error))?,
            false => Vec::new(),
        };
        if bytes.is_empty() {
            return Ok(Cache::new());
        }
        wire::decode(&bytes).map_err(|cause| {
            let message = format!(
                "the tuning cache {} is corrupt or from another version: {cause}. It was left as \
                 it is; move it away, or empty it with `halmark cache clear --force`",
                self.path.display()
            );
            Error::new(ErrorKind::Malformed, message)
        })
    }

    /// Locks the file, reads it, lets `change` work on the records and writes them back.
    /// If the file is corrupt or `change` fails, nothing is written.
    pub fn update<T>(&self, change: impl FnOnce(&mut Cache) -> Result<T>) -> Result<T> {
        let locked = self.lock()?;
        let mut cache = self.read()?;
        let result = change(&mut cache)?;
        (locked.replace(&cache)).map_err(|error| self.failure("write", error))?;
        Ok(result)
    }

    /// Drops all records and returns their number. A corrupt file is refused.
    pub fn clear(&self) -> Result<usize> {
        if !self.exists()? {
            return Ok(0);
        }
        self.update(|cache| Ok(std::mem::take(cache).records().len()))
    }

    /// Replaces the file with an empty cache, whatever it holds.
    pub fn reset(&self) -> Result<()> {
        (self.lock()?.replace(&Cache::new())).map_err(|error| self.failure("write", error))
    }

    /// Refuses what is no regular file: a pipe would block, and a device must not be replaced.
    fn exists(&self) -> Result<bool> {
        match fs::metadata(&self.path) {
            Ok(metadata) if metadata.is_file() => Ok(true),
            Ok(_) => Err(self.failure("use", io::Error::other("it is not a regular file"))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(self.failure("read", error)),
        }
    }

    fn lock(&self) -> Result<Locked> {
        self.exists()?;
        Locked::new(&self.path).map_err(|error| self.failure("lock", error))
    }

    fn failure(&self, action: &str, error: io::Error) -> Error {
        let path = self.path.display();
        let message = format!("cannot {action} the tuning cache {path}: {error}");
        Error::new(ErrorKind::Io, message)
    }
}

struct Locked {
    target: PathBuf,
    _lock: File,
}

impl Locked {
    fn new(path: &Path) -> io::Result<Self> {
        // All links to one cache must share its lock, even before it exists.
        let target = real_path(path)?;
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        // A lock on the cache itself would stay behind on the file that was replaced.
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(target.with_added_extension("lock"))?;
        lock.lock()?;
        Ok(Self {
            target,
            _lock: lock,
        })
    }

    fn replace(self, cache: &Cache) -> io::Result<()> {
        let mut file = Draft::create(&self.target)?;
        file.write_all(&wire::encode(cache))?;
        file.commit()
    }
}
