//! Checks a result against what was expected.

use crate::access::part_count;
use crate::number::Codec;
use crate::text::general::General;
use crate::text::print::{element, element_bytes};
use crate::{ElementType, Scalar, Tensor, Value};
use halmark_text::inert;
use std::cell::LazyCell;

/// About the most elements from which the typical size of a tensor's values is taken.
const SIZE_SAMPLE: usize = 1 << 16;
/// The least magnitude of a mask: the customary 10,000, as `bf16` rounds it.
const MASK_SIZE: f64 = 9984.0;
/// The fewest distinct magnitudes that can widen a tolerance beyond IREE's.
const MIN_DISTINCT: usize = 8;

/// How close a result must be to what was expected. The default is that of IREE's tools.
///
/// A finite float matches if `|actual - expected| <= absolute + relative * |expected|`. NaN
/// matches only NaN, and an infinity only itself. Integers, 8-bit floats and opaque elements must
/// be equal. Complex numbers are compared part by part.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    exact: bool,
    scaled: bool,
    f16: Option<f64>,
    bf16: Option<f64>,
    f32: Option<f64>,
    f64: Option<f64>,
    relative: Option<f64>,
}

/// How a result differs from what was expected. It displays on one line: the first difference, how
/// many there are, the largest errors and the cosine similarity.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Mismatch {
    kind: MismatchKind,
    message: String,
}

/// What differs in a [`Mismatch`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MismatchKind {
    /// The kind of value, its element type or its shape.
    Type,
    /// The values. This is the row-major index of the first that differs.
    Element(usize),
}

impl Mismatch {
    /// What differs.
    pub fn kind(&self) -> MismatchKind {
        self.kind
    }
}

impl Tolerance {
    /// Every bit must be equal, whatever tolerances are set afterwards.
    pub fn exact() -> Self {
        Self {
            exact: true,
            ..Self::default()
        }
    }

    /// For checking one program against another. Unless an absolute tolerance is set for a type,
    /// it follows the type's precision and the typical size of the expected values.
    #[must_use]
    pub fn scaled(self) -> Self {
        Self {
            scaled: true,
            ..self
        }
    }

    /// Sets the absolute tolerance for `f16`. The default is 0.001.
    #[must_use]
    pub fn with_f16(self, absolute: f64) -> Self {
        Self {
            f16: Some(absolute),
            ..self
        }
    }

    /// Sets the absolute tolerance for `bf16`. The default is 0.01.
    #[must_use]
    pub fn with_bf16(self, absolute: f64) -> Self {
        Self {
            bf16: Some(absolute),
            ..self
        }
    }

    /// Sets the absolute tolerance for `f32` and `cf64`. The default is 0.0001.
    #[must_use]
    pub fn with_f32(self, absolute: f64) -> Self {
        Self {
            f32: Some(absolute),
            ..self
        }
    }

    /// Sets the absolute tolerance for `f64` and `cf128`. The default is 0.0001.
    #[must_use]
    pub fn with_f64(self, absolute: f64) -> Self {
        Self {
            f64: Some(absolute),
            ..self
        }
    }

    /// Sets the relative tolerance, which those types share. The default is 0.00001.
    #[must_use]
    pub fn with_relative(self, relative: f64) -> Self {
        Self {
            relative: Some(relative),
            ..self
        }
    }

    /// Checks a tensor. Equal integers match whatever their signedness labels. If the expected one
    /// has a [structure](Tensor::with_structure), each field is compared as its own type.
    ///
    /// # Errors
    /// With the first difference.
    pub fn compare(&self, expected: &Tensor, actual: &Tensor) -> Result<(), Mismatch> {
        if let Some(layout) = actual.structure.as_ref().filter(|it| it.has_records())
            && expected.element_type() == ElementType::BYTES
            && expected.structure.as_ref().is_some_and(|it| it != layout)
        {
            let conformed = expected.conform(layout).map_err(|error| Mismatch {
                kind: MismatchKind::Type,
                message: error.to_string(),
            })?;
            return self.compare(
                &conformed.recast(&actual.tensor_type()).unwrap_or(conformed),
                actual,
            );
        }
        let wanted = expected.tensor_type();
        let is_raw = actual.element_type() == ElementType::BYTES && actual.structure.is_some();
        let recast = is_raw.then(|| actual.recast(&wanted)).flatten();
        let actual = recast.as_ref().unwrap_or(actual);
        if !wanted.accepts(actual) && !actual.tensor_type().accepts(expected) {
            let found = actual.tensor_type();
            return Err(Mismatch {
                kind: MismatchKind::Type,
                message: format!("metadata is {found}; expected that the view matches {wanted}"),
            });
        }
        let Some(structure) = &expected.structure else {
            return self.compare_elements("", expected, actual);
        };
        let own = expected.element_type();
        let mut fields = structure.fields(own).into_iter().chain(structure.rest(own));
        fields.try_for_each(|field| {
            let both = field.gather(expected).ok().zip(field.gather(actual).ok());
            both.map_or(Ok(()), |(expected, actual)| {
                let tolerance = match self.scaled && holds_counts(&expected) {
                    true => Self::exact(),
                    false => *self,
                };
                tolerance.compare_elements(&field.name, &expected, &actual)
            })
        })
    }

    /// Checks any value. An expected [`Value::Null`] matches everything, storage is compared as
    /// bytes, and a primitive may match a tensor of rank 0.
    ///
    /// # Errors
    /// With the first difference.
    pub fn compare_values(&self, expected: &Value, actual: &Value) -> Result<(), Mismatch> {
        match (expected, actual) {
            (Value::Null, _) => Ok(()),
            (Value::Tensor(expected), Value::Tensor(actual)) => self.compare(expected, actual),
            (Value::Scalar(wanted), Value::Scalar(found))
                if wanted.scalar_type() == found.scalar_type() =>
            {
                self.compare_scalars(*wanted, *found)
            }
            (Value::Scalar(expected), Value::Tensor(actual)) => {
                self.compare(&(*expected).into(), actual)
            }
            (Value::Tensor(expected), Value::Scalar(actual)) => {
                self.compare(expected, &(*actual).into())
            }
            (Value::Storage(expected), Value::Storage(actual)) => {
                self.compare(&as_bytes(expected), &as_bytes(actual))
            }
            _ => Err(Mismatch {
                kind: MismatchKind::Type,
                message: format!(
                    "variant types mismatch; expected {} but got {}",
                    variant_name(expected),
                    variant_name(actual)
                ),
            }),
        }
    }

    fn compare_scalars(&self, expected: Scalar, actual: Scalar) -> Result<(), Mismatch> {
        let expected = Tensor::from(expected);
        self.compare(&expected, &actual.into())
            .map_err(|it| Mismatch {
                message: format!("{} values differ: {it}", expected.element_type()),
                ..it
            })
    }

    fn compare_elements(
        &self,
        field: &str,
        expected: &Tensor,
        actual: &Tensor,
    ) -> Result<(), Mismatch> {
        let Some((index, count)) = self.differences(expected, actual) else {
            return Ok(());
        };
        let place = match field {
            "" => String::new(),
            name => format!(" of the field `{}`", inert(name)),
        };
        let message = format!(
            "element at index {index}{place} ({}) does not match the expected ({}); {count} of {} \
             elements differ{}",
            element(actual, index),
            element(expected, index),
            expected.element_count(),
            errors(expected, actual).unwrap_or_default()
        );
        Err(Mismatch {
            kind: MismatchKind::Element(index),
            message,
        })
    }

    /// The first element that differs, and how many do. The tensors have one shape and one width.
    fn differences(&self, expected: &Tensor, actual: &Tensor) -> Option<(usize, usize)> {
        let types = [expected.element_type(), actual.element_type()];
        let tally = |differs: &dyn Fn(usize) -> bool| {
            let mut wrong = (0..expected.element_count()).filter(|&at| differs(at));
            Some((wrong.next()?, 1 + wrong.count()))
        };
        let [Some(wanted), Some(found)] = types.map(|each| Codec::of(each.part_type())) else {
            return tally(&|at| element_bytes(expected, at).ne(element_bytes(actual, at)));
        };
        let bounds = LazyCell::new(|| self.bounds(expected));
        let is_integer = types[0].is_integer();
        // A signless integer has no value apart from its bits, but si8 -1 is not ui8 255.
        let by_bits = if is_integer {
            types.iter().any(|each| each.is_signless())
        } else {
            self.exact
        };
        let matches = |index: usize| {
            let wanted_bits = wanted.get_bits(expected.bytes(), index);
            let found_bits = found.get_bits(actual.bytes(), index);
            if by_bits {
                return wanted_bits == found_bits;
            }
            let (wanted_number, found_number) =
                (wanted.decode(wanted_bits), found.decode(found_bits));
            wanted_number == found_number
                || !is_integer && is_close(*bounds, wanted_number.to_f64(), found_number.to_f64())
        };
        let parts = part_count(types[0]);
        tally(&|at| !(at * parts..(at + 1) * parts).all(matches))
    }

    /// The absolute and the relative tolerance for these values.
    fn bounds(&self, expected: &Tensor) -> [f64; 2] {
        // `least` is the exponent of the type's smallest subnormal number.
        let (given, irees, precision, least) = match expected.element_type().part_type() {
            ElementType::F16 => (self.f16, 1e-3, 1e-2, -24.0),
            ElementType::BF16 => (self.bf16, 1e-2, 3e-2, -133.0),
            ElementType::F32 => (self.f32, 1e-4, 1e-4, -149.0),
            ElementType::F64 => (self.f64, 1e-4, 1e-9, -1074.0),
            _ => return [0.0; 2],
        };
        if given.is_some() || !self.scaled {
            return [given.unwrap_or(irees), self.relative.unwrap_or(1e-5)];
        }
        // A sum that cancels keeps the rounding errors of its terms, whose size only the other
        // elements tell.
        let relative = self.relative.unwrap_or(precision);
        let share = relative.min(precision);
        let [low, high] = typical_sizes(expected);
        let absolute = (share * low).max((share * high).min(irees));
        [absolute.max(2.0 * f64::exp2(least)), relative]
    }
}

/// Whether a field's floats are all subnormal or zero, as those of an atomic counter are when it is
/// taken for a float.
fn holds_counts(field: &Tensor) -> bool {
    let is_count = |bits: u32| bits < f32::MIN_POSITIVE.to_bits();
    let words = field.bytes().as_chunks().0.iter();
    let mut words = words.map(|&word| u32::from_le_bytes(word));
    field.element_type() == ElementType::F32
        && words.clone().all(is_count)
        && words.any(|bits| bits > 0)
}

/// Whether two floats that are not equal match all the same.
fn is_close([absolute, relative]: [f64; 2], expected: f64, actual: f64) -> bool {
    match expected.is_finite() && actual.is_finite() {
        true => (actual - expected).abs() <= absolute + relative * expected.abs(),
        false => expected.is_nan() && actual.is_nan(),
    }
}

/// Each real number in `tensor`, unless its elements are opaque.
fn numbers(tensor: &Tensor) -> Option<impl Iterator<Item = f64> + Clone> {
    let codec = Codec::of(tensor.element_type().part_type())?;
    let count = tensor.element_count() * part_count(tensor.element_type());
    Some((0..count).map(move |index| codec.get(tensor.bytes(), index).to_f64()))
}

/// A low and a high typical magnitude, ignoring masks and what is not finite. Seven in eight
/// magnitudes reach the low one, and the high one is the ninth decile of those above zero. The low
/// one is zero unless many magnitudes are distinct, as the results of sums are.
fn typical_sizes(tensor: &Tensor) -> [f64; 2] {
    let sizes = numbers(tensor).into_iter().flatten().map(f64::abs);
    let sizes = sizes.filter(|size| size.is_finite());
    let zeros = sizes.clone().filter(|&size| size == 0.0).count();
    let sizes = sizes.filter(|&size| size > 0.0);
    // An odd step visits every column of a tensor whose width is a power of two.
    let step = (sizes.clone().count() / SIZE_SAMPLE) | 1;
    let mut sizes = Vec::from_iter(sizes.step_by(step));
    sizes.sort_unstable_by(f64::total_cmp);
    let is_mask = |run: &[f64]| run[0] >= MASK_SIZE && run.len() > (sizes.len() / 16).max(1);
    let runs = Vec::from_iter(sizes.chunk_by(f64::eq).filter(|run| !is_mask(run)));
    let (sizes, zeros) = (runs.concat(), zeros / step);
    let Some(&high) = sizes.get(sizes.len() * 9 / 10) else {
        return [0.0; 2];
    };
    let low = ((zeros + sizes.len() - 1) / 8).checked_sub(zeros);
    let low = low.filter(|_| runs.len() >= MIN_DISTINCT);
    [low.map_or(0.0, |at| sizes[at]), high]
}

/// The largest errors and the cosine similarity, as the end of a sentence.
fn errors(expected: &Tensor, actual: &Tensor) -> Option<String> {
    let pairs = numbers(expected)?.zip(numbers(actual)?);
    let (mut absolute, mut relative, mut sizes) = (0.0_f64, 0.0_f64, [0.0_f64; 2]);
    for (wanted, found) in pairs.clone() {
        if wanted.is_finite() && found.is_finite() {
            absolute = absolute.max((found - wanted).abs());
            relative = relative.max(((found - wanted) / wanted).abs());
            sizes = [sizes[0].max(wanted.abs()), sizes[1].max(found.abs())];
        } else if wanted != found && !(wanted.is_nan() && found.is_nan()) {
            (absolute, relative) = (f64::INFINITY, f64::INFINITY);
        }
    }
    let mut sums = [0.0; 3];
    for (wanted, found) in pairs.filter(|(a, b)| a.is_finite() && b.is_finite()) {
        // Scaling keeps the squares in range.
        let (a, b) = (wanted / sizes[0], found / sizes[1]);
        sums = [sums[0] + a * b, sums[1] + a * a, sums[2] + b * b];
    }
    let cosine = match sums[0] / (sums[1] * sums[2]).sqrt() {
        cosine if cosine.is_finite() => format!("{cosine:.6}"),
        _ => "undefined".into(),
    };
    Some(format!(
        ", largest absolute error {}, largest relative error {}, cosine similarity {cosine}",
        General(absolute),
        General(relative)
    ))
}

fn as_bytes(tensor: &Tensor) -> Tensor {
    let bytes = tensor.bytes().to_vec();
    Tensor::new(ElementType::UI8, vec![bytes.len()], bytes).expect("each byte is one element")
}

fn variant_name(value: &Value) -> String {
    match value {
        Value::Null => "empty".to_owned(),
        Value::Scalar(scalar) => scalar.scalar_type().to_string(),
        Value::Tensor(_) => "hal.buffer_view".to_owned(),
        Value::Storage(_) => "hal.buffer".to_owned(),
    }
}
