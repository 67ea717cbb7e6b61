//! The flags of iree-benchmark-module that halmark knows but does not act on.

use crate::exit::usage;
use crate::terminal;

/// Flags that share a fate, and the reason for it.
struct Group {
    names: &'static str,
    /// Whether ignoring one would lose something that the user asked for.
    refused: bool,
    reason: &'static str,
}

const fn ignored(names: &'static str, reason: &'static str) -> Group {
    Group {
        names,
        refused: false,
        reason,
    }
}

const fn refused(names: &'static str, reason: &'static str) -> Group {
    Group {
        names,
        refused: true,
        reason,
    }
}

const GROUPS: &[Group] = &[
    ignored(
        "cuda_use_streams cuda_allow_inline_execution cuda_async_allocations cuda_tracing \
         hip_use_streams hip_allow_inline_execution hip_async_allocations hip_async_caching \
         hip_tracing",
        "the device always has one stream and pools its buffers",
    ),
    ignored(
        "cuda_default_index_from_mpi",
        "name the GPU instead, as in --device=cuda://1",
    ),
    ignored(
        "hip_dylib_path",
        "put the folder on the library search path instead",
    ),
    ignored(
        "vulkan_debug_utils vulkan_debug_verbosity vulkan_tracing \
         vulkan_sparse_binding vulkan_sparse_residency vulkan_buffer_device_addresses \
         vulkan_dispatch_abi vulkan_cached_bda_replay_instances \
         vulkan_cached_bda_replay_publication_bytes vulkan_retained_cached_bda_replay_instances \
         vulkan_dedicated_compute_queue",
        "the Vulkan device is always set up in one way",
    ),
    ignored(
        "task_abort_on_failure task_worker_spin_us task_worker_stack_size task_worker_local_memory",
        "the worker pool manages its own threads",
    ),
    ignored(
        "task_topology_snapshot",
        "the processors are always read from the system",
    ),
    ignored("module_mode parameter_mode", "files are always mapped"),
    ignored(
        "device_allocator device_lead_allocator",
        "transient buffers are always pooled",
    ),
    ignored(
        "device_replay_file_policy device_replay_file_validation",
        "a capture holds all the data that it needs",
    ),
    ignored(
        "device_profiling_filter_function device_profiling_filter_command_buffer \
         device_profiling_filter_command_index device_profiling_filter_physical_device \
         device_profiling_filter_queue device_profiling_flush_interval_ms device_capture_file \
         device_capture_label",
        "there is no profiling bundle or external capture for it to shape",
    ),
    ignored("v", "halmark has no verbose log"),
    refused(
        "device_profiling_mode device_profiling_output device_profiling_counter",
        "halmark writes no IREE profiling bundle; use --dispatch_statistics",
    ),
    refused(
        "device_capture_tool",
        "start halmark from that tool instead",
    ),
    refused(
        "vulkan_validation_layers",
        "set VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation instead",
    ),
    refused(
        "vulkan_libvulkan_search_path",
        "put the folder on the library search path instead",
    ),
    refused("trace_execution", "the VM has no instruction trace"),
    refused("agents_md", "see `halmark --help`"),
];

/// The refused flags that are on or off. For any other, `0` and `false` are names or numbers.
const SWITCHES: [&str; 3] = ["vulkan_validation_layers", "trace_execution", "agents_md"];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    GROUPS
        .iter()
        .flat_map(|group| group.names.split_whitespace())
}

/// One use of such a flag.
pub(crate) struct PeerFlag {
    name: String,
    group: &'static Group,
    /// Whether its value asks for anything. A saved `--help` sets every flag, most to nothing.
    is_on: bool,
}

impl PeerFlag {
    pub(crate) fn new(name: &str, value: Option<&str>) -> Option<Self> {
        let has_name = |group: &&Group| group.names.split_whitespace().any(|known| known == name);
        let is_switch = SWITCHES.contains(&name);
        Some(Self {
            name: name.into(),
            group: GROUPS.iter().find(has_name)?,
            is_on: value != Some("") && !(is_switch && matches!(value, Some("false" | "0"))),
        })
    }

    pub(crate) fn asks_for_profiling(&self) -> bool {
        let is_profiling =
            self.name.starts_with("device_profiling") || self.name.starts_with("device_capture");
        self.is_on && self.group.refused && is_profiling
    }

    /// Refuses the flag, or warns of it.
    pub(crate) fn judge(&self) -> anyhow::Result<()> {
        let (
            name,
            Group {
                refused, reason, ..
            },
        ) = (&self.name, self.group);
        match (refused, self.is_on) {
            (true, true) => return Err(usage(format!("--{name} is not supported: {reason}"))),
            (true, false) => {}
            (false, _) => terminal::warning(format_args!("--{name} has no effect: {reason}")),
        }
        Ok(())
    }
}
