//! The part of a job that says where it runs.

use crate::Result;
use crate::error::field;
use halmark_cpu::Placement;
use halmark_runner::parse_duration;
use serde::{Deserialize, Serialize};

/// The devices of a job, and their settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Devices {
    /// A name for each device that the module uses. With none, it gets what it was built for.
    pub device: Vec<String>,
    /// The threads of `local-task`. Unset or 0, there is one for each physical core.
    pub task_topology_group_count: Option<usize>,
    /// The most threads that `local-task` has by default.
    pub task_topology_max_group_count: Option<usize>,
    /// The processor of each worker, such as `0,2,4`. The lists are joined.
    pub task_topology_cpu_ids: Vec<String>,
    /// Only `physical_cores`.
    pub task_topology_mode: Option<String>,
    /// The NUMA nodes whose cores get workers: `current`, `all`, or a list such as `0,1`.
    pub task_topology_nodes: Option<String>,
    /// The kind of core: `any`, `low` or `high`.
    pub task_topology_performance_level: Option<String>,
    /// Whether workers take turns among caches, which is `scatter`, or fill each, which is `compact`.
    pub task_topology_distribution: Option<String>,
    /// Sets the last two: `latency`, `throughput` or `efficiency`.
    pub task_topology_favor: Option<String>,
    /// Libraries from which CPU kernels import functions.
    pub executable_plugin: Vec<String>,
    /// Whether WGSL gets wgpu's checks of bounds and loops, as it does by default.
    pub shader_checks: Option<bool>,
    /// How a GPU times dispatches.
    pub gpu_timing: GpuTiming,
    /// How long to wait for a GPU before giving it up, such as `120s`.
    pub gpu_timeout: Option<String>,
    /// Whether Vulkan's driver keeps a module's kernels within their buffers.
    pub vulkan_robust_buffer_access: bool,
    /// The GPU that the device `cuda` means.
    pub cuda_default_index: usize,
    /// The GPU that the device `hip` means.
    pub hip_default_index: usize,
    /// A command prefix, such as `ssh board`, that reaches the machine which has these devices. A shell
    /// runs it. Unless it tunes a model, such a job needs
    /// [`Engine::execute_to_json`](crate::Engine::execute_to_json).
    pub via: Option<String>,
    /// The command that is halmark there. Unset, it is `halmark`.
    pub via_halmark: Option<String>,
}

/// How a GPU times dispatches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GpuTiming {
    /// Timestamps if they work, and otherwise the host's clock.
    #[default]
    Auto,
    /// Timestamps, with a submit and a wait for each dispatch.
    Isolated,
    /// The host's clock around a submit and a wait for each dispatch.
    Host,
}

impl Devices {
    pub(crate) fn options(&self) -> Result<halmark_host::Options> {
        if self
            .via
            .as_ref()
            .map_or(self.via_halmark.is_some(), |it| it.trim().is_empty())
        {
            return Err(crate::Error::invalid(
                "name the way to the other machine, as in --via='ssh board'",
            ));
        }
        let mut options = halmark_host::Options::default();
        options.workers = self.task_topology_group_count.filter(|&count| count > 0);
        options.max_workers = self
            .task_topology_max_group_count
            .filter(|&count| count > 0);
        let ids = Some(self.task_topology_cpu_ids.join(","));
        options.cpu_ids = field("task_topology_cpu_ids", &ids, numbers)?.unwrap_or_default();
        options.placement = self.placement()?;
        (options.cuda_index, options.hip_index) = (self.cuda_default_index, self.hip_default_index);
        options.plugins = self
            .executable_plugin
            .iter()
            .filter(|it| !it.is_empty())
            .cloned()
            .collect();
        #[cfg_attr(not(any(feature = "cuda", feature = "wgpu")), expect(unused_variables))]
        let timeout = field("gpu_timeout", &self.gpu_timeout, parse_duration)?;
        #[cfg(any(feature = "cuda", feature = "wgpu"))]
        {
            let gpu = &mut options.gpu;
            gpu.shader_checks = self.shader_checks.unwrap_or(gpu.shader_checks);
            gpu.robust_buffer_access = self.vulkan_robust_buffer_access;
            gpu.timeout = timeout.unwrap_or(gpu.timeout);
            gpu.timing = match self.gpu_timing {
                GpuTiming::Auto => halmark_native::Timing::Auto,
                GpuTiming::Isolated => halmark_native::Timing::Isolated,
                GpuTiming::Host => halmark_native::Timing::HostRoundTrip,
            };
        }
        Ok(options)
    }

    /// `None` if all is as by default, as it is in a saved `--help` of IREE's.
    fn placement(&self) -> Result<Option<Placement>> {
        let (low, high) = (Some(true), Some(false));
        choice("mode", &self.task_topology_mode, &[("physical_cores", ())])?;
        let levels = [
            ("any", None),
            ("low", low),
            ("efficiency", low),
            ("high", high),
            ("performance", high),
        ];
        let level = choice(
            "performance_level",
            &self.task_topology_performance_level,
            &levels,
        )?;
        let is_compact = choice(
            "distribution",
            &self.task_topology_distribution,
            &[("scatter", false), ("compact", true)],
        )?;
        let favors = [
            ("latency", (high, true)),
            ("throughput", (None, false)),
            ("efficiency", (low, true)),
        ];
        let favor = choice("favor", &self.task_topology_favor, &favors)?;
        let mut placement = Placement::default();
        (placement.is_efficient, placement.is_compact) =
            favor.unwrap_or((level.flatten(), is_compact == Some(true)));
        let nodes = field(
            "task_topology_nodes",
            &self.task_topology_nodes,
            |text| match &*text.to_ascii_lowercase() {
                "all" => Ok(None),
                "current" => Ok(Some(Vec::new())),
                list => numbers(list).map(Some),
            },
        )?;
        let is_default = placement == Placement::default() && favor.is_none();
        placement.nodes = nodes.unwrap_or(Some(Vec::new()));
        Ok((!is_default || placement.nodes != Some(Vec::new())).then_some(placement))
    }
}

/// An empty text is no choice.
fn choice<T: Copy>(name: &str, text: &Option<String>, choices: &[(&str, T)]) -> Result<Option<T>> {
    field(
        &format!("task_topology_{name}"),
        &text.clone().filter(|it| !it.is_empty()),
        |text| {
            let found = choices.iter().find(|it| it.0.eq_ignore_ascii_case(text));
            found.map(|it| it.1).ok_or_else(|| {
                format!(
                    "write one of {}",
                    Vec::from_iter(choices.iter().map(|it| it.0)).join(", ")
                )
            })
        },
    )
}

/// The numbers of a list such as `0,4-7`, each once.
fn numbers(text: &str) -> Result<Vec<usize>, &'static str> {
    let mut numbers = Vec::new();
    for part in text.split(',').filter(|it| !it.trim().is_empty()) {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let [Ok(first), Ok(last)] = [first, last].map(|it| it.trim().parse::<u16>()) else {
            return Err("write numbers with commas between them, such as 0,2,4");
        };
        let range = usize::from(first)..=last.into();
        if range.is_empty() || numbers.iter().any(|it| range.contains(it)) {
            return Err("give each number once, and a range from low to high");
        }
        numbers.extend(range);
    }
    Ok(numbers)
}
