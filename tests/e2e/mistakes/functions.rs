//! The wrong file, function or arguments. `loading` has the modules that cannot be loaded.

use std::fs;

use halmark_tests::fixture;

use crate::support::*;

const MATMUL_SIGNATURE: &str = "main(tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x32xf32>)";

#[test]
fn a_file_of_another_kind_is_named_for_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let save = "import numpy; numpy.save('weights.npy', numpy.ones(64))";
    python(save).current_dir(&folder).run().success();
    // An ONNX model's first two fields: its IR version and its producer.
    fs::write(folder.path().join("net.pb"), b"\x08\x08\x12\x07pytorch").unwrap();
    fs::copy(
        folder.path().join("weights.npy"),
        folder.path().join("a.vmfb"),
    )
    .unwrap();
    for (name, words) in [
        ("net.pb", ["ONNX model", "ends in .onnx"]),
        ("weights.npy", ["NumPy array", "--input=@"]),
        ("a.vmfb", ["NumPy array", "--input=@"]),
    ] {
        assert_refused(&benchmark(name).current_dir(&folder).run(), 1, &words);
    }
}

#[test]
fn the_only_export_runs_unnamed_and_several_are_listed() {
    assert_eq!(names(&matmul().run().success().rows()), [MAIN_ROW]);
    for inputs in [&[][..], &["--input=2x3xf32=1"]] {
        let run = benchmark(fixture("echo").compile()).args(inputs).run();
        assert_refused(&run, 1, &["--function", "ints(tensor<2xi32>)"]);
    }
}

#[test]
fn a_wrong_function_name_gets_the_signatures() {
    for name in ["mian", "Main", "BM_main"] {
        let run = matmul().arg(format!("--function={name}")).run();
        assert_refused(&run, 1, &[name, MATMUL_SIGNATURE]);
    }
}

#[test]
fn a_wrong_count_of_inputs_gets_the_signature() {
    for count in [0, 2, 4] {
        let inputs = MATMUL_INPUTS.iter().cycle().take(count);
        let run = benchmark(fixture("matmul").compile()).args(inputs).run();
        assert_refused(&run, 1, &[&format!("got {count}"), MATMUL_SIGNATURE]);
    }
}

#[test]
fn a_wrong_input_keeps_the_assertion_and_gains_the_signature() {
    for program in [fixture("matmul"), asynchronous(fixture("matmul"))] {
        for (input, assertion) in [
            ("--input=64xf32=1", "input2 shape rank mismatch"),
            ("--input=64x33xf32=1", "input2 shape dimension 1 mismatch"),
            ("--input=64x32xi32=1", "input2 element type mismatch"),
        ] {
            let run = benchmark(program.compile()).args(&MATMUL_INPUTS[..2]);
            let run = run.arg(input).run();
            assert_refused(&run, 1, &[assertion, MATMUL_SIGNATURE]);
            assert!(!run.stderr.contains(".rs:"), "{run}");
        }
    }
}

#[test]
fn inputs_of_one_dynamic_type_are_expected_to_agree() {
    for (mask, warns) in [("1x8", false), ("1x4", true), ("2x8", true), ("8x1", true)] {
        let run = echo("pair").args(["--input=1x8xi64=1", &format!("--input={mask}xi64=1")]);
        let run = run.run();
        assert_eq!(
            run.success().stderr.contains("differ in shape"),
            warns,
            "{run}"
        );
    }
}

#[test]
fn auto_fills_every_static_input_and_says_with_what() {
    let run = benchmark(fixture("matmul").compile())
        .arg("--input=auto")
        .run();
    run.success()
        .stderr_has("--input=auto")
        .stderr_has("64x64xf32=")
        .stderr_has("64x32xf32=");
    assert_eq!(run.row(MAIN_ROW)["iterations"], 4);
    let inputs = run.json()["context"]["halmark"]["inputs"].take();
    assert_eq!(inputs.as_array().unwrap().len(), 3, "{inputs}");

    for function in ["mask", "brains", "bytes", "point", "number"] {
        let run = echo(function).arg("--input=auto").run();
        run.success()
            .stderr_has("--input=auto")
            .stderr_has("result[0]");
    }
}

#[test]
fn auto_guesses_no_size() {
    for (function, signature) in [("rows", "tensor<?x3xf32>"), ("anything", "anything(")] {
        let run = echo(function).arg("--input=auto").run();
        assert_refused(&run, 1, &["auto", signature]);
    }
}
