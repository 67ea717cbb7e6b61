//! Google Benchmark's `compare.py`, installed under the target folder on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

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
    let exists = |program| Command::new(program).arg("--version").output().is_ok();
    let tools = if exists("micromamba") {
        from_conda_forge(scratch.path())?
    } else if exists("apt-get") {
        from_debian(scratch.path())?
    } else {
        bail!("neither micromamba nor apt-get is on the PATH")
    };
    Ok(fs::rename(tools, folder)?)
}

fn slow(program: &str) -> Invocation {
    Invocation::new(program).timeout(Duration::from_secs(900))
}

fn from_conda_forge(scratch: &Path) -> Result<PathBuf> {
    let prefix = scratch.join("conda");
    slow("micromamba")
        .args(["create", "--yes", "--no-deps", "--override-channels"])
        .path_arg("--root-prefix=", scratch.join("packages"))
        .path_arg("--prefix=", &prefix)
        .args(["--channel=conda-forge", "benchmark=1.9.5"])
        .try_success()?;
    Ok(prefix.join("share/googlebenchmark/tools"))
}

/// Needs no privileges, because apt's state is kept private.
fn from_debian(scratch: &Path) -> Result<PathBuf> {
    let [lists, download, root] = ["lists", "download", "root"].map(|it| scratch.join(it));
    fs::create_dir_all(lists.join("partial"))?;
    fs::create_dir(&download)?;
    for command in [&["update"][..], &["download", "libbenchmark-tools"]] {
        slow("apt-get")
            .path_arg("-oDir::State::Lists=", &lists)
            .path_arg("-oDir::Cache=", scratch)
            .arg("-oDebug::NoLocking=true")
            .args(command)
            .current_dir(&download)
            .try_success()?;
    }
    let package = fs::read_dir(&download)?
        .next()
        .context("apt-get left no package")??;
    Invocation::new("dpkg")
        .arg("--extract")
        .arg(package.path())
        .arg(&root)
        .try_success()?;
    Ok(root.join("usr/share/benchmark"))
}
