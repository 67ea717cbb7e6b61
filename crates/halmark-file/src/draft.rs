//! New contents that are not in place yet.

use crate::target::Target;
use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The next contents of a file. Dropping it without [`commit`](Self::commit) changes nothing,
/// unless it is a device or a pipe.
///
/// Like a [`File`], it has no buffer, and its errors do not name the path.
#[derive(Debug)]
#[must_use]
pub struct Draft(Kind);

#[derive(Debug)]
enum Kind {
    Stream(File),
    Whole(AtomicWriteFile),
    Extension(AtomicWriteFile, Base),
}

/// The contents that a draft began with.
#[derive(Debug)]
struct Base {
    path: PathBuf,
    length: u64,
    version: Option<Version>,
}

/// A file's length and the time of its last change.
type Version = (u64, Option<SystemTime>);

impl Draft {
    /// An empty draft for `path`.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::of(Target::open(path.as_ref())?)
    }

    /// A draft that adds to the end of `path`, and so starts as a copy of it.
    ///
    /// If the file changes meanwhile, the addition goes after its new contents. On Unix, programs
    /// that commit additions at the same moment take turns.
    pub fn append(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self(match Target::open(path.as_ref())? {
            Target::Stream(file) => Kind::Stream(file),
            Target::Regular(path) => {
                let (file, base) = copy_of(path)?;
                Kind::Extension(file, base)
            }
        }))
    }

    pub(crate) fn of(target: Target) -> io::Result<Self> {
        Ok(Self(match target {
            Target::Stream(file) => Kind::Stream(file),
            Target::Regular(path) => Kind::Whole(beside(&path)?),
        }))
    }

    /// Puts the contents in place.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Kind::Stream(_) => Ok(()),
            Kind::Whole(file) => file.commit(),
            Kind::Extension(file, base) => commit_extension(file, base),
        }
    }

    fn file(&self) -> &File {
        match &self.0 {
            Kind::Stream(file) => file,
            Kind::Whole(file) | Kind::Extension(file, _) => file.as_file(),
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

impl Seek for Draft {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file().seek(position)
    }
}

/// A new file in the folder of `path`.
pub(crate) fn beside(path: &Path) -> io::Result<AtomicWriteFile> {
    let opened = AtomicWriteFile::options().read(true).open(path);
    opened.map_err(|error| match error.kind() {
        io::ErrorKind::PermissionDenied => io::Error::new(
            error.kind(),
            format!("no new file can be made in its folder: {error}"),
        ),
        _ => error,
    })
}

fn copy_of(path: PathBuf) -> io::Result<(AtomicWriteFile, Base)> {
    let copy = beside(&path)?;
    let (version, length) = match File::open(&path) {
        Ok(mut old) => (
            Some(version(&old.metadata()?)),
            io::copy(&mut old, &mut copy.as_file())?,
        ),
        Err(error) if error.kind() == io::ErrorKind::NotFound => (None, 0),
        Err(error) => return Err(error),
    };
    Ok((
        copy,
        Base {
            path,
            length,
            version,
        },
    ))
}

fn commit_extension(mut file: AtomicWriteFile, base: Base) -> io::Result<()> {
    // The file itself is about to be replaced, so its folder carries the lock. Not every system
    // can lock a folder, and that is no reason to lose the addition.
    let folder = base.path.parent().and_then(|it| File::open(it).ok());
    let _turn = folder.filter(|folder| folder.lock().is_ok());
    if fs::metadata(&base.path).ok().as_ref().map(version) == base.version {
        return file.commit();
    }
    let (mut newer, _) = copy_of(base.path)?;
    file.seek(SeekFrom::Start(base.length))?;
    io::copy(&mut file, &mut newer)?;
    newer.commit()
}

fn version(metadata: &Metadata) -> Version {
    (metadata.len(), metadata.modified().ok())
}
