//! What can be learned about a module's calls without running it.

use std::fmt;

use crate::Import;

/// A call to an import, found by an [`Analysis`](crate::Analysis).
#[derive(Clone, Debug)]
pub struct ImportCall<'m> {
    pub(crate) import: &'m Import,
    pub(crate) arguments: Vec<Fact<'m>>,
    pub(crate) counts: Vec<usize>,
}

impl<'m> ImportCall<'m> {
    /// The function that is called.
    pub fn import(&self) -> &'m Import {
        self.import
    }

    /// What is known of each argument, with repeated tuples laid out flat.
    pub fn arguments(&self) -> &[Fact<'m>] {
        &self.arguments
    }

    /// How many times each tuple of the signature repeats.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }
}

/// What an argument is, every time that its call is reached.
#[derive(Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Fact<'m> {
    /// It depends on what happens at run time.
    Unknown,
    /// This 32-bit integer.
    I32(i32),
    /// This 64-bit integer.
    I64(i64),
    /// This 32-bit float.
    F32(f32),
    /// This 64-bit float.
    F64(f64),
    /// The null reference.
    Null,
    /// The export's own parameter at this position, counted from zero.
    Parameter(usize),
    /// A constant buffer of the module, with these contents.
    Bytes(&'m [u8]),
}

impl<'m> Fact<'m> {
    /// The value of a known integer of either width.
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::I32(number) => Some(number.into()),
            Self::I64(number) => Some(number),
            _ => None,
        }
    }

    /// The contents of a constant buffer, if they are UTF-8.
    pub fn text(self) -> Option<&'m str> {
        match self {
            Self::Bytes(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }
}

impl fmt::Debug for Fact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("Unknown"),
            Self::I32(number) => write!(f, "I32({number})"),
            Self::I64(number) => write!(f, "I64({number})"),
            Self::F32(number) => write!(f, "F32({number})"),
            Self::F64(number) => write!(f, "F64({number})"),
            Self::Null => f.write_str("Null"),
            Self::Parameter(position) => write!(f, "Parameter({position})"),
            // A constant can be all of a model's weights.
            Self::Bytes(bytes) if bytes.len() > 64 => write!(f, "Bytes({} bytes)", bytes.len()),
            Self::Bytes(bytes) => write!(f, "Bytes(\"{}\")", bytes.escape_ascii()),
        }
    }
}
