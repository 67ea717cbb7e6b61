//! Checks decoded instructions against their function and module.
//!
//! After this, every register, global, type, constant and callee that an instruction names
//! exists, and every call and return matches its signature. The later stages rely on that.

use crate::container::{Definition, FunctionDefinition};
use crate::decode::Instruction;
use crate::isa::{Callee, Field, Opcode, Register};
use crate::{Error, ValueType};

pub(crate) fn function(
    definition: &Definition,
    function: &FunctionDefinition,
    instructions: &[Instruction],
) -> Result<(), Error> {
    let verifier = Verifier {
        definition,
        function,
    };
    let reject =
        |reason, offset| definition.locate(Error::malformed(reason), function.ordinal, offset);
    let arguments = function.signature.arguments();
    for (position, &value_type) in argument_positions(arguments).zip(arguments) {
        if !verifier.fits(position, value_type) {
            return Err(reject(
                "the arguments do not fit the registers".to_owned(),
                0,
            ));
        }
    }
    for instruction in instructions {
        verifier.instruction(instruction).map_err(|reason| {
            reject(
                format!("`{}` {reason}", instruction.opcode.mnemonic()),
                instruction.offset,
            )
        })?;
    }
    match instructions.last() {
        Some(last)
            if matches!(last.opcode, Opcode::Return | Opcode::Fail) || !last.edges.is_empty() =>
        {
            Ok(())
        }
        last => Err(reject(
            "the function does not end with a return or a branch".to_owned(),
            last.map_or(0, |last| last.offset),
        )),
    }
}

/// The position, in its bank of registers, at which a function receives each argument.
#[inline]
pub(crate) fn argument_positions(arguments: &[ValueType]) -> impl Iterator<Item = usize> {
    let (mut scalars, mut refs) = (0_usize, 0);
    arguments.iter().map(move |&value_type| {
        let (next, width) = match value_type {
            ValueType::Ref => (&mut refs, 1),
            ValueType::I32 | ValueType::F32 => (&mut scalars, 1),
            ValueType::I64 | ValueType::F64 => {
                scalars += scalars % 2;
                (&mut scalars, 2)
            }
        };
        *next += width;
        *next - width
    })
}

struct Verifier<'a> {
    definition: &'a Definition,
    function: &'a FunctionDefinition,
}

type Verdict = Result<(), String>;

impl Verifier<'_> {
    fn instruction(&self, instruction: &Instruction) -> Verdict {
        let definition = self.definition;
        let number = instruction.number;
        let mut reads = instruction.reads.iter();
        for &field in instruction.opcode.fields() {
            match field {
                Field::Read(value_type) => self.all(reads.next(), value_type)?,
                Field::Write(value_type) => self.all(&instruction.write, value_type)?,
                Field::Each(value_type) => self.all(&instruction.operands, value_type)?,
                Field::Global(ValueType::Ref) => {
                    exists("reference global", number, definition.global_refs)?
                }
                Field::Global(value_type) => {
                    let last_byte = number + if value_type.is_wide() { 7 } else { 3 };
                    exists("global byte", last_byte, definition.global_bytes)?;
                }
                Field::Rodata => exists("constant", number, definition.rodata.len())?,
                Field::TypeId => {
                    exists("type", instruction.type_id.into(), definition.types.len())?
                }
                Field::Callee => match Callee::from_ordinal(number) {
                    Callee::Import(index) => {
                        exists("import", index as u64, definition.imports.len())?
                    }
                    Callee::Function(_) if instruction.opcode == Opcode::ImportResolved => {
                        return Err("names no import".to_owned());
                    }
                    Callee::Function(_) => exists("function", number, definition.functions.len())?,
                },
                Field::Results => self.call(instruction)?,
                Field::Operands if instruction.opcode == Opcode::Return => {
                    self.list(
                        "results",
                        &instruction.operands,
                        self.function.signature.results().iter().copied(),
                    )?;
                }
                Field::Operands => {
                    for &register in &instruction.operands {
                        self.register(register, bank(register))?;
                    }
                }
                Field::Constant(_)
                | Field::Text
                | Field::Sizes
                | Field::Target
                | Field::Edge
                | Field::Edges => {}
            }
        }
        for (source, destination) in instruction.edges.iter().flat_map(|edge| &edge.moves) {
            self.all([source, destination], bank(*source))?;
        }
        Ok(())
    }

    fn call(&self, instruction: &Instruction) -> Verdict {
        let signature = self
            .definition
            .signature(Callee::from_ordinal(instruction.number))
            .ok_or("has no callee")?;
        if signature.is_variadic() && instruction.sizes.len() != signature.segments().count() {
            return Err(format!(
                "does not give a size for each segment of {signature}"
            ));
        }
        self.list(
            "arguments",
            &instruction.operands,
            signature.expand(&instruction.sizes),
        )?;
        self.list(
            "results",
            &instruction.results,
            signature.results().iter().copied(),
        )
    }

    fn list(
        &self,
        what: &str,
        registers: &[Register],
        mut types: impl Iterator<Item = ValueType>,
    ) -> Verdict {
        for &register in registers {
            let value_type = types
                .next()
                .ok_or_else(|| format!("has more {what} than the signature"))?;
            self.register(register, value_type)?;
        }
        match types.next() {
            Some(_) => Err(format!("has fewer {what} than the signature")),
            None => Ok(()),
        }
    }

    fn all<'r>(
        &self,
        registers: impl IntoIterator<Item = &'r Register>,
        value_type: ValueType,
    ) -> Verdict {
        registers
            .into_iter()
            .try_for_each(|&register| self.register(register, value_type))
    }

    fn register(&self, register: Register, value_type: ValueType) -> Verdict {
        let position = if register.is_ref() {
            register.index()
        } else {
            register.0.into()
        };
        if register.is_ref() != (value_type == ValueType::Ref) {
            Err(format!(
                "needs a register of type {value_type}, and names one of the other bank"
            ))
        } else if self.fits(position, value_type) {
            Ok(())
        } else {
            Err(format!(
                "names {value_type} register {position}, which the function does not have"
            ))
        }
    }

    fn fits(&self, position: usize, value_type: ValueType) -> bool {
        match value_type {
            ValueType::Ref => position < self.function.ref_registers,
            _ => position + usize::from(value_type.is_wide()) < self.function.scalar_registers,
        }
    }
}

/// The narrowest type of a register's bank, for lists that carry no types.
fn bank(register: Register) -> ValueType {
    if register.is_ref() {
        ValueType::Ref
    } else {
        ValueType::I32
    }
}

fn exists(what: &str, index: u64, count: usize) -> Verdict {
    if index < count as u64 {
        Ok(())
    } else {
        Err(format!("names {what} {index}, and the module has {count}"))
    }
}
