//! New files that appear together or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::journal::{DRAFT, Entry, Fingerprint, JOURNAL, Journal, temporary};
use super::{StoreError, View, link_on_the_way, step, sync_directory};

/// Dropped before its commit, it leaves the folder as it was.
pub(crate) struct Transaction<'a> {
    folder: &'a Path,
    journal: Journal,
    new_directories: Vec<PathBuf>,
    is_decided: bool,
}

impl<'a> Transaction<'a> {
    /// `view` is an exclusive one.
    pub(crate) fn begin(view: &'a View) -> Result<Self, StoreError> {
        let folder = view.folder();
        let draft = step().and_then(|()| File::create_new(folder.join(DRAFT)));
        draft.map_err(unwritable(folder))?;
        Ok(Self {
            folder,
            journal: Journal::new(),
            new_directories: Vec::new(),
            is_decided: false,
        })
    }

    /// Writes the content that `target`, a path in the folder, gets at the commit.
    ///
    /// `before` is what the file held before the caller read it.
    pub(crate) fn stage(
        &mut self,
        target: &Path,
        before: Option<Fingerprint>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        if let Some(link) = link_on_the_way(self.folder, target) {
            return Err(StoreError::Link(link.to_owned()));
        }
        let path = target.strip_prefix(self.folder);
        let path = path.expect("targets are in the folder").to_owned();
        if let Some(parent) = target.parent().filter(|parent| !parent.is_dir()) {
            fs::create_dir(parent).map_err(unwritable(parent))?;
            self.new_directories.push(parent.to_owned());
        }
        let temporary = temporary(target, self.journal.files.len());
        self.journal.files.push(Entry { path, before });
        write_temporary(&temporary, target, write).map_err(unwritable(target))
    }

    pub(crate) fn commit(mut self) -> Result<(), StoreError> {
        // Editors and other updaters do not take the lock.
        for entry in &self.journal.files {
            if entry.is_edited(self.folder)? {
                return Err(StoreError::EditedMeanwhile(self.folder.join(&entry.path)));
            }
        }
        self.journal.sync_directories(self.folder);
        let path = self.folder.join(JOURNAL);
        self.write_journal(&path).map_err(unwritable(&path))?;
        self.is_decided = true;
        sync_directory(self.folder);
        self.journal.apply(self.folder)
    }

    fn write_journal(&self, path: &Path) -> io::Result<()> {
        step()?;
        let draft = self.folder.join(DRAFT);
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(&self.journal)?)?;
        file.sync_all()?;
        drop(file);
        step()?;
        fs::rename(draft, path)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // A panic is treated as a kill: the next command cleans up.
        if self.is_decided || std::thread::panicking() {
            return;
        }
        for (_, temporary) in self.journal.remaining(self.folder) {
            let _ = fs::remove_file(temporary);
        }
        for directory in &self.new_directories {
            let _ = fs::remove_dir(directory);
        }
        let _ = fs::remove_file(self.folder.join(DRAFT));
    }
}

fn write_temporary(
    temporary: &Path,
    target: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // A rename would ignore that the target is write-protected, or fail late on one that a
    // spreadsheet holds open.
    let old = match File::options().write(true).open(target) {
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    step()?;
    let _ = fs::remove_file(temporary);
    let file = File::create_new(temporary)?;
    if let Some(old) = old {
        keep_owner(&file, &old);
        file.set_permissions(old.permissions())?;
    }
    let mut writer = BufWriter::with_capacity(1 << 16, &file);
    write(&mut writer)?;
    step()?;
    writer.flush()?;
    file.sync_all()
}

/// Keeps as much as the user may: the group of a shared file, and for root its owner too.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_file: &File, _old: &fs::Metadata) {}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    let path = path.to_owned();
    move |source| StoreError::Unwritable { path, source }
}
