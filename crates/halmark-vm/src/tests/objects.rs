//! Constants, globals, references, lists and buffers.

use std::rc::Rc;

use super::arithmetic::letter;
use super::builder::Part::*;
use super::builder::{MOVE, R0, R1, R2, R3, Spec, function, main};
use super::{Machine, Token, assert_error, run};
use crate::Value::{F32, F64, I32, I64};
use crate::isa::Opcode::*;
use crate::{Buffer, List, Ref, Value};

pub(super) const TESTS: &[fn()] = &[
    constants,
    scalar_globals_outlive_a_call,
    reference_globals_check_types,
    references_are_copied_moved_and_compared,
    select_releases_both_moved_operands,
    lists_hold_numbers,
    lists_hold_references,
    buffers_count_loads_and_stores_in_elements,
    buffers_are_made_copied_and_compared,
    buffer_hash_is_siphash,
];

const NULL: Value = Value::Ref(Ref::NULL);
const TOKEN: &str = "!test.token";

fn token() -> Value {
    Ref::new(Token).into()
}

fn buffer(bytes: &[u8]) -> Value {
    Ref::new(Buffer::new(bytes.to_vec())).into()
}

fn object<T: crate::Object>(value: &Value) -> &T {
    let Value::Ref(reference) = value else {
        panic!("{value:?} is no reference")
    };
    reference.get().unwrap()
}

fn contents(value: &Value) -> Vec<u8> {
    object::<Buffer>(value).bytes().to_vec()
}

#[test]
fn constants() {
    let function = main("r_iIfFrr")
        .i32(0, -5)
        .i64(2, -5 << 40)
        .op(ConstF32, &[U32(1.5_f32.to_bits()), Reg(1)])
        .op(ConstF64, &[U64(0.1_f64.to_bits()), Reg(4)])
        .simple(ConstRefZero, &[R0])
        .op(ConstRefRodata, &[U32(0), Reg(R1)])
        .ret(&[0, 2, 1, 4, R0, R1]);
    let results = run(&function, &[token()]).unwrap();
    assert_eq!(
        results[..5],
        [I32(-5), I64(-5 << 40), F32(1.5), F64(0.1), NULL]
    );
    assert_eq!(contents(&results[5]), b"inside");
    assert_error(object::<Buffer>(&results[5]).write(0, b"x"), "read-only");
}

#[test]
fn scalar_globals_outlive_a_call() {
    let cases = [
        (
            [
                GlobalStoreI32,
                GlobalLoadI32,
                GlobalStoreIndirectI32,
                GlobalLoadIndirectI32,
            ],
            [I32(-1), I32(2)],
            4,
        ),
        (
            [
                GlobalStoreI64,
                GlobalLoadI64,
                GlobalStoreIndirectI64,
                GlobalLoadIndirectI64,
            ],
            [I64(-1), I64(2 << 40)],
            8,
        ),
        (
            [
                GlobalStoreF32,
                GlobalLoadF32,
                GlobalStoreIndirectF32,
                GlobalLoadIndirectF32,
            ],
            [F32(0.1), F32(0.2)],
            4,
        ),
        (
            [
                GlobalStoreF64,
                GlobalLoadF64,
                GlobalStoreIndirectF64,
                GlobalLoadIndirectF64,
            ],
            [F64(0.1), F64(0.2)],
            8,
        ),
    ];
    for ([store, load, store_indirect, load_indirect], [first, second], size) in cases {
        let t = letter(first.value_type());
        let (last, width) = (32 - size, size as u16 / 4);
        let put = function("put", &format!("{t}{t}i_v"))
            .op(store, &[U32(last), Reg(0)])
            .simple(store_indirect, &[2 * width, width])
            .ret(&[]);
        let get = function("get", &format!("i_{t}{t}"))
            .simple(load_indirect, &[0, 2])
            .op(load, &[U32(last - size), Reg(4)])
            .ret(&[2, 4]);
        let mut machine = Machine::new(&[Spec::of([put, get])]).unwrap();
        let at = |offset: u32| I32(offset as i32);
        machine
            .call("put", &[first.clone(), second.clone(), at(last - size)])
            .unwrap();
        assert_eq!(
            machine.call("get", &[at(last)]).unwrap(),
            [first.clone(), second.clone()]
        );
        assert_error(
            machine.call("get", &[at(last + 1)]),
            "there is no global at",
        );
        assert_error(
            machine.call("put", &[first, second, I32(-1)]),
            "there is no global at",
        );
    }
}

#[test]
fn reference_globals_check_types() {
    let function = main("irr_rrrr")
        .op(GlobalStoreRef, &[U32(1), Ty(TOKEN), Reg(R0 | MOVE)])
        .op(GlobalStoreIndirectRef, &[Reg(0), Ty(TOKEN), Reg(R1)])
        .i32(1, 1)
        .op(GlobalLoadIndirectRef, &[Reg(1), Ty(TOKEN), Reg(R2)])
        .op(GlobalLoadRef, &[U32(3), Ty(TOKEN), Reg(R3)])
        .ret(&[R0, R1, R2, R3]);
    let (first, second) = (token(), token());
    let results = run(&function, &[I32(3), first.clone(), second.clone()]).unwrap();
    assert_eq!(results, [NULL, second.clone(), first, second]);
    assert_error(
        run(&function, &[I32(4), NULL, NULL]),
        "there is no global at 4",
    );
    assert_error(
        run(&function, &[I32(3), buffer(b""), NULL]),
        "expected test.token, found vm.buffer",
    );
}

#[test]
fn references_are_copied_moved_and_compared() {
    let (first, second) = (token(), token());
    let compare = main("rr_iii")
        .simple(CmpEqRef, &[R0, R1, 0])
        .simple(CmpNeRef, &[R0, R1, 1])
        .simple(CmpNzRef, &[R0, 2])
        .ret(&[0, 1, 2]);
    let cases = [
        (&first, &first, [1, 0, 1]),
        (&first, &second, [0, 1, 1]),
        (&NULL, &first, [0, 1, 0]),
        (&NULL, &NULL, [1, 0, 0]),
    ];
    for (left, right, expected) in cases {
        assert_eq!(
            run(&compare, &[left.clone(), right.clone()]).unwrap(),
            expected.map(I32)
        );
    }
    let shuffle = main("r_rrrr")
        .simple(AssignRef, &[R0, R1])
        .simple(AssignRef, &[R1, R2])
        .simple(AssignRef, &[R2 | MOVE, R2])
        .op(CastAnyRef, &[Reg(R1 | MOVE), Ty(TOKEN), Reg(R3)])
        .op(DiscardRefs, &[Regs(&[R0])])
        .ret(&[R0, R1, R2, R3]);
    assert_eq!(
        run(&shuffle, std::slice::from_ref(&first)).unwrap(),
        [NULL, NULL, first.clone(), first]
    );
    assert_error(
        run(&shuffle, &[buffer(b"")]),
        "expected test.token, found vm.buffer",
    );
}

#[test]
fn select_releases_both_moved_operands() {
    let function = main("irr_rrr")
        .op(
            SelectRef,
            &[Reg(0), Ty(TOKEN), Reg(R0 | MOVE), Reg(R1 | MOVE), Reg(R2)],
        )
        .ret(&[R0, R1, R2]);
    let (first, second) = (token(), token());
    for (test, chosen) in [(1, &first), (0, &second)] {
        let results = run(&function, &[I32(test), first.clone(), second.clone()]).unwrap();
        assert_eq!(results, [NULL, NULL, chosen.clone()]);
    }
}

#[test]
fn lists_hold_numbers() {
    let cases = [
        ("i8", ListSetI32, I32(0x1FE), ListGetI32, I32(-2)),
        ("i16", ListSetI32, I32(0x1_FF00), ListGetI64, I64(-256)),
        ("i32", ListSetI64, I64((1 << 40) + 5), ListGetI64, I64(5)),
        ("i64", ListSetI64, I64(1 << 40), ListGetI64, I64(1 << 40)),
        ("f32", ListSetF32, F32(0.1), ListGetF32, F32(0.1)),
        ("f64", ListSetF64, F64(0.1), ListGetF64, F64(0.1)),
        ("!vm.opaque", ListSetF32, F32(1.5), ListGetF64, F64(1.5)),
    ];
    for (element, set, stored, get, loaded) in cases {
        let function = main(&format!(
            "{}_ii{}",
            letter(stored.value_type()),
            letter(loaded.value_type())
        ))
        .i32(2, 3)
        .i32(3, 2)
        .op(ListAlloc, &[Ty(element), Reg(3), Reg(R0)])
        .simple(ListReserve, &[R0, 2])
        .simple(ListSize, &[R0, 4])
        .simple(ListResize, &[R0, 2])
        .simple(ListSize, &[R0, 5])
        .simple(set, &[R0, 3, 0])
        .simple(get, &[R0, 3, 6])
        .ret(&[4, 5, 6]);
        assert_eq!(run(&function, &[stored]).unwrap(), [I32(0), I32(3), loaded]);
    }
}

#[test]
fn lists_hold_references() {
    let function = main("rri_rrr")
        .simple(ListSetRef, &[R0, 0, R1 | MOVE])
        .op(ListGetRef, &[Reg(R0), Reg(0), Ty(TOKEN), Reg(R2)])
        .op(ListGetRef, &[Reg(R0), Reg(0), Ty("!vm.buffer"), Reg(R3)])
        .ret(&[R1, R2, R3]);
    let (list, token) = (
        Value::Ref(Ref::new(List::new(vec![I32(1), I32(2)]))),
        token(),
    );
    assert_eq!(
        run(&function, &[list.clone(), token.clone(), I32(1)]).unwrap(),
        [NULL, token.clone(), NULL]
    );
    assert_eq!(object::<List>(&list).to_vec(), [I32(1), token.clone()]);
    assert_error(
        run(&function, &[list, token.clone(), I32(2)]),
        "index 2 lies outside a list of 2",
    );
    assert_error(
        run(&function, &[NULL, token, I32(0)]),
        "expected vm.list, found null",
    );
}

#[test]
fn typed_lists_start_zeroed_and_refuse_other_types() {
    let make = |element, length| {
        let function = main("i_r")
            .i32(1, 0)
            .op(ListAlloc, &[Ty(element), Reg(1), Reg(R0)])
            .simple(ListResize, &[R0, 0])
            .ret(&[R0]);
        run(&function, &[I32(length)]).map(|mut results| results.remove(0))
    };
    let (numbers, tokens) = (make("i64", 2).unwrap(), make(TOKEN, 1).unwrap());
    let (numbers, tokens) = (object::<List>(&numbers), object::<List>(&tokens));
    assert_eq!(numbers.to_vec(), [I64(0), I64(0)]);
    assert_error(numbers.set(0, token()), "expected i64, found test.token");
    assert_error(numbers.set(0, F32(1.0)), "expected i64, found f32");
    assert_error(tokens.set(0, I32(1)), "expected test.token, found i32");
    assert_error(
        tokens.set(0, buffer(b"")),
        "expected test.token, found vm.buffer",
    );
    numbers.set(1, I32(-4)).unwrap();
    assert_eq!(numbers.get(1).unwrap(), I64(-4));
    numbers.resize(1).unwrap();
    numbers.resize(2).unwrap();
    assert_eq!(numbers.get(1).unwrap(), I64(0));
    assert_error(make("i8", -1), "limit of 16777216 elements in a list");
}

#[test]
fn deep_and_cyclic_lists_drop_without_recursion() {
    let token = Rc::new(Token);
    let mut chain = Ref::from(token.clone());
    for _ in 0..200_000 {
        chain = Ref::new(List::new(vec![chain.clone().into(), chain.into()]));
    }
    let cycle = Rc::new(List::new(vec![NULL, chain.into()]));
    cycle.set(0, Value::Ref(cycle.clone().into())).unwrap();
    assert_eq!(format!("{cycle:?}"), "[Ref(vm.list), Ref(vm.list)]");
    drop(List::new(vec![Value::Ref(cycle.clone().into())]));
    assert_eq!(Rc::strong_count(&token), 3);
    cycle.set(0, NULL).unwrap();
    drop(cycle);
    assert_eq!(Rc::strong_count(&token), 1);
}

#[test]
fn buffers_count_loads_and_stores_in_elements() {
    let cases: [(_, Value, &[u8], Value); 8] = [
        (
            [BufferStoreI8, BufferFillI8, BufferLoadI8U],
            I32(0x1FE),
            &[0xFE],
            I32(0xFE),
        ),
        (
            [BufferStoreI8, BufferFillI8, BufferLoadI8S],
            I32(0x1FE),
            &[0xFE],
            I32(-2),
        ),
        (
            [BufferStoreI16, BufferFillI16, BufferLoadI16U],
            I32(0x1_FF01),
            &[1, 0xFF],
            I32(0xFF01),
        ),
        (
            [BufferStoreI16, BufferFillI16, BufferLoadI16S],
            I32(0x1_FF01),
            &[1, 0xFF],
            I32(-255),
        ),
        (
            [BufferStoreI32, BufferFillI32, BufferLoadI32],
            I32(0x0403_0201),
            &[1, 2, 3, 4],
            I32(0x0403_0201),
        ),
        (
            [BufferStoreI64, BufferFillI64, BufferLoadI64],
            I64(1 << 56 | 2),
            &[2, 0, 0, 0, 0, 0, 0, 1],
            I64(1 << 56 | 2),
        ),
        (
            [BufferStoreF32, BufferFillF32, BufferLoadF32],
            F32(1.5),
            &[0, 0, 0xC0, 0x3F],
            F32(1.5),
        ),
        (
            [BufferStoreF64, BufferFillF64, BufferLoadF64],
            F64(1.5),
            &[0, 0, 0, 0, 0, 0, 0xF8, 0x3F],
            F64(1.5),
        ),
    ];
    for ([store, fill, load], stored, element, loaded) in cases {
        let t = letter(stored.value_type());
        let function = main(&format!("rI{t}_{t}"))
            .i64(4, 1)
            .i64(6, 3)
            .i64(8, 2)
            .simple(store, &[R0, 4, 2])
            .simple(fill, &[R0, 6, 8, 2])
            .simple(load, &[R0, 0, 10])
            .ret(&[10]);
        let gap = &[9; 8][..element.len()];
        let target = buffer(&gap.repeat(6));
        assert_eq!(
            run(&function, &[target.clone(), I64(4), stored.clone()]).unwrap(),
            [loaded]
        );
        assert_eq!(
            contents(&target),
            [gap, element, gap, element, element, gap].concat()
        );
        for index in [6, -1, 1 << 61] {
            assert_error(
                run(&function, &[target.clone(), I64(index), stored.clone()]),
                "outside a buffer",
            );
        }
    }
}

#[test]
fn buffers_are_made_copied_and_compared() {
    let function = main("rI_rrIii")
        .i32(2, 16)
        .i64(4, 1)
        .i64(6, 2)
        .i64(8, 3)
        .simple(BufferAlloc, &[0, 2, R1])
        .simple(BufferCopy, &[R0, 4, R1, 6, 8])
        .simple(BufferClone, &[R0, 6, 8, 2, R2])
        .simple(BufferLength, &[R1, 10])
        .simple(BufferCompare, &[R0, 4, R1, 6, 8, 12])
        .simple(BufferCompare, &[R0, 6, R1, 4, 8, 13])
        .simple(BufferCopy, &[R0, 4, R0, 6, 8])
        .ret(&[R1, R2, 10, 12, 13]);
    let source = buffer(b"abcdef");
    let results = run(&function, &[source.clone(), I64(7)]).unwrap();
    assert_eq!(contents(&results[0]), b"\0\0bcd\0\0");
    assert_eq!(contents(&results[1]), b"cde");
    assert_eq!(results[2..], [I64(7), I32(1), I32(0)]);
    assert_eq!(contents(&source), b"abbcdf");
    assert_error(
        run(&function, &[source.clone(), I64(4)]),
        "3 bytes at offset 2 lie outside a buffer of 4",
    );
    assert_error(
        run(&function, &[source.clone(), I64(-1)]),
        "limit of 1073741824 bytes in a VM buffer",
    );
    let _reading = object::<Buffer>(&source).bytes();
    assert_error(
        run(&function, &[source.clone(), I64(7)]),
        "the host is reading",
    );
}

#[test]
fn buffer_hash_is_siphash() {
    let function = main("v_I")
        .op(ConstRefRodata, &[U32(1), Reg(R0)])
        .i64(0, 0)
        .i64(2, 15)
        .simple(BufferHash, &[R0, 0, 2, 4])
        .ret(&[4]);
    // The worked example of the SipHash paper.
    assert_eq!(
        run(&function, &[]).unwrap(),
        [I64(0xa129_ca61_49be_45e5_u64 as i64)]
    );
}
