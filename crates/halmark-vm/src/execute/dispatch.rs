//! The interpreter's loop: scalar globals, calls, and whatever a chain stopped at.

use std::ops::Range;

use super::chain;
use crate::container::Definition;
use crate::isa::{Callee, Opcode, Register};
use crate::link::{State, Target};
use crate::lower::{CallSite, Code, Op};
use crate::value::Scalar;
use crate::{Call, Error, ErrorKind, Host, Import, Ref, Value, ValueType};

/// A frame sees this many scalar registers, so that a `u16` indexes them with no bounds check.
pub(super) const WINDOW: usize = 1 << u16::BITS;

pub(crate) type Scalars = [u64; WINDOW];

#[inline(always)]
pub(super) fn get<T: Scalar>(scalars: &Scalars, register: Register) -> T {
    T::from_cell(scalars[usize::from(register.0)])
}

#[inline(always)]
pub(super) fn set(scalars: &mut Scalars, register: Register, value: impl Scalar) {
    scalars[usize::from(register.0)] = value.to_cell();
}

/// What a running function can reach, besides its scalar registers.
pub(super) struct Activation<'a> {
    pub(super) host: &'a mut dyn Host,
    pub(super) module_index: usize,
    pub(super) definition: &'a Definition,
    pub(super) code: &'a Code,
    pub(super) state: &'a mut State,
    pub(super) refs: &'a mut [Ref],
    pub(super) host_results: &'a mut Vec<Value>,
}

/// Why a function stopped running.
pub(super) enum Exit {
    Call { module: usize, function: usize },
    Return,
}

impl Activation<'_> {
    /// Runs from operation `next` until the frame changes, and leaves `next` just past the last
    /// operation that it started.
    #[inline(always)]
    pub(super) fn resume(
        &mut self,
        scalars: &mut Scalars,
        next: &mut usize,
    ) -> Result<Exit, Error> {
        // A local copy can stay in a machine register.
        let mut position = *next;
        let exit = self.dispatch(scalars, &mut position);
        *next = position;
        exit
    }

    #[inline(always)]
    fn dispatch(&mut self, scalars: &mut Scalars, next: &mut usize) -> Result<Exit, Error> {
        use Opcode::*;

        let code = self.code;
        let ops = code.ops.as_slice();
        loop {
            if ops.get(*next).is_some_and(|it| it.link.is_some()) {
                *next = chain::run(code, self.refs, scalars, *next);
            }
            let Some(op) = ops.get(*next) else {
                return Err(Error::trap("the function ended without a return"));
            };
            *next += 1;
            #[cfg(test)]
            crate::tests::observe(op.opcode)?;
            match op.opcode {
                ConstI32 | ConstI64 | ConstF32 | ConstF64 => set(scalars, op.out, op.constant()),
                Br | Yield | Break | CondBreak => *next = jump(op, code, scalars),
                CondBr => *next = branch_target(op, scalars),
                BrTable => {
                    let case: u32 = get(scalars, op.a);
                    let entry = if case < op.x { case + 1 } else { 0 };
                    *next = code.targets[(op.y + entry) as usize] as usize;
                }
                Call | CallVariadic | CallYieldable | CallVariadicYieldable => {
                    let site = &code.calls[op.x as usize];
                    match site.callee {
                        Callee::Function(function) => {
                            return Ok(Exit::Call {
                                module: self.module_index,
                                function,
                            });
                        }
                        Callee::Import(import) => match self.state.imports[import] {
                            Target::Host(index) => self.call_host(scalars, site, import, index)?,
                            Target::Bytecode { module, function } => {
                                return Ok(Exit::Call { module, function });
                            }
                            Target::Absent => return Err(self.absent(import)),
                        },
                    }
                }
                Return => return Ok(Exit::Return),
                GlobalLoadI32 | GlobalLoadF32 => set(scalars, op.out, self.load_global::<4>(op.x)?),
                GlobalLoadI64 | GlobalLoadF64 => set(scalars, op.out, self.load_global::<8>(op.x)?),
                GlobalStoreI32 | GlobalStoreF32 => {
                    self.store_global::<4>(op.x, get(scalars, op.a))?
                }
                GlobalStoreI64 | GlobalStoreF64 => {
                    self.store_global::<8>(op.x, get(scalars, op.a))?
                }
                _ if op.link.is_some()
                    && let Some(cell) = evaluate(op, scalars)? =>
                {
                    set(scalars, op.out, cell)
                }
                _ => self.execute_stateful(scalars, op)?,
            }
        }
    }

    #[inline(never)]
    fn call_host(
        &mut self,
        scalars: &mut Scalars,
        site: &CallSite,
        import: usize,
        index: u32,
    ) -> Result<(), Error> {
        let import = &self.definition.imports[import];
        let mut call = Call {
            site: site.ordinal,
            arguments: site.arguments.iter(),
            counts: site.counts.iter(),
            scalars,
            refs: self.refs,
            results: self.host_results,
        };
        self.host
            .call(index, &mut call)
            .map_err(|error| ErrorKind::Host {
                import: import.name.clone(),
                error,
            })?;
        let expected = import.signature.results();
        let fits = |(value, &value_type): (&Value, &ValueType)| value.value_type() == value_type;
        if self.host_results.len() != expected.len()
            || !self.host_results.iter().zip(expected).all(fits)
        {
            return Err(wrong_results(import, self.host_results));
        }
        for register in &site.moved {
            self.refs[register.index()] = Ref::NULL;
        }
        for &register in site.results.iter().rev() {
            let Some(value) = self.host_results.pop() else {
                break;
            };
            match value {
                Value::Ref(reference) => self.refs[register.index()] = reference,
                number => set(scalars, register, number.to_cell()),
            }
        }
        Ok(())
    }

    #[cold]
    fn absent(&self, import: usize) -> Error {
        ErrorKind::MissingImport {
            name: self.definition.imports[import].name.clone(),
        }
        .into()
    }

    #[inline]
    pub(super) fn load_global<const SIZE: usize>(&self, offset: u32) -> Result<u64, Error> {
        let mut cell = [0; 8];
        cell[..SIZE].copy_from_slice(&self.state.global_bytes[self.global_range(offset, SIZE)?]);
        Ok(u64::from_le_bytes(cell))
    }

    #[inline]
    pub(super) fn store_global<const SIZE: usize>(
        &mut self,
        offset: u32,
        cell: u64,
    ) -> Result<(), Error> {
        let range = self.global_range(offset, SIZE)?;
        self.state.global_bytes[range].copy_from_slice(&cell.to_le_bytes()[..SIZE]);
        Ok(())
    }

    #[inline]
    fn global_range(&self, offset: u32, size: usize) -> Result<Range<usize>, Error> {
        let start = offset as usize;
        match start.checked_add(size) {
            Some(end) if end <= self.state.global_bytes.len() => Ok(start..end),
            _ => Err(no_such_global(offset)),
        }
    }
}

/// Makes a branch's moves, and returns its target.
#[inline(always)]
pub(super) fn jump(op: &Op, code: &Code, scalars: &mut Scalars) -> usize {
    scalars[usize::from(op.out.0)] = scalars[usize::from(op.b.0)];
    if op.a.0 != 0 {
        make_moves(&code.moves[op.y as usize..][..op.a.0.into()], scalars);
    }
    op.x as usize
}

#[inline(always)]
pub(super) fn branch_target(op: &Op, scalars: &Scalars) -> usize {
    if get(scalars, op.a) {
        op.x as usize
    } else {
        // Keeps this a predicted branch. A conditional move would make the next fetch wait for
        // the condition.
        std::hint::cold_path();
        op.y as usize
    }
}

/// It is not inlined, since it would take registers that the interpreter's loop needs.
#[inline(never)]
fn make_moves(moves: &[(u16, u16)], scalars: &mut Scalars) {
    for &(source, destination) in moves {
        scalars[usize::from(destination)] = scalars[usize::from(source)];
    }
}

#[cold]
fn wrong_results(import: &Import, results: &[Value]) -> Error {
    Error::invalid_call(format_args!(
        "`{}` is {}, but the host returned ({})",
        import.name,
        import.signature,
        crate::signature::type_list(results.iter().map(Value::value_type))
    ))
}

#[cold]
pub(super) fn no_such_global(address: u32) -> Error {
    Error::trap(format_args!("there is no global at {address}"))
}

#[inline(never)]
fn evaluate(op: &Op, scalars: &Scalars) -> Result<Option<u64>, Error> {
    let mut position = 0;
    op.opcode.evaluate(
        #[inline(always)]
        || {
            position += 1;
            get(scalars, op.read(position - 1))
        },
    )
}
