//! What becomes of a function's outputs: printed, saved or checked.

use crate::{Engine, Error, ErrorKind, Result};
use halmark_program::{Expectation, Function, OutputTarget, Value, print_outputs, save_outputs};
use halmark_tensor::{ElementType, Tolerance};
use serde::{Deserialize, Serialize};

/// What to do with a function's outputs. By default they are only printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Results {
    /// Where each goes: `-` prints it, `@FILE` saves it, `+FILE` appends it, and `""` drops it.
    /// A single `+FILE` takes them all.
    pub output: Vec<String>,
    /// The most elements of a tensor that are printed; 1024 by default.
    pub output_max_element_count: Option<usize>,
    /// What each must be: written like an input, or `(ignored)`.
    pub expected_output: Vec<String>,
    /// How close it must be.
    pub tolerance: Tolerances,
}

/// How floats are compared. Against an expected output the defaults are IREE's, and against another
/// program's they follow the size of its values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tolerances {
    /// Whether the tolerances that are unset are zero.
    pub exact: bool,
    /// The absolute tolerance for f16.
    pub expected_f16_threshold: Option<f64>,
    /// The absolute tolerance for bf16.
    pub expected_bf16_threshold: Option<f64>,
    /// The absolute tolerance for f32.
    pub expected_f32_threshold: Option<f64>,
    /// The absolute tolerance for f64.
    pub expected_f64_threshold: Option<f64>,
    /// The relative tolerance for all floats.
    pub expected_rtol: Option<f64>,
}

/// What one call returned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outputs {
    /// The function's name.
    pub function: String,
    /// The values.
    pub values: Vec<Value>,
    /// Those that were to be printed, and the verdict of a check, as `iree-run-module` has them.
    pub text: String,
    max_elements: usize,
}

impl Tolerances {
    pub(crate) fn get(&self) -> Result<Tolerance> {
        type Setter = fn(Tolerance, f64) -> Tolerance;
        let settings: [(&str, Option<f64>, Setter); 5] = [
            (
                "f16_threshold",
                self.expected_f16_threshold,
                Tolerance::with_f16,
            ),
            (
                "bf16_threshold",
                self.expected_bf16_threshold,
                Tolerance::with_bf16,
            ),
            (
                "f32_threshold",
                self.expected_f32_threshold,
                Tolerance::with_f32,
            ),
            (
                "f64_threshold",
                self.expected_f64_threshold,
                Tolerance::with_f64,
            ),
            ("rtol", self.expected_rtol, Tolerance::with_relative),
        ];
        let base = if self.exact {
            Tolerance::exact()
        } else {
            Tolerance::default()
        };
        settings.iter().try_fold(base, |sum, (name, value, set)| match *value {
            None => Ok(sum),
            Some(value @ 0.0..=f64::MAX) => Ok(set(sum, value)),
            Some(value) => Err(Error::invalid(format_args!(
                "--expected_{name} is {value}; write a number that is zero or more, such as 0.001"
            ))),
        })
    }
}

impl Results {
    /// Whether any output is to be saved or checked, or picked for printing.
    pub(crate) fn are_set(&self) -> bool {
        !self.output.is_empty() || !self.expected_output.is_empty()
    }

    pub(crate) fn check(&self) -> Result<Vec<OutputTarget>> {
        self.tolerance.get()?;
        let targets: Result<_, _> = self.output.iter().map(|text| text.parse()).collect();
        targets.map_err(|error| Error::invalid(error).within("--output"))
    }

    /// Checks these against `function`, so that a mistake in them costs no run.
    pub(crate) fn plan(&self, function: &Function) -> Result<Handling> {
        let (mut targets, results) = (self.check()?, function.outputs.len());
        if let [all @ OutputTarget::Append(_)] = &targets[..] {
            targets = vec![all.clone(); results];
        }
        let given = targets.len();
        if given != 0 && given != results {
            return Err(Error::request(format_args!(
                "--output is given {given} times, but {} has {results} results; give one for each, \
                 with `--output=` for those to ignore",
                halmark_text::inert(&function.name)
            )));
        }
        Ok(Handling {
            function: function.name.clone(),
            targets,
            max_elements: self.output_max_element_count.unwrap_or(1024),
            expectation: expectation(function, &self.expected_output, self.tolerance.get()?)?,
        })
    }
}

pub(crate) fn expectation(
    function: &Function,
    texts: &[String],
    tolerance: Tolerance,
) -> Result<Option<Expectation>> {
    let parsed = (!texts.is_empty()).then(|| Expectation::parse(function, texts, tolerance));
    Ok(parsed.transpose()?)
}

/// What to do with the outputs of one function.
pub(crate) struct Handling {
    function: String,
    targets: Vec<OutputTarget>,
    max_elements: usize,
    expectation: Option<Expectation>,
}

impl Handling {
    /// The outputs, and whether they could be saved and were as expected.
    pub(crate) fn apply(&self, engine: &Engine<'_>, values: Vec<Value>) -> (Outputs, Result<()>) {
        let warnings = self.expectation.iter().flat_map(|it| it.warnings(&values));
        warnings.for_each(|it| engine.warn(it));
        let mut text = Vec::new();
        let saved = match (&self.targets[..], &self.expectation) {
            ([], None) => print_outputs(&mut text, &values, self.max_elements).map_err(Error::from),
            ([], _) => Ok(()),
            (targets, _) => save_outputs(&mut text, &values, targets, self.max_elements)
                .map_err(|error| Error::new(ErrorKind::File, error)),
        };
        let mut text = String::from_utf8_lossy(&text).into_owned();
        let checked = saved.and_then(|()| self.judge(&values, &mut text));
        let max_elements = self.max_elements;
        (
            Outputs {
                function: self.function.clone(),
                values,
                text,
                max_elements,
            },
            checked,
        )
    }

    fn judge(&self, values: &[Value], text: &mut String) -> Result<()> {
        let Some(expected) = &self.expectation else {
            return Ok(());
        };
        let mismatches = expected.mismatches(values);
        if mismatches.is_empty() {
            *text += "[SUCCESS] all function outputs matched their expected values.\n";
            return Ok(());
        }
        text.extend(mismatches.iter().map(|it| format!("[FAILED] {it}\n")));
        Err(Error::new(ErrorKind::WrongResult, mismatches.join("\n")))
    }
}

impl Outputs {
    /// Each value as an input would be written, with a long tensor cut short.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        fn json(value: &Value, max: usize) -> serde_json::Value {
            match value {
                Value::Scalar(scalar) => scalar.to_string().into(),
                Value::Tensor(tensor) if tensor.element_type() == ElementType::BYTES => {
                    tensor.display_typed(max).to_string().into()
                }
                Value::Tensor(tensor) => tensor.display(max).to_string().into(),
                Value::List(items) => items.iter().map(|it| json(it, max)).collect(),
                _ => serde_json::Value::Null,
            }
        }
        self.values
            .iter()
            .map(|it| json(it, self.max_elements))
            .collect()
    }
}
