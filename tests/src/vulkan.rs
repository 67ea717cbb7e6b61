//! A Vulkan driver for the tests: the machine's own, or else lavapipe under the target folder.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};

use crate::packages::{conda_forge, exists, from_debian};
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

/// The variable that turns layers on. Only halmark is to inherit it, since IREE's tools fail them.
pub(crate) const LAYERS: &str = "VK_INSTANCE_LAYERS";

/// The variables under which any misuse of Vulkan stops a program. Khronos' validation layers are
/// installed if need be.
pub fn validation() -> Result<Environment> {
    const LAYER: &str = "VK_LAYER_KHRONOS_validation";
    let folder = workspace::target_dir().join("vulkan-validation");
    let _lock = cache::lock(&folder.with_extension("lock"))?;
    let manifest = folder.join("manifests/validation.json");
    if !manifest.exists() {
        let libraries = install_packages(
            &folder,
            &["vulkan-validation-layers"],
            &["vulkan-validationlayers"],
        )?;
        let contents = serde_json::json!({
            "file_format_version": "1.2.0",
            "layer": {
                "name": LAYER, "type": "GLOBAL", "api_version": "1.4.0", "implementation_version": "1",
                "description": "", "library_path": libraries.join("libVkLayer_khronos_validation.so"),
            },
        });
        fs::create_dir_all(folder.join("manifests"))?;
        fs::write(&manifest, contents.to_string())?;
    }
    Ok(vec![
        (LAYERS, LAYER.into()),
        ("VK_LAYER_PATH", folder.join("manifests").into()),
        (
            "VK_KHRONOS_VALIDATION_DEBUG_ACTION",
            "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK".into(),
        ),
        // The SPIR-V of naga and of IREE's compiler breaks these two rules, which no runtime can help.
        (
            "VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER",
            "VUID-StandaloneSpirv-None-10684,VUID-VkShaderModuleCreateInfo-pCode-08737".into(),
        ),
        (
            "VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING",
            "false".into(),
        ),
    ])
}

/// Asks IREE, so that a fault of halmark's cannot pass for a missing driver.
fn has_driver(environment: &Environment) -> Result<bool> {
    let list = Invocation::new(Tool::RunModule.path()?).arg("--list_devices=vulkan");
    Ok(list.envs(environment).run().stdout.contains("vulkan://"))
}

/// Leaves the loader in `folder/lib`, and writes `manifest` last.
fn install(folder: &Path, manifest: &Path) -> Result<()> {
    let libraries = install_packages(
        folder,
        &["mesa-lavapipe", "libvulkan-loader"],
        &["mesa-vulkan-drivers", "libvulkan1"],
    )?;
    if libraries != folder.join("lib") {
        // Only the loader goes on the search path, where conda's C++ runtime would shadow the
        // compiler's. The driver finds its own libraries beside itself.
        fs::create_dir(folder.join("lib"))?;
        fs::copy(
            libraries.join("libvulkan.so.1"),
            folder.join("lib/libvulkan.so.1"),
        )?;
    }
    let contents = serde_json::json!({
        "file_format_version": "1.0.0",
        "ICD": { "library_path": libraries.join("libvulkan_lvp.so"), "api_version": "1.3.0" },
    });
    Ok(fs::write(manifest, contents.to_string())?)
}

/// Fills `folder` from conda-forge, or else from Debian, and returns the folder of the libraries.
fn install_packages(folder: &Path, conda: &[&str], debian: &[&str]) -> Result<PathBuf> {
    // Written past the test harness's capture, because the wait can be long.
    writeln!(
        io::stderr(),
        "Installing {} into {}",
        conda[0],
        folder.display()
    )?;
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    if !cfg!(target_os = "linux") {
        bail!("it is installed only on Linux")
    } else if exists("micromamba") {
        conda_forge(folder, &folder.join("conda"))
            .args(conda)
            .try_success()?;
        Ok(folder.join("conda/lib"))
    } else if exists("apt-get") {
        let root = from_debian(folder, debian, true)?;
        fs::rename(
            root.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH)),
            folder.join("lib"),
        )?;
        Ok(folder.join("lib"))
    } else {
        bail!("neither micromamba nor apt-get is on the PATH to fetch it with")
    }
}
