//! The flags that say what becomes of a function's outputs.

use super::fill;
use clap::{Args, ValueEnum};
use halmark_job::{Results, Tolerances};

#[derive(Debug, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ResultFlags {
    /// Where a result goes, with a flag for each: - prints it, @FILE saves it, +FILE appends it, and alone takes all; a file is .npy, .png or raw
    #[arg(long, value_name = "TARGET")]
    output: Vec<String>,
    /// The most elements of a tensor that are printed; -1 prints all
    #[arg(long, value_name = "N", default_value_t = 1024)]
    output_max_element_count: i128,
    #[command(flatten)]
    expected: ExpectationFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ExpectationFlags {
    /// What a result must be, with a flag for each: written like an input, or "(ignored)"
    #[arg(long, value_name = "VALUE")]
    pub(crate) expected_output: Vec<String>,
    #[command(flatten)]
    pub(crate) tolerance: ToleranceFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ToleranceFlags {
    /// How floats are compared. The defaults below are for --expected_output; otherwise they follow the size of the values
    #[arg(long, value_name = "MODE", value_enum, default_value_t)]
    equality_mode: EqualityMode,
    /// The absolute tolerance for f16 [default: 0.001]
    #[arg(long, value_name = "X")]
    expected_f16_threshold: Option<f64>,
    /// The absolute tolerance for bf16 [default: 0.01]
    #[arg(long, value_name = "X")]
    expected_bf16_threshold: Option<f64>,
    /// The absolute tolerance for f32 [default: 0.0001]
    #[arg(long, value_name = "X")]
    expected_f32_threshold: Option<f64>,
    /// The absolute tolerance for f64 [default: 0.0001]
    #[arg(long, value_name = "X")]
    expected_f64_threshold: Option<f64>,
    /// The relative tolerance for all floats [default: 0.00001]
    #[arg(long, value_name = "X")]
    expected_rtol: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum EqualityMode {
    #[default]
    Approximate,
    Exact,
}

impl ToleranceFlags {
    pub(crate) fn get(&self) -> Tolerances {
        let mut tolerances = fill!(Tolerances, self => expected_f16_threshold, expected_bf16_threshold, expected_f32_threshold, expected_f64_threshold, expected_rtol);
        tolerances.exact = matches!(self.equality_mode, EqualityMode::Exact);
        tolerances
    }
}

impl ResultFlags {
    pub(crate) fn get(&self) -> Results {
        let mut results = fill!(Results, self => output);
        results.output_max_element_count = Some(
            self.output_max_element_count
                .try_into()
                .unwrap_or(usize::MAX),
        );
        results
            .expected_output
            .clone_from(&self.expected.expected_output);
        results.tolerance = self.expected.tolerance.get();
        results
    }
}
