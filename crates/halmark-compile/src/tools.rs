//! Where IREE's compiler and its Python are.

use crate::error::shown;
use crate::{Error, ErrorKind, Result};
use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) const INSTALL: &str = "pip install 'iree-base-compiler[onnx]'";

#[derive(Clone, Debug)]
pub(crate) struct Tools {
    pub(crate) compiler: PathBuf,
    /// The interpreter that should have IREE's importer.
    pub(crate) python: PathBuf,
}

impl Tools {
    /// `named` is `iree-compile` or its folder. Without it, the program is beside this one, as in a
    /// Python environment that has both, or on the PATH.
    pub(crate) fn find(named: Option<&Path>) -> Result<Self> {
        let name = format!("iree-compile{EXE_SUFFIX}");
        let found = match named {
            Some(folder) if folder.is_dir() => Some(folder.join(name)),
            Some(file) => Some(file.into()),
            None => (env::current_exe()
                .ok()
                .map(|it| it.with_file_name(""))
                .into_iter())
            .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default()))
            .map(|folder| folder.join(&name))
            .find(|file| file.is_file()),
        };
        let Some(program) = found.and_then(|it| fs::canonicalize(it).ok()) else {
            let place = named.map_or("on the PATH".into(), |it| format!("at {}", shown(it)));
            return Err(Error::new(
                ErrorKind::Tool,
                format!(
                    "a model needs IREE's compiler, and there is no iree-compile {place}; name it \
                     with --iree_compile=FILE, or install it:\n  {INSTALL}"
                ),
            ));
        };
        let mut head = Vec::new();
        // A program that cannot be read will say so when it is started.
        let _ = File::open(&program).and_then(|file| file.take(1024).read_to_end(&mut head));
        let head = String::from_utf8_lossy(&head);
        let native = head
            .contains("iree.compiler.tools")
            .then(|| behind_launcher(&program));
        Ok(Self {
            python: python(&program, &head),
            compiler: native.flatten().unwrap_or(program),
        })
    }

    pub(crate) fn optimizer(&self) -> PathBuf {
        self.compiler
            .with_file_name(format!("iree-opt{EXE_SUFFIX}"))
    }
}

/// The native program that pip's launcher runs. It starts ten times as fast.
fn behind_launcher(launcher: &Path) -> Option<PathBuf> {
    let pythons = fs::read_dir(launcher.parent()?.with_file_name("lib")).ok()?;
    let mut natives = Vec::from_iter(pythons.flatten().filter_map(|python| {
        let packages = python.path().join("site-packages");
        fs::canonicalize(packages.join("iree/compiler/_mlir_libs/iree-compile")).ok()
    }));
    natives.dedup();
    // With several, only the launcher knows which it means.
    natives.pop().filter(|_| natives.is_empty())
}

/// The Python on the launcher's first line, or else the nearest one in the launcher's environment.
fn python(program: &Path, head: &str) -> PathBuf {
    let first_line = head.lines().next().and_then(|it| it.strip_prefix("#!"));
    let named = first_line.filter(|it| it.contains("python"));
    let file = format!("python{EXE_SUFFIX}");
    let beside = program.with_file_name(&file);
    let environment = program
        .ancestors()
        .find(|it| it.join("pyvenv.cfg").exists());
    let of_environment = environment.map(|it| it.join("bin").join(&file));
    [named.map(PathBuf::from), Some(beside), of_environment]
        .into_iter()
        .flatten()
        .find(|it| it.is_file())
        .unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into())
}
