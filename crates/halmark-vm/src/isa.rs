//! The instruction set: how instructions are encoded, and what the pure ones compute.

mod table;

pub(crate) use table::Opcode;

use crate::{Error, ValueType};

/// Opens each basic block. It is not an instruction.
pub(crate) const BLOCK_MARKER: u8 = 0x79;
/// These open the two-byte opcodes of the f32 and f64 extensions.
pub(crate) const PREFIXES: [u8; 2] = [0xE0, 0xE1];

/// A register operand, as it is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Register(pub(crate) u16);

impl Register {
    const REF: u16 = 0x8000;
    const MOVE: u16 = 0x4000;

    #[inline]
    pub(crate) fn is_ref(self) -> bool {
        self.0 & Self::REF != 0
    }

    /// Whether this is a reference's last use, which empties its register.
    #[inline]
    pub(crate) fn is_move(self) -> bool {
        self.0 >= Self::REF | Self::MOVE
    }

    /// The position among the reference registers.
    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0 & (Self::MOVE - 1))
    }
}

/// One field of an encoded instruction. Numbers are little-endian. A list is aligned to two
/// bytes and opens with its length as a u16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    /// A register that is read.
    Read(ValueType),
    /// The register that is written.
    Write(ValueType),
    /// A constant of four or eight bytes.
    Constant(ValueType),
    /// A u32: a scalar global's byte offset, or a reference global's ordinal.
    Global(ValueType),
    /// A u32: the ordinal of a constant buffer.
    Rodata,
    /// A u32: an ordinal in the type table.
    TypeId,
    /// A u32: the ordinal of a function or, with the top bit set, of an import.
    Callee,
    /// A u16 length, and that many bytes.
    Text,
    /// A list of registers of one type.
    Each(ValueType),
    /// A list of registers whose types depend on the instruction.
    Operands,
    /// A list of the registers that a call writes.
    Results,
    /// A list with a size for each segment of the callee's signature.
    Sizes,
    /// A u32: the offset of a block.
    Target,
    /// A target, and a list of pairs of source and destination registers.
    Edge,
    /// A u16 count, and that many edges.
    Edges,
}

/// What a `Field::Callee` names.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    Function(usize),
    Import(usize),
}

impl Callee {
    pub(crate) fn from_ordinal(ordinal: u64) -> Self {
        const IMPORT: u64 = 1 << 31;
        match ordinal & IMPORT {
            0 => Self::Function(ordinal as usize),
            _ => Self::Import((ordinal & !IMPORT) as usize),
        }
    }
}

impl Opcode {
    #[inline]
    pub(crate) fn writes_scalar(self) -> bool {
        matches!(self.fields().last(), Some(Field::Write(written)) if *written != ValueType::Ref)
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(
            self,
            Self::Call | Self::CallVariadic | Self::CallYieldable | Self::CallVariadicYieldable
        )
    }
}

/// Defines `Opcode` from the table. The names of a pure instruction's operands are in scope in
/// its expression, and their Rust types give its encoding.
macro_rules! opcodes {
    (
        stateful { $($code:literal $name:ident $mnemonic:literal [$($field:expr),*];)* }
        pure { $(
            $pure_code:literal $pure_name:ident $pure_mnemonic:literal
            ($($operand:ident: $operand_type:ty),*) -> $result_type:ty = $value:expr;
        )* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Opcode {
            $($name,)*
            $($pure_name,)*
        }

        impl Opcode {
            /// Every instruction with its code.
            #[cfg(test)]
            pub(crate) const ALL: &[(Self, u16)] = &[$((Self::$name, $code),)* $((Self::$pure_name, $pure_code),)*];

            /// `code` has any prefix in its high byte.
            pub(crate) fn from_code(code: u16) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    $($pure_code => Some(Self::$pure_name),)*
                    _ => None,
                }
            }

            pub(crate) fn mnemonic(self) -> &'static str {
                match self {
                    $(Self::$name => $mnemonic,)*
                    $(Self::$pure_name => $pure_mnemonic,)*
                }
            }

            pub(crate) fn fields(self) -> &'static [Field] {
                match self {
                    $(Self::$name => &[$($field),*],)*
                    $(Self::$pure_name => &[
                        $(Field::Read(<$operand_type>::TYPE),)*
                        Field::Write(<$result_type>::TYPE),
                    ],)*
                }
            }

            /// The result of a pure instruction, or `None` for another. `next` gives the
            /// operands in turn.
            #[inline(always)]
            pub(crate) fn evaluate(self, mut next: impl FnMut() -> u64) -> Result<Option<u64>, Error> {
                match self {
                    $(Self::$pure_name => {
                        $(let $operand = <$operand_type>::from_cell(next());)*
                        Ok(Some(<$result_type>::to_cell($value)))
                    })*
                    _ => Ok(None),
                }
            }

            /// What `S` makes of a pure instruction's formula.
            pub(crate) fn specialize<S: super::Specialize>(self) -> Option<S::Output> {
                match self {
                    $(Self::$pure_name => {
                        struct Own;
                        impl super::Formula for Own {
                            #[inline(always)]
                            #[allow(unused_mut, unused_variables, reason = "some have no operands")]
                            fn evaluate(mut next: impl FnMut() -> u64) -> Result<u64, Error> {
                                $(let $operand = <$operand_type>::from_cell(next());)*
                                Ok(<$result_type>::to_cell($value))
                            }
                        }
                        Some(S::of::<Own>())
                    })*
                    _ => None,
                }
            }
        }
    };
}

use opcodes;

/// One pure instruction, as a type.
pub(crate) trait Formula {
    fn evaluate(next: impl FnMut() -> u64) -> Result<u64, Error>;
}

/// Makes code of its own for each [`Formula`].
pub(crate) trait Specialize {
    type Output;

    fn of<F: Formula>() -> Self::Output;
}

#[inline(always)]
fn divisor<T: PartialEq + Default>(number: T) -> Result<T, Error> {
    if number == T::default() {
        Err(Error::trap("integer division by zero"))
    } else {
        Ok(number)
    }
}

/// The nearest integer, as bits that serve for a signed or an unsigned result of either width.
#[inline]
fn nearest(number: f64) -> u64 {
    let rounded = number.round();
    if rounded < 0.0 {
        rounded as i64 as u64
    } else {
        rounded as u64
    }
}

/// An exponent for `powi`. One that is too large keeps its sign and parity.
#[inline]
fn exponent(number: i64) -> i32 {
    i32::try_from(number).unwrap_or((number.signum() as i32) * (i32::MAX - 1 + (number & 1) as i32))
}
