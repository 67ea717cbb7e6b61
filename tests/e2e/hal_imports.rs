//! Every `hal` import, called directly, since the compiler emits many of them only rarely.

mod script;

use halmark_tests::{Call, Finished, Tool, halmark};

macro_rules! script {
    ($name:literal) => {
        include_str!(concat!("../fixtures/hal_imports/", $name, ".txt"))
    };
}

/// Scripts that IREE's runtime runs too, and the values that they return.
const SHARED: [(&str, &str); 7] = [
    (
        script!("buffers"),
        "2x2xi32=[1 2][3 1024] i64=8 i32=4 i32=2 i64=2 i32=268435488 i32=1 i32=2",
    ),
    (script!("owners"), "i32=1 i32=0 i32=0 i32=1"),
    (script!("devices"), "i32=1 i32=1 i64=1 i64=1"),
    (script!("fences"), "i32=17 i32=0 i32=0"),
    (script!("queue"), "4xi32=16843009 5 6 16843009"),
    (script!("transfers"), "4xi32=9 5 9 5"),
    (script!("dispatches"), "4xi32=12 12 12 12 4xi32=6 6 6 6"),
];

/// Scripts that crash `iree-run-module`, or that one of its devices refuses.
const OURS_ALONE: [(&str, &str); 3] = [
    (script!("import"), "i32=8"),
    (script!("failed_fence"), "i32=4 i32=10"),
    (script!("hints"), "i32=9"),
];

const COLLECTIVES: &str = "collective channels are unsupported";

/// Scripts that must fail, and what their users are told.
const REFUSED: [(&str, &str); 7] = [
    ("c = channel.create device ANY 0 null null 0 1", COLLECTIVES),
    ("rank count = channel.rank_and_count null", COLLECTIVES),
    ("c = channel.split null 0 0 0", COLLECTIVES),
    (
        "command_buffer.collective null null 0 0 0 0 null null 0 0 0 0 0",
        COLLECTIVES,
    ),
    (
        "device.queue.write device ANY null null null 0 null 0 4 0",
        "cannot be written",
    ),
    (
        "f = fence.create device 0\nfence.fail f 3\nstatus = fence.await -1 0 [ f ]",
        "failed with status 3",
    ),
    (
        "buffer = allocator.allocate allocator ANY MEMORY USAGE 16
         view = buffer_view.create buffer 0 16 I32 1 [ 4 ]
         dim = buffer_view.dim view 1",
        "rank mismatch; expected at least 2 but have 1",
    ),
];

fn run(script: &str) -> Finished {
    let tool = halmark().arg("run").module(script::compile(script));
    tool.arg("--function=main").run()
}

fn assert_returns(script: &str, expected: &str) {
    let run = run(script);
    let values: Vec<_> = (run.success().stdout.lines())
        .map(|line| line.split_once("]: ").map_or(line, |(_, value)| value))
        .filter(|value| *value != "hal.buffer_view")
        .collect();
    assert_eq!(values.join(" "), expected, "{script}");
}

#[test]
fn imports_give_the_right_values() {
    for (script, expected) in SHARED.into_iter().chain(OURS_ALONE) {
        assert_returns(script, expected);
    }
}

#[test]
fn imports_agree_with_iree() {
    for (script, _) in SHARED {
        Call::new(script::compile(script), "main").assert_same_results();
    }
}

#[test]
fn a_trace_is_shown_as_iree_shows_it() {
    let trace = "=== traced ===\n2x2xi32=[1 2][3 1024]\n";
    run(script!("buffers")).stderr_has(trace);
    let peer = Tool::RunModule.invoke();
    peer.module(script::compile(script!("buffers")))
        .args(["--function=main", "--device=local-sync"])
        .run()
        .stderr_has(trace);
}

#[test]
fn refusals_say_why() {
    for (script, reason) in REFUSED {
        run(script).code(1).stderr_has(reason);
    }
}

#[test]
fn the_scripts_call_every_import() {
    let scripts = SHARED.iter().chain(&OURS_ALONE).chain(&REFUSED);
    let words: Vec<_> = (scripts.map(|(script, _)| *script).chain([script::PRELUDE]))
        .flat_map(str::split_whitespace)
        .collect();
    assert_eq!(script::imports().count(), 60);
    for (name, _) in script::imports() {
        assert!(words.contains(&name), "no script calls {name}");
    }
}
