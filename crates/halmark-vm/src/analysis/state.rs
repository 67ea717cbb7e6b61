//! What is known of the registers and the globals at one point in the code.

use std::collections::BTreeMap;

use crate::isa::Register;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Number(u64),
    Null,
    Parameter(usize),
    Rodata(usize),
}

/// A register or a global, by its position in the scalar or the reference bank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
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
pub(super) type Places = BTreeMap<Place, Known>;

#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) registers: Places,
    pub(super) globals: Places,
}

impl State {
    pub(super) fn read(&self, register: Register) -> Option<Known> {
        self.registers.get(&register.into()).copied()
    }

    pub(super) fn number(&self, register: Register) -> Option<u64> {
        match self.read(register)? {
            Known::Number(cell) => Some(cell),
            _ => None,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.registers.len() + self.globals.len()
    }

    /// Keeps what `other` agrees with, and tells whether anything was lost.
    pub(super) fn merge(&mut self, other: &Self) -> bool {
        let before = self.len();
        self.registers
            .retain(|place, known| other.registers.get(place) == Some(known));
        self.globals
            .retain(|place, known| other.globals.get(place) == Some(known));
        self.len() < before
    }
}

pub(super) fn assign(places: &mut Places, place: Place, known: Option<Known>) {
    match known {
        Some(known) => places.insert(place, known),
        None => places.remove(&place),
    };
}
