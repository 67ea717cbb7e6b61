//! A function's primitive arguments and results.

use std::fmt;

use crate::text::general::General;
use crate::{ElementType, Tensor};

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

impl From<Scalar> for Tensor {
    /// A tensor of rank 0.
    fn from(scalar: Scalar) -> Self {
        let bytes = match scalar {
            Scalar::I32(value) => value.to_le_bytes().to_vec(),
            Scalar::I64(value) => value.to_le_bytes().to_vec(),
            Scalar::F32(value) => value.to_le_bytes().to_vec(),
            Scalar::F64(value) => value.to_le_bytes().to_vec(),
        };
        Self::new(scalar.scalar_type().element_type(), Vec::new(), bytes)
            .expect("a scalar's bytes are one element of its type")
    }
}

impl ScalarType {
    pub(crate) fn value_from_bits(self, bits: u64) -> Scalar {
        match self {
            Self::I32 => Scalar::I32(bits as i32),
            Self::I64 => Scalar::I64(bits as i64),
            Self::F32 => Scalar::F32(f32::from_bits(bits as u32)),
            Self::F64 => Scalar::F64(f64::from_bits(bits)),
        }
    }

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
        // IREE's tools write a tensor's floats in upper case, but not a primitive's.
        let float = |value| General(value).to_string().to_ascii_lowercase();
        match *self {
            Self::I32(value) => write!(f, "i32={value}"),
            Self::I64(value) => write!(f, "i64={value}"),
            Self::F32(value) => write!(f, "f32={}", float(value.into())),
            Self::F64(value) => write!(f, "f64={}", float(value)),
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.element_type().fmt(f)
    }
}
