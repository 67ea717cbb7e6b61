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
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    /// Of the file, and then of each file of its weights.
    pub(crate) hashes: Vec<String>,
    pub(crate) description: Description,
}

/// What `importer.py describe` prints. MLIR has none of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) dims: Vec<String>,
    pub(crate) safe_inputs: Vec<String>,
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
