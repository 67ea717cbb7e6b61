//! The files of one call's outputs. They change together, since they may be the next call's inputs.

use crate::value::as_tensor;
use crate::{Error, ErrorKind, Result, Value};
use halmark_file::{Draft, real_path};
use halmark_tensor::Tensor;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Each takes two descriptors, and macOS gives a process 256.
const MAX_DRAFTS: usize = 100;

/// By real path: the last output that went there, the path as it was given, and the contents.
#[derive(Default)]
pub(crate) struct OutputFiles<'a>(BTreeMap<PathBuf, (usize, &'a Path, Draft)>);

impl<'a> OutputFiles<'a> {
    pub(crate) fn write(
        &mut self,
        index: usize,
        output: &Value,
        path: &'a Path,
        append: bool,
    ) -> Result<()> {
        let unsaved = |error| unsaved(index, path, &error);
        let tensor = as_tensor(output).ok_or_else(|| {
            let reason = "only tensors, buffers and numbers can be saved; print it with `-`";
            unsaved(io::Error::other(reason))
        })?;
        let file = real_path(path).map_err(unsaved)?;
        let mut draft = match self.0.remove(&file) {
            Some((.., earlier)) if append => earlier,
            None if append => Draft::append(path).map_err(unsaved)?,
            _ => Draft::create(path).map_err(unsaved)?,
        };
        encode(&mut draft, &tensor, path).map_err(unsaved)?;
        // The reader of a pipe may wait for its end before it opens the next one.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return draft.commit().map_err(unsaved);
        }
        if self.0.len() == MAX_DRAFTS {
            std::mem::take(self).commit()?;
        }
        self.0.insert(file, (index, path, draft));
        Ok(())
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.0.into_values().try_for_each(|(index, path, draft)| {
            draft.commit().map_err(|error| unsaved(index, path, &error))
        })
    }
}

/// Writes `tensor` in the form that `path` asks for.
fn encode(draft: &mut Draft, tensor: &Tensor, path: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(draft);
    if (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
        tensor.write_npy(&mut out).map_err(io::Error::other)?;
    } else if halmark_tensor::is_png(path) {
        tensor.write_png(&mut out).map_err(io::Error::other)?;
    } else {
        out.write_all(tensor.bytes())?;
    }
    out.flush()
}

fn unsaved(index: usize, path: &Path, error: &io::Error) -> Error {
    let path = halmark_text::inert(&path.to_string_lossy());
    let message = format!("cannot save result[{index}] to {path}: {error}");
    Error::new(ErrorKind::InvalidOutput, message)
}
