//! Python virtual environments under the target folder.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{cache, workspace};

/// A virtual environment whose packages are all installed.
#[derive(Debug)]
pub struct Venv {
    folder: PathBuf,
}

impl Venv {
    /// Opens the environment called `name`. It is made afresh unless an earlier install of the
    /// same pip `requirements` ran to its end.
    pub fn install(name: &str, requirements: &[String]) -> Result<Self> {
        let parent = workspace::target_dir().join("venvs");
        let _lock = cache::lock(&parent.join(format!("{name}.lock")))?;
        let venv = Self {
            folder: parent.join(name),
        };
        let marker = venv.folder.join("finished");
        let wanted = requirements.join(" ");
        if fs::read_to_string(&marker).is_ok_and(|installed| installed == wanted) {
            return Ok(venv);
        }

        // Written past the test harness's capture, because the wait can be long.
        let folder = venv.folder.display();
        writeln!(io::stderr(), "Installing {wanted} into {folder}")?;
        if marker.exists() {
            fs::remove_file(&marker)?;
        }
        run(Command::new(system_python()?)
            .args(["-m", "venv", "--clear"])
            .arg(&venv.folder))
        .context("cannot make a Python venv; on Debian and Ubuntu, install python3-venv")?;
        run(Command::new(venv.python())
            .args(["-m", "pip", "install", "--quiet", "--no-compile"])
            .args(requirements))
        .with_context(|| {
            format!(
                "pip cannot install {wanted}; it needs access to PyPI, and a wheel for this \
                 platform and this version of Python"
            )
        })?;
        fs::write(&marker, wanted)?;
        Ok(venv)
    }

    /// The environment's interpreter.
    pub fn python(&self) -> PathBuf {
        self.folder.join(if cfg!(windows) {
            "Scripts/python.exe"
        } else {
            "bin/python"
        })
    }

    /// The folder of the installed packages.
    pub fn site_packages(&self) -> Result<PathBuf> {
        // Windows has lib/site-packages, and the others lib/python3.N/site-packages.
        let lib = self.folder.join("lib");
        let versions = fs::read_dir(&lib).into_iter().flatten().flatten();
        versions
            .map(|entry| entry.path())
            .chain([lib.clone()])
            .map(|folder| folder.join("site-packages"))
            .find(|folder| folder.is_dir())
            .with_context(|| self.damage_report("site-packages"))
    }

    /// Says that `missing` is not in the environment, and how to repair that.
    pub(crate) fn damage_report(&self, missing: &str) -> String {
        let folder = self.folder.display();
        format!("{missing} is missing from {folder}; delete that folder to install it again")
    }
}

fn system_python() -> Result<&'static str> {
    for name in ["python3", "python"] {
        let check = "import sys; sys.exit(sys.version_info < (3, 10))";
        if run(Command::new(name).args(["-c", check])).is_ok() {
            return Ok(name);
        }
    }
    bail!("IREE's tools need Python 3.10 or newer; install it, and put `python3` on the PATH")
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
