//! Constant propagation over decoded functions, to describe their calls without running them.
//!
//! Each function is solved to a fixed point over its blocks. A call to another function of the
//! module solves that one for the arguments at hand.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use crate::container::Definition;
use crate::decode::{self, Edge, Instruction};
use crate::instance::INITIALIZER;
use crate::isa::{Callee, Field, Opcode, Register};
use crate::verify::argument_positions;
use crate::{Error, Export, Fact, ImportCall, Limit, Module, Value, ValueType};

pub(crate) fn import_calls<'m>(
    module: &'m Module,
    export: &Export,
) -> Result<Vec<ImportCall<'m>>, Error> {
    let definition = module.definition();
    let functions = definition
        .functions
        .iter()
        .map(|function| decode::function(definition, function));
    let functions = functions.collect::<Result<Vec<_>, _>>()?;
    let mut analysis = Analysis {
        definition,
        functions: &functions,
        active: Vec::new(),
        steps: 0,
    };

    let mut globals = zeroed_globals(&functions);
    if export.name != INITIALIZER {
        if let Some(initializer) = module.export(INITIALIZER) {
            let exit = analysis.function(initializer.function, &[], globals)?.exit;
            globals = exit.map(|exit| exit.globals).unwrap_or_default();
        }
        let entries = module
            .exports()
            .iter()
            .filter(|export| export.name != INITIALIZER);
        forget_mutable(
            &mut globals,
            &functions,
            entries.map(|export| export.function).collect(),
        );
    }
    let parameters: Vec<_> = (0..export.signature.arguments().len())
        .map(|position| Some(Known::Parameter(position)))
        .collect();
    Ok(analysis
        .function(export.function, &parameters, globals)?
        .calls)
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Number(u64),
    Null,
    Parameter(usize),
    Rodata(usize),
}

/// A register or a global, by its position in the scalar or the reference bank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Scalar(usize),
    /// A 64-bit global, at a byte offset.
    Wide(usize),
    Ref(usize),
}

impl From<Register> for Place {
    fn from(register: Register) -> Self {
        if register.is_ref() {
            Self::Ref(register.index())
        } else {
            Self::Scalar(register.0.into())
        }
    }
}

/// What is known of each place. One that is absent is unknown.
type Places = BTreeMap<Place, Known>;

#[derive(Clone, Default)]
struct State {
    registers: Places,
    globals: Places,
}

impl State {
    fn read(&self, register: Register) -> Option<Known> {
        self.registers.get(&register.into()).copied()
    }

    fn number(&self, register: Register) -> Option<u64> {
        match self.read(register)? {
            Known::Number(cell) => Some(cell),
            _ => None,
        }
    }

    fn len(&self) -> usize {
        self.registers.len() + self.globals.len()
    }

    /// Keeps what `other` agrees with, and tells whether anything was lost.
    fn merge(&mut self, other: &Self) -> bool {
        let before = self.len();
        self.registers
            .retain(|place, known| other.registers.get(place) == Some(known));
        self.globals
            .retain(|place, known| other.globals.get(place) == Some(known));
        self.len() < before
    }
}

struct Summary<'m> {
    calls: Vec<ImportCall<'m>>,
    /// The globals on return, with the results as scalar registers from zero on. `None` if the
    /// function never returns.
    exit: Option<State>,
}

/// The progress of solving one function.
#[derive(Default)]
struct Solution<'m> {
    /// The state on entry to each block, by the index of its first instruction.
    blocks: BTreeMap<usize, State>,
    pending: BTreeSet<usize>,
    /// The calls behind each instruction. A later visit knows no more, so it replaces them.
    calls: BTreeMap<usize, Vec<ImportCall<'m>>>,
    exit: Option<State>,
}

impl Solution<'_> {
    fn reach(&mut self, block: usize, state: State) {
        let changed = match self.blocks.entry(block) {
            Entry::Occupied(entry) => entry.into_mut().merge(&state),
            Entry::Vacant(entry) => {
                entry.insert(state);
                true
            }
        };
        if changed {
            self.pending.insert(block);
        }
    }

    fn leave(&mut self, state: State, returned: &[Register]) {
        let results = returned
            .iter()
            .enumerate()
            .filter_map(|(position, &register)| {
                Some((Place::Scalar(position), state.read(register)?))
            });
        let exit = State {
            registers: results.collect(),
            globals: state.globals,
        };
        match &mut self.exit {
            Some(earlier) => drop(earlier.merge(&exit)),
            None => self.exit = Some(exit),
        }
    }
}

struct Analysis<'m, 'a> {
    definition: &'m Definition,
    functions: &'a [Vec<Instruction>],
    /// The functions being solved, outermost first.
    active: Vec<usize>,
    steps: usize,
}

impl<'m> Analysis<'m, '_> {
    fn function(
        &mut self,
        function: usize,
        arguments: &[Option<Known>],
        globals: Places,
    ) -> Result<Summary<'m>, Error> {
        let mut entry = State::default();
        match self
            .active
            .iter()
            .filter(|&&active| active == function)
            .count()
        {
            0 => {
                entry.globals = globals;
                let types = self.definition.functions[function].signature.arguments();
                for ((position, &value_type), &known) in
                    argument_positions(types).zip(types).zip(arguments)
                {
                    let place = if value_type == ValueType::Ref {
                        Place::Ref(position)
                    } else {
                        Place::Scalar(position)
                    };
                    assign(&mut entry.registers, place, known);
                }
            }
            // One pass that assumes nothing stands for all the levels of a recursion.
            1 => {}
            _ => {
                return Ok(Summary {
                    calls: Vec::new(),
                    exit: Some(entry),
                });
            }
        }
        self.active.push(function);
        Limit::AnalysisDepth.check(self.active.len())?;
        let mut solution = Solution::default();
        solution.reach(0, entry);
        while let Some(block) = solution.pending.pop_first() {
            self.block(function, block, &mut solution)?;
        }
        self.active.pop();
        Ok(Summary {
            calls: solution.calls.into_values().flatten().collect(),
            exit: solution.exit,
        })
    }

    fn block(
        &mut self,
        function: usize,
        first: usize,
        solution: &mut Solution<'m>,
    ) -> Result<(), Error> {
        let mut state = solution.blocks[&first].clone();
        for (index, instruction) in self.functions[function].iter().enumerate().skip(first) {
            self.spend(1 + instruction.operands.len() + instruction.results.len())?;
            match instruction.opcode {
                Opcode::Return => {
                    solution.leave(state, &instruction.operands);
                    break;
                }
                Opcode::Fail if state.number(instruction.reads[0]) != Some(0) => break,
                opcode if opcode.is_call() => {
                    let summary = self.call(instruction, &state)?;
                    solution.calls.insert(index, summary.calls);
                    let Some(exit) = summary.exit else { break };
                    state.globals = exit.globals;
                    for (position, &register) in instruction.results.iter().enumerate() {
                        assign(
                            &mut state.registers,
                            register.into(),
                            exit.registers.get(&Place::Scalar(position)).copied(),
                        );
                    }
                }
                _ => step(instruction, &mut state),
            }
            for edge in taken_edges(instruction, &state) {
                self.spend(1 + state.len() + edge.moves.len())?;
                let mut next = state.clone();
                for &(source, destination) in &edge.moves {
                    let known = next.read(source);
                    assign(&mut next.registers, destination.into(), known);
                }
                solution.reach(edge.target, next);
            }
            if !instruction.edges.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn call(&mut self, instruction: &Instruction, state: &State) -> Result<Summary<'m>, Error> {
        // A found call is kept, so it is charged for its memory too.
        self.spend(16 + state.globals.len())?;
        let arguments: Vec<_> = instruction
            .operands
            .iter()
            .map(|&register| state.read(register))
            .collect();
        let globals = state.globals.clone();
        let import = match Callee::from_ordinal(instruction.number) {
            Callee::Function(function) => return self.function(function, &arguments, globals),
            Callee::Import(import) => &self.definition.imports[import],
        };
        let typed = arguments
            .into_iter()
            .zip(import.signature.expand(&instruction.sizes));
        let call = ImportCall {
            import,
            arguments: typed
                .map(|(known, value_type)| self.fact(known, value_type))
                .collect(),
            counts: import
                .signature
                .tuple_counts(&instruction.sizes)
                .map(usize::from)
                .collect(),
        };
        Ok(Summary {
            calls: vec![call],
            exit: Some(State {
                registers: Places::new(),
                globals,
            }),
        })
    }

    fn fact(&self, known: Option<Known>, value_type: ValueType) -> Fact<'m> {
        match known {
            None => Fact::Unknown,
            Some(Known::Null) => Fact::Null,
            Some(Known::Parameter(position)) => Fact::Parameter(position),
            Some(Known::Rodata(ordinal)) => {
                Fact::Bytes(self.definition.bytes(&self.definition.rodata[ordinal]))
            }
            Some(Known::Number(cell)) => match Value::from_cell(value_type, cell) {
                Value::I32(number) => Fact::I32(number),
                Value::I64(number) => Fact::I64(number),
                Value::F32(number) => Fact::F32(number),
                Value::F64(number) => Fact::F64(number),
                Value::Ref(_) => Fact::Unknown,
            },
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps = Limit::AnalysisSteps.check(self.steps + steps)?;
        Ok(())
    }
}

/// Applies an instruction that is neither a call nor a return.
fn step(instruction: &Instruction, state: &mut State) {
    use Opcode::*;

    let reads = &instruction.reads;
    let Some(result) = instruction.write else {
        let stored = reads.first().and_then(|&register| state.read(register));
        if let Some(place) = forget_stored(&mut state.globals, instruction) {
            assign(&mut state.globals, place, stored);
        }
        return;
    };
    let known = match instruction.opcode {
        ConstI32 | ConstI64 | ConstF32 | ConstF64 => Some(Known::Number(instruction.number)),
        ConstRefZero => Some(Known::Null),
        ConstRefRodata => Some(Known::Rodata(instruction.number as usize)),
        AssignRef | CastAnyRef => state.read(reads[0]),
        SelectI32 | SelectI64 | SelectF32 | SelectF64 | SelectRef => match state.number(reads[0]) {
            Some(test) => state.read(reads[if test as u32 != 0 { 1 } else { 2 }]),
            None => state
                .read(reads[1])
                .filter(|&known| state.read(reads[2]) == Some(known)),
        },
        SwitchI32 | SwitchI64 | SwitchF32 | SwitchF64 | SwitchRef => {
            state.number(reads[0]).and_then(|case| {
                state.read(
                    *instruction
                        .operands
                        .get(case as u32 as usize)
                        .unwrap_or(&reads[1]),
                )
            })
        }
        opcode => match global(instruction) {
            Some(place) => state.globals.get(&place).copied(),
            None => reads
                .iter()
                .map(|&register| state.number(register))
                .collect::<Option<Vec<_>>>()
                .and_then(|cells| {
                    let mut cells = cells.into_iter();
                    opcode
                        .evaluate(|| cells.next().unwrap_or(0))
                        .ok()?
                        .map(Known::Number)
                }),
        },
    };
    forget_stored(&mut state.globals, instruction);
    assign(&mut state.registers, result.into(), known);
}

fn taken_edges<'a>(instruction: &'a Instruction, state: &State) -> &'a [Edge] {
    let edges = instruction.edges.as_slice();
    let selector = instruction
        .reads
        .first()
        .and_then(|&register| state.number(register));
    let taken = match (
        instruction.opcode,
        selector.map(|cell| cell as u32 as usize),
    ) {
        (Opcode::CondBr, Some(test)) => usize::from(test == 0),
        (Opcode::BrTable, Some(case)) if case < edges.len() - 1 => case + 1,
        (Opcode::BrTable, Some(_)) => 0,
        _ => return edges,
    };
    &edges[taken..=taken]
}

fn assign(places: &mut Places, place: Place, known: Option<Known>) {
    match known {
        Some(known) => places.insert(place, known),
        None => places.remove(&place),
    };
}

/// The global that a direct load or store names.
fn global(instruction: &Instruction) -> Option<Place> {
    let address = instruction.number as usize;
    match instruction.opcode.fields().first()? {
        Field::Global(ValueType::Ref) => Some(Place::Ref(address)),
        Field::Global(value_type) if value_type.is_wide() => Some(Place::Wide(address)),
        Field::Global(_) => Some(Place::Scalar(address)),
        _ => None,
    }
}

/// Forgets each global that `instruction` may change, and gives the one that it names.
fn forget_stored(globals: &mut Places, instruction: &Instruction) -> Option<Place> {
    use Opcode::*;

    if instruction.write.is_some_and(|result| !result.is_move()) {
        return None;
    }
    let place = global(instruction);
    match (place, instruction.opcode) {
        (Some(place @ Place::Ref(_)), _) => assign(globals, place, None),
        (Some(place @ (Place::Scalar(start) | Place::Wide(start))), _) => {
            let end = start + if place == Place::Wide(start) { 8 } else { 4 };
            for offset in start.saturating_sub(7)..end {
                globals.remove(&Place::Wide(offset));
                if offset + 4 > start {
                    globals.remove(&Place::Scalar(offset));
                }
            }
        }
        (
            None,
            GlobalStoreIndirectRef
            | GlobalLoadIndirectRef
            | GlobalStoreIndirectI32
            | GlobalStoreIndirectI64
            | GlobalStoreIndirectF32
            | GlobalStoreIndirectF64,
        ) => globals.clear(),
        (None, _) => {}
    }
    place
}

fn zeroed_globals(functions: &[Vec<Instruction>]) -> Places {
    let zeroed = |place| {
        (
            place,
            if matches!(place, Place::Ref(_)) {
                Known::Null
            } else {
                Known::Number(0)
            },
        )
    };
    functions
        .iter()
        .flatten()
        .filter_map(global)
        .map(zeroed)
        .collect()
}

/// Forgets the globals that the functions in `pending`, or any that they call, may change.
fn forget_mutable(globals: &mut Places, functions: &[Vec<Instruction>], mut pending: Vec<usize>) {
    let mut seen = vec![false; functions.len()];
    while let Some(function) = pending.pop() {
        if std::mem::replace(&mut seen[function], true) {
            continue;
        }
        for instruction in &functions[function] {
            forget_stored(globals, instruction);
            if instruction.opcode.is_call()
                && let Callee::Function(callee) = Callee::from_ordinal(instruction.number)
            {
                pending.push(callee);
            }
        }
    }
}
