//! Types and values as text.

use halmark_tensor::{ElementType, ScalarType, Tensor, TensorType, Value, ValueHint, ValueParser};

use crate::{assert_refused, hint, read, tensor};

#[test]
fn element_types_have_irees_names_and_codes() {
    for (name, code, bytes_for_three) in [
        ("i1", 0x1300_0008, 3),
        ("i2", 0x1000_0002, 1),
        ("si4", 0x1100_0004, 2),
        ("ui16", 0x1200_0010, 6),
        ("i64", 0x1000_0040, 24),
        ("f32", 0x2100_0020, 12),
        ("bf16", 0x2200_0010, 6),
        ("cf128", 0x2300_0080, 48),
        ("f8E4M3FN", 0x2500_0008, 3),
        ("*24", 0x0000_0018, 9),
    ] {
        let element_type: ElementType = name.parse().unwrap();
        assert_eq!(element_type.to_string(), name);
        assert_eq!(element_type.hal_code(), code);
        assert_eq!(ElementType::from_hal_code(code), Some(element_type));
        assert_eq!(element_type.byte_length(3), Some(bytes_for_three));
    }
    assert_eq!(ElementType::from_hal_code(0x2100_0000), None);
    assert_eq!(ElementType::F32.byte_length(usize::MAX), None);
}

#[test]
fn tensor_types_accept_by_shape_and_width() {
    let tensor_type: TensorType = "tensor<?x2xi32>".parse().unwrap();
    assert_eq!(tensor_type.to_string(), "?x2xi32");
    for (text, accepted) in [
        ("5x2xi32", true),
        ("0x2xui32", true),
        ("1x2x*32", true),
        ("5x3xi32", false),
        ("2xi32", false),
        ("5x2xf32", false),
        ("5x2xi64", false),
    ] {
        assert_eq!(tensor_type.accepts(&tensor(text)), accepted, "{text}");
    }
}

#[test]
fn texts_give_these_values() {
    for (text, printed) in [
        ("2x3xf32=1 2 3 4 5 6", "2x3xf32=[1 2 3][4 5 6]"),
        ("2x1x2xi8=[[1,2]],[[3, 4]]", "2x1x2xi8=[[1 2]][[3 4]]"),
        ("2xf32=(1.5, -2)", "2xf32=1.5 -2"),
        ("9xi16=7", "9xi16=7 7 7 7 7 7 7 7 7"),
        ("2xf32", "2xf32=0 0"),
        ("2xf32=", "2xf32=0 0"),
        ("0xf32", "0xf32="),
        ("0x3xf32=1", "0x3xf32="),
        ("2x0x3xf32", "2x0x3xf32=[][]"),
        ("4000000000x0xf32", "4000000000x0xf32="),
        ("xf32=2.5", "f32=2.5"),
        ("\" 1 X 2 X Float32 = 1E2 NAN\"", "1x2xf32=[100 NAN]"),
        ("tensor<2xuint8>=255", "2xui8=255 255"),
        ("?x2xi32=1 2 3 4", "2x2xi32=[1 2][3 4]"),
        ("4xi32=010 08 0x10 -0x10", "4xi32=10 8 16 -16"),
        ("3xi8=-128 255 2.0", "3xi8=-128 -1 2"),
        ("ui64=18446744073709551615", "ui64=18446744073709551615"),
        ("5xbool=1 0 True false 01", "5xi1=01 00 01 00 01"),
        ("4xi4=21 43", "4xi4=01 02 03 04"),
        ("3xi4=-1 7 10", "3xi4=0F 07 0A"),
        ("5xui2=3", "5xui2=03 03 03 03 03"),
        ("4xf32=0x1.8p1 1e-50 1.5f +2", "4xf32=3 0 1.5 2"),
        ("4xf32=-nan -inf -0 1e-40", "4xf32=-NAN -INF -0 9.99995E-41"),
        (
            "4xf32=100000.5 999999.5 0.0001 1e-5",
            "4xf32=100000 1E+06 0.0001 1E-05",
        ),
        ("2xf64=1e300 8.123456", "2xf64=1E+300 8.12346"),
        (
            "4xf16=65519 0.1 2049 6e-8",
            "4xf16=65504 0.0999756 2048 5.96046E-08",
        ),
        ("2xbfloat16=3.14159 -inf", "2xbf16=3.14062 -INF"),
        ("3xf8E4M3FN=448 0.3 nan", "3xf8E4M3FN=448 0.3125 NAN"),
        ("2xf8E4M3FNUZ=240 -0", "2xf8E4M3FNUZ=240 0"),
        ("f16=-nan", "f16=NAN"),
        ("bf16=-nan", "bf16=-NAN"),
        ("2xf8E8M0FNU=1 3", "2xf8E8M0FNU=1 4"),
        (
            "2xcomplex64=(1+2j),-2e0j",
            "2xcf64=0000803F00000040 00000000000000C0",
        ),
        ("*16=0a0B", "*16=0A0B"),
        ("&2xf32", "storage 2xf32=0 0"),
        ("(ignored)", "Null"),
    ] {
        assert_eq!(read(&[text], &[]).as_deref(), Ok(printed), "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    for (text, words) in [
        ("i32=1.5", "`1.5` is not an integer"),
        ("f32=1.5abc", "`1.5abc` is not a number"),
        ("i32=--1", "is not an integer"),
        ("i32=99999999999", "from -2147483648 to 4294967295"),
        ("si8=128", "from -128 to 127"),
        ("ui8=-1", "from 0 to 255"),
        ("i1=2", "from 0 to 1"),
        ("f32=1e39", "does not fit f32"),
        ("f64=1e999", "does not fit f64"),
        ("f16=65520", "up to 65504"),
        ("f8E4M3FN=inf", "up to 448"),
        ("f8E8M0FNU=0", "2^-127"),
        ("3xf32=1 2", "3 elements, but 2 values"),
        ("f32=1 2", "but 2 values"),
        ("2x3=1", "an element type"),
        ("-2xf32=1", "`-2` in `-2xf32` is not a dimension"),
        ("2xf33=1", "`f33` is not an element type"),
        ("?x2xf32=1", "give each `?` a size"),
        ("*16=zzzz", "4 hex digits"),
        ("data.npy", "needs `@`"),
        ("", "is empty"),
        (
            "1000000000x1000000000xf32=1",
            "needs 4000000000000000000 bytes",
        ),
        (
            "4000000000x4000000000xf64",
            "needs 128000000000000000000 bytes",
        ),
        ("2xi32=random(5,5)", "low below high"),
        ("2xf32=random(0,inf)", "finite bounds"),
        ("2xui8=random(0,257)", "256 does not fit"),
        ("2xf16=random(1.0001,1.0002)", "too narrow"),
        ("2xf32=random(1)", "write random(0,100)"),
    ] {
        assert_refused(read(&[text], &[]), words);
    }
}

#[test]
fn hints_decide_between_primitive_and_tensor() {
    let primitive = ValueHint::Scalar;
    for (text, hint, printed) in [
        ("+7", ValueHint::Unknown, "primitive i32=7"),
        ("4000000000", ValueHint::Unknown, "primitive i64=4000000000"),
        ("2.0", ValueHint::Unknown, "primitive f32=2"),
        ("i32=7", ValueHint::Unknown, "i32=7"),
        ("i32=7", primitive(ScalarType::I32), "primitive i32=7"),
        ("0xf32", primitive(ScalarType::I32), "primitive i32=3890"),
        ("i1=true", primitive(ScalarType::I32), "primitive i32=1"),
        ("7", primitive(ScalarType::F64), "primitive f64=7"),
        ("7", hint("2xf16"), "2xf16=7 7"),
        ("?xi8=1", hint("3xi8"), "3xi8=1 1 1"),
    ] {
        assert_eq!(read(&[text], &[hint]).as_deref(), Ok(printed), "{text}");
    }
    for (text, hint, words) in [
        ("1.5", primitive(ScalarType::I32), "not an integer"),
        (
            "f32=1",
            primitive(ScalarType::I32),
            "a primitive i32 is expected",
        ),
        (
            "1xi32=1",
            primitive(ScalarType::I32),
            "a primitive i32 is expected",
        ),
        ("7", ValueHint::AnyTensor, "needs a shape and type"),
    ] {
        assert_refused(read(&[text], &[hint]), words);
    }
}

#[test]
fn elision_keeps_the_nesting() {
    assert_eq!(tensor("9xf32=1").display(3).to_string(), "9xf32=1 1 1...");
    assert_eq!(
        tensor("3x2x2xi32=1").display(5).to_string(),
        "3x2x2xi32=[[1 1][1 1]][[1...][...]][[...][...]]"
    );
}

#[test]
fn random_values_never_change() {
    let values = read(&["4xi32=random(0,30522)", "3xf32=random"], &[]).unwrap();
    assert_eq!(
        values,
        "4xi32=4233 29639 8480 27549; 3xf32=0.26913 0.6532 0.578181"
    );
    let every_bit = ["2xui64=random(0,18446744073709551616)"; 2];
    let values = ValueParser::default().with_seed(42).parse(&every_bit, &[]);
    let Value::Tensor(second) = &values.unwrap()[1] else {
        panic!("the value is no tensor");
    };
    assert_eq!(
        second.to_vec::<u64>().unwrap(),
        [10646091845267208524, 1933520298245837079]
    );
}

#[test]
fn random_values_depend_on_seed_and_position_and_fill_their_range() {
    let draw = |seed| {
        ValueParser::default()
            .with_seed(seed)
            .parse(&["64xf32=random"; 2], &[])
    };
    let first: Vec<Value> = draw(1).unwrap();
    assert_ne!(first[0], first[1]);
    assert_ne!(first, draw(2).unwrap());
    for (text, lowest, highest) in [
        ("500xi8=random(-2,3)", -2.0, 2.0),
        ("500xi1=random", 0.0, 1.0),
        ("500xf8E5M2=random(1,2)", 1.0, 1.75),
    ] {
        let values = tensor(text)
            .convert(ElementType::F64)
            .unwrap()
            .to_vec::<f64>()
            .unwrap();
        assert_eq!(
            values.iter().copied().reduce(f64::min),
            Some(lowest),
            "{text}"
        );
        assert_eq!(
            values.iter().copied().reduce(f64::max),
            Some(highest),
            "{text}"
        );
    }
}

#[test]
fn typed_access_checks_type_and_length() {
    let values = Tensor::from_slice(vec![2], &[-1i16, 2]).unwrap();
    assert_eq!(values.bytes(), [0xFF, 0xFF, 2, 0]);
    assert_eq!(values.to_vec::<u16>().unwrap(), [65535, 2]);
    assert_eq!(
        [0, 2].map(|index| values.get_f64(index)),
        [Some(-1.0), None]
    );
    assert!(values.to_vec::<f32>().is_err());
    assert!(Tensor::from_slice(vec![3], &[1.0f32]).is_err());
}

#[test]
fn a_width_has_no_leading_zero() {
    assert_refused(read(&["4xi01=1"], &[]), "`i01` is not an element type");
}
