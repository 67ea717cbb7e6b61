//! Finds the profiler's files under the paths that the user names.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Context;
use crate::{Error, ErrorKind, Result};

const SUMMARY: &str = "op_summary";
const DETAILS: &str = "kernel_details";

/// The files to read, each once: in the order of `paths`, and below a folder in name order.
pub(super) fn find(paths: &[&Path], context: Context) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    for &path in paths {
        let metadata = fs::metadata(path).map_err(|error| Error::io("read", path, error))?;
        let found = match metadata.is_dir() {
            true => in_folder(path, context)?,
            false => vec![path.to_owned()],
        };
        files.extend(found.into_iter().filter(|file| seen.insert(identity(file))));
    }
    Ok(files)
}

fn in_folder(folder: &Path, context: Context) -> Result<Vec<PathBuf>> {
    // A model's profile holds its kernels in both forms, so only one is read.
    let (prefixes, wanted): (&[&str], _) = match context {
        Context::Isolated => (&[SUMMARY], "op_summary_*.csv"),
        Context::InModel => (&[DETAILS, SUMMARY], "kernel_details.csv"),
    };
    for prefix in prefixes {
        let files = below(folder, prefix)?;
        if !files.is_empty() {
            return Ok(files);
        }
    }
    let message = format!(
        "{} holds no {wanted}; name a profile that has been exported as CSV, or the file itself",
        folder.display()
    );
    Err(Error::new(ErrorKind::NotFound, message))
}

/// The CSV files at any depth whose names start with `prefix`.
fn below(root: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut visited = HashSet::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = name.to_ascii_lowercase();
            // Opening a pipe would block. A broken link stays, so that reading reports it.
            let is_special = path.exists() && !path.is_file();
            if name.starts_with(prefix) && name.ends_with(".csv") && !is_special {
                files.push(path);
            }
        } else if visited.insert(identity(&path)) {
            let list = |entries: fs::ReadDir| entries.map(|entry| Ok(entry?.path())).collect();
            let mut entries: Vec<PathBuf> = fs::read_dir(&path)
                .and_then(list)
                .map_err(|error| Error::io("list", &path, error))?;
            entries.retain(|entry| !is_hidden(entry));
            entries.sort();
            pending.extend(entries.into_iter().rev());
        }
    }
    Ok(files)
}

/// Editors and file managers keep their copies in hidden folders.
fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
