//! Reads numbers with either decimal mark, and never guesses which a file uses.

use std::borrow::Cow;

use halmark_text::quoted;

/// What a file has shown of how it writes numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Style {
    decimal_point: bool,
    decimal_comma: bool,
    /// Whether it sets thousands apart with the other mark.
    groups: bool,
}

/// The punctuation of one number.
#[derive(Clone, Copy)]
enum Marks {
    None,
    /// `1,234` or `1.234`.
    Ambiguous(char),
    /// `1,5` or `1.234,5`.
    Fraction {
        decimal: char,
        grouped: bool,
    },
    /// `1.234.567`.
    GroupedWhole {
        decimal: char,
    },
}

impl Style {
    pub(super) fn has_decimal_commas(self) -> bool {
        self.decimal_comma
    }

    /// Takes the point for the decimal mark, unless the file has shown a comma to be.
    pub(super) fn presume_point(&mut self) {
        self.decimal_point |= !self.decimal_comma;
    }

    pub(super) fn learn_from(&mut self, cell: &str) {
        if let Some(marks) = marks(&without_spacing(cell)) {
            self.learn(marks);
        }
    }

    fn learn(&mut self, marks: Marks) {
        let (decimal, grouped) = match marks {
            Marks::None | Marks::Ambiguous(_) => return,
            Marks::Fraction { decimal, grouped } => (decimal, grouped),
            Marks::GroupedWhole { decimal } => (decimal, true),
        };
        self.decimal_point |= decimal == '.';
        self.decimal_comma |= decimal == ',';
        self.groups |= grouped;
    }

    /// The decimal mark, if the file has shown exactly one.
    fn decimal(self) -> Option<char> {
        match (self.decimal_point, self.decimal_comma) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            _ => None,
        }
    }

    /// The value of a short run of digits with at most the file's decimal mark, as most cells are.
    ///
    /// A profile is mostly such cells, and `str::parse` would take three times as long over them.
    #[inline(always)]
    pub(super) fn read_simple(self, cell: &str) -> Option<f64> {
        // Up to 15 digits and their power of ten are exact, so the one division rounds correctly.
        const POWERS: [f64; 15] = [
            1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
        ];
        if !(1..=POWERS.len()).contains(&cell.len()) {
            return None;
        }
        let (mut digits, mut decimals) = (0_i64, 0);
        for (index, byte) in cell.bytes().enumerate() {
            if byte.is_ascii_digit() {
                digits = digits * 10 + i64::from(byte - b'0');
            } else if decimals == 0 && index + 1 < cell.len() && self.decimal() == Some(byte.into())
            {
                decimals = cell.len() - index - 1;
            } else {
                return None;
            }
        }
        Some(digits as f64 / POWERS[decimals])
    }

    /// A cell with a decimal point and no thousands marks. Words such as `N/A` stay as they are.
    pub(super) fn plain<'a>(&mut self, cell: &'a str) -> Result<Cow<'a, str>, String> {
        let is_word = !cell.contains(char::is_numeric) || cell.trim_start().starts_with('#');
        if is_word {
            return Ok(cell.into());
        }
        let number = without_spacing(cell);
        let Some(marks) = marks(&number) else {
            let cell = quoted(cell);
            return Err(format!(
                "{cell} is not a number; write it without a unit, or leave the cell empty"
            ));
        };
        let before = self.decimal();
        self.learn(marks);
        // Earlier numbers were read by the mark that this one contradicts.
        let is_contradiction = before.is_some() && self.decimal().is_none();
        let decimal = match marks {
            _ if is_contradiction => None,
            Marks::None => Some('.'),
            Marks::Fraction { decimal, .. } => Some(decimal),
            Marks::GroupedWhole { .. } => self.decimal(),
            Marks::Ambiguous(mark) => self.decimal().filter(|&known| known == mark || self.groups),
        };
        let Some(decimal) = decimal else {
            return Err(format!(
                "{} leaves it unclear whether this file's decimal mark is a point or a comma; \
                 save the file with commas between cells, decimal points and no thousands marks",
                quoted(cell)
            ));
        };
        let plain = number.replace(other(decimal), "").replace(decimal, ".");
        Ok(if plain == cell.trim() {
            cell.into()
        } else {
            plain.into()
        })
    }
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// A cell without the spaces around it, or those and the apostrophes that set thousands apart.
fn without_spacing(cell: &str) -> Cow<'_, str> {
    let is_spacing = |c: char| c.is_whitespace() || c == '\'' || c == '’';
    let cell = cell.trim_matches(is_spacing);
    let whole = cell.split(['.', ',']).next().unwrap_or_default();
    let unsigned = whole.trim_start_matches(['+', '-']);
    if whole.contains(is_spacing) && is_grouped(unsigned.split(is_spacing)) {
        (whole.replace(is_spacing, "") + &cell[whole.len()..]).into()
    } else {
        cell.into()
    }
}

/// The punctuation of `number`, or nothing if it is not one.
fn marks(number: &str) -> Option<Marks> {
    let (mantissa, exponent) = match unsigned(number).split_once(['e', 'E']) {
        Some((mantissa, exponent)) if is_digits(unsigned(exponent)) => (mantissa, true),
        Some(_) => return None,
        None => (unsigned(number), false),
    };
    let Some(last) = mantissa.rfind(['.', ',']) else {
        return is_digits(mantissa).then_some(Marks::None);
    };
    let mark = char::from(mantissa.as_bytes()[last]);
    let (whole, fraction) = (&mantissa[..last], &mantissa[last + 1..]);
    if !exponent && is_grouped(mantissa.split(mark)) {
        let decimal = other(mark);
        return Some(match whole.contains(mark) {
            true => Marks::GroupedWhole { decimal },
            false => Marks::Ambiguous(mark),
        });
    }
    let grouped = whole.contains(other(mark));
    let is_number = match (whole, fraction) {
        ("", digits) | (digits, "") => is_digits(digits),
        _ if grouped => is_grouped(whole.split(other(mark))) && is_digits(fraction),
        _ => is_digits(whole) && is_digits(fraction),
    };
    is_number.then_some(Marks::Fraction {
        decimal: mark,
        grouped,
    })
}

fn unsigned(number: &str) -> &str {
    number.strip_prefix(['+', '-']).unwrap_or(number)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_grouped<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let leads = |first: &str| is_digits(first) && first.len() <= 3 && !first.starts_with('0');
    groups.next().is_some_and(leads) && groups.all(|group| is_digits(group) && group.len() == 3)
}
