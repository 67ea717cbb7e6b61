//! The entry points of a shader and the bindings that each one uses, from naga.

use crate::binding::Binding;
use crate::error::{Error, Problem};
use crate::layout::{Layouts, layouts};
use crate::source::{Place, SourceFile};
use crate::spelling::choices;
use crate::{dialect, guard, scan};
use halmark_tensor::ElementType;
use naga::valid::{
    Capabilities, EntryPointError, ModuleInfo, ValidationError, ValidationFlags, Validator,
};
use naga::{AddressSpace, Module, ShaderStage, Span, WithSpan};
use std::sync::Arc;

/// A `@compute` function.
#[derive(Debug)]
pub struct EntryPoint {
    name: String,
    place: Place,
    line: usize,
    /// Where the WGSL, as it is after preprocessing, names it.
    pub(crate) offset: usize,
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

    /// What it must be given, in (group, binding) order, and last its immediate.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Checks that all that it uses can be bound. If not, other entry points may still be launched.
    pub fn check_bindable(&self) -> Result<(), Error> {
        Error::check(self.refusals.iter().take(Error::MAX_PROBLEMS).cloned())
    }

    /// Checks that it can be launched with `given` inputs; the error lists those that it takes.
    pub fn check_input_count(&self, given: usize) -> Result<(), Error> {
        self.check_inputs(given, &[])
    }

    /// The same, beside the bindings that are `named` elsewhere. A sampler needs no input.
    pub fn check_inputs(&self, given: usize, named: &[&str]) -> Result<(), Error> {
        self.check_bindable()?;
        let is_open = |it: &&Binding| !named.contains(&it.name()) && it.type_hint().is_some();
        let (name, count) = (&self.name, self.bindings.iter().filter(is_open).count());
        if given == count {
            return Ok(());
        }
        let mut problem = Problem::new(format!(
            "`{name}` takes one --input for each binding that it uses, outputs and uniforms \
             included{}: {count}, but got {given}",
            if named.is_empty() {
                ", or a --bind=NAME=VALUE"
            } else {
                ", that has no --bind"
            }
        ));
        for binding in self.bindings.iter().filter(is_open) {
            let hint = match binding.type_hint() {
                Some(hint) if hint.element_type() != ElementType::BYTES => hint.to_string(),
                _ => format!("{} bytes", binding.min_byte_length()),
            };
            problem = problem.with_line(&format!("{binding}  ({hint})"));
        }
        Err(problem.into())
    }
}

/// One text of a shader, validated.
#[derive(Debug)]
pub struct Reflection {
    pub(crate) file: Arc<SourceFile>,
    /// The text before the `enable` lines that naga refuses were blanked out. Every other word is
    /// at the same offset as in `file`.
    pub(crate) written: Arc<SourceFile>,
    code: Arc<[u8]>,
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
    pub(crate) entry_points: Vec<EntryPoint>,
    doubt: Option<Problem>,
}

impl Reflection {
    /// Parses and validates `file`, unless it is past a limit that protects naga and the drivers.
    pub fn new(file: &Arc<SourceFile>) -> Result<Self, Problem> {
        guard::on_large_stack(file, || Self::parse(file))
    }

    fn parse(written: &Arc<SourceFile>) -> Result<Self, Problem> {
        let file = &dialect::accepted(written);
        let code = scan::blank_comments(file.text());
        guard::check_text(file, &code)?;
        let module = naga::front::wgsl::parse_str(file.text()).map_err(|error| {
            let span = error.labels().next().map(|(span, _)| span);
            let notes = error.notes().map(|note| format!("; {}", note.trim()));
            let place = place(file, span);
            let advice = dialect::advice(error.message(), place.text());
            let notes = advice.map_or_else(|| notes.collect(), |it| format!("; {it}"));
            Problem::syntax(&place, &(error.message().to_owned() + &notes))
        })?;
        let past_limit = |(span, message)| Problem::at(&place(file, Some(span)), message);
        guard::check_types(&module).map_err(past_limit)?;
        // What only some devices lack is for the device to say.
        let capabilities = Capabilities::all() - Capabilities::COOPERATIVE_MATRIX;
        let info = Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .map_err(|error| invalid(file, &code, &module, &error))?;
        let layouts = layouts(&module);
        let large_value = guard::check_values(&module, &info, &layouts).map_err(past_limit)?;
        Ok(Self {
            doubt: large_value.map(past_limit),
            entry_points: entry_points(file, &code, &module, &info, &layouts),
            file: file.clone(),
            written: written.clone(),
            code: file.text().as_bytes().into(),
            module,
            info,
        })
    }

    /// The text as it was given.
    pub fn written(&self) -> &str {
        self.written.text()
    }

    /// A warning about the first variable or value that is large enough to keep a driver compiling
    /// for a long time.
    pub fn doubt(&self) -> Option<&Problem> {
        self.doubt.as_ref()
    }

    /// The text that naga takes, in UTF-8, to be shared between kernels.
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
            let place = place(file, Some(module.global_variables.get_span(handle)));
            match Binding::new(module, variable, used, layouts, place.clone()) {
                Ok(binding) => bindings.push(binding),
                Err(reason) => refusals.push(Problem::at(&place, reason)),
            }
        }
        bindings.sort_by_key(|binding| (binding.group(), binding.binding()));
        let place = place_of_name(file, code, &declarations, &entry_point.name);
        found.push(EntryPoint {
            name: entry_point.name.clone(),
            line: place.original().line(),
            offset: place.span.start,
            place: place.original(),
            bindings,
            refusals,
        });
    }
    found.sort_by_key(|entry_point| entry_point.offset);
    found
}
