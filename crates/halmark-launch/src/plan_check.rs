//! Finding the mistakes of a plan that a caller supplies.

use crate::plan::derive_edges;
use crate::unroll::Unrolled;
use crate::{BufferId, BufferSpec, Edge, Plan, Problem, ProblemKind};
use std::collections::HashSet;

pub(crate) fn find_problems(
    buffers: &[BufferSpec],
    name: &str,
    function: &Unrolled,
    plan: &Plan,
) -> Vec<Problem> {
    let mut checker = Checker {
        buffers,
        name,
        function,
        plan,
        positions: vec![None; function.nodes.len()],
        problems: Vec::new(),
    };
    checker.check_steps();
    for (index, edge) in plan.edges.iter().enumerate() {
        checker.check_edge(index, edge);
    }
    checker.check_needed_edges();
    checker.check_events();
    checker.problems
}

struct Checker<'a> {
    buffers: &'a [BufferSpec],
    name: &'a str,
    function: &'a Unrolled,
    plan: &'a Plan,
    /// Where each step first is in the plan.
    positions: Vec<Option<usize>>,
    problems: Vec<Problem>,
}

impl Checker<'_> {
    fn report(&mut self, kind: ProblemKind, step: usize, message: String) {
        let node = self.function.nodes.get(step);
        let path = node.map_or(&[][..], |node| &node.leaf.path);
        let problem = Problem::new(kind, message).at(self.name, path);
        self.problems.push(problem);
    }

    fn describe(&self, buffer: BufferId) -> String {
        match self.buffers.get(buffer.0) {
            Some(buffer) => format!("`{}`", buffer.name()),
            None => "a buffer of another graph".to_owned(),
        }
    }

    fn is_queued_too_early(&self, step: usize, needed: usize) -> bool {
        let positions = self.positions[step].zip(self.positions[needed]);
        positions.is_some_and(|(step, needed)| step < needed)
    }

    fn check_steps(&mut self) {
        let count = self.positions.len();
        for (position, planned) in self.plan.steps.iter().enumerate() {
            let step = planned.step;
            match self.positions.get(step) {
                Some(None) => self.positions[step] = Some(position),
                Some(Some(_)) => {
                    let message = format!("the plan has step {step} again; list each step once");
                    self.report(ProblemKind::DoubledStep, step, message);
                }
                None => {
                    let message = format!("the plan has step {step}, but there are only {count}");
                    self.report(ProblemKind::OutOfRange, step, message);
                }
            }
        }
        for step in 0..count {
            if self.positions[step].is_none() {
                let message = format!("the plan lacks step {step}; list each step once");
                self.report(ProblemKind::MissingStep, step, message);
            }
        }
    }

    fn check_edge(&mut self, index: usize, edge: &Edge) {
        let (producer, consumer, hazard) = (edge.producer, edge.consumer, edge.hazard);
        let report = |checker: &mut Self, kind, fault: String| {
            let message = format!("edge {index}, from step {producer} to step {consumer}, {fault}");
            checker.report(kind, consumer, message);
        };
        let nodes = &self.function.nodes;
        let (Some(first), Some(second)) = (nodes.get(producer), nodes.get(consumer)) else {
            let fault = format!("is out of range: there are only {} steps", nodes.len());
            return report(self, ProblemKind::OutOfRange, fault);
        };
        if producer >= consumer {
            let fault = "is in the wrong order: it must go from an earlier step to a later one";
            return report(self, ProblemKind::WrongOrder, fault.into());
        }
        if self.is_queued_too_early(consumer, producer) {
            let fault = "is in the wrong order: queue its producer before its consumer";
            report(self, ProblemKind::WrongOrder, fault.into());
        }
        let arises = second.use_of(edge.buffer).is_some_and(|later| {
            first.uses.iter().any(|earlier| {
                earlier.memory == later.memory && hazard.arises(earlier.access, later.access)
            })
        });
        if !arises {
            let buffer = self.describe(edge.buffer);
            let fault = format!("is on the wrong buffer: they have no {hazard} of {buffer}");
            report(self, ProblemKind::WrongBuffer, fault);
        }
        if self.plan.demand_events
            && self.positions[producer].is_some_and(|at| self.plan.steps[at].stream.is_none())
        {
            let fault = format!("needs an event; give step {producer} a stream to signal it from");
            report(self, ProblemKind::MissingStream, fault);
        }
    }

    fn check_needed_edges(&mut self) {
        let ends = |edge: &Edge| (edge.producer, edge.consumer);
        let listed: HashSet<_> = self.plan.edges.iter().map(ends).collect();
        for edge in derive_edges(self.function) {
            if !listed.contains(&ends(&edge)) {
                let message = format!(
                    "the plan lacks an edge from step {} to step {}, for the {} of {}; add it",
                    edge.producer,
                    edge.consumer,
                    edge.hazard,
                    self.describe(edge.buffer)
                );
                self.report(ProblemKind::MissingEdge, edge.consumer, message);
            }
        }
    }

    fn check_events(&mut self) {
        for (step, node) in self.function.nodes.iter().enumerate() {
            for (event, &signaller) in node.leaf.step.waits().iter().zip(&node.signallers) {
                if self.is_queued_too_early(step, signaller) {
                    let message = format!(
                        "waiting for event `{event}` would deadlock; queue step {signaller}, \
                         which signals it, before step {step}"
                    );
                    self.report(ProblemKind::Deadlock, step, message);
                }
            }
        }
    }
}
