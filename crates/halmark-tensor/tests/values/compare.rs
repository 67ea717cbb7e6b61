//! Comparison with expected values.

use halmark_tensor::{MismatchKind, Scalar, Tolerance, Value};

use crate::tensor;

#[test]
fn default_tolerance_passes_only_right_results() {
    use MismatchKind::{Element, Type};
    for (expected, actual, verdict) in [
        ("2xf32=1", "2xf32=1.0001 0.9999", None),
        ("2xf32=1", "2xf32=1 1.0002", Some(Element(1))),
        ("f32=1000000", "f32=1000009", None),
        ("f16=1", "f16=1.001", None),
        ("f16=1", "f16=1.002", Some(Element(0))),
        ("bf16=1", "bf16=1.008", None),
        ("3xf32=nan inf 0", "3xf32=-nan inf -0", None),
        ("f32=1", "f32=nan", Some(Element(0))),
        ("f32=nan", "f32=1", Some(Element(0))),
        ("f32=inf", "f32=3e38", Some(Element(0))),
        ("f32=inf", "f32=-inf", Some(Element(0))),
        ("2xsi64=-1 2", "2xi64=-1 2", None),
        ("ui8=255", "i8=255", None),
        ("ui8=255", "si8=-1", Some(Element(0))),
        (
            "si64=9007199254740993",
            "si64=9007199254740992",
            Some(Element(0)),
        ),
        ("3xi4=1 2 3", "3xi4=1 2 4", Some(Element(2))),
        ("2xcf64=1+2j", "2xcf64=1+2.00001j 1+3j", Some(Element(1))),
        ("2x*8=01", "2x*8=01 02", Some(Element(1))),
        ("2x2xf32", "4xf32", Some(Type)),
        ("2xf32", "2xi32", Some(Type)),
        ("2xi32", "2xi64", Some(Type)),
    ] {
        let result = Tolerance::default().compare(&tensor(expected), &tensor(actual));
        assert_eq!(
            result.err().map(|found| found.kind()),
            verdict,
            "{expected} and {actual}"
        );
    }
}

#[test]
fn each_setting_has_its_effect() {
    let default = Tolerance::default();
    for (tolerance, name) in [
        (default.with_f16(0.5), "f16"),
        (default.with_bf16(0.5), "bf16"),
        (default.with_f32(0.5), "f32"),
        (default.with_f64(0.5), "f64"),
        (default.with_relative(0.25), "f32"),
    ] {
        let [expected, near, far] =
            [2.0, 2.5, 2.75].map(|value| tensor(&format!("{name}={value}")));
        assert!(default.compare(&expected, &near).is_err());
        assert!(tolerance.compare(&expected, &near).is_ok());
        assert!(tolerance.compare(&expected, &far).is_err());
    }
    assert!(
        Tolerance::exact()
            .compare(&tensor("f32=0"), &tensor("f32=-0"))
            .is_err()
    );
}

#[test]
fn mismatches_read_as_irees_do() {
    let check = |expected: &Value, actual: &Value| {
        Tolerance::default()
            .compare_values(expected, actual)
            .map_err(|found| found.to_string())
    };
    let view = |text| Value::Tensor(tensor(text));
    let integer = |value| Value::Scalar(Scalar::I32(value));
    assert_eq!(
        check(&view("2xf32=99"), &view("2xf32=1")).unwrap_err(),
        "element at index 0 (1) does not match the expected (99); 2 of 2 elements differ, largest \
         absolute error 98, largest relative error 0.989899, cosine similarity 1.000000"
    );
    let shapes = check(&view("5xf32"), &view("4xf32")).unwrap_err();
    assert!(shapes == "metadata is 4xf32; expected that the view matches 5xf32");
    let numbers = check(&integer(1), &integer(2)).unwrap_err();
    assert!(numbers.starts_with("i32 values differ: "), "{numbers}");
    let unwritten = check(&view("3xf32=1 0 2"), &view("3xf32=0 1 nan")).unwrap_err();
    assert!(
        unwritten.ends_with("error INF, cosine similarity 0.000000"),
        "{unwritten}"
    );
    assert_eq!(
        check(&integer(1), &Value::Null).unwrap_err(),
        "variant types mismatch; expected i32 but got empty"
    );
    assert_eq!(check(&view("i32=1"), &integer(1)), Ok(()));
    assert_eq!(check(&Value::Null, &integer(1)), Ok(()));
}

#[test]
fn a_scaled_tolerance_follows_the_size_and_the_type() {
    let scaled = Tolerance::default().scaled();
    for (tolerance, expected, actual, passes) in [
        (scaled, "9xf32=2e-5", "9xf32=0", false),
        (scaled, "9xf32=0", "9xf32=2e-5", false),
        (scaled, "9xf32=2e-5", "9xf32=2.0001e-5", true),
        (scaled, "9xf16=2e-4", "9xf16=4e-4", false),
        (scaled, "f16=100", "f16=100.25", true),
        (scaled, "f64=1", "f64=1.00001", false),
        (scaled, "f16=1e-6", "f16=1.07e-6", true),
        (scaled, "f16=1e-6", "f16=1.3e-6", false),
        // Sums in another order, of which most cancel.
        (scaled, "4xf32=5 1e-7 2e-7 0", "4xf32=5 -3e-7 0 1e-6", true),
        // A mask hides nothing.
        (
            scaled,
            "5xf32=1 2 -1e9 -1e9 -1e9",
            "5xf32=1 2.01 -1e9 -1e9 -1e9",
            false,
        ),
        (scaled.with_f32(1e-4), "f32=2e-5", "f32=0", true),
        (scaled.with_f32(0.0), "f32=1", "f32=1.00005", false),
        (scaled.with_relative(1e-6), "f32=1", "f32=1.00005", false),
        (scaled.with_relative(0.1), "f32=2e-5", "f32=2.1e-5", true),
        (scaled.with_relative(0.1), "f32=2e-5", "f32=0", false),
    ] {
        let result = tolerance.compare(&tensor(expected), &tensor(actual));
        assert_eq!(result.is_ok(), passes, "{expected} and {actual}");
    }
}

/// Whether 4096 values pass for the `expected` ones, once the `changed` ones are `actual`.
fn passes(expected: impl Fn(usize) -> f32, changed: impl Fn(usize) -> bool, actual: f32) -> bool {
    let make = |value: &dyn Fn(usize) -> f32| {
        let values = Vec::from_iter((0..4096).map(value));
        halmark_tensor::Tensor::from_slice(vec![4096], &values).unwrap()
    };
    let actual = make(&|at| if changed(at) { actual } else { expected(at) });
    let tolerance = Tolerance::default().scaled();
    tolerance.compare(&make(&expected), &actual).is_ok()
}

#[test]
fn huge_values_do_not_excuse_the_others() {
    let wave = |at: usize| 1.0 + 0.1 * (at as f32).sin();
    let rejects = |is_small: fn(usize) -> bool, small: f32, huge: f32, actual| {
        for varies in [false, true] {
            let expected = |at| match is_small(at) {
                true if varies => small * wave(at),
                true => small,
                false => huge,
            };
            assert!(!passes(expected, is_small, actual), "{small} by {huge}");
        }
    };
    rejects(|at| at % 64 <= at / 64, 0.0, -1e9, 5000.0);
    rejects(|at| at % 64 == 0, 0.0, -1e9, 5000.0);
    rejects(|at| at % 64 == 0, 1.0, -1e9, 0.0);
    rejects(|at| at % 64 == 0, 0.0, 5000.0, 0.1);
    rejects(|at| at > 0, 0.0, 3e38, 7.0);
    rejects(|at| at % 4 > 0, 3e-5, -1e9, 0.0);
    let outliers = |at| if at < 2 { 1e6 * (at + 1) as f32 } else { 1.0 };
    assert!(!passes(outliers, |at| at >= 2, 0.0));
    let vectors = |at| wave(at) * if at % 4 == 3 { 0.5 } else { 1e5 };
    assert!(!passes(vectors, |at| at % 4 == 3, 0.0));
}

#[test]
fn sums_that_cancel_here_and_there_pass_at_any_size() {
    for size in [1e-20, 1e-5, 1.0, 1e5, 1e20] {
        let cancels = |at| at % 20 == 0;
        let sums = |at| size * if cancels(at) { 1e-7 } else { (at as f32).sin() };
        assert!(passes(sums, cancels, size * -2e-6), "{size}");
        assert!(!passes(sums, cancels, size * 1e-3), "{size}");
    }
}
