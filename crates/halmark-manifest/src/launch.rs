//! Lowers a kernel step: its values, its shader's variant and its workgroups.

use crate::SHARED;
use crate::arguments::{Argument, bind};
use crate::lower::Lowering;
use crate::model::{self, Grid, Kernel};
use crate::read::check_assignment;
use crate::scope::{Integers, Scope};
use halmark_hal::SourceLocation;
use halmark_launch::{BufferId, Launch};
use halmark_shader::{EntryPoint, Number, Parameter, Place, Problem, Reflection, Shader};
use std::sync::Arc;

/// The executable format of the kernels.
const WGSL: &str = "wgsl";
/// Each set of a kernel's values is compiled, and a loop's index can make a new set on every trip.
const MAX_COMPILED_KERNELS: usize = 10_000;

/// What a launch is, apart from its bindings. A part that has a mistake is `None`.
struct Prepared {
    reflection: Arc<Reflection>,
    overrides: Option<Vec<(String, f64)>>,
    workgroups: Option<[u32; 3]>,
    indirect: Option<(BufferId, u64)>,
    flops: Option<u64>,
    bytes: Option<u64>,
}

impl Lowering<'_> {
    pub(crate) fn launch(
        &mut self,
        step: &model::Launch,
        place: &Place,
        indices: &Integers,
    ) -> Option<Launch> {
        let point = self.point;
        let kernel = point.model.kernel(&step.kernel.value);
        let kernel = self
            .problems
            .keep(kernel.map_err(|it| Problem::at(&step.kernel.place, it)));
        let Some((kernel, shader)) = kernel.and_then(|it| Some((it, it.shader.as_ref()?))) else {
            self.check_buffer_names(step);
            return None;
        };
        let mut scope = point.scope(kernel, &step.overrides, indices);
        if let Some(asked) = self.only_restrict {
            if [&kernel.name.value, SHARED].contains(&asked) && self.breach.is_none() {
                let mut restrictions = kernel.restrict.iter();
                self.breach = restrictions.find_map(|it| scope.breach(it, &mut self.problems));
            }
            return None;
        }
        for assignment in &step.overrides {
            self.problems
                .keep(check_assignment(shader, &assignment.name, "overrides"));
        }
        let workgroups = step.workgroups.as_ref().or(kernel.workgroups.as_ref());
        if workgroups.is_none() {
            let name = &kernel.name.value;
            let message =
                format!("`workgroups` must be set in the kernel `{name}` or in this step");
            self.problems.add(place, message);
        }
        let prepared = self.prepare(kernel, shader, workgroups, &mut scope);
        let reflection = &prepared.reflection;
        let Some(entry_point) = kernel.entry_point_in(reflection) else {
            self.check_buffer_names(step);
            return None;
        };
        let arguments = self.arguments(step, place, reflection, entry_point, &mut scope);
        let overrides = prepared.overrides?;
        if let Some(name) = reflection.missing_override(entry_point.name(), &overrides) {
            let message =
                format!("the override `{name}` has no default in the shader; give it a value");
            return self.problems.fail(&kernel.name.place, message);
        }
        let (workgroups, arguments) = prepared.workgroups.zip(arguments)?;
        self.problems.doubts.extend(reflection.doubt().cloned());
        let code = halmark_launch::Kernel::new(&kernel.name.value, WGSL, reflection.code().clone())
            .with_entry_point(entry_point.name())
            .with_location(location(entry_point))
            .with_resources(arguments.iter().filter_map(Argument::resource).collect())
            .with_overrides(overrides);
        let id = self.builder.kernel(code);
        if id.index() >= MAX_COMPILED_KERNELS {
            let message = format!(
                "the kernels' overrides and constants are past the limit of {MAX_COMPILED_KERNELS} \
                 combinations; pass what changes from trip to trip in a uniform"
            );
            return self.problems.fail(place, message);
        }
        let mut launch = bind(
            Launch::new(id, workgroups),
            arguments,
            entry_point.bindings(),
        );
        if let Some((buffer, offset)) = prepared.indirect {
            launch = launch.with_indirect(buffer, offset);
        }
        if let Some(flops) = prepared.flops {
            launch = launch.with_flops(flops);
        }
        if let Some(bytes) = prepared.bytes {
            launch = launch.with_bytes(bytes);
        }
        Some(launch)
    }

    /// Finds the mistakes of a kernel that no step launches.
    pub(crate) fn check_unused(&mut self, kernel: &Kernel) {
        if let Some(shader) = &kernel.shader {
            let mut scope = self.point.scope(kernel, &[], &[]);
            self.prepare(kernel, shader, kernel.workgroups.as_ref(), &mut scope);
        }
    }

    fn prepare(
        &mut self,
        kernel: &Kernel,
        shader: &Shader,
        grid: Option<&Grid>,
        scope: &mut Scope<'_>,
    ) -> Prepared {
        let (counts, indirect) = match grid {
            Some(Grid::Counts(counts)) => (&counts[..], None),
            Some(Grid::Indirect(name, offset)) => {
                let buffer = self.buffer(&name.value, &name.place).map(|it| it.0);
                (
                    &[][..],
                    buffer.zip(scope.size(offset, "`offset`", 0..=i64::MAX, &mut self.problems)),
                )
            }
            None => (&[][..], None),
        };
        let problems = &mut self.problems;
        let mut sound = true;
        let mut values: Vec<(&Parameter, Number)> = Vec::new();
        for parameter in shader.parameters() {
            if let Some(assignment) = scope.assignment(parameter.name()) {
                let value = scope.value(parameter.name(), &assignment.name.place, problems);
                sound &= value.is_some();
                values.extend(value.map(|value| (parameter, value)));
            }
        }
        for restriction in &kernel.restrict {
            if let Some(breach) = scope.breach(restriction, problems) {
                problems.push(breach);
                sound = false;
            }
        }
        let (constants, overrides): (Vec<_>, Vec<_>) =
            (values.into_iter()).partition(|(parameter, _)| parameter.is_constant());
        // Values that are ruled out need not compile.
        let variant = sound
            .then(|| problems.keep(shader.variant(&constants)))
            .flatten();
        let mut workgroups = (!counts.is_empty() || indirect.is_some()).then_some([1; 3]);
        for (axis, count) in counts.iter().enumerate() {
            let count = scope.size(count, "a workgroup count", 1..=u32::MAX.into(), problems);
            workgroups = workgroups.zip(count).map(|(mut workgroups, count)| {
                workgroups[axis] = count;
                workgroups
            });
        }
        let [flops, bytes] = [("`flops`", &kernel.flops), ("`bytes`", &kernel.bytes)]
            .map(|(what, amount)| scope.size(amount.as_ref()?, what, 0..=i64::MAX, problems));
        let overrides = (overrides.iter()).map(|(it, value)| (it.name().into(), value.to_f64()));
        Prepared {
            overrides: variant.is_some().then(|| overrides.collect()),
            reflection: variant.unwrap_or_else(|| shader.original().clone()),
            workgroups,
            indirect,
            flops,
            bytes,
        }
    }
}

fn location(entry_point: &EntryPoint) -> Option<SourceLocation> {
    let path = entry_point.place().file.path().to_string_lossy();
    SourceLocation::new(path, entry_point.line().try_into().ok()?)
}
