//! Finding a graph's mistakes, with its loops still rolled.

use crate::{
    Action, BufferId, BufferSpec, FunctionSpec, Loop, MAX_LOOP_DEPTH, MAX_STEPS, Problem,
    ProblemKind, Step,
};
use std::collections::HashSet;

pub(crate) const COUNTS_BYTES: u64 = 12;

/// Every mistake, each once however many trips of a loop repeat it.
pub(crate) fn find_problems(
    buffers: &[BufferSpec],
    kernel_count: usize,
    functions: &[FunctionSpec],
) -> Vec<Problem> {
    let mut problems = buffer_problems(buffers);
    if functions.is_empty() {
        let message = "the graph has no function; add one";
        problems.push(Problem::new(ProblemKind::Empty, message));
    }
    let mut names = HashSet::new();
    let mut total = 0_u64;
    for function in functions {
        let mut checker = Checker {
            buffers,
            kernel_count,
            function,
            path: Vec::new(),
            signalled: HashSet::new(),
            early_waits: Vec::new(),
            problems: &mut problems,
        };
        if !names.insert(function.name()) {
            let message = "another function has this name; rename one";
            checker.report(ProblemKind::Duplicate, message);
        }
        checker.check_signature();
        let before = total;
        total = total.saturating_add(checker.check_steps(function.steps()));
        if before <= MAX_STEPS && total > MAX_STEPS {
            let message = format!(
                "with its loops unrolled the graph has at least {total} steps, and the limit is \
                 {MAX_STEPS}; use fewer trips"
            );
            checker.report(ProblemKind::LimitExceeded, message);
        }
        checker.report_early_waits();
    }
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

fn buffer_problems(buffers: &[BufferSpec]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut names = HashSet::new();
    for (index, buffer) in buffers.iter().enumerate() {
        let name = buffer.name();
        let mut report =
            |kind, message| problems.push(Problem::new(kind, message).of_buffer(BufferId(index)));
        if !names.insert(name) {
            let message = format!("two buffers are called `{name}`; rename one");
            report(ProblemKind::Duplicate, message);
        }
        if buffer
            .initial()
            .is_some_and(|it| Some(it.len() as u64) != buffer.byte_length())
        {
            report(
                ProblemKind::InvalidStep,
                format!("the initial value of `{name}` is of another size than the buffer"),
            );
        }
        if buffer.byte_length().is_none() {
            let message = format!(
                "buffer `{name}`, a {}, has more bytes than can be addressed; make it smaller",
                buffer.tensor_type()
            );
            report(ProblemKind::LimitExceeded, message);
        }
    }
    problems
}

struct Checker<'a> {
    buffers: &'a [BufferSpec],
    kernel_count: usize,
    function: &'a FunctionSpec,
    path: Vec<usize>,
    signalled: HashSet<&'a str>,
    /// Waits that no signal comes before. What is wrong with them is known only at the end.
    early_waits: Vec<(&'a str, Vec<usize>)>,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn report(&mut self, kind: ProblemKind, message: impl Into<String>) {
        let problem = Problem::new(kind, message).at(self.function.name(), &self.path);
        self.problems.push(problem);
    }

    fn buffer(&mut self, id: BufferId) -> Option<&'a BufferSpec> {
        let buffer = self.buffers.get(id.0);
        if buffer.is_none() {
            let message = format!(
                "buffer {} is from another builder; add it to this one",
                id.0
            );
            self.report(ProblemKind::Unknown, message);
        }
        buffer
    }

    fn check_signature(&mut self) {
        let mut inputs = HashSet::new();
        for &id in self.function.inputs() {
            if let Some(buffer) = self.buffer(id)
                && !inputs.insert(id)
            {
                let message = format!("`{}` is an input twice; list it once", buffer.name());
                self.report(ProblemKind::Duplicate, message);
            }
        }
        for &id in self.function.outputs() {
            self.buffer(id);
        }
    }

    /// Returns how many steps these are when unrolled.
    fn check_steps(&mut self, steps: &'a [Step]) -> u64 {
        let mut count = 0_u64;
        for (index, step) in steps.iter().enumerate() {
            self.path.push(index);
            count = count.saturating_add(self.check_step(step));
            self.path.pop();
        }
        count
    }

    fn check_step(&mut self, step: &'a Step) -> u64 {
        for event in step.waits() {
            if !self.signalled.contains(event.as_str()) {
                self.early_waits.push((event, self.path.clone()));
            }
        }
        self.signalled
            .extend(step.signals().iter().map(String::as_str));
        match step.action() {
            Action::Launch(launch) => {
                let kernel = launch.kernel().0;
                if kernel >= self.kernel_count {
                    let message =
                        format!("kernel {kernel} is from another builder; add it to this one");
                    self.report(ProblemKind::Unknown, message);
                }
                for (id, _) in launch.buffers() {
                    self.buffer(id);
                }
                if let Some((id, offset)) = launch.indirect()
                    && let Some(buffer) = self.buffer(id)
                    && (!offset.is_multiple_of(4)
                        || buffer.byte_length() < Some(offset.saturating_add(COUNTS_BYTES)))
                {
                    let message = format!(
                        "`{}` holds no three u32 at byte {offset}, as workgroup counts need; make it larger, or give a multiple of 4 within it",
                        buffer.name()
                    );
                    self.report(ProblemKind::InvalidStep, message);
                }
            }
            Action::Clear(id) => {
                self.buffer(*id);
            }
            Action::Copy { from, to } => self.check_pair("copy", *from, *to),
            Action::Loop(repeated) => {
                if !step.waits().is_empty() || !step.signals().is_empty() {
                    let message = "a loop cannot wait for or signal an event; let a step in it";
                    self.report(ProblemKind::InvalidStep, message);
                }
                return self.check_loop(repeated);
            }
        }
        1
    }

    fn check_loop(&mut self, repeated: &'a Loop) -> u64 {
        if self.path.len() > MAX_LOOP_DEPTH {
            let message = format!("loops nest deeper than the limit of {MAX_LOOP_DEPTH}");
            self.report(ProblemKind::LimitExceeded, message);
            return 0;
        }
        if repeated.trips() == 0 {
            self.report(ProblemKind::InvalidStep, "a loop needs at least 1 trip");
        }
        let (mut sources, mut targets) = (HashSet::new(), HashSet::new());
        for &(from, to) in repeated.carries() {
            self.check_pair("carry", from, to);
            for (side, seen, id) in [("from", &mut sources, from), ("to", &mut targets, to)] {
                if !seen.insert(id)
                    && let Some(buffer) = self.buffer(id)
                {
                    let message = format!("two carries go {side} `{}`; keep one", buffer.name());
                    self.report(ProblemKind::InvalidStep, message);
                }
            }
        }
        // An empty trip counts as a step, since it too takes time to unroll.
        let bodies = repeated.bodies();
        let count = bodies.iter().fold(0_u64, |count, body| {
            count.saturating_add(self.check_steps(body).max(1))
        });
        match bodies {
            [_] => count.saturating_mul(repeated.trips()),
            _ => count,
        }
    }

    fn check_pair(&mut self, verb: &str, from: BufferId, to: BufferId) {
        let (Some(source), Some(target)) = (self.buffer(from), self.buffer(to)) else {
            return;
        };
        let (source_name, target_name) = (source.name(), target.name());
        if from == to {
            let message = format!("cannot {verb} `{source_name}` to itself; name two buffers");
            self.report(ProblemKind::InvalidStep, message);
        }
        if let (Some(source), Some(target)) = (source.byte_length(), target.byte_length())
            && source != target
        {
            let message = format!(
                "cannot {verb} `{source_name}`, of {source} bytes, to `{target_name}`, of \
                 {target}; give them the same size"
            );
            self.report(ProblemKind::InvalidStep, message);
        }
    }

    fn report_early_waits(mut self) {
        for (event, path) in std::mem::take(&mut self.early_waits) {
            self.path = path;
            if self.signalled.contains(event) {
                let message = format!(
                    "waiting for event `{event}` would deadlock, since no earlier step signals \
                     it; move the signal before the wait"
                );
                self.report(ProblemKind::Deadlock, message);
            } else {
                let message = format!(
                    "no step signals event `{event}`; signal it earlier, or remove the wait"
                );
                self.report(ProblemKind::UnsignalledEvent, message);
            }
        }
    }
}
