//! The container, the decoder and the verifier.

use std::sync::Arc;

use super::assert_error;
use super::builder::Part::*;
use super::builder::{Function, IMPORT, R0, R1, RODATA, Spec, main};
use crate::isa::Opcode::*;
use crate::{Buffer, Error, ErrorKind, Instance, Module, SharedBytes, Value, ValueType};

pub(super) const COLLATZ: &[u8] = include_bytes!("../../testdata/collatz.vmfb");

fn load(bytes: &[u8]) -> Result<Module, Error> {
    Module::new(Arc::new(bytes.to_vec()))
}

#[test]
fn a_module_describes_itself() {
    let spec = Spec::of([main("rF_I").ret(&[0])])
        .optional_import("hal.wait", "iCrD_v")
        .dependency("hal", 7, false);
    let module = spec.load().unwrap();
    assert_eq!((module.name(), module.version()), ("module", 3));
    assert_eq!(
        module.attributes().iter().collect::<Vec<_>>(),
        [("origin", "builder")]
    );
    let (dependency, import) = (&module.dependencies()[0], &module.imports()[0]);
    assert_eq!(
        (
            dependency.name(),
            dependency.minimum_version(),
            dependency.is_optional()
        ),
        ("hal", 7, false)
    );
    assert_eq!((import.name(), import.is_optional()), ("hal.wait", true));
    assert_eq!(import.signature().to_string(), "(i32, (ref)...) -> ()");
    let export = module.export("main").unwrap();
    assert_eq!(
        export.signature().arguments(),
        [ValueType::Ref, ValueType::F64]
    );
    assert_eq!(export.signature().results(), [ValueType::I64]);
    assert_eq!(export.attributes().get("name"), Some("main"));
}

#[test]
fn a_compiled_module_keeps_its_declaration() {
    let module = std::thread::spawn(|| load(COLLATZ).unwrap())
        .join()
        .unwrap();
    let declaration = module
        .export("steps")
        .unwrap()
        .attributes()
        .get("iree.abi.declaration");
    assert_eq!(
        declaration,
        Some("sync func @steps(%input0: i64) -> (%output0: i32)")
    );
}

#[test]
fn constants_are_views_of_the_file() {
    let function = main("v_rr")
        .op(ConstRefRodata, &[U32(0), Reg(R0)])
        .op(ConstRefRodata, &[U32(1), Reg(R1)])
        .ret(&[R0, R1]);
    let file: SharedBytes = Arc::new(Spec::of([function]).bytes());
    let mut instance = Instance::new(&mut (), &[Module::new(file.clone()).unwrap()]).unwrap();
    let mut results = Vec::new();
    instance
        .invoke(
            &mut (),
            instance.function("main").unwrap(),
            &[],
            &mut results,
        )
        .unwrap();
    for (index, expected) in RODATA.into_iter().enumerate() {
        let Value::Ref(reference) = &results[index] else {
            panic!("not a reference")
        };
        let buffer = reference.to_rc::<Buffer>().unwrap();
        let (owner, range) = buffer.shared().unwrap();
        assert!(Arc::ptr_eq(owner, &file));
        assert_eq!(&(*file).as_ref()[range], expected);
    }
}

#[test]
fn empty_foreign_and_truncated_files_say_so() {
    assert_error(load(b""), "the file is empty");
    assert_error(
        load(b"func.func @main() { return }"),
        "not an IREE bytecode module",
    );
    let bare = Spec::of([]).bytes();
    for length in 12..bare.len() {
        assert_error(
            load(&bare[..length]),
            &format!("truncated: it has {length} bytes"),
        );
    }
    // The ZIP directory at the end is not needed.
    let needed = COLLATZ
        .windows(4)
        .position(|window| window == b"PK\x01\x02")
        .unwrap();
    for length in 1..needed - 64 {
        assert_error(load(&COLLATZ[..length]), "truncated");
    }
}

#[test]
fn other_bytecode_versions_are_named() {
    for (major, minor) in [(16, 0), (17, 1), (18, 0)] {
        let mut spec = Spec::of([]);
        spec.bytecode_version = u32::from(major) << 16 | u32::from(minor);
        assert!(
            matches!(*spec.load().unwrap_err().kind(), ErrorKind::Version { major: a, minor: b } if (a, b) == (major, minor))
        );
        assert_error(
            spec.load(),
            &format!("version {major}.{minor}, and this runtime reads version 17.0"),
        );
        assert_error(spec.load(), "3.12 to 3.14");
    }
}

#[test]
fn oversized_state_is_refused() {
    let mut spec = Spec::of([]);
    spec.global_bytes = u32::MAX;
    assert_error(spec.load(), "limit of 16777216 bytes of globals");
}

#[test]
fn malformed_code_is_refused_with_its_reason() {
    let start = || main("v_v");
    let raw = |bytes: &[u8]| {
        let mut function = start();
        function.code.extend(bytes);
        function
    };
    let variadic = |sizes, arguments| {
        start().op(
            CallVariadic,
            &[U32(IMPORT), Regs(sizes), Regs(arguments), Regs(&[])],
        )
    };
    let cases: Vec<(Function, &str)> = vec![
        (
            raw(&[0xDF]),
            "in module.main at offset 0x1: the module is malformed: unknown opcode 0xdf",
        ),
        (raw(&[0xE0, 0x3F]), "unknown opcode 0xe03f"),
        (start().op(Print, &[Reg(100)]), "runs past the end"),
        (start().i32(32, 0), "`const.i32` names i32 register 32"),
        (start().i64(31, 0), "names i64 register 31"),
        (
            start().simple(ConstRefZero, &[R0 + 8]),
            "names ref register 8",
        ),
        (start().simple(AddI32, &[0, R0, 0]), "the other bank"),
        (
            start().op(Br, &[U32(1), Moves(&[])]),
            "where no block starts",
        ),
        (
            start().op(Br, &[To(0), Moves(&[(0, R0)])]),
            "the other bank",
        ),
        (start().op(Print, &[Str(""), Regs(&[40])]), "register 40"),
        (start().op(DiscardRefs, &[Regs(&[0])]), "the other bank"),
        (
            start().op(GlobalLoadI64, &[U32(28), Reg(0)]),
            "names global byte 35",
        ),
        (
            start().op(GlobalLoadRef, &[U32(4), U32(0), Reg(R0)]),
            "names reference global 4",
        ),
        (
            start().op(ConstRefRodata, &[U32(2), Reg(R0)]),
            "names constant 2",
        ),
        (
            start().op(ListAlloc, &[U32(10), Reg(0), Reg(R0)]),
            "names type 10",
        ),
        (
            start().op(ImportResolved, &[U32(0), Reg(0)]),
            "names no import",
        ),
        (start().call(1, &[], &[]), "names function 1"),
        (start().call(IMPORT | 1, &[], &[]), "names import 1"),
        (start().call(0, &[0], &[]), "more arguments"),
        (start().call(0, &[], &[0]), "more results"),
        (start().call(IMPORT, &[], &[]), "a size for each segment"),
        (variadic(&[2], &[0, R0]), "fewer arguments"),
        (variadic(&[1], &[R0, 0]), "the other bank"),
        (main("v_i"), "fewer results"),
        (main("rrrrrrrrr_v"), "arguments do not fit"),
        (main("CiD_v"), "is variadic"),
        (main("x_v"), "unknown signature"),
    ];
    for (function, reason) in cases {
        assert_error(
            Spec::of([function.ret(&[])])
                .import("test.pairs", "CirD_v")
                .load(),
            reason,
        );
    }
    for function in [start(), start().i32(0, 0)] {
        assert_error(
            Spec::of([function]).load(),
            "does not end with a return or a branch",
        );
    }
    assert_error(
        Spec::of([start().op(Br, &[To(1), Moves(&[])]).block()]).load(),
        "where no block starts",
    );
}
