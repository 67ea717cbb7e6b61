//! The files in `tests/formats`, which releases wrote and every later one must open whole.
//!
//! Never edit or regenerate one: a new version gets a new file. The tuning cache's are checked in
//! `tuning_cache.rs`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Invocation, halmark, onnx, workspace};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::support::*;

fn kept(name: &str) -> PathBuf {
    workspace::root().join("tests/formats").join(name)
}

/// `command` on the manifest, with the inputs that the report and the database were made with.
fn on_manifest(command: &str) -> Invocation {
    halmark()
        .args(command.split_whitespace())
        .module(kept("manifest-v1/pipeline.toml"))
        .args(["--input=8xf32=6", "--input=2xi32=5"])
        .with_vulkan()
}

fn copy_of(folder: &str) -> TempDir {
    fn copy(from: &Path, to: &Path) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let target = to.join(entry.file_name());
            if entry.path().is_dir() {
                fs::create_dir(&target).unwrap();
                copy(&entry.path(), &target);
            } else {
                fs::copy(entry.path(), target).unwrap();
            }
        }
    }
    let copied = TempDir::new().unwrap();
    copy(&kept(folder), copied.path());
    copied
}

fn database(command: &str, folder: &TempDir) -> Invocation {
    let run = halmark().arg("db").args(command.split_whitespace());
    run.path_arg("--database_path=", folder)
}

/// The values of `keys` in each of an operator's rows.
#[track_caller]
fn cells(folder: &TempDir, operator: &str, keys: &[&str]) -> Value {
    let run = database(&format!("query --format=json --op={operator}"), folder).run();
    let answer = run.success().json();
    let rows = answer["rows"].as_array().unwrap().iter();
    Value::from_iter(rows.map(|row| Value::from_iter(keys.iter().map(|key| row[key].clone()))))
}

#[test]
fn a_manifest_of_format_1_means_the_same() {
    let expected = ["8xf32=-25", "8xf32=-4", "ui32=33", "2xi32=0"];
    let flags = expected.map(|value| format!("--expected_output={value}"));
    on_manifest("run").args(flags).run().success();

    let run = on_manifest("--dispatch_statistics --benchmark_min_time=2x --benchmark_format=json");
    let scale = run.run().success().row("BM_main/scale");
    assert_eq!(number(&scale, "calls"), 4.0);
    let bytes_per_flop = number(&scale, "bytes_per_second") / number(&scale, "flops_per_second");
    assert!((bytes_per_flop - 4.0).abs() < 1e-6, "{scale}");

    let tuned = on_manifest("tune --samples=1 --format=json").run();
    let candidates = tuned.success().json()["kernels"][0]["candidates"].take();
    let sizes =
        (candidates.as_array().unwrap().iter()).filter_map(|it| it["values"]["WG"].as_u64());
    assert_eq!(BTreeSet::from_iter(sizes), [2, 4].into());
}

#[test]
fn an_ascend_database_of_format_1_keeps_its_times_and_its_device() {
    // The second holds the first one's last update, killed between two renames.
    for name in ["database-v1-ascend", "database-v1-killed"] {
        let folder = copy_of(name);
        let times = [
            "input_shapes",
            "isolated_us",
            "in_model_mean_us",
            "in_model_std_us",
        ];
        assert_eq!(
            cells(&folder, "MatMulV2", &times),
            json!([["4,8;2,8", 7.5, 12.0, 2.0], ["4,8;2,8;2", null, 20.0, 0.0]])
        );
        let counters = json!({
            "MicroBench aicore_time(us)": "240.000000",
            "Profiling Average aicore_time(us)": "250.000000",
        });
        assert_eq!(
            cells(
                &folder,
                "DispatchFFNCombine",
                &["ep_size", "isolated_us", "other_cells"]
            ),
            json!([[8, 280.0, counters]])
        );
        assert_eq!(
            fs::read_dir(folder.path().join("reports")).unwrap().count(),
            2
        );

        let import = database("import --device=OTHER", &folder);
        let run = import.arg(example("ascend/kernel_details.csv")).run();
        assert_refused(&run, 1, &["TEST_DEVICE"]);
    }
}

#[test]
fn a_recorded_database_of_format_1_knows_todays_kernels() {
    let (stored, fresh) = (copy_of("database-v1-recorded"), TempDir::new().unwrap());
    assert_eq!(
        cells(&stored, "tally", &["isolated_us", "in_model_mean_us"]),
        json!([[30.327, 65.16465], [38.842, 252.03315], [40.125, 189.67815]])
    );
    let record = on_manifest("db record --benchmark_min_time=2x");
    record.path_arg("--database_path=", &fresh).run().success();
    for operator in ["scale", "tally"] {
        let identity = ["kernel", "input_shapes", "input_types", "output_shapes"];
        assert_eq!(
            cells(&fresh, operator, &identity),
            cells(&stored, operator, &identity)
        );
    }
    let origin_keys = |folder: &TempDir| keys(&read_json(folder.path().join("halmark-db.json")));
    assert_eq!(origin_keys(&fresh), origin_keys(&stored));
}

/// Both hold two calls of the `matmul` fixture on ones.
#[test]
fn captures_of_version_2_list_and_run() {
    let result = 64_f32.powi(3).to_le_bytes().repeat(64 * 32);
    let digest = Sha256::digest(result);
    let digest = String::from_iter(digest.iter().map(|byte| format!("{byte:02x}")));
    for (target, records, runs_here) in [
        ("vulkan", 30, true),
        ("x86_64", 29, cfg!(target_arch = "x86_64")),
    ] {
        let capture = kept(&format!("capture-v2-{target}.ireereplay"));
        let replay = || {
            halmark()
                .args(["replay", "--format=json"])
                .arg(&capture)
                .with_vulkan()
        };
        let listing = replay().arg("--list").run().success().json();
        assert_eq!(listing["records"].as_array().unwrap().len(), records);
        if runs_here {
            let summary = replay().run().success().json();
            assert_eq!(summary["dispatches"], 6);
            assert_eq!(summary["read_sha256"], digest);
        } else {
            assert_refused(&replay().run(), 1, &[target]);
        }
    }
}

#[test]
fn a_report_of_format_1_is_read_and_its_keys_are_still_written() {
    let report = kept("report-v1.json");
    let compare = halmark().args(["compare", "--format=json"]);
    let run = compare
        .path_arg("--baseline=", &report)
        .path_arg("--candidate=", &report)
        .run();
    let rows = run.success().json()["rows"].take();
    let times = rows.as_array().unwrap().iter();
    let times = times.map(|row| {
        (
            row["name"].as_str().unwrap(),
            number(row, "baseline_ns") as u64,
        )
    });
    assert_eq!(
        BTreeSet::from_iter(times),
        [
            (MAIN_ROW, 697_120),
            ("BM_main/scale", 241_323),
            ("BM_main/tally", 166_931)
        ]
        .into()
    );

    let flags = "--isolate --benchmark_min_time=4x --benchmark_repetitions=3 \
                 --benchmark_context=branch=main --benchmark_format=json";
    let written = keys(&on_manifest(flags).run().success().json());
    // These are left out where the host does not tell, or no sample was dropped.
    let optional = [
        "cpu_scaling_enabled",
        "aslr_enabled",
        "caches.",
        "dropped_samples.",
    ];
    let mut lost = &keys(&read_json(&report)) - &written;
    lost.retain(|key| !optional.iter().any(|it| key.contains(it)));
    assert_eq!(lost, BTreeSet::new());
}

#[test]
fn the_commands_keep_their_json_keys() {
    let (cache, folder) = (copy_of(""), copy_of("database-v1-recorded"));
    let module = halmark_tests::fixture("matmul").compile();
    let (capture, report) = (kept("capture-v2-vulkan.ireereplay"), kept("report-v1.json"));
    let cache_list = halmark().args(["cache", "list", "--tuning_cache=tuning-cache-v1.json"]);
    let runs = [
        ("cache", cache_list.current_dir(&cache)),
        (
            "compare",
            halmark()
                .arg("compare")
                .path_arg("--baseline=", &report)
                .path_arg("--candidate=", &report),
        ),
        ("devices", halmark().arg("devices")),
        (
            "explain",
            (halmark().args(["explain", "--benchmark_min_time=1x", "--input=1x4xi64=1"]))
                .module(onnx::model("encoder"))
                .path_arg("--iree_compile=", onnx::compiler()),
        ),
        ("inspect", halmark().arg("inspect").module(module)),
        (
            "inspect",
            halmark()
                .arg("inspect")
                .module(kept("manifest-v1/pipeline.toml")),
        ),
        ("list", halmark().args(["replay", "--list"]).arg(&capture)),
        ("query", database("query --op=tally", &folder)),
        ("replay", halmark().arg("replay").arg(&capture)),
        ("tune", on_manifest("tune --samples=1")),
    ];
    let written = runs.into_iter().flat_map(|(command, run)| {
        let output = run
            .arg("--format=json")
            .with_vulkan()
            .run()
            .success()
            .json();
        keys(&output)
            .into_iter()
            .map(move |key| format!("{command}{key}"))
    });
    let written = BTreeSet::from_iter(written);
    let promised = fs::read_to_string(kept("json-keys.txt")).unwrap();
    let lost = promised.lines().filter(|key| !written.contains(*key));
    assert_eq!(Vec::from_iter(lost), [""; 0], "keys may only be added");
}

#[test]
fn tuned_models_of_version_1_open() {
    let list = halmark().args(["cache", "list", "--format=json"]);
    let listed = list
        .path_arg("--tuning_cache=", kept("tuning-cache-v2.json"))
        .run()
        .success()
        .json();
    let model = json!({
        "model": "net.onnx",
        "dims": {},
        "device": "AMD EPYC (1 worker)",
        "baseline_ns": 1428378.0,
        "tuned_ns": 66216.0,
        "changes": "channels last, 1 kernel rewritten",
    });
    assert_eq!(listed["models"], json!([model]));
}

/// The path of every key, as in `.rows.name`.
fn keys(value: &Value) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(keys).collect(),
        Value::Object(members) => {
            let paths = |(key, member): (&String, &Value)| {
                let below = keys(member).into_iter().chain([String::new()]);
                Vec::from_iter(below.map(|path| format!(".{key}{path}")))
            };
            members.iter().flat_map(paths).collect()
        }
        _ => BTreeSet::new(),
    }
}

#[test]
fn a_newer_journal_is_left_for_a_newer_halmark_to_finish() {
    let folder = copy_of("database-v1-killed");
    let journal = folder.path().join(".halmark-db.journal");
    let text = r#"{"format": 2, "files": {"in": "another layout"}}"#;
    fs::write(&journal, text).unwrap();
    let run = database("query --op=MatMulV2", &folder).run();
    assert_refused(&run, 1, &["format 2", "use a newer halmark"]);
    assert!(!run.stderr.contains("remove"), "{}", run.stderr);
    assert_eq!(fs::read_to_string(journal).unwrap(), text);
    assert!(folder.path().join(".halmark-db.1.tmp").exists());
}
