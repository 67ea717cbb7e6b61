//! `cargo xtask cross-check`: clippy for systems on which the tests do not run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use halmark_tests::{Invocation, packages, workspace};

const TRIPLES: [&str; 3] = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "aarch64-unknown-linux-gnu",
];

pub(crate) fn check(triples: &[&str]) -> Result<()> {
    for triple in if triples.is_empty() {
        &TRIPLES
    } else {
        triples
    } {
        let mut clippy = workspace::cargo();
        if let Some(sysroot) = provide_std(triple)? {
            // With --target these flags reach neither build scripts nor macros.
            let flag = format!("--sysroot={}", sysroot.display());
            clippy.env("CARGO_ENCODED_RUSTFLAGS", flag);
        }
        let status = clippy
            .args(["clippy", "--locked", "--target", triple])
            .args(["--", "--deny", "warnings"])
            .status()
            .context("cannot start cargo")?;
        ensure!(status.success(), "clippy fails for {triple}");
    }
    Ok(())
}

/// Returns the sysroot that has the standard library, unless that is the toolchain's own.
pub(crate) fn provide_std(triple: &str) -> Result<Option<PathBuf>> {
    let has_std = |sysroot: &Path| sysroot.join(format!("lib/rustlib/{triple}/lib")).is_dir();
    let own = tool("rustc").arg("--print=sysroot").try_success()?.stdout;
    if has_std(Path::new(own.trim())) {
        return Ok(None);
    }
    let version = tool("rustc").arg("--version").try_success()?.stdout;
    let version = version.split(' ').nth(1).context("rustc has no version")?;
    let folder = workspace::target_dir().join("sysroots");
    let sysroot = folder.join(format!("{triple}-{version}"));
    if has_std(&sysroot) {
        return Ok(Some(sysroot));
    }
    let Err(refusal) = tool("rustup").args(["target", "add", triple]).try_success() else {
        return Ok(None);
    };
    packages::conda_forge(&folder, &sysroot)
        .arg("--no-deps")
        .arg(format!("rust-std-{triple}={version}"))
        .try_success()
        .with_context(|| {
            format!(
                "neither rustup nor micromamba gets the standard library for {triple}: {refusal:#}"
            )
        })?;
    Ok(Some(sysroot))
}

fn tool(program: &str) -> Invocation {
    let tool = Invocation::new(program).current_dir(workspace::root());
    tool.timeout(Duration::from_secs(600))
}
