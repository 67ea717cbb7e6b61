//! Inputs that are typed out.

use crate::support::*;

fn input(function: &str, text: &str) -> halmark_tests::Finished {
    echo(function).arg(format!("--input={text}")).run()
}

#[test]
fn a_tensor_has_many_spellings() {
    for text in [
        "2x3xf32=1 2 3 4 5 6",
        "2x3xf32=1,2,3,4,5,6",
        "2x3xf32=[[1, 2, 3], [4, 5, 6]]",
        "2x3xf32=[1 2][3 4][5 6]",
        "2x3xf32=((1, 2, 3), (4, 5, 6))",
        "2X3XF32=1 2 3 4 5 6",
        "2x3xfloat32=1 2 3 4 5 6",
        "2 x 3 x f32 = 1 2 3 4 5 6",
        "tensor<2x3xf32>=1 2 3 4 5 6",
        "?x3xf32=1 2 3 4 5 6",
    ] {
        assert_prints(&input("floats", text), "2x3xf32=[1 2 3][4 5 6]");
    }
}

#[test]
fn values_arrive_as_written() {
    for (function, text, printed) in [
        ("floats", "2x3xf32", "2x3xf32=[0 0 0][0 0 0]"),
        ("floats", "2x3xf32=", "2x3xf32=[0 0 0][0 0 0]"),
        (
            "floats",
            "2x3xf32=nan inf -inf 1e-50 1e-7 .5",
            "2x3xf32=[NAN INF -INF][0 1E-07 0.5]",
        ),
        ("brains", "2xbf16=1.5 -256", "2xbf16=1.5 -256"),
        ("mask", "4xi1=1 0 1 1", "4xi1=01 00 01 01"),
        ("mask", "4xi1=true false True FALSE", "4xi1=01 00 01 00"),
        ("mask", "4xi1=01 00 01 01", "4xi1=01 00 01 01"),
        ("ints", "2xi32=010 08", "2xi32=10 8"),
        (
            "ints",
            "2xi32=4294967295 -2147483648",
            "2xi32=-1 -2147483648",
        ),
        ("bytes", "2xi8=255 -128", "2xi8=-1 -128"),
        ("point", "xf32=2.5", "f32=2.5"),
        ("number", "i32=7", "result[0]: i32=7"),
        ("number", "-7", "result[0]: i32=-7"),
    ] {
        assert_prints(&input(function, text), printed);
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    for (function, text, words) in [
        ("ints", "2xi32=1.5", "`1.5` is not an integer"),
        ("ints", "2xi32=1 2x", "`2x` is not an integer"),
        ("ints", "2xi32=99999999999", "does not fit i32"),
        ("ints", "2xi32=-2147483649", "does not fit i32"),
        ("bytes", "2xi8=256", "does not fit i8"),
        ("bytes", "2xsi8=128", "does not fit si8"),
        ("bytes", "2xui8=-1", "does not fit ui8"),
        ("mask", "4xi1=2", "does not fit i1"),
        ("halves", "2xf16=70000", "does not fit f16"),
        ("floats", "2x3xf32=1e39", "does not fit f32"),
        ("floats", "2x3xf32=1.5abc", "`1.5abc` is not a number"),
        ("floats", "2x3xf32=1 2 3", "6"),
        ("floats", "2x3xf33=1", "such as f32"),
        ("number", "1.5", "not an integer"),
        ("number", "99999999999", "does not fit i32"),
    ] {
        assert_refused(&input(function, text), 1, &[text, words, "signature:"]);
    }
}

#[test]
fn a_huge_shape_is_told_its_bytes() {
    for (text, bytes) in [
        ("1000000x1000000x1000xf32=1", "4000000000000000 bytes"),
        ("1000000x1000000x1000xi8=random", "1000000000000000 bytes"),
        ("4294967296x4294967296xi16", "36893488147419103232 bytes"),
    ] {
        assert_refused(&input("anything", text), 1, &[bytes]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_shape_past_the_memory_limit_is_told_its_bytes() {
    let call = echo("anything").arg("--input=2000000000xf32=1");
    let limited =
        halmark_tests::Invocation::new("sh").args(["-c", "ulimit -v 4000000; exec \"$@\"", "sh"]);
    assert_refused(&limited.args(call.words()).run(), 1, &["8000000000 bytes"]);
}

#[test]
fn random_elements_follow_the_seed_and_stay_in_range() {
    let draw = |seed: &str| -> Vec<i64> {
        let run = echo("longs")
            .args(["--input=200xi64=random(10,14)", seed])
            .run();
        let (_, values) = run.success().stderr.rsplit_once("200xi64=").unwrap();
        Vec::from_iter(values.split_whitespace().map(|it| it.parse().unwrap()))
    };
    let mut values = draw("--seed=1");
    assert_eq!(values, draw("--seed=1"));
    assert_ne!(values, draw("--seed=2"));
    values.sort_unstable();
    values.dedup();
    assert_eq!(values, [10, 11, 12, 13]);

    let floats = || echo("floats").arg("--input=2x3xf32=random");
    let near_half = [
        "--expected_output=2x3xf32=0.5",
        "--expected_f32_threshold=0.5",
    ];
    floats().args(near_half).run().success();
    floats().arg(near_half[0]).run().code(1);
}
