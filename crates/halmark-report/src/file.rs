//! A report's file, which is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// A place for a report, checked before the work that fills it.
///
/// A regular file keeps its old contents until the new ones are complete. A device or a pipe is
/// written directly. Errors name the path.
#[derive(Debug)]
pub struct ReportFile {
    path: PathBuf,
    target: Target,
}

#[derive(Debug)]
enum Target {
    /// The file itself, past any links to it.
    Replace(PathBuf),
    Stream(File),
}

impl ReportFile {
    /// Checks that `path` can be written, and changes nothing there.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref().to_owned();
        let target = Target::open(&path).map_err(|error| naming(&path, &error))?;
        Ok(Self { path, target })
    }

    /// Stores what `contents` writes.
    pub fn write(self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let buffered = |file: &mut dyn Write| {
            let mut out = BufWriter::new(file);
            contents(&mut out).and_then(|()| out.flush())
        };
        let written = match self.target {
            Target::Stream(mut file) => buffered(&mut file),
            Target::Replace(path) => AtomicWriteFile::open(path)
                .and_then(|mut file| buffered(&mut file).and_then(|()| file.commit())),
        };
        written.map_err(|error| naming(&self.path, &error))
    }
}

impl Target {
    fn open(path: &Path) -> io::Result<Self> {
        // These name an open descriptor, even when a regular file is behind it.
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
            .iter()
            .any(|prefix| path.starts_with(prefix));
        if is_descriptor || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return File::options().append(true).open(path).map(Self::Stream);
        }
        let resolved = follow_links(path)?;
        AtomicWriteFile::open(&resolved)?.discard()?;
        Ok(Self::Replace(resolved))
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write {}: {error}", path.display()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_report_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.json");
        fs::write(&path, "old").unwrap();
        let error = ReportFile::open(&path).unwrap().write(|out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::Error::other("the disk is full"))
        });
        assert!(
            error
                .unwrap_err()
                .to_string()
                .contains("report.json: the disk is full")
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("latest");
        std::os::unix::fs::symlink("report", &link).unwrap();
        ReportFile::open(&link)
            .unwrap()
            .write(|out| out.write_all(b"new"))
            .unwrap();
        assert!(link.is_symlink());
        assert_eq!(
            fs::read_to_string(folder.path().join("report")).unwrap(),
            "new"
        );
    }
}
