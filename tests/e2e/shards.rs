//! `--shard`, and merging what the shards found.

use std::collections::BTreeSet;
use std::fs::{self, File};

use crate::models::Site;
use crate::support::*;

fn run(site: &Site, line: &str) -> halmark_tests::Finished {
    site.command(line)
        .env("TMPDIR", site.0.path())
        .with_vulkan()
        .run()
}

#[test]
fn a_shaders_shards_try_each_candidate_once_and_the_merge_tries_none() {
    let site = Site::new();
    let tune = format!(
        "tune --module={} --dim=width=32 --dim=height=32 --dim=trips=1 --samples=1 --format=json",
        example("stencil.toml").display()
    );
    let mut tried = Vec::new();
    for shard in 1..=3 {
        let found = run(
            &site,
            &format!("{tune} --shard={shard}/3 --tuning_cache={shard}.json"),
        )
        .success()
        .json();
        let own = found["kernels"][0]["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["default"] == false);
        tried.extend(own.map(|it| it["values"].to_string()));
    }
    assert_eq!((tried.len(), BTreeSet::from_iter(&tried).len()), (18, 18));
    assert_refused(
        &run(&site, &format!("{tune} --shard=merge")),
        1,
        &["no shard", "cache import"],
    );
    run(&site, "cache import 1.json 2.json 3.json 2.json").success();
    let merged = run(&site, &format!("{tune} --shard=merge"))
        .success()
        .json();
    let candidates = merged["kernels"][0]["candidates"].as_array().unwrap();
    // A time that other tests disturbed is taken again, as in any search.
    let stored = run(&site, "cache list --format=json --tuning_cache=1.json").json();
    assert_eq!(
        (candidates.len(), &stored["records"][0]["explicit"]),
        (19, &false.into())
    );
    assert_eq!(
        run(&site, "cache list --format=json").json()["records"][0]["explicit"],
        true
    );

    assert_refused(
        &run(&site, &format!("{tune} --shard=0/3")),
        2,
        &["from 1 to N"],
    );
    assert_refused(
        &run(&site, &format!("{tune} --shard=1/3 --output_defines=a.h")),
        2,
        &["--shard=merge"],
    );
}

#[test]
fn a_models_shards_divide_its_kernels_and_the_merge_builds_them_all() {
    let site = crate::model_tuning::with_compiler("two_strided", ":");
    let tune = "tune --module=net.onnx --device=local-sync --iree_compile=. --format=json";
    for shard in 1..=2 {
        let found = run(
            &site,
            &format!("{tune} --budget=5 --shard={shard}/2 --tuning_cache={shard}.json"),
        );
        assert_eq!(
            found.success().json()["model"]["changes"],
            "plain, 1 kernel rewritten"
        );
    }
    assert_refused(
        &run(&site, &format!("{tune} --shard=merge")),
        1,
        &["no shard", "cache import"],
    );
    run(&site, "cache import 1.models.json 2.models.json").success();
    let merged = run(&site, &format!("{tune} --shard=merge"))
        .success()
        .json();
    assert_eq!(
        (&merged["model"]["changes"], &merged["model"]["measured"]),
        (&"plain, 2 kernels rewritten".into(), &0.into())
    );
}

#[test]
fn a_sweeps_shards_merge_into_the_rows_of_one_run_and_only_on_one_device() {
    let site = Site::new();
    let record = format!(
        "db record --module={} --input=auto --dim=trips=1 --dim=width=8,16,24 --benchmark_min_time=1x",
        example("stencil.toml").display()
    );
    for shard in 1..=4 {
        run(
            &site,
            &format!("{record} --shard={shard}/4 --database_path={shard}"),
        )
        .success();
    }
    run(&site, &format!("{record} --database_path=whole")).success();
    run(&site, "db merge 1 2 3 4 2 --database_path=merged").success();
    let lines = |folder: &str| {
        let text = fs::read_to_string(site.0.path().join(folder).join("diffuse.csv")).unwrap();
        Vec::from_iter(text.lines().skip(1).map(String::from))
    };
    let shards = ["1", "2", "3"].map(lines).concat();
    let without_times = |rows: Vec<String>| {
        Vec::from_iter(rows.iter().map(|it| {
            it.split(',')
                .filter(|it| !it.contains('.'))
                .take(8)
                .collect::<String>()
        }))
    };
    assert_eq!(
        without_times(lines("merged")),
        without_times(lines("whole"))
    );
    assert!(
        shards
            .iter()
            .zip(lines("merged"))
            .all(|(shard, merged)| merged.starts_with(shard.trim_end_matches(',')))
    );

    let origin = site.0.path().join("3/halmark-db.json");
    fs::write(
        &origin,
        fs::read_to_string(&origin)
            .unwrap()
            .replace("llvmpipe", "other"),
    )
    .unwrap();
    for line in [
        "db merge 1 3 --database_path=new",
        "db merge 3 --database_path=merged",
    ] {
        assert_refused(&run(&site, line), 1, &["other", "a folder of its own"]);
    }
}

#[test]
fn a_shard_waits_while_another_measurement_has_any_of_its_cores() {
    let site = Site::new();
    let record = "db record --module=negate.mlir --input=4xf32=1 --loop_ranges=main_dispatch_0_elementwise_D_f32=4 --benchmark_min_time=1x --shard=1/1 --database_path=db";
    run(&site, record).success();
    let mut files = fs::read_dir(&site.0).unwrap().flatten().map(|it| it.path());
    let lock = File::open(
        files
            .find(|it| it.to_string_lossy().contains("halmark-core-"))
            .unwrap(),
    )
    .unwrap();
    lock.lock().unwrap();
    fs::write(
        site.0.path().join("job"),
        &run(&site, &format!("{record}2 --print_job")).stdout,
    )
    .unwrap();
    let running = site.command("job job").env("TMPDIR", site.0.path()).spawn();
    assert!(eventually(|| running
        .stdout()
        .matches("waiting for another")
        .count()
        > 2));
    assert!(!running.stdout().contains("recording"));
    drop(lock);
    running.wait().success().stdout_has("recording");
}
