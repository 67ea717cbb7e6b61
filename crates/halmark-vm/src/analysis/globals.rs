//! Which globals the code names, and which it may change.

use super::state::{Known, Place, Places, assign};
use crate::ValueType;
use crate::decode::Instruction;
use crate::isa::{Callee, Field, Opcode};

/// The global that a direct load or store names.
pub(super) fn global(instruction: &Instruction) -> Option<Place> {
    let address = instruction.number as usize;
    match instruction.opcode.fields().first()? {
        Field::Global(ValueType::Ref) => Some(Place::Ref(address)),
        Field::Global(value_type) if value_type.is_wide() => Some(Place::Wide(address)),
        Field::Global(_) => Some(Place::Scalar(address)),
        _ => None,
    }
}

/// Forgets each global that `instruction` may change, and gives the one that it names.
pub(super) fn forget_stored(globals: &mut Places, instruction: &Instruction) -> Option<Place> {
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

pub(super) fn zeroed_globals(functions: &[Vec<Instruction>]) -> Places {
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
pub(super) fn forget_mutable(
    globals: &mut Places,
    functions: &[Vec<Instruction>],
    mut pending: Vec<usize>,
) {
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
