//! The file that ties a folder to one device.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::ORIGIN_FILE;
use crate::store::{Transaction, View, read_json};
use crate::{Error, ErrorKind, Origin, Source};

const FORMAT: u64 = 1;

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
    /// The folder's origin file, if it has one. A newer format is an error.
    pub(crate) fn read(view: &View) -> Result<Option<Self>, Error> {
        let path = path_in(view);
        match read_json(view.source(&path)) {
            Ok(bytes) => Ok(Some(Self::parse(&path, &bytes)?)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read", &path, error)),
        }
    }

    /// The device, if the times were recorded on one of ours.
    pub(crate) fn recorded(self) -> Option<Origin> {
        (self.source == Platform::Halmark).then_some(Origin(self.origin))
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let damaged = |error: &dyn Display| {
            let message = format!("it is damaged ({error}); restore it from a copy");
            Error::in_file(path, message)
        };
        let text = halmark_text::decode(bytes).ok_or_else(|| damaged(&"it is not UTF-8 text"))?;
        let Version { format } = serde_json::from_str(&text).map_err(|it| damaged(&it))?;
        if format != FORMAT {
            let message = format!(
                "the database has format {format}, and this halmark reads format {FORMAT}; use a \
                 newer halmark"
            );
            return Err(Error::in_file(path, message));
        }
        serde_json::from_str(&text).map_err(|it| damaged(&it))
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
                        "{} holds times, and no {ORIGIN_FILE} says that they are from this device; \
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
    view.folder().join(ORIGIN_FILE)
}
