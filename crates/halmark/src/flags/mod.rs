//! The flags that commands share, and the ways in which they may be spelt.

pub(crate) mod about;
mod benchmark;
mod flagfile;
pub(crate) mod peer;
mod program;
mod results;
pub(crate) mod spelling;
mod values;

pub(crate) use benchmark::{BenchmarkFlags, ListFlags, MeasureFlags, ReportFlags};
pub(crate) use program::{
    CacheFlags, CallFlags, DeviceFlags, ModelFlags, ModuleCacheFlags, ModuleFlags, ShaderFlags,
    TunedFlags,
};
pub(crate) use results::{ExpectationFlags, ResultFlags, ToleranceFlags};

use clap::{Args, ValueEnum};

/// A part of a job, with the named fields taken from the flags of the same names.
macro_rules! fill {
    ($part:ty, $flags:expr => $($field:ident),*) => {{
        let mut part = <$part>::default();
        $(part.$field = $flags.$field.clone().into();)*
        part
    }};
}
pub(crate) use fill;

#[derive(Debug, Args)]
pub(crate) struct JobFlags {
    /// Print this command as a job for `halmark job`, and run nothing
    #[arg(long, help_heading = None)]
    pub(crate) print_job: bool,
    /// Compile here, and measure with the halmark that this command prefix reaches, such as 'ssh board'
    #[arg(long, value_name = "PREFIX", help_heading = "Devices")]
    pub(crate) via: Option<String>,
    /// The command that is halmark there [default: halmark]
    #[arg(
        long,
        value_name = "COMMAND",
        help_heading = "Devices",
        hide_short_help = true
    )]
    pub(crate) via_halmark: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct DemoFlags {
    /// Print only the explanation, which on a terminal follows the benchmark anyway
    #[arg(long, help_heading = None)]
    pub(crate) explain: bool,
    #[command(flatten)]
    pub(crate) job: JobFlags,
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    #[command(flatten)]
    pub(crate) measure: MeasureFlags,
    #[command(flatten)]
    pub(crate) report: ReportFlags,
}

#[derive(Debug, Args)]
pub(crate) struct RunFlags {
    #[command(flatten)]
    pub(crate) job: JobFlags,
    #[command(flatten)]
    pub(crate) module: ModuleFlags,
    #[command(flatten)]
    pub(crate) call: CallFlags,
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    #[command(flatten)]
    pub(crate) results: ResultFlags,
    #[command(flatten)]
    pub(crate) tuned: TunedFlags,
}

#[derive(Debug, Args)]
pub(crate) struct InspectFlags {
    #[command(flatten)]
    pub(crate) module: ModuleFlags,
    /// The device to compile a model for, or that must accept a shader [default: the CPU, or the first GPU]
    #[arg(long, value_name = "NAME", value_parser = values::device(), hide_possible_values = true)]
    pub(crate) device: Vec<String>,
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) shader: ShaderFlags,
    /// The form of the listing
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Listing,
}

#[derive(Debug, Args)]
pub(crate) struct DevicesFlags {
    /// The form of the listing
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Listing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Listing {
    #[default]
    Console,
    Json,
}
