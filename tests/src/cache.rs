//! Files under the target folder that are made once and found again by what they were made from.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::workspace;

/// Returns the file called `name` that belongs to `key`, calling `make` if there is none yet.
///
/// `make` must write the path that it is given, and may use that path's folder for scratch files.
/// Only a finished file enters the cache, and callers that race for one wait for the first.
pub fn file(name: &str, key: &[String], make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = workspace::target_dir().join("fixtures").join(digest(key));
    let _lock = lock(&folder.join("lock"))?;
    let path = folder.join(name);
    if !path.is_file() {
        let scratch = tempfile::tempdir_in(&folder)?;
        let unfinished = scratch.path().join(name);
        make(&unfinished)?;
        fs::rename(&unfinished, &path)
            .with_context(|| format!("cannot move {name} into {}", folder.display()))?;
    }
    Ok(path)
}

/// Waits for a lock that excludes other threads and processes until it is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let open = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = File::create(path)?;
        file.lock().map(|()| file)
    };
    open().with_context(|| format!("cannot lock {}", path.display()))
}

fn digest(key: &[String]) -> String {
    let mut hasher = Sha256::new();
    for part in key {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let hash = hasher.finalize();
    hash[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_borders_between_parts_belong_to_the_key() {
        assert_ne!(
            digest(&["ab".into(), "c".into()]),
            digest(&["a".into(), "bc".into()])
        );
    }

    #[test]
    fn only_a_finished_file_is_kept() {
        let unique = tempfile::tempdir().unwrap();
        let key = [unique.path().display().to_string()];
        let interrupted = file("data", &key, |path| {
            fs::write(path, "half")?;
            anyhow::bail!("interrupted")
        });
        assert!(interrupted.is_err());

        file("data", &key, |path| Ok(fs::write(path, "whole")?)).unwrap();
        let path = file("data", &key, |_| anyhow::bail!("made twice")).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "whole");
        fs::remove_dir_all(path.parent().unwrap()).unwrap();
    }
}
