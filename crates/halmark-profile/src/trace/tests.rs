use super::intake::Intake;
use super::log::MIN_EVENT_BYTES;
use super::*;
use crate::Session;
use halmark_hal::mock::MockBackend;
use halmark_hal::{
    CommandBuffer, CommandRecorder, Dispatch, DispatchSample, ExecutableSource, SampleFault,
    Submission, WorkerSpan, Workgroups,
};
use serde_json::Value;

fn mock() -> Device {
    Device::new(Arc::new(MockBackend::default()))
}

#[test]
fn a_traced_device_conforms() {
    halmark_hal::conformance::check(|| {
        let trace = Trace::new();
        let device = trace
            .wrap(&[Device::new(Arc::new(MockBackend::counting()))])
            .remove(0);
        trace.begin_call("main");
        let kernel = device.load_executable(&ExecutableSource::new("mock", b"count 1 5"));
        (device, Some(kernel.unwrap()))
    });
}

#[test]
fn a_name_is_safe_to_print_and_keeps_its_meaning() {
    let (trace, name) = (Trace::new(), "a\u{202e}\u{9b}\n");
    call(&trace, &mock(), name, "b 0 1", 1);
    assert!(json(&trace).is_ascii());
    assert_eq!(slices(&trace, "calls")[0]["name"], name);
}

#[test]
fn each_program_names_the_layers_of_its_own_steps() {
    let (trace, device) = (Trace::new(), mock());
    for layer in ["first", "\"second\"\n"] {
        trace.name_layers(move |it| (it.step() == Some(0)).then(|| layer.into()));
        call(&trace, &device, "main", "a 0 1\nb 0 1", 1);
    }
    let dispatches = slices(&trace, "dispatches");
    let layers = Vec::from_iter(dispatches.iter().map(|it| it["args"]["layer"].as_str()));
    assert_eq!(layers, [Some("first"), None, Some("\"second\"\n"), None]);
}

/// Dispatches each function of the mock executable `code` once.
fn commands(device: &Device, code: &str) -> CommandBuffer {
    let source = ExecutableSource::new("mock", code.as_bytes());
    let kernels = device.load_executable(&source).unwrap();
    let mut recorder = CommandRecorder::new();
    for index in 0..kernels.functions().len() {
        let workgroups = Workgroups::Count([4, 2, 1]);
        let dispatch = Dispatch::new(kernels.clone(), index, workgroups, vec![], vec![]);
        recorder
            .dispatch(dispatch.unwrap().with_step(index))
            .unwrap();
    }
    device.create_command_buffer(recorder).unwrap()
}

/// Makes `count` timed calls of `name` that each run `code`.
fn call(trace: &Trace, device: &Device, name: &str, code: &str, count: usize) {
    let devices = trace.wrap(std::slice::from_ref(device));
    let commands = commands(&devices[0], code);
    let session = Session::start(&devices).unwrap();
    for _ in 0..count {
        trace.begin_call(name);
        devices[0].submit(Submission::new(&commands)).unwrap();
        trace.end_call();
    }
    let profile = session.finish().unwrap();
    let calls: u64 = profile.functions().iter().map(|it| it.calls()).sum();
    assert_eq!(calls as usize, count * code.lines().count());
}

fn json(trace: &Trace) -> Vec<u8> {
    let mut json = Vec::new();
    trace.write_chrome(&mut json).unwrap();
    json
}

/// The slices of every track called `track`.
fn slices(trace: &Trace, track: &str) -> Vec<Value> {
    let file: Value = serde_json::from_slice(&json(trace)).unwrap();
    let events = file["traceEvents"].as_array().unwrap();
    let named = events.iter().filter(|it| it["args"]["name"] == track);
    let threads: Vec<_> = named.map(|it| &it["tid"]).collect();
    let is_wanted = |it: &&Value| it["ph"] == "X" && threads.contains(&&it["tid"]);
    events.iter().filter(is_wanted).cloned().collect()
}

fn durations(trace: &Trace, name: &str) -> Vec<f64> {
    let dispatches = trace.timeline(name).unwrap().dispatches;
    dispatches.iter().map(|it| it.duration_ns).collect()
}

/// Stands in for a device, so that a test chooses what it reports and when.
fn intake(trace: &Trace) -> Intake {
    let device = lock(&trace.log).add_device("gpu");
    Intake::new(trace.log.clone(), device)
}

fn submit(intake: &mut Intake, commands: &CommandBuffer, is_ok: bool) {
    let ticket = intake.begin_submission(commands);
    intake.end_submission(commands, ticket, is_ok);
}

#[test]
fn every_call_submission_and_dispatch_is_a_slice() {
    let trace = Trace::new();
    call(&trace, &mock(), "main", "blur 0 1500\nsum 0 20", 3);
    let counts = ["calls", "submissions", "dispatches"].map(|it| slices(&trace, it).len());
    assert_eq!(counts, [3, 3, 6]);
    let first = &slices(&trace, "dispatches")[0];
    assert_eq!(first["name"], "blur");
    assert_eq!(first["dur"], 1.5);
    assert_eq!(first["args"]["workgroups"], "4x2x1");
    assert!(first["ts"].as_f64() >= slices(&trace, "submissions")[0]["ts"].as_f64());
    assert_eq!(durations(&trace, "main"), [1500.0, 20.0]);
    assert_eq!((trace.omitted_calls(), trace.timeline("other")), (0, None));
}

#[test]
fn names_stay_text() {
    let (trace, name) = (Trace::new(), "\"},\\\u{1}é");
    call(&trace, &mock(), name, &format!("{name} 0 1"), 1);
    assert_eq!(slices(&trace, "calls")[0]["name"], name);
    assert_eq!(slices(&trace, "dispatches")[0]["name"], name);
}

#[test]
fn a_device_is_wrapped_once_and_namesakes_are_told_apart() {
    let (trace, first, second) = (Trace::new(), mock(), mock());
    let mut wrapped = trace.wrap(&[first.clone(), second.clone(), first.clone()]);
    wrapped.extend(trace.wrap(&[first, wrapped[1].clone()]));
    assert_eq!(Device::distinct(&wrapped).len(), 2);
    call(&trace, &second, "main", "blur 0 1", 1);
    let timeline = trace.timeline("main").unwrap();
    assert_eq!(timeline.dispatches[0].device, "mock (2)");
}

#[test]
fn work_that_is_untimed_or_outside_a_call_is_not_recorded() {
    let trace = Trace::new();
    let devices = trace.wrap(&[mock()]);
    let commands = commands(&devices[0], "blur 0 1");
    let session = Session::start(&devices).unwrap();
    devices[0].submit(Submission::new(&commands)).unwrap();
    session.finish().unwrap();
    trace.begin_call("main");
    devices[0].submit(Submission::new(&commands)).unwrap();
    let counts = ["calls", "submissions", "dispatches"].map(|it| slices(&trace, it).len());
    assert_eq!(counts, [1, 0, 0]);
    assert_eq!(trace.timeline("main"), None, "the call never ended");
}

#[test]
fn late_samples_go_to_the_call_that_submitted_them() {
    let (trace, commands) = (Trace::new(), commands(&mock(), "a 0 0\nb 0 0"));
    let mut intake = intake(&trace);
    submit(&mut intake, &commands, true);
    for name in ["failed", "first", "second"] {
        trace.begin_call(name);
        submit(&mut intake, &commands, name != "failed");
        trace.end_call();
    }
    let mut samples: Vec<_> = (0..6)
        .map(|it| DispatchSample::new(it % 2, it as f64 * 10.0, it as f64))
        .collect();
    samples[4] = DispatchSample::faulty(0, SampleFault::Reversed);
    for part in samples.chunks(3) {
        intake.record(&commands, part, &[]);
    }
    assert_eq!(durations(&trace, "failed"), [0.0; 0]);
    assert_eq!(durations(&trace, "first"), [2.0, 3.0]);
    assert_eq!(durations(&trace, "second"), [5.0]);
}

#[test]
fn overlapping_slices_get_tracks_of_their_own_and_workers_stay_within() {
    let (trace, commands) = (Trace::new(), commands(&mock(), "a 0 0\nb 0 0"));
    let mut intake = intake(&trace);
    trace.begin_call("main");
    submit(&mut intake, &commands, true);
    let samples = [0, 1].map(|it| DispatchSample::new(it, it as f64 * 500.0, 1000.0));
    intake.record(&commands, &samples, &[WorkerSpan::new(1, 7, 750.0, 9000.0)]);
    assert_eq!(slices(&trace, "dispatches")[0]["name"], "a");
    assert_eq!(slices(&trace, "dispatches (2)")[0]["name"], "b");
    let span = &slices(&trace, "worker 7")[0];
    assert_eq!((&span["name"], &span["dur"]), (&"b".into(), &0.75.into()));
}

#[test]
fn the_typical_call_is_the_median() {
    let trace = Trace::new();
    for duration_ns in [900, 10, 50, 20, 70] {
        let mut log = lock(&trace.log);
        log.begin_call("main", || 1000);
        log.end_call(1000 + duration_ns);
    }
    assert_eq!(trace.timeline("main").unwrap().duration_ns, 50.0);
}

#[test]
fn later_names_get_an_equal_share_of_whole_calls() {
    let (trace, device) = (Trace::with_room(400 * MIN_EVENT_BYTES), mock());
    let names: Vec<_> = (0..20).map(|it| format!("main{it}")).collect();
    for name in &names {
        call(&trace, &device, name, "a 0 1\nb 0 2", 150);
    }
    let calls = slices(&trace, "calls");
    for name in &names {
        let kept = calls.iter().filter(|it| it["name"] == **name).count();
        assert!((4..=6).contains(&kept), "{kept} calls of {name}");
    }
    assert_eq!(slices(&trace, "dispatches").len(), 2 * calls.len());
    assert_eq!(trace.omitted_calls() as usize + calls.len(), 20 * 150);
    assert_eq!(trace.partial_calls(), 0);
}

#[test]
fn a_call_too_large_is_cut_and_long_names_count_for_their_bytes() {
    let (room, device) = (200 * MIN_EVENT_BYTES, mock());
    let trace = Trace::with_room(room);
    let huge = format!("{} 0 1\n", "\"".repeat(500)).repeat(100);
    call(&trace, &device, "huge", &huge, 2);
    call(&trace, &device, "small", &"a 0 1\n".repeat(50), 1);
    assert!(json(&trace).len() < room);
    let huge = trace.timeline("huge").unwrap();
    assert!(huge.is_partial && !huge.dispatches.is_empty());
    assert_eq!(durations(&trace, "small").len(), 50);
    assert_eq!((trace.omitted_calls(), trace.partial_calls()), (1, 1));
}

#[test]
fn a_failure_to_write_is_returned() {
    let error = Trace::new().write_chrome(&mut &mut [0; 10][..]);
    assert_eq!(error.unwrap_err().kind(), io::ErrorKind::WriteZero);
}
