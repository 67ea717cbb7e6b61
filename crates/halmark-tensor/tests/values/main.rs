//! Tests of the public API, in one binary so that they link once.

mod compare;
mod files;
mod properties;
mod text;

use halmark_tensor::{Error, Tensor, Value, ValueHint, ValueParser};

fn tensor(text: &str) -> Tensor {
    text.parse()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn hint(tensor_type: &str) -> ValueHint {
    ValueHint::Tensor(tensor_type.parse().unwrap())
}

/// The values that `texts` give, printed and joined by `; `.
fn read(texts: &[impl AsRef<str>], hints: &[ValueHint]) -> Result<String, Error> {
    let describe = |value: &Value| match value {
        Value::Scalar(scalar) => format!("primitive {scalar}"),
        Value::Tensor(tensor) => tensor.to_string(),
        Value::Storage(tensor) => format!("storage {tensor}"),
        other => format!("{other:?}"),
    };
    let values = ValueParser::default().parse(texts, hints)?;
    Ok(values.iter().map(describe).collect::<Vec<_>>().join("; "))
}

#[track_caller]
fn assert_refused(result: Result<String, Error>, words: &str) {
    let message = result.expect_err(words).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
