//! Modules compiled on demand from MLIR, and cached by source, flags and compiler.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{Target, cache, iree, or_fail, workspace};

/// The source `tests/fixtures/<name>.mlir`.
#[track_caller]
pub fn fixture(name: &str) -> Fixture {
    let path = workspace::root().join(format!("tests/fixtures/{name}.mlir"));
    or_fail(Fixture::from_file(&path))
}

/// Compiles MLIR for a generic CPU, and returns the module's path.
#[track_caller]
pub fn compile_text(mlir: &str) -> PathBuf {
    Fixture::from_text(mlir).compile()
}

/// MLIR and the way to compile it: by default, for one generic CPU device.
#[derive(Clone, Debug)]
#[must_use]
pub struct Fixture {
    name: String,
    source: String,
    target: Target,
    devices: usize,
    flags: Vec<String>,
}

impl Fixture {
    /// Takes the source from a string.
    pub fn from_text(mlir: &str) -> Self {
        Self {
            name: "program".to_owned(),
            source: mlir.to_owned(),
            target: Target::GenericCpu,
            devices: 1,
            flags: Vec::new(),
        }
    }

    /// Takes the source from a file.
    pub fn from_file(path: &Path) -> Result<Self> {
        let source =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let name = path.file_stem().unwrap_or_default();
        Ok(Self {
            name: name.to_string_lossy().into_owned(),
            ..Self::from_text(&source)
        })
    }

    /// Compiles for another target.
    pub fn target(mut self, target: Target) -> Self {
        self.target = target;
        self
    }

    /// Compiles for several devices, which the source knows as `@device_0`, `@device_1` and so on.
    pub fn devices(mut self, count: usize) -> Self {
        self.devices = count;
        self
    }

    /// Exports only `function`, so that the others need not compile for the target.
    pub fn only(mut self, function: &str) -> Self {
        for public in ["func.func @", "util.func public @"] {
            let private = public.replace("public ", "").replace(" @", " private @");
            let hidden = self.source.replace(public, &private);
            self.source = hidden.replace(
                &format!("{private}{function}("),
                &format!("{public}{function}("),
            );
        }
        self
    }

    /// Adds a flag of `iree-compile`.
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// Returns the module's path. Other tests share the file, so copy it before changing it.
    #[track_caller]
    pub fn compile(&self) -> PathBuf {
        or_fail(self.try_compile())
    }

    /// Like [`compile`](Self::compile), but returns a failure.
    pub fn try_compile(&self) -> Result<PathBuf> {
        let mut flags = self.target.flags(self.devices);
        flags.extend_from_slice(&self.flags);
        let mut key = vec![self.target.fingerprint(), self.source.clone()];
        key.extend_from_slice(&flags);
        cache::file(&format!("{}.vmfb", self.name), &key, |module| {
            let source = module.with_extension("mlir");
            fs::write(&source, &self.source)?;
            iree::compile(&source, &flags, module)
        })
    }
}
