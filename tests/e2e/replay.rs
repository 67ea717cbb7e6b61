//! Captures: ours in IREE's tools, and IREE's and ours in `halmark replay`.

use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Fixture, Invocation, Target, Tool, fixture, halmark};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::support::*;

const RECORD: &str = "--device_replay_output=";
const TASK: &[&str] = &["--device=local-task"];
const VULKAN: &[&str] = &["--device=vulkan"];

fn new_capture() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("work.ireereplay");
    (folder, path)
}

fn on(devices: &[&str], run: Invocation) -> Invocation {
    if devices == VULKAN {
        run.with_vulkan()
    } else {
        run
    }
}

fn replay(capture: &Path) -> Invocation {
    halmark().arg("replay").arg(capture)
}

/// Runs a capture on the devices that it picks, and checks the bytes that the host reads back.
#[track_caller]
fn assert_computes(capture: &Path, devices: &[&str], result: &[u8]) -> Value {
    let summary = on(devices, replay(capture))
        .arg("--format=json")
        .run()
        .success()
        .json();
    let digest: String = Sha256::digest(result)
        .iter()
        .map(|it| format!("{it:02x}"))
        .collect();
    assert_eq!(summary["read_bytes"], result.len(), "{summary}");
    assert_eq!(summary["read_sha256"], digest, "{summary}");
    summary
}

/// Records `run`, which reads `result` back, and gives the capture to every tool.
#[track_caller]
fn assert_replays(run: Invocation, devices: &[&str], dispatches: u64, result: &[u8]) {
    let (_folder, capture) = new_capture();
    let run = on(devices, run).args(devices).arg("--output=-");
    run.path_arg(RECORD, &capture).run().success();

    let dump = Tool::DumpReplay.invoke().arg(&capture).run();
    dump.success().stdout_has("strict_replay_supported: yes");
    let tool = |tool: Tool| on(devices, tool.invoke()).args(devices).arg(&capture);
    let ran = tool(Tool::RunReplay)
        .arg("--print_device_statistics=true")
        .run();
    // IREE counts a Vulkan device's submissions, but not its dispatches.
    let evidence = if devices == VULKAN {
        " execute "
    } else {
        "_dispatch_"
    };
    ran.success().stderr_has(evidence);
    let timed =
        tool(Tool::BenchmarkReplay).args(["--replay_scope=execute", "--benchmark_min_time=2x"]);
    timed.run().success().stdout_has("BM_");

    let summary = assert_computes(&capture, devices, result);
    let scopes = summary["scopes"].as_array().unwrap();
    let timed = scopes.iter().find(|it| it["name"] == "execute").unwrap();
    assert_eq!(timed["dispatches"], dispatches, "{summary}");
}

/// What `iree-run-module` reads to print a result: once to size the text, and once to write it.
fn printed(result: &[u8]) -> Vec<u8> {
    result.repeat(2)
}

fn matmul_result() -> Vec<u8> {
    262_144f32.to_le_bytes().repeat(64 * 32)
}

/// Adds more weights than one update holds.
fn with_constants() -> (Fixture, Vec<u8>) {
    let weights: Vec<String> = (0..20_000).map(|it| it.to_string()).collect();
    let program = Fixture::from_text(&format!(
        "func.func @main(%x: tensor<20000xi32>) -> tensor<20000xi32> {{
           %weights = arith.constant dense<[{}]> : tensor<20000xi32>
           %y = arith.addi %x, %weights : tensor<20000xi32>
           return %y : tensor<20000xi32>
         }}",
        weights.join(",")
    ));
    (program, (5..20_005).flat_map(i32::to_le_bytes).collect())
}

#[test]
fn synchronous_calls_replay() {
    assert_replays(matmul(), TASK, 12, &matmul_result());
}

#[test]
fn concurrent_calls_replay() {
    let run = benchmark(asynchronous(fixture("matmul")).compile()).args(MATMUL_INPUTS);
    let run = run.args(["--batch_size=6", "--batch_concurrency=3"]);
    assert_replays(run, TASK, 18, &matmul_result());
}

#[test]
fn dynamic_shapes_replay() {
    let program = Fixture::from_text(
        "func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {
           %y = arith.muli %x, %x : tensor<?xi8>
           return %y : tensor<?xi8>
         }",
    );
    let run = benchmark(program.compile()).arg("--input=3xi8=2,3,4");
    assert_replays(run, &["--device=local-sync"], 4, &[4, 9, 16]);
}

#[test]
fn constants_replay() {
    let (program, result) = with_constants();
    for (target, devices) in [(Target::GenericCpu, TASK), (Target::Vulkan, VULKAN)] {
        let run = benchmark(program.clone().target(target).compile());
        assert_replays(run.arg("--input=20000xi32=5"), devices, 4, &result);
    }
}

#[test]
fn two_devices_replay() {
    let module = fixture("differential/two_devices").devices(2).compile();
    let run = benchmark(module).args(["--function=round_trip", "--input=40xf32=3"]);
    let devices = ["--device=local-task", "--device=local-sync"];
    assert_replays(run, &devices, 12, &15f32.to_le_bytes().repeat(40));
}

#[test]
fn the_peers_captures_replay() {
    let (program, result) = with_constants();
    for devices in [TASK, &["--device=local-sync"], VULKAN] {
        let target = if devices == VULKAN {
            Target::Vulkan
        } else {
            Target::GenericCpu
        };
        let module = program.clone().target(target).compile();
        let record = |tool: Tool, flags: &[&str]| {
            let (folder, capture) = new_capture();
            let run = on(devices, tool.invoke()).module(&module).args(devices);
            let run = run
                .args(["--function=main", "--input=20000xi32=5"])
                .args(flags);
            let run = run.path_arg(RECORD, &capture).run();
            // On Vulkan the peer crashes as it exits, with its capture finished.
            if devices != VULKAN {
                run.success();
            }
            (folder, capture)
        };
        let (_folder, capture) = record(Tool::RunModule, &[]);
        let summary = assert_computes(&capture, devices, &printed(&result));
        assert_eq!(summary["dispatches"], 1);

        let (_folder, capture) = record(Tool::BenchmarkModule, &["--benchmark_min_time=3x"]);
        let summary = on(devices, replay(&capture)).arg("--format=json").run();
        assert_eq!(summary.success().json()["dispatches"], 3);
    }
}

#[test]
fn the_peers_parameters_replay_whether_referenced_or_embedded() {
    let module = Fixture::from_text(
        r#"util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<4xi32>
           func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
             %w = util.global.load @w : tensor<4xi32>
             %y = arith.addi %x, %w : tensor<4xi32>
             return %y : tensor<4xi32>
           }"#,
    )
    .compile();
    let (folder, capture) = new_capture();
    let weights = folder.path().join("w.safetensors");
    let header = r#"{"w":{"dtype":"I32","shape":[4],"data_offsets":[0,16]}} "#;
    let words = |first: i32| Vec::from_iter((first..first + 4).flat_map(i32::to_le_bytes));
    let length = (header.len() as u64).to_le_bytes();
    let file = |first| [&length[..], header.as_bytes(), &words(first)].concat();
    for (flag, is_referenced) in [
        ("--device_replay_file_validation=identity", true),
        ("--device_replay_file_validation=digest", true),
        ("--device_replay_file_policy=capture-ranges", false),
        ("--device_replay_file_policy=capture-all", false),
    ] {
        fs::write(&weights, file(1)).unwrap();
        let peer = Tool::RunModule.invoke().module(&module).args(TASK);
        let peer = peer.args(["--function=main", "--input=4xi32=10", flag]);
        let peer = peer.path_arg("--parameters=model=", &weights);
        peer.path_arg(RECORD, &capture).run().success();
        assert_computes(&capture, TASK, &printed(&words(11)));

        fs::write(&weights, file(2)).unwrap();
        if is_referenced {
            replay(&capture)
                .run()
                .code(1)
                .stderr_has("w.safetensors: it has changed");
        } else {
            assert_computes(&capture, TASK, &printed(&words(11)));
        }
    }
}

#[test]
fn a_capture_is_listed_and_summarised_and_refused_when_cut() {
    let (_folder, capture) = new_capture();
    matmul().path_arg(RECORD, &capture).run().success();
    replay(&capture).run().success().stdout_has("execute");
    replay(&capture)
        .arg("--list")
        .run()
        .success()
        .stdout_has("main_dispatch_0");
    let listing = replay(&capture)
        .args(["--list", "--format=json"])
        .run()
        .json();
    let is_dispatch = |it: &&Value| it["name"] == "command_buffer.dispatch";
    assert_eq!(
        listing["records"]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_dispatch)
            .count(),
        3
    );

    fs::write(&capture, &fs::read(&capture).unwrap()[..500]).unwrap();
    replay(&capture)
        .run()
        .code(1)
        .stderr_has("work.ireereplay: it is cut short");
}

#[test]
fn a_capture_is_finished_after_a_wrong_input() {
    let (_folder, capture) = new_capture();
    let run = benchmark(fixture("matmul").compile()).arg("--input=1xf32=1");
    run.args(&MATMUL_INPUTS[1..])
        .path_arg(RECORD, &capture)
        .run()
        .code(1);
    Tool::RunReplay
        .invoke()
        .args(TASK)
        .arg(&capture)
        .run()
        .success();
    let summary = replay(&capture).arg("--format=json").run();
    assert_eq!(summary.success().json()["dispatches"], 0);
}

#[test]
fn a_conflicting_flag_leaves_an_existing_capture_alone() {
    let (_folder, capture) = new_capture();
    fs::write(&capture, "earlier").unwrap();
    let run = matmul()
        .arg("--dispatch_statistics")
        .path_arg(RECORD, &capture)
        .run();
    run.code(2)
        .stderr_has("--dispatch_statistics cannot be combined with --device_replay_output");
    assert_eq!(fs::read_to_string(&capture).unwrap(), "earlier");
}

#[cfg(unix)]
#[test]
fn a_piped_capture_past_the_limit_is_refused_by_its_header() {
    use std::io::Write;

    let (reader, mut writer) = std::io::pipe().unwrap();
    writer
        .write_all(b"IRRP\x02\0\0\0\x18\0\0\0\0\0\0\0")
        .unwrap();
    writer.write_all(&(1_u64 << 63).to_le_bytes()).unwrap();
    // The writer stays open, so reading past the header would never end.
    let list = replay("/dev/stdin".as_ref()).arg("--list").stdin(reader);
    assert_refused(&list.run(), 1, &["/dev/stdin", "limit of 4 GiB"]);
}
