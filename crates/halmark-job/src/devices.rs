//! The part of a job that says where it runs.

use crate::Result;
use crate::error::field;
use halmark_runner::parse_duration;
use serde::{Deserialize, Serialize};

/// The devices of a job, and their settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Devices {
    /// A name for each device that the module uses. With none, it gets what it was built for.
    pub device: Vec<String>,
    /// The threads of `local-task`. Unset or 0, there is one for each core.
    pub task_topology_group_count: Option<usize>,
    /// The most threads that `local-task` has by default.
    pub task_topology_max_group_count: Option<usize>,
    /// Whether WGSL gets wgpu's checks of bounds and loops, as it does by default.
    pub shader_checks: Option<bool>,
    /// How a GPU times dispatches.
    pub gpu_timing: GpuTiming,
    /// How long to wait for a GPU before giving it up, such as `120s`.
    pub gpu_timeout: Option<String>,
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
        let mut options = halmark_host::Options::default();
        options.workers = self.task_topology_group_count.filter(|&count| count > 0);
        options.max_workers = self
            .task_topology_max_group_count
            .filter(|&count| count > 0);
        #[cfg_attr(not(feature = "wgpu"), expect(unused_variables))]
        let timeout = field("gpu_timeout", &self.gpu_timeout, parse_duration)?;
        #[cfg(feature = "wgpu")]
        {
            let gpu = &mut options.gpu;
            gpu.shader_checks = self.shader_checks.unwrap_or(gpu.shader_checks);
            gpu.timeout = timeout.unwrap_or(gpu.timeout);
            gpu.timing = match self.gpu_timing {
                GpuTiming::Auto => halmark_wgpu::Timing::Auto,
                GpuTiming::Isolated => halmark_wgpu::Timing::Isolated,
                GpuTiming::Host => halmark_wgpu::Timing::HostRoundTrip,
            };
        }
        Ok(options)
    }
}
