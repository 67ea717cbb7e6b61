//! Google Benchmark's `compare.py`, installed under the target folder on first use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::packages::{conda_forge, exists, from_debian};
use crate::venv::Venv;
use crate::{Invocation, cache, or_fail, workspace};

/// Prepares a run of `compare.py`.
#[track_caller]
pub fn compare() -> Invocation {
    let venv = or_fail(Venv::install("scipy", &["scipy".to_owned()]));
    Invocation::new(venv.python()).arg(or_fail(tools()).join("compare.py"))
}

/// The package on PyPI leaves the tools out, so they come from conda-forge or Debian.
fn tools() -> Result<PathBuf> {
    let folder = workspace::target_dir().join("google-benchmark");
    let _lock = cache::lock(&folder.with_extension("lock"))?;
    if !folder.exists() {
        install(&folder).with_context(|| {
            let folder = folder.display();
            format!("cannot install compare.py; copy Google Benchmark's tools folder to {folder}")
        })?;
    }
    Ok(folder)
}

fn install(folder: &Path) -> Result<()> {
    let scratch = tempfile::tempdir_in(workspace::target_dir())?;
    let tools = if exists("micromamba") {
        from_conda_forge(scratch.path())?
    } else if exists("apt-get") {
        from_debian(scratch.path(), &["libbenchmark-tools"], false)?.join("usr/share/benchmark")
    } else {
        bail!("neither micromamba nor apt-get is on the PATH")
    };
    Ok(fs::rename(tools, folder)?)
}

fn from_conda_forge(scratch: &Path) -> Result<PathBuf> {
    let prefix = scratch.join("conda");
    conda_forge(scratch, &prefix)
        .args(["--no-deps", "benchmark=1.9.5"])
        .try_success()?;
    Ok(prefix.join("share/googlebenchmark/tools"))
}
