//! The flags that say what to call, and on what.

use super::values;
use crate::exit::usage;
use crate::terminal;
use anyhow::Result;
use clap::{ArgAction, Args, ValueEnum};
use halmark_hal::Device;
use halmark_host::{Host, LoadOptions, Request, Source, Workload};
use halmark_iree::Parameters;
use halmark_program::{Function, Value, doubt_about_inputs};
use halmark_runner::parse_duration;
use halmark_wgpu::Timing;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Args)]
#[command(next_help_heading = "Program")]
pub(crate) struct ModuleFlags {
    /// A .vmfb module (- for standard input), .wgsl shader or .toml manifest. Of several modules, the last has the functions
    #[arg(long, value_name = "FILE")]
    module: Vec<PathBuf>,
}

impl ModuleFlags {
    pub(crate) fn open(&self) -> Result<Source> {
        if self.module.is_empty() {
            return Err(usage(
                "name a module with --module=FILE, or try `halmark demo`",
            ));
        }
        Ok(Source::open(&self.module)?)
    }
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Program")]
pub(crate) struct CallFlags {
    /// The function to call [default: each that takes no inputs, or the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// An input, with a flag for each: "2x2xf32=1 2 3 4", 128xf32=random, @a.npy or 4xf32=@a.bin; a single auto makes them all
    #[arg(long, value_name = "VALUE")]
    input: Vec<String>,
    /// The seed of random inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A file of weights that the module needs: .irpa, .safetensors or .gguf
    #[arg(long, value_name = "[SCOPE=]FILE")]
    parameters: Vec<String>,
    /// A size from a manifest's dims, with a flag for each; several values give a benchmark each
    #[arg(long, value_name = "NAME=N,...", help_heading = "WGSL")]
    dim: Vec<String>,
    /// The value of a WGSL override or constant, in every kernel that has it or in one
    #[arg(
        long = "override",
        value_name = "[KERNEL.]NAME=VALUE",
        help_heading = "WGSL"
    )]
    overrides: Vec<String>,
    /// A bare shader's workgroup counts, which may be expressions
    #[arg(long, value_name = "X[,Y[,Z]]", help_heading = "WGSL")]
    workgroups: Option<String>,
}

impl CallFlags {
    pub(crate) fn request(&self) -> Request {
        let mut request = Request::default();
        // Wrappers pass an empty name for "none".
        request.function = self.function.clone().filter(|name| !name.is_empty());
        request.inputs.clone_from(&self.input);
        request.seed = self.seed;
        request.dims.clone_from(&self.dim);
        request.overrides.clone_from(&self.overrides);
        request.workgroups.clone_from(&self.workgroups);
        request
    }

    pub(crate) fn load_options(&self) -> Result<LoadOptions> {
        let mut options = LoadOptions::default();
        options.trace = Some(|message| terminal::say(message));
        options.parameters = Parameters::open(&self.parameters)?;
        Ok(options)
    }

    /// Reads the inputs of `function`, and tells what the user should know of them.
    pub(crate) fn inputs(&self, workload: &Workload, function: &Function) -> Result<Vec<Value>> {
        let texts = workload.input_texts(function)?;
        if texts != self.input && !texts.is_empty() {
            terminal::note_once(format_args!(
                "--input=auto gave {} these inputs: {}",
                function.name,
                texts.join(", ")
            ));
        }
        let inputs = workload.inputs(function)?;
        doubt_about_inputs(function, &inputs).inspect(|doubt| terminal::warning(doubt));
        Ok(inputs)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Devices")]
pub(crate) struct DeviceFlags {
    /// A device from `halmark devices`, once for each that the module uses [default: what it was built for]
    #[arg(long, value_name = "NAME", value_parser = values::device(), hide_possible_values = true)]
    device: Vec<String>,
    /// The threads of local-task [default: one for each core]
    #[arg(long, value_name = "N")]
    task_topology_group_count: Option<usize>,
    /// The most threads that local-task has by default
    #[arg(long, value_name = "N")]
    task_topology_max_group_count: Option<usize>,
    /// Whether WGSL gets wgpu's checks of bounds and loops, as in any wgpu program
    #[arg(long, value_name = "on|off", default_value = "on", action = ArgAction::Set)]
    #[arg(value_parser = values::on_or_off(), hide_possible_values = true)]
    shader_checks: bool,
    /// How a GPU times dispatches
    #[arg(long, value_name = "METHOD", value_enum, default_value_t)]
    gpu_timing: GpuTiming,
    /// How long to wait for a GPU before giving it up [default: 120s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    gpu_timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum GpuTiming {
    /// Timestamps if they work, and otherwise the host's clock
    #[default]
    Auto,
    /// Timestamps, with a submit and a wait for each dispatch
    Isolated,
    /// The host's clock around a submit and a wait for each dispatch
    Host,
}

impl DeviceFlags {
    pub(crate) fn names(&self) -> &[String] {
        &self.device
    }

    pub(crate) fn open(&self, source: &Source) -> Result<Vec<Device>> {
        Ok(self.host()?.open_for(source, &self.device)?)
    }

    /// Opens the devices that were named, or else `defaults`.
    pub(crate) fn open_or(&self, defaults: &[String]) -> Result<Vec<Device>> {
        let mut host = self.host()?;
        let names = if self.device.is_empty() {
            defaults
        } else {
            &self.device
        };
        names.iter().map(|name| Ok(host.open(name)?)).collect()
    }

    fn host(&self) -> Result<Host> {
        halmark_cpu::report_kernel_crashes()?;
        let mut options = halmark_host::Options::default();
        options.workers = self.task_topology_group_count.filter(|&count| count > 0);
        options.max_workers = self
            .task_topology_max_group_count
            .filter(|&count| count > 0);
        options.gpu.shader_checks = self.shader_checks;
        options.gpu.timeout = self.gpu_timeout.unwrap_or(options.gpu.timeout);
        options.gpu.timing = match self.gpu_timing {
            GpuTiming::Auto => Timing::Auto,
            GpuTiming::Isolated => Timing::Isolated,
            GpuTiming::Host => Timing::HostRoundTrip,
        };
        Ok(Host::new(options))
    }
}
