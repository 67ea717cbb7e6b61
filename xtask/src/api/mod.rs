//! `cargo xtask freeze-api`: writes a caller of every public Rust item into `tests/api`.
//!
//! That caller compiles for as long as each item keeps its path and its signature, wherever it is
//! defined. So the compiler is the check, and only a release needs rustdoc's unstable JSON.

mod caller;
mod names;
mod syntax;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use halmark_tests::workspace;
use rustdoc_types::{Crate, FORMAT_VERSION};

pub(crate) fn freeze() -> Result<()> {
    // A break must not be frozen as if it had been released.
    check_caller().context("a released item is broken; restore it first")?;

    // A folder of its own, since the variable below makes Cargo build everything again.
    let target_dir = workspace::target_dir().join("api");
    let status = workspace::cargo()
        .args(["doc", "--locked", "--lib", "--no-deps", "--target-dir"])
        .arg(&target_dir)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json")
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "rustdoc failed");

    let mut crates = Vec::new();
    for entry in fs::read_dir(workspace::root().join("crates"))? {
        let entry = entry?;
        if entry.path().join("src/lib.rs").exists() {
            let name = entry.file_name().to_string_lossy().replace('-', "_");
            crates.push(read(&target_dir.join(format!("doc/{name}.json")))?);
        }
    }
    let path = workspace::root().join("tests/api/src/released.rs");
    fs::write(path, caller::write(&crates)?)?;
    check_caller().context(
        "the new caller does not compile; add any crate that it lacks to tests/api/Cargo.toml, or \
         mend xtask/src/api",
    )
}

fn check_caller() -> Result<()> {
    let status = workspace::cargo()
        .args(["check", "--package=halmark-api"])
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "tests/api does not compile");
    Ok(())
}

fn read(path: &Path) -> Result<Crate> {
    let advice = || {
        format!(
            "{} is not rustdoc's format {FORMAT_VERSION}; use the version of rustdoc-types that \
             matches the toolchain",
            path.display()
        )
    };
    let json = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let library: Crate = serde_json::from_slice(&json).with_context(advice)?;
    ensure!(library.format_version == FORMAT_VERSION, advice());
    Ok(library)
}
