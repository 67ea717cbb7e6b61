//! The values of overrides, constants and uniform fields, and the WGSL types that hold them.

use halmark_tensor::{ElementType, Tensor};
use naga::ScalarKind;
use std::fmt;

const LARGEST_F16: f64 = 65504.0;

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

    /// Reads a decimal integer, a finite float, `true` or `false`.
    pub fn parse(text: &str) -> Option<Self> {
        let finite = |value: &f64| value.is_finite() && text.contains(['.', 'e', 'E']);
        (text.parse().ok().map(Self::Integer))
            .or_else(|| text.parse().ok().map(Self::Boolean))
            .or_else(|| text.parse().ok().filter(finite).map(Self::Float))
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

/// A WGSL type that holds one number or boolean. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar(pub(crate) naga::Scalar);

impl Scalar {
    /// The type that holds every [`Number::Integer`].
    pub const I64: Self = Self(naga::Scalar::I64);

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self.0.kind, ScalarKind::Float | ScalarKind::AbstractFloat)
    }

    /// The same value as this type holds it, or why it cannot.
    pub fn convert(self, number: Number) -> Result<Number, String> {
        let bits = u32::from(self.0.width) * 8;
        let range = match (self.0.kind, number) {
            (ScalarKind::Bool, Number::Boolean(_)) => return Ok(number),
            (ScalarKind::Bool, Number::Integer(value @ 0..=1)) => {
                return Ok(Number::Boolean(value == 1));
            }
            (ScalarKind::Bool, _) => return Err(format!("{number} is not true or false")),
            (_, Number::Boolean(_)) => {
                return Err(format!("{number} is not a number, as {self} needs"));
            }
            _ if self.is_float() => {
                let value = number.to_f64();
                let largest = match bits {
                    16 => LARGEST_F16,
                    32 => f32::MAX.into(),
                    _ => f64::MAX,
                };
                return match value.abs() <= largest {
                    true => Ok(Number::Float(value)),
                    false => Err(format!("{number} does not fit {self}")),
                };
            }
            (ScalarKind::Uint, _) => 0..=(1i128 << bits) - 1,
            _ => -(1i128 << (bits - 1))..=(1i128 << (bits - 1)) - 1,
        };
        match number {
            Number::Integer(value) if range.contains(&value.into()) => Ok(number),
            Number::Integer(_) => Err(format!(
                "{number} does not fit {self}, which holds {} to {}",
                range.start(),
                range.end()
            )),
            _ => Err(format!("{number} is not an integer, as {self} needs")),
        }
    }

    /// Converts `number` and stores it at the start of `bytes`, which must have room for it.
    pub fn store(self, number: Number, bytes: &mut [u8]) -> Result<(), String> {
        let width = usize::from(self.0.width);
        let bits = match self.convert(number)? {
            Number::Float(value) if width == 2 => {
                let half =
                    Tensor::from(halmark_tensor::Scalar::F64(value)).convert(ElementType::F16);
                bytes[..width].copy_from_slice(half.map_err(|error| error.to_string())?.bytes());
                return Ok(());
            }
            Number::Float(value) if width == 4 => (value as f32).to_bits().into(),
            Number::Float(value) => value.to_bits(),
            Number::Integer(value) => value as u64,
            Number::Boolean(value) => value.into(),
        };
        bytes[..width].copy_from_slice(&bits.to_le_bytes()[..width]);
        Ok(())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = u32::from(self.0.width) * 8;
        match self.0.kind {
            ScalarKind::Sint => write!(f, "i{bits}"),
            ScalarKind::Uint => write!(f, "u{bits}"),
            ScalarKind::Float => write!(f, "f{bits}"),
            ScalarKind::Bool => f.write_str("bool"),
            ScalarKind::AbstractInt => f.write_str("AbstractInt"),
            ScalarKind::AbstractFloat => f.write_str("AbstractFloat"),
        }
    }
}
