//! A manifest under one set of settings: its dims, its buffers and each kernel's values.

use crate::SHARED;
use crate::located::{Locate, Located, Name};
use crate::model::{Assignment, Data, Given, Kernel, Model};
use crate::problems::Problems;
use crate::scope::{Integers, Scope};
use crate::settings::{Setting, Settings};
use halmark_launch::BufferSpec;
use halmark_shader::{Number, Parameter, ParameterKind, Place, Problem, choices};
use std::sync::Arc;

pub(crate) struct Point<'a> {
    pub(crate) model: &'a Model,
    settings: &'a Settings,
    pub(crate) dims: Vec<(String, Option<i64>)>,
    /// In the order of the model's.
    pub(crate) buffers: Vec<Option<BufferSpec>>,
}

impl<'a> Point<'a> {
    pub(crate) fn new(model: &'a Model, settings: &'a Settings, problems: &mut Problems) -> Self {
        for setting in settings.overrides.iter().chain(&settings.tuned) {
            let place = &setting.assignment.name.place;
            problems.keep(check_setting(model, setting).map_err(|it| Problem::at(place, it)));
        }
        let dims = dims(model, settings, problems);
        let mut scope = Scope::new(&dims, &[]);
        let buffers =
            (model.buffers.iter()).map(|(name, it)| it.as_ref()?.spec(name, &mut scope, problems));
        Self {
            model,
            settings,
            buffers: buffers.collect(),
            dims,
        }
    }

    /// The bytes that `data` gives to a buffer.
    pub(crate) fn contents(
        &self,
        index: usize,
        data: &Located<Data>,
        problems: &mut Problems,
    ) -> Option<Arc<[u8]>> {
        let (buffer, spec) = (
            self.model.buffers[index].1.as_ref()?,
            self.buffers[index].as_ref()?,
        );
        // No two buffers get the same random numbers, and none those of an input.
        buffer.contents(
            spec,
            data,
            !(index as u64),
            &mut Scope::new(&self.dims, &[]),
            problems,
        )
    }

    pub(crate) fn buffer_index(
        &self,
        name: &str,
        place: &Place,
        problems: &mut Problems,
    ) -> Option<usize> {
        let names = self.model.buffers.iter().map(|(name, _)| name);
        problems.keep(position(name, "buffer", names).map_err(|it| Problem::at(place, it)))
    }

    /// The names that a launch of `kernel` sees, in a step that sets `overrides`.
    pub(crate) fn scope<'b>(
        &'b self,
        kernel: &'b Kernel,
        overrides: &'b [Assignment],
        indices: &'b Integers,
    ) -> Scope<'b> {
        let is_free = |Assignment { name, .. }: &&Assignment| {
            let kind = || Some(kernel.shader.as_ref()?.parameter(&name.value)?.kind());
            !self.settings.fixed_defines.contains(&name.value)
                || kind() != Some(ParameterKind::Define)
        };
        let assigned = (kernel.values.iter().filter(is_free).chain(overrides))
            .chain(self.settings.assignments(kernel));
        Scope::new(&self.dims, indices).with_values(kernel.shader.as_ref(), assigned)
    }
}

impl Model {
    pub(crate) fn kernel(&self, name: &str) -> Result<&Kernel, String> {
        let names = self.kernels.iter().map(|kernel| &kernel.name);
        Ok(&self.kernels[position(name, "kernel", names)?])
    }
}

fn position<'a>(
    name: &str,
    what: &str,
    names: impl Iterator<Item = &'a Name> + Clone,
) -> Result<usize, String> {
    let names = names.map(|name| name.value.as_str());
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| {
            let choices = choices(name, &format!("{what}s"), names);
            format!("unknown {what} `{name}`; {choices}")
        })
}

fn check_setting(model: &Model, setting: &Setting) -> Result<(), String> {
    let name = &setting.assignment.name.value;
    if model.shares(name) && setting.kernel.as_deref().is_none_or(|it| it == SHARED) {
        return Ok(());
    }
    let kernels = match &setting.kernel {
        Some(kernel) if kernel != SHARED || model.common.is_none() => {
            std::slice::from_ref(model.kernel(kernel)?)
        }
        _ => &model.kernels,
    };
    let known = (kernels.iter().flat_map(|kernel| &kernel.shader))
        .flat_map(|shader| shader.parameters())
        .map(Parameter::name);
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    let advice = match model.dims.iter().any(|dim| dim.name.value == *name) {
        true => "it is a dim, so set it with --dim".into(),
        false => choices(name, "overrides and constants", known),
    };
    Err(format!("unknown override or constant `{name}`; {advice}"))
}

fn dims(model: &Model, settings: &Settings, problems: &mut Problems) -> Vec<(String, Option<i64>)> {
    let shared = |all: &[Setting], kernel: Option<&str>| {
        let shared = all
            .iter()
            .filter(|it| it.kernel.as_deref() == kernel && model.shares(&it.assignment.name.value));
        Vec::from_iter(shared.map(|it| it.assignment.clone()))
    };
    let mut set = shared(&settings.tuned, Some(SHARED));
    for (name, value) in settings.dims() {
        let place = Place::argument("--dim", &format!("{name}={value}"));
        match position(name, "dim", model.dims.iter().map(|dim| &dim.name)) {
            Ok(_) => set.push(Assignment {
                name: place.holding(name.clone()),
                value: Some(place.holding(Given::Number(Number::Integer(*value)))),
            }),
            Err(message) => problems.push(Problem::new(format!("--dim: {message}"))),
        }
    }
    set.extend(shared(&settings.overrides, None));
    let mut scope = Scope::default().with_values(None, model.dims.iter().chain(&set));
    let dim = |Assignment { name, .. }: &Assignment| {
        let value = match scope.value(&name.value, &name.place, problems) {
            Some(Number::Integer(value)) => Some(value),
            _ => None,
        };
        (name.value.clone(), value)
    };
    model.dims.iter().map(dim).collect()
}
