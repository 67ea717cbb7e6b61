//! Inputs and outputs.

use halmark_tensor::{ElementType, Scalar, Tensor};
use std::borrow::Cow;

/// An input or output of a function, in host memory and shared with nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A primitive number.
    Scalar(Scalar),
    /// A tensor.
    Tensor(Tensor),
    /// Device memory that has no shape or element type.
    Buffer(Vec<u8>),
    /// A list, whose items may differ in kind.
    List(Vec<Value>),
    /// A reference to nothing.
    Null,
    /// An object that has no host form, by the name of its type.
    Opaque(String),
}

pub(crate) fn as_tensor(value: &Value) -> Option<Cow<'_, Tensor>> {
    let made = match value {
        Value::Tensor(tensor) => return Some(Cow::Borrowed(tensor)),
        Value::Buffer(bytes) => Tensor::new(ElementType::I8, vec![bytes.len()], bytes.clone()),
        Value::Scalar(scalar) => Ok(Tensor::from(*scalar)),
        _ => return None,
    };
    made.ok().map(Cow::Owned)
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}
