//! What the harnesses share.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// The value, if there is one. An error must say something.
#[track_caller]
pub(crate) fn explained<T>(result: Result<T, impl Display>) -> Option<T> {
    let message = match result {
        Ok(value) => return Some(value),
        Err(error) => error.to_string(),
    };
    assert!(has_cause(&message), "an error has no cause: {message:?}");
    None
}

/// Like [`explained`], but an error must also name the file.
#[track_caller]
pub(crate) fn explained_in<T>(path: &Path, result: Result<T, impl Display>) -> Option<T> {
    let message = match result {
        Ok(value) => return Some(value),
        Err(error) => error.to_string(),
    };
    let path = path.display().to_string();
    assert!(
        message.contains(&path) && has_cause(&message.replace(&path, "")),
        "an error lacks the file or the cause: {message:?}"
    );
    None
}

fn has_cause(message: &str) -> bool {
    message.contains(char::is_alphabetic)
}

/// A path in a temporary folder of this thread's own.
pub(crate) fn scratch_path(name: &str) -> PathBuf {
    thread_local! {
        static FOLDER: TempDir = TempDir::new().unwrap();
    }
    FOLDER.with(|folder| folder.path().join(name))
}

/// Writes a file for a parser that takes a path. The next one of the same name replaces it.
pub(crate) fn scratch_file(name: &str, contents: &[u8]) -> PathBuf {
    let path = scratch_path(name);
    // A file system may flush a file that is truncated and rewritten, but not a new one.
    fs::remove_file(&path).ok();
    fs::write(&path, contents).unwrap();
    path
}

/// A file of `tests/formats`, as a seed.
pub(crate) fn format_sample(name: &str) -> Vec<u8> {
    let formats = halmark_tests::workspace::root().join("tests/formats");
    fs::read(formats.join(name)).unwrap()
}
