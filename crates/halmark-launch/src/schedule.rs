//! Cutting a plan into submissions, and placing their semaphores and barriers.
//!
//! Each stream has a timeline, which keeps its submissions in order and which other streams wait
//! on. Each event has a timeline for each stream that signals it, so that values only rise.

use crate::Plan;
use crate::unroll::Unrolled;
use std::collections::HashMap;

/// A value on one of the timelines of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub(crate) timeline: usize,
    pub(crate) value: u64,
}

/// A step within a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) step: usize,
    pub(crate) after_barrier: bool,
}

/// Steps of one stream that are submitted together.
#[derive(Debug, Default)]
pub(crate) struct Segment {
    pub(crate) entries: Vec<Entry>,
    /// Empty if it waits only for the start of the call.
    pub(crate) waits: Vec<Point>,
    /// Never empty.
    pub(crate) signals: Vec<Point>,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// In an order in which they can run. The last ends after all the others.
    pub(crate) segments: Vec<Segment>,
    /// The last value of each timeline.
    pub(crate) timelines: Vec<u64>,
    /// Each event's last signal.
    pub(crate) events: HashMap<String, Point>,
}

/// What the plan says of one step.
#[derive(Clone, Default)]
struct Placement {
    position: usize,
    stream: usize,
    producers: Vec<usize>,
    /// The producers on other streams that no earlier wait of this stream covers.
    awaited: Vec<usize>,
    is_awaited: bool,
}

#[derive(Clone, Copy, Default)]
struct StreamState {
    /// The segment that takes more steps.
    open: Option<usize>,
    /// The position from which steps may still be running beside the next one.
    unordered_from: usize,
}

impl Schedule {
    /// Schedules a plan that has been checked.
    pub(crate) fn new(function: &Unrolled, plan: &Plan) -> Self {
        let (placements, stream_count) = place(plan);
        let mut schedule = Self {
            timelines: vec![0; stream_count],
            ..Self::default()
        };
        let mut streams = vec![StreamState::default(); stream_count];
        let mut ends = vec![0; placements.len()];
        let mut event_timelines = HashMap::new();
        let mut signals = HashMap::new();
        for step in plan.steps.iter().map(|planned| planned.step) {
            let (node, placement) = (&function.nodes[step], &placements[step]);
            let stream = &mut streams[placement.stream];
            let edges = placement.awaited.iter().map(|&producer| Point {
                timeline: placements[producer].stream,
                value: ends[producer],
            });
            let events = node.leaf.step.waits().iter().zip(&node.signallers);
            let events = events.map(|(event, &signaller)| signals[&(event, signaller)]);
            let waits: Vec<Point> = events.chain(edges).collect();

            let segment = stream.open.filter(|_| waits.is_empty());
            let segment = segment.unwrap_or_else(|| {
                stream.unordered_from = placement.position;
                schedule.open_segment(placement.stream, waits)
            });
            let after_barrier = placement.producers.iter().any(|&producer| {
                let producer = &placements[producer];
                producer.stream == placement.stream && producer.position >= stream.unordered_from
            });
            if after_barrier {
                stream.unordered_from = placement.position;
            }
            schedule.segments[segment].entries.push(Entry {
                step,
                after_barrier,
            });
            ends[step] = schedule.timelines[placement.stream];

            for event in node.leaf.step.signals() {
                let timeline = event_timelines.entry((event, placement.stream));
                let timeline = *timeline.or_insert_with(|| schedule.add_timeline());
                let point = schedule.advance(timeline);
                schedule.segments[segment].signals.push(point);
                signals.insert((event, step), point);
            }
            let closes = placement.is_awaited || !node.leaf.step.signals().is_empty();
            stream.open = (!closes).then_some(segment);
        }
        for (step, node) in function.nodes.iter().enumerate() {
            for event in node.leaf.step.signals() {
                let point = signals[&(event, step)];
                schedule.events.insert(event.clone(), point);
            }
        }
        if stream_count != 1 {
            schedule.join(stream_count);
        }
        schedule
    }

    fn add_timeline(&mut self) -> usize {
        self.timelines.push(0);
        self.timelines.len() - 1
    }

    fn last_point(&self, timeline: usize) -> Point {
        let value = self.timelines[timeline];
        Point { timeline, value }
    }

    fn advance(&mut self, timeline: usize) -> Point {
        self.timelines[timeline] += 1;
        self.last_point(timeline)
    }

    fn open_segment(&mut self, stream: usize, mut waits: Vec<Point>) -> usize {
        waits.extend(Some(self.last_point(stream)).filter(|point| point.value > 0));
        let signals = vec![self.advance(stream)];
        self.segments.push(Segment {
            entries: Vec::new(),
            waits,
            signals,
        });
        self.segments.len() - 1
    }

    fn join(&mut self, stream_count: usize) {
        let waits = (0..stream_count).map(|stream| self.last_point(stream));
        let waits = waits.collect();
        let timeline = self.add_timeline();
        self.open_segment(timeline, waits);
    }
}

/// The placement of each step, and the number of streams.
fn place(plan: &Plan) -> (Vec<Placement>, usize) {
    let mut placements = vec![Placement::default(); plan.steps.len()];
    let mut streams = HashMap::new();
    for (position, planned) in plan.steps.iter().enumerate() {
        let next = streams.len();
        placements[planned.step].position = position;
        placements[planned.step].stream = *streams.entry(&planned.stream).or_insert(next);
    }
    for edge in &plan.edges {
        placements[edge.consumer].producers.push(edge.producer);
    }
    // For each pair of streams, the latest position on the second that the first has waited for.
    let mut covered: HashMap<(usize, usize), usize> = HashMap::new();
    for planned in &plan.steps {
        let consumer = &placements[planned.step];
        let stream = consumer.stream;
        let mut producers = consumer.producers.clone();
        producers.retain(|&producer| placements[producer].stream != stream);
        producers.sort_by_key(|&producer| std::cmp::Reverse(placements[producer].position));
        producers.retain(|&producer| {
            let producer = &mut placements[producer];
            let pair = (stream, producer.stream);
            let is_new = covered.get(&pair) < Some(&producer.position);
            if is_new {
                covered.insert(pair, producer.position);
                producer.is_awaited = true;
            }
            is_new
        });
        placements[planned.step].awaited = producers;
    }
    (placements, streams.len())
}
