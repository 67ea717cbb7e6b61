//! The manifest that a shader implies when it is run with none.

use crate::expression::{Expression, split_list};
use crate::located::{Locate, Name, narrow};
use crate::model::{
    Action, Assignment, Buffer, Data, Function, Given, Kernel, Launch, Model, Step,
    require_parameter,
};
use crate::problems::Problems;
use crate::read::check_axes;
use crate::settings::{Settings, split_assignment};
use halmark_shader::{Binding, Error, Number, Place, Problem, Shader};
use halmark_tensor::TensorType;

/// What a bare shader needs to be run. Texts are written as on the command line.
#[derive(Clone, Debug, Default)]
pub struct ShaderOptions {
    entry_point: Option<String>,
    workgroups: Option<String>,
    dims: Vec<(String, i64)>,
    overrides: Vec<String>,
    tune: Vec<String>,
    inputs: Vec<TensorType>,
    flops: Option<String>,
    bytes: Option<String>,
}

impl ShaderOptions {
    /// Options with nothing set. The workgroups and the inputs are required.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the entry point, of a shader that has several.
    #[must_use]
    pub fn with_entry_point(mut self, name: impl Into<String>) -> Self {
        self.entry_point = Some(name.into());
        self
    }

    /// Sets one to three workgroup counts, such as `ceil_div(n, WG), 4`.
    #[must_use]
    pub fn with_workgroups(mut self, counts: impl Into<String>) -> Self {
        self.workgroups = Some(counts.into());
        self
    }

    /// Declares a dim for expressions to use, and its default. It also sets an override or a
    /// constant of the same name.
    #[must_use]
    pub fn with_dim(mut self, name: &str, value: i64) -> Self {
        self.dims.retain(|(known, _)| known != name);
        self.dims.push((name.into(), value));
        self
    }

    /// Sets the default of an override or a constant, such as `WG=64`. Tuned values beat it;
    /// [`Settings::with_override`] beats them.
    #[must_use]
    pub fn with_override(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(assignment.into());
        self
    }

    /// Adds a tuner's candidates for an override or a constant, such as `WG=32,64,128`.
    #[must_use]
    pub fn with_tune(mut self, candidates: impl Into<String>) -> Self {
        self.tune.push(candidates.into());
        self
    }

    /// States the launch's arithmetic operations and bytes, as expressions such as `2 * n`.
    #[must_use]
    pub fn with_work(mut self, flops: Option<String>, bytes: Option<String>) -> Self {
        (self.flops, self.bytes) = (flops, bytes);
        self
    }

    /// Sets the type of each of [`EntryPoint::bindings`](crate::EntryPoint::bindings).
    #[must_use]
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = TensorType>) -> Self {
        self.inputs = inputs.into_iter().collect();
        self
    }
}

pub(crate) fn model(shader: &Shader, options: &ShaderOptions) -> Result<Model, Error> {
    let entry_point = shader.entry_point(options.entry_point.as_deref())?;
    let name = entry_point.place().holding(entry_point.name().to_owned());
    let mut problems = Problems::default();
    problems.keep(entry_point.check_input_count(options.inputs.len()));

    let mut kernel = Kernel::new(name.clone(), Some(shader.clone()));
    kernel.entry_point = Some(name.value.clone());
    kernel.workgroups = problems.keep(workgroups(options.workgroups.as_deref()));
    let work = [("--flops", &options.flops), ("--bytes", &options.bytes)];
    [kernel.flops, kernel.bytes] = work.map(|(flag, text)| {
        let text = text.as_deref()?;
        problems.keep(Expression::parse(text, &Place::argument(flag, text)))
    });
    // Otherwise the workgroup counts would follow the dim, and the shader keep its own value.
    let shadowing = (options.dims.iter()).filter(|(dim, _)| shader.parameter(dim).is_some());
    for (dim, _) in shadowing {
        let place = Place::argument("--dim", dim);
        kernel.values.push(Assignment {
            name: place.holding(dim.clone()),
            value: problems.keep(Given::parse(dim, &place)),
        });
    }
    for text in &options.overrides {
        kernel
            .values
            .extend(problems.keep(default_value(shader, &name, text)));
    }
    for text in &options.tune {
        problems.keep(add_candidates(&mut kernel, text));
    }

    let bindings = entry_point.bindings();
    let variable = |binding: &Binding| binding.place().holding(binding.name().to_owned());
    let buffers = (bindings.iter().zip(&options.inputs))
        .map(|(binding, input)| (variable(binding), problems.keep(buffer(binding, input))))
        .collect();
    problems.finish()?;

    let bind = |it: &Binding| {
        (
            variable(it),
            it.place().holding(Data::Buffer(it.name().into())),
        )
    };
    let launch = Launch {
        kernel: name.clone(),
        bind: Some(bindings.iter().map(bind).collect()),
        workgroups: None,
        overrides: Vec::new(),
    };
    let dim = |(dim, value): &(String, i64)| Assignment {
        name: name.place.holding(dim.clone()),
        value: Some(name.place.holding(Given::Number(Number::Integer(*value)))),
    };
    Ok(Model {
        dims: options.dims.iter().map(dim).collect(),
        buffers,
        kernels: vec![kernel],
        functions: vec![Function {
            inputs: bindings.iter().map(variable).collect(),
            outputs: bindings
                .iter()
                .filter(|it| it.is_read_write())
                .map(variable)
                .collect(),
            steps: vec![Step {
                place: name.place.clone(),
                action: Some(Action::Launch(launch)),
                stream: None,
            }],
            name,
        }],
    })
}

fn workgroups(text: Option<&str>) -> Result<Vec<Expression>, Problem> {
    let text = text.ok_or_else(|| {
        Problem::new(
            "a shader needs its workgroup counts, as in --workgroups=256, --workgroups=16,16 \
             or --workgroups='ceil_div(65536, WG)'",
        )
    })?;
    let place = Place::argument("--workgroups", text);
    check_axes(split_list(text).count()).map_err(|message| Problem::at(&place, message))?;
    split_list(text)
        .map(|count| Expression::parse(count, &place))
        .collect()
}

fn default_value(shader: &Shader, kernel: &Name, text: &str) -> Result<Assignment, Error> {
    let setting = Settings::new().with_override(text)?.overrides.remove(0);
    let name = &setting.assignment.name;
    if let Some(other) = setting.kernel.filter(|other| *other != kernel.value) {
        let message = format!(
            "unknown kernel `{other}`; the only one is `{}`",
            kernel.value
        );
        return Err(Problem::at(&name.place, message).into());
    }
    require_parameter(shader, name)?;
    Ok(setting.assignment)
}

fn add_candidates(kernel: &mut Kernel, text: &str) -> Result<(), Problem> {
    let place = Place::argument("--tune", text);
    let (name, list, list_place) = split_assignment(&place, "WG=32,64,128")?;
    let candidate = |text: &str| {
        let place = narrow(&list_place, text, 0..text.len());
        let number = Number::parse(text).map(|number| place.holding(number));
        number.ok_or_else(|| Problem::at(&place, format!("`{text}` is not a number or a boolean")))
    };
    let candidates = split_list(list)
        .map(candidate)
        .collect::<Result<Vec<_>, _>>()?;
    kernel.add_candidates(&place.holding(name.into()), &candidates)
}

fn buffer(binding: &Binding, input: &TensorType) -> Result<Buffer, Problem> {
    let size = |size: &Option<usize>| {
        let size = size
            .and_then(|size| i64::try_from(size).ok())
            .ok_or_else(|| {
                let name = binding.name();
                let message = format!("the input for `{name}` needs a known size, but is {input}");
                Problem::at(binding.place(), message)
            })?;
        Ok(Expression::integer(size, binding.place()))
    };
    Ok(Buffer {
        element_type: input.element_type(),
        shape: input
            .dims()
            .iter()
            .map(size)
            .collect::<Result<_, Problem>>()?,
        reset: false,
    })
}
