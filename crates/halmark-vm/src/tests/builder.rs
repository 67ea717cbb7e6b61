//! Assembles modules. Callers spell out each field, so the table's layouts are not assumed.

use std::sync::Arc;

use crate::isa::Opcode;
use crate::{Error, Module};

/// Reference registers, and their moving forms.
pub(super) const R0: u16 = 0x8000;
pub(super) const R1: u16 = 0x8001;
pub(super) const R2: u16 = 0x8002;
pub(super) const R3: u16 = 0x8003;
pub(super) const MOVE: u16 = 0x4000;
pub(super) const IMPORT: u32 = 1 << 31;

const TYPES: [&str; 10] = [
    "i8",
    "i16",
    "i32",
    "i64",
    "f32",
    "f64",
    "!vm.opaque",
    "!vm.buffer",
    "!vm.list<?>",
    "!test.token",
];

/// The constants of every module. The first lies inside the FlatBuffer, and the second after it.
pub(super) const RODATA: [&[u8]; 2] = [
    b"inside",
    b"\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e",
];

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// A register, or a count.
    Reg(u16),
    U32(u32),
    U64(u64),
    Ty(&'a str),
    Str(&'a str),
    Regs(&'a [u16]),
    /// A block, by its number.
    To(usize),
    Moves(&'a [(u16, u16)]),
}

#[derive(Clone)]
pub(super) struct Function {
    pub(super) name: &'static str,
    signature: String,
    pub(super) code: Vec<u8>,
    pub(super) registers: (u16, u16),
    blocks: Vec<usize>,
    /// Where a block's offset must be written, and the block's number.
    branches: Vec<(usize, usize)>,
}

/// Starts a function called `main`.
pub(super) fn main(signature: &str) -> Function {
    function("main", signature)
}

pub(super) fn function(name: &'static str, signature: &str) -> Function {
    let signature = format!("0{signature}");
    Function {
        name,
        signature,
        code: Vec::new(),
        registers: (32, 8),
        blocks: Vec::new(),
        branches: Vec::new(),
    }
    .block()
}

impl Function {
    pub(super) fn block(mut self) -> Self {
        self.blocks.push(self.code.len());
        self.code.push(0x79);
        self
    }

    pub(super) fn op(mut self, opcode: Opcode, parts: &[Part<'_>]) -> Self {
        let code = Opcode::ALL
            .iter()
            .find(|entry| entry.0 == opcode)
            .unwrap()
            .1;
        self.code
            .extend(&code.to_be_bytes()[usize::from(code < 0x100)..]);
        for part in parts {
            match *part {
                Part::Reg(word) => self.code.extend(word.to_le_bytes()),
                Part::U32(number) => self.code.extend(number.to_le_bytes()),
                Part::U64(number) => self.code.extend(number.to_le_bytes()),
                Part::Ty(name) => {
                    let id = TYPES.iter().position(|&known| known == name).unwrap();
                    self.code.extend((id as u32).to_le_bytes());
                }
                Part::Str(text) => {
                    self.code.extend((text.len() as u16).to_le_bytes());
                    self.code.extend(text.as_bytes());
                }
                Part::Regs(words) => self.list(words.len(), words.iter().copied()),
                Part::Moves(pairs) => {
                    self.list(pairs.len(), pairs.iter().flat_map(|&(from, to)| [from, to]))
                }
                Part::To(block) => {
                    self.branches.push((self.code.len(), block));
                    self.code.extend([0; 4]);
                }
            }
        }
        self
    }

    /// An instruction whose fields are all registers.
    pub(super) fn simple(self, opcode: Opcode, registers: &[u16]) -> Self {
        self.op(
            opcode,
            &registers
                .iter()
                .map(|&register| Part::Reg(register))
                .collect::<Vec<_>>(),
        )
    }

    pub(super) fn i32(self, register: u16, value: i32) -> Self {
        self.op(
            Opcode::ConstI32,
            &[Part::U32(value as u32), Part::Reg(register)],
        )
    }

    pub(super) fn i64(self, register: u16, value: i64) -> Self {
        self.op(
            Opcode::ConstI64,
            &[Part::U64(value as u64), Part::Reg(register)],
        )
    }

    pub(super) fn call(self, callee: u32, arguments: &[u16], results: &[u16]) -> Self {
        self.op(
            Opcode::Call,
            &[
                Part::U32(callee),
                Part::Regs(arguments),
                Part::Regs(results),
            ],
        )
    }

    pub(super) fn branch_if(self, test: u16, if_true: usize, if_false: usize) -> Self {
        let none = Part::Moves(&[]);
        self.op(
            Opcode::CondBr,
            &[
                Part::Reg(test),
                Part::To(if_true),
                none,
                Part::To(if_false),
                none,
            ],
        )
    }

    pub(super) fn ret(self, registers: &[u16]) -> Self {
        self.op(Opcode::Return, &[Part::Regs(registers)])
    }

    fn list(&mut self, count: usize, words: impl Iterator<Item = u16>) {
        pad(&mut self.code, 2);
        self.code.extend(
            [count as u16]
                .into_iter()
                .chain(words)
                .flat_map(u16::to_le_bytes),
        );
    }

    fn bytecode(&self) -> Vec<u8> {
        let mut code = self.code.clone();
        for &(position, block) in &self.branches {
            patch(&mut code, position, self.blocks[block]);
        }
        code
    }
}

/// A module. It exports every function, and has 32 bytes of globals and four reference globals.
#[derive(Clone)]
pub(super) struct Spec {
    pub(super) name: &'static str,
    pub(super) bytecode_version: u32,
    pub(super) global_bytes: u32,
    /// How many further exports name the first function.
    pub(super) aliases: usize,
    dependencies: Vec<Node>,
    imports: Vec<Node>,
    functions: Vec<Function>,
}

impl Spec {
    pub(super) fn of(functions: impl Into<Vec<Function>>) -> Self {
        Self {
            name: "module",
            bytecode_version: 17 << 16,
            global_bytes: 32,
            aliases: 0,
            dependencies: Vec::new(),
            imports: Vec::new(),
            functions: functions.into(),
        }
    }

    pub(super) fn import(self, name: &str, signature: &str) -> Self {
        self.flagged_import(name, signature, 1)
    }

    pub(super) fn optional_import(self, name: &str, signature: &str) -> Self {
        self.flagged_import(name, signature, 2)
    }

    pub(super) fn dependency(mut self, name: &str, version: u32, optional: bool) -> Self {
        let flags = 1 + u32::from(optional);
        self.dependencies.push(table([
            (0, text(name)),
            (1, Node::U32(version)),
            (2, Node::U32(flags)),
        ]));
        self
    }

    pub(super) fn load(&self) -> Result<Module, Error> {
        Module::new(Arc::new(self.bytes()))
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut file = vec![0; 8];
        file.extend(b"IREE");
        let root = self.root().write(&mut file);
        let length = file.len() - 4;
        patch(&mut file, 0, length);
        patch(&mut file, 4, root - 4);
        pad(&mut file, 64);
        file.extend(RODATA[1]);
        file
    }

    fn flagged_import(mut self, name: &str, signature: &str, flags: u32) -> Self {
        let signature = table([(0, text(&format!("0{signature}")))]);
        self.imports.push(table([
            (0, text(name)),
            (1, signature),
            (2, Node::U32(flags)),
        ]));
        self
    }

    fn root(&self) -> Node {
        let attribute = |key, value| Node::Vector(vec![table([(0, text(key)), (1, text(value))])]);
        let (mut code, mut descriptors, mut exports, mut signatures) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (ordinal, function) in self.functions.iter().enumerate() {
            pad(&mut code, 8);
            descriptors.extend(
                [code.len() as u32, function.code.len() as u32, 0b1111]
                    .map(u32::to_le_bytes)
                    .concat(),
            );
            let (scalars, refs) = function.registers;
            descriptors.extend(
                [0, function.blocks.len() as u16, scalars, refs]
                    .map(u16::to_le_bytes)
                    .concat(),
            );
            code.extend(function.bytecode());
            exports.push(table([
                (0, text(function.name)),
                (1, Node::U32(ordinal as u32)),
            ]));
            signatures.push(table([
                (0, text(&function.signature)),
                (1, attribute("name", function.name)),
            ]));
        }
        let alias = |number| table([(0, text(&format!("alias{number}")))]);
        exports.extend((0..self.aliases).map(alias));
        let embedded = table([(2, Node::Raw(RODATA[0].len(), RODATA[0].to_vec()))]);
        let external = table([(4, Node::U64(RODATA[1].len() as u64))]);
        table([
            (0, text(self.name)),
            (1, Node::U32(3)),
            (2, Node::U32(0b1111)),
            (3, attribute("origin", "builder")),
            (
                4,
                Node::Vector(TYPES.map(|name| table([(0, text(name))])).into()),
            ),
            (5, Node::Vector(self.dependencies.clone())),
            (6, Node::Vector(self.imports.clone())),
            (7, Node::Vector(exports)),
            (8, Node::Vector(signatures)),
            (9, Node::Vector(vec![embedded, external])),
            (
                11,
                table([(0, Node::U32(self.global_bytes)), (1, Node::U32(4))]),
            ),
            (12, Node::Raw(self.functions.len(), descriptors)),
            (13, Node::U32(self.bytecode_version)),
            (14, Node::Raw(code.len(), code)),
        ])
    }
}

/// Part of a FlatBuffer.
#[derive(Clone)]
enum Node {
    U32(u32),
    U64(u64),
    /// A vector of this many inline elements.
    Raw(usize, Vec<u8>),
    Vector(Vec<Node>),
    Table(Vec<(usize, Node)>),
}

fn text(text: &str) -> Node {
    Node::Raw(text.len(), [text.as_bytes(), &[0]].concat())
}

fn table(fields: impl Into<Vec<(usize, Node)>>) -> Node {
    Node::Table(fields.into())
}

impl Node {
    /// Appends the node and then its children, and gives its position.
    fn write(&self, file: &mut Vec<u8>) -> usize {
        pad(file, 8);
        let mut position = file.len();
        let slots: Vec<(usize, &Node)> = match self {
            Self::U32(_) | Self::U64(_) => unreachable!("numbers lie in their table"),
            Self::Raw(count, bytes) => {
                file.extend((*count as u32).to_le_bytes());
                file.extend(bytes);
                Vec::new()
            }
            Self::Vector(elements) => {
                file.resize(position + 4 + 4 * elements.len(), 0);
                patch(file, position, elements.len());
                (position + 4..).step_by(4).zip(elements).collect()
            }
            Self::Table(fields) => {
                // Every field gets eight bytes, so that all of them are aligned.
                let mut vtable = vec![0; 3 + fields.last().unwrap().0];
                (vtable[0], vtable[1]) = (2 * vtable.len(), 8 + 8 * fields.len());
                for (slot, (id, _)) in fields.iter().enumerate() {
                    vtable[2 + id] = 8 + 8 * slot;
                }
                file.extend(
                    vtable
                        .iter()
                        .flat_map(|&entry| (entry as u16).to_le_bytes()),
                );
                pad(file, 8);
                let distance = file.len() - position;
                position = file.len();
                file.resize(position + vtable[1], 0);
                patch(file, position, distance);
                (position + 8..)
                    .step_by(8)
                    .zip(fields.iter().map(|(_, node)| node))
                    .collect()
            }
        };
        for (slot, node) in slots {
            match node {
                Self::U32(number) => patch(file, slot, *number as usize),
                Self::U64(number) => file[slot..slot + 8].copy_from_slice(&number.to_le_bytes()),
                child => {
                    let distance = child.write(file) - slot;
                    patch(file, slot, distance);
                }
            }
        }
        position
    }
}

fn pad(bytes: &mut Vec<u8>, alignment: usize) {
    bytes.resize(bytes.len().next_multiple_of(alignment), 0);
}

fn patch(bytes: &mut [u8], position: usize, value: usize) {
    bytes[position..position + 4].copy_from_slice(&(value as u32).to_le_bytes());
}
