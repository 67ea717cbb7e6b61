//! Turns a manifest at one point into a graph.

use crate::buffers::MAX_INITIAL_BYTES;
use crate::located::Name;
use crate::model::{self, Action, Function, Model, Repeat};
use crate::point::Point;
use crate::problems::Problems;
use crate::scope::{Integers, Scope};
use crate::settings::Settings;
use halmark_launch::{
    BufferId, BufferSpec, FunctionSpec, Graph, GraphBuilder, Loop, MAX_STEPS, Step,
};
use halmark_shader::{Error, Place, Problem};
use halmark_tensor::ElementType;

/// Adds to the `problems` that reading found, and builds the graph if there are none.
pub(crate) fn lower(
    model: &Model,
    settings: &Settings,
    mut problems: Problems,
) -> Result<Graph, Error> {
    let point = Point::new(model, settings, &mut problems);
    let mut lowering = Lowering::new(&point, problems, None);
    for function in &model.functions {
        lowering.function(function);
    }
    for kernel in &model.kernels {
        if !model
            .functions
            .iter()
            .any(|it| launches(&it.steps, &kernel.name.value))
        {
            lowering.check_unused(kernel);
        }
    }
    let mut problems = lowering.problems;
    problems
        .doubts
        .iter()
        .for_each(|it| lowering.builder.doubt(it.to_string()));
    let has_gaps = problems.count() > 0;
    let graph = lowering.builder.build();
    for problem in graph
        .as_ref()
        .err()
        .into_iter()
        .flat_map(halmark_launch::Error::problems)
    {
        match culprit(model, &lowering.gaps, problem) {
            Some(place) => problems.add(place, problem.message()),
            None if has_gaps => {}
            None => problems.push(Problem::new(problem.to_string())),
        }
    }
    problems.finish()?;
    graph.map_err(|error| Problem::new(error.to_string()).into())
}

/// The first restriction that a launch of `kernel` breaks. No shader is compiled.
pub(crate) fn first_breach(
    model: &Model,
    settings: &Settings,
    kernel: &str,
) -> Result<Option<Problem>, Error> {
    let mut problems = Problems::default();
    let point = Point::new(model, settings, &mut problems);
    let mut lowering = Lowering::new(&point, problems, Some(kernel));
    for function in &model.functions {
        lowering.function(function);
    }
    match lowering.breach {
        Some(breach) => Ok(Some(breach)),
        None => lowering.problems.finish().map(|()| None),
    }
}

fn launches(steps: &[model::Step], kernel: &str) -> bool {
    steps.iter().any(|step| match &step.action {
        Some(Action::Launch(launch)) => launch.kernel.value == kernel,
        Some(Action::Repeat(repeat)) => launches(&repeat.steps, kernel),
        Some(_) => false,
        // A step with a mistake may have been meant to launch the kernel.
        None => true,
    })
}

/// Where the graph's own `problem` was written, unless it is about a stand-in.
fn culprit<'a>(
    model: &'a Model,
    gaps: &[&Place],
    problem: &halmark_launch::Problem,
) -> Option<&'a Place> {
    let Some(name) = problem.function() else {
        return Some(&model.buffers.get(problem.buffer()?.index())?.0.place);
    };
    let function = model.functions.iter().find(|it| it.name.value == name)?;
    let (mut place, mut steps) = (&function.name.place, &function.steps[..]);
    for &index in problem.step_path() {
        let step = steps.get(index)?;
        place = &step.place;
        if let Some(Action::Repeat(repeat)) = &step.action {
            steps = &repeat.steps;
        }
    }
    (!gaps.iter().any(|gap| std::ptr::eq(*gap, place))).then_some(place)
}

pub(crate) struct Lowering<'a> {
    pub(crate) point: &'a Point<'a>,
    pub(crate) problems: Problems,
    pub(crate) builder: GraphBuilder,
    buffers: Vec<BufferId>,
    /// Stands in for what has a mistake, so that the graph still checks the rest.
    spare: Option<BufferId>,
    /// The steps that were replaced by stand-ins.
    gaps: Vec<&'a Place>,
    steps_lowered: u64,
    pub(crate) uniform_bytes: u64,
    /// The kernel whose restrictions are all that is asked about.
    pub(crate) only_restrict: Option<&'a str>,
    pub(crate) breach: Option<Problem>,
}

/// A graph holds all its initial values at once, so their sum has a limit.
fn check_initial_bytes(point: &Point<'_>, problems: &mut Problems) -> Option<()> {
    const MAX_BYTES: u64 = 4 * MAX_INITIAL_BYTES;
    let mut total = 0;
    for (spec, (_, buffer)) in point.buffers.iter().zip(&point.model.buffers) {
        let length = spec.as_ref().and_then(BufferSpec::byte_length);
        if let Some((init, length)) = buffer.as_ref().and_then(|it| it.init.as_ref()).zip(length) {
            total += length.min(MAX_INITIAL_BYTES);
            if total > MAX_BYTES {
                let limit = MAX_BYTES >> 30;
                let message = format!(
                    "the `init` values together are past the limit of {limit} GiB; make some buffers inputs"
                );
                return problems.fail(&init.place, message);
            }
        }
    }
    Some(())
}

impl<'a> Lowering<'a> {
    fn new(point: &'a Point<'a>, mut problems: Problems, only_restrict: Option<&'a str>) -> Self {
        let mut builder = GraphBuilder::new();
        let builds_values =
            only_restrict.is_none() && check_initial_bytes(point, &mut problems).is_some();
        let buffers = (point.buffers.iter().zip(&point.model.buffers).enumerate())
            .map(|(index, (spec, (name, buffer)))| {
                let init = buffer
                    .as_ref()
                    .and_then(|it| it.init.as_ref())
                    .filter(|_| builds_values);
                let initial = init.and_then(|it| point.contents(index, it, &mut problems));
                builder.buffer(
                    spec.clone()
                        .map_or_else(|| stand_in(&name.value), |it| it.with_initial(initial)),
                )
            })
            .collect();
        Self {
            point,
            problems,
            builder,
            buffers,
            spare: None,
            gaps: Vec::new(),
            steps_lowered: 0,
            uniform_bytes: 0,
            only_restrict,
            breach: None,
        }
    }

    pub(crate) fn buffer(
        &mut self,
        name: &str,
        place: &Place,
    ) -> Option<(BufferId, &'a BufferSpec)> {
        if self.problems.is_full() {
            return None;
        }
        let index = self.point.buffer_index(name, place, &mut self.problems)?;
        Some((self.buffers[index], self.point.buffers[index].as_ref()?))
    }

    fn buffer_id(&mut self, name: &Name) -> Option<BufferId> {
        Some(self.buffer(&name.value, &name.place)?.0)
    }

    fn function(&mut self, function: &'a Function) {
        let [inputs, outputs] = [&function.inputs, &function.outputs].map(|names| {
            names
                .iter()
                .filter_map(|name| self.buffer_id(name))
                .collect::<Vec<_>>()
        });
        let steps = self.steps(&function.steps, &[], 1);
        if !steps.is_empty() {
            let spec = FunctionSpec::new(&function.name.value, steps);
            self.builder
                .function(spec.with_inputs(inputs).with_outputs(outputs));
        }
    }

    /// `runs` is the product of the trips of the loops around the steps.
    fn steps(&mut self, steps: &'a [model::Step], indices: &Integers, runs: u64) -> Vec<Step> {
        let lower = |step: &'a model::Step| {
            self.steps_lowered += 1;
            let lowered = self.step(step, indices, runs).unwrap_or_else(|| {
                self.gaps.push(&step.place);
                Step::clear(
                    *self
                        .spare
                        .get_or_insert_with(|| self.builder.buffer(stand_in("\0"))),
                )
            });
            match &step.stream {
                Some(stream) => lowered.on_stream(stream),
                None => lowered,
            }
        };
        steps.iter().map(lower).collect()
    }

    fn step(&mut self, step: &'a model::Step, indices: &Integers, runs: u64) -> Option<Step> {
        if self.problems.is_full() {
            return None;
        }
        Some(match step.action.as_ref()? {
            Action::Launch(launch) => self.launch(launch, &step.place, indices)?.into(),
            Action::Clear(buffer) => Step::clear(self.buffer_id(buffer)?),
            Action::Copy { from, to } => {
                let (from, to) = self.buffer_id(from).zip(self.buffer_id(to))?;
                Step::copy(from, to)
            }
            Action::Repeat(repeat) => self.repeat(repeat, &step.place, indices, runs)?.into(),
        })
    }

    fn repeat(
        &mut self,
        repeat: &'a Repeat,
        place: &Place,
        indices: &Integers,
        runs: u64,
    ) -> Option<Loop> {
        let too_long = || format!("the loop unrolls past the limit of {MAX_STEPS} steps");
        let mut scope = Scope::new(&self.point.dims, indices);
        let trips = (repeat.trips.as_ref())
            .and_then(|trips| {
                scope.size::<u64>(trips, "`repeat`", 1..=i64::MAX, &mut self.problems)
            })
            .and_then(|trips| match trips.saturating_mul(runs) {
                ..=MAX_STEPS => Some(trips),
                _ => self.problems.fail(place, too_long()),
            });
        let runs = runs * trips.unwrap_or(1);
        let mut lowered = match &repeat.index {
            None => Loop::repeat(trips.unwrap_or(1), self.steps(&repeat.steps, indices, runs)),
            Some(index) => {
                self.check_index(index, indices)?;
                // Each trip is lowered anew, which is too slow a way to find this out.
                if runs * repeat.steps.len() as u64 > MAX_STEPS {
                    return self.problems.fail(place, too_long());
                }
                let mut indices = [indices, &[(index.value.clone(), None)]].concat();
                let innermost = indices.len() - 1;
                let mut bodies = Vec::new();
                for trip in 0..trips.unwrap_or(1) {
                    let before = self.problems.count();
                    indices[innermost].1 = Some(trip as i64);
                    bodies.push(self.steps(&repeat.steps, &indices, runs));
                    // This count includes loops, so it is only a rough limit. The graph checks the
                    // exact one.
                    if self.steps_lowered > 2 * MAX_STEPS {
                        return self.problems.fail(place, too_long());
                    }
                    // Later trips would mostly repeat the same mistakes.
                    if self.problems.count() > before {
                        break;
                    }
                }
                Loop::per_trip(bodies)
            }
        };
        for (from, to) in &repeat.carry {
            if let Some((from, to)) = self.buffer_id(from).zip(self.buffer_id(to)) {
                lowered = lowered.carry(from, to);
            }
        }
        trips.filter(|_| !repeat.steps.is_empty()).map(|_| lowered)
    }

    fn check_index(&mut self, index: &Name, outer: &Integers) -> Option<()> {
        let name = &index.value;
        if (self.point.dims.iter().chain(outer)).any(|(known, _)| known == name) {
            let message = format!("`{name}` is already a dim or an index; choose another name");
            return self.problems.fail(&index.place, message);
        }
        Some(())
    }
}

fn stand_in(name: &str) -> BufferSpec {
    BufferSpec::new(name, ElementType::F32, vec![1])
}
