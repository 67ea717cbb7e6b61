//! Tensors as text: `2x3xf32=[1 2 3][4 5 6]`.

pub(crate) mod elements;
pub(crate) mod general;
pub(crate) mod literal;
pub(crate) mod print;
mod typed;
