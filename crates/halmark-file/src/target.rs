//! What a path leads to.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

const MAX_LINKS: usize = 40;

#[derive(Debug)]
pub(crate) enum Target {
    /// The real path of a regular file, which need not exist.
    Regular(PathBuf),
    Stream(File),
}

impl Target {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let chain = link_chain(path)?;
        if let Some(descriptor) = chain.iter().find(|link| is_descriptor(link)) {
            return open_descriptor(descriptor).map(Self::Stream);
        }
        let for_writing = || File::options().write(true).open(path);
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => return for_writing().map(Self::Stream),
            // A rename would not ask whether the file may be written.
            Ok(_) => drop(for_writing()?),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if path.to_string_lossy().ends_with(path::is_separator) => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            Err(_) => {}
        }
        real_path(path).map(Self::Regular)
    }
}

/// The file that a write to `path` replaces, past any symbolic links. Unlike with
/// [`fs::canonicalize`], neither it nor its folder need exist.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let last = link_chain(path.as_ref())?.pop().unwrap_or_default();
    let last = path::absolute(last)?;
    Ok(
        match (last.parent().map(fs::canonicalize), last.file_name()) {
            (Some(Ok(folder)), Some(name)) => folder.join(name),
            _ => last,
        },
    )
}

/// `path`, and each path that it leads to in turn.
fn link_chain(path: &Path) -> io::Result<Vec<PathBuf>> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    let chain = Vec::from_iter(chain.take(MAX_LINKS + 1));
    if chain.len() > MAX_LINKS {
        return Err(io::Error::other("too many levels of symbolic links"));
    }
    Ok(chain)
}

/// Such a path names what a process has open, even when a regular file is behind it.
fn is_descriptor(path: &Path) -> bool {
    let is_in_list = path.parent().is_some_and(|it| it.ends_with("fd"));
    let is_standard = path == "/dev/stdout" || path == "/dev/stderr";
    cfg!(unix)
        && (is_standard || is_in_list && (path.starts_with("/dev/fd") || path.starts_with("/proc")))
}

fn open_descriptor(path: &Path) -> io::Result<File> {
    // Opened anew, these would get a position of their own, and later prints would overwrite us.
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        if path == "/dev/stdout" || path == "/dev/fd/1" {
            return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
        }
        if path == "/dev/stderr" || path == "/dev/fd/2" {
            return Ok(io::stderr().as_fd().try_clone_to_owned()?.into());
        }
    }
    File::options().append(true).open(path)
}
