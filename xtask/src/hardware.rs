//! `cargo xtask hardware`: a folder with which anyone who has a GPU can check halmark on it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Fixture, Invocation, Target, Tool, fixture, stand_in, vulkan};
use serde_json::json;

const MOST_BYTES: u64 = 50 << 20;

/// HIP's code runs on one chip alone. CUDA's and Vulkan's defaults run on any.
const AMD_CHIPS: [&str; 5] = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];

/// Each fixture, its function and its inputs. They cover both launch-bound and long kernels.
const PROGRAMS: [(&str, &str, &str); 7] = [
    ("matmul", "main", "64x64xf32 64x64xf32 64x32xf32"),
    ("matmul_512", "main", "512x512xf32 512x512xf32"),
    (
        "differential/kernels",
        "convolution",
        "2x33x33x4xf32 3x3x4x16xf32",
    ),
    ("differential/kernels", "softmax", "70x100xf32"),
    ("differential/kernels", "diamond", "192x192xf32 192x192xf32"),
    ("differential/shapes", "matmul", "531x512xf32 512x377xf32"),
    ("differential/data_movement", "pad", "3x4xf32"),
];

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    let tries = match arguments {
        [] => true,
        ["--pack"] => false,
        _ => bail!("the only flag is --pack"),
    };
    let folder = workspace::target_dir().join("hardware");
    let bytes = pack(&folder)?;
    ensure!(bytes <= MOST_BYTES, "the folder has grown to {bytes} bytes");
    println!(
        "Copy {} ({} MiB) to a machine with a GPU, and run `python3 check.py` in it.",
        folder.display(),
        bytes >> 20
    );
    if tries {
        let script = || {
            let mut script = Command::new("python3");
            script.arg(folder.join("check.py"));
            script
        };
        let mut on_stand_ins = script();
        on_stand_ins
            .env("LD_LIBRARY_PATH", stand_in::folder()?)
            .env("STAND_IN_LENIENT", "1")
            .arg("stand-ins.md");
        for script in [
            script().envs(vulkan::environment()?.iter().cloned()),
            &mut on_stand_ins,
        ] {
            ensure!(
                script.current_dir(&folder).status()?.success(),
                "the check failed"
            );
        }
    }
    Ok(())
}

/// Returns the folder's size.
fn pack(folder: &Path) -> Result<u64> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let root = workspace::root();
    let tools = [
        workspace::halmark_binary(Profile::Release)?,
        Tool::BenchmarkModule.path()?,
    ];
    let examples = fs::read_dir(root.join("docs/examples"))?
        .flatten()
        .map(|it| it.path());
    let examples = examples.filter(|it| {
        it.extension()
            .is_some_and(|it| it == "wgsl" || it == "toml")
    });
    for file in examples
        .chain(tools)
        .chain([root.join("xtask/src/check.py")])
    {
        fs::copy(&file, folder.join(file.file_name().unwrap_or_default()))?;
    }
    Invocation::new("strip")
        .arg(folder.join("halmark"))
        .try_success()?;

    let mut programs = Vec::new();
    for (source, function, inputs) in PROGRAMS {
        let name = format!("{}_{function}", source.trim_start_matches("differential/"));
        let program = fixture(source).only(function);
        let keep = |program: Fixture, target: &str| {
            anyhow::Ok(fs::copy(
                program.try_compile()?,
                folder.join(format!("{name}.{target}.vmfb")),
            )?)
        };
        for (target, label) in [
            (Target::GenericCpu, "cpu"),
            (Target::Vulkan, "vulkan"),
            (Target::Cuda, "cuda"),
        ] {
            keep(program.clone().target(target), label)?;
        }
        for chip in AMD_CHIPS {
            let for_hip = program
                .clone()
                .target(Target::Unspecified)
                .flag("--iree-hal-target-device=hip");
            keep(for_hip.flag(&format!("--iree-rocm-target={chip}")), chip)?;
        }
        programs.push(json!({ "name": name, "function": function, "inputs": Vec::from_iter(inputs.split(' ')) }));
    }
    fs::write(folder.join("programs.json"), json!(programs).to_string())?;
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.metadata()?.len()))
        .sum()
}
