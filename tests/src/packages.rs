//! Package managers, set to keep their state in one folder so that they need no privileges.

use std::fs;
use std::path::{Path, PathBuf};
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

/// Unpacks Debian's `packages` under `state/root`, which it returns. `with_needs` adds those that
/// they need and the machine lacks.
pub fn from_debian(state: &Path, packages: &[&str], with_needs: bool) -> Result<PathBuf> {
    let (lists, archives) = (state.join("lists"), state.join("archives"));
    fs::create_dir_all(lists.join("partial"))?;
    fs::create_dir_all(archives.join("partial"))?;
    let apt = || {
        slow("apt-get")
            .current_dir(&archives)
            .path_arg("-oDir::State::Lists=", &lists)
            .path_arg("-oDir::Cache=", state)
            .path_arg("-oDir::Cache::Archives=", &archives)
            .arg("-oDebug::NoLocking=true")
    };
    apt().arg("update").try_success()?;
    let fetch = match with_needs {
        true => "install --yes --download-only --reinstall --no-install-recommends",
        false => "download",
    };
    apt().args(fetch.split(' ')).args(packages).try_success()?;
    let root = state.join("root");
    for entry in fs::read_dir(&archives)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "deb") {
            slow("dpkg")
                .arg("--extract")
                .arg(path)
                .arg(&root)
                .try_success()?;
        }
    }
    Ok(root)
}

pub(crate) fn exists(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

fn slow(program: &str) -> Invocation {
    Invocation::new(program).timeout(Duration::from_secs(900))
}
