//! The flags that say what to call, and on what.

use super::{fill, values};
use clap::{ArgAction, Args, ValueEnum};
use halmark_job::{Call, Devices};
use std::path::PathBuf;

#[derive(Debug, Args)]
#[command(next_help_heading = "Program")]
pub(crate) struct ModuleFlags {
    /// An .onnx, .mlir or .mlirbc model, .vmfb module (- for standard input), .wgsl or .wesl shader or .toml manifest. Of several modules, the last has the functions
    #[arg(long, value_name = "FILE")]
    pub(crate) module: Vec<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Program")]
pub(crate) struct CallFlags {
    /// The function to call [default: each that takes no inputs, or the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// An input, with a flag for each: "2x2xf32=1 2 3 4", 128xf32=random, @a.npy or 4xf32=@a.bin; a single auto makes them all
    #[arg(long, value_name = "VALUE")]
    input: Vec<String>,
    /// A function that puts a stateful program in its state before each pass, untimed
    #[arg(long, value_name = "FUNCTION")]
    setup: Option<String>,
    /// An input of that function, in any form of --input
    #[arg(long, value_name = "VALUE")]
    setup_input: Vec<String>,
    /// The seed of random inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A file of weights that the module needs: .irpa, .safetensors or .gguf
    #[arg(long, value_name = "[SCOPE=]FILE")]
    parameters: Vec<String>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    shader: ShaderFlags,
    /// An input by its name: any form of --input, 64xParticle=random, a struct such as {n=64,dt=0.5}, or a sampler such as {filter="linear"}
    #[arg(long, value_name = "NAME=VALUE", help_heading = "WGSL")]
    bind: Vec<String>,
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
    pub(crate) fn get(&self) -> Call {
        let call = fill!(Call, self => function, input, setup, setup_input, seed, parameters, overrides, bind, workgroups);
        self.shader.apply(self.model.apply(call))
    }
}

#[derive(Debug, Args)]
pub(crate) struct ShaderFlags {
    /// What the shader's host program would define, for #ifdef, @if and macros
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "WGSL")]
    define: Vec<String>,
    /// Where to look for includes and imports, beside the shader's own folder
    #[arg(long, value_name = "DIR", help_heading = "WGSL")]
    include_path: Vec<PathBuf>,
    /// A file whose text goes in front of the shader
    #[arg(long, value_name = "FILE", help_heading = "WGSL")]
    prelude: Vec<PathBuf>,
}

impl ShaderFlags {
    pub(crate) fn apply(&self, mut call: Call) -> Call {
        call.define.clone_from(&self.define);
        call.include_path.clone_from(&self.include_path);
        call.prelude.clone_from(&self.prelude);
        call
    }
}

#[derive(Debug, Args)]
pub(crate) struct ModelFlags {
    /// A size that a model, a manifest or an input names, with a flag for each; several values give a benchmark each
    #[arg(long, value_name = "NAME=N,...", help_heading = "Program")]
    dim: Vec<String>,
    /// A flag for iree-compile, as in --compile_flag=--iree-opt-level=O3
    #[arg(long, value_name = "FLAG", help_heading = "Models")]
    compile_flag: Vec<String>,
    /// IREE's compiler, or its folder [default: the one beside halmark, or on the PATH]
    #[arg(long, value_name = "FILE", help_heading = "Models")]
    iree_compile: Option<PathBuf>,
    #[command(flatten)]
    cache: ModuleCacheFlags,
    /// The most that this folder holds [default: 10GB]
    #[arg(long, value_name = "SIZE", help_heading = "Models")]
    module_cache_limit: Option<String>,
}

impl ModelFlags {
    pub(crate) fn apply(&self, mut call: Call) -> Call {
        call.dim.clone_from(&self.dim);
        call.compile_flag.clone_from(&self.compile_flag);
        call.iree_compile.clone_from(&self.iree_compile);
        call.module_cache.clone_from(&self.cache.module_cache);
        call.module_cache_limit.clone_from(&self.module_cache_limit);
        call
    }
}

#[derive(Debug, Args)]
pub(crate) struct ModuleCacheFlags {
    /// The folder of compiled models [default: halmark/modules in your cache folder]
    #[arg(long, value_name = "FOLDER", help_heading = "Models")]
    pub(crate) module_cache: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct TunedFlags {
    /// Whether models and WGSL kernels run as `halmark tune` chose
    #[arg(long, value_name = "on|off", default_value = "on", action = ArgAction::Set)]
    #[arg(value_parser = values::on_or_off(), hide_possible_values = true)]
    #[arg(help_heading = "Tuning")]
    tuning: bool,
    #[command(flatten)]
    cache: CacheFlags,
}

impl TunedFlags {
    pub(crate) fn apply(&self, mut call: Call) -> Call {
        call.tuning = Some(self.tuning);
        self.cache.apply(call)
    }
}

#[derive(Debug, Args)]
pub(crate) struct CacheFlags {
    /// The file of tuned values [default: halmark/tuning.json in your cache folder]
    #[arg(long, value_name = "FILE", help_heading = "Tuning")]
    pub(crate) tuning_cache: Option<PathBuf>,
}

impl CacheFlags {
    pub(crate) fn apply(&self, mut call: Call) -> Call {
        call.tuning_cache.clone_from(&self.tuning_cache);
        call
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Devices")]
pub(crate) struct DeviceFlags {
    /// A device from `halmark devices`, once for each that the module uses [default: what it was built for]
    #[arg(long, value_name = "NAME", value_parser = values::device(), hide_possible_values = true)]
    device: Vec<String>,
    /// The threads of local-task [default: one for each physical core]
    #[arg(long, value_name = "N")]
    task_topology_group_count: Option<usize>,
    /// The most threads that local-task has by default
    #[arg(long, value_name = "N")]
    task_topology_max_group_count: Option<usize>,
    /// Pin a worker to each of these processors
    #[arg(long, value_name = "N,...")]
    task_topology_cpu_ids: Vec<String>,
    /// Pin a worker to each core of these NUMA nodes [default: the current one, unpinned]
    #[arg(long, value_name = "all|N,...")]
    task_topology_nodes: Option<String>,
    /// Pin workers to the slow or the fast cores of a chip that has both
    #[arg(long, value_name = "any|low|high")]
    task_topology_performance_level: Option<String>,
    /// Whether pinned workers take turns among caches, or fill one after another
    #[arg(long, value_name = "scatter|compact")]
    task_topology_distribution: Option<String>,
    /// Set the last two for latency, throughput or efficiency
    #[arg(long, value_name = "GOAL")]
    task_topology_favor: Option<String>,
    /// How workers are counted; physical_cores is the only way
    #[arg(long, value_name = "MODE")]
    task_topology_mode: Option<String>,
    /// A library, or an embedded .sos file, from which CPU kernels import functions
    #[arg(long, value_name = "FILE")]
    executable_plugin: Vec<String>,
    /// Whether WGSL gets wgpu's checks of bounds and loops, as in any wgpu program
    #[arg(long, value_name = "on|off", default_value = "on", action = ArgAction::Set)]
    #[arg(value_parser = values::on_or_off(), hide_possible_values = true)]
    shader_checks: bool,
    /// How a GPU times dispatches
    #[arg(long, value_name = "METHOD", value_enum, default_value_t)]
    gpu_timing: GpuTiming,
    /// How long to wait for a GPU before giving it up [default: 120s]
    #[arg(long, value_name = "TIME", value_parser = values::checked(halmark_runner::parse_duration))]
    gpu_timeout: Option<String>,
    /// Let Vulkan's driver keep a module's kernels within their buffers, which costs time
    #[arg(long)]
    vulkan_robust_buffer_access: bool,
    /// The GPU that --device=cuda means
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true)]
    cuda_default_index: usize,
    /// The GPU that --device=hip means
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true)]
    hip_default_index: usize,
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
    pub(crate) fn get(&self) -> Devices {
        let mut devices = fill!(Devices, self => device, task_topology_group_count, task_topology_max_group_count, task_topology_cpu_ids, task_topology_nodes, task_topology_performance_level, task_topology_distribution, task_topology_favor, task_topology_mode, executable_plugin, shader_checks, gpu_timeout, vulkan_robust_buffer_access, cuda_default_index, hip_default_index);
        devices.gpu_timing = match self.gpu_timing {
            GpuTiming::Auto => halmark_job::GpuTiming::Auto,
            GpuTiming::Isolated => halmark_job::GpuTiming::Isolated,
            GpuTiming::Host => halmark_job::GpuTiming::Host,
        };
        devices
    }
}
