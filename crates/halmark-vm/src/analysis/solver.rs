//! Solves a function to a fixed point over its blocks. A call to another function of the module
//! solves that one for the arguments at hand.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::state::{Known, Place, Places, State, assign};
use super::step::{step, taken_edges};
use crate::container::Definition;
use crate::decode::Instruction;
use crate::isa::{Callee, Opcode, Register};
use crate::verify::argument_positions;
use crate::{Error, Fact, ImportCall, Limit, Value, ValueType};

/// What the analysis of one module has used up.
#[derive(Default)]
pub(super) struct Budget {
    steps: usize,
    /// The size of the calls found, which the caller may keep.
    found: usize,
}

impl Budget {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(steps);
        Limit::AnalysisSteps.check(self.steps).map(drop)
    }
}

pub(super) struct Summary<'m> {
    pub(super) calls: Vec<ImportCall<'m>>,
    /// The globals on return, with the results as scalar registers from zero on. `None` if the
    /// function never returns.
    pub(super) exit: Option<State>,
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
    /// Returns how many more facts the solution holds.
    fn reach(&mut self, block: usize, state: State) -> usize {
        let mut added = 0;
        let changed = match self.blocks.entry(block) {
            Entry::Occupied(entry) => entry.into_mut().merge(&state),
            Entry::Vacant(entry) => {
                added = 1 + entry.insert(state).len();
                true
            }
        };
        if changed {
            self.pending.insert(block);
        }
        added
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

pub(super) struct Solver<'m, 'a> {
    definition: &'m Definition,
    functions: &'a [Vec<Instruction>],
    /// The functions being solved, outermost first.
    active: Vec<usize>,
    /// The facts in their blocks' states.
    held: usize,
    budget: &'a mut Budget,
}

impl<'m, 'a> Solver<'m, 'a> {
    pub(super) fn new(
        definition: &'m Definition,
        functions: &'a [Vec<Instruction>],
        budget: &'a mut Budget,
    ) -> Self {
        Self {
            definition,
            functions,
            active: Vec::new(),
            held: 0,
            budget,
        }
    }

    pub(super) fn function(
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
        let held_by_callers = self.held;
        self.reach(&mut solution, 0, entry)?;
        while let Some(block) = solution.pending.pop_first() {
            self.block(function, block, &mut solution)?;
        }
        self.active.pop();
        self.held = held_by_callers;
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
        self.budget.spend(state.len())?;
        for (index, instruction) in self.functions[function].iter().enumerate().skip(first) {
            let lists = instruction.operands.len() + instruction.results.len();
            self.budget.spend(1 + lists + instruction.sizes.len())?;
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
                self.budget.spend(1 + state.len() + edge.moves.len())?;
                let mut next = state.clone();
                for &(source, destination) in &edge.moves {
                    let known = next.read(source);
                    assign(&mut next.registers, destination.into(), known);
                }
                self.reach(solution, edge.target, next)?;
            }
            if !instruction.edges.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn call(&mut self, instruction: &Instruction, state: &State) -> Result<Summary<'m>, Error> {
        self.budget.spend(16 + state.globals.len())?;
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
        self.budget.found += 2 + arguments.len() + instruction.sizes.len();
        self.check_facts()?;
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

    fn reach(
        &mut self,
        solution: &mut Solution<'m>,
        block: usize,
        state: State,
    ) -> Result<(), Error> {
        self.held += solution.reach(block, state);
        self.check_facts()
    }

    fn check_facts(&self) -> Result<(), Error> {
        Limit::AnalysisFacts
            .check(self.held + self.budget.found)
            .map(drop)
    }
}
