//! Reading inputs, and printing, saving and checking outputs.

use halmark_program::{
    ErrorKind, ExecutionModel, Expectation, Function, OutputTarget, Result, Value, ValueType,
    parse_inputs, print_outputs, save_outputs,
};
use halmark_tensor::{ElementType, Scalar, ScalarType, Tensor, Tolerance, ValueParser};
use std::fs;

/// Takes and returns a number and a tensor.
fn function() -> Function {
    let mut function = Function::new("f", ExecutionModel::Synchronous);
    function.inputs = vec![ValueType::Scalar(ScalarType::I32), ValueType::Unknown];
    function.outputs = function.inputs.clone();
    function
}

fn inputs(function: &Function, texts: &[&str]) -> Result<Vec<Value>> {
    parse_inputs(function, texts, ValueParser::default())
}

fn values() -> [Value; 2] {
    let tensor = Tensor::new(ElementType::I8, vec![3], vec![1, 2, 3]).unwrap();
    [Scalar::I32(7).into(), tensor.into()]
}

fn save(outputs: &[Value], targets: &[&str]) -> Result<String> {
    let targets: Vec<OutputTarget> = targets.iter().map(|it| it.parse().unwrap()).collect();
    let mut printed = Vec::new();
    save_outputs(&mut printed, outputs, &targets, 10)?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

#[test]
fn the_signature_tells_a_primitive_from_a_tensor() {
    assert_eq!(
        inputs(&function(), &["i32=7", "3xi8=1 2 3"]).unwrap(),
        values()
    );
    let same_text = inputs(&function(), &["i32=7", "i32=7"]).unwrap();
    assert!(matches!(
        same_text[..],
        [Value::Scalar(_), Value::Tensor(_)]
    ));
    let storage = inputs(&function(), &["i32=7", "&2xi8=5"]).unwrap();
    assert_eq!(storage[1], Value::Buffer(vec![5, 5]));
}

#[test]
fn bad_inputs_are_shown_the_signature() {
    for texts in [
        &["i32=7"][..],
        &["i32=7", "3xi8=x"],
        &["i32=7", "i8=1", "i8=1"],
    ] {
        let error = inputs(&function(), texts).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains("f(i32, ?)"), "{error}");
    }
    let wrapper = Function::new("f", ExecutionModel::DispatchBenchmark);
    let error = inputs(&wrapper, &["4"]).unwrap_err();
    assert!(error.to_string().contains("--batch_size"), "{error}");
}

#[test]
fn lists_are_printed_item_by_item() {
    let mut printed = Vec::new();
    print_outputs(
        &mut printed,
        &[Value::List(values().into()), Value::Null],
        10,
    )
    .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&printed),
        "result[0]: vm.list\nchild_list[0]: i32=7\nchild_list[1]: hal.buffer_view\n3xi8=1 2 3\n\n\
         result[1]: (null)\n"
    );
}

#[test]
fn outputs_are_printed_ignored_replaced_or_appended() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.bin");
    let [replace, append] = ["@", "+"].map(|sign| format!("{sign}{}", path.display()));
    fs::write(&path, "a longer, older file").unwrap();
    assert_eq!(save(&values(), &[&replace, &append]).unwrap(), "");
    assert_eq!(fs::read(&path).unwrap(), [7, 0, 0, 0, 1, 2, 3]);
    assert_eq!(save(&values(), &["-", ""]).unwrap(), "i32=7\n");

    let array = format!("@{}", folder.path().join("out.npy").display());
    save(&values(), &["", &array]).unwrap();
    let read = inputs(&function(), &["i32=7", &array]).unwrap();
    assert!(matches!(&read[1], Value::Tensor(it) if it.shape() == [3] && it.bytes() == [1, 2, 3]));
}

#[test]
fn outputs_that_cannot_be_saved_are_errors() {
    for text in ["@", "+", "--", "out.npy", "é"] {
        assert!(text.parse::<OutputTarget>().is_err(), "{text}");
    }
    let folder = tempfile::tempdir().unwrap();
    let target = format!("@{}", folder.path().display());
    for (result, reason) in [
        (save(&values(), &["-"]), "give one for each"),
        (save(&values(), &["", &target]), "cannot save result[1]"),
        (save(&[Value::Null], &[&target]), "print it with `-`"),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOutput);
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn only_outputs_that_differ_are_reported() {
    let expect = |texts: &[&str]| Expectation::parse(&function(), texts, Tolerance::default());
    let differing = |texts, outputs: &[Value]| expect(texts).unwrap().mismatches(outputs);
    assert!(differing(&["i32=7", "3xi8=1 2 3"], &values()).is_empty());
    assert!(differing(&["i32=7", "(ignored)"], &values()).is_empty());
    for (texts, outputs, start) in [
        (&["i32=8", "3xi8=1 2 3"], &values()[..], "result[0]: "),
        (&["i32=7", "3xi8=1 2 4"], &values(), "result[1]: "),
        (
            &["i32=7", "3xi8=1 2 3"],
            &values()[..1],
            "expected 2 results",
        ),
        (
            &["i32=7", "3xi8=1 2 3"],
            &[Scalar::I32(7).into(), Value::Null],
            "result[1]: ",
        ),
    ] {
        let found = differing(texts, outputs);
        assert!(
            matches!(&found[..], [only] if only.starts_with(start)),
            "{found:?}"
        );
    }
    assert!(expect(&["i32=7"]).is_err());
}

#[test]
fn more_files_than_are_held_at_once_are_all_saved_and_added_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = |index: u8| folder.path().join((index % 125).to_string());
    let outputs = Vec::from_iter((0..250).map(|index| Value::Buffer(vec![index])));
    let targets = Vec::from_iter((0..250).map(|index| OutputTarget::Append(path(index))));
    save_outputs(&mut Vec::new(), &outputs, &targets, 0).unwrap();
    for index in 0..125 {
        assert_eq!(fs::read(path(index)).unwrap(), [index, index + 125]);
    }
}

#[test]
fn a_name_cannot_forge_a_line_of_a_message() {
    let functions = [Function::new(
        "f\nerror: \u{202e}",
        ExecutionModel::Synchronous,
    )];
    let error = halmark_program::find_function(&functions, "g\n").unwrap_err();
    assert_eq!(
        Vec::from_iter(error.to_string().lines()),
        [
            r"there is no function `g\n`; the module has:",
            r"  f\nerror: \u{202e}() -> ()"
        ]
    );
}
