//! One call of a trace, for drawing.

use super::log::{Kind, Log};

/// One call and its dispatches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// How long the call took, with its dispatches being timed.
    pub duration_ns: f64,
    /// Its dispatches in the order in which they started, without those whose time is unknown.
    /// One on a device with a clock of its own may seem to end a little after the call.
    pub dispatches: Vec<TimelineDispatch>,
    /// Whether the later dispatches are missing, because the trace had no room for them.
    pub is_partial: bool,
}

/// A dispatch within a [`Timeline`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimelineDispatch {
    /// The name of the dispatch function.
    pub function: String,
    /// The name of the device, with a number if an earlier device has the same.
    pub device: String,
    /// When it started, from the start of the call.
    pub start_ns: f64,
    /// How long it took.
    pub duration_ns: f64,
}

impl Timeline {
    pub(super) fn typical(log: &Log, name: &str) -> Option<Self> {
        let mut ended: Vec<_> = (log.calls_of(name).iter())
            .filter_map(|call| Some((call.end_ns? - call.start_ns, call)))
            .collect();
        ended.sort_by_key(|&(duration_ns, _)| duration_ns);
        let (duration_ns, call) = ended[ended.len().checked_sub(1)? / 2];
        let mut dispatches: Vec<_> = (call.events.iter())
            .filter_map(|event| match &event.kind {
                Kind::Dispatch { function, .. } => Some(TimelineDispatch {
                    function: function.text.to_string(),
                    device: log.devices[event.device].clone(),
                    start_ns: event.time_ns.start.saturating_sub(call.start_ns) as f64,
                    duration_ns: (event.time_ns.end - event.time_ns.start) as f64,
                }),
                _ => None,
            })
            .collect();
        dispatches.sort_by(|a, b| a.start_ns.total_cmp(&b.start_ns));
        Some(Self {
            duration_ns: duration_ns as f64,
            dispatches,
            is_partial: call.is_partial,
        })
    }
}
