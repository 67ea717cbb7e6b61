//! Host tensors: element types, text and NumPy forms, comparison.
//!
//! ```
//! use halmark_tensor::{Tensor, Tolerance};
//!
//! let expected: Tensor = "2x2xf32=[1 2][3 4]".parse()?;
//! let actual = Tensor::from_slice(vec![2, 2], &[1.0f32, 2.0, 3.0, 4.00001])?;
//! assert_eq!(actual.to_string(), "2x2xf32=[1 2][3 4.00001]");
//! assert!(Tolerance::default().compare(&expected, &actual).is_ok());
//!
//! let mut file = Vec::new();
//! actual.write_npy(&mut file)?;
//! assert_eq!(Tensor::read_npy(&mut file.as_slice())?, actual);
//! # Ok::<(), halmark_tensor::Error>(())
//! ```
//!
//! [`ValueParser`] reads every form that a command line's `--input` takes, files included.
//! The text forms are those of IREE's tools.

#![forbid(unsafe_code)]

mod access;
mod compare;
mod element_type;
mod error;
mod image;
mod number;
mod numpy;
mod parser;
mod random;
mod scalar;
mod small_float;
mod structure;
mod tensor;
mod tensor_type;
mod text;
mod usage;
mod value;

pub use access::Element;
pub use compare::{Mismatch, MismatchKind, Tolerance};
pub use element_type::ElementType;
pub use error::{Error, ErrorKind, Result};
pub use image::is_png;
pub use numpy::npz::read_npz;
pub use parser::ValueParser;
pub use scalar::{Scalar, ScalarType};
pub use structure::Structure;
pub use tensor::Tensor;
pub use tensor_type::TensorType;
pub use usage::Access;
pub use value::{Value, ValueHint};
