//! `halmark tune`, and the runs that use what it found.

use std::fs;

use halmark_tests::{Finished, halmark};
use serde_json::Value;
use tempfile::TempDir;

use crate::checks::edit_trials;
use crate::support::*;

/// `LAZY` skips half of the output, and `SPIN` wastes time without changing it.
const SHADER: &str = "
    override WG: u32 = 32;
    override LAZY: bool = false;
    override SPIN: u32 = 0;
    @group(0) @binding(0) var<storage, read> source: array<f32>;
    @group(0) @binding(1) var<storage, read_write> data: array<f32>;
    fn wasted(seed: u32) -> f32 {
        var state = seed | 1;
        for (var trip = 0u; trip < SPIN; trip++) { state = (state ^ (state >> 7)) * 1664525 + trip; }
        return select(0.0, 1e-9, state == 0);
    }
    @compute @workgroup_size(WG) fn twice(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&data) && !(LAZY && id.x % 2 == 1) { data[id.x] = 2 * source[id.x] + wasted(id.x); }
    }
    @compute @workgroup_size(WG) fn in_place(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&data) && !(LAZY && id.x % 2 == 1) { data[id.x] = 3 * data[id.x]; }
    }";

struct Project(TempDir);

impl Project {
    fn new(entry: &str, kernel_lines: &str) -> Self {
        let project = Self(folder_with(&[("k.wgsl", SHADER)]));
        project.write_manifest(entry, kernel_lines);
        project
    }

    fn write_manifest(&self, entry: &str, kernel_lines: &str) {
        let (output, bind) = match entry {
            "twice" => ("y", r#"source = "x", data = "y""#),
            _ => ("x", r#"data = "x""#),
        };
        let manifest = format!(
            r#"format = 1
            dims.n = 4096
            buffers.x = {{ type = "f32", shape = ["n"] }}
            buffers.y = {{ type = "f32", shape = ["n"] }}
            [functions.main]
            inputs = ["x"]
            outputs = ["{output}"]
            steps = [{{ kernel = "{entry}", bind = {{ {bind} }} }}]
            [kernels.{entry}]
            source = "k.wgsl"
            workgroups = ["ceil_div(n, WG)"]
            {kernel_lines}"#
        );
        fs::write(self.0.path().join("m.toml"), manifest).unwrap();
    }

    fn run(&self, words: &[&str]) -> Finished {
        halmark()
            .args(words)
            .arg("--tuning_cache=cache")
            .current_dir(&self.0)
            .with_vulkan()
            .run()
    }

    /// The report on the only kernel.
    #[track_caller]
    fn tune(&self, flags: &[&str]) -> Value {
        let run = self.run(&[&["tune", "--module=m.toml", "--format=json"], flags].concat());
        // On a busy machine the times are marked, and the next `tune` would measure them again.
        edit_trials(&self.0.path().join("cache"), |trial| {
            _ = trial.remove("disturbed_percent")
        });
        run.success().json()["kernels"][0].take()
    }

    fn benchmark(&self, flags: &[&str]) -> Finished {
        let common = [
            "--module=m.toml",
            "--input=1",
            "--benchmark_min_time=1x",
            "--benchmark_format=json",
        ];
        self.run(&[&common, flags].concat())
    }
}

fn rejected_values<'a>(kernel: &'a Value, name: &str) -> Vec<&'a Value> {
    kernel["rejected"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rejected| &rejected["values"][name])
        .collect()
}

#[test]
fn a_candidate_that_skips_half_of_its_work_never_wins() {
    for entry in ["twice", "in_place"] {
        let kernel =
            Project::new(entry, "tune = { WG = [32, 64], LAZY = [false, true] }").tune(&[]);
        assert_eq!(kernel["selected"]["LAZY"], false, "{kernel}");
        assert_eq!(rejected_values(&kernel, "LAZY"), [true, true], "{kernel}");
    }
}

#[test]
fn a_candidate_past_a_limit_is_rejected_with_its_reason() {
    let kernel = Project::new("twice", "tune = { WG = [32, 8192, 64] }").tune(&[]);
    assert_eq!(rejected_values(&kernel, "WG"), [8192]);
    assert!(
        kernel["rejected"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("max_compute_"),
        "{kernel}"
    );
}

#[test]
fn the_winner_is_used_unless_tuning_is_off_or_an_override_beats_it() {
    let project = Project::new(
        "twice",
        "overrides = { SPIN = 20000 }\ntune = { SPIN = [20000, 0] }",
    );
    assert_eq!(project.tune(&[])["selected"]["SPIN"], 0);
    project
        .benchmark(&["--expected_output=2"])
        .success()
        .stderr_has("SPIN=0")
        .stdout_has("SPIN=0");
    for flag in ["--tuning=off", "--override=SPIN=1", "--dim=n=64"] {
        let run = project.benchmark(&[flag]);
        assert!(!run.success().stdout.contains("SPIN=0"), "{run}");
    }
}

#[test]
fn only_new_candidates_are_measured() {
    let project = Project::new("twice", "tune = { WG = [32, 64] }");
    let counts = |kernel: &Value| [number(kernel, "measured"), number(kernel, "cached")];
    let (first, second) = (project.tune(&[]), project.tune(&[]));
    assert_eq!([counts(&first), counts(&second)], [[2.0, 0.0], [0.0, 2.0]]);
    assert_eq!(first["selected"], second["selected"]);
    project.write_manifest("twice", "tune = { WG = [32, 64, 128] }");
    assert_eq!(counts(&project.tune(&[])), [1.0, 2.0]);
    assert_eq!(counts(&project.tune(&["--shader_checks=off"])), [3.0, 0.0]);
}

#[test]
fn an_expected_output_holds_the_defaults_to_account_too() {
    let project = Project::new("twice", "tune = { WG = [32, 64] }");
    assert_eq!(
        project.tune(&["--input=1", "--expected_output=2"])["rejected"],
        serde_json::json!([])
    );
    let project = Project::new("twice", "tune = { WG = [32, 64] }");
    project
        .run(&[
            "tune",
            "--module=m.toml",
            "--input=1",
            "--expected_output=3",
        ])
        .code(1);
}

#[test]
fn a_bare_shader_is_tuned_and_later_runs_use_the_winner() {
    let project = Project::new("twice", "");
    let shader = [
        "--module=k.wgsl",
        "--function=twice",
        "--workgroups=ceil_div(4096,WG)",
    ];
    let call = [
        &shader[..],
        &["--input=4096xf32=random", "--input=4096xf32"],
    ]
    .concat();
    let run = project.run(&[&["tune", "--tune=WG=16,64", "--format=json"], &call[..]].concat());
    let selected = run.success().json()["kernels"][0]["selected"]["WG"].take();
    project
        .run(&[&["run", "--output="], &call[..]].concat())
        .success()
        .stderr_has(&format!("WG={selected}"));
}

#[test]
fn records_move_between_caches_and_a_corrupt_cache_is_left_alone() {
    let project = Project::new("twice", "tune = { WG = [32, 64] }");
    project.tune(&[]);
    project
        .run(&["cache", "list"])
        .success()
        .stdout_has("twice");
    project.run(&["cache", "export", "records"]).success();
    project.run(&["cache", "clear"]).success();
    project.run(&["cache", "import", "records"]).success();
    assert_eq!(project.tune(&[])["measured"], 0);

    let cache = project.0.path().join("cache");
    fs::write(&cache, "not a cache").unwrap();
    project
        .run(&["tune", "--module=m.toml"])
        .code(1)
        .stderr_has("cache");
    project.benchmark(&[]).code(1).stderr_has("--tuning=off");
    assert_eq!(fs::read_to_string(&cache).unwrap(), "not a cache");
}

#[test]
fn defaults_that_leave_output_unwritten_draw_a_warning() {
    let project = Project::new(
        "twice",
        "overrides = { LAZY = true }\ntune = { WG = [32, 64] }",
    );
    project
        .run(&["tune", "--module=m.toml"])
        .success()
        .stderr_has("leave part of `y` unwritten");
}

#[test]
fn a_comparison_never_sets_a_tuned_side_against_an_untuned_one() {
    let project = Project::new(
        "twice",
        "overrides = { SPIN = 3000 }\ntune = { SPIN = [3000, 0] }",
    );
    project.tune(&[]);
    let folder = project.0.path();
    let manifest = fs::read_to_string(folder.join("m.toml")).unwrap();
    fs::write(
        folder.join("edited.toml"),
        manifest.replace("k.wgsl", "edited.wgsl"),
    )
    .unwrap();
    fs::write(
        folder.join("edited.wgsl"),
        format!("{SHADER}\nconst UNUSED = 1;"),
    )
    .unwrap();
    let sides = ["compare", "--baseline=m.toml", "--candidate=edited.toml"];
    let run = project.run(
        &[
            &sides[..],
            &["--input=1", "--budget=100ms", "--threshold=99%"],
        ]
        .concat(),
    );
    run.stderr_has("both run untuned");
    assert!(!run.stderr.contains("using tuned values"), "{run}");
}
