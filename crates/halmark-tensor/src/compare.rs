//! Checks a result against what was expected.

use crate::access::part_count;
use crate::number::Codec;
use crate::text::print::{element, element_bytes};
use crate::{ElementType, Scalar, Tensor, Value};

/// How close a result must be to what was expected. The default is that of IREE's tools.
///
/// A finite float matches if `|actual - expected| <= absolute + relative * |expected|`. NaN
/// matches only NaN, and an infinity only itself. Integers, 8-bit floats and opaque elements must
/// be equal. Complex numbers are compared part by part.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tolerance {
    exact: bool,
    f16: f64,
    bf16: f64,
    f32: f64,
    f64: f64,
    relative: f64,
}

/// How a result differs from what was expected. It displays the difference, then both values.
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

impl Default for Tolerance {
    fn default() -> Self {
        Self {
            exact: false,
            f16: 1e-3,
            bf16: 1e-2,
            f32: 1e-4,
            f64: 1e-4,
            relative: 1e-5,
        }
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

    /// Sets the absolute tolerance for `f16`. The default is 0.001.
    #[must_use]
    pub fn with_f16(self, absolute: f64) -> Self {
        Self {
            f16: absolute,
            ..self
        }
    }

    /// Sets the absolute tolerance for `bf16`. The default is 0.01.
    #[must_use]
    pub fn with_bf16(self, absolute: f64) -> Self {
        Self {
            bf16: absolute,
            ..self
        }
    }

    /// Sets the absolute tolerance for `f32` and `cf64`. The default is 0.0001.
    #[must_use]
    pub fn with_f32(self, absolute: f64) -> Self {
        Self {
            f32: absolute,
            ..self
        }
    }

    /// Sets the absolute tolerance for `f64` and `cf128`. The default is 0.0001.
    #[must_use]
    pub fn with_f64(self, absolute: f64) -> Self {
        Self {
            f64: absolute,
            ..self
        }
    }

    /// Sets the relative tolerance, which those types share. The default is 0.00001.
    #[must_use]
    pub fn with_relative(self, relative: f64) -> Self {
        Self { relative, ..self }
    }

    /// Checks a tensor. Equal integers match whatever their signedness labels.
    ///
    /// # Errors
    /// With the first difference.
    pub fn compare(&self, expected: &Tensor, actual: &Tensor) -> Result<(), Mismatch> {
        let wanted = expected.tensor_type();
        let (kind, difference) =
            if !wanted.accepts(actual) && !actual.tensor_type().accepts(expected) {
                let found = actual.tensor_type();
                let text = format!("metadata is {found}; expected that the view matches {wanted}");
                (MismatchKind::Type, text)
            } else if let Some(index) = self.first_difference(expected, actual) {
                let text = format!(
                    "element at index {index} ({}) does not match the expected ({})",
                    element(actual, index),
                    element(expected, index)
                );
                (MismatchKind::Element(index), text)
            } else {
                return Ok(());
            };
        let message = format!(
            "{difference}; expected that the view is equal to contents of a view of {wanted}\n  \
             expected:\n{expected}\n  actual:\n{actual}"
        );
        Err(Mismatch { kind, message })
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
        let (expected, actual) = (Tensor::from(expected), Tensor::from(actual));
        let Some(index) = self.first_difference(&expected, &actual) else {
            return Ok(());
        };
        let message = format!(
            "{} values differ\n  expected: {}\n  actual: {}",
            expected.element_type(),
            element(&expected, index),
            element(&actual, index)
        );
        Err(Mismatch {
            kind: MismatchKind::Element(index),
            message,
        })
    }

    /// The tensors have one shape and one element width.
    fn first_difference(&self, expected: &Tensor, actual: &Tensor) -> Option<usize> {
        let types = [expected.element_type(), actual.element_type()];
        let count = expected.element_count();
        let [Some(wanted), Some(found)] = types.map(|each| Codec::of(each.part_type())) else {
            return (0..count)
                .find(|&at| element_bytes(expected, at).ne(element_bytes(actual, at)));
        };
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
                || !is_integer
                    && self.is_close(
                        wanted.element_type(),
                        wanted_number.to_f64(),
                        found_number.to_f64(),
                    )
        };
        let parts = part_count(types[0]);
        (0..count * parts)
            .find(|&index| !matches(index))
            .map(|index| index / parts)
    }

    /// Whether two floats that are not equal match all the same.
    fn is_close(&self, element_type: ElementType, expected: f64, actual: f64) -> bool {
        if !expected.is_finite() || !actual.is_finite() {
            return expected.is_nan() && actual.is_nan();
        }
        let absolute = match element_type {
            ElementType::F16 => self.f16,
            ElementType::BF16 => self.bf16,
            ElementType::F32 => self.f32,
            ElementType::F64 => self.f64,
            _ => return false,
        };
        (actual - expected).abs() <= absolute + self.relative * expected.abs()
    }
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
