//! The values of overrides, constants and uniform fields, and the WGSL types that hold them.

use half::f16;
use halmark_tensor::ElementType;
use naga::{Scalar, ScalarKind};
use std::fmt;

/// The value of an override or a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// A whole number.
    Integer(i64),
    /// A finite floating-point number.
    Float(f64),
    /// `true` or `false`.
    Boolean(bool),
}

impl Number {
    /// The nearest `f64`; a boolean is 0 or 1.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
            Self::Boolean(value) => u8::from(value).into(),
        }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let finite = |value: &f64| value.is_finite() && text.contains(['.', 'e', 'E']);
        (text.parse().ok().map(Self::Integer))
            .or_else(|| text.parse().ok().map(Self::Boolean))
            .or_else(|| text.parse().ok().filter(finite).map(Self::Float))
    }

    /// The same value as `scalar` holds it, or why it cannot.
    pub(super) fn convert(self, scalar: Scalar) -> Result<Self, String> {
        let name = scalar_name(scalar);
        let bits = u32::from(scalar.width) * 8;
        let range = match (scalar.kind, self) {
            (ScalarKind::Bool, Self::Boolean(_)) => return Ok(self),
            (ScalarKind::Bool, Self::Integer(value @ 0..=1)) => {
                return Ok(Self::Boolean(value == 1));
            }
            (ScalarKind::Bool, _) => return Err(format!("{self} is not true or false")),
            (_, Self::Boolean(_)) => {
                return Err(format!("{self} is not a number, as {name} needs"));
            }
            (ScalarKind::Float | ScalarKind::AbstractFloat, _) => {
                let value = self.to_f64();
                let largest = match bits {
                    16 => f16::MAX.to_f64(),
                    32 => f32::MAX.into(),
                    _ => f64::MAX,
                };
                return match value.abs() <= largest {
                    true => Ok(Self::Float(value)),
                    false => Err(format!("{self} does not fit {name}")),
                };
            }
            (ScalarKind::Uint, _) => 0..=(1i128 << bits) - 1,
            _ => -(1i128 << (bits - 1))..=(1i128 << (bits - 1)) - 1,
        };
        match self {
            Self::Integer(value) if range.contains(&value.into()) => Ok(self),
            Self::Integer(_) => Err(format!(
                "{self} does not fit {name}, which holds {} to {}",
                range.start(),
                range.end()
            )),
            _ => Err(format!("{self} is not an integer, as {name} needs")),
        }
    }

    /// Stores a converted value in `bytes`, which are as wide as its type.
    pub(super) fn store(self, bytes: &mut [u8]) {
        let bits = match (self, bytes.len()) {
            (Self::Float(value), 2) => f16::from_f64(value).to_bits().into(),
            (Self::Float(value), 4) => (value as f32).to_bits().into(),
            (Self::Float(value), _) => value.to_bits(),
            (Self::Integer(value), _) => value as u64,
            (Self::Boolean(value), _) => value.into(),
        };
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Integer(value)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Boolean(value) => value.fmt(f),
        }
    }
}

pub(super) fn scalar_name(scalar: Scalar) -> String {
    let bits = u32::from(scalar.width) * 8;
    match scalar.kind {
        ScalarKind::Sint => format!("i{bits}"),
        ScalarKind::Uint => format!("u{bits}"),
        ScalarKind::Float => format!("f{bits}"),
        ScalarKind::Bool => "bool".into(),
        ScalarKind::AbstractInt => "AbstractInt".into(),
        ScalarKind::AbstractFloat => "AbstractFloat".into(),
    }
}

pub(super) fn element_type(scalar: Scalar) -> Option<ElementType> {
    scalar_name(scalar).parse().ok()
}
