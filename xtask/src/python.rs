//! `cargo xtask lint-python`: ruff and mypy on every Python file that git knows.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use halmark_tests::venv::Venv;
use halmark_tests::{Invocation, workspace};

const TOOLS: [&str; 3] = ["ruff==0.17.8", "mypy==2.5.0", "numpy"];

const CHECKS: [&str; 3] = [
    "ruff format --check",
    "ruff check",
    // The packages that the scripts drive are not installed beside the checkers.
    "mypy --strict --ignore-missing-imports",
];

pub(crate) fn lint() -> Result<()> {
    let listing = Invocation::new("git")
        .args(["ls-files", "-z", "--cached", "--others"])
        .args(["--exclude-standard", "*.py"])
        .current_dir(workspace::root())
        .try_success()?;
    let venv = Venv::install("python-lints", &TOOLS.map(String::from))?;
    for check in CHECKS {
        let status = Command::new(venv.python())
            .arg("-m")
            .args(check.split(' '))
            // Tests need no annotations.
            .args(
                listing
                    .stdout
                    .split_terminator('\0')
                    .filter(|it| !(check.starts_with("mypy") && it.starts_with("tests/python/"))),
            )
            .env("RUFF_NO_CACHE", "true")
            .env("MYPY_CACHE_DIR", workspace::target_dir().join("mypy"))
            .current_dir(workspace::root())
            .status()
            .context("cannot start Python")?;
        ensure!(status.success(), "`{check}` failed");
    }
    Ok(())
}
