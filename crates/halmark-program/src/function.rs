//! What a program says of its functions.

use crate::{Error, ErrorKind, Result};
use halmark_tensor::{ScalarType, TensorType};
use halmark_text::inert;
use std::fmt;

/// How a function is meant to be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExecutionModel {
    /// With [`Call::call`](crate::Call::call).
    Synchronous,
    /// With [`Call::submit`](crate::Call::submit).
    Asynchronous,
    /// With either: synchronously, unless a batch or concurrency is asked for.
    Either,
    /// With [`Call::repeat`](crate::Call::repeat): the function is a benchmark of one dispatch.
    DispatchBenchmark,
}

impl fmt::Display for ExecutionModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Synchronous => "synchronous",
            Self::Asynchronous => "asynchronous",
            Self::Either => "synchronous or asynchronous",
            Self::DispatchBenchmark => "dispatch benchmark",
        })
    }
}

/// What is known of an input or output before a call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ValueType {
    /// A primitive number.
    Scalar(ScalarType),
    /// A tensor.
    Tensor(TensorType),
    /// Device memory that has no shape or element type.
    Buffer,
    /// A list.
    List,
    /// An object of which the program tells nothing, usually a tensor.
    Unknown,
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Tensor(tensor) => write!(f, "tensor<{tensor}>"),
            Self::Buffer => f.write_str("buffer"),
            Self::List => f.write_str("list"),
            Self::Unknown => f.write_str("?"),
        }
    }
}

/// A function that a program offers. It displays as its signature, on one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// The name.
    pub name: String,
    /// How it is called.
    pub model: ExecutionModel,
    /// The inputs that the user gives: not the fences or count that the model adds.
    pub inputs: Vec<ValueType>,
    /// The outputs.
    pub outputs: Vec<ValueType>,
    /// Whether it runs only when named, being another function's twin or the program's own helper.
    pub auxiliary: bool,
}

impl Function {
    /// A function with no inputs or outputs; the caller fills in the rest.
    pub fn new(name: impl Into<String>, model: ExecutionModel) -> Self {
        Self {
            name: name.into(),
            model,
            inputs: Vec::new(),
            outputs: Vec::new(),
            auxiliary: false,
        }
    }

    /// Checks that `given` inputs are as many as the function takes.
    pub fn check_input_count(&self, given: usize) -> Result<()> {
        let name = inert(&self.name);
        let message = match self.inputs.len() {
            expected if expected == given => return Ok(()),
            _ if self.model == ExecutionModel::DispatchBenchmark => {
                format!("{name}: dispatch wrappers take --batch_size, not --input")
            }
            1 => format!("{name} takes 1 input, but got {given}: {self}"),
            expected => format!("{name} takes {expected} inputs, but got {given}: {self}"),
        };
        Err(Error::new(ErrorKind::InvalidInput, message))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |types: &[ValueType]| {
            types
                .iter()
                .map(ValueType::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        write!(
            f,
            "{}({}) -> ({})",
            inert(&self.name),
            list(&self.inputs),
            list(&self.outputs)
        )
    }
}

/// The function called `name`, or an error that lists those there are.
pub fn find_function<'a>(functions: &'a [Function], name: &str) -> Result<&'a Function> {
    functions
        .iter()
        .find(|function| function.name == name)
        .ok_or_else(|| {
            let listed: String = functions
                .iter()
                .map(|function| format!("\n  {function}"))
                .collect();
            let known = if listed.is_empty() { " none" } else { &listed };
            let name = inert(name);
            let message = format!("there is no function `{name}`; the module has:{known}");
            Error::new(ErrorKind::UnknownFunction, message)
        })
}
