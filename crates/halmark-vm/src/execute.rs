//! The call stack: entering and leaving bytecode functions, without recursion.

pub(crate) mod chain;
mod dispatch;
mod objects;

use dispatch::{Activation, Exit, WINDOW};

use crate::isa::Register;
use crate::link::Linked;
use crate::lower::Code;
use crate::verify::argument_positions;
use crate::{Error, Host, Limit, Ref, Value};

/// The registers of all calls in progress. It is kept between invocations to reuse its memory.
pub(crate) struct Stack {
    /// Always reaches a whole window past the start of the innermost frame.
    scalars: Vec<u64>,
    /// Ends where the innermost frame ends.
    refs: Vec<Ref>,
    callers: Vec<Frame>,
    host_results: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Frame {
    module: usize,
    function: usize,
    /// The operation to run next.
    next: usize,
    scalar_base: usize,
    ref_base: usize,
}

impl Frame {
    fn code<'a>(&self, modules: &'a [Linked]) -> &'a Code {
        &modules[self.module].module.code()[self.function]
    }
}

/// Runs a function, given as a module's index and its ordinal there, on checked arguments.
pub(crate) fn invoke(
    host: &mut dyn Host,
    modules: &mut [Linked],
    stack: &mut Stack,
    (module, function): (usize, usize),
    arguments: &[Value],
    results: &mut Vec<Value>,
) -> Result<(), Error> {
    // A host that panicked has left its frames behind.
    stack.clear();
    let definition = &modules[module].module.definition().functions[function];
    stack.refs.resize(definition.ref_registers, Ref::NULL);
    for (position, argument) in argument_positions(definition.signature.arguments()).zip(arguments)
    {
        match argument {
            Value::Ref(reference) => stack.refs[position] = reference.clone(),
            number => stack.scalars[position] = number.to_cell(),
        }
    }
    let mut frame = Frame {
        module,
        function,
        next: 0,
        scalar_base: 0,
        ref_base: 0,
    };
    let outcome = stack.run(host, modules, &mut frame, results);
    stack.clear();
    outcome.map_err(|error| {
        let offset = frame.code(modules).offsets[frame.next.saturating_sub(1)];
        modules[frame.module]
            .module
            .definition()
            .locate(error, frame.function, offset)
    })
}

impl Stack {
    pub(crate) fn new() -> Self {
        // Zeroed memory costs nothing until it is used, and the slack saves most programs a copy.
        Self {
            scalars: vec![0; WINDOW + 8192],
            refs: Vec::new(),
            callers: Vec::new(),
            host_results: Vec::new(),
        }
    }

    #[inline]
    fn clear(&mut self) {
        self.refs.clear();
        self.callers.clear();
        self.host_results.clear();
    }

    fn run(
        &mut self,
        host: &mut dyn Host,
        modules: &mut [Linked],
        frame: &mut Frame,
        results: &mut Vec<Value>,
    ) -> Result<(), Error> {
        loop {
            let Linked { module, state } = &mut modules[frame.module];
            let mut activation = Activation {
                host: &mut *host,
                module_index: frame.module,
                definition: module.definition(),
                code: &module.code()[frame.function],
                state,
                refs: &mut self.refs[frame.ref_base..],
                host_results: &mut self.host_results,
            };
            let scalars = self.scalars[frame.scalar_base..]
                .first_chunk_mut()
                .expect("entering a frame makes room for its window");
            match activation.resume(scalars, &mut frame.next)? {
                Exit::Call { module, function } => {
                    *frame = self.enter(modules, frame, module, function)?
                }
                Exit::Return => {
                    let code = frame.code(modules);
                    let returned = &code.extras[code.ops[frame.next - 1].x as usize].registers;
                    let Some(caller) = self.callers.pop() else {
                        self.collect(modules, frame, returned, results);
                        return Ok(());
                    };
                    self.leave(modules, frame, returned, &caller);
                    *frame = caller;
                }
            }
        }
    }

    #[inline]
    fn enter(
        &mut self,
        modules: &[Linked],
        caller: &Frame,
        module: usize,
        function: usize,
    ) -> Result<Frame, Error> {
        let definition = |module: usize, function: usize| {
            &modules[module].module.definition().functions[function]
        };
        let callee = definition(module, function);
        let scalar_base =
            caller.scalar_base + definition(caller.module, caller.function).scalar_registers;
        let ref_base = self.refs.len();
        // The calls in progress will be the waiting callers, this caller and the callee.
        Limit::CallDepth.check(self.callers.len() + 2)?;
        Limit::StackRegisters.check(scalar_base + callee.scalar_registers)?;
        if callee.ref_registers > 0 {
            self.refs.resize(
                Limit::StackRegisters.check(ref_base + callee.ref_registers)?,
                Ref::NULL,
            );
        }
        if self.scalars.len() < scalar_base + WINDOW {
            self.scalars.resize(scalar_base + WINDOW, 0);
        }
        let code = caller.code(modules);
        let site = &code.calls[code.ops[caller.next - 1].x as usize];
        for (position, &source) in
            argument_positions(callee.signature.arguments()).zip(&site.arguments)
        {
            if source.is_ref() {
                self.refs[ref_base + position] = consume(&mut self.refs[caller.ref_base..], source);
            } else {
                self.scalars[scalar_base + position] =
                    self.scalars[caller.scalar_base + usize::from(source.0)];
            }
        }
        self.callers.push(*caller);
        Ok(Frame {
            module,
            function,
            next: 0,
            scalar_base,
            ref_base,
        })
    }

    #[inline]
    fn leave(&mut self, modules: &[Linked], callee: &Frame, returned: &[Register], caller: &Frame) {
        let code = caller.code(modules);
        let site = &code.calls[code.ops[caller.next - 1].x as usize];
        for (&source, &destination) in returned.iter().zip(&site.results) {
            if source.is_ref() {
                self.refs[caller.ref_base + destination.index()] =
                    consume(&mut self.refs[callee.ref_base..], source);
            } else {
                self.scalars[caller.scalar_base + usize::from(destination.0)] =
                    self.scalars[callee.scalar_base + usize::from(source.0)];
            }
        }
        self.refs.truncate(callee.ref_base);
    }

    /// Hands the results of the outermost frame to the host.
    #[inline]
    fn collect(
        &mut self,
        modules: &[Linked],
        frame: &Frame,
        returned: &[Register],
        results: &mut Vec<Value>,
    ) {
        let signature =
            &modules[frame.module].module.definition().functions[frame.function].signature;
        for (&source, &value_type) in returned.iter().zip(signature.results()) {
            results.push(if source.is_ref() {
                Value::Ref(consume(&mut self.refs, source))
            } else {
                Value::from_cell(value_type, self.scalars[usize::from(source.0)])
            });
        }
    }
}

/// Reads a reference register, and empties it if the operand is a move.
#[inline]
fn consume(refs: &mut [Ref], register: Register) -> Ref {
    let reference = &mut refs[register.index()];
    if register.is_move() {
        std::mem::take(reference)
    } else {
        reference.clone()
    }
}
