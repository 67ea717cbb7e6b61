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

/// `texts` with each `auto` replaced by a text that fits the signature: random elements for a
/// tensor, and 1 for a primitive. A lone `auto` stands for all the inputs.
pub fn expand_auto_inputs(function: &Function, texts: &[String]) -> Result<Vec<String>> {
    const AUTO: &str = "auto";
    let count = if texts == [AUTO] {
        function.inputs.len()
    } else {
        texts.len()
    };
    let expand = |(index, text): (usize, &String)| match function.inputs.get(index) {
        _ if text != AUTO => Ok(text.clone()),
        None => function.check_input_count(count).map(|()| text.clone()),
        Some(ValueType::Scalar(scalar)) => Ok(format!("{scalar}=1")),
        Some(ValueType::Tensor(tensor)) if tensor.static_shape().is_some() => {
            Ok(format!("{tensor}=random"))
        }
        _ => Err(Error::new(
            ErrorKind::InvalidInput,
            format!(
                "--input=auto cannot fill input {index}, whose shape is dynamic or unknown; give \
                 each input, with a value such as 1x128xf32=random for that one\n  signature: {function}"
            ),
        )),
    };
    texts
        .iter()
        .cycle()
        .take(count)
        .enumerate()
        .map(expand)
        .collect()
}

/// A warning if integer inputs that are declared alike, with no size fixed, differ in shape.
///
/// Token ids and their mask are such inputs. A program may need them to agree without checking it,
/// and nothing in a signature can tell.
pub fn doubt_about_inputs(function: &Function, inputs: &[Value]) -> Option<String> {
    let open =
        function
            .inputs
            .iter()
            .zip(inputs)
            .enumerate()
            .filter_map(|(index, pair)| match pair {
                (ValueType::Tensor(declared), Value::Tensor(given))
                    if declared.element_type().is_integer()
                        && declared.dims().iter().all(Option::is_none) =>
                {
                    Some((index, declared, given))
                }
                _ => None,
            });
    open.clone().find_map(|(first, declared, tensor)| {
        let (second, _, other) = open
            .clone()
            .find(|(_, alike, other)| *alike == declared && other.shape() != tensor.shape())?;
        Some(format!(
            "inputs {first} ({}) and {second} ({}) of {} differ in shape. If they must agree, as \
             token ids and their mask do, the module does not check it and may read out of bounds",
            tensor.tensor_type(),
            other.tensor_type(),
            halmark_text::inert(&function.name),
        ))
    })
}

pub(crate) fn hints(types: &[ValueType]) -> Vec<ValueHint> {
    let hint = |value_type: &ValueType| match value_type {
        ValueType::Scalar(scalar) => ValueHint::Scalar(*scalar),
        ValueType::Tensor(tensor) => ValueHint::Tensor(tensor.clone()),
        _ => ValueHint::AnyTensor,
    };
    types.iter().map(hint).collect()
}
