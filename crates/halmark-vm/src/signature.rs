//! Function signatures, and the calling-convention strings that spell them.

use std::fmt;
use std::ops::Range;

use crate::ValueType;

/// The argument and result types of a function.
///
/// Modules spell one as `arguments_results`, with a letter per value: `i` and `I` for integers
/// of 32 and 64 bits, `f` and `F` for floats, `r` for a reference and `v` for nothing. `C` and
/// `D` enclose a tuple that a call repeats any number of times. So `rCID_v` is
/// `(ref, (i64)...) -> ()`. A leading `0`, the version of this notation, is optional.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    arguments: Vec<ValueType>,
    /// The parts of `arguments` that repeat.
    tuples: Vec<Range<usize>>,
    results: Vec<ValueType>,
}

impl Signature {
    /// The argument types. A repeated tuple, which only an import can have, is listed once.
    #[inline]
    pub fn arguments(&self) -> &[ValueType] {
        &self.arguments
    }

    /// The result types.
    #[inline]
    pub fn results(&self) -> &[ValueType] {
        &self.results
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('0').unwrap_or(text);
        let (arguments, results) = text.split_once('_').unwrap_or((text, ""));
        let mut signature = Self::default();
        let mut open_tuple = None;
        for letter in arguments.bytes() {
            let position = signature.arguments.len();
            match (letter, open_tuple) {
                (b'v', _) => {}
                (b'C', None) => open_tuple = Some(position),
                (b'D', Some(start)) if start < position => {
                    signature.tuples.push(start..position);
                    open_tuple = None;
                }
                _ => signature.arguments.push(value_type(letter)?),
            }
        }
        signature.results = results
            .bytes()
            .filter(|&letter| letter != b'v')
            .map(value_type)
            .collect::<Option<_>>()?;
        open_tuple.is_none().then_some(signature)
    }

    pub(crate) fn is_variadic(&self) -> bool {
        !self.tuples.is_empty()
    }

    /// Each single argument or tuple in order, and whether it is a tuple.
    pub(crate) fn segments(&self) -> impl Iterator<Item = (&[ValueType], bool)> {
        let mut tuples = self.tuples.iter().peekable();
        let mut position = 0;
        std::iter::from_fn(move || {
            let tuple = tuples.next_if(|tuple| tuple.start == position);
            let range = tuple.cloned().unwrap_or(position..position + 1);
            position = range.end;
            Some((self.arguments.get(range)?, tuple.is_some()))
        })
    }

    /// The type of each argument of a call that has these segment sizes.
    pub(crate) fn expand<'a>(&'a self, sizes: &'a [u16]) -> impl Iterator<Item = ValueType> + 'a {
        self.segments()
            .enumerate()
            .flat_map(|(index, (types, is_tuple))| {
                let repeats = if is_tuple {
                    sizes.get(index).copied().unwrap_or(0)
                } else {
                    1
                };
                std::iter::repeat_n(types, repeats.into())
                    .flatten()
                    .copied()
            })
    }

    /// How often each tuple repeats in a call that has these segment sizes.
    pub(crate) fn tuple_counts<'a>(&'a self, sizes: &'a [u16]) -> impl Iterator<Item = u16> + 'a {
        self.segments()
            .zip(sizes)
            .filter_map(|((_, is_tuple), &size)| is_tuple.then_some(size))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self
            .segments()
            .map(|(types, is_tuple)| {
                let list = type_list(types.iter().copied());
                if is_tuple {
                    format!("({list})...")
                } else {
                    list
                }
            })
            .collect();
        write!(
            f,
            "({}) -> ({})",
            arguments.join(", "),
            type_list(self.results.iter().copied())
        )
    }
}

pub(crate) fn type_list(types: impl Iterator<Item = ValueType>) -> String {
    types.map(ValueType::name).collect::<Vec<_>>().join(", ")
}

fn value_type(letter: u8) -> Option<ValueType> {
    Some(match letter {
        b'i' => ValueType::I32,
        b'I' => ValueType::I64,
        b'f' => ValueType::F32,
        b'F' => ValueType::F64,
        b'r' => ValueType::Ref,
        _ => return None,
    })
}
