//! `cargo xtask release-check`: the last commit as its users will get it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use halmark_tests::venv::Venv;
use halmark_tests::{Invocation, onnx, workspace};

pub(crate) fn check() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [clone, moved, from_path, from_git] =
        ["clone", "moved", "from-path", "from-git"].map(|name| scratch.path().join(name));
    let git = Invocation::new("git").arg("clone").arg(workspace::root());
    git.arg(&clone).try_success()?;
    check_licences(&clone)?;

    // Cargo unpacks a package only once for each target folder and version, and would then verify
    // the other packages against old sources.
    let packages = scratch.path().join("packages");
    run(cargo(&clone, &packages).args(["package", "--workspace"]))?;

    // These are the commands that users type, so the lock file does not bind them.
    let build = workspace::target_dir().join("release-check");
    run(cargo(&clone, &build)
        .args(["install", "--path", "crates/halmark", "--root"])
        .arg(&from_path))?;
    let url = format!("file://{}", clone.display());
    run(cargo(scratch.path(), &build)
        .args(["install", "--git", &url, "halmark", "--root"])
        .arg(&from_git))?;

    let wheels = scratch.path().join("wheels");
    let maturin = Venv::install("maturin", &["maturin>=1.9,<2".into()])?.python();
    run(Command::new(maturin.with_file_name("maturin"))
        .args([
            "build",
            "--release",
            "--manifest-path=crates/halmark/Cargo.toml",
            "--out",
        ])
        .arg(&wheels)
        .current_dir(&clone)
        .env("CARGO_TARGET_DIR", &build))?;
    let wheel = fs::read_dir(wheels)?
        .next()
        .context("maturin made no wheel")??
        .path();
    for source in [
        format!("file://{}", wheel.display()),
        // Older versions of pip take no URL without a host.
        format!(
            "git+file://localhost{}#subdirectory=crates/halmark",
            clone.display()
        ),
    ] {
        check_pip(&source, &build)?;
    }

    fs::rename(clone, moved)?;
    for root in [&from_path, &from_git] {
        check_installed(root)?;
    }
    let installed = from_path.join(format!("bin/halmark{EXE_SUFFIX}"));
    run(workspace::cargo()
        .args(["xtask", "test", "--", "--test=e2e"])
        .env(workspace::BINARY_VARIABLE, installed))?;
    println!(
        "The packages build, all four installs work, and the end-to-end tests pass on the release binary."
    );
    Ok(())
}

/// Each crate links to the licences, and without links git would leave a file with a path in it.
fn check_licences(checkout: &Path) -> Result<()> {
    for entry in fs::read_dir(checkout.join("crates"))? {
        let folder = entry?.path();
        for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(
                fs::read(folder.join(name)).ok() == Some(fs::read(checkout.join(name))?),
                "{} lacks the text of {name}; link it to ../../{name}, and release from a system \
                 where git makes symbolic links",
                folder.display()
            );
        }
    }
    Ok(())
}

/// Installs into a new environment, which is not on the PATH.
fn check_pip(source: &str, target_dir: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let bin = folder.path().join("env/bin");
    run(Command::new("python3")
        .args(["-m", "venv", "env"])
        .current_dir(&folder))?;
    run(Command::new(bin.join("pip"))
        .args(["install", "--quiet", &format!("halmark[onnx] @ {source}")])
        .env("CARGO_TARGET_DIR", target_dir))?;
    fs::copy(onnx::model("cnn"), folder.path().join("model.onnx"))?;
    let script = "import halmark; print(halmark.explain('model.onnx').layers)";
    for (program, arguments) in [
        ("halmark", ["explain", "--module=model.onnx"]),
        ("python", ["-c", script]),
    ] {
        let command = Invocation::new(bin.join(program))
            .args(arguments)
            .env("PATH", "/usr/bin:/bin");
        let explained = command.current_dir(&folder).try_success()?;
        ensure!(
            explained.stdout.contains("Conv"),
            "no layer was explained\n{explained}"
        );
    }
    Ok(())
}

fn check_installed(root: &Path) -> Result<()> {
    let binaries = fs::read_dir(root.join("bin"))?.count();
    ensure!(binaries == 1, "{binaries} programs were installed, not one");
    let halmark = Invocation::new(root.join(format!("bin/halmark{EXE_SUFFIX}")));
    let demo = halmark.arg("demo").current_dir(root).try_success()?;
    ensure!(
        demo.stdout.contains("BM_main/"),
        "the demo has no rows\n{demo}"
    );
    print!("{}", demo.stdout);
    Ok(())
}

fn cargo(folder: &Path, target_dir: &Path) -> Command {
    let mut cargo = workspace::cargo();
    cargo
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", target_dir);
    cargo
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().context("cannot start cargo")?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_crate_has_the_licences() {
        check_licences(workspace::root()).unwrap();
    }

    #[test]
    fn a_link_that_became_a_file_is_no_licence() {
        let checkout = tempfile::tempdir().unwrap();
        let folder = checkout.path().join("crates/a");
        fs::create_dir_all(&folder).unwrap();
        fs::write(checkout.path().join("LICENSE-APACHE"), "terms").unwrap();
        fs::write(folder.join("LICENSE-APACHE"), "../../LICENSE-APACHE").unwrap();
        let error = check_licences(checkout.path()).unwrap_err().to_string();
        assert!(
            error.contains("a lacks the text of LICENSE-APACHE"),
            "{error}"
        );
    }
}
