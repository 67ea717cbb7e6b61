//! The instructions that the interpreter's loop leaves out: references, lists, buffers and the
//! rare ones.

use siphasher::sip::SipHasher24;

use super::consume;
use super::dispatch::{Activation, Scalars, get, no_such_global, set};
use crate::isa::{Opcode, Register};
use crate::link::Target;
use crate::list::convert_number;
use crate::lower::Op;
use crate::value::Type;
use crate::{Buffer, Error, ErrorKind, Limit, List, Ref, Value, ValueType};

/// `buffer.hash` is SipHash-2-4 under the key of that algorithm's test vectors.
const HASH_KEY: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

impl Activation<'_> {
    #[inline(never)]
    pub(super) fn execute_stateful(&mut self, scalars: &mut Scalars, op: &Op) -> Result<(), Error> {
        use Opcode::*;

        let result = match op.opcode {
            ConstRefZero => Ref::NULL,
            ConstRefRodata => self.state.rodata[op.x as usize].clone(),
            AssignRef => consume(self.refs, op.a),
            CastAnyRef => self.consume_checked(op, op.a)?,
            GlobalLoadRef => self.load_global_ref(op, op.x)?,
            GlobalLoadIndirectRef => self.load_global_ref(op, get(scalars, op.a))?,
            SelectRef => {
                let choices = [op.b, op.read(2)];
                let chosen =
                    self.refs[choices[usize::from(!get::<bool>(scalars, op.a))].index()].clone();
                self.release_moved(&choices);
                self.type_of(op).check(chosen)?
            }
            SwitchRef => self.consume_checked(op, self.switch_case(scalars, op))?,
            ListAlloc => {
                Limit::ListLength.check(get::<u32>(scalars, op.a))?;
                Ref::new(List::of_type(self.type_of(op).clone()))
            }
            ListGetRef => self.list_get_ref(op, get::<u32>(scalars, op.b) as usize)?,
            BufferAlloc => Ref::new(Buffer::zeroed(get(scalars, op.a))?),
            BufferClone => {
                let (offset, length) = (get(scalars, op.b), get(scalars, op.read(2)));
                Limit::BufferLength.check(length)?;
                Ref::new(Buffer::new(self.buffer(op.a)?.read(
                    offset,
                    length,
                    <[u8]>::to_vec,
                )?))
            }
            _ if op.opcode.writes_scalar() => {
                let cell = self.compute_scalar(scalars, op)?;
                set(scalars, op.out, cell);
                return Ok(());
            }
            _ => return self.apply_effect(scalars, op),
        };
        self.refs[op.out.index()] = result;
        Ok(())
    }

    fn compute_scalar(&self, scalars: &Scalars, op: &Op) -> Result<u64, Error> {
        use Opcode::*;

        let cell = |position| get::<u64>(scalars, op.read(position));
        let list_get = |value_type| {
            let element = self.list(op.a)?.get(get::<u32>(scalars, op.b) as usize)?;
            convert_number(element, value_type).map(|number| number.to_cell())
        };
        Ok(match op.opcode {
            GlobalLoadIndirectI32 | GlobalLoadIndirectF32 => {
                self.load_global::<4>(get(scalars, op.a))?
            }
            GlobalLoadIndirectI64 | GlobalLoadIndirectF64 => {
                self.load_global::<8>(get(scalars, op.a))?
            }
            CmpEqRef => (self.refs[op.a.index()] == self.refs[op.b.index()]).into(),
            CmpNeRef => (self.refs[op.a.index()] != self.refs[op.b.index()]).into(),
            CmpNzRef => (!self.refs[op.a.index()].is_null()).into(),
            SwitchI32 | SwitchI64 | SwitchF32 | SwitchF64 => {
                get(scalars, self.switch_case(scalars, op))
            }
            ImportResolved => (self.state.imports[op.x as usize] != Target::Absent).into(),
            ListSize => self.list(op.a)?.len() as u64,
            ListGetI32 => list_get(ValueType::I32)?,
            ListGetI64 => list_get(ValueType::I64)?,
            ListGetF32 => list_get(ValueType::F32)?,
            ListGetF64 => list_get(ValueType::F64)?,
            BufferLength => self.buffer(op.a)?.len() as u64,
            BufferLoadI8U => self.buffer(op.a)?.load::<1>(cell(1))?,
            BufferLoadI8S => (self.buffer(op.a)?.load::<1>(cell(1))? as i8 as u32).into(),
            BufferLoadI16U => self.buffer(op.a)?.load::<2>(cell(1))?,
            BufferLoadI16S => (self.buffer(op.a)?.load::<2>(cell(1))? as i16 as u32).into(),
            BufferLoadI32 | BufferLoadF32 => self.buffer(op.a)?.load::<4>(cell(1))?,
            BufferLoadI64 | BufferLoadF64 => self.buffer(op.a)?.load::<8>(cell(1))?,
            BufferCompare => {
                let (left, right) = (self.buffer(op.a)?, self.buffer(op.read(2))?);
                left.read(cell(1), cell(4), |left| {
                    right.read(cell(3), cell(4), |right| left == right)
                })??
                .into()
            }
            BufferHash => self.buffer(op.a)?.read(cell(1), cell(2), |bytes| {
                SipHasher24::new_with_key(&HASH_KEY).hash(bytes)
            })?,
            other => unreachable!("the dispatch loop runs {other:?}"),
        })
    }

    fn apply_effect(&mut self, scalars: &Scalars, op: &Op) -> Result<(), Error> {
        use Opcode::*;

        let code = self.code;
        let cell = |position| get::<u64>(scalars, op.read(position));
        let index = || get::<u32>(scalars, op.b) as usize;
        let list_set = |value_type| {
            self.list(op.a)?
                .set(index(), Value::from_cell(value_type, cell(2)))
        };
        match op.opcode {
            GlobalStoreIndirectI32 | GlobalStoreIndirectF32 => {
                self.store_global::<4>(get(scalars, op.a), cell(1))
            }
            GlobalStoreIndirectI64 | GlobalStoreIndirectF64 => {
                self.store_global::<8>(get(scalars, op.a), cell(1))
            }
            GlobalStoreRef => self.store_global_ref(op, op.x, op.a),
            GlobalStoreIndirectRef => self.store_global_ref(op, get(scalars, op.a), op.b),
            DiscardRefs => {
                for register in &code.extras[op.x as usize].registers {
                    self.refs[register.index()] = Ref::NULL;
                }
                Ok(())
            }
            // A capacity is only a hint, so it allocates nothing.
            ListReserve => self
                .list(op.a)
                .and(Limit::ListLength.check(index()))
                .map(drop),
            ListResize => self.list(op.a)?.resize(index()),
            ListSetI32 => list_set(ValueType::I32),
            ListSetI64 => list_set(ValueType::I64),
            ListSetF32 => list_set(ValueType::F32),
            ListSetF64 => list_set(ValueType::F64),
            ListSetRef => {
                let source = op.read(2);
                self.list(op.a)?
                    .set(index(), Value::Ref(self.refs[source.index()].clone()))?;
                self.release_moved(&[source]);
                Ok(())
            }
            BufferCopy => {
                self.buffer(op.a)?
                    .copy_to(cell(1), self.buffer(op.read(2))?, cell(3), cell(4))
            }
            BufferStoreI8 => self.buffer(op.a)?.store::<1>(cell(1), cell(2)),
            BufferStoreI16 => self.buffer(op.a)?.store::<2>(cell(1), cell(2)),
            BufferStoreI32 | BufferStoreF32 => self.buffer(op.a)?.store::<4>(cell(1), cell(2)),
            BufferStoreI64 | BufferStoreF64 => self.buffer(op.a)?.store::<8>(cell(1), cell(2)),
            BufferFillI8 => self.buffer(op.a)?.fill::<1>(cell(1), cell(2), cell(3)),
            BufferFillI16 => self.buffer(op.a)?.fill::<2>(cell(1), cell(2), cell(3)),
            BufferFillI32 | BufferFillF32 => {
                self.buffer(op.a)?.fill::<4>(cell(1), cell(2), cell(3))
            }
            BufferFillI64 | BufferFillF64 => {
                self.buffer(op.a)?.fill::<8>(cell(1), cell(2), cell(3))
            }
            Fail => match get(scalars, op.a) {
                0 => Ok(()),
                status => Err(ErrorKind::Failed {
                    code: status,
                    message: code.extras[op.x as usize].text.to_string(),
                }
                .into()),
            },
            Print | Trace => {
                self.report(scalars, op);
                Ok(())
            }
            other => unreachable!("the dispatch loop runs {other:?}"),
        }
    }

    fn report(&mut self, scalars: &Scalars, op: &Op) {
        let extra = &self.code.extras[op.x as usize];
        self.host_results
            .extend(extra.registers.iter().map(|&register| {
                if register.is_ref() {
                    Value::Ref(self.refs[register.index()].clone())
                } else {
                    Value::I64(get(scalars, register))
                }
            }));
        match op.opcode {
            Opcode::Print => self.host.print(&extra.text, self.host_results),
            _ => self.host.trace(&extra.text, self.host_results),
        }
        self.host_results.clear();
        self.release_moved(&extra.registers);
    }

    fn switch_case(&self, scalars: &Scalars, op: &Op) -> Register {
        let cases = &self.code.extras[op.x as usize].registers;
        cases
            .get(get::<u32>(scalars, op.a) as usize)
            .copied()
            .unwrap_or(op.b)
    }

    /// A move flag on the result empties the global.
    fn load_global_ref(&mut self, op: &Op, ordinal: u32) -> Result<Ref, Error> {
        let global = self.global_ref(ordinal)?;
        let reference = if op.out.is_move() {
            std::mem::take(global)
        } else {
            global.clone()
        };
        self.type_of(op).check(reference)
    }

    fn store_global_ref(&mut self, op: &Op, ordinal: u32, source: Register) -> Result<(), Error> {
        *self.global_ref(ordinal)? = self.consume_checked(op, source)?;
        Ok(())
    }

    fn global_ref(&mut self, ordinal: u32) -> Result<&mut Ref, Error> {
        self.state
            .global_refs
            .get_mut(ordinal as usize)
            .ok_or_else(|| no_such_global(ordinal))
    }

    /// An object of another type reads as null. A move flag on the result empties the element.
    fn list_get_ref(&self, op: &Op, index: usize) -> Result<Ref, Error> {
        let list = self.list(op.a)?;
        let reference = match list.get(index)? {
            Value::Ref(reference) => reference,
            number => {
                return Err(Error::wrong_type(
                    self.type_of(op).name(),
                    number.value_type().name(),
                ));
            }
        };
        if op.out.is_move() {
            list.set(index, Value::Ref(Ref::NULL))?;
        }
        Ok(if self.type_of(op).admits(&reference) {
            reference
        } else {
            Ref::NULL
        })
    }

    fn consume_checked(&mut self, op: &Op, source: Register) -> Result<Ref, Error> {
        let reference = consume(self.refs, source);
        self.type_of(op).check(reference)
    }

    fn release_moved(&mut self, registers: &[Register]) {
        for register in registers.iter().filter(|register| register.is_move()) {
            self.refs[register.index()] = Ref::NULL;
        }
    }

    fn type_of(&self, op: &Op) -> &Type {
        &self.definition.types[op.y as usize]
    }

    fn list(&self, register: Register) -> Result<&List, Error> {
        self.refs[register.index()].get()
    }

    fn buffer(&self, register: Register) -> Result<&Buffer, Error> {
        self.refs[register.index()].get()
    }
}
