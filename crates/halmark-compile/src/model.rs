//! A model's file, and what can be known of it before it is compiled.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Whether a file's name says that it is ONNX or MLIR, and so must be compiled.
pub fn is_model(path: &Path) -> bool {
    ["onnx", "mlir", "mlirbc"].iter().any(|it| is(path, it))
}

pub(crate) fn is(path: &Path, kind: &str) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(kind))
}

/// An ONNX or MLIR file that a [`Compiler`](crate::Compiler) has opened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    pub(crate) path: PathBuf,
    /// The hash of the model's file, and then that of each file of its weights.
    pub(crate) hashes: Vec<String>,
    pub(crate) description: Description,
}

/// What `importer.py describe` prints. MLIR has none of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) dims: Vec<String>,
    pub(crate) safe_inputs: Vec<String>,
    pub(crate) structure: Option<String>,
    pub(crate) data_files: Vec<PathBuf>,
}

impl Model {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's SHA-256.
    pub fn sha256(&self) -> &str {
        &self.hashes[0]
    }

    /// The model's file and those of its weights, each with its SHA-256.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, &String)> {
        let data = self
            .description
            .data_files
            .iter()
            .map(|it| self.path.with_file_name(it));
        [self.path.clone()]
            .into_iter()
            .chain(data)
            .zip(&self.hashes)
    }

    /// A hash that retraining an ONNX model leaves as it is.
    pub fn structure(&self) -> &str {
        self.description
            .structure
            .as_ref()
            .unwrap_or(&self.hashes[0])
    }

    /// Those of `dims` that are the model's, in its order.
    pub(crate) fn fixed(&self, dims: &[(String, u64)]) -> Vec<(String, u64)> {
        let value_of = |name: &String| dims.iter().find(|(known, _)| known == name).cloned();
        self.dims().iter().filter_map(value_of).collect()
    }

    /// The names of the inputs' sizes that the file leaves open.
    pub fn dims(&self) -> &[String] {
        &self.description.dims
    }

    /// Inputs whose indices stay within their tables, such as `batchx128xi64=random(0,30522)`, or
    /// `auto` for one of no known type. MLIR has none.
    pub fn safe_inputs(&self) -> &[String] {
        &self.description.safe_inputs
    }
}
