//! `cargo xtask shaders`: how many of a folder's compute shaders load with no edit.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use halmark_tests::Invocation;
use halmark_tests::workspace::{self, Profile};

/// The share that must load, in percent.
const GOAL: usize = 89;

/// Each line of `list` is a part of some shaders' paths, and then flags for all of those.
/// A shader loads if the GPU's driver compiles every entry point.
pub(crate) fn run(folder: &str, list: &str) -> Result<()> {
    let lines = fs::read_to_string(list).with_context(|| format!("cannot read {list}"))?;
    let binary = workspace::halmark_binary(Profile::Release)?;
    let (mut loaded, mut count) = (0, 0);
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let is_shader = path
            .extension()
            .is_some_and(|it| it == "wgsl" || it == "wesl");
        if !is_shader || !fs::read_to_string(&path)?.contains("@compute") {
            continue;
        }
        let name = path.strip_prefix(folder)?;
        let flags = lines.lines().flat_map(|line| {
            let mut words = line.split_whitespace();
            let applies = words
                .next()
                .is_some_and(|it| name.to_string_lossy().contains(it));
            words.filter(move |_| applies)
        });
        let run = Invocation::new(&binary).args(["inspect", "--device=wgpu", "--format=json"]);
        let run = run
            .module(name)
            .args(flags)
            .current_dir(Path::new(folder))
            .with_vulkan()
            .run();
        let reason = match run.status.success() {
            true => (run.json()["kernels"].as_array().into_iter().flatten())
                .find_map(|it| it["refusal"].as_str().map(String::from)),
            false => Some(run.stderr),
        };
        count += 1;
        match reason {
            Some(reason) => println!(
                "{}\n  {}",
                name.display(),
                reason.trim().replace('\n', "\n  ")
            ),
            None => loaded += 1,
        }
    }
    println!("{loaded} of {count} shaders load");
    ensure!(
        count > 0 && 100 * loaded >= GOAL * count,
        "the goal is {GOAL}%"
    );
    Ok(())
}
