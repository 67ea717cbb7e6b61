//! Host tensors: element types, text and NumPy forms, comparison.

#![forbid(unsafe_code)]

mod element_type;
mod error;
mod scalar;
mod tensor;
mod tensor_type;
mod text {
    pub(crate) mod general;
}

pub use element_type::ElementType;
pub use error::{Error, ErrorKind};
pub use scalar::{Scalar, ScalarType};
pub use tensor::Tensor;
pub use tensor_type::TensorType;
