//! Small ONNX models that are made on the spot, and a compiler that can import them.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::venv::Venv;
use crate::{Invocation, cache, iree, or_fail, workspace};

/// Installs IREE with its importer under the target folder, unless it is there.
pub fn install() -> Result<&'static Venv> {
    static VENV: OnceLock<Result<Venv>> = OnceLock::new();
    let requirements = [
        format!("iree-base-compiler=={}", iree::VERSION),
        format!("iree-base-runtime=={}", iree::VERSION), // The importer saves weights with it.
        "onnx==1.22.0".to_owned(),
        "huggingface_hub".to_owned(),
    ];
    VENV.get_or_init(|| Venv::install("models", &requirements))
        .as_ref()
        .map_err(|error| anyhow!("{error:#}"))
}

/// pip's `iree-compile`, in an environment that has the importer.
#[track_caller]
pub fn compiler() -> PathBuf {
    let python = or_fail(install()).python();
    python.with_file_name(format!("iree-compile{EXE_SUFFIX}"))
}

/// The model that the function `name` of `tests/fixtures/models.py` builds.
#[track_caller]
pub fn model(name: &str) -> PathBuf {
    let script = workspace::root().join("tests/fixtures/models.py");
    let made = || {
        let key = [name.to_owned(), fs::read_to_string(&script)?];
        cache::file(&format!("{name}.onnx"), &key, |path| {
            let python = Invocation::new(install()?.python());
            python
                .arg(&script)
                .arg(name)
                .arg(path)
                .try_success()
                .map(drop)
        })
    };
    or_fail(made())
}
