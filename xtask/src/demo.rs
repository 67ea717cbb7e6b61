//! `cargo xtask fixtures`: the compiled modules that `halmark demo` has built in.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use halmark_tests::{Fixture, Target, workspace};

const ARCHITECTURES: [&str; 2] = ["x86_64", "aarch64"];

pub(crate) fn regenerate() -> Result<()> {
    for architecture in ARCHITECTURES {
        let path = module_path(architecture);
        let module = compile(architecture)?;
        fs::write(&path, &module).with_context(|| format!("cannot write {}", path.display()))?;
        println!("Wrote {} ({} bytes)", path.display(), module.len());
    }
    Ok(())
}

fn folder() -> PathBuf {
    workspace::root().join("crates/halmark/demo")
}

fn module_path(architecture: &str) -> PathBuf {
    folder().join(format!("demo-{architecture}.vmfb"))
}

fn compile(architecture: &'static str) -> Result<Vec<u8>> {
    let module = Fixture::from_file(&folder().join("demo.mlir"))?
        .target(Target::Architecture(architecture))
        // The model makes its own data. Hoisting would move all of it out of the timed call.
        .flag("--iree-opt-const-expr-hoisting=false")
        // The bytes must not depend on the number of cores.
        .flag("--mlir-disable-threading")
        .try_compile()?;
    Ok(fs::read(module)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_modules_match_their_source() {
        for architecture in ARCHITECTURES {
            let path = module_path(architecture);
            assert!(
                fs::read(&path).ok() == Some(compile(architecture).unwrap()),
                "{} is stale; run `cargo xtask fixtures`",
                path.display()
            );
        }
    }
}
