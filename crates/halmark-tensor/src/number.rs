//! Numbers to and from the bits of an element.

use std::fmt;

use crate::error::failure;
use crate::small_float::SmallFloat;
use crate::text::general::General;
use crate::{ElementType, Error};

/// The exact value of any integer or float element.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{}", General(value)),
        }
    }
}

/// Reads and writes the elements of one integer or real float type.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Codec {
    element_type: ElementType,
    encoding: Encoding,
}

#[derive(Debug, Clone, Copy)]
enum Encoding {
    Integer { min: i128, max: i128 },
    Small(SmallFloat),
    Single,
    Double,
}

impl Codec {
    /// `None` for complex and opaque types.
    pub(crate) fn of(element_type: ElementType) -> Option<Self> {
        let encoding = match element_type {
            ElementType::F32 => Encoding::Single,
            ElementType::F64 => Encoding::Double,
            ElementType::I1 => Encoding::Integer { min: 0, max: 1 },
            _ if element_type.is_integer() && element_type.bit_count() <= 64 => {
                let half = 1i128 << (element_type.bit_count() - 1);
                let unsigned = element_type.is_unsigned();
                let full_range = unsigned || element_type.is_signless();
                Encoding::Integer {
                    min: if unsigned { 0 } else { -half },
                    max: if full_range { 2 * half - 1 } else { half - 1 },
                }
            }
            _ => Encoding::Small(SmallFloat::of(element_type)?),
        };
        Some(Self {
            element_type,
            encoding,
        })
    }

    pub(crate) fn element_type(self) -> ElementType {
        self.element_type
    }

    /// The element at `index`. A signless integer reads as signed.
    pub(crate) fn get(self, bytes: &[u8], index: usize) -> Number {
        self.decode(self.get_bits(bytes, index))
    }

    pub(crate) fn decode(self, bits: u64) -> Number {
        match self.encoding {
            Encoding::Integer { min: 0, .. } => Number::Integer(bits.into()),
            Encoding::Integer { .. } => {
                let unused = 64 - self.element_type.bit_count();
                Number::Integer((((bits << unused) as i64) >> unused).into())
            }
            Encoding::Small(format) => Number::Float(format.decode(bits)),
            Encoding::Single => Number::Float(f32::from_bits(bits as u32).into()),
            Encoding::Double => Number::Float(f64::from_bits(bits)),
        }
    }

    /// The bits of `number`, or `None` if it does not fit. Only float types round.
    pub(crate) fn encode(self, number: Number) -> Option<u64> {
        let float = number.to_f64();
        match self.encoding {
            Encoding::Integer { min, max } => {
                let value = match number {
                    Number::Integer(value) => value,
                    Number::Float(value) => (value.fract() == 0.0).then_some(value as i128)?,
                };
                (min..=max)
                    .contains(&value)
                    .then_some(value as u64 & self.mask())
            }
            Encoding::Small(format) => format.encode(float),
            Encoding::Single => {
                let single = float as f32;
                (single.is_finite() == float.is_finite()).then_some(single.to_bits().into())
            }
            Encoding::Double => Some(float.to_bits()),
        }
    }

    /// The error for a number that [`Self::encode`] refused.
    pub(crate) fn does_not_fit(self, number: impl fmt::Display) -> Error {
        let largest = |value: f64| format!("magnitudes up to {}", General(value));
        let range = match self.encoding {
            Encoding::Integer { min, max } => format!("whole numbers from {min} to {max}"),
            _ if self.element_type == ElementType::F8E8M0FNU => "2^-127 to 2^127".to_owned(),
            Encoding::Small(format) => largest(format.decode(format.largest())),
            Encoding::Single => largest(f32::MAX.into()),
            Encoding::Double => largest(f64::MAX),
        };
        failure!(
            OutOfRange,
            "{number} does not fit {}, which holds {range}",
            self.element_type
        )
    }

    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.element_type.bit_count())
    }

    pub(crate) fn get_bits(self, bytes: &[u8], index: usize) -> u64 {
        let (span, shift) = self.locate(index);
        (load(&bytes[span]) >> shift) as u64 & self.mask()
    }

    pub(crate) fn set_bits(self, bytes: &mut [u8], index: usize, bits: u64) {
        let (span, shift) = self.locate(index);
        let target = &mut bytes[span];
        let neighbours = load(target) & !(u128::from(self.mask()) << shift);
        let window = neighbours | u128::from(bits & self.mask()) << shift;
        target.copy_from_slice(&window.to_le_bytes()[..target.len()]);
    }

    /// The bytes that an element touches, and the bit of the first at which it starts.
    fn locate(self, index: usize) -> (std::ops::Range<usize>, u32) {
        let width = self.element_type.bit_count() as u64;
        let start = index as u64 * width;
        (
            (start / 8) as usize..(start + width).div_ceil(8) as usize,
            (start % 8) as u32,
        )
    }
}

/// Up to 16 little-endian bytes as a number.
pub(crate) fn load(bytes: &[u8]) -> u128 {
    let mut window = [0; 16];
    window[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(window)
}
