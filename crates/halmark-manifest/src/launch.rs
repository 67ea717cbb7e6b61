//! Lowers a kernel step: its values, its shader's variant and its bindings.

use crate::expression::Expression;
use crate::located::Located;
use crate::lower::Lowering;
use crate::model::{self, Data, Kernel};
use crate::read::check_assignment;
use crate::scope::{Integers, Scope};
use crate::uniform::{match_names, pack};
use halmark_hal::SourceLocation;
use halmark_launch::{BufferId, Launch};
use halmark_shader::{
    Binding, EntryPoint, Number, Parameter, Place, Problem, Reflection, Shader, choices,
};
use halmark_tensor::ElementType;
use std::sync::Arc;

/// The executable format of the kernels.
const WGSL: &str = "wgsl";
/// Each set of a kernel's values is compiled, and a loop's index can make a new set on every trip.
const MAX_COMPILED_KERNELS: usize = 10_000;
/// The values that all steps write out, with those in a loop that has an index once for each trip.
const MAX_TOTAL_UNIFORM_BYTES: u64 = 256 << 20;

/// What a launch is, apart from its bindings. A part that has a mistake is `None`.
struct Prepared {
    reflection: Arc<Reflection>,
    overrides: Option<Vec<(String, f64)>>,
    workgroups: Option<[u32; 3]>,
    flops: Option<u64>,
    bytes: Option<u64>,
}

/// What a binding is given.
enum Argument {
    Buffer(BufferId, ElementType),
    Constant(Vec<u8>),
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
            if asked == kernel.name.value && self.breach.is_none() {
                let mut restrictions = kernel.restrict.iter();
                self.breach = restrictions.find_map(|it| scope.breach(it, &mut self.problems));
            }
            return None;
        }
        for assignment in &step.overrides {
            self.problems
                .keep(check_assignment(shader, &assignment.name, "overrides"));
        }
        let workgroups = step.workgroups.as_deref().or(kernel.workgroups.as_deref());
        if workgroups.is_none() {
            let name = &kernel.name.value;
            let message =
                format!("`workgroups` must be set in the kernel `{name}` or in this step");
            self.problems.add(place, message);
        }
        let prepared = self.prepare(kernel, shader, workgroups.unwrap_or_default(), &mut scope);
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
        // A variant's lines can differ from the file's.
        let as_written = kernel.entry_point_in(shader.original());
        let code = halmark_launch::Kernel::new(&kernel.name.value, WGSL, reflection.code().clone())
            .with_entry_point(entry_point.name())
            .with_location(as_written.and_then(location))
            .with_overrides(overrides);
        let id = self.builder.kernel(code);
        if id.index() >= MAX_COMPILED_KERNELS {
            let message = format!(
                "the kernels' overrides and constants are past the limit of {MAX_COMPILED_KERNELS} \
                 combinations; pass what changes from trip to trip in a uniform"
            );
            return self.problems.fail(place, message);
        }
        let mut launch = Launch::new(id, workgroups);
        for (argument, binding) in arguments.into_iter().zip(entry_point.bindings()) {
            launch = match argument {
                Argument::Buffer(buffer, _) if binding.is_uniform() => launch.bind_uniform(buffer),
                Argument::Buffer(buffer, own) => {
                    if binding.is_read_write() {
                        // The trips of a loop share theirs.
                        let key = (id, binding.group(), binding.binding(), own);
                        let fields = (self.fields.entry(key))
                            .or_insert_with(|| binding.layout().fields(own).into());
                        if !fields.is_empty() {
                            launch = launch.with_fields(buffer, fields.clone());
                        }
                    }
                    launch.bind(buffer, binding.access())
                }
                Argument::Constant(bytes) => launch.bind_constant(bytes),
            };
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
            let workgroups = kernel.workgroups.as_deref().unwrap_or_default();
            self.prepare(kernel, shader, workgroups, &mut scope);
        }
    }

    /// All that can be said of `bind` without the shader.
    fn check_buffer_names(&mut self, step: &model::Launch) {
        for (_, data) in step.bind.iter().flatten() {
            if let Data::Buffer(name) = &data.value {
                self.buffer(name, &data.place);
            }
        }
    }

    fn prepare(
        &mut self,
        kernel: &Kernel,
        shader: &Shader,
        counts: &[Expression],
        scope: &mut Scope<'_>,
    ) -> Prepared {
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
        let mut workgroups = (!counts.is_empty()).then_some([1; 3]);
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
            flops,
            bytes,
        }
    }

    fn arguments(
        &mut self,
        step: &model::Launch,
        place: &Place,
        reflection: &Reflection,
        entry_point: &EntryPoint,
        scope: &mut Scope<'_>,
    ) -> Option<Vec<Argument>> {
        self.problems.keep(entry_point.check_bindable())?;
        let (entry, bindings) = (entry_point.name(), entry_point.bindings());
        let names: Vec<&str> = bindings.iter().map(Binding::name).collect();
        let unknown = |name: &str| match reflection.declares_binding(name) {
            true => format!("`{entry}` does not use `{name}`; remove it from `bind`"),
            false => format!(
                "`{entry}` has no binding `{name}`; {}",
                choices(name, "bindings", names.clone())
            ),
        };
        let missing = |index: usize| {
            format!(
                "`bind` leaves out `{}`, which `{entry}` uses: {}",
                names[index], bindings[index]
            )
        };
        let given = match_names(
            &names,
            step.bind.as_ref()?,
            place,
            unknown,
            missing,
            &mut self.problems,
        );
        let arguments: Vec<_> = (bindings.iter().zip(given))
            .map(|(binding, data)| self.argument(binding, data?, scope))
            .collect();
        arguments.into_iter().collect()
    }

    fn argument(
        &mut self,
        binding: &Binding,
        data: &Located<Data>,
        scope: &mut Scope<'_>,
    ) -> Option<Argument> {
        let name = binding.name();
        match &data.value {
            Data::Buffer(buffer) => {
                let mut buffers = self.point.model.buffers.iter();
                if binding.is_uniform() && !buffers.any(|(known, _)| known.value == *buffer) {
                    let message = format!(
                        "unknown buffer `{buffer}`; to fill `{name}` with an expression, write {{ expr = {buffer:?} }}"
                    );
                    return self.problems.fail(&data.place, message);
                }
                let (id, spec) = self.buffer(buffer, &data.place)?;
                let length = spec.byte_length()?;
                if let Err(need) = binding.layout().check_fit(length) {
                    let message = format!(
                        "`{name}` cannot be bound to {}: that is {length} bytes, and {need}",
                        spec.tensor_type()
                    );
                    return self.problems.fail(&data.place, message);
                }
                Some(Argument::Buffer(id, spec.element_type()))
            }
            Data::Mistake => None,
            _ if binding.is_uniform() => {
                if self.uniform_bytes > MAX_TOTAL_UNIFORM_BYTES {
                    let message = format!(
                        "the values of all uniforms are past the limit of {} MiB; bind buffers",
                        MAX_TOTAL_UNIFORM_BYTES >> 20
                    );
                    return self.problems.fail(&data.place, message);
                }
                let bytes = pack(name, binding.layout(), data, scope, &mut self.problems)?;
                self.uniform_bytes += binding.layout().size;
                Some(Argument::Constant(bytes))
            }
            _ => {
                let message =
                    format!("`{name}` is a storage variable, so it takes a buffer's name");
                self.problems.fail(&data.place, message)
            }
        }
    }
}

fn location(entry_point: &EntryPoint) -> Option<SourceLocation> {
    let path = entry_point.place().file.path().to_string_lossy();
    SourceLocation::new(path, entry_point.line().try_into().ok()?)
}
