//! Which device a folder's times belong to.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::escape::one_line;
use crate::store::{Transaction, View, read_json};
use crate::{Error, ErrorKind, Source};

pub(crate) const FILE: &str = "halmark-db.json";
const FORMAT: u64 = 1;
const DEVICE: &str = "device";

/// What identifies a device. A folder takes times from one origin only.
///
/// ```
/// use halmark_db::Origin;
///
/// let origin = Origin::new("Ryzen 9").with("workers", "8");
/// assert_eq!(origin.to_string(), "Ryzen 9 (workers: 8)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(BTreeMap<String, String>);

impl Origin {
    /// The device of this name.
    pub fn new(device: impl Into<String>) -> Self {
        Self(BTreeMap::new()).with(DEVICE, device)
    }

    /// Adds a setting that changes the device's times, such as its number of workers.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.0.get(DEVICE).map_or("an unnamed device", |it| it);
        let settings = self.0.iter().filter(|(key, _)| *key != DEVICE);
        let settings: Vec<_> = settings.map(|(key, it)| format!("{key}: {it}")).collect();
        f.write_str(&one_line(&match settings.is_empty() {
            true => device.to_owned(),
            false => format!("{device} ({})", settings.join(", ")),
        }))
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OriginFile {
    format: u64,
    source: Platform,
    origin: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Platform {
    Ascend,
    Halmark,
}

impl OriginFile {
    /// The folder's, if it has one. A newer format is an error.
    pub(crate) fn read(view: &View) -> Result<Option<Self>, Error> {
        let path = path_in(view);
        match read_json(view.source(&path)) {
            Ok(bytes) => Ok(Some(Self::parse(&path, &bytes)?)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read", &path, error)),
        }
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let damaged = |error| {
            let message = format!("it is damaged ({error}); restore it from a copy");
            Error::in_file(path, message)
        };
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let Version { format } = serde_json::from_slice(bytes).map_err(damaged)?;
        if format != FORMAT {
            let message = format!(
                "the database has format {format}, and this halmark reads format {FORMAT}; use a \
                 newer halmark"
            );
            return Err(Error::in_file(path, message));
        }
        serde_json::from_slice(bytes).map_err(damaged)
    }

    /// Refuses a source that the folder does not take. Returns the file to add, if any.
    pub(crate) fn admit(view: &View, source: &Source) -> Result<Option<Self>, Error> {
        let (platform, origin) = match source {
            Source::Replayed(it) | Source::Imported(it) => (Platform::Ascend, it.as_ref()),
            Source::Recorded(it) => (Platform::Halmark, Some(it)),
        };
        if let Some(stored) = Self::read(view)? {
            if stored.source == platform && origin.is_none_or(|it| it.0 == stored.origin) {
                return Ok(None);
            }
            let message = format!(
                "{} holds times from {}, and these are from {}; give each device a folder of \
                 its own",
                view.folder().display(),
                Origin(stored.origin),
                origin.map_or("an Ascend device".to_owned(), Origin::to_string),
            );
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        if platform == Platform::Halmark {
            for file in view.operator_files(&[])? {
                if file.table(view)?.is_some_and(|table| table.has_times()) {
                    let message = format!(
                        "{} holds times, and no {FILE} says that they are from this device; \
                         record into a folder of its own",
                        file.path.display()
                    );
                    return Err(Error::new(ErrorKind::WrongDevice, message));
                }
            }
        }
        Ok(origin.map(|origin| Self {
            format: FORMAT,
            source: platform,
            origin: origin.0.clone(),
        }))
    }

    pub(crate) fn stage(&self, view: &View, transaction: &mut Transaction) -> Result<(), Error> {
        Ok(transaction.stage(&path_in(view), None, |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        })?)
    }
}

fn path_in(view: &View) -> PathBuf {
    view.folder().join(FILE)
}
