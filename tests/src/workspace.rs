//! The workspace's folders, and the `halmark` binary built from it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The environment variable that names a `halmark` binary to use instead of building one.
pub const BINARY_VARIABLE: &str = "HALMARK_TEST_BINARY";

/// A Cargo profile.
#[derive(Clone, Copy, Debug)]
pub enum Profile {
    /// For tests.
    Dev,
    /// For measurements and large models.
    Release,
}

/// Names a halmark for AArch64, which the differential tests then run under emulation.
pub const EMULATED_VARIABLE: &str = "HALMARK_TEST_AARCH64_BINARY";

/// The folder of the workspace's `Cargo.toml`.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("this package lies inside the workspace")
}

/// Cargo's target folder, which also holds the tools and the compiled fixtures.
pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The Cargo that started this process, set to run in the workspace's root.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// The binary that [`BINARY_VARIABLE`] names, or else one built just now, so never a stale one.
pub fn halmark_binary(profile: Profile) -> Result<PathBuf> {
    if let Some(path) = env::var_os(BINARY_VARIABLE) {
        return Ok(root().join(path));
    }
    let output = cargo()
        .args(["build", "--package=halmark", "--bin=halmark"])
        .arg("--message-format=json-render-diagnostics")
        .arg(match profile {
            Profile::Dev => "--profile=dev",
            Profile::Release => "--profile=release",
        })
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start cargo")?;
    ensure!(output.status.success(), "halmark does not build");
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built halmark but named no executable")
}
