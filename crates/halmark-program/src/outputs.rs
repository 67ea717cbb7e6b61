//! Printing, saving and checking a function's outputs, in the forms of IREE's tools.

use crate::inputs::hints;
use crate::output_files::OutputFiles;
use crate::value::as_tensor;
use crate::{Error, ErrorKind, Function, Result, Value};
use halmark_tensor::{Tensor, Tolerance, ValueParser};
use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

/// Prints each output after `result[i]: `, with at most `max_elements` of each tensor.
pub fn print_outputs(
    out: &mut dyn Write,
    outputs: &[Value],
    max_elements: usize,
) -> io::Result<()> {
    print_list(out, "result", outputs, max_elements)
}

fn print_list(out: &mut dyn Write, label: &str, items: &[Value], max: usize) -> io::Result<()> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        write!(out, "{label}[{index}]: ")?;
        print_value(out, item, max)
    })
}

fn print_value(out: &mut dyn Write, value: &Value, max: usize) -> io::Result<()> {
    match value {
        Value::Scalar(scalar) => writeln!(out, "{scalar}"),
        Value::Tensor(tensor) => writeln!(out, "hal.buffer_view\n{}", tensor.display_typed(max)),
        Value::Buffer(_) => writeln!(out, "hal.buffer\n(no printer)"),
        Value::Opaque(type_name) => {
            writeln!(out, "{}\n(no printer)", halmark_text::inert(type_name))
        }
        Value::Null => writeln!(out, "(null)"),
        Value::List(items) => {
            writeln!(out, "vm.list")?;
            print_list(out, "child_list", items, max)?;
            writeln!(out)
        }
    }
}

/// Where one output goes. A file whose name ends in `.npy` gets an array, in `.png` an image, and any other raw bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputTarget {
    /// The empty text: nowhere.
    Ignore,
    /// `-`: it is printed.
    Print,
    /// `@file`: it replaces the file's contents.
    Replace(PathBuf),
    /// `+file`: it is added to the file.
    Append(PathBuf),
}

impl FromStr for OutputTarget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_at_checked(1) {
            None if text.is_empty() => Ok(Self::Ignore),
            Some(("-", "")) => Ok(Self::Print),
            Some(("@", path)) if !path.is_empty() => Ok(Self::Replace(path.into())),
            Some(("+", path)) if !path.is_empty() => Ok(Self::Append(path.into())),
            _ => Err(invalid(
                "write `@FILE` to save an output, `+FILE` to append it, `-` to print it, or \
                 nothing to ignore it",
            )),
        }
    }
}

/// Sends each output to its target. What is printed goes to `out`.
///
/// Each file changes whole or not at all, and up to 100 files change only once all are written.
/// A failure to print does not cost the files.
pub fn save_outputs(
    out: &mut dyn Write,
    outputs: &[Value],
    targets: &[OutputTarget],
    max_elements: usize,
) -> Result<()> {
    check_count("--output", targets.len(), outputs.len())?;
    let mut printed = Ok(());
    let mut files = OutputFiles::default();
    for (index, (output, target)) in outputs.iter().zip(targets).enumerate() {
        match target {
            OutputTarget::Ignore => {}
            OutputTarget::Print => {
                let shown = print_value(out, output, max_elements).and_then(|()| out.flush());
                let unprinted = |error| invalid(format!("cannot print result[{index}]: {error}"));
                printed = printed.and(shown.map_err(unprinted));
            }
            OutputTarget::Replace(path) => files.write(index, output, path, false)?,
            OutputTarget::Append(path) => files.write(index, output, path, true)?,
        }
    }
    files.commit().and(printed)
}

/// What a function's outputs should be.
#[derive(Clone, Debug)]
pub struct Expectation {
    values: Vec<halmark_tensor::Value>,
    tolerance: Tolerance,
}

impl Expectation {
    /// Reads `texts`, in the forms of [`ValueParser`], as all the outputs of `function`.
    pub fn parse(
        function: &Function,
        texts: &[impl AsRef<str>],
        tolerance: Tolerance,
    ) -> Result<Self> {
        let values = ValueParser::default()
            .parse(texts, &hints(&function.outputs))
            .map_err(|error| invalid(format!("--expected_output: {error}")))?;
        check_count("--expected_output", values.len(), function.outputs.len())?;
        Ok(Self { values, tolerance })
    }

    /// A message for each output that differs. All is well if there is none.
    pub fn mismatches(&self, outputs: &[Value]) -> Vec<String> {
        if outputs.len() != self.values.len() {
            return vec![format!(
                "expected {} results, got {}",
                self.values.len(),
                outputs.len()
            )];
        }
        let pairs = self.values.iter().zip(outputs).enumerate();
        pairs
            .filter_map(|(index, (expected, actual))| {
                Some(format!(
                    "result[{index}]: {}",
                    self.mismatch(expected, actual)?
                ))
            })
            .collect()
    }

    /// A message for each output whose values are so small that zeros would pass in their place.
    pub fn warnings(&self, outputs: &[Value]) -> Vec<String> {
        let is_unchecked = |expected: &halmark_tensor::Value, actual: &Value| {
            let found = as_tensor(actual).filter(|_| *expected != halmark_tensor::Value::Null)?;
            let zeros = Tensor::zeros(found.element_type(), found.shape().into()).ok()?;
            let zeros = halmark_tensor::Value::Tensor(zeros);
            self.tolerance.compare_values(expected, &zeros).ok()?;
            // Zeros scale a tolerance to nothing, so only zeros match them.
            let is_zero = |it| {
                Tolerance::default()
                    .scaled()
                    .compare_values(&zeros, it)
                    .is_ok()
            };
            let found = halmark_tensor::Value::Tensor(found.into_owned());
            Some(
                !is_zero(expected) || !is_zero(&found) && self.mismatch(expected, actual).is_none(),
            )
        };
        let pairs = self.values.iter().zip(outputs).enumerate();
        (pairs.filter(|(_, (expected, actual))| is_unchecked(expected, actual) == Some(true)))
            .map(|(index, _)| {
                format!(
                    "result[{index}]: the tolerance exceeds every value, so it would accept all \
                     zeros and the check proves little; lower it with the flag for the result's \
                     type, as in --expected_f32_threshold=0"
                )
            })
            .collect()
    }

    fn mismatch(&self, expected: &halmark_tensor::Value, actual: &Value) -> Option<String> {
        use halmark_tensor::Value as Plain;
        let actual = match (expected, actual) {
            (Plain::Null, _) => return None,
            (_, Value::Scalar(scalar)) => Plain::Scalar(*scalar),
            (_, Value::Tensor(tensor)) => Plain::Tensor(tensor.clone()),
            _ => match as_tensor(actual) {
                Some(bytes) => Plain::Storage(bytes.into_owned()),
                None => return Some("it is no tensor or number; expect `(ignored)` of it".into()),
            },
        };
        self.tolerance
            .compare_values(expected, &actual)
            .err()
            .map(|mismatch| mismatch.to_string())
    }
}

fn check_count(flag: &str, given: usize, outputs: usize) -> Result<()> {
    if given == outputs {
        return Ok(());
    }
    Err(invalid(format!(
        "{flag} gives {given} values, but the function has {outputs} results; give one for each"
    )))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOutput, message)
}
