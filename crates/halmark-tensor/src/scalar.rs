//! A function's primitive arguments and results.

use std::fmt;

use crate::ElementType;
use crate::text::general::General;

/// A primitive value, passed to or from a function outside any buffer. Displays as `i32=42`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scalar {
    /// A signless 32-bit integer.
    I32(i32),
    /// A signless 64-bit integer.
    I64(i64),
    /// A single-precision float.
    F32(f32),
    /// A double-precision float.
    F64(f64),
}

/// The type of a [`Scalar`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScalarType {
    /// A signless 32-bit integer.
    I32,
    /// A signless 64-bit integer.
    I64,
    /// A single-precision float.
    F32,
    /// A double-precision float.
    F64,
}

impl Scalar {
    /// The value's type.
    pub fn scalar_type(self) -> ScalarType {
        match self {
            Self::I32(_) => ScalarType::I32,
            Self::I64(_) => ScalarType::I64,
            Self::F32(_) => ScalarType::F32,
            Self::F64(_) => ScalarType::F64,
        }
    }
}

impl ScalarType {
    /// The element type of a tensor of such values.
    pub fn element_type(self) -> ElementType {
        match self {
            Self::I32 => ElementType::I32,
            Self::I64 => ElementType::I64,
            Self::F32 => ElementType::F32,
            Self::F64 => ElementType::F64,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=", self.scalar_type())?;
        match *self {
            Self::I32(value) => write!(f, "{value}"),
            Self::I64(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{}", General(value.into())),
            Self::F64(value) => write!(f, "{}", General(value)),
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.element_type().fmt(f)
    }
}
