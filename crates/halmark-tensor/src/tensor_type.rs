//! The type of a tensor, whose dimensions may be unknown.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use halmark_text::quoted;

use crate::error::failure;
use crate::{ElementType, Error, Structure, Tensor};

/// An element type and dimensions, of which some may be dynamic: `?x128xf32`.
#[derive(Debug, Clone, Eq)]
pub struct TensorType {
    element_type: ElementType,
    dims: Vec<Option<usize>>,
    pub(crate) structure: Option<Structure>,
}

impl PartialEq for TensorType {
    fn eq(&self, other: &Self) -> bool {
        (self.element_type, &self.dims) == (other.element_type, &other.dims)
    }
}

impl Hash for TensorType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.element_type, &self.dims).hash(state);
    }
}

impl TensorType {
    /// A type with these dimensions, where `None` is dynamic.
    pub fn new(element_type: ElementType, dims: Vec<Option<usize>>) -> Self {
        Self {
            element_type,
            dims,
            structure: None,
        }
    }

    /// Says what the bytes really hold, for `random` and structured arrays to follow. It is no
    /// part of the type's text or its equality.
    #[must_use]
    pub fn with_structure(self, structure: Option<Structure>) -> Self {
        Self { structure, ..self }
    }

    /// A type with no dynamic dimension.
    pub fn with_shape(element_type: ElementType, shape: &[usize]) -> Self {
        Self::new(element_type, shape.iter().copied().map(Some).collect())
    }

    /// The type of the elements.
    pub fn element_type(&self) -> ElementType {
        self.element_type
    }

    /// The dimensions, outermost first, where `None` is dynamic.
    pub fn dims(&self) -> &[Option<usize>] {
        &self.dims
    }

    /// The shape, if no dimension is dynamic.
    pub fn static_shape(&self) -> Option<Vec<usize>> {
        self.dims.iter().copied().collect()
    }

    /// Whether `tensor` has this type. Signedness labels do not matter, and opaque elements
    /// pass for any type of their width.
    pub fn accepts(&self, tensor: &Tensor) -> bool {
        let given = tensor.element_type();
        let same_width = given.bit_count() == self.element_type.bit_count();
        (self.element_type.is_compatible_with(given) || given.is_opaque() && same_width)
            && self.accepts_shape(tensor.shape())
    }

    pub(crate) fn accepts_shape(&self, shape: &[usize]) -> bool {
        self.dims.len() == shape.len()
            && (self.dims.iter().zip(shape)).all(|(dim, size)| dim.is_none_or(|dim| dim == *size))
    }
}

impl FromStr for TensorType {
    type Err = Error;

    /// Reads `2x?xf32`, `f32`, `xf32` or `tensor<2x?xf32>`, in any case and with any spaces.
    fn from_str(text: &str) -> Result<Self, Error> {
        let mut rest = text.trim();
        if let Some((wrapper, inner)) = rest.split_once('<')
            && wrapper.trim().eq_ignore_ascii_case("tensor")
            && let Some(inner) = inner.strip_suffix('>')
        {
            // An encoding may follow a comma; it does not change the logical type.
            rest = inner.split(',').next().unwrap_or(inner).trim();
        }
        let mut dims = Vec::new();
        if let Some(element_type) = rest.strip_prefix(['x', 'X']) {
            return Ok(Self::new(element_type.parse()?, dims));
        }
        // No element type begins as a dimension does, though `complex` holds an `x`.
        while !rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '*')
            && let Some((dim, after)) = rest.split_once(['x', 'X'])
        {
            dims.push(match dim.trim() {
                "?" => None,
                dim => Some(dim.parse().map_err(|_| {
                    failure!(
                        Syntax,
                        "{} in {} is not a dimension; write sizes as in 2x3xf32",
                        quoted(dim),
                        quoted(text)
                    )
                })?),
            });
            rest = after.trim_start();
        }
        if rest.is_empty() || rest.starts_with(|c: char| c.is_ascii_digit() || c == '?') {
            return Err(failure!(
                Syntax,
                "{} does not end in `x` and an element type; write it as in 2x3xf32",
                quoted(text)
            ));
        }
        Ok(Self::new(rest.parse()?, dims))
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for dim in &self.dims {
            match dim {
                Some(size) => write!(f, "{size}x")?,
                None => f.write_str("?x")?,
            }
        }
        write!(f, "{}", self.element_type)
    }
}
