//! What a command-line value stands for, and what its reader may know in advance.

use crate::{Scalar, ScalarType, Tensor, TensorType};

/// An argument or an expected result, as read by [`ValueParser`](crate::ValueParser).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `(null)` or `(ignored)`: a null argument, or a result that is not checked.
    Null,
    /// A primitive.
    Scalar(Scalar),
    /// A tensor.
    Tensor(Tensor),
    /// `&4xf32`: a buffer with no shape, for a function to store a result in. It starts with the
    /// tensor's bytes.
    Storage(Tensor),
}

/// What a function takes or returns at one position, as far as the caller knows.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum ValueHint {
    /// Nothing is known. `7` is a primitive, and `i32=7` is a tensor of rank 0.
    #[default]
    Unknown,
    /// A primitive. Both `7` and `i32=7` give one.
    Scalar(ScalarType),
    /// A tensor or another reference, of unknown type.
    AnyTensor,
    /// A tensor of this type. It supplies what the text leaves out: the type of `7` or `random`,
    /// or the size of a `?`.
    Tensor(TensorType),
}
