//! Branches, calls and failures.

use std::rc::Rc;

use super::arithmetic::letter;
use super::builder::Part::*;
use super::builder::{Function, IMPORT, MOVE, R0, R1, R2, R3, Spec, function, main};
use super::{Machine, Token, assert_error, run};
use crate::Value::{F32, F64, I32, I64};
use crate::isa::Opcode::*;
use crate::{ErrorKind, Limit, Ref, Value};

pub(super) const TESTS: &[fn()] = &[
    branches_make_their_moves_in_order,
    conditional_branches_move_only_on_the_edge_taken,
    branch_tables_fall_back_to_their_default,
    switches_fall_back_to_their_default,
    calls_align_wide_values_and_move_references,
    host_calls_see_arguments_and_tuples,
    optional_imports_may_be_absent,
    fail_keeps_its_status_and_message,
    print_and_trace_go_to_the_host,
];

const NULL: Value = Value::Ref(Ref::NULL);

#[test]
fn branches_make_their_moves_in_order() {
    let token = Value::Ref(Ref::new(Token));
    // Swaps two 64-bit values through a spare register, as the compiler does.
    let moves = Moves(&[
        (0, 4),
        (2, 0),
        (4, 2),
        (1, 4),
        (3, 1),
        (4, 3),
        (R0, R1),
        (R1 | MOVE, R2),
    ]);
    for (opcode, condition) in [
        (Br, None),
        (Yield, None),
        (Break, None),
        (CondBreak, Some(Reg(6))),
    ] {
        let parts: Vec<_> = condition.into_iter().chain([To(2), moves]).collect();
        let function = main("IIr_IIrrr")
            .op(opcode, &parts)
            .block()
            .ret(&[8, 8, R3, R3, R3])
            .block()
            .ret(&[0, 2, R0, R1, R2]);
        let results = run(&function, &[I64(1 << 40), I64(-7), token.clone()]).unwrap();
        assert_eq!(
            results,
            [I64(-7), I64(1 << 40), token.clone(), NULL, token.clone()]
        );
    }
}

#[test]
fn conditional_branches_move_only_on_the_edge_taken() {
    let function = main("i_ii")
        .i32(1, 10)
        .i32(2, 20)
        .op(
            CondBr,
            &[Reg(0), To(1), Moves(&[(1, 2)]), To(1), Moves(&[(2, 1)])],
        )
        .block()
        .ret(&[1, 2]);
    assert_eq!(run(&function, &[I32(4)]).unwrap(), [I32(10), I32(10)]);
    assert_eq!(run(&function, &[I32(0)]).unwrap(), [I32(20), I32(20)]);
}

#[test]
fn branch_tables_fall_back_to_their_default() {
    let table = [
        Reg(0),
        To(1),
        Moves(&[]),
        Reg(2),
        To(1),
        Moves(&[(2, 1)]),
        To(2),
        Moves(&[]),
    ];
    let function = main("i_i")
        .i32(1, 10)
        .i32(2, 20)
        .op(BrTable, &table)
        .block()
        .ret(&[1])
        .block()
        .i32(1, 30)
        .ret(&[1]);
    for (index, expected) in [(0, 20), (1, 30), (2, 10), (-1, 10)] {
        assert_eq!(run(&function, &[I32(index)]).unwrap(), [I32(expected)]);
    }
}

#[test]
fn switches_fall_back_to_their_default() {
    let tokens = [(); 3].map(|()| Value::Ref(Ref::new(Token)));
    let cases = [
        (SwitchI32, [1, 2, 3].map(I32), [1, 2, 3, 10]),
        (
            SwitchI64,
            [1 << 40, 2 << 40, 3 << 40].map(I64),
            [2, 4, 6, 10],
        ),
        (SwitchF32, [0.1, 0.2, 0.3].map(F32), [1, 2, 3, 10]),
        (SwitchF64, [0.1, 0.2, 0.3].map(F64), [2, 4, 6, 10]),
        (SwitchRef, tokens, [R0, R1, R2, R3]),
    ];
    for (opcode, values, [default, first, second, out]) in cases {
        let listed = [first, second];
        let mut parts = vec![Reg(0), Reg(default), Regs(&listed), Reg(out)];
        if opcode == SwitchRef {
            parts.insert(1, Ty("!test.token"));
        }
        let t = letter(values[0].value_type());
        let function = main(&format!("i{t}{t}{t}_{t}"))
            .op(opcode, &parts)
            .ret(&[out]);
        for (index, chosen) in [(0, 1), (1, 2), (2, 0), (-1, 0)] {
            let arguments = [&[I32(index)], &values[..]].concat();
            assert_eq!(
                run(&function, &arguments).unwrap(),
                [values[chosen].clone()]
            );
        }
    }
}

#[test]
fn calls_align_wide_values_and_move_references() {
    let callee = function("callee", "iIrrf_fIrri").ret(&[4, 2, R1 | MOVE, R0, 0]);
    let (arguments, results) = ([0, 2, R0, R0 | MOVE, 1], [8, 10, R1, R2, 9]);
    let plain = main("ifIr_fIirrr").call(1, &arguments, &results);
    let yieldable = main("ifIr_fIirrr")
        .op(
            CallYieldable,
            &[U32(1), Regs(&arguments), To(2), Regs(&results)],
        )
        .block()
        .ret(&[0, 0, 0, R3, R3, R3])
        .block();
    for caller in [plain, yieldable] {
        let token = Rc::new(Token);
        let reference = Value::Ref(token.clone().into());
        let spec = Spec::of([caller.ret(&[8, 10, 9, R0, R1, R2]), callee.clone()]);
        let mut machine = Machine::new(&[spec]).unwrap();
        let results = machine.call(
            "main",
            &[I32(5), F32(1.5), I64(-1 << 40), reference.clone()],
        );
        assert_eq!(
            results.unwrap(),
            [
                F32(1.5),
                I64(-1 << 40),
                I32(5),
                NULL,
                reference.clone(),
                reference
            ]
        );
        assert_eq!(Rc::strong_count(&token), 1);
    }
}

#[test]
fn host_calls_see_arguments_and_tuples() {
    const SINGLE: u16 = u16::MAX;
    let reverse = main("iIfFr_rFfIir")
        .call(IMPORT, &[0, 2, 4, 6, R0 | MOVE], &[R1, 0, 2, 4, 3])
        .ret(&[R1, 0, 2, 4, 3, R0]);
    let full = [
        U32(IMPORT | 1),
        Regs(&[SINGLE, 3, 2, SINGLE]),
        Regs(&[0, 1, 0, 1, 2, R0, 2, R0 | MOVE, 1]),
        Regs(&[4]),
    ];
    let empty = [
        U32(IMPORT | 1),
        Regs(&[SINGLE, 0, 0, SINGLE]),
        Regs(&[1, 0]),
        To(1),
        Regs(&[5]),
    ];
    let log = function("log", "iiIr_iir")
        .op(CallVariadic, &full)
        .op(CallVariadicYieldable, &empty)
        .block()
        .ret(&[4, 5, R0]);
    let spec = Spec::of([reverse, log])
        .import("test.reverse", "iIfFr_rFfIi")
        .import("test.log", "iCiDCIrDi_i");
    let mut machine = Machine::new(&[spec]).unwrap();
    let token = Value::Ref(Ref::new(Token));

    let results = machine.call(
        "main",
        &[I32(-1), I64(1 << 40), F32(0.5), F64(0.1), token.clone()],
    );
    assert_eq!(
        results.unwrap(),
        [
            token.clone(),
            F64(0.1),
            F32(0.5),
            I64(1 << 40),
            I32(-1),
            NULL
        ]
    );
    assert_eq!(
        machine
            .call("log", &[I32(7), I32(8), I64(-9), token])
            .unwrap(),
        [I32(1), I32(2), NULL]
    );
    assert_eq!(
        machine.host.log,
        [
            "7 [8, 7, 8] [(-9, test.token), (-9, test.token)] 8",
            "8 [] [] 7"
        ]
    );
}

#[test]
fn optional_imports_may_be_absent() {
    let probe = main("v_ii")
        .op(ImportResolved, &[U32(IMPORT), Reg(0)])
        .op(ImportResolved, &[U32(IMPORT | 1), Reg(1)])
        .ret(&[0, 1]);
    let call = function("call", "v_v").call(IMPORT, &[], &[]).ret(&[]);
    let spec = Spec::of([probe, call])
        .optional_import("test.absent", "v_v")
        .optional_import("test.note", "i_v");
    let mut machine = Machine::new(&[spec]).unwrap();
    assert_eq!(machine.call("main", &[]).unwrap(), [I32(0), I32(1)]);
    assert_error(
        machine.call("call", &[]),
        "needs the function `test.absent`",
    );
}

#[test]
fn fail_keeps_its_status_and_message() {
    let last = main("i_i").op(Fail, &[Reg(0), Str("no device")]);
    let function = last.clone().block().ret(&[0]);
    assert_eq!(run(&function, &[I32(0)]).unwrap(), [I32(0)]);
    let error = run(&function, &[I32(5)]).unwrap_err();
    assert!(
        matches!(error.kind(), ErrorKind::Failed { code: 5, message } if message == "no device")
    );
    assert_eq!(
        error.to_string(),
        "the module failed with status 5 (not found): no device"
    );
    assert_error(run(&last, &[I32(0)]), "ended without a return");
}

#[test]
fn print_and_trace_go_to_the_host() {
    let function = main("ir_r")
        .op(Print, &[Str("odd"), Regs(&[0, R0])])
        .op(Trace, &[Str("even"), Regs(&[R0 | MOVE])])
        .ret(&[R0]);
    let mut machine = Machine::new(&[Spec::of([function])]).unwrap();
    assert_eq!(
        machine
            .call("main", &[I32(3), Ref::new(Token).into()])
            .unwrap(),
        [NULL]
    );
    assert_eq!(
        machine.host.log,
        [
            "print odd [I64(3), Ref(test.token)]",
            "trace even [Ref(test.token)]"
        ]
    );
}

/// Sums 1 to n by recursion, and carries a reference along.
fn recursive_sum() -> Function {
    main("ir_i")
        .branch_if(0, 1, 2)
        .block()
        .i32(1, 1)
        .simple(SubI32, &[0, 1, 1])
        .call(0, &[1, R0], &[1])
        .simple(AddI32, &[0, 1, 0])
        .ret(&[0])
        .block()
        .ret(&[0])
}

#[test]
fn recursion_stops_at_its_limit_and_unwinds() {
    let mut machine = Machine::new(&[Spec::of([recursive_sum()])]).unwrap();
    let token = Rc::new(Token);
    let error = machine
        .call("main", &[I32(65_536), Value::Ref(token.clone().into())])
        .unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Limit(Limit::CallDepth)));
    assert_eq!(Rc::strong_count(&token), 1);
    assert_eq!(
        machine.call("main", &[I32(65_535), NULL]).unwrap(),
        [I32(65_535 * 32_768)]
    );
}

#[test]
fn large_frames_stop_at_the_register_limit() {
    let mut function = recursive_sum();
    function.registers = (0x8000, 1);
    assert_error(
        run(&function, &[I32(-1), NULL]),
        "limit of 4194304 registers on the stack",
    );
}
