//! The choices that are fixed when a device is opened.

use std::time::Duration;

/// How to open a GPU device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether WGSL gets wgpu's checks of bounds, loops and integer division, as it does in any
    /// wgpu program. On by default. Without them a faulty shader can damage memory or crash the
    /// process, as native code can, so only a trusting device allows that.
    pub shader_checks: bool,
    /// How dispatches are timed.
    pub timing: Timing,
    /// How long to wait for one batch of up to 256 commands; two minutes by default. Running work
    /// cannot be cancelled, so after a time-out the device refuses everything.
    pub timeout: Duration,
    /// Whether Vulkan's driver keeps IREE's kernels within their bindings, which costs time. It is
    /// off by default, as in IREE.
    pub robust_buffer_access: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            shader_checks: true,
            timing: Timing::default(),
            timeout: Duration::from_secs(120),
            robust_buffer_access: false,
        }
    }
}

/// How dispatches are timed.
///
/// A device without working timestamps times round trips, and
/// [`start_timing`](halmark_hal::Device::start_timing) says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timing {
    /// Timestamps around each dispatch in a batch. Once samples overlap, as [`Timing::Isolated`].
    #[default]
    Auto,
    /// Timestamps, with a submit and a wait for each dispatch, so that none can overlap another.
    Isolated,
    /// The host's clock around a submit and a wait for each dispatch.
    HostRoundTrip,
}
