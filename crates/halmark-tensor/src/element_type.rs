//! The types of a tensor's elements, their names and their numeric codes.

use std::fmt;
use std::str::FromStr;

use halmark_text::quoted;

use crate::Error;
use crate::error::failure;

/// The type of a tensor's elements: a family of numbers and a width.
///
/// The common types are constants, which also work as patterns. The rest (`i2`, `si4`, the opaque
/// `*24`) come from [`FromStr`] or [`ElementType::from_hal_code`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ElementType {
    family: u8,
    bits: u8,
}

/// The top byte of a HAL element type code.
mod family {
    pub(super) const OPAQUE: u8 = 0x00;
    pub(super) const SIGNLESS: u8 = 0x10;
    pub(super) const SIGNED: u8 = 0x11;
    pub(super) const UNSIGNED: u8 = 0x12;
    pub(super) const BOOLEAN: u8 = 0x13;
    pub(super) const IEEE: u8 = 0x21;
    pub(super) const BRAIN: u8 = 0x22;
    pub(super) const COMPLEX: u8 = 0x23;
}

/// Families whose names are a prefix and a width.
const PREFIXES: [(&str, u8); 7] = [
    ("i", family::SIGNLESS),
    ("si", family::SIGNED),
    ("ui", family::UNSIGNED),
    ("f", family::IEEE),
    ("bf", family::BRAIN),
    ("cf", family::COMPLEX),
    ("*", family::OPAQUE),
];

/// Types that have a name of their own.
const NAMES: [(&str, ElementType); 6] = [
    ("i1", ElementType::I1),
    ("f8E5M2", ElementType::F8E5M2),
    ("f8E4M3FN", ElementType::F8E4M3FN),
    ("f8E5M2FNUZ", ElementType::F8E5M2FNUZ),
    ("f8E4M3FNUZ", ElementType::F8E4M3FNUZ),
    ("f8E8M0FNU", ElementType::F8E8M0FNU),
];

/// How NumPy, MLIR and WGSL begin a type's name, and how IREE does.
const OTHER_SPELLINGS: [(&str, &str); 12] = [
    ("bool", "i1"),
    ("half", "f16"),
    ("double", "f64"),
    ("complex<f32>", "cf64"),
    ("complex<f64>", "cf128"),
    ("complex", "cf"),
    ("float8_", "f8"),
    ("float", "f"),
    ("bfloat", "bf"),
    ("int", "i"),
    ("uint", "ui"),
    ("u", "ui"),
];

macro_rules! constants {
    ($($name:ident = $family:expr, $bits:literal, $doc:literal;)+) => {
        $(#[doc = $doc] pub const $name: Self = Self { family: $family, bits: $bits };)+
    };
}

impl ElementType {
    constants! {
        BYTES = family::OPAQUE, 8, "`*8`: bytes to which a [`Structure`](crate::Structure) gives their meaning.";
        I1 = family::BOOLEAN, 8, "A boolean, stored in one byte.";
        I2 = family::SIGNLESS, 2, "A signless 2-bit integer, packed four to a byte.";
        I4 = family::SIGNLESS, 4, "A signless 4-bit integer, packed two to a byte.";
        I8 = family::SIGNLESS, 8, "A signless 8-bit integer.";
        I16 = family::SIGNLESS, 16, "A signless 16-bit integer.";
        I32 = family::SIGNLESS, 32, "A signless 32-bit integer.";
        I64 = family::SIGNLESS, 64, "A signless 64-bit integer.";
        SI8 = family::SIGNED, 8, "A signed 8-bit integer.";
        SI16 = family::SIGNED, 16, "A signed 16-bit integer.";
        SI32 = family::SIGNED, 32, "A signed 32-bit integer.";
        SI64 = family::SIGNED, 64, "A signed 64-bit integer.";
        UI8 = family::UNSIGNED, 8, "An unsigned 8-bit integer.";
        UI16 = family::UNSIGNED, 16, "An unsigned 16-bit integer.";
        UI32 = family::UNSIGNED, 32, "An unsigned 32-bit integer.";
        UI64 = family::UNSIGNED, 64, "An unsigned 64-bit integer.";
        F16 = family::IEEE, 16, "An IEEE 754 half-precision float.";
        F32 = family::IEEE, 32, "An IEEE 754 single-precision float.";
        F64 = family::IEEE, 64, "An IEEE 754 double-precision float.";
        BF16 = family::BRAIN, 16, "The upper half of an `f32`.";
        CF64 = family::COMPLEX, 64, "A complex number: two `f32`, the real part first.";
        CF128 = family::COMPLEX, 128, "A complex number: two `f64`, the real part first.";
        F8E5M2 = 0x24, 8, "An 8-bit float with 5 exponent bits.";
        F8E4M3FN = 0x25, 8, "An 8-bit float with 4 exponent bits and no infinity.";
        F8E5M2FNUZ = 0x26, 8, "An 8-bit float with 5 exponent bits, no infinity and no -0.";
        F8E4M3FNUZ = 0x27, 8, "An 8-bit float with 4 exponent bits, no infinity and no -0.";
        F8E8M0FNU = 0x28, 8, "A power of two in 8 bits, with no sign and no zero.";
    }

    /// The type that IREE's HAL encodes as `code`, or `None` if the code has no width or sets
    /// reserved bits. A family that this crate does not know is kept, and treated as opaque.
    pub fn from_hal_code(code: u32) -> Option<Self> {
        match code.to_be_bytes() {
            [family, 0, 0, bits @ 1..=255] => Some(Self { family, bits }),
            _ => None,
        }
    }

    /// The number that IREE's HAL uses for this type.
    pub fn hal_code(self) -> u32 {
        u32::from_be_bytes([self.family, 0, 0, self.bits])
    }

    /// The bits that one element takes in memory. This is 8 for `i1`.
    pub fn bit_count(self) -> usize {
        usize::from(self.bits)
    }

    /// The bytes that `element_count` elements take, or `None` on overflow.
    ///
    /// Types narrower than a byte are packed, with the first element in the lowest bits.
    pub fn byte_length(self, element_count: usize) -> Option<usize> {
        usize::try_from((element_count as u128 * u128::from(self.bits)).div_ceil(8)).ok()
    }

    /// Whether this is an integer of any signedness, or a boolean.
    pub fn is_integer(self) -> bool {
        (family::SIGNLESS..=family::BOOLEAN).contains(&self.family)
    }

    /// Whether this is a real floating-point type.
    pub fn is_float(self) -> bool {
        self.family & 0xF0 == 0x20 && self.family != family::COMPLEX
    }

    /// Whether the types are the same but for a signedness label, as `i32` and `ui32` are.
    /// A boolean counts as a labelled `i8`, as it does in IREE.
    pub fn is_compatible_with(self, other: Self) -> bool {
        self.without_signedness() == other.without_signedness()
    }

    pub(crate) fn is_opaque(self) -> bool {
        self.family == family::OPAQUE
    }

    pub(crate) fn is_signless(self) -> bool {
        self.family == family::SIGNLESS
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self.family, family::UNSIGNED | family::BOOLEAN)
    }

    /// Whether this is an integer that no processor has, such as `i4` or `i24`.
    pub(crate) fn is_odd_integer(self) -> bool {
        self.is_integer() && self.bits < 64 && !matches!(self.bits, 8 | 16 | 32)
    }

    /// The next type of the same family whose width is 8, 16, 32 or 64 bits.
    pub(crate) fn widened(self) -> Self {
        Self {
            bits: self.bits.clamp(8, 64).next_power_of_two(),
            ..self
        }
    }

    /// The type of a complex number's parts. Any other type is its own.
    pub(crate) fn part_type(self) -> Self {
        match self {
            Self::CF64 => Self::F32,
            Self::CF128 => Self::F64,
            other => other,
        }
    }

    fn without_signedness(self) -> Self {
        match self.family {
            family::SIGNED | family::UNSIGNED | family::BOOLEAN => Self {
                family: family::SIGNLESS,
                ..self
            },
            _ => self,
        }
    }

    /// Reads IREE's spelling, in any case.
    fn from_name(name: &str) -> Option<Self> {
        if let Some((_, named)) = NAMES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            return Some(*named);
        }
        let (prefix, width) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let &(_, family) = PREFIXES.iter().find(|(known, _)| *known == prefix)?;
        // `i01` would be a packed bit, and yet print as the boolean `i1`.
        let bits = width.parse().ok().filter(|_| !width.starts_with('0'))?;
        let exists = match family {
            family::IEEE => matches!(bits, 4 | 6 | 16 | 32 | 64),
            family::BRAIN => bits == 16,
            family::COMPLEX => matches!(bits, 32 | 64 | 128),
            family::OPAQUE => bits > 0,
            _ => (1..=64).contains(&bits),
        };
        exists.then_some(Self { family, bits })
    }
}

impl FromStr for ElementType {
    type Err = Error;

    /// Reads IREE's spelling (`f32`, `ui8`) or NumPy's (`float32`, `uint8`), in any case.
    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase();
        let respelled = || {
            OTHER_SPELLINGS.iter().find_map(|(theirs, ours)| {
                Self::from_name(&format!("{ours}{}", name.strip_prefix(theirs)?))
            })
        };
        Self::from_name(&name).or_else(respelled).ok_or_else(|| {
            failure!(
                Syntax,
                "{} is not an element type; use one such as f32, f16, bf16, i32, i64, ui8 or i1",
                quoted(text)
            )
        })
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, _)) = NAMES.iter().find(|(_, named)| named == self) {
            return f.pad(name);
        }
        let prefix = PREFIXES.iter().find(|(_, family)| *family == self.family);
        f.pad(&format!(
            "{}{}",
            prefix.map_or("*", |(prefix, _)| prefix),
            self.bits
        ))
    }
}

impl fmt::Debug for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
