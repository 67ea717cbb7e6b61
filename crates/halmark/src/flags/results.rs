//! The flags that say what becomes of a function's outputs.

use crate::exit::Exit;
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use halmark_program::{Expectation, Function, OutputTarget, Value, print_outputs, save_outputs};
use halmark_tensor::Tolerance;
use std::io::Write;

#[derive(Debug, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ResultFlags {
    /// Where a result goes, with a flag for each: - prints it, @FILE saves it, +FILE appends it; a file is .npy or raw
    #[arg(long, value_name = "TARGET")]
    output: Vec<OutputTarget>,
    /// The most elements of a tensor that are printed
    #[arg(long, value_name = "N", default_value_t = 1024)]
    output_max_element_count: usize,
    #[command(flatten)]
    expected: ExpectationFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ExpectationFlags {
    /// What a result must be, with a flag for each: written like an input, or "(ignored)"
    #[arg(long, value_name = "VALUE")]
    expected_output: Vec<String>,
    #[command(flatten)]
    pub(crate) tolerance: ToleranceFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ToleranceFlags {
    /// How floats are compared
    #[arg(long, value_name = "MODE", value_enum, default_value_t)]
    equality_mode: EqualityMode,
    /// The absolute tolerance for f16 [default: 0.001]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    expected_f16_threshold: Option<f64>,
    /// The absolute tolerance for bf16 [default: 0.01]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    expected_bf16_threshold: Option<f64>,
    /// The absolute tolerance for f32 [default: 0.0001]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    expected_f32_threshold: Option<f64>,
    /// The absolute tolerance for f64 [default: 0.0001]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    expected_f64_threshold: Option<f64>,
    /// The relative tolerance for all floats [default: 0.00001]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    expected_rtol: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum EqualityMode {
    #[default]
    Approximate,
    Exact,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("write a number that is zero or more, such as 0.001")
}

impl ToleranceFlags {
    pub(crate) fn get(&self) -> Tolerance {
        type Setter = fn(Tolerance, f64) -> Tolerance;
        let settings: [(Option<f64>, Setter); 5] = [
            (self.expected_f16_threshold, Tolerance::with_f16),
            (self.expected_bf16_threshold, Tolerance::with_bf16),
            (self.expected_f32_threshold, Tolerance::with_f32),
            (self.expected_f64_threshold, Tolerance::with_f64),
            (self.expected_rtol, Tolerance::with_relative),
        ];
        let base = match self.equality_mode {
            EqualityMode::Approximate => Tolerance::default(),
            EqualityMode::Exact => Tolerance::exact(),
        };
        settings.iter().fold(base, |sum, (value, set)| {
            value.map_or(sum, |value| set(sum, value))
        })
    }
}

impl ExpectationFlags {
    pub(crate) fn expectation(&self, function: &Function) -> Result<Option<Expectation>> {
        let expectation = (!self.expected_output.is_empty())
            .then(|| Expectation::parse(function, &self.expected_output, self.tolerance.get()));
        Ok(expectation.transpose()?)
    }
}

impl ResultFlags {
    /// Whether any flag asks for the outputs.
    pub(crate) fn are_set(&self) -> bool {
        !self.output.is_empty() || !self.expected.expected_output.is_empty()
    }

    /// Checks the flags against `function`, so that a mistake in them costs no run.
    pub(crate) fn plan(&self, function: &Function) -> Result<Results<'_>> {
        let (given, results) = (self.output.len(), function.outputs.len());
        ensure!(
            given == 0 || given == results,
            "--output is given {given} times, but {} has {results} results; give one for each, \
             with `--output=` for those to ignore",
            function.name
        );
        Ok(Results {
            flags: self,
            expectation: self.expected.expectation(function)?,
        })
    }
}

/// What to do with the outputs of one function.
pub(crate) struct Results<'a> {
    flags: &'a ResultFlags,
    expectation: Option<Expectation>,
}

impl Results<'_> {
    pub(crate) fn process(&self, out: &mut dyn Write, outputs: &[Value]) -> Result<()> {
        const LOST: &str = "cannot print the results";
        let max_elements = self.flags.output_max_element_count;
        if !self.flags.are_set() {
            print_outputs(out, outputs, max_elements).context(LOST)?;
        }
        if !self.flags.output.is_empty() {
            save_outputs(out, outputs, &self.flags.output, max_elements)?;
        }
        let mismatches = self
            .expectation
            .as_ref()
            .map(|expected| expected.mismatches(outputs));
        let verdict = match mismatches.as_deref() {
            None => String::new(),
            Some([]) => "[SUCCESS] all function outputs matched their expected values.\n".into(),
            Some(found) => found
                .iter()
                .map(|mismatch| format!("[FAILED] {mismatch}\n"))
                .collect(),
        };
        out.write_all(verdict.as_bytes())
            .and_then(|()| out.flush())
            .context(LOST)?;
        ensure!(
            mismatches.is_none_or(|found| found.is_empty()),
            Exit::Reported
        );
        Ok(())
    }
}
