//! Damaged and random modules give errors, and never panic.

use std::cell::Cell;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::builder::Part::*;
use super::builder::{IMPORT, MOVE, R0, R1, R2, Spec, function, main};
use super::loading::COLLATZ;
use super::{FUEL, TestHost};
use crate::isa::Field;
use crate::isa::Opcode::{self, *};
use crate::{Analysis, Buffer, Instance, List, Module, Ref, Value, ValueType};

/// Runs `cases` files, and gives how many of them loaded.
fn survive(cases: u32, files: impl Strategy<Value = Vec<u8>>) -> u32 {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..Config::default()
    };
    let loaded = Cell::new(0);
    let outcome = TestRunner::new(config).run(&files, |file| {
        if let Ok(module) = Module::new(Arc::new(file)) {
            loaded.set(loaded.get() + 1);
            exercise(&module);
        }
        Ok(())
    });
    outcome.unwrap();
    loaded.get()
}

fn exercise(module: &Module) {
    let mut host = TestHost::default();
    FUEL.set(500);
    let Ok(mut instance) = Instance::new(&mut host, std::slice::from_ref(module)) else {
        return;
    };
    for export in module.exports() {
        let _ = Analysis::new(module).and_then(|mut it| it.import_calls(export.name()));
        let arguments =
            export
                .signature()
                .arguments()
                .iter()
                .enumerate()
                .map(|(position, &value_type)| match value_type {
                    ValueType::Ref if position % 2 == 0 => {
                        Ref::new(Buffer::new(vec![1; 24])).into()
                    }
                    ValueType::Ref => Ref::new(List::new(vec![
                        Value::I32(1),
                        Ref::NULL.into(),
                        Value::F32(1.0),
                    ]))
                    .into(),
                    number => Value::from_cell(number, 2),
                });
        FUEL.set(500);
        let function = instance.function(export.name()).unwrap();
        let _ = instance.invoke(
            &mut host,
            function,
            &arguments.collect::<Vec<_>>(),
            &mut Vec::new(),
        );
    }
}

fn varied_module() -> Vec<u8> {
    let entry = main("rriI_ir")
        .op(ConstRefRodata, &[U32(1), Reg(R2)])
        .simple(BufferCopy, &[R2, 2, R0, 2, 2])
        .op(GlobalStoreRef, &[U32(1), Ty("!vm.buffer"), Reg(R2 | MOVE)])
        .op(
            CallVariadic,
            &[
                U32(IMPORT),
                Regs(&[!0, 1, 1, !0]),
                Regs(&[0, 0, 2, R0, 0]),
                Regs(&[1]),
            ],
        )
        .op(
            BrTable,
            &[
                Reg(1),
                To(0),
                Moves(&[]),
                Reg(2),
                To(2),
                Moves(&[(0, 1)]),
                To(1),
                Moves(&[(R0, R2)]),
            ],
        )
        .block()
        .op(CallYieldable, &[U32(1), Regs(&[R1, 0]), To(2), Regs(&[1])])
        .block()
        .op(Print, &[Str("done"), Regs(&[1, R0])])
        .ret(&[1, R2]);
    let helper = function("helper", "ri_i")
        .simple(ListSetRef, &[R0, 0, R0])
        .simple(ListSetI32, &[R0, 0, 0])
        .op(SwitchI32, &[Reg(0), Reg(0), Regs(&[0, 0]), Reg(1)])
        .op(GlobalStoreI32, &[U32(8), Reg(1)])
        .simple(DivI32S, &[0, 1, 0])
        .ret(&[0]);
    Spec::of([entry, helper])
        .import("test.log", "iCiDCIrDi_i")
        .dependency("test", 1, false)
        .bytes()
}

#[test]
fn mutated_files_never_panic() {
    let byte = prop_oneof![any::<u8>(), 0..4_u8, Just(0x80), Just(0xFF)];
    let files = (
        select(vec![COLLATZ.to_vec(), varied_module()]),
        vec((any::<Index>(), byte), 1..5),
    )
        .prop_map(|(mut file, edits)| {
            for (position, byte) in edits {
                *position.get_mut(&mut file) = byte;
            }
            file
        });
    let loaded = survive(4000, files);
    assert!(
        (400..3600).contains(&loaded),
        "{loaded} loaded, so one outcome is barely tested"
    );
}

/// Mutation rarely makes a valid instruction, so these are valid by construction.
#[test]
fn random_programs_never_panic() {
    let straight_line = |opcode: &Opcode| {
        let control =
            |field: &Field| matches!(field, Field::Callee | Field::Edge | Field::Operands);
        !opcode.fields().iter().any(control)
    };
    let opcodes: Vec<Opcode> = Opcode::ALL
        .iter()
        .map(|entry| entry.0)
        .filter(straight_line)
        .collect();
    let files = vec((select(opcodes), any::<[u8; 6]>()), 1..5).prop_map(|instructions| {
        let mut function = main("rrrIII_v").i64(4, -1).i64(6, i64::MIN);
        for (opcode, choices) in instructions {
            let parts = opcode
                .fields()
                .iter()
                .zip(choices)
                .map(|(&field, choice)| match field {
                    Field::Read(ValueType::Ref) | Field::Write(ValueType::Ref) => {
                        Reg(R0 + u16::from(choice % 4) + MOVE * u16::from(choice >> 7))
                    }
                    Field::Read(_) | Field::Write(_) => Reg(u16::from(choice % 4) * 2),
                    Field::Constant(value_type) if value_type.is_wide() => U64(choice.into()),
                    Field::TypeId => U32((choice % 10).into()),
                    Field::Each(ValueType::Ref) => Regs(&[R0, R1 | MOVE]),
                    Field::Each(_) => Regs(&[0, 4]),
                    Field::Text => Str("text"),
                    _ => U32((choice % 2).into()),
                });
            function = function.op(opcode, &parts.collect::<Vec<_>>());
        }
        Spec::of([function.ret(&[])]).bytes()
    });
    assert_eq!(survive(3000, files), 3000);
}
