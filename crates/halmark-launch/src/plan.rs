//! Dataflow plans: the order of a function's steps, their streams, and what depends on what.

use crate::unroll::{Memory, Unrolled};
use crate::{Access, BufferId};
use std::collections::HashMap;
use std::fmt;

/// How a function runs. [`Graph::plan`](crate::Graph::plan) gives the one that follows from its
/// buffers, and [`Graph::set_plan`](crate::Graph::set_plan) takes an edited one.
///
/// A plan knows a step by its index in [`Graph::unrolled_steps`](crate::Graph::unrolled_steps).
/// No plan that is accepted changes a function's results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// Every step once, in the order in which they are queued.
    pub steps: Vec<PlannedStep>,
    /// The dependencies. One between two streams becomes a semaphore wait, and one within a
    /// stream a barrier.
    pub edges: Vec<Edge>,
    /// Whether to refuse an edge whose producer has no stream to signal an event from. Otherwise
    /// the steps without a stream share a default one.
    pub demand_events: bool,
}

/// A step and its stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedStep {
    /// The index of the step.
    pub step: usize,
    /// The stream, or `None` for the default one.
    pub stream: Option<String>,
}

impl PlannedStep {
    /// Puts `step` on `stream`.
    pub fn new(step: usize, stream: Option<String>) -> Self {
        Self { step, stream }
    }
}

/// Why one step must end before another starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    /// The consumer reads what the producer wrote.
    ReadAfterWrite,
    /// The consumer overwrites what the producer read.
    WriteAfterRead,
    /// The consumer overwrites what the producer wrote.
    WriteAfterWrite,
}

impl Hazard {
    pub(crate) fn arises(self, producer: Access, consumer: Access) -> bool {
        match self {
            Self::ReadAfterWrite => producer.writes() && consumer.reads(),
            Self::WriteAfterRead => producer.reads() && consumer.writes(),
            Self::WriteAfterWrite => producer.writes() && consumer.writes(),
        }
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ReadAfterWrite => "read after write",
            Self::WriteAfterRead => "write after read",
            Self::WriteAfterWrite => "write after write",
        })
    }
}

/// A dependency between two steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edge {
    /// The step that must end first.
    pub producer: usize,
    /// The step that waits for it.
    pub consumer: usize,
    /// The buffer, as the consumer names it. Before a carry the same memory had another name.
    pub buffer: BufferId,
    /// What the two do to the buffer.
    pub hazard: Hazard,
}

impl Edge {
    /// Makes `consumer` wait for `producer`.
    pub fn new(producer: usize, consumer: usize, buffer: BufferId, hazard: Hazard) -> Self {
        Self {
            producer,
            consumer,
            buffer,
            hazard,
        }
    }
}

impl Plan {
    /// The steps as they are written, with the edges that their buffers need.
    pub(crate) fn derive(function: &Unrolled) -> Self {
        let nodes = function.nodes.iter().enumerate();
        let steps = nodes.map(|(index, node)| PlannedStep::new(index, node.leaf.stream.clone()));
        Self {
            steps: steps.collect(),
            edges: derive_edges(function),
            demand_events: false,
        }
    }
}

/// The last write to a piece of memory, and the reads since.
#[derive(Default)]
struct History {
    writer: Option<usize>,
    readers: Vec<usize>,
}

/// The edges from each step's nearest producers. Every other hazard follows from these.
pub(crate) fn derive_edges(function: &Unrolled) -> Vec<Edge> {
    let mut histories: HashMap<Memory, History> = HashMap::new();
    let mut edges = Vec::new();
    for (consumer, node) in function.nodes.iter().enumerate() {
        for used in &node.uses {
            let history = histories.entry(used.memory).or_default();
            let edge = |producer, hazard| Edge::new(producer, consumer, used.buffer, hazard);
            if let Some(writer) = history.writer {
                if used.access.reads() {
                    edges.push(edge(writer, Hazard::ReadAfterWrite));
                } else if history.readers.is_empty() {
                    edges.push(edge(writer, Hazard::WriteAfterWrite));
                }
            }
            if used.access.writes() {
                let readers = history.readers.drain(..);
                edges.extend(readers.map(|reader| edge(reader, Hazard::WriteAfterRead)));
                history.writer = Some(consumer);
            } else {
                history.readers.push(consumer);
            }
        }
    }
    edges
}
