//! A Vulkan driver for the tests: the machine's own, or else lavapipe under the target folder.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};

use crate::packages::{apt, conda_forge, exists, unpack};
use crate::{Invocation, Tool, cache, workspace};

/// Names and values of environment variables.
pub type Environment = Vec<(&'static str, OsString)>;

/// The variables under which programs find a driver. Lavapipe is installed if there is none.
pub fn environment() -> Result<&'static Environment> {
    static FOUND: OnceLock<Result<Environment>> = OnceLock::new();
    FOUND
        .get_or_init(find_or_install)
        .as_ref()
        .map_err(|error| anyhow!("{error:#}"))
}

fn find_or_install() -> Result<Environment> {
    if has_driver(&Vec::new())? {
        return Ok(Vec::new());
    }
    let folder = workspace::target_dir().join("lavapipe");
    let _lock = cache::lock(&folder.with_extension("lock"))?;
    let manifest = folder.join("driver.json");
    if !manifest.exists() {
        install(&folder, &manifest).context(
            "the tests need a Vulkan driver; install your GPU's, or Mesa's software driver lavapipe",
        )?;
    }
    let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let inherited = env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty());
    let mut environment = vec![
        (
            "LD_LIBRARY_PATH",
            env::join_paths(inherited.chain([folder.join("lib")]))?,
        ),
        ("VK_DRIVER_FILES", manifest.clone().into()),
        ("VK_ICD_FILENAMES", manifest.into()),
    ];
    if env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Without it the driver complains on stderr.
        environment.push(("XDG_RUNTIME_DIR", folder.clone().into()));
    }
    if !has_driver(&environment)? {
        bail!(
            "the driver in {} does not load; delete that folder to try again",
            folder.display()
        );
    }
    Ok(environment)
}

/// Asks IREE, so that a fault of halmark's cannot pass for a missing driver.
fn has_driver(environment: &Environment) -> Result<bool> {
    let list = Invocation::new(Tool::RunModule.path()?).arg("--list_devices=vulkan");
    Ok(list.envs(environment).run().stdout.contains("vulkan://"))
}

/// Leaves the loader in `folder/lib`, and writes `manifest` last.
fn install(folder: &Path, manifest: &Path) -> Result<()> {
    // Written past the test harness's capture, because the wait can be long.
    writeln!(
        io::stderr(),
        "Installing lavapipe into {}",
        folder.display()
    )?;
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let driver = if !cfg!(target_os = "linux") {
        bail!("lavapipe is installed only on Linux")
    } else if exists("micromamba") {
        from_conda_forge(folder)?
    } else if exists("apt-get") {
        from_debian(folder)?
    } else {
        bail!("neither micromamba nor apt-get is on the PATH to fetch lavapipe with")
    };
    let contents = serde_json::json!({
        "file_format_version": "1.0.0",
        "ICD": { "library_path": driver, "api_version": "1.3.0" },
    });
    Ok(fs::write(manifest, contents.to_string())?)
}

fn from_conda_forge(folder: &Path) -> Result<PathBuf> {
    let prefix = folder.join("conda");
    conda_forge(folder, &prefix)
        .args(["mesa-lavapipe", "libvulkan-loader"])
        .try_success()?;
    // Only the loader goes on the search path, where the prefix's C++ runtime would shadow the
    // compiler's. The driver finds its own libraries beside itself.
    fs::create_dir(folder.join("lib"))?;
    fs::copy(
        prefix.join("lib/libvulkan.so.1"),
        folder.join("lib/libvulkan.so.1"),
    )?;
    Ok(prefix.join("lib/libvulkan_lvp.so"))
}

/// Unpacks the driver and whatever it needs that the machine lacks.
fn from_debian(folder: &Path) -> Result<PathBuf> {
    apt(folder)?.arg("update").try_success()?;
    apt(folder)?
        .args([
            "install",
            "--yes",
            "--download-only",
            "--reinstall",
            "--no-install-recommends",
        ])
        .args(["mesa-vulkan-drivers", "libvulkan1"])
        .try_success()?;
    let root = folder.join("root");
    for entry in fs::read_dir(folder.join("archives"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "deb") {
            unpack(&path, &root)?;
        }
    }
    let libraries = root.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
    fs::rename(libraries, folder.join("lib"))?;
    Ok(folder.join("lib/libvulkan_lvp.so"))
}
