//! `cargo xtask fixtures`: the compiled modules that are committed, for `halmark demo` and for the
//! examples in the crates' docs.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use halmark_tests::{Fixture, Target, workspace};

pub(crate) fn regenerate() -> Result<()> {
    for (path, module) in modules()? {
        fs::write(&path, &module).with_context(|| format!("cannot write {}", path.display()))?;
        println!("Wrote {} ({} bytes)", path.display(), module.len());
    }
    Ok(())
}

/// Each module's path, and what it should hold.
fn modules() -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let crates = workspace::root().join("crates");
    let demo = Fixture::from_file(&crates.join("halmark/demo/demo.mlir"))?
        // The model makes its own data. Hoisting would move all of it out of the timed call.
        .flag("--iree-opt-const-expr-hoisting=false");
    let demo_for = |architecture| demo.clone().target(Target::Architecture(architecture));
    let collatz = Fixture::from_file(&crates.join("halmark-vm/testdata/collatz.mlir"))?
        .target(Target::Unspecified)
        .flag("--iree-vm-bytecode-module-strip-source-map");
    [
        ("halmark/demo/demo-x86_64.vmfb", demo_for("x86_64")),
        ("halmark/demo/demo-aarch64.vmfb", demo_for("aarch64")),
        // A package holds only its own crate's files.
        ("halmark-iree/testdata/collatz.vmfb", collatz.clone()),
        ("halmark-vm/testdata/collatz.vmfb", collatz),
    ]
    .into_iter()
    .map(|(path, fixture)| {
        // The bytes must not depend on the number of cores.
        let module = fixture.flag("--mlir-disable-threading").try_compile()?;
        Ok((crates.join(path), fs::read(module)?))
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_modules_match_their_source() {
        for (path, module) in modules().unwrap() {
            assert!(
                fs::read(&path).ok() == Some(module),
                "{} is stale; run `cargo xtask fixtures`",
                path.display()
            );
        }
    }
}
