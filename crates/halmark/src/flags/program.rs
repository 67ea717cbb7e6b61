//! The flags that say what to call, and on what.

use crate::exit::usage;
use crate::terminal;
use anyhow::Result;
use clap::Args;
use halmark_host::{Host, HostOptions, LoadOptions, Source};
use halmark_program::{Function, Program, Value, parse_inputs};
use halmark_tensor::ValueParser;
use std::path::PathBuf;

#[derive(Debug, Args)]
#[command(next_help_heading = "Program")]
pub(crate) struct ModuleFlags {
    /// A .vmfb module, or - for standard input. Of several, the last has the functions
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
    /// An input, such as "2x2xf32=1 2 3 4", 128xf32=random, @a.npy or 4xf32=@a.bin
    #[arg(long, value_name = "VALUE")]
    input: Vec<String>,
    /// The seed of random inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl CallFlags {
    /// Wrappers pass an empty name for "none".
    pub(crate) fn function(&self) -> Option<&str> {
        self.function.as_deref().filter(|name| !name.is_empty())
    }

    pub(crate) fn input_texts(&self) -> &[String] {
        &self.input
    }

    pub(crate) fn inputs(&self, function: &Function) -> Result<Vec<Value>> {
        Ok(parse_inputs(
            function,
            &self.input,
            ValueParser::default().with_seed(self.seed),
        )?)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Devices")]
pub(crate) struct DeviceFlags {
    /// A device from `halmark devices`, once for each that the module uses [default: what it was built for]
    #[arg(long, value_name = "NAME")]
    device: Vec<String>,
    /// The threads of local-task [default: one for each core]
    #[arg(long, value_name = "N")]
    task_topology_group_count: Option<usize>,
}

impl DeviceFlags {
    pub(crate) fn load(&self, source: &Source) -> Result<Box<dyn Program>> {
        halmark_cpu::report_kernel_crashes()?;
        let mut host_options = HostOptions::default();
        host_options.workers = self.task_topology_group_count.filter(|&count| count > 0);
        let devices = Host::new(host_options).open_for(source, &self.device)?;
        let mut options = LoadOptions::default();
        options.trace = Some(|message| terminal::say(message));
        Ok(source.load(&devices, options)?)
    }
}
