//! What one instruction does to what is known.

use super::globals::{forget_stored, global};
use super::state::{Known, State, assign};
use crate::decode::{Edge, Instruction};
use crate::isa::Opcode;

/// Applies an instruction that is neither a call nor a return.
pub(super) fn step(instruction: &Instruction, state: &mut State) {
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

pub(super) fn taken_edges<'a>(instruction: &'a Instruction, state: &State) -> &'a [Edge] {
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
