//! Splits a function's bytes into instructions, by the fields that the opcode table lists.

use crate::Error;
use crate::container::{Definition, FunctionDefinition};
use crate::isa::{BLOCK_MARKER, Field, Opcode, PREFIXES, Register};

/// A decoded instruction. What its opcode has no field for is empty or zero.
#[derive(Debug)]
pub(crate) struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) offset: u32,
    pub(crate) reads: Vec<Register>,
    pub(crate) write: Option<Register>,
    /// The constant, global, rodata or callee.
    pub(crate) number: u64,
    pub(crate) type_id: u32,
    pub(crate) text: String,
    pub(crate) operands: Vec<Register>,
    pub(crate) results: Vec<Register>,
    pub(crate) sizes: Vec<u16>,
    pub(crate) edges: Vec<Edge>,
}

#[derive(Debug)]
pub(crate) struct Edge {
    /// The index of the instruction that runs next.
    pub(crate) target: usize,
    /// Copies from the first register to the second, made in order.
    pub(crate) moves: Vec<(Register, Register)>,
}

pub(crate) fn function(
    definition: &Definition,
    function: &FunctionDefinition,
) -> Result<Vec<Instruction>, Error> {
    let locate = |error, offset| definition.locate(error, function.ordinal, offset);
    let mut cursor = Cursor {
        code: definition.bytes(&function.bytecode),
        position: 0,
    };
    let mut instructions = Vec::new();
    // Each block's offset, and the index of its first instruction.
    let mut blocks = Vec::new();
    while let Some(&byte) = cursor.code.get(cursor.position) {
        let offset = cursor.position;
        if byte == BLOCK_MARKER {
            blocks.push((offset, instructions.len()));
            cursor.position += 1;
        } else {
            instructions.push(
                cursor
                    .instruction()
                    .map_err(|error| locate(error, offset as u32))?,
            );
        }
    }
    blocks.retain(|&(_, first)| first < instructions.len());
    for instruction in &mut instructions {
        for edge in &mut instruction.edges {
            let block = blocks
                .binary_search_by_key(&edge.target, |&(offset, _)| offset)
                .map_err(|_| {
                    let reason =
                        format_args!("a branch goes to {:#x}, where no block starts", edge.target);
                    locate(Error::malformed(reason), instruction.offset)
                })?;
            edge.target = blocks[block].1;
        }
    }
    Ok(instructions)
}

struct Cursor<'a> {
    code: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    fn instruction(&mut self) -> Result<Instruction, Error> {
        let offset = self.position as u32;
        let code = match self.number(1)? as u8 {
            prefix if PREFIXES.contains(&prefix) => {
                u16::from_be_bytes([prefix, self.number(1)? as u8])
            }
            code => code.into(),
        };
        let opcode = Opcode::from_code(code)
            .ok_or_else(|| Error::malformed(format_args!("unknown opcode {code:#04x}")))?;
        let mut instruction = Instruction {
            opcode,
            offset,
            reads: Vec::new(),
            write: None,
            number: 0,
            type_id: 0,
            text: String::new(),
            operands: Vec::new(),
            results: Vec::new(),
            sizes: Vec::new(),
            edges: Vec::new(),
        };
        for &field in opcode.fields() {
            self.field(field, &mut instruction)?;
        }
        Ok(instruction)
    }

    fn field(&mut self, field: Field, instruction: &mut Instruction) -> Result<(), Error> {
        match field {
            Field::Read(_) => instruction.reads.push(self.register()?),
            Field::Write(_) => instruction.write = Some(self.register()?),
            Field::Constant(value_type) if value_type.is_wide() => {
                instruction.number = self.number(8)?
            }
            Field::Constant(_) | Field::Global(_) | Field::Rodata | Field::Callee => {
                instruction.number = self.number(4)?
            }
            Field::TypeId => instruction.type_id = self.number(4)? as u32,
            Field::Text => {
                let length = self.word()?;
                instruction.text = String::from_utf8_lossy(self.take(length.into())?).into_owned();
            }
            Field::Each(_) | Field::Operands => instruction.operands = self.list(Self::register)?,
            Field::Results => instruction.results = self.list(Self::register)?,
            Field::Sizes => instruction.sizes = self.list(Self::word)?,
            Field::Target => instruction.edges.push(Edge {
                target: self.number(4)? as usize,
                moves: Vec::new(),
            }),
            Field::Edge => instruction.edges.push(self.edge()?),
            Field::Edges => {
                for _ in 0..self.word()? {
                    instruction.edges.push(self.edge()?);
                }
            }
        }
        Ok(())
    }

    /// An edge whose target is still a byte offset.
    fn edge(&mut self) -> Result<Edge, Error> {
        let target = self.number(4)? as usize;
        let moves = self.list(|cursor| Ok((cursor.register()?, cursor.register()?)))?;
        Ok(Edge { target, moves })
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        self.position = self.position.next_multiple_of(2);
        (0..self.word()?).map(|_| item(self)).collect()
    }

    fn register(&mut self) -> Result<Register, Error> {
        self.word().map(Register)
    }

    fn word(&mut self) -> Result<u16, Error> {
        Ok(self.number(2)? as u16)
    }

    fn number(&mut self, size: usize) -> Result<u64, Error> {
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(self.take(size)?);
        Ok(u64::from_le_bytes(bytes))
    }

    fn take(&mut self, size: usize) -> Result<&'a [u8], Error> {
        let bytes = self.code.get(self.position..self.position + size);
        self.position += size;
        bytes.ok_or_else(|| Error::malformed("an instruction runs past the end of its function"))
    }
}
