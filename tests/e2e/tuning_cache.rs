//! `halmark cache`, and the tuned values that benchmarks and runs take from the cache.

use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Finished, Invocation, halmark, workspace};
use serde_json::{Value, json};

use crate::support::*;

fn kept(name: &str) -> PathBuf {
    workspace::root().join("tests/formats").join(name)
}

/// Works in `folder`, with the cache `cache.json`.
fn within(folder: &Path, invocation: Invocation) -> Invocation {
    invocation
        .current_dir(folder)
        .arg("--tuning_cache=cache.json")
}

fn cache(folder: &Path, words: &[&str]) -> Finished {
    within(folder, halmark().arg("cache").args(words)).run()
}

fn stencil_benchmark() -> Invocation {
    benchmark(example("stencil.toml")).arg("--input=auto")
}

fn records(folder: &Path) -> Value {
    cache(folder, &["list", "--format=json"]).success().json()["records"].take()
}

#[test]
fn records_travel_between_caches() {
    let folder = folder_with(&[]);
    let folder = folder.path();
    fs::copy(kept("tuning-cache-v1.json"), folder.join("cache.json")).unwrap();
    let before = records(folder);
    assert_eq!(before[0]["selected"], json!({"WG": 128}));
    assert_eq!(
        before[1]["candidates"][0]["values"],
        json!({"FAST": true, "SCALE": 0.1})
    );
    cache(folder, &["list"])
        .success()
        .stdout_has("WG=128")
        .stdout_has("Example GPU");

    assert_refused(
        &cache(folder, &["export", "./cache.json"]),
        1,
        &["the cache itself"],
    );
    cache(folder, &["export", "all.bin"]).success();
    cache(folder, &["clear"]).success().stderr_has("2 records");
    let bytes = fs::read(folder.join("all.bin")).unwrap();
    fs::write(folder.join("cut.bin"), &bytes[..bytes.len() - 1]).unwrap();
    let refused = cache(folder, &["import", "all.bin", "cut.bin"]);
    assert_refused(&refused, 1, &["cut.bin", "cut short"]);
    assert_eq!(records(folder), json!([]));

    let imports =
        [(); 3].map(|()| within(folder, halmark().args(["cache", "import", "all.bin"])).spawn());
    let new = imports.map(|import| import.wait().success().stderr.contains("(2 new)"));
    assert_eq!(new.iter().filter(|&&it| it).count(), 1);
    assert_eq!(records(folder), before);
}

#[test]
fn the_default_cache_is_in_the_cache_folder_and_no_benchmark_creates_it() {
    let home = folder_with(&[]);
    let benchmark = stencil_benchmark().with_vulkan();
    benchmark.env("XDG_CACHE_HOME", home.path()).run().success();
    assert!(!home.path().join("halmark").exists());
    let import = halmark()
        .args(["cache", "import"])
        .arg(kept("tuning-artifact-v1.bin"));
    import.env("XDG_CACHE_HOME", home.path()).run().success();
    let written = read_json(home.path().join("halmark/tuning.json"));
    assert_eq!(written["records"].as_array().unwrap().len(), 2);
}

#[test]
fn a_corrupt_cache_stops_only_what_would_use_it() {
    let folder = folder_with(&[("cache.json", "my notes")]);
    let folder = folder.path();
    let stencil = || within(folder, stencil_benchmark()).with_vulkan();
    assert_refused(
        &stencil().run(),
        1,
        &["cache.json", "corrupt", "--tuning=off"],
    );
    stencil().arg("--tuning=off").run().success();
    within(folder, sum()).run().success();
    let artifact = kept("tuning-artifact-v1.bin");
    for words in [
        &["list"][..],
        &["clear"],
        &["import", artifact.to_str().unwrap()],
    ] {
        assert_refused(&cache(folder, words), 1, &["corrupt", "--force"]);
    }
    assert_eq!(fs::read(folder.join("cache.json")).unwrap(), b"my notes");
    cache(folder, &["clear", "--force"]).success();
    assert_eq!(records(folder), json!([]));
}

#[test]
fn later_calls_of_a_bare_shader_get_its_winner() {
    let shader = "override WG: u32;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<uniform> value: u32;
        @compute @workgroup_size(WG) fn fill(@builtin(global_invocation_id) id: vec3u) {
            out[id.x] = value;
        }";
    let folder = folder_with(&[("k.wgsl", shader)]);
    let call = |invocation: Invocation, flags: &[&str]| {
        let fixed = ["--workgroups=4/WG", "--input=4xu32", "--input=1xu32=7"];
        within(folder.path(), invocation)
            .args(fixed)
            .args(flags)
            .with_vulkan()
            .run()
    };
    call(halmark().arg("tune").module("k.wgsl"), &["--tune=WG=2,4"]).success();
    let winner = format!("fill.WG={}", records(folder.path())[0]["selected"]["WG"]);

    let run = call(halmark().arg("run").module("k.wgsl"), &[]);
    run.success().stdout_has("7 7 7 7").stderr_has(&winner);
    let tuned = call(benchmark("k.wgsl"), &[]);
    assert!(
        tuned.success().stderr_has(&winner).json()["context"]
            .to_string()
            .contains(&winner)
    );
    let fixed = call(benchmark("k.wgsl"), &["--override=WG=1"]);
    assert!(
        !fixed
            .success()
            .stderr_has("runs untuned")
            .stdout
            .contains("fill.WG")
    );
    assert_refused(&call(benchmark("k.wgsl"), &["--tuning=off"]), 1, &["`WG`"]);
}

#[test]
fn a_manifest_gets_its_winner_or_is_told_what_changed() {
    let folder = folder_with(&[]);
    let call = |invocation: Invocation, flags: &[&str]| {
        within(folder.path(), invocation)
            .arg("--dim=width=16")
            .args(flags)
            .with_vulkan()
            .run()
    };
    let tune = halmark().arg("tune").module(example("stencil.toml"));
    call(tune, &["--dim=height=16", "--budget=2"]).success();
    let stencil = stencil_benchmark;
    let sweep = call(stencil(), &["--dim=height=16,32"]);
    (sweep
        .success()
        .stdout_has("width:16/height:16: diffuse.WG_X="))
    .stderr_has("using tuned values at width:16/height:16: diffuse.WG_X=")
    .stderr_has("`diffuse` at width:16/height:32 runs untuned")
    .stderr_has("sizes, workgroups, uniforms");
    let unchecked = call(stencil(), &["--dim=height=16", "--shader_checks=off"]);
    unchecked.success().stderr_has(": shader checks;");
    let off = call(stencil(), &["--dim=height=16", "--tuning=off"]);
    assert!(!off.success().stderr.contains("tuned") && !off.stdout.contains("diffuse.WG_X"));
}
