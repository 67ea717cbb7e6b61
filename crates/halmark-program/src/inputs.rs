//! Reading a function's inputs from text.

use crate::{Error, ErrorKind, ExecutionModel, Function, Result, Value, ValueType};
use halmark_tensor::{ValueHint, ValueParser};

/// Reads `texts`, in the forms of [`ValueParser`], as all the inputs of `function`.
///
/// The signature decides what the text leaves open, such as whether `i32=7` is a primitive.
/// Shapes are left for the function itself to check.
pub fn parse_inputs(
    function: &Function,
    texts: &[impl AsRef<str>],
    parser: ValueParser,
) -> Result<Vec<Value>> {
    if function.model == ExecutionModel::DispatchBenchmark {
        function.check_input_count(texts.len())?;
    }
    let values = parser
        .parse(texts, &hints(&function.inputs))
        .map_err(|error| {
            Error::new(
                ErrorKind::InvalidInput,
                format!("{error}\n  signature: {function}"),
            )
        })?;
    function.check_input_count(values.len())?;
    values
        .into_iter()
        .map(|value| match value {
            halmark_tensor::Value::Null => Ok(Value::Null),
            halmark_tensor::Value::Scalar(scalar) => Ok(scalar.into()),
            halmark_tensor::Value::Tensor(tensor) => Ok(tensor.into()),
            halmark_tensor::Value::Storage(tensor) => Ok(Value::Buffer(tensor.into_bytes())),
            _ => Err(Error::new(
                ErrorKind::InvalidInput,
                "this kind of value is no input",
            )),
        })
        .collect()
}

pub(crate) fn hints(types: &[ValueType]) -> Vec<ValueHint> {
    let hint = |value_type: &ValueType| match value_type {
        ValueType::Scalar(scalar) => ValueHint::Scalar(*scalar),
        ValueType::Tensor(tensor) => ValueHint::Tensor(tensor.clone()),
        _ => ValueHint::AnyTensor,
    };
    types.iter().map(hint).collect()
}
