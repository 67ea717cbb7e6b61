//! Instances: imports, dependencies, several modules, and their life cycle.

use super::builder::Part::*;
use super::builder::{Function, IMPORT, R0, Spec, function, main};
use super::{Machine, Refusal, TestHost, assert_error, run};
use crate::Value::{I32, I64};
use crate::isa::Opcode::*;
use crate::{Instance, List, Ref};

fn noting(name: &'static str, note: i32) -> Function {
    function(name, "v_v")
        .i32(0, note)
        .call(IMPORT, &[0], &[])
        .ret(&[])
}

fn with_hooks(name: &'static str, note: i32) -> Spec {
    let mut spec =
        Spec::of([noting("__init", note), noting("__deinit", -note)]).import("test.note", "i_v");
    spec.name = name;
    spec
}

#[test]
fn imports_are_linked_by_name_and_signature() {
    let link = |spec: Spec| Machine::new(&[spec]);
    assert_error(
        link(Spec::of([]).import("test.absent", "v_v")),
        "needs the function `test.absent`",
    );
    for spec in [
        Spec::of([]).import("test.log", "iCID_v"),
        Spec::of([]).optional_import("test.log", "iCID_v"),
    ] {
        assert_error(
            link(spec),
            "imports `test.log` as (i32, (i64)...) -> (), but it is provided as (i32, (i32)..., (i64, ref)..., i32) -> (i32)",
        );
    }
}

#[test]
fn dependencies_are_checked() {
    let link =
        |name, version, optional| Machine::new(&[Spec::of([]).dependency(name, version, optional)]);
    assert!(link("test", 7, false).is_ok());
    assert!(link("other", 1, true).is_ok());
    assert_error(
        link("test", 8, false),
        "needs version 8 of `test`, and version 7 is loaded",
    );
    assert_error(link("other", 0, false), "needs module `other`");
}

#[test]
fn a_later_module_calls_an_earlier_one_which_keeps_its_own_globals() {
    let add = function("add", "I_I")
        .op(GlobalLoadI64, &[U32(0), Reg(2)])
        .simple(AddI64, &[0, 2, 0])
        .op(GlobalStoreI64, &[U32(0), Reg(0)])
        .ret(&[0]);
    let mut library = Spec::of([add, main("v_i").i32(0, 1).ret(&[0])]);
    library.name = "library";
    let twice = main("I_II")
        .call(IMPORT, &[0], &[2])
        .call(IMPORT, &[0], &[2])
        .op(GlobalLoadI64, &[U32(0), Reg(4)])
        .ret(&[2, 4]);
    let program = Spec::of([twice])
        .import("library.add", "I_I")
        .dependency("library", 3, false);

    let mut machine = Machine::new(&[library.clone(), program.clone()]).unwrap();
    assert_eq!(machine.call("main", &[I64(5)]).unwrap(), [I64(10), I64(0)]);
    assert_eq!(machine.call("add", &[I64(1)]).unwrap(), [I64(11)]);
    assert_eq!(machine.call("library.main", &[]).unwrap(), [I32(1)]);
    assert_eq!(machine.instance.function("module.add"), None);
    assert_error(
        Machine::new(&[program, library.clone()]),
        "needs module `library`",
    );
    assert_error(
        Machine::new(&[library, Spec::of([]).import("library.add", "i_I")]),
        "provided as (i64) -> (i64)",
    );
}

#[test]
fn initializers_run_in_order_and_finalizers_once_in_reverse() {
    let Machine {
        mut host,
        mut instance,
    } = Machine::new(&[with_hooks("a", 1), with_hooks("b", 2)]).unwrap();
    assert_eq!(host.log, ["1", "2"]);
    let handle = instance.function("a.__init").unwrap();
    instance.shut_down(&mut host).unwrap();
    instance.shut_down(&mut host).unwrap();
    assert_eq!(host.log, ["1", "2", "-2", "-1"]);
    assert_error(
        instance.invoke(&mut host, handle, &[], &mut Vec::new()),
        "was shut down",
    );
}

#[test]
fn a_failed_initializer_finalizes_only_the_modules_before_it() {
    let failing = function("__init", "v_v")
        .i32(0, 9)
        .op(Fail, &[Reg(0), Str("not today")]);
    let failing = Spec::of([failing, noting("__deinit", -2)]).import("test.note", "i_v");
    let mut host = TestHost::default();
    assert_error(
        Instance::new(
            &mut host,
            &[with_hooks("a", 1).load().unwrap(), failing.load().unwrap()],
        ),
        "not today",
    );
    assert_eq!(host.log, ["1", "-1"]);
}

#[test]
fn host_errors_keep_their_type_and_host_mistakes_are_caught() {
    let spec = Spec::of([
        function("refuse", "i_v").call(IMPORT, &[0], &[]).ret(&[]),
        function("forget", "v_v")
            .call(IMPORT | 1, &[], &[0])
            .ret(&[]),
        function("need", "r_v")
            .call(IMPORT | 2, &[R0], &[])
            .ret(&[]),
    ]);
    let spec = spec
        .import("test.refuse", "i_v")
        .import("test.forget_result", "v_i")
        .import("test.need_token", "r_v");
    let mut machine = Machine::new(&[spec]).unwrap();
    let error = machine.call("refuse", &[I32(4)]).unwrap_err();
    assert_eq!(error.location(), Some("module.refuse at offset 0x1"));
    let error = error.into_host::<std::fmt::Error>().unwrap_err();
    assert_eq!(error.to_string(), "test.refuse: refused 4");
    assert_eq!(error.into_host::<Refusal>().unwrap(), Refusal(4));
    assert_error(
        machine.call("forget", &[]),
        "is () -> (i32), but the host returned ()",
    );
    let list = Ref::new(List::new(Vec::new()));
    assert_error(
        machine.call("need", &[list.into()]),
        "test.need_token: expected test.token, found vm.list",
    );
}

#[test]
fn arguments_must_match_the_signature() {
    let function = main("iI_v").ret(&[]);
    assert_error(
        run(&function, &[I32(1)]),
        "`main` is (i32, i64) -> (), but it was given (i32)",
    );
    assert_error(run(&function, &[I32(1), I32(2)]), "it was given (i32, i32)");
}
