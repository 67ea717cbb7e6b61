//! The Chrome trace of `--trace`.

use std::collections::BTreeMap;
use std::ops::Range;

use halmark_tests::{Invocation, Target, compile_text, fixture};
use serde_json::Value;

use crate::support::*;

const MATMUL_DISPATCHES: [&str; 3] = [
    "main_dispatch_0_matmul_64x64x64_f32",
    "main_dispatch_0_matmul_64x64x64_f32",
    "main_dispatch_2_matmul_64x32x64_f32",
];

struct Trace {
    /// By the names of process and thread.
    tracks: BTreeMap<(String, String), Vec<Slice>>,
    bytes: u64,
    omitted_calls: usize,
}

#[derive(Debug)]
struct Slice {
    name: String,
    time_ns: Range<u64>,
    args: Value,
}

impl Trace {
    /// Runs with `--trace`, and checks that no slices of a track overlap.
    fn of(run: Invocation) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trace.json");
        let run = run.path_arg("--trace=", &path).run();
        assert!(!dispatch_rows(&run).is_empty(), "{run}");
        let file = read_json(&path);
        let events = file["traceEvents"].as_array().unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let names: BTreeMap<_, _> = (events.iter().filter(|it| it["ph"] == "M"))
            .map(|it| (it["tid"].as_u64(), text(&it["args"]["name"])))
            .collect();
        let mut tracks = BTreeMap::<_, Vec<Slice>>::new();
        for event in events.iter().filter(|it| it["ph"] == "X") {
            let [process, thread] = ["pid", "tid"].map(|it| names[&event[it].as_u64()].clone());
            let [start, duration] =
                ["ts", "dur"].map(|it| (number(event, it) * 1e3).round() as u64);
            let track = tracks.entry((process, thread)).or_default();
            assert!(
                track.last().is_none_or(|it| it.time_ns.end <= start),
                "{event}"
            );
            track.push(Slice {
                name: text(&event["name"]),
                time_ns: start..start + duration,
                args: event["args"].clone(),
            });
        }
        Self {
            tracks,
            bytes: path.metadata().unwrap().len(),
            omitted_calls: number(&file["otherData"], "omitted_calls") as usize,
        }
    }

    #[track_caller]
    fn track(&self, process: &str, thread: &str) -> &[Slice] {
        let track = self.tracks.get(&(process.into(), thread.into()));
        track.unwrap_or_else(|| panic!("no {process}/{thread} in {:?}", self.tracks.keys()))
    }

    fn calls(&self) -> &[Slice] {
        self.track("halmark", "calls")
    }

    fn workers(&self) -> impl Iterator<Item = (&str, &[Slice])> {
        (self.tracks.iter()).filter_map(|((_, thread), slices)| {
            Some((thread.strip_prefix("worker ")?, &slices[..]))
        })
    }

    /// Asserts four calls of the matmul program on `device`.
    fn assert_matmuls(&self, device: &str) {
        let dispatches = self.track(device, "dispatches");
        let names: Vec<_> = dispatches.iter().map(|it| &it.name).collect();
        assert_eq!(names, MATMUL_DISPATCHES.repeat(4));
        assert!(
            dispatches
                .iter()
                .all(|it| it.args["workgroups"].is_string())
        );
        assert_eq!(self.calls().len(), 4);
        for (call, dispatches) in self.calls().iter().zip(dispatches.chunks(3)) {
            let mut submissions = self.track(device, "submissions").iter();
            let submission = submissions.find(|it| call.holds(it)).unwrap();
            assert!(submission.time_ns.start <= dispatches[0].time_ns.start);
        }
    }
}

impl Slice {
    fn holds(&self, other: &Self) -> bool {
        self.time_ns.start <= other.time_ns.start && other.time_ns.end <= self.time_ns.end
    }
}

#[test]
fn every_cpu_dispatch_has_workers_within_it() {
    let trace = Trace::of(matmul().arg("--device=local-task"));
    trace.assert_matmuls("local-task");
    assert!(
        trace
            .workers()
            .all(|(index, _)| ["0", "1"].contains(&index))
    );
    let dispatches = trace.track("local-task", "dispatches");
    let spans: Vec<_> = trace.workers().flat_map(|(_, spans)| spans).collect();
    let is_part =
        |span: &Slice, dispatch: &Slice| span.name == dispatch.name && dispatch.holds(span);
    for dispatch in dispatches {
        assert!(spans.iter().any(|it| is_part(it, dispatch)), "{dispatch:?}");
    }
    for span in spans {
        assert!(dispatches.iter().any(|it| is_part(span, it)), "{span:?}");
    }
}

#[test]
fn each_device_is_a_process() {
    let module = fixture("differential/two_devices").devices(2).compile();
    let run = benchmark(module)
        .args(["--function=round_trip", "--input=40xf32=3"])
        .args(["--device=local-task", "--device=local-sync"]);
    let trace = Trace::of(run);
    assert_eq!(trace.calls().len(), 4);
    for device in ["local-task", "local-sync"] {
        let dispatches = trace.track(device, "dispatches");
        assert_eq!(dispatches.len() % 4, 0);
        assert_eq!(trace.track(device, "submissions").len() % 4, 0);
        assert_eq!(trace.track(device, "worker 0").len(), dispatches.len());
    }
}

#[test]
fn a_gpus_dispatches_follow_their_submissions() {
    let module = fixture("matmul").target(Target::Vulkan).compile();
    let trace = Trace::of(benchmark(module).args(MATMUL_INPUTS).with_vulkan());
    let mut processes = trace.tracks.keys().map(|(process, _)| process);
    trace.assert_matmuls(processes.find(|it| it.starts_with("vulkan://")).unwrap());
    assert_eq!(trace.workers().count(), 0);
}

#[test]
fn a_long_run_is_bounded_and_every_benchmark_keeps_whole_calls() {
    let function = |name| {
        format!(
            "func.func @{name}() -> tensor<4xf32> {{
               %x = util.unfoldable_constant dense<1.0> : tensor<4xf32>
               %y = arith.negf %x : tensor<4xf32>
               return %y : tensor<4xf32>
             }}\n"
        )
    };
    let module = compile_text(&["first", "second"].map(function).concat());
    let run = benchmark(module).args(["--device=local-sync", "--benchmark_min_time=30000x"]);
    let trace = Trace::of(run);
    let events: usize = trace.tracks.values().map(Vec::len).sum();
    assert!((150_000..=200_000).contains(&events), "{events}");
    assert!(trace.bytes <= 30_000_000, "{}", trace.bytes);
    let calls = trace.calls();
    assert_eq!(calls.len() + trace.omitted_calls, 60_000);
    assert_eq!(trace.track("local-sync", "dispatches").len(), calls.len());
    for name in ["first", "second"] {
        let kept = calls.iter().filter(|it| it.name.contains(name)).count();
        assert!(kept > calls.len() / 3, "{kept} calls of {name}");
    }
}
