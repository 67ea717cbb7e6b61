//! Compiled modules on disk, by the hash of all that decides them.

use crate::error::shown;
use crate::model::is;
use crate::{Error, ErrorKind, Layers, Result};
use halmark_file::Draft;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

/// The version of the entries' format. It is part of every key, so releases with different formats
/// never read each other's entries.
const VERSION: u32 = 1;
const DRAFT_PREFIX: &str = "halmark-draft-";
/// A draft that is older than this was left by a process that was killed.
const LONGEST_COMPILE: Duration = Duration::from_secs(24 * 3600);
/// The coarsest step of file timestamps. A file that changes twice within it can look unchanged.
const TIMESTAMP_STEP: Duration = Duration::from_secs(2);

/// A folder of modules. Several processes may share it, and any entry can be made again.
#[derive(Clone, Debug)]
pub struct ModuleCache {
    folder: PathBuf,
    limit_bytes: u64,
}

/// A module in the cache.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CachedModule {
    /// The `.vmfb`.
    #[serde(default)]
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// The model that it was first compiled from.
    pub model: String,
    /// The sizes that were fixed.
    pub dims: Vec<(String, u64)>,
    /// The compiler's version.
    pub compiler: String,
    /// The compiler's flags.
    pub flags: Vec<String>,
}

/// The name of an entry that `parts` decide.
pub(crate) fn key(parts: impl Serialize) -> String {
    let parts = serde_json::to_vec(&(VERSION, parts)).expect("the parts are texts and numbers");
    halmark_text::hex(&Sha256::digest(parts))
}

impl ModuleCache {
    /// The cache in `folder`, which need not exist, with a limit of 10 GB.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            limit_bytes: 10_000_000_000,
        }
    }

    /// Past this size, each new module drops the least recently used ones.
    #[must_use]
    pub fn with_limit(mut self, bytes: u64) -> Self {
        self.limit_bytes = bytes;
        self
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The modules, from the most recently used.
    pub fn list(&self) -> Vec<CachedModule> {
        let files = self.files().into_iter();
        let modules = files.filter(|(path, _)| is(path, "vmfb"));
        Vec::from_iter(modules.filter_map(|(path, _)| Some(read_entry(path)?.0)))
    }

    /// Drops all modules, and returns their number.
    pub fn clear(&self) -> Result<usize> {
        let count = self.list().len();
        self.trim(0, "").map_err(|error| self.failure(error))?;
        Ok(count)
    }

    /// The module of `key`, which then counts as just used.
    pub(crate) fn get(&self, key: &str) -> Option<(CachedModule, Layers)> {
        let entry = read_entry(self.file(key, "vmfb"))?;
        touch(&self.file(key, "json"));
        Some(entry)
    }

    /// Moves `module.path`, which is in a [draft](Self::draft), into the cache.
    pub(crate) fn put(&self, key: &str, module: &mut CachedModule, layers: &Layers) -> Result<()> {
        let mut put = || {
            let draft = std::mem::take(&mut module.path);
            File::options().append(true).open(&draft)?.sync_all()?;
            module.bytes = fs::metadata(&draft)?.len();
            write_json(&self.file(key, "json"), &(&module, layers))?;
            module.path = self.file(key, "vmfb");
            fs::rename(draft, &module.path)?;
            // The module is stored, so another user's entry that cannot be dropped is no failure.
            let _ = self.trim(self.limit_bytes, key);
            io::Result::Ok(())
        };
        put().map_err(|error| self.failure(error))
    }

    /// A folder to work in, from which files can be moved into the cache.
    pub(crate) fn draft(&self) -> Result<TempDir> {
        let draft = fs::create_dir_all(&self.folder)
            .and_then(|()| TempDir::with_prefix_in(DRAFT_PREFIX, &self.folder));
        draft.map_err(|error| self.failure(error))
    }

    /// The value stored for `key`. If there is none, it is computed and stored.
    pub(crate) fn remember<T: Serialize + DeserializeOwned, E>(
        &self,
        key: &str,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let file = self.file(key, "json");
        if let Some(known) = read_json(&file) {
            touch(&file);
            return Ok(known);
        }
        let value = compute()?;
        // Failing to keep it only costs the next run some time.
        let _ = fs::create_dir_all(&self.folder).and_then(|()| write_json(&file, &value));
        Ok(value)
    }

    /// The SHA-256 of a file, which is read again only when it may have changed.
    pub(crate) fn hash(&self, path: &Path) -> io::Result<String> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let compute = || {
            let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
            let mut hash = Sha256::new();
            while let bytes @ [_, ..] = file.fill_buf()? {
                hash.update(bytes);
                let length = bytes.len();
                file.consume(length);
            }
            Ok(halmark_text::hex(&hash.finalize()))
        };
        match identity(&metadata) {
            Some(identity) => self.remember(&identity, compute),
            None => compute(),
        }
    }

    fn file(&self, key: &str, kind: &str) -> PathBuf {
        self.folder.join(key).with_extension(kind)
    }

    /// The cache's own files with their sizes, from the most recently used. Other files in the
    /// folder are left out.
    fn files(&self) -> Vec<(PathBuf, u64)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(entries.filter_map(|entry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok()?);
            let key = path.file_stem()?.to_str()?;
            let is_key = key.len() == 64 && key.bytes().all(|it| it.is_ascii_hexdigit());
            let is_entry = is_key && (is(&path, "json") || is(&path, "vmfb"));
            let is_abandoned = key.starts_with(DRAFT_PREFIX)
                && metadata.modified().ok()?.elapsed().ok()? > LONGEST_COMPILE;
            // An abandoned draft counts as too large for any limit, so the next trim removes it.
            let bytes = if is_key { metadata.len() } else { u64::MAX };
            (is_entry || is_abandoned).then_some((path, bytes))
        }));
        // A module may be mapped, so its use is marked on the file beside it.
        let used = |path: &Path| fs::metadata(path.with_extension("json"))?.modified();
        files.sort_by_cached_key(|(path, _)| std::cmp::Reverse(used(path).ok()));
        files
    }

    fn trim(&self, limit_bytes: u64, spared_key: &str) -> io::Result<()> {
        let mut total: u64 = 0;
        for (path, bytes) in self.files() {
            total = total.saturating_add(bytes);
            if total > limit_bytes && path.file_stem() != Some(spared_key.as_ref()) {
                match fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub(crate) fn failure(&self, error: io::Error) -> Error {
        let folder = shown(&self.folder);
        let message = format!(
            "cannot write to the module cache {folder}: {error}; name another folder with --module_cache"
        );
        Error::new(ErrorKind::Cache, message)
    }
}

/// A damaged entry counts as none, and so is made again.
fn read_entry(path: PathBuf) -> Option<(CachedModule, Layers)> {
    let (mut module, layers): (CachedModule, Layers) = read_json(&path.with_extension("json"))?;
    let is_whole = fs::metadata(&path).ok()?.len() == module.bytes;
    module.path = path;
    is_whole.then_some((module, layers))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut file = Draft::create(path)?;
    file.write_all(&serde_json::to_vec(value)?)?;
    file.commit()
}

fn touch(path: &Path) {
    // A cache that cannot be written still serves its modules.
    let file = File::options().append(true).open(path);
    let _ = file.and_then(|it| it.set_modified(SystemTime::now()));
}

/// A key that changes whenever the file does, or `None` if the file changed too recently to tell.
/// It uses the status change time, which no program can set.
#[cfg(unix)]
fn identity(file: &fs::Metadata) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(file.ctime().try_into().ok()?);
    let parts = (
        file.dev(),
        file.ino(),
        file.len(),
        file.ctime(),
        file.ctime_nsec(),
    );
    (changed.elapsed().ok()? > TIMESTAMP_STEP).then(|| key(parts))
}

#[cfg(not(unix))]
fn identity(file: &fs::Metadata) -> Option<String> {
    let _ = (file, TIMESTAMP_STEP);
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(cache: &ModuleCache, model: &str, age_seconds: u64) {
        let draft = cache.draft().unwrap();
        let mut module = CachedModule {
            path: draft.path().join("module"),
            bytes: 0,
            model: model.into(),
            dims: Vec::new(),
            compiler: String::new(),
            flags: Vec::new(),
        };
        fs::write(&module.path, [0; 10_000]).unwrap();
        (cache.put(&key(model), &mut module, &Layers::default())).unwrap();
        let entry = File::options()
            .append(true)
            .open(cache.file(&key(model), "json"));
        let used = SystemTime::now() - Duration::from_secs(age_seconds);
        entry.unwrap().set_modified(used).unwrap();
    }

    fn models(cache: &ModuleCache) -> Vec<String> {
        Vec::from_iter(cache.list().into_iter().map(|it| it.model))
    }

    #[test]
    fn the_least_recently_used_module_goes_and_the_newest_always_stays() {
        let folder = tempfile::tempdir().unwrap();
        let cache = ModuleCache::new(folder.path()).with_limit(25_000);
        put(&cache, "a", 300);
        put(&cache, "b", 200);
        assert!(cache.get(&key("a")).is_some());
        put(&cache, "c", 100);
        assert_eq!(models(&cache), ["a", "c"]);
        put(&cache.clone().with_limit(0), "d", 0);
        assert_eq!(models(&cache), ["d"]);
    }

    #[test]
    fn a_cut_module_is_no_hit_and_clearing_spares_what_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let cache = ModuleCache::new(folder.path());
        put(&cache, "a", 0);
        put(&cache, "b", 0);
        fs::write(cache.file(&key("a"), "vmfb"), "cut").unwrap();
        assert!(cache.get(&key("a")).is_none());
        fs::write(folder.path().join("mine.vmfb"), "").unwrap();
        let _in_use = cache.draft().unwrap();
        assert_eq!(cache.clear().unwrap(), 1);
        assert_eq!(crate::child::files_in(folder.path()), 2);
    }
}
