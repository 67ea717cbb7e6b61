//! Package managers, set to keep their state in one folder so that they need no privileges.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::Invocation;

/// Prepares a new environment of conda-forge's packages at `prefix`. The caller adds their names.
pub fn conda_forge(state: &Path, prefix: &Path) -> Invocation {
    slow("micromamba")
        .args(["create", "--yes", "--override-channels"])
        .arg("--channel=conda-forge")
        .path_arg("--root-prefix=", state.join("packages"))
        .path_arg("--prefix=", prefix)
}

/// Prepares a run of `apt-get`, which puts what it installs in `state/archives`.
pub(crate) fn apt(state: &Path) -> Result<Invocation> {
    let (lists, archives) = (state.join("lists"), state.join("archives"));
    fs::create_dir_all(lists.join("partial"))?;
    fs::create_dir_all(archives.join("partial"))?;
    Ok(slow("apt-get")
        .path_arg("-oDir::State::Lists=", lists)
        .path_arg("-oDir::Cache=", state)
        .path_arg("-oDir::Cache::Archives=", archives)
        .arg("-oDebug::NoLocking=true"))
}

/// Unpacks a Debian package under `root`.
pub(crate) fn unpack(package: &Path, root: &Path) -> Result<()> {
    let dpkg = slow("dpkg").arg("--extract").arg(package).arg(root);
    dpkg.try_success().map(drop)
}

pub(crate) fn exists(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

fn slow(program: &str) -> Invocation {
    Invocation::new(program).timeout(Duration::from_secs(900))
}
