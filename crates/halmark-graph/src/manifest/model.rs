//! A manifest as it was written, before any expression has a value.
//!
//! `None` stands for a part with a mistake that has been reported. Later checks pass over it
//! quietly, so that they find other mistakes and no echoes of this one.

use super::error::Problem;
use super::expression::Expression;
use super::number::Number;
use super::shader::Shader;
use super::source::{Located, Name, Place};
use halmark_tensor::ElementType;
use std::collections::HashSet;

#[derive(Clone, Debug, Default)]
pub(super) struct Model {
    pub(super) dims: Vec<Assignment>,
    pub(super) buffers: Vec<(Name, Option<Buffer>)>,
    pub(super) kernels: Vec<Kernel>,
    pub(super) functions: Vec<Function>,
}

#[derive(Clone, Debug)]
pub(super) enum Given {
    Number(Number),
    Expression(Expression),
}

impl Given {
    /// Reads a flag's number, boolean or expression.
    pub(super) fn parse(text: &str, place: &Place) -> Result<Located<Self>, Problem> {
        Ok(place.holding(match Number::parse(text) {
            Some(number) => Self::Number(number),
            None => Self::Expression(Expression::parse(text, place)?),
        }))
    }
}

/// The value of a dim, an override or a constant.
#[derive(Clone, Debug)]
pub(super) struct Assignment {
    pub(super) name: Name,
    pub(super) value: Option<Located<Given>>,
}

#[derive(Clone, Debug)]
pub(super) struct Buffer {
    pub(super) element_type: ElementType,
    pub(super) shape: Vec<Expression>,
    pub(super) reset: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pub(super) name: Name,
    pub(super) shader: Option<Shader>,
    /// An index into the shader's entry points.
    pub(super) entry_point: Option<usize>,
    /// Empty after a mistake, and `None` if the steps must say.
    pub(super) workgroups: Option<Vec<Expression>>,
    /// Both overrides and constants.
    pub(super) values: Vec<Assignment>,
    pub(super) tune: Vec<(String, Vec<Number>)>,
    pub(super) restrict: Vec<Expression>,
    pub(super) flops: Option<Expression>,
    pub(super) bytes: Option<Expression>,
}

impl Kernel {
    pub(super) fn new(name: Name, shader: Option<Shader>) -> Self {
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

    /// Adds a `tune` list. Its first value is the default, if nothing else gives one.
    pub(super) fn add_candidates(
        &mut self,
        name: &Name,
        candidates: &[Located<Number>],
    ) -> Result<(), Problem> {
        let Some(shader) = &self.shader else {
            return Ok(());
        };
        let at_name = |message| Problem::at(&name.place, message);
        let parameter = shader.require_parameter(&name.value).map_err(at_name)?;
        if self.tune.iter().any(|(known, _)| *known == name.value) {
            return Err(at_name(format!(
                "`{}` has two lists of candidates",
                name.value
            )));
        }
        let Some(first) = candidates.first() else {
            return Err(at_name(format!(
                "`{}` needs at least one candidate",
                name.value
            )));
        };
        let is_set = self.values.iter().any(|it| it.name.value == name.value);
        if !is_set && parameter.initializer.is_none() {
            self.values.push(Assignment {
                name: name.clone(),
                value: Some(first.place.holding(Given::Number(first.value))),
            });
        }
        let (mut values, mut seen) = (Vec::new(), HashSet::new());
        for Located { value, place } in candidates {
            let mistake = |reason| Problem::at(place, format!("`{}`: {reason}", name.value));
            let value = value.convert(parameter.scalar).map_err(mistake)?;
            if !seen.insert(value.to_string()) {
                return Err(mistake(format!("{value} is a candidate twice")));
            }
            values.push(value);
        }
        self.tune.push((name.value.clone(), values));
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub(super) name: Name,
    pub(super) inputs: Vec<Name>,
    pub(super) outputs: Vec<Name>,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) place: Place,
    pub(super) action: Option<Action>,
    pub(super) stream: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Launch(Launch),
    Clear(Name),
    Copy { from: Name, to: Name },
    Repeat(Repeat),
}

#[derive(Clone, Debug)]
pub(super) struct Launch {
    pub(super) kernel: Name,
    pub(super) bind: Option<Vec<(Name, Located<Data>)>>,
    pub(super) workgroups: Option<Vec<Expression>>,
    pub(super) overrides: Vec<Assignment>,
}

/// What `bind` gives to a variable, or a part of it.
#[derive(Clone, Debug)]
pub(super) enum Data {
    Buffer(String),
    Scalar(Given),
    Array(Vec<Located<Data>>),
    Table(Vec<(Name, Located<Data>)>),
    Mistake,
}

#[derive(Clone, Debug)]
pub(super) struct Repeat {
    pub(super) trips: Option<Expression>,
    pub(super) index: Option<Name>,
    pub(super) carry: Vec<(Name, Name)>,
    pub(super) steps: Vec<Step>,
}
