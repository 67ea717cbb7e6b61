//! The manifest that a shader implies when it is run with none.

use crate::located::{Locate, Located, Name};
use crate::model::{
    Action, Assignment, Buffer, Data, Function, Given, Grid, Kernel, Launch, Model, Step,
    require_parameter,
};
use crate::problems::Problems;
use crate::read::{check_axes, data};
use crate::settings::{Settings, split_assignment, split_list};
use halmark_shader::{Error, Expression, Number, Place, Problem, Role, Shader};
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
    tables: Vec<(String, String)>,
    immediate: Option<Vec<u8>>,
    levels: Vec<(String, TensorType)>,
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

    /// Gives the binding `name` a TOML table of its fields or of a sampler's settings, or an array
    /// of tables. Fields that are left out are zero.
    #[must_use]
    pub fn with_table(mut self, name: &str, table: &str) -> Self {
        self.tables.push((name.into(), table.into()));
        self
    }

    /// Sets the bytes of the immediate data.
    #[must_use]
    pub fn with_immediate(mut self, bytes: &[u8]) -> Self {
        self.immediate = Some(bytes.into());
        self
    }

    /// Adds a last input, which is a further mip level of a texture, such as `image.1`.
    #[must_use]
    pub fn with_level(mut self, name: &str, input: TensorType) -> Self {
        self.levels.push((name.into(), input));
        self
    }

    /// Sets the type of each buffer and texture of [`EntryPoint::bindings`](crate::EntryPoint::bindings)
    /// that has no table.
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
    let named = Vec::from_iter(options.tables.iter().map(|it| it.0.as_str()));
    problems.keep(entry_point.check_inputs(
        options.inputs.len() + options.immediate.iter().len(),
        &named,
    ));
    let shader = &shader.focused_on(entry_point.name());

    let mut kernel = Kernel::new(name.clone(), Some(shader.clone()));
    kernel.entry_point = Some(name.value.clone());
    kernel.workgroups = problems.keep(workgroups(options.workgroups.as_deref()).map(Grid::Counts));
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

    let (mut inputs, mut buffers, mut bind, mut outputs) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut tensors = options.inputs.iter();
    for binding in entry_point.bindings() {
        let (variable, place) = (
            binding.place().holding(binding.name().to_owned()),
            binding.place(),
        );
        let text = options.tables.iter().rfind(|it| it.0 == variable.value);
        let table = text.and_then(|(name, text)| {
            table(name, text, &mut problems)
                .map_err(|it| problems.push(it))
                .ok()
        });
        let own_buffer = place.holding(Data::Buffer(variable.value.clone()));
        let data = match (binding.role(), table, &options.immediate) {
            (Role::Storage(_), init @ Some(_), _) => {
                let layout = Some(binding.layout().clone());
                buffers.push((
                    variable.clone(),
                    Some(Buffer {
                        layout,
                        init,
                        ..Buffer::default()
                    }),
                ));
                own_buffer
            }
            (_, Some(table), _) => table,
            _ if text.is_some() => place.holding(Data::Mistake),
            (Role::Sampler(_), ..) => place.holding(Data::Table(Vec::new())),
            (Role::Immediate, _, bytes) => {
                place.holding(Data::Bytes(bytes.clone().unwrap_or_default()))
            }
            _ => {
                buffers.push((
                    variable.clone(),
                    tensors
                        .next()
                        .and_then(|it| problems.keep(buffer(&variable, it))),
                ));
                inputs.push(variable.clone());
                own_buffer
            }
        };
        outputs.extend(binding.is_read_write().then(|| variable.clone()));
        bind.push((variable, data));
    }
    for (level, input) in &options.levels {
        let level = name.place.holding(level.clone());
        buffers.push((level.clone(), problems.keep(buffer(&level, input))));
        inputs.push(level);
    }
    problems.finish()?;

    let launch = Launch {
        kernel: name.clone(),
        bind: Some(bind),
        is_sparse: true,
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
        shared: None,
        common: None,
        functions: vec![Function {
            inputs,
            outputs,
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
        let place = list_place.narrow(text, 0..text.len());
        // A define may need WGSL's suffix, which it then keeps for every candidate.
        let number =
            Number::parse(text).or_else(|| Number::parse(text.strip_suffix(['u', 'i', 'f', 'h'])?));
        let number = number.map(|number| place.holding(number));
        number.ok_or_else(|| Problem::at(&place, format!("`{text}` is not a number or a boolean")))
    };
    let candidates = split_list(list)
        .map(candidate)
        .collect::<Result<Vec<_>, _>>()?;
    kernel.add_candidates(&place.holding(name.into()), &candidates)
}

pub(crate) fn table(
    name: &str,
    text: &str,
    problems: &mut Problems,
) -> Result<Located<Data>, Problem> {
    let place = Place::argument(&format!("--bind={name}"), text);
    Ok(data(&crate::table::parse_value(&place.file)?, problems))
}

fn buffer(Name { value: name, place }: &Name, input: &TensorType) -> Result<Buffer, Problem> {
    let size = |size: &Option<usize>| {
        let size = size
            .and_then(|size| i64::try_from(size).ok())
            .ok_or_else(|| {
                let message = format!("the input for `{name}` needs a known size, but is {input}");
                Problem::at(place, message)
            })?;
        Ok(Expression::integer(size, place))
    };
    Ok(Buffer {
        element_type: Some(input.element_type()),
        shape: input
            .dims()
            .iter()
            .map(size)
            .collect::<Result<_, Problem>>()?,
        ..Buffer::default()
    })
}
