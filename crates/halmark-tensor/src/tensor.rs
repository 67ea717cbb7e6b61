//! A dense tensor in host memory.

use crate::error::failure;
use crate::{ElementType, Error, Structure, TensorType};

/// The most that one tensor may take, and all the arrays of one archive.
pub(crate) const MAX_BYTES: u64 = 64 << 30;

/// A dense, row-major, little-endian tensor in host memory.
///
/// `==` compares type, shape and bytes; [`Tolerance`](crate::Tolerance) compares values.
/// `Display` writes the text form, up to 1024 elements.
#[derive(Debug, Clone, Eq)]
pub struct Tensor {
    element_type: ElementType,
    shape: Vec<usize>,
    element_count: usize,
    bytes: Vec<u8>,
    pub(crate) structure: Option<Structure>,
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        (self.element_type, &self.shape, &self.bytes)
            == (other.element_type, &other.shape, &other.bytes)
    }
}

impl Tensor {
    /// A tensor over `bytes`.
    ///
    /// # Errors
    /// If `bytes` is not exactly as long as the type and shape need.
    pub fn new(
        element_type: ElementType,
        shape: Vec<usize>,
        bytes: Vec<u8>,
    ) -> Result<Self, Error> {
        let size = Size::of(element_type, &shape)?;
        if bytes.len() != size.bytes {
            return Err(failure!(
                Mismatch,
                "{} takes {} bytes, but {} were given",
                TensorType::with_shape(element_type, &shape),
                size.bytes,
                bytes.len()
            ));
        }
        Ok(Self {
            element_type,
            shape,
            element_count: size.elements,
            bytes,
            structure: None,
        })
    }

    /// Says what the bytes really hold; the rest of them is padding. An expected tensor is compared
    /// field by field, and [`BYTES`](ElementType::BYTES) are saved as a structured array.
    #[must_use]
    pub fn with_structure(self, structure: Option<Structure>) -> Self {
        Self { structure, ..self }
    }

    /// A tensor whose bytes are all zero.
    ///
    /// # Errors
    /// If it takes more than 64 GiB, or does not fit in memory.
    pub fn zeros(element_type: ElementType, shape: Vec<usize>) -> Result<Self, Error> {
        let size = Size::of(element_type, &shape)?;
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(size.bytes)
            .map_err(|_| too_large(element_type, &shape, "which cannot be allocated"))?;
        bytes.resize(size.bytes, 0);
        Self::new(element_type, shape, bytes)
    }

    /// The type of the elements.
    pub fn element_type(&self) -> ElementType {
        self.element_type
    }

    /// The size of each dimension, outermost first. It is empty for rank 0.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The element type and shape together.
    pub fn tensor_type(&self) -> TensorType {
        TensorType::with_shape(self.element_type, &self.shape)
    }

    /// The number of elements, which is 1 for rank 0.
    pub fn element_count(&self) -> usize {
        self.element_count
    }

    /// The elements' bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Takes the elements' bytes.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The same bytes as `wanted`, if that is static and of their size.
    pub(crate) fn recast(&self, wanted: &TensorType) -> Option<Self> {
        let tensor = Self::new(
            wanted.element_type(),
            wanted.static_shape()?,
            self.bytes.clone(),
        );
        Some(tensor.ok()?.with_structure(self.structure.clone()))
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// The same bytes as another type of the same width.
    pub(crate) fn relabelled(self, element_type: ElementType) -> Self {
        debug_assert_eq!(element_type.bit_count(), self.element_type.bit_count());
        Self {
            element_type,
            ..self
        }
    }
}

/// How large a tensor is, checked against the limit.
pub(crate) struct Size {
    pub(crate) elements: usize,
    pub(crate) bytes: usize,
}

impl Size {
    pub(crate) fn of(element_type: ElementType, shape: &[usize]) -> Result<Self, Error> {
        let checked = || {
            let start = usize::from(!shape.contains(&0));
            let elements = shape
                .iter()
                .try_fold(start, |count, size| count.checked_mul(*size))?;
            Some(Self {
                elements,
                bytes: element_type.byte_length(elements)?,
            })
        };
        let allowed = checked().filter(|size| size.bytes as u64 <= MAX_BYTES);
        allowed.ok_or_else(|| {
            let reason = format!("past the limit of {} GiB", MAX_BYTES >> 30);
            too_large(element_type, shape, &reason)
        })
    }
}

fn too_large(element_type: ElementType, shape: &[usize], reason: &str) -> Error {
    let bits = (shape.iter()).try_fold(element_type.bit_count() as u128, |bits, size| {
        bits.checked_mul(*size as u128)
    });
    let bytes = match bits {
        Some(bits) => bits.div_ceil(8).to_string(),
        None => "over 10^37".to_owned(),
    };
    failure!(
        LimitExceeded,
        "{} needs {bytes} bytes, {reason}; use a smaller shape",
        TensorType::with_shape(element_type, shape)
    )
}
