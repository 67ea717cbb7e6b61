//! One call's dispatches, drawn along its length.

use std::collections::BTreeMap;

use askama::Template;

use crate::Timeline;
use crate::axis::{Axis, Extent, Tick};
use crate::number::time;

/// Keeps a page small. Narrower spans than these would not be seen.
const MAX_SPANS: usize = 2000;

/// Spans that overlap are stacked up to this depth, and then drawn over each other.
const MAX_DEPTH: usize = 8;

const LEVEL_HEIGHT: usize = 30;

#[derive(Template)]
#[template(path = "timeline.html")]
pub(crate) struct Lanes<'a> {
    duration: String,
    omitted: usize,
    devices: BTreeMap<&'a str, Lane>,
    ticks: Vec<Tick>,
}

#[derive(Default)]
struct Lane {
    blocks: Vec<Block>,
    /// When the last span of each level ends.
    ends_ns: Vec<f64>,
}

struct Block {
    extent: Extent,
    y: usize,
    color: &'static str,
    title: String,
}

impl<'a> Lanes<'a> {
    /// `None` if there is nothing to draw.
    pub(crate) fn new(
        timeline: &'a Timeline,
        color: impl Fn(&str) -> &'static str,
    ) -> Option<Self> {
        let mut spans: Vec<_> = (timeline.spans.iter())
            .filter(|it| (it.start_ns + it.duration_ns).is_finite() && it.duration_ns >= 0.0)
            .collect();
        spans.sort_by(|a, b| b.duration_ns.total_cmp(&a.duration_ns));
        spans.truncate(MAX_SPANS);
        spans.sort_by(|a, b| a.start_ns.total_cmp(&b.start_ns));

        let edges = (spans.iter()).flat_map(|it| [it.start_ns, it.start_ns + it.duration_ns]);
        let axis = Axis::from_zero(edges.chain([timeline.duration_ns]));
        let mut devices = BTreeMap::<_, Lane>::new();
        for span in &spans {
            let lane = devices.entry(span.device.as_str()).or_default();
            let end_ns = span.start_ns + span.duration_ns;
            let level = lane.occupy(span.start_ns, end_ns);
            let (duration, start) = (time(span.duration_ns), time(span.start_ns));
            lane.blocks.push(Block {
                extent: axis.extent(span.start_ns, end_ns),
                y: level * LEVEL_HEIGHT,
                color: color(&span.name),
                title: format!("{}: {duration}, from {start}", span.name),
            });
        }
        (!spans.is_empty()).then(|| Lanes {
            duration: time(timeline.duration_ns),
            omitted: timeline.spans.len() - spans.len(),
            devices,
            ticks: axis.time_ticks(),
        })
    }
}

impl Lane {
    /// Takes the first level that is free. Spans must come in the order that they start.
    fn occupy(&mut self, start_ns: f64, end_ns: f64) -> usize {
        // Rounding may push a span's end just past its successor's start.
        let free = self.ends_ns.iter().position(|&end| end <= start_ns + 1.0);
        let level = free.unwrap_or(self.ends_ns.len().min(MAX_DEPTH - 1));
        match self.ends_ns.get_mut(level) {
            Some(end) => *end = end.max(end_ns),
            None => self.ends_ns.push(end_ns),
        }
        level
    }

    fn height(&self) -> usize {
        self.ends_ns.len() * LEVEL_HEIGHT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spans_that_overlap_are_stacked() {
        let mut lane = Lane::default();
        let spans = [(0.0, 100.0), (50.0, 300.0), (100.0, 200.0), (150.0, 160.0)];
        assert_eq!(spans.map(|it| lane.occupy(it.0, it.1)), [0, 1, 0, 2]);
    }
}
