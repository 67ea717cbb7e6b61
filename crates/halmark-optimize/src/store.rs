//! What searches have found, in one file that several processes may share.

use crate::build::Build;
use crate::kernel::Edit;
use crate::{Error, Result, Setting};
use halmark_file::{Draft, real_path};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const FORMAT: &str = "halmark-tuned-models";
const VERSION: u32 = 1;

/// The tuned models, and all that was tried on their kernels.
#[derive(Clone, Debug)]
pub struct Store {
    path: PathBuf,
    pub(crate) records: Records,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Records {
    format: String,
    version: u32,
    pub(crate) models: BTreeMap<String, Tuned>,
    /// What was tried, by the kernel's key, so that equal kernels of all models share a list.
    pub(crate) kernels: BTreeMap<String, Vec<Tried<Edit>>>,
}

/// The search of one [`Setting`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuned {
    /// The model's file.
    pub model: String,
    /// Its sizes.
    pub dims: Vec<(String, u64)>,
    /// The device.
    pub device: String,
    /// The plain build's time.
    pub baseline_ns: f64,
    /// The best build's time.
    pub tuned_ns: f64,
    pub(crate) structure: String,
    /// The weights with which `build` was checked.
    pub(crate) contents: BTreeSet<String>,
    pub(crate) build: Build,
    /// Its largest error, if it lowers precision or only `--max_error` let it pass.
    pub(crate) allowed_error: Option<f64>,
    /// By the names of the sets of flags.
    pub(crate) options: Vec<Tried<String>>,
    /// The [conditions](crate::Options::conditions) of the search.
    pub(crate) conditions: String,
    /// Whether more time would have found nothing.
    pub(crate) is_finished: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tried<T> {
    pub(crate) candidate: T,
    /// Its time as a share of the untuned one, or why it has none.
    pub(crate) share: Result<f64, String>,
    /// Whether it gave the very same bits.
    pub(crate) is_exact: bool,
    /// Whether other work disturbed its time, which the next search then takes again.
    pub(crate) is_disturbed: bool,
}

impl Tuned {
    /// What the best build changes, in words, unless it is the plain one.
    pub fn changes(&self) -> Option<String> {
        let error = (self.allowed_error)
            .map(|it| format!(", with an error of {it:.1e} of the largest output"));
        (self.build != Build::default()).then(|| self.build.name() + &error.unwrap_or_default())
    }
}

impl Store {
    /// Reads the file, which need not exist.
    pub fn read(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let bytes = match fs::metadata(&path) {
            Ok(it) if !it.is_file() => Err(io::Error::other("it is not a regular file")),
            Ok(it) if it.len() > 1 << 30 => {
                Err(io::Error::other("it is larger than the limit of 1 GiB"))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            _ => fs::read(&path),
        };
        let bytes = bytes.map_err(|it| failure("read", &path, it))?;
        let records = match serde_json::from_slice::<Records>(&bytes) {
            Ok(it) if (&*it.format, it.version) == (FORMAT, VERSION) => it,
            _ if bytes.trim_ascii().is_empty() => Records::default(),
            _ => {
                let cause = "it is corrupt or from a newer halmark, and was left as it is; move it \
                             away, or empty it with `halmark cache clear --force`";
                return Err(failure("read", &path, cause));
            }
        };
        Ok(Self { path, records })
    }

    /// Empties the file if there is one, whatever it holds.
    pub fn reset(path: &Path) -> Result<()> {
        match path.is_file() {
            true => update(path, || Ok(Records::default())),
            false => Ok(()),
        }
    }

    /// Adds all that `other` knows to the file. Of two searches of one setting the faster is kept,
    /// unless that of `other` is to `replace` the file's.
    pub fn import(path: &Path, other: Self, replace: bool) -> Result<()> {
        update(path, || {
            let mut records = Self::read(path)?.records;
            for (key, tuned) in other.records.models {
                let known = records.models.entry(key).or_insert_with(|| tuned.clone());
                let mut options = tuned.options.clone();
                if replace
                    || tuned.tuned_ns / tuned.baseline_ns < known.tuned_ns / known.baseline_ns
                {
                    options = std::mem::replace(known, tuned).options;
                }
                join(&mut known.options, if replace { &[] } else { &options });
            }
            for (key, tried) in other.records.kernels {
                join(records.kernels.entry(key).or_default(), &tried);
            }
            Ok(records)
        })
    }

    /// The searches.
    pub fn models(&self) -> impl Iterator<Item = &Tuned> {
        self.records.models.values()
    }

    pub(crate) fn tuned(&self, setting: &Setting) -> Option<&Tuned> {
        self.records.models.get(&setting.key())
    }

    /// Writes one search and its kernels over what the file holds by now. With `is_shared`, what
    /// other shards have added is kept.
    pub(crate) fn save<'a>(
        &self,
        setting: &Setting,
        tuned: &Tuned,
        kernels: impl Iterator<Item = &'a String>,
        is_shared: bool,
    ) -> Result<()> {
        update(&self.path, || {
            let mut records = Self::read(&self.path)?.records;
            let mut own = tuned.clone();
            if let Some(other) = records.models.get(&setting.key()).filter(|_| is_shared) {
                join(&mut own.options, &other.options);
            }
            records.models.insert(setting.key(), own);
            let own = kernels.filter_map(|key| self.records.kernels.get_key_value(key));
            for (key, tried) in own {
                let others = records.kernels.insert(key.clone(), tried.clone());
                // Shards may share the file, and each knows only the start of the others' lists.
                if is_shared {
                    join(
                        records.kernels.entry(key.clone()).or_default(),
                        &others.unwrap_or_default(),
                    );
                }
            }
            Ok(records)
        })
    }
}

/// Adds the candidates that `known` lacks.
fn join<T: Clone + PartialEq>(known: &mut Vec<Tried<T>>, more: &[Tried<T>]) {
    let is_new = |new: &&Tried<T>| known.iter().all(|it| it.candidate != new.candidate);
    let new = Vec::from_iter(more.iter().filter(is_new).cloned());
    known.extend(new);
}

/// Writers take turns, and replace the file whole, so readers need no lock.
fn update(path: &Path, records: impl FnOnce() -> Result<Records>) -> Result<()> {
    let lock = || {
        let target = real_path(path)?;
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let lock = File::create(target.with_added_extension("lock"))?;
        lock.lock().map(|()| lock)
    };
    let _lock = lock().map_err(|error| failure("lock", path, error))?;
    let records = Records {
        format: FORMAT.into(),
        version: VERSION,
        ..records()?
    };
    let write = || {
        let mut file = Draft::create(path)?;
        file.write_all(&serde_json::to_vec(&records)?)?;
        file.commit()
    };
    write().map_err(|error| failure("write", path, error))
}

fn failure(action: &str, path: &Path, cause: impl Display) -> Error {
    let message = format!(
        "cannot {action} the cache of tuned models {}: {cause}",
        path.display()
    );
    Error::File(halmark_text::inert(&message))
}
