//! A manifest as it was written, before any expression has a value.
//!
//! `None` stands for a part with a mistake that has been reported. Later checks pass over it
//! quietly, so that they find other mistakes and no echoes of this one.

use crate::located::{Locate, Located, Name};
use halmark_shader::Expression;
use halmark_shader::{
    EntryPoint, Format, Layout, Number, Parameter, Place, Problem, Reflection, Scalar, Shader,
    choices,
};
use halmark_tensor::ElementType;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub(crate) dims: Vec<Assignment>,
    pub(crate) buffers: Vec<(Name, Option<Buffer>)>,
    pub(crate) kernels: Vec<Kernel>,
    /// The manifest's own `tune` table, as a kernel without a shader.
    pub(crate) shared: Option<Kernel>,
    /// Without that table, the candidates that several kernels have in common, as such a kernel.
    pub(crate) common: Option<Kernel>,
    pub(crate) functions: Vec<Function>,
}

impl Model {
    pub(crate) fn has_buffer(&self, name: &str) -> bool {
        self.buffers.iter().any(|it| it.0.value == name)
    }

    pub(crate) fn shares(&self, name: &str) -> bool {
        self.shared
            .iter()
            .flat_map(|it| &it.tune)
            .any(|it| it.0 == name)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Given {
    Number(Number),
    Expression(Expression),
}

impl Given {
    /// Reads a flag's number, boolean or expression.
    pub(crate) fn parse(text: &str, place: &Place) -> Result<Located<Self>, Problem> {
        Ok(place.holding(match Number::parse(text) {
            Some(number) => Self::Number(number),
            None => Self::Expression(Expression::parse(text, place)?),
        }))
    }

    /// The shader's own value for `parameter`, if it is a literal or integer arithmetic.
    pub(crate) fn default_of(parameter: &Parameter) -> Option<Located<Self>> {
        let (code, place) = parameter.initializer_code()?;
        Some(place.holding(match parameter.scalar().is_float() {
            true => Self::Number(Number::parse(code.trim_end_matches(['f', 'h']))?),
            false => Self::Expression(Expression::parse_wgsl(code, place).ok()?),
        }))
    }
}

/// The value of a dim, an override or a constant.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub(crate) name: Name,
    pub(crate) value: Option<Located<Given>>,
}

/// Its elements are those of its `format`, its `element_type` or else its `layout`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer {
    pub(crate) format: Option<Format>,
    pub(crate) element_type: Option<ElementType>,
    /// The layout of the first variable that it is bound to.
    pub(crate) layout: Option<Arc<Layout>>,
    pub(crate) shape: Vec<Expression>,
    /// The mip level that it is of a texture of that shape.
    pub(crate) level: u32,
    pub(crate) is_volume: bool,
    pub(crate) reset: bool,
    pub(crate) init: Option<Located<Data>>,
    /// The last input that was read for it, and its bytes.
    pub(crate) last_contents: Arc<Mutex<Option<Contents>>>,
}

type Contents = (String, Arc<[u8]>);

/// How many workgroups a launch has.
#[derive(Clone, Debug)]
pub(crate) enum Grid {
    /// Empty after a mistake.
    Counts(Vec<Expression>),
    /// The buffer that holds the counts, and their offset in bytes.
    Indirect(Name, Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub(crate) name: Name,
    pub(crate) shader: Option<Shader>,
    /// The name of one of the shader's entry points.
    pub(crate) entry_point: Option<String>,
    /// `None` if the steps must say.
    pub(crate) workgroups: Option<Grid>,
    /// Both overrides and constants.
    pub(crate) values: Vec<Assignment>,
    pub(crate) tune: Vec<(String, Vec<Number>)>,
    pub(crate) restrict: Vec<Expression>,
    pub(crate) flops: Option<Expression>,
    pub(crate) bytes: Option<Expression>,
}

impl Kernel {
    pub(crate) fn new(name: Name, shader: Option<Shader>) -> Self {
        Self {
            name,
            shader,
            entry_point: None,
            workgroups: None,
            values: Vec::new(),
            tune: Vec::new(),
            restrict: Vec::new(),
            flops: None,
            bytes: None,
        }
    }

    /// Its entry point in the shader, or in a variant of it.
    pub(crate) fn entry_point_in<'a>(&self, reflection: &'a Reflection) -> Option<&'a EntryPoint> {
        reflection
            .entry_point(Some(self.entry_point.as_ref()?))
            .ok()
    }

    /// Adds a `tune` list. Its first value is the default, if nothing else gives one.
    pub(crate) fn add_candidates(
        &mut self,
        name: &Name,
        candidates: &[Located<Number>],
    ) -> Result<(), Problem> {
        let Some(shader) = &self.shader else {
            return Ok(());
        };
        let parameter = require_parameter(shader, name)?;
        let is_set = self.values.iter().any(|it| it.name.value == name.value);
        if let (false, None, Some(first)) = (is_set, parameter.initializer(), candidates.first()) {
            self.values.push(Assignment {
                name: name.clone(),
                value: Some(first.place.holding(Given::Number(first.value))),
            });
        }
        self.add_list(name, candidates, parameter.scalar())
    }

    pub(crate) fn add_list(
        &mut self,
        name: &Name,
        candidates: &[Located<Number>],
        scalar: Scalar,
    ) -> Result<(), Problem> {
        let at_name = |message| Problem::at(&name.place, message);
        if self.tune.iter().any(|(known, _)| *known == name.value) {
            return Err(at_name(format!(
                "`{}` has two lists of candidates",
                name.value
            )));
        }
        if candidates.is_empty() {
            return Err(at_name(format!(
                "`{}` needs at least one candidate",
                name.value
            )));
        }
        let (mut values, mut seen) = (Vec::new(), HashSet::new());
        for Located { value, place } in candidates {
            let mistake = |reason| Problem::at(place, format!("`{}`: {reason}", name.value));
            let value = scalar.convert(*value).map_err(mistake)?;
            if !seen.insert(value.to_string()) {
                return Err(mistake(format!("{value} is a candidate twice")));
            }
            values.push(value);
        }
        self.tune.push((name.value.clone(), values));
        Ok(())
    }
}

pub(crate) fn require_parameter<'a>(
    shader: &'a Shader,
    name: &Name,
) -> Result<&'a Parameter, Problem> {
    let Name { value: name, place } = name;
    shader.parameter(name).ok_or_else(|| {
        let known = shader.parameters().iter().map(Parameter::name);
        let choices = choices(name, "overrides and constants", known);
        let path = shader.file().path().display();
        let message = format!("{path} has no override or scalar constant `{name}`; {choices}");
        Problem::at(place, message)
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) name: Name,
    pub(crate) inputs: Vec<Name>,
    pub(crate) outputs: Vec<Name>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) place: Place,
    pub(crate) action: Option<Action>,
    pub(crate) stream: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Launch(Launch),
    Clear(Name),
    Copy { from: Name, to: Name },
    Repeat(Repeat),
}

#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub(crate) kernel: Name,
    pub(crate) bind: Option<Vec<(Name, Located<Data>)>>,
    /// Whether the fields that a table leaves out are zero, and no mistake.
    pub(crate) is_sparse: bool,
    pub(crate) workgroups: Option<Grid>,
    pub(crate) overrides: Vec<Assignment>,
}

/// What `bind` gives to a variable, or a part of it.
#[derive(Clone, Debug)]
pub(crate) enum Data {
    /// A buffer's name. As a buffer's own contents, it is written as an input is.
    Buffer(String),
    Bytes(Vec<u8>),
    Scalar(Given),
    Array(Vec<Located<Data>>),
    Table(Vec<(Name, Located<Data>)>),
    Mistake,
}

impl Data {
    /// The value of `{ expr = "..." }`.
    pub(crate) fn expression(&self) -> Option<&Located<Self>> {
        match self {
            Self::Table(entries) if entries.len() == 1 && entries[0].0.value == "expr" => {
                Some(&entries[0].1)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    pub(crate) trips: Option<Expression>,
    pub(crate) index: Option<Name>,
    pub(crate) carry: Vec<(Name, Name)>,
    pub(crate) steps: Vec<Step>,
}
