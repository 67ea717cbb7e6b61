//! The pure instructions.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6, LN_2};

use super::builder::main;
use super::{assert_error, run};
use crate::Value::{F32, F64, I32, I64};
use crate::isa::Opcode::{self, *};
use crate::verify::argument_positions;
use crate::{Error, Value, ValueType};

pub(super) const TESTS: &[fn()] = &[
    integers_of_either_width,
    integers_at_their_limits,
    exact_floats,
    inexact_floats,
    float_comparisons,
    conversions,
];

const BIG: i64 = 1 << 40;
const NAN: f64 = f64::NAN;

pub(super) fn letter(value_type: ValueType) -> char {
    match value_type {
        ValueType::I32 => 'i',
        ValueType::I64 => 'I',
        ValueType::F32 => 'f',
        ValueType::F64 => 'F',
        ValueType::Ref => 'r',
    }
}

fn apply(opcode: Opcode, operands: &[Value], result: ValueType) -> Result<Value, Error> {
    let types: Vec<_> = operands.iter().map(Value::value_type).collect();
    let letters: String = types.iter().copied().map(letter).collect();
    let registers: Vec<u16> = argument_positions(&types)
        .map(|position| position as u16)
        .chain([10])
        .collect();
    // A result that the instruction fails to write must not pass for zero.
    let function = main(&format!("{letters}_{}", letter(result)))
        .i64(10, -99)
        .simple(opcode, &registers)
        .ret(&[10]);
    Ok(run(&function, operands)?.remove(0))
}

#[track_caller]
fn check(opcode: Opcode, operands: &[Value], expected: Value) {
    let actual = apply(opcode, operands, expected.value_type()).unwrap();
    // As text, NaN equals itself and the zeros differ.
    assert_eq!(
        format!("{actual:?}"),
        format!("{expected:?}"),
        "{opcode:?} of {operands:?}"
    );
}

fn mapped<T: Copy>(numbers: &[T], value: impl Fn(T) -> Value) -> Vec<Value> {
    numbers.iter().copied().map(value).collect()
}

fn single(number: f64) -> Value {
    F32(number as f32)
}

#[test]
fn integers_of_either_width() {
    let cases: &[(Opcode, Opcode, &[i32], i32)] = &[
        (ConstI32Zero, ConstI64Zero, &[], 0),
        (AddI32, AddI64, &[7, -9], -2),
        (SubI32, SubI64, &[7, 9], -2),
        (MulI32, MulI64, &[7, -9], -63),
        (DivI32S, DivI64S, &[-7, 2], -3),
        (DivI32U, DivI64U, &[-1, -2], 1),
        (RemI32S, RemI64S, &[-7, 4], -3),
        (RemI32U, RemI64U, &[-7, 4], 1),
        (FmaI32, FmaI64, &[3, 5, -7], 8),
        (AbsI32, AbsI64, &[-7], 7),
        (MinI32S, MinI64S, &[3, -7], -7),
        (MinI32U, MinI64U, &[-7, 3], 3),
        (MaxI32S, MaxI64S, &[-7, 3], 3),
        (MaxI32U, MaxI64U, &[3, -7], -7),
        (NotI32, NotI64, &[5], -6),
        (AndI32, AndI64, &[12, 10], 8),
        (OrI32, OrI64, &[12, 10], 14),
        (XorI32, XorI64, &[12, 10], 6),
    ];
    for &(narrow, wide, operands, expected) in cases {
        check(narrow, &mapped(operands, I32), I32(expected));
        check(
            wide,
            &mapped(operands, |number| I64(number.into())),
            I64(expected.into()),
        );
    }
    let comparisons = [
        (CmpEqI32, CmpEqI64, [0, 1, 0, 0]),
        (CmpNeI32, CmpNeI64, [1, 0, 1, 1]),
        (CmpLtI32S, CmpLtI64S, [1, 0, 0, 1]),
        (CmpLtI32U, CmpLtI64U, [1, 0, 0, 0]),
    ];
    for (narrow, wide, answers) in comparisons {
        for (left, answer) in [1, 2, 3, -1].into_iter().zip(answers) {
            check(narrow, &[I32(left), I32(2)], I32(answer));
            check(
                wide,
                &[I64(i64::from(left) * BIG), I64(2 * BIG)],
                I32(answer),
            );
        }
    }
    let selections = [
        (SelectI32, I32(1), I32(2)),
        (SelectI64, I64(BIG), I64(-BIG)),
        (SelectF32, F32(1.5), F32(2.5)),
        (SelectF64, F64(0.1), F64(0.2)),
    ];
    for (opcode, first, second) in selections {
        check(
            opcode,
            &[I32(2), first.clone(), second.clone()],
            first.clone(),
        );
        check(opcode, &[I32(0), first, second.clone()], second);
    }
}

#[test]
fn integers_at_their_limits() {
    check(AddI32, &[I32(i32::MAX), I32(1)], I32(i32::MIN));
    check(MulI64, &[I64(BIG + 1), I64(BIG)], I64(BIG));
    check(DivI32S, &[I32(i32::MIN), I32(-1)], I32(i32::MIN));
    check(RemI64S, &[I64(i64::MIN), I64(-1)], I64(0));
    check(AbsI32, &[I32(i32::MIN)], I32(i32::MIN));
    check(CtlzI32, &[I32(0)], I32(32));
    check(CtlzI64, &[I64(BIG)], I64(23));
    check(ShlI32, &[I32(3), I32(33)], I32(6));
    check(ShrI32S, &[I32(-8), I32(34)], I32(-2));
    check(ShrI32U, &[I32(-8), I32(-4)], I32(15));
    check(ShlI64, &[I64(1), I32(104)], I64(BIG));
    check(ShrI64S, &[I64(-BIG), I32(103)], I64(-2));
    check(ShrI64U, &[I64(-BIG), I32(-4)], I64(15));
    check(CmpNzI32, &[I32(-5)], I32(1));
    check(CmpNzI32, &[I32(0)], I32(0));
    check(CmpNzI64, &[I64(BIG)], I32(1));
    check(CmpNzI64, &[I64(0)], I32(0));
}

#[test]
fn integer_division_by_zero_is_an_error() {
    let message = "in module.main at offset 0xc: integer division by zero";
    for opcode in [DivI32S, DivI32U, RemI32S, RemI32U] {
        assert_error(apply(opcode, &[I32(1), I32(0)], ValueType::I32), message);
    }
    for opcode in [DivI64S, DivI64U, RemI64S, RemI64U] {
        assert_error(apply(opcode, &[I64(1), I64(0)], ValueType::I64), message);
    }
}

#[test]
fn exact_floats() {
    let cases: &[(Opcode, Opcode, &[f64], f64)] = &[
        (ConstF32Zero, ConstF64Zero, &[], 0.0),
        (AddF32, AddF64, &[1.5, 0.25], 1.75),
        (SubF32, SubF64, &[1.5, 0.25], 1.25),
        (MulF32, MulF64, &[1.5, 0.25], 0.375),
        (DivF32, DivF64, &[1.5, 0.25], 6.0),
        (DivF32, DivF64, &[-1.0, 0.0], f64::NEG_INFINITY),
        (RemF32, RemF64, &[7.0, 4.0], -1.0),
        (FmaF32, FmaF64, &[1.5, 4.0, 0.25], 6.25),
        (NegF32, NegF64, &[0.0], -0.0),
        (AbsF32, AbsF64, &[-1.5], 1.5),
        (MinF32, MinF64, &[2.0, -1.0], -1.0),
        (MinF32, MinF64, &[NAN, 1.0], NAN),
        (MinF32, MinF64, &[1.0, NAN], 1.0),
        (MaxF32, MaxF64, &[-1.0, 2.0], 2.0),
        (MaxF32, MaxF64, &[NAN, 1.0], NAN),
        (CeilF32, CeilF64, &[1.25], 2.0),
        (FloorF32, FloorF64, &[-1.25], -2.0),
        (RoundF32, RoundF64, &[-2.5], -3.0),
        (RoundF32Even, RoundF64Even, &[2.5], 2.0),
        (RoundF32Even, RoundF64Even, &[3.5], 4.0),
        (SqrtF32, SqrtF64, &[6.25], 2.5),
        (RsqrtF32, RsqrtF64, &[16.0], 0.25),
    ];
    for &(narrow, wide, operands, expected) in cases {
        check(narrow, &mapped(operands, single), single(expected));
        check(wide, &mapped(operands, F64), F64(expected));
    }
    check(
        MulF32,
        &[F32(f32::MIN_POSITIVE), F32(0.5)],
        F32(f32::from_bits(1 << 22)),
    );
    check(FpowiF32, &[F32(2.0), I64(-3)], F32(0.125));
    check(FpowiF64, &[F64(-1.5), I64(3)], F64(-3.375));
    check(FpowiF64, &[F64(-1.0), I64(BIG + 1)], F64(-1.0));
    check(FpowiF64, &[F64(2.0), I64(-BIG)], F64(0.0));
}

#[test]
fn inexact_floats() {
    let cases: &[(Opcode, Opcode, &[f64], f64)] = &[
        (AtanF32, AtanF64, &[1.0], FRAC_PI_4),
        (Atan2F32, Atan2F64, &[1.0, 0.0], FRAC_PI_2),
        (CosF32, CosF64, &[FRAC_PI_3], 0.5),
        (SinF32, SinF64, &[FRAC_PI_6], 0.5),
        (TanhF32, TanhF64, &[LN_2], 0.6),
        (ExpF32, ExpF64, &[1.0], E),
        (Exp2F32, Exp2F64, &[3.0], 8.0),
        (Expm1F32, Expm1F64, &[1.0], E - 1.0),
        (LogF32, LogF64, &[2.0], LN_2),
        (Log2F32, Log2F64, &[8.0], 3.0),
        (Log10F32, Log10F64, &[100.0], 2.0),
        (Log1pF32, Log1pF64, &[1.0], LN_2),
        (PowF32, PowF64, &[4.0, 1.5], 8.0),
        (ErfF32, ErfF64, &[1.0], 0.842_700_792_949_714_9),
    ];
    for &(narrow, wide, operands, expected) in cases {
        let actual = apply(narrow, &mapped(operands, single), ValueType::F32).unwrap();
        assert!(
            matches!(actual, F32(x) if (f64::from(x) / expected - 1.0).abs() < 1e-6),
            "{narrow:?}: {actual:?}"
        );
        let actual = apply(wide, &mapped(operands, F64), ValueType::F64).unwrap();
        assert!(
            matches!(actual, F64(x) if (x / expected - 1.0).abs() < 1e-14),
            "{wide:?}: {actual:?}"
        );
    }
}

#[test]
fn float_comparisons() {
    let pairs = [[1.0, 2.0], [2.0, 2.0], [3.0, 2.0], [NAN, 2.0], [2.0, NAN]];
    let cases = [
        (CmpEqF32O, CmpEqF64O, [0, 1, 0, 0, 0]),
        (CmpEqF32U, CmpEqF64U, [0, 1, 0, 1, 1]),
        (CmpNeF32O, CmpNeF64O, [1, 0, 1, 1, 1]),
        (CmpNeF32U, CmpNeF64U, [1, 0, 1, 1, 1]),
        (CmpLtF32O, CmpLtF64O, [1, 0, 0, 0, 0]),
        (CmpLtF32U, CmpLtF64U, [1, 0, 0, 1, 1]),
        (CmpLteF32O, CmpLteF64O, [1, 1, 0, 0, 0]),
        (CmpLteF32U, CmpLteF64U, [1, 1, 0, 1, 1]),
    ];
    for (narrow, wide, answers) in cases {
        for (pair, answer) in pairs.iter().zip(answers) {
            check(narrow, &mapped(pair, single), I32(answer));
            check(wide, &mapped(pair, F64), I32(answer));
        }
    }
    for (number, answer) in [(NAN, 1), (f64::INFINITY, 0)] {
        check(CmpNanF32, &[single(number)], I32(answer));
        check(CmpNanF64, &[F64(number)], I32(answer));
    }
}

#[test]
fn conversions() {
    let cases = [
        (TruncI32I8, I32(0x1_82F4), I32(0xF4)),
        (TruncI32I16, I32(0x1_82F4), I32(0x82F4)),
        (TruncI64I32, I64(BIG - 2), I32(-2)),
        (ExtI8I32S, I32(0x1FE), I32(-2)),
        (ExtI8I32U, I32(-2), I32(0xFE)),
        (ExtI16I32S, I32(0x1_FF00), I32(-256)),
        (ExtI16I32U, I32(-2), I32(0xFFFE)),
        (ExtI32I64S, I32(-2), I64(-2)),
        (ExtI32I64U, I32(-2), I64(0xFFFF_FFFE)),
        (TruncF64F32, F64(0.1), F32(0.1)),
        (ExtF32F64, F32(-1.5), F64(-1.5)),
        (BitcastI32F32, I32(0x3FC0_0000), F32(1.5)),
        (BitcastF32I32, F32(-0.0), I32(i32::MIN)),
        (BitcastI64F64, I64(0x3FF8 << 48), F64(1.5)),
        (BitcastF64I64, F64(-0.0), I64(i64::MIN)),
        (CastF64Si32, F64(16_777_217.0), I32(16_777_217)),
    ];
    for (opcode, operand, expected) in cases {
        check(opcode, &[operand], expected);
    }
    let (two_31, two_63) = (2.0_f64.powi(31), 2.0_f64.powi(63));
    let to_floats = [
        (CastSi32F32, CastSi32F64, I32(i32::MIN), -two_31),
        (CastUi32F32, CastUi32F64, I32(i32::MIN), two_31),
        (CastSi64F32, CastSi64F64, I64(i64::MIN), -two_63),
        (CastUi64F32, CastUi64F64, I64(i64::MIN), two_63),
    ];
    for (narrow, wide, operand, expected) in to_floats {
        let operands = [operand];
        check(narrow, &operands, single(expected));
        check(wide, &operands, F64(expected));
    }
    let to_integers = [
        (CastF32Si32, CastF64Si32, 2.7, I32(3)),
        (CastF32Si32, CastF64Si32, -2.5, I32(-3)),
        (CastF32Ui32, CastF64Ui32, 2.5, I32(3)),
        (CastF32Ui32, CastF64Ui32, two_31, I32(i32::MIN)),
        (CastF32Si64, CastF64Si64, -2.7, I64(-3)),
        (CastF32Si64, CastF64Si64, BIG as f64, I64(BIG)),
        (CastF32Ui64, CastF64Ui64, 2.7, I64(3)),
        (CastF32Ui64, CastF64Ui64, two_63, I64(i64::MIN)),
    ];
    for (narrow, wide, operand, expected) in to_integers {
        check(narrow, &[single(operand)], expected.clone());
        check(wide, &[F64(operand)], expected);
    }
}
