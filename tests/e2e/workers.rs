//! Where workers run, and the events that are counted on them.

use halmark_tests::{Finished, halmark};
use serde_json::{Value, json};

use crate::support::*;

fn device(flags: &[&str]) -> Value {
    let demo = halmark().args(["demo", "--benchmark_dry_run", "--benchmark_format=json"]);
    demo.args(flags).run().success().json()["context"]["halmark"]["devices"][0].take()
}

/// The processors that the tests may use.
fn processors() -> Vec<String> {
    let run = halmark().arg("--dump_task_topologies").run();
    let rows = run
        .success()
        .stdout_has("placed by the system")
        .stdout
        .lines()
        .skip(2);
    rows.map(|it| it.split(' ').next().unwrap().into())
        .collect()
}

#[test]
fn workers_are_pinned_where_they_are_told_and_the_report_says_where() {
    let first = &processors()[0];
    let pinned = device(&[&format!("--task_topology_cpu_ids={first}")]);
    assert_eq!(
        (&pinned["workers"], &pinned["settings"]),
        (&json!(1), &json!({ "cpu_ids": first }))
    );
    let everywhere = device(&[
        "--task_topology_nodes=all",
        "--task_topology_max_group_count=1",
    ]);
    assert_eq!(everywhere["settings"]["cpu_ids"], *first);
    let defaults = [
        "--task_topology_mode=physical_cores",
        "--task_topology_nodes=current",
        "--task_topology_favor=",
        "--task_topology_distribution=scatter",
    ];
    assert_eq!(
        device(&defaults),
        device(&["--device=local-task://?nodes=0"])
    );
    for (flag, status, words) in [
        (
            "--task_topology_cpu_ids=60000",
            1,
            "may not use processor 60000",
        ),
        ("--task_topology_cpu_ids=0,0", 2, "each number once"),
        ("--task_topology_cpu_ids=first", 2, "such as 0,2,4"),
        ("--task_topology_nodes=999", 1, "NUMA nodes"),
        ("--task_topology_favor=fun", 2, "latency, throughput"),
    ] {
        assert_refused(&halmark().args(["demo", flag]).run(), status, &[words]);
    }
}

#[test]
fn each_thread_is_confined_to_its_processor() {
    let ids = processors();
    let ids = &ids[..ids.len().min(2)];
    let running = matmul()
        .args([
            "--benchmark_min_time=600s",
            &format!("--task_topology_cpu_ids={}", ids.join(",")),
        ])
        .spawn();
    let is_confined = |id: &String| {
        let threads = std::fs::read_dir(format!("/proc/{}/task", running.id())).unwrap();
        let mut states =
            threads.filter_map(|it| std::fs::read_to_string(it.ok()?.path().join("status")).ok());
        states.any(|it| it.contains(&format!("Cpus_allowed_list:\t{id}\n")))
    };
    let is_seen = eventually(|| ids.iter().all(is_confined));
    signal(&running, "KILL");
    assert!(is_seen, "{}", running.wait());
}

/// Containers may forbid all counters, and then the refusal is what is checked.
fn counted(run: &Finished) -> bool {
    if !run.status.success() {
        assert_refused(run, 1, &["cannot count `task-clock`"]);
    }
    run.status.success()
}

#[test]
fn events_are_counted_for_the_call_and_for_each_dispatch() {
    let flags = [
        "--benchmark_perf_counters=task-clock,PAGE_FAULTS",
        "--dispatch_statistics",
        "--benchmark_repetitions=2",
    ];
    let run = matmul().args(flags).run();
    if counted(&run) {
        let rows = run.rows();
        assert!(
            rows.iter()
                .all(|it| it["task-clock"].is_number() && it.get("PAGE_FAULTS").is_some()),
            "{run}"
        );
        let mean = (number(&rows[0], "task-clock") + number(&rows[1], "task-clock")) / 2.0;
        assert!(
            (number(&rows[2], "task-clock") / mean - 1.0).abs() < 1e-9,
            "{run}"
        );
        assert!(
            dispatch_rows(&run)
                .iter()
                .all(|it| number(it, "task-clock") > 0.0)
        );
        for (format, text) in [("csv", ",\"task-clock\""), ("console", " task-clock=")] {
            matmul()
                .args(flags)
                .arg(format!("--benchmark_format={format}"))
                .run()
                .success()
                .stdout_has(text);
        }
    }
    let unknown = matmul().arg("--benchmark_perf_counters=0").run();
    assert_refused(&unknown, 1, &["cannot count `0`", "cycles, instructions"]);
}
