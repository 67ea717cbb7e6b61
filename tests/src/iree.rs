//! IREE's compiler and runtime tools, installed on first use.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::venv::Venv;
use crate::{Invocation, or_fail};

/// The release of IREE that compiles the fixtures and gives the expected results.
pub const VERSION: &str = "3.14.0";

/// One of IREE's programs.
#[derive(Clone, Copy, Debug)]
pub enum Tool {
    /// `iree-compile`
    Compile,
    /// `iree-run-module`
    RunModule,
    /// `iree-benchmark-module`
    BenchmarkModule,
    /// `iree-as-module`, the bytecode assembler.
    AsModule,
    /// `iree-dump-module`
    DumpModule,
    /// `iree-dump-replay`
    DumpReplay,
    /// `iree-run-replay`
    RunReplay,
    /// `iree-benchmark-replay`
    BenchmarkReplay,
    /// `iree-create-parameters`
    CreateParameters,
    /// `iree-convert-parameters`
    ConvertParameters,
}

impl Tool {
    /// The native program, which starts much sooner than the Python wrapper of the same name.
    pub fn path(self) -> Result<PathBuf> {
        let program = match self {
            Self::Compile => "compiler/_mlir_libs/iree-compile",
            Self::RunModule => "_runtime_libs/iree-run-module",
            Self::BenchmarkModule => "_runtime_libs/iree-benchmark-module",
            Self::AsModule => "_runtime_libs/iree-as-module",
            Self::DumpModule => "_runtime_libs/iree-dump-module",
            Self::DumpReplay => "_runtime_libs/iree-dump-replay",
            Self::RunReplay => "_runtime_libs/iree-run-replay",
            Self::BenchmarkReplay => "_runtime_libs/iree-benchmark-replay",
            Self::CreateParameters => "_runtime_libs/iree-create-parameters",
            Self::ConvertParameters => "_runtime_libs/iree-convert-parameters",
        };
        let venv = install()?;
        let relative = format!("iree/{program}{EXE_SUFFIX}");
        let path = venv.site_packages()?.join(&relative);
        ensure!(path.is_file(), venv.damage_report(&relative));
        Ok(path)
    }

    /// Prepares a run of the program.
    #[track_caller]
    pub fn invoke(self) -> Invocation {
        Invocation::new(or_fail(self.path()))
    }
}

/// What a module is compiled for.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// Any CPU of this machine's architecture.
    GenericCpu,
    /// Any CPU of the named architecture, such as `aarch64`.
    Architecture(&'static str),
    /// This machine's CPU with all its features. For measurements, never for tests.
    HostCpu,
    /// Any Vulkan device.
    Vulkan,
    /// Any CUDA device.
    Cuda,
    /// The chip of HIP's [stand-in](crate::stand_in).
    Hip,
    /// No target flags: the source needs no device, or names its own.
    Unspecified,
}

impl Target {
    /// The compiler's flags for a program that uses `devices` devices of this kind. When there are
    /// several, they are called `device_0`, `device_1` and so on.
    pub fn flags(self, devices: usize) -> Vec<String> {
        let mut flags = match self {
            Self::Unspecified => return Vec::new(),
            Self::Vulkan => return device_flags("vulkan", devices),
            Self::Cuda => return device_flags("cuda", devices),
            Self::Hip => {
                return [
                    device_flags("hip", devices),
                    vec!["--iree-rocm-target=gfx942".into()],
                ]
                .concat();
            }
            Self::GenericCpu => vec!["--iree-llvmcpu-target-cpu=generic".to_owned()],
            Self::HostCpu => vec!["--iree-llvmcpu-target-cpu=host".to_owned()],
            Self::Architecture(name) => vec![
                "--iree-llvmcpu-target-cpu=generic".to_owned(),
                format!("--iree-llvmcpu-target-triple={name}-unknown-unknown-eabi-elf"),
            ],
        };
        flags.push("--iree-hal-local-target-device-backends=llvm-cpu".to_owned());
        flags.extend(device_flags("local", devices));
        flags
    }

    /// What decides the compiler's output besides the source and the flags, for cache keys.
    pub fn fingerprint(self) -> String {
        let mut fingerprint = format!("{VERSION} {}", std::env::consts::ARCH);
        if let Self::HostCpu = self {
            // A target folder can move to a machine whose CPU lacks some of these features.
            let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
            let is_features =
                |line: &&str| line.starts_with("flags") || line.starts_with("Features");
            fingerprint.extend(cpus.lines().find(is_features));
        }
        fingerprint
    }
}

fn device_flags(kind: &str, devices: usize) -> Vec<String> {
    let flag = |index| match devices {
        1 => format!("--iree-hal-target-device={kind}"),
        _ => format!("--iree-hal-target-device=device_{index}={kind}[{index}]"),
    };
    (0..devices).map(flag).collect()
}

/// Installs the compiler and the runtime under the target folder, unless they are there.
pub fn install() -> Result<&'static Venv> {
    // A failure is kept too, or else every test would try the download again.
    static VENV: OnceLock<Result<Venv>> = OnceLock::new();
    let requirements = ["compiler", "runtime"].map(|part| format!("iree-base-{part}=={VERSION}"));
    VENV.get_or_init(|| Venv::install("iree", &requirements))
        .as_ref()
        .map_err(|error| anyhow!("{error:#}"))
}

/// Compiles `source` into `module`, which must be an absolute path. Nothing is cached.
pub fn compile(source: &Path, flags: &[String], module: &Path) -> Result<()> {
    // The compiler records the source's path as it is given, so it gets the bare name.
    let (folder, name) = (source.parent().zip(source.file_name()))
        .with_context(|| format!("{} is not a file", source.display()))?;
    Invocation::new(Tool::Compile.path()?)
        .current_dir(folder)
        .arg(name)
        .args(flags)
        .arg("-o")
        .arg(module)
        .timeout(Duration::from_secs(900))
        .try_success()?;
    Ok(())
}
