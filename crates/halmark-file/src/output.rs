//! A file that is checked first and written later.

use crate::draft::{Draft, beside};
use crate::target::Target;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A place for a result, checked before the work that fills it. Errors name the path.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    target: Target,
}

impl OutputFile {
    /// Checks that `path` can be written, and changes nothing there.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref().to_owned();
        let checked = Target::open(&path).and_then(|target| {
            if let Target::Regular(real) = &target {
                beside(real)?.discard()?;
            }
            Ok(target)
        });
        let target = checked.map_err(|error| naming(&path, &error))?;
        Ok(Self { path, target })
    }

    /// Stores what `contents` writes.
    pub fn write(self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let written = Draft::of(self.target).and_then(|draft| {
            let mut out = BufWriter::new(draft);
            contents(&mut out)?;
            out.into_inner()?.commit()
        });
        written.map_err(|error| naming(&self.path, &error))
    }
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    let message = format!("cannot write {}: {error}", path.display());
    io::Error::new(error.kind(), halmark_text::inert(&message))
}
