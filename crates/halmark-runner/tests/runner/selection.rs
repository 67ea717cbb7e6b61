//! Which functions run, under what names, and what is refused before any call.

use crate::fake_program::{Fake, batched, options};
use halmark_program::ExecutionModel::{DispatchBenchmark, Synchronous};
use halmark_program::{Function, Value, ValueType};
use halmark_runner::{Benchmark, ErrorKind, MinTime, Options, Runner};

/// `name(` takes an input, and `_name` is auxiliary.
fn select(specs: &[&str], name: Option<&str>) -> Result<Vec<String>, String> {
    let function = |spec: &&str| {
        let mut function = Function::new(spec.trim_end_matches('('), Synchronous);
        function.auxiliary = spec.starts_with('_');
        function
            .inputs
            .extend(spec.ends_with('(').then_some(ValueType::Buffer));
        function
    };
    let functions: Vec<_> = specs.iter().map(function).collect();
    let chosen = Benchmark::select(&functions, name).map_err(|error| error.to_string())?;
    Ok(chosen.iter().map(|b| b.function().name.clone()).collect())
}

#[test]
fn discovery_takes_what_needs_no_inputs_or_else_the_only_function() {
    let chosen = |specs| select(specs, None).unwrap();
    assert_eq!(chosen(&["one", "big(", "_init", "two"]), ["one", "two"]);
    assert_eq!(chosen(&["_init", "big(", "_twin("]), ["big"]);
}

#[test]
fn a_name_selects_any_function() {
    assert_eq!(select(&["one", "_init"], Some("_init")).unwrap(), ["_init"]);
    let error = select(&["one"], Some("uno")).unwrap_err();
    assert!(error.contains("`uno`") && error.contains("one() -> ()"));
}

#[test]
fn no_choice_is_an_error_that_lists_the_signatures() {
    let error = |specs| select(specs, None).unwrap_err();
    assert_eq!(
        error(&["a(", "b("]),
        "every function takes inputs; name one with --function:\n  a(buffer) -> ()\n  b(buffer) -> ()"
    );
    assert!(error(&["_init"]).contains("only auxiliary functions"));
    assert_eq!(error(&[]), "the module has no function to benchmark");
}

#[test]
fn the_points_of_a_sweep_are_instances_of_one_family() {
    let mut runner = Runner::new(options(|o| o.dispatch_statistics = true)).unwrap();
    let mut rows = Vec::new();
    for (function, point) in [("main", "n:1"), ("main", "n:2"), ("other", "n:1")] {
        let mut fake = Fake::with(&[function], Synchronous, 1);
        let benchmark = fake.benchmarks().remove(0).with_suffix(point);
        let outcome = runner.run(&mut fake, &[benchmark]).unwrap().remove(0);
        for row in &outcome.rows[..2] {
            let (family, instance) = (row.family_index, row.instance_index);
            rows.push(format!("{family}.{instance} {}", row.name));
        }
    }
    let expected = [
        "0.0 BM_main/n:1/process_time/real_time",
        "0.0 BM_main/n:1/square",
        "0.1 BM_main/n:2/process_time/real_time",
        "0.1 BM_main/n:2/square",
        "1.0 BM_other/n:1/process_time/real_time",
        "1.0 BM_other/n:1/square",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn options_out_of_range_are_refused() {
    let refusal = |options: Options| {
        let error = Runner::new(options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOption);
        error.to_string()
    };
    for zero in [batched(0, 1), batched(1, 0)] {
        assert_eq!(refusal(zero), "batch size and concurrency must be positive");
    }
    assert_eq!(
        refusal(batched(i32::MAX as u32, 2)),
        "the rounded batch size must be from 1 to 2147483647, not 2147483648"
    );
    assert!(refusal(batched(1, u32::MAX)).starts_with("batch concurrency must be"));
    assert_eq!(
        refusal(options(|o| o.repetitions = 0)),
        "repetitions must be from 1 to 1000000, not 0"
    );
    for count in [0, u64::MAX] {
        let options = options(|o| o.min_time = MinTime::Iterations(count));
        assert!(refusal(options).starts_with("iterations must be"));
    }
}

#[test]
fn wrong_input_counts_are_refused_before_anything_runs() {
    let mut fake = Fake::with(&["one", "two"], DispatchBenchmark, 1);
    let mut benchmarks = fake.benchmarks();
    benchmarks[1] = benchmarks[1].clone().with_inputs(vec![Value::Null]);
    let mut runner = Runner::new(options(|_| ())).unwrap();
    let error = runner.run(&mut fake, &benchmarks).unwrap_err();
    let expected = "two: dispatch wrappers take --batch_size, not --input";
    assert_eq!(error.to_string(), expected);
    assert_eq!(fake.events, []);
}
