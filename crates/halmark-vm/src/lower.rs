//! Turns verified instructions into the fixed-size operations that the interpreter runs.

use std::collections::HashMap;

use crate::container::Definition;
use crate::decode::{Edge, Instruction};
use crate::execute::chain::{self, Link};
use crate::isa::{Callee, Field, Opcode, Register};

/// One operation. The registers that it reads fill `a`, `b`, both halves of `x` and the low half
/// of `y`, as far as needed. Otherwise:
///
/// | Operation | `x` | `y` |
/// |---|---|---|
/// | constant | low bits | high bits |
/// | branch, which copies `b` to `out` | target | the first of its `a` further moves |
/// | conditional branch | target if true | target if false |
/// | branch table | number of cases | index of the default in `targets`; the cases follow |
/// | call | index in `calls` | |
/// | one with a list or text | index in `extras` | type |
/// | any other | global, constant buffer or import | type |
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub(crate) opcode: Opcode,
    pub(crate) out: Register,
    pub(crate) a: Register,
    pub(crate) b: Register,
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) link: Option<Link>,
}

impl Op {
    fn new(opcode: Opcode) -> Self {
        let none = Register::default();
        Self {
            opcode,
            out: none,
            a: none,
            b: none,
            x: 0,
            y: 0,
            link: chain::link(opcode),
        }
    }

    #[inline(always)]
    pub(crate) fn constant(&self) -> u64 {
        u64::from(self.x) | u64::from(self.y) << 32
    }

    /// The register that the instruction reads at `position`.
    #[inline(always)]
    pub(crate) fn read(&self, position: usize) -> Register {
        match position {
            0 => self.a,
            1 => self.b,
            2 => Register(self.x as u16),
            3 => Register((self.x >> 16) as u16),
            _ => Register(self.y as u16),
        }
    }
}

/// A lowered function.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) ops: Vec<Op>,
    /// The bytecode offset of each operation, for errors.
    pub(crate) offsets: Vec<u32>,
    /// The scalar copies that branches make, as source and destination.
    pub(crate) moves: Vec<(u16, u16)>,
    pub(crate) targets: Vec<u32>,
    pub(crate) calls: Vec<CallSite>,
    pub(crate) extras: Vec<Extra>,
}

#[derive(Debug)]
pub(crate) struct CallSite {
    pub(crate) callee: Callee,
    /// What [`Call::site`](crate::Call::site) answers.
    pub(crate) ordinal: u32,
    pub(crate) arguments: Box<[Register]>,
    /// The arguments whose last use this is.
    pub(crate) moved: Box<[Register]>,
    pub(crate) counts: Box<[u16]>,
    pub(crate) results: Box<[Register]>,
}

#[derive(Debug)]
pub(crate) struct Extra {
    pub(crate) registers: Box<[Register]>,
    pub(crate) text: Box<str>,
}

pub(crate) fn function(definition: &Definition, instructions: &[Instruction]) -> Code {
    let mut lowering = Lowering {
        definition,
        code: Code::default(),
        offset: 0,
        // A label is an instruction's index. Those of the stubs that follow come after them.
        labels: vec![0; instructions.len()],
    };
    for (index, instruction) in instructions.iter().enumerate() {
        lowering.labels[index] = lowering.code.ops.len() as u32;
        lowering.offset = instruction.offset;
        lowering.instruction(instruction, index + 1);
    }
    lowering.resolve_labels()
}

/// Numbers the calls of each import through the whole module, in the order of the bytecode.
pub(crate) fn number_sites(definition: &Definition, code: &mut [Code]) {
    let mut families = HashMap::new();
    let family_of = Vec::from_iter(definition.imports.iter().map(|import| {
        let next = families.len();
        let family = Vec::from_iter(import.name.split('.').take(3));
        *families.entry(family).or_insert(next)
    }));
    let mut counts = vec![0; families.len()];
    for site in code.iter_mut().flat_map(|code| &mut code.calls) {
        if let Callee::Import(import) = site.callee {
            site.ordinal = counts[family_of[import]];
            counts[family_of[import]] += 1;
        }
    }
}

struct Lowering<'a> {
    definition: &'a Definition,
    code: Code,
    offset: u32,
    labels: Vec<u32>,
}

impl Lowering<'_> {
    fn instruction(&mut self, instruction: &Instruction, next: usize) {
        let opcode = instruction.opcode;
        let op = self.operation(instruction);
        match (opcode, instruction.edges.as_slice()) {
            (_, []) => self.emit(op),
            (Opcode::CondBr, [if_true, if_false]) => {
                let position = self.code.ops.len();
                self.emit(op);
                let (x, y) = (self.label(if_true), self.label(if_false));
                self.code.ops[position] = Op { x, y, ..op };
            }
            (Opcode::BrTable, edges) => {
                self.emit(Op {
                    x: edges.len() as u32 - 1,
                    y: self.code.targets.len() as u32,
                    ..op
                });
                for edge in edges {
                    let label = self.label(edge);
                    self.code.targets.push(label);
                }
            }
            // A call that may yield just blocks, and then goes on at its target.
            (_, [edge, ..]) if opcode.is_call() => {
                self.emit(op);
                if edge.target != next {
                    self.branch(Opcode::Br, edge);
                }
            }
            (_, [edge, ..]) => self.branch(opcode, edge),
        }
    }

    fn operation(&mut self, instruction: &Instruction) -> Op {
        let opcode = instruction.opcode;
        let read = |position: usize| instruction.reads.get(position).copied().unwrap_or_default();
        let mut op = Op {
            out: instruction.write.unwrap_or_default(),
            a: read(0),
            b: read(1),
            // No instruction needs `x` or `y` for two of these at once.
            x: u32::from(read(2).0) | u32::from(read(3).0) << 16 | instruction.number as u32,
            y: u32::from(read(4).0) | instruction.type_id | (instruction.number >> 32) as u32,
            ..Op::new(opcode)
        };
        let callee = Callee::from_ordinal(instruction.number);
        if opcode.is_call() {
            let signature = self
                .definition
                .signature(callee)
                .expect("the callee was verified");
            op.x = self.code.calls.len() as u32;
            self.code.calls.push(CallSite {
                callee,
                ordinal: 0,
                arguments: instruction.operands.as_slice().into(),
                moved: instruction
                    .operands
                    .iter()
                    .copied()
                    .filter(|register| register.is_move())
                    .collect(),
                counts: signature.tuple_counts(&instruction.sizes).collect(),
                results: instruction.results.as_slice().into(),
            });
        } else if let (Opcode::ImportResolved, Callee::Import(index)) = (opcode, callee) {
            op.x = index as u32;
        } else if opcode
            .fields()
            .iter()
            .any(|field| matches!(field, Field::Each(_) | Field::Operands | Field::Text))
        {
            op.x = self.code.extras.len() as u32;
            self.code.extras.push(Extra {
                registers: instruction.operands.as_slice().into(),
                text: instruction.text.as_str().into(),
            });
        }
        op
    }

    /// A label for `edge`: its target, or a stub that first makes its moves.
    fn label(&mut self, edge: &Edge) -> u32 {
        if edge.moves.is_empty() {
            return edge.target as u32;
        }
        self.labels.push(self.code.ops.len() as u32);
        self.branch(Opcode::Br, edge);
        self.labels.len() as u32 - 1
    }

    fn branch(&mut self, opcode: Opcode, edge: &Edge) {
        let first = self.code.moves.len();
        let mut own_move = None;
        // The two banks are independent, so only the order within each matters.
        for &(source, destination) in &edge.moves {
            if source.is_ref() {
                self.emit(Op {
                    out: destination,
                    a: source,
                    ..Op::new(Opcode::AssignRef)
                });
            } else if own_move.is_none() {
                own_move = Some((source, destination));
            } else {
                self.code.moves.push((source.0, destination.0));
            }
        }
        let count = Register((self.code.moves.len() - first) as u16);
        // With no move to make, it copies the first register onto itself.
        let (b, out) = own_move.unwrap_or_default();
        self.emit(Op {
            out,
            b,
            a: count,
            x: edge.target as u32,
            y: first as u32,
            ..Op::new(opcode)
        });
    }

    fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.offsets.push(self.offset);
    }

    fn resolve_labels(mut self) -> Code {
        let resolve = |label: &mut u32| *label = self.labels[*label as usize];
        for op in &mut self.code.ops {
            match op.opcode {
                Opcode::Br | Opcode::Yield | Opcode::Break | Opcode::CondBreak => {
                    resolve(&mut op.x)
                }
                Opcode::CondBr => {
                    resolve(&mut op.x);
                    resolve(&mut op.y);
                }
                _ => {}
            }
        }
        self.code.targets.iter_mut().for_each(resolve);
        self.code
    }
}
