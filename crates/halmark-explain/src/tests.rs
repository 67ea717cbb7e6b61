//! Explanations of made-up times.

use crate::{Explanation, Level, Origin, Peaks, Point, Run, Timed};
use halmark_compile::{Launch, Work};
use serde_json::json;

/// 100 operations, and 100 or 10 bytes, in a nanosecond.
fn peaks() -> Peaks {
    let level = |name: &str, capacity_bytes, bytes_per_second| Level {
        name: name.into(),
        capacity_bytes,
        bytes_per_second,
    };
    Peaks {
        arithmetic: [("f32".into(), 100e9)].into(),
        levels: vec![level("L1", Some(1000), 100e9), level("memory", None, 10e9)],
        ..Peaks::default()
    }
}

/// A launch for the layer at `layer`. Its kernel's name tells its kind and its type.
fn launch(kernel: &str, layer: usize, time_ns: f64, flops: u64, bytes: u64) -> Timed {
    let mut work = Work::default();
    (work.flops, work.bytes) = (Some(flops), Some(bytes));
    work.element = if kernel.ends_with("i32") {
        "i32"
    } else {
        "f32"
    }
    .into();
    work.is_contraction = kernel.contains("matmul");
    work.is_layout_change = kernel.contains("pack");
    let mut launch = Launch::default();
    (launch.layer, launch.work) = (Some(layer), Some(work));
    let mut timed = Timed::new(kernel, 1.0, Some(time_ns)).with_launch(launch);
    timed.busy_ns = Some(2.0 * time_ns);
    timed
}

/// A model whose call is all in `launches`, which keep both of its workers busy.
fn model(launches: Vec<Timed>) -> Run {
    let layers = [
        ("q", "MatMul"),
        ("k", "MatMulInteger"),
        ("r", "Relu"),
        ("s", "Shape"),
    ];
    let layers = layers.map(|(name, op)| json!({ "name": name, "op": op }));
    let mut run = Run {
        time_ns: launches.iter().filter_map(|it| it.time_ns).sum(),
        calls: 10,
        outside_ns: Some(0.0),
        launches,
        layers: serde_json::from_value(json!(layers)).unwrap(),
        ..Run::default()
    };
    let subject = &mut run.subject;
    (subject.modules, subject.origin) = (vec!["my model.onnx".into()], Origin::Model);
    (subject.dims, subject.workers) = (vec![("n".into(), 8)], Some(2));
    run
}

fn good() -> Run {
    model(vec![launch("matmul", 0, 1000.0, 80_000, 100)])
}

fn explain(run: Run) -> Explanation {
    Explanation::new(vec![run], Some(peaks()))
}

fn point(run: Run) -> Point {
    explain(run).points.remove(0)
}

/// Each as its kind and its command.
fn advice(run: Run) -> Vec<String> {
    let advice = point(run).advice.into_iter();
    Vec::from_iter(advice.map(|it| format!("{}: {}", it.kind, it.command.join(" "))))
}

#[test]
fn a_roof_is_the_lower_limit_and_is_never_far_exceeded() {
    for (timed, expected) in [
        (launch("a", 0, 100.0, 5000, 100), Some((0.5, "compute"))),
        (launch("a", 0, 100.0, 100, 1000), Some((0.1, "L1"))),
        (launch("a", 0, 400.0, 100, 2000), Some((0.5, "memory"))),
        (launch("a", 0, 100.0, 100, 2000), Some((0.2, "L1"))),
        (launch("a", 0, 100.0, 100, 20_000), None),
        (launch("a", 0, 100.0, 11_000, 100), None),
        (launch("a_i32", 0, 100.0, 100, 100), None),
        (Timed::new("a", 1.0, Some(100.0)), None),
    ] {
        let kernel = point(model(vec![timed.clone()])).kernels.remove(0);
        let found = kernel.roof_fraction().zip(kernel.bound.as_deref());
        assert_eq!(found, expected, "{timed:?}");
    }
}

#[test]
fn launches_add_up_by_layer_and_kernels_rank_by_their_saving() {
    let mut first = launch("matmul", 0, 500.0, 45_000, 100);
    first.launch.fused = vec![2];
    let document = explain(model(vec![
        first,
        launch("bias", 0, 200.0, 100, 100),
        launch("matmul", 1, 300.0, 25_000, 100),
    ]))
    .to_json();
    let document: serde_json::Value = serde_json::from_str(&document).unwrap();
    let cells = |list: &str, keys: &[&str]| {
        let rows = document[list].as_array().unwrap().iter();
        json!(Vec::from_iter(
            rows.map(|row| Vec::from_iter(keys.iter().map(|key| &row[key])))
        ))
    };
    assert_eq!(
        cells("layers", &["name", "time_ns", "flops", "fused_into"]),
        json!([
            ["q", 700.0, 45000, null],
            ["k", 300.0, 25000, null],
            ["r", null, null, "q"],
            ["s", null, null, null]
        ])
    );
    assert_eq!(
        cells("kernels", &["name", "saving_ns", "layers"]),
        json!([["bias", 199.0, ["q"]], ["matmul", 100.0, ["q", "k"]]])
    );
    assert_eq!(
        cells("operators", &["name", "time_ns"]),
        json!([["MatMul", 700.0], ["MatMulInteger", 300.0]])
    );
}

#[test]
fn each_cause_draws_its_own_advice_and_a_good_run_none() {
    let own = "--module='my model.onnx' --dim=n=8";
    let tune = format!("halmark tune {own} --budget=10m --output_module=fast.vmfb");
    let with = |change: fn(&mut Run)| {
        let mut run = good();
        change(&mut run);
        advice(run)
    };
    assert_eq!(with(|_| {}), [""; 0]);
    assert_eq!(
        with(|it| it.launches[0].flops = Some(1000.0)),
        [format!("below_roof: {tune}")]
    );
    assert_eq!(
        with(|it| it.launches.push(launch("pack", 0, 300.0, 0, 100))),
        [format!("layout_changes: {tune}")]
    );
    assert_eq!(
        with(|it| {
            it.subject.unused_feature = Some("AVX2".into());
            let flags = ["--iree-llvmcpu-target-cpu=generic", "-O2"];
            it.subject.flags = flags.map(|it| ("compile_flag".into(), it.into())).into();
        }),
        ["generic_target: halmark explain --module='my model.onnx' --compile_flag=-O2 --dim=n=8"]
    );
    assert_eq!(
        with(|it| {
            it.subject.unused_feature = Some("AVX2".into());
            it.subject.modules = vec!["lib.vmfb".into(), "main.vmfb".into()];
            it.subject.origin = crate::Origin::Module(Some("main.mlir".into()));
        }),
        ["generic_target: halmark explain --module=lib.vmfb --module=main.mlir --dim=n=8"]
    );
    assert_eq!(
        with(|it| it.subject.open_dims = vec![("m".into(), 3)]),
        [format!("dynamic_shapes: halmark explain {own} --dim=m=3")]
    );
    assert_eq!(
        with(|it| it.launches = vec![launch("matmul_i32", 1, 1000.0, 80_000, 100)]),
        [
            "widened_integers: halmark compare --baseline='my model.onnx' --dim=n=8 --candidate=float.onnx"
        ]
    );
    assert_eq!(
        with(|it| it.launches[0].busy_ns = Some(1050.0)),
        [
            "idle_workers: halmark compare --baseline='my model.onnx' --candidate='my model.onnx' \
          --dim=n=8 --candidate_flag=--task_topology_group_count=1"
        ]
    );
    assert_eq!(
        with(|it| (it.time_ns, it.outside_ns) = (2000.0, Some(1000.0))),
        [format!("launch_overhead: halmark {own} --trace=trace.json")]
    );
}

#[test]
fn advice_suits_the_kind_of_program_and_needs_sound_times() {
    let slow = |origin, is_disturbed| {
        let mut run = model(vec![launch("matmul", 0, 1000.0, 1000, 100)]);
        (run.subject.origin, run.is_disturbed) = (origin, is_disturbed);
        advice(run).concat()
    };
    assert!(slow(Origin::Module(Some("m.mlir".into())), false).contains("tune --module=m.mlir "));
    let shader = Origin::TunableShader(vec!["WG=1,2".into()]);
    assert!(slow(shader, false).ends_with("--dim=n=8 --tune=WG=1,2"));
    assert_eq!(slow(Origin::Shader, false), "");
    assert_eq!(slow(Origin::TunedModel, false), "");
    assert_eq!(slow(Origin::Model, true), "");
}

#[test]
fn a_kernel_is_not_called_slow_for_a_reason_that_tuning_cannot_mend() {
    // Each one's weights would fit the cache, but together they stream from the memory.
    let streaming = vec![launch("matmul", 0, 100.0, 100, 900); 4];
    assert_eq!(advice(model(streaming)), [""; 0]);

    let mut half_known = Timed::new("shader", 1.0, Some(1000.0));
    half_known.flops = Some(1000.0);
    let mut run = model(vec![half_known]);
    run.subject.origin = Origin::TunableShader(Vec::new());
    let point = point(run);
    assert_eq!((point.advice.len(), &point.kernels[0].bound), (0, &None));
}

#[test]
fn the_terminal_gets_100_columns_whatever_the_names() {
    let long = |index| launch(&format!("{}{index}", "é".repeat(200)), 0, 1e6, 1, 1);
    let mut run = model((0..40).map(long).collect());
    run.launches.push(launch("matmul", 0, 1e9, 1000, 100));
    run.layers[0].name = format!("/net/layer.7/{}query\u{1b}", "block/".repeat(40));
    run.subject.flags = vec![("input".into(), "1x128xi64=1".into()); 9];
    let explanation = explain(run);
    let (cut, all) = [false, true]
        .map(|all| explanation.to_console(all, halmark_text::Width(100)))
        .into();
    for text in [&cut, &all] {
        assert!(text.lines().all(|it| it.chars().count() <= 100), "{text}");
        assert!(
            text.contains(r"block/query\u{1b}") && text.contains("layer.7…"),
            "{text}"
        );
    }
    assert!(
        cut.contains("and 29 more") && !all.contains("--all"),
        "{cut}"
    );
}
