//! Recordings on the mock device, whose kernels claim a fixed time.

use halmark_db::{Database, Measurement, Source, UpdateOptions};
use halmark_graph::{
    Access, BufferSpec, FunctionSpec, Graph, GraphBuilder, GraphProgram, Kernel, Launch,
};
use halmark_hal::{Device, mock::MockBackend};
use halmark_program::Program;
use halmark_record::{ErrorKind, Options, Recorder};
use halmark_runner::{Benchmark, MinTime};
use halmark_tensor::ElementType;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A launch as its kernel's name, its nanoseconds, its buffer's length and its uniform.
type Step = (&'static str, u32, usize, u32);

fn graph(steps: &[Step]) -> Graph {
    let mut builder = GraphBuilder::new();
    let mut launches = Vec::new();
    for (index, &(name, ns, length, uniform)) in steps.iter().enumerate() {
        let buffer = BufferSpec::new(format!("b{index}"), ElementType::F16, vec![length]);
        let code = format!("{name} 2 {ns}").into_bytes();
        let launch = Launch::new(builder.kernel(Kernel::new(name, "mock", code)), [1; 3])
            .bind(builder.buffer(buffer), Access::Write)
            .bind_constant(uniform.to_le_bytes());
        launches.push(launch.into());
    }
    builder.function(FunctionSpec::new("main", launches));
    builder.build().unwrap()
}

fn recorder(mut options: Options) -> (Recorder<'static>, Arc<MockBackend>) {
    options.runner.min_time = MinTime::Iterations(4);
    let backend = Arc::new(MockBackend::default());
    let recorder = Recorder::new(&[Device::new(backend.clone())], options).unwrap();
    (recorder, backend)
}

fn record(recorder: &mut Recorder, steps: &[Step]) -> halmark_record::Result<Vec<Measurement>> {
    let graph = graph(steps);
    let mut program = GraphProgram::load(&recorder.devices()[0], &graph).unwrap();
    let benchmark = Benchmark::new(&program.functions()[0]);
    recorder.record(&mut program, &benchmark, Some(&graph))?;
    let mut rows = recorder.measurements();
    // The mock's times are the same however busy the machine is.
    for row in &mut rows {
        (row.isolated_disturbed, row.in_model_disturbed) = (false, false);
    }
    Ok(rows)
}

fn rows(steps: &[Step]) -> Vec<Measurement> {
    record(&mut recorder(Options::default()).0, steps).unwrap()
}

fn times(rows: &[Measurement]) -> Vec<[Option<f64>; 2]> {
    let times = |row: &Measurement| [row.isolated_us, row.in_model.map(|it| it.mean_us)];
    rows.iter().map(times).collect()
}

#[test]
fn only_equal_launches_share_a_row() {
    let rows = rows(&[
        ("fill", 1000, 8, 1),
        ("fill", 1000, 8, 1),
        ("fill", 2000, 8, 1),
        ("fill", 1000, 16, 1),
        ("fill", 1000, 8, 2),
    ]);
    assert_eq!(times(&rows), [1.0, 2.0, 1.0, 1.0].map(|us| [Some(us); 2]));
    let operands = &rows[2].operands;
    assert_eq!(
        [
            &operands.output_shapes,
            &operands.output_types,
            &operands.core
        ],
        ["16", "FLOAT16", "mock"]
    );
    assert_eq!(
        rows[3].kernel.as_ref().unwrap().launch,
        "workgroups=1x1x1 uniform=2"
    );
}

/// Databases store these ids, so another hash would orphan their rows.
#[test]
fn a_kernel_id_is_the_same_in_every_release() {
    let rows = rows(&[("fill", 1000, 8, 1)]);
    assert_eq!(rows[0].kernel.as_ref().unwrap().id, "k0d248916cdf362a8");
}

#[test]
fn only_what_the_database_lacks_is_measured() {
    let steps = [
        ("whole", 1000, 8, 0),
        ("half", 2000, 8, 0),
        ("new", 3000, 8, 0),
    ];
    let folder = tempfile::tempdir().unwrap();
    let database = Database::open(folder.path()).unwrap();
    let mut options = Options::default();
    options.missing_from = Some(database.clone());
    let mut update = UpdateOptions::default();
    update.source = Source::Recorded(recorder(Options::default()).0.origin().clone());
    let mut stored = rows(&steps[..2]);
    stored[1].isolated_us = None;
    database.update(&stored, &update).unwrap();

    let measured = record(&mut recorder(options.clone()).0, &steps).unwrap();
    assert_eq!(
        times(&measured),
        [[None; 2], [Some(2.0), None], [Some(3.0); 2]]
    );

    database.update(&measured, &update).unwrap();
    let (mut recorder, backend) = recorder(options);
    assert_eq!(
        times(&record(&mut recorder, &steps).unwrap()),
        [[None; 2]; 3]
    );
    assert_eq!(backend.submissions().len(), 2);
    assert_eq!(recorder.warnings(), [""; 0]);
}

#[test]
fn a_selection_leaves_out_the_other_operators_and_names_a_wrong_one() {
    let mut options = Options::default();
    options.operators = vec!["b".into(), "c".into()];
    let (mut recorder, _) = recorder(options);
    let rows = record(&mut recorder, &[("a", 1000, 8, 0), ("b", 2000, 8, 0)]).unwrap();
    assert_eq!(times(&rows), [[Some(2.0); 2]]);
    assert_eq!(
        recorder.warnings(),
        ["the module's operators are a, b, and not:\n  c"]
    );
}

#[test]
fn a_kernel_without_a_usable_sample_gets_no_row() {
    let (mut recorder, _) = recorder(Options::default());
    assert_eq!(record(&mut recorder, &[("idle", 0, 8, 0)]).unwrap(), []);
    assert!(
        recorder
            .warnings()
            .last()
            .unwrap()
            .ends_with("stays empty:\n  idle")
    );
}

#[test]
fn a_cancelled_recording_is_an_error() {
    let flag = AtomicBool::new(true);
    let mut recorder = recorder(Options::default()).0.with_cancellation(&flag);
    let error = record(&mut recorder, &[("a", 1000, 8, 0)]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn a_selection_names_a_kernel_exactly_or_by_its_file() {
    let mut options = Options::default();
    options.operators = vec!["a_run".into(), "b.csv".into()];
    let (mut recorder, _) = recorder(options);
    let rows = record(&mut recorder, &[("a_run", 1000, 8, 0), ("b", 2000, 8, 0)]).unwrap();
    assert_eq!(times(&rows), [1.0, 2.0].map(|us| [Some(us); 2]));
    assert_eq!(recorder.warnings(), [""; 0]);
}

#[test]
fn a_setups_launches_are_neither_recorded_nor_isolated() {
    let mut builder = GraphBuilder::new();
    let buffer = builder.buffer(BufferSpec::new("state", ElementType::F16, vec![8]));
    for name in ["decode", "prefill"] {
        let kernel = builder.kernel(Kernel::new(
            name,
            "mock",
            format!("{name} 1 1000").into_bytes(),
        ));
        let launch = Launch::new(kernel, [1; 3]).bind(buffer, Access::Write);
        builder.function(FunctionSpec::new(name, vec![launch.into()]));
    }
    let graph = builder.build().unwrap();
    let (mut recorder, _) = recorder(Options::default());
    let mut program = GraphProgram::load(&recorder.devices()[0], &graph).unwrap();
    let functions = program.functions();
    let benchmark = Benchmark::new(&functions[0]).with_setup(&functions[1], Vec::new());
    recorder
        .record(&mut program, &benchmark, Some(&graph))
        .unwrap();
    let rows = recorder.measurements();
    assert_eq!(
        (&*rows[0].operator, times(&rows)),
        ("decode", vec![[Some(1.0); 2]])
    );
}
