//! A manifest under one set of settings: its dims, its buffers and each kernel's values.

use crate::located::{Locate, Name};
use crate::model::{Assignment, Given, Kernel, Model};
use crate::problems::Problems;
use crate::scope::{Integers, Scope};
use crate::settings::{Setting, Settings};
use halmark_launch::BufferSpec;
use halmark_shader::{Number, Parameter, Place, Problem, choices};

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
        let buffers = model.buffers.iter().map(|(name, buffer)| {
            let buffer = buffer.as_ref()?;
            let shape: Vec<_> = (buffer.shape.iter())
                .map(|size| scope.size(size, "a buffer's size", 1..=i64::MAX, problems))
                .collect();
            let shape = shape.into_iter().collect::<Option<_>>()?;
            Some(BufferSpec::new(&name.value, buffer.element_type, shape).with_reset(buffer.reset))
        });
        Self {
            model,
            settings,
            buffers: buffers.collect(),
            dims,
        }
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
        let assigned =
            (kernel.values.iter().chain(overrides)).chain(self.settings.assignments(kernel));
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
    let kernels = match &setting.kernel {
        Some(kernel) => std::slice::from_ref(model.kernel(kernel)?),
        None => &model.kernels,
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
    let mut set = Vec::new();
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
