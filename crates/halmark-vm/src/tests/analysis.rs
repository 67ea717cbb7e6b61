//! Constant propagation.

use super::assert_error;
use super::builder::Part::*;
use super::builder::{Function, IMPORT, R0, R1, R2, Spec, function, main};
use crate::Analysis;
use crate::isa::Opcode::*;

/// The arguments of each call that `export` makes. Import 0 takes an i32, and import 2 gives one.
fn calls(functions: impl Into<Vec<Function>>, export: &str) -> Vec<String> {
    let spec = Spec::of(functions)
        .import("see", "i_v")
        .import("assert", "rrrCID_v")
        .import("query", "v_i");
    let module = spec.load().unwrap();
    let calls = Analysis::new(&module)
        .unwrap()
        .import_calls(export)
        .unwrap();
    calls
        .iter()
        .map(|call| {
            format!(
                "{} {:?} {:?}",
                call.import().name(),
                call.arguments(),
                call.counts()
            )
        })
        .collect()
}

fn seen(facts: &[&str]) -> Vec<String> {
    facts
        .iter()
        .map(|fact| format!("see [{fact}] []"))
        .collect()
}

fn see(function: Function, register: u16) -> Function {
    function.call(IMPORT, &[register], &[])
}

#[test]
fn facts_flow_through_internal_calls() {
    let entry = main("rrI_v").i64(2, 64).call(1, &[R1, 2, 0], &[]).ret(&[]);
    let twin = function("main$async", "rII_v")
        .op(ConstRefRodata, &[U32(0), Reg(R1)])
        .simple(ConstRefZero, &[R2])
        .simple(AddI64, &[0, 0, 4])
        .simple(AddI64, &[0, 2, 6])
        .op(
            CallVariadic,
            &[
                U32(IMPORT | 1),
                Regs(&[!0, !0, !0, 3]),
                Regs(&[R0, R1, R2, 4, 2, 6]),
                Regs(&[]),
            ],
        )
        .ret(&[]);
    assert_eq!(
        calls([entry, twin], "main"),
        [r#"assert [Parameter(1), Bytes("inside"), Null, I64(128), Parameter(2), Unknown] [3]"#]
    );
}

#[test]
fn results_are_known_from_functions_but_not_from_imports() {
    let entry = see(
        see(main("v_v").call(1, &[], &[0]), 0).call(IMPORT | 2, &[], &[0]),
        0,
    )
    .ret(&[]);
    let calls = calls(
        [entry, function("seven", "v_i").i32(3, 7).ret(&[3])],
        "main",
    );
    assert_eq!(
        calls,
        ["see [I32(7)] []", "query [] []", "see [Unknown] []"]
    );
}

#[test]
fn loops_lose_only_what_they_change() {
    let head = main("i_v")
        .i32(1, 0)
        .i32(2, 1)
        .op(Br, &[To(1), Moves(&[(1, 3)])])
        .block();
    let function = see(see(head, 3), 2)
        .simple(AddI32, &[3, 2, 3])
        .branch_if(0, 1, 2)
        .block()
        .ret(&[]);
    assert_eq!(calls([function], "main"), seen(&["Unknown", "I32(1)"]));
}

#[test]
fn a_branch_that_is_never_taken_makes_no_calls() {
    let dead = see(main("v_v").i32(0, 0).branch_if(0, 1, 2).block(), 1).ret(&[]);
    assert_eq!(
        calls([see(dead.block(), 0).ret(&[])], "main"),
        seen(&["I32(0)"])
    );
}

#[test]
fn globals_are_known_only_if_no_export_can_change_them() {
    let store = |function: Function, offset| function.op(GlobalStoreI32, &[U32(offset), Reg(0)]);
    let maybe = store(store(function("__init", "v_v").i32(0, 5), 0), 4)
        .call(IMPORT | 2, &[], &[1])
        .branch_if(1, 1, 2)
        .block();
    let initializer = store(maybe, 8).ret(&[]).block().ret(&[]);
    let reader = [0, 4, 8, 12]
        .into_iter()
        .fold(main("v_v"), |function, offset| {
            see(function.op(GlobalLoadI32, &[U32(offset), Reg(0)]), 0)
        })
        .ret(&[]);

    let direct = store(function("set", "i_v"), 4).ret(&[]);
    assert_eq!(
        calls([initializer.clone(), reader.clone(), direct], "main"),
        seen(&["I32(5)", "Unknown", "Unknown", "I32(0)"])
    );
    let indirect = function("set", "i_v")
        .simple(GlobalStoreIndirectI32, &[0, 0])
        .ret(&[]);
    assert_eq!(
        calls([initializer, reader, indirect], "main"),
        seen(&["Unknown"; 4])
    );
}

#[test]
fn recursion_ends_and_claims_nothing_about_deeper_levels() {
    let function = see(main("i_v"), 0)
        .simple(NotI32, &[0, 0])
        .call(0, &[0], &[])
        .ret(&[]);
    assert_eq!(
        calls([function], "main"),
        seen(&["Parameter(0)", "Unknown"])
    );
}

#[test]
fn deep_call_chains_and_unknown_exports_are_errors() {
    let mut chain: Vec<_> = (1..100)
        .map(|next| main("v_v").call(next, &[], &[]).ret(&[]))
        .collect();
    chain.push(main("v_v").ret(&[]));
    let module = Spec::of(chain).load().unwrap();
    let mut analysis = Analysis::new(&module).unwrap();
    assert_error(
        analysis.import_calls("main"),
        "limit of 64 nested calls in an analysis",
    );
    assert_error(analysis.import_calls("other"), "has no export `other`");
}

#[test]
fn all_exports_share_one_limit() {
    let operands = [0; 30_000];
    let wide = main("v_v").call(IMPORT, &operands, &[]).ret(&[]);
    let mut spec = Spec::of([wide]).import("wide", &format!("{}_v", "i".repeat(operands.len())));
    spec.aliases = 1000;
    let module = spec.load().unwrap();
    let mut analysis = Analysis::new(&module).unwrap();
    let mut outcomes = (module.exports().iter()).map(|export| analysis.import_calls(export.name()));
    assert_eq!(outcomes.next().unwrap().unwrap().len(), 1);
    assert_error(
        outcomes.find(Result::is_err).unwrap(),
        "limit of 8388608 facts in an analysis",
    );
}

#[test]
fn exports_that_share_a_long_signature_are_refused() {
    let mut wide = main(&format!("{}_v", "i".repeat(30_000))).ret(&[]);
    wide.registers.0 = 30_000;
    let mut spec = Spec::of([wide]);
    spec.load().unwrap();
    spec.aliases = 100;
    assert_error(
        spec.load(),
        "limit of 67108864 bytes of names and attributes",
    );
}
