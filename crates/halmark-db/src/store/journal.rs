//! The list of renames that an update has decided on, and how to finish it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use super::{
    StoreError, entries, failed_to, is_plain_directory, link_on_the_way, open_regular, read_json,
    step, sync_directory,
};

pub(super) const JOURNAL: &str = ".halmark-db.journal";
pub(super) const DRAFT: &str = ".halmark-db.draft";
const TEMPORARY_PREFIX: &str = ".halmark-db.";
const TEMPORARY_SUFFIX: &str = ".tmp";
const FORMAT: u32 = 1;

/// Tells one content of a file from another. Times would not survive a copy of the folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(String);

impl Fingerprint {
    /// That of the file at `path`, if there is one.
    pub(crate) fn of(path: &Path) -> Result<Option<Self>, StoreError> {
        match open_regular(path).and_then(hash) {
            Ok(hash) => Ok(Some(Self(format!("{hash:016x}")))),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failed_to("read", path)(error)),
        }
    }
}

fn hash(file: File) -> io::Result<u64> {
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut hasher = SipHasher13::new();
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(hasher.finish());
        }
        hasher.write(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Journal {
    format: u32,
    #[serde(default)]
    pub(super) files: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The target, from the folder.
    pub(super) path: PathBuf,
    /// What the update read there.
    pub(super) before: Option<Fingerprint>,
}

impl Entry {
    pub(super) fn is_edited(&self, folder: &Path) -> Result<bool, StoreError> {
        Ok(Fingerprint::of(&folder.join(&self.path))? != self.before)
    }

    /// Whether an update could have written this entry.
    fn is_confined(&self, folder: &Path) -> bool {
        let is_plain = |part| matches!(part, Component::Normal(_));
        let extension = self.path.extension().unwrap_or_default();
        self.path.components().all(is_plain)
            && ["csv", "md", "json"].iter().any(|ours| extension == *ours)
            && link_on_the_way(folder, &folder.join(&self.path)).is_none()
    }
}

impl Journal {
    pub(super) fn new() -> Self {
        Self {
            format: FORMAT,
            files: Vec::new(),
        }
    }

    pub(super) fn read(folder: &Path) -> Result<Option<Self>, StoreError> {
        let path = folder.join(JOURNAL);
        let bytes = match read_json(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(failed_to("read", &path)(error)),
        };
        // Read alone, since a newer journal's other keys may not parse.
        let format = serde_json::from_slice::<serde_json::Value>(&bytes)
            .ok()
            .and_then(|journal| journal["format"].as_u64());
        if let Some(format) = format.filter(|&format| format > u64::from(FORMAT)) {
            return Err(StoreError::NewerJournal { path, format });
        }
        let reason = match serde_json::from_slice::<Self>(&bytes) {
            Err(error) => format!("its journal is damaged ({error})"),
            Ok(Self { format, .. }) if format != FORMAT => {
                format!("its journal is damaged (there is no format {format})")
            }
            Ok(journal) => match journal.files.iter().find(|it| !it.is_confined(folder)) {
                Some(entry) => format!("{:?} is no file of this database", entry.path),
                None => return Ok(Some(journal)),
            },
        };
        Err(StoreError::Journal { path, reason })
    }

    /// Each entry that is still to be renamed, with its temporary.
    pub(super) fn remaining(&self, folder: &Path) -> impl Iterator<Item = (&Entry, PathBuf)> {
        let entries = self.files.iter().enumerate();
        entries
            .map(move |(index, entry)| (entry, temporary(&folder.join(&entry.path), index)))
            .filter(|(_, path)| fs::symlink_metadata(path).is_ok_and(|it| it.is_file()))
    }

    /// The targets that recovery would replace, each with its temporary.
    pub(super) fn pending(&self, folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>, StoreError> {
        let mut pending = Vec::new();
        for (entry, temporary) in self.remaining(folder) {
            if !entry.is_edited(folder)? {
                pending.push((folder.join(&entry.path), temporary));
            }
        }
        Ok(pending)
    }

    /// Renames the temporaries that remain, and removes the journal.
    pub(super) fn apply(&self, folder: &Path) -> Result<(), StoreError> {
        let unfinished = |path| move |source| StoreError::Unfinished { path, source };
        for (entry, temporary) in self.remaining(folder) {
            let target = folder.join(&entry.path);
            let renamed = step().and_then(|()| fs::rename(temporary, &target));
            renamed.map_err(unfinished(target))?;
        }
        self.sync_directories(folder);
        let path = folder.join(JOURNAL);
        let removed = step().and_then(|()| fs::remove_file(&path));
        removed.map_err(failed_to("remove", &path))?;
        sync_directory(folder);
        Ok(())
    }

    pub(super) fn sync_directories(&self, folder: &Path) {
        let parents = self.files.iter().filter_map(|entry| entry.path.parent());
        for parent in parents.collect::<BTreeSet<_>>() {
            sync_directory(&folder.join(parent));
        }
    }
}

/// The temporary of a journal's entry. Beside its target, it proves that the rename is allowed.
pub(super) fn temporary(target: &Path, index: usize) -> PathBuf {
    target.with_file_name(format!("{TEMPORARY_PREFIX}{index}{TEMPORARY_SUFFIX}"))
}

/// Whether an update was killed. The caller holds a lock, so none is running.
pub(super) fn is_interrupted(folder: &Path) -> bool {
    folder.join(JOURNAL).exists() || folder.join(DRAFT).exists()
}

/// Finishes a killed update that has its journal, and undoes one that has not.
pub(super) fn recover(folder: &Path) -> Result<(), StoreError> {
    let Some(journal) = Journal::read(folder)? else {
        let draft = folder.join(DRAFT);
        if draft.exists() {
            remove_temporaries(folder);
            fs::remove_file(&draft).map_err(failed_to("remove", &draft))?;
        }
        return Ok(());
    };
    let mut edited = Vec::new();
    for (entry, temporary) in journal.remaining(folder) {
        if entry.is_edited(folder)? {
            let target = folder.join(&entry.path);
            let aside = free_name_beside(&target);
            fs::rename(temporary, &aside).map_err(failed_to("write", &aside))?;
            edited.push(format!(
                "{} keeps the edit, and the update's version is {}",
                target.display(),
                aside.display()
            ));
        }
    }
    journal.apply(folder)?;
    match edited.is_empty() {
        true => Ok(()),
        false => Err(StoreError::EditedAfterKill(edited.join("; "))),
    }
}

fn free_name_beside(target: &Path) -> PathBuf {
    let mut aside = target.with_added_extension("interrupted");
    let mut number = 1;
    while aside.exists() {
        number += 1;
        aside = target.with_added_extension(format!("interrupted{number}"));
    }
    aside
}

/// A temporary that cannot be removed is only litter: no command reads it.
fn remove_temporaries(directory: &Path) {
    for path in entries(directory).unwrap_or_default() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX) {
            let _ = fs::remove_file(&path);
        } else if is_plain_directory(&path) && !is_interrupted(&path) {
            // A folder with a journal or draft is a database of its own, perhaps in mid-update.
            remove_temporaries(&path);
        }
    }
}
