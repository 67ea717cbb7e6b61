//! The entry points of a shader and the bindings that each one uses, from naga.

use crate::error::{Error, Problem};
use crate::layout::{Layout, Layouts, layouts};
use crate::source::{Place, SourceFile};
use crate::spelling::choices;
use crate::{guard, scan};
use halmark_tensor::{Access, TensorType};
use naga::valid::{
    Capabilities, EntryPointError, GlobalUse, ModuleInfo, ValidationError, ValidationFlags,
    Validator,
};
use naga::{AddressSpace, Module, ShaderStage, Span, StorageAccess, TypeInner, WithSpan};
use std::fmt;
use std::sync::Arc;

/// A `@compute` function.
#[derive(Debug)]
pub struct EntryPoint {
    name: String,
    place: Place,
    line: usize,
    bindings: Vec<Binding>,
    refusals: Vec<Problem>,
}

impl EntryPoint {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line that names it, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Where it is named.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The buffers and uniforms that it uses, in (group, binding) order.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Checks that all that it uses can be bound. If not, other entry points may still be launched.
    pub fn check_bindable(&self) -> Result<(), Error> {
        Error::check(self.refusals.iter().take(Error::MAX_PROBLEMS).cloned())
    }

    /// Checks that it can be launched with `given` inputs; the error lists those that it takes.
    pub fn check_input_count(&self, given: usize) -> Result<(), Error> {
        self.check_bindable()?;
        let (name, count) = (&self.name, self.bindings.len());
        if given == count {
            return Ok(());
        }
        let mut problem = Problem::new(format!(
            "`{name}` takes one --input for each binding that it uses, outputs and uniforms \
             included: {count}, but got {given}"
        ));
        for binding in &self.bindings {
            let hint = binding.type_hint().map(|hint| hint.to_string());
            let hint = hint.unwrap_or_else(|| format!("{} bytes", binding.min_byte_length()));
            problem = problem.with_line(&format!("{binding}  ({hint})"));
        }
        Err(problem.into())
    }
}

/// A buffer or uniform that an entry point uses. It displays as its declaration.
#[derive(Debug)]
pub struct Binding {
    name: String,
    group: u32,
    binding: u32,
    space: AddressSpace,
    access: Access,
    layout: Arc<Layout>,
    place: Place,
}

impl Binding {
    /// The variable's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number in `@group`.
    pub fn group(&self) -> u32 {
        self.group
    }

    /// The number in `@binding`.
    pub fn binding(&self) -> u32 {
        self.binding
    }

    /// Whether the address space is `uniform`, and not `storage`.
    pub fn is_uniform(&self) -> bool {
        self.space == AddressSpace::Uniform
    }

    /// Whether it is declared `read_write`.
    pub fn is_read_write(&self) -> bool {
        matches!(self.space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE))
    }

    /// What the entry point really does with it.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The type, such as `array<vec4<f32>>`.
    pub fn wgsl_type(&self) -> &str {
        &self.layout.name
    }

    /// How the type lies in memory.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Where it is declared.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The fewest bytes that can be bound to it.
    pub fn min_byte_length(&self) -> u64 {
        self.layout.size
    }

    /// A flat type that fills it, such as `?xf32`, unless its scalars differ in type. A tensor of
    /// any other type and shape also binds, if its size fits.
    pub fn type_hint(&self) -> Option<TensorType> {
        self.layout.tensor_type()
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = match (self.is_uniform(), self.is_read_write()) {
            (true, _) => "uniform",
            (_, true) => "storage, read_write",
            (_, false) => "storage, read",
        };
        write!(
            f,
            "@group({}) @binding({}) var<{space}> {}: {}",
            self.group, self.binding, self.name, self.layout.name
        )
    }
}

/// One text of a shader, validated.
#[derive(Debug)]
pub struct Reflection {
    pub(crate) file: Arc<SourceFile>,
    code: Arc<[u8]>,
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
    pub(crate) entry_points: Vec<EntryPoint>,
}

impl Reflection {
    /// Parses and validates `file`, unless it is past a limit that protects naga and the drivers.
    pub fn new(file: &Arc<SourceFile>) -> Result<Self, Problem> {
        guard::on_large_stack(file, || Self::parse(file))
    }

    fn parse(file: &Arc<SourceFile>) -> Result<Self, Problem> {
        let code = scan::blank_comments(file.text());
        if let Some(span) = scan::directive(&code) {
            let message = format!(
                "`{}` is a preprocessor directive, which WGSL does not have; \
                 run the preprocessor first, and use what it writes",
                &code[span.clone()]
            );
            return Err(Problem::at(&file.place(span), message));
        }
        guard::check_text(file, &code)?;
        let module = naga::front::wgsl::parse_str(file.text()).map_err(|error| {
            let span = error.labels().next().map(|(span, _)| span);
            let notes = error.notes().map(|note| format!("; {}", note.trim()));
            let message = error.message().to_owned() + &notes.collect::<String>();
            Problem::syntax(&place(file, span), &message)
        })?;
        let past_limit = |(span, message)| Problem::at(&place(file, Some(span)), message);
        guard::check_types(&module).map_err(past_limit)?;
        // What a device lacks is for the device to say.
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|error| invalid(file, &code, &module, &error))?;
        let layouts = layouts(&module);
        guard::check_values(&module, &info, &layouts).map_err(past_limit)?;
        Ok(Self {
            entry_points: entry_points(file, &code, &module, &info, &layouts),
            file: file.clone(),
            code: file.text().as_bytes().into(),
            module,
            info,
        })
    }

    /// The text in UTF-8, to be shared between kernels.
    pub fn code(&self) -> &Arc<[u8]> {
        &self.code
    }

    /// The compute entry point called `name`, or without a name the only one.
    pub fn entry_point(&self, name: Option<&str>) -> Result<&EntryPoint, Problem> {
        self.find_entry_point(name, "name one")
    }

    /// `advice` says how to choose among several.
    pub(crate) fn find_entry_point(
        &self,
        name: Option<&str>,
        advice: &str,
    ) -> Result<&EntryPoint, Problem> {
        let path = self.file.path().display();
        let names = || self.entry_points.iter().map(EntryPoint::name);
        Err(Problem::new(match (name, &self.entry_points[..]) {
            (_, []) => format!("{path} has no @compute entry point"),
            (None, [only]) => return Ok(only),
            (None, _) => {
                let names = Vec::from_iter(names()).join(", ");
                format!("{path} has several entry points; {advice}: {names}")
            }
            (Some(name), all) => match all.iter().find(|known| known.name == name) {
                Some(found) => return Ok(found),
                None => {
                    let choices = choices(name, "entry points", names());
                    format!("{path} has no compute entry point `{name}`; {choices}")
                }
            },
        }))
    }

    /// Whether a variable called `name` has a `@binding`, used or not.
    pub fn declares_binding(&self, name: &str) -> bool {
        let mut variables = self.module.global_variables.iter();
        variables.any(|(_, it)| it.name.as_deref() == Some(name) && it.binding.is_some())
    }
}

fn place(file: &Arc<SourceFile>, span: Option<Span>) -> Place {
    file.place(span.and_then(Span::to_range).unwrap_or(0..0))
}

/// naga gives no place for a fault in an entry point's attributes, and no size for a bad size.
pub(crate) fn invalid(
    file: &Arc<SourceFile>,
    code: &str,
    module: &Module,
    error: &WithSpan<ValidationError>,
) -> Problem {
    let span = error.spans().last().map(|(span, _)| *span);
    let (mut place, mut message) = (place(file, span), with_causes(error.as_inner()));
    if let ValidationError::EntryPoint { name, source, .. } = error.as_inner() {
        if span.is_none() {
            place = place_of_name(file, code, &scan::declarations(code), name);
        }
        if let EntryPointError::OutOfRangeWorkgroupSize = source
            && let Some(entry_point) = module.entry_points.iter().find(|it| it.name == *name)
        {
            let [x, y, z] = entry_point.workgroup_size;
            message = format!(
                "`{name}` has workgroups of {x} x {y} x {z} invocations; they need from 1 to the \
                 device's max_compute_invocations_per_workgroup, which is usually 256 to 1024"
            );
        }
    }
    Problem::at(&place, message)
}

fn place_of_name(
    file: &Arc<SourceFile>,
    code: &str,
    declarations: &[scan::Declaration<'_>],
    name: &str,
) -> Place {
    let mut names = declarations.iter().map(|it| it.name.clone());
    let span = names.find(|span| code[span.clone()] == *name);
    file.place(span.unwrap_or(0..0))
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    let causes: Vec<String> = causes.map(ToString::to_string).collect();
    causes.join(": ")
}

fn entry_points(
    file: &Arc<SourceFile>,
    code: &str,
    module: &Module,
    info: &ModuleInfo,
    layouts: &Layouts,
) -> Vec<EntryPoint> {
    let declarations = scan::declarations(code);
    let mut found = Vec::new();
    for (index, entry_point) in module.entry_points.iter().enumerate() {
        if entry_point.stage != ShaderStage::Compute {
            continue;
        }
        let (mut bindings, mut refusals) = (Vec::new(), Vec::new());
        for (handle, variable) in module.global_variables.iter() {
            let used = info.get_entry_point(index)[handle];
            let is_internal = matches!(
                variable.space,
                AddressSpace::Private | AddressSpace::WorkGroup
            );
            if used.is_empty() || is_internal {
                continue;
            }
            let name = variable.name.clone().unwrap_or_default();
            let place = place(file, Some(module.global_variables.get_span(handle)));
            if let (Some(slot), Some(layout)) = (&variable.binding, layouts.get(&variable.ty)) {
                bindings.push(Binding {
                    name,
                    group: slot.group,
                    binding: slot.binding,
                    space: variable.space,
                    access: access(used),
                    layout: layout.clone(),
                    place,
                });
                continue;
            }
            let kind = match module.types[variable.ty].inner {
                TypeInner::Image { .. } => "a texture",
                TypeInner::Sampler { .. } => "a sampler",
                TypeInner::BindingArray { .. } => "a binding array",
                _ if variable.space == AddressSpace::Immediate => "immediate data",
                _ => "not a buffer",
            };
            let message = format!(
                "`{name}` is {kind}, but only storage and uniform buffers can be bound; \
                 pass its data in a buffer"
            );
            refusals.push(Problem::at(&place, message));
        }
        bindings.sort_by_key(|binding| (binding.group, binding.binding));
        let place = place_of_name(file, code, &declarations, &entry_point.name);
        found.push(EntryPoint {
            name: entry_point.name.clone(),
            line: place.line(),
            place,
            bindings,
            refusals,
        });
    }
    found.sort_by_key(|entry_point| entry_point.place.span.start);
    found
}

fn access(used: GlobalUse) -> Access {
    if used.contains(GlobalUse::ATOMIC) || used.contains(GlobalUse::READ | GlobalUse::WRITE) {
        Access::ReadWrite
    } else if used.contains(GlobalUse::WRITE) {
        Access::Write
    } else {
        Access::Read
    }
}
