//! Tests on modules that a small builder assembles, and what they share.

mod analysis;
mod arithmetic;
mod builder;
mod control;
mod linking;
mod loading;
mod mutation;
mod objects;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use builder::{Function, Spec};

use crate::isa::Opcode;
use crate::{Call, Error, Host, HostError, HostFunction, Instance, Object, Ref, Value};

thread_local! {
    static EXECUTED: RefCell<BTreeSet<Opcode>> = const { RefCell::new(BTreeSet::new()) };
    static FUEL: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// The interpreter calls this before each operation. Fuel ends the loops that mutation makes.
pub(crate) fn observe(opcode: Opcode) -> Result<(), Error> {
    EXECUTED.with_borrow_mut(|executed| executed.insert(opcode));
    FUEL.set(
        FUEL.get()
            .checked_sub(1)
            .ok_or_else(|| Error::trap("out of fuel"))?,
    );
    Ok(())
}

#[test]
fn tests_of_results_execute_all_264_instructions() {
    for test in [arithmetic::TESTS, control::TESTS, objects::TESTS].concat() {
        test();
    }
    let executed = EXECUTED.take();
    let missed: Vec<_> = Opcode::ALL
        .iter()
        .filter(|(opcode, _)| !executed.contains(opcode))
        .collect();
    assert!(missed.is_empty(), "never executed: {missed:?}");
    assert_eq!(executed.len(), 264);
}

#[test]
fn errors_and_operations_stay_small() {
    assert_eq!(size_of::<Result<(), Error>>(), size_of::<usize>());
    assert_eq!(size_of::<crate::lower::Op>(), 24);
}

/// An object of the test host's.
struct Token;

impl Object for Token {
    fn type_name() -> &'static str {
        "test.token"
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("refused {0}")]
struct Refusal(i32);

#[derive(Default)]
struct TestHost {
    log: Vec<String>,
}

const HOST_FUNCTIONS: [(&str, &str); 6] = [
    ("test.reverse", "iIfFr_rFfIi"),
    ("test.log", "iCiDCIrDi_i"),
    ("test.refuse", "i_v"),
    ("test.forget_result", "v_i"),
    ("test.note", "i_v"),
    ("test.need_token", "r_v"),
];

impl Host for TestHost {
    fn module_version(&self, name: &str) -> Option<u32> {
        (name == "test").then_some(7)
    }

    fn link(&mut self, name: &str) -> Option<HostFunction> {
        let index = HOST_FUNCTIONS
            .iter()
            .position(|&(known, _)| known == name)?;
        Some(HostFunction::new(index as u32, HOST_FUNCTIONS[index].1))
    }

    fn call(&mut self, index: u32, call: &mut Call<'_>) -> Result<(), HostError> {
        match index {
            0 => {
                let values: [Value; 5] = [
                    call.i32().into(),
                    call.i64().into(),
                    call.f32().into(),
                    call.f64().into(),
                    call.reference().clone().into(),
                ];
                values.into_iter().rev().for_each(|value| call.push(value));
            }
            1 => {
                let first = call.i32();
                let singles: Vec<i32> = (0..call.count()).map(|_| call.i32()).collect();
                let pairs: Vec<(i64, &Ref)> = (0..call.count())
                    .map(|_| (call.i64(), call.reference()))
                    .collect();
                self.log
                    .push(format!("{first} {singles:?} {pairs:?} {}", call.i32()));
                call.push(self.log.len() as i32);
            }
            2 => return Err(Refusal(call.i32()).into()),
            3 => {}
            4 => self.log.push(call.i32().to_string()),
            _ => drop(call.object::<Token>()?),
        }
        Ok(())
    }

    fn print(&mut self, message: &str, operands: &[Value]) {
        self.log.push(format!("print {message} {operands:?}"));
    }

    fn trace(&mut self, event: &str, operands: &[Value]) {
        self.log.push(format!("trace {event} {operands:?}"));
    }
}

/// An instance with its host.
struct Machine {
    host: TestHost,
    instance: Instance,
}

impl Machine {
    fn new(specs: &[Spec]) -> Result<Self, Error> {
        let modules = specs
            .iter()
            .map(Spec::load)
            .collect::<Result<Vec<_>, _>>()?;
        let mut host = TestHost::default();
        let instance = Instance::new(&mut host, &modules)?;
        Ok(Self { host, instance })
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Vec<Value>, Error> {
        let function = self.instance.function(name).unwrap();
        let mut results = vec![Value::I32(-1)];
        self.instance
            .invoke(&mut self.host, function, arguments, &mut results)?;
        Ok(results)
    }
}

/// Runs `function` alone in a module.
fn run(function: &Function, arguments: &[Value]) -> Result<Vec<Value>, Error> {
    Machine::new(&[Spec::of([function.clone()])])?.call("main", arguments)
}

#[track_caller]
fn assert_error<T>(outcome: Result<T, Error>, text: &str) {
    let message = outcome.err().expect("an error").to_string();
    assert!(message.contains(text), "{message:?} lacks {text:?}");
}
