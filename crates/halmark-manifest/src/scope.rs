//! Gives the names in expressions their values.

use crate::located::Located;
use crate::model::{Assignment, Given};
use crate::problems::Problems;
use halmark_shader::Expression;
use halmark_shader::{Error, Number, Parameter, Place, Problem, Scalar, Shader, choices};
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// How long a chain of values may be, each defined by the next.
const MAX_CHAIN: usize = 64;

/// Dims or loop indices. One has no value if its definition has a mistake.
pub(crate) type Integers = [(String, Option<i64>)];

/// A name is, in this order: a loop index, an assigned value, a dim, or the shader's own value.
#[derive(Default)]
pub(crate) struct Scope<'a> {
    indices: &'a Integers,
    dims: &'a Integers,
    /// A later one beats an earlier one.
    assigned: Vec<&'a Assignment>,
    shader: Option<&'a Shader>,
    known: HashMap<String, Option<Number>>,
    /// The names whose values are being worked out.
    chain: Vec<String>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(dims: &'a Integers, indices: &'a Integers) -> Self {
        Self {
            dims,
            indices,
            ..Self::default()
        }
    }

    pub(crate) fn with_values(
        self,
        shader: Option<&'a Shader>,
        assigned: impl IntoIterator<Item = &'a Assignment>,
    ) -> Self {
        Self {
            shader,
            assigned: assigned.into_iter().collect(),
            ..self
        }
    }

    /// The value of `expression`, which is `what` and must lie in `range`.
    pub(crate) fn size<T: TryFrom<i64>>(
        &mut self,
        expression: &Expression,
        what: &str,
        range: RangeInclusive<i64>,
        problems: &mut Problems,
    ) -> Option<T> {
        let values = self.operands(expression, problems)?;
        let value = problems.keep(expression.integer_result(&values))?;
        let size = T::try_from(value).ok().filter(|_| range.contains(&value));
        size.or_else(|| {
            let bound = match value < *range.start() {
                true => format!("at least {}", range.start()),
                false => format!("at most {}", range.end()),
            };
            let given = expression.given(&values);
            let message = format!("{what} must be {bound}, but is {value}{given}");
            problems.fail(&expression.place, message)
        })
    }

    /// Why `restriction` does not hold, if it does not.
    pub(crate) fn breach(
        &mut self,
        restriction: &Expression,
        problems: &mut Problems,
    ) -> Option<Problem> {
        let values = self.operands(restriction, problems)?;
        (problems.keep(restriction.integer_result(&values))? == 0).then(|| {
            let (text, given) = (&restriction.text, restriction.given(&values));
            let message = format!("the restriction `{text}` does not hold{given}");
            Problem::at(&restriction.place, message)
        })
    }

    /// `is_float` is whether a float is wanted.
    pub(crate) fn number(
        &mut self,
        given: &Given,
        is_float: bool,
        problems: &mut Problems,
    ) -> Option<Number> {
        let expression = match given {
            Given::Number(number) => return Some(*number),
            Given::Expression(expression) => expression,
        };
        let values = self.operands(expression, problems)?;
        let (number, is_cut) = problems.keep(expression.result(&values))?;
        if is_cut && is_float && problems.doubts.len() < Error::MAX_PROBLEMS {
            let message = "this divides integers and drops the remainder, although a float is wanted; write one of them as a float, as in `1.0 / n`";
            problems
                .doubts
                .insert(Problem::at(&expression.place, message));
        }
        Some(number)
    }

    pub(crate) fn assignment(&self, name: &str) -> Option<&'a Assignment> {
        self.assigned
            .iter()
            .rfind(|it| it.name.value == name)
            .copied()
    }

    /// The value that was assigned to `name`, or else the shader's own. `place` asks for it.
    pub(crate) fn value(
        &mut self,
        name: &str,
        place: &Place,
        problems: &mut Problems,
    ) -> Option<Number> {
        if let Some(known) = self.known.get(name) {
            return *known;
        }
        if problems.is_full() {
            return None;
        }
        if self.chain.iter().any(|link| link == name) {
            return problems.fail(place, format!("`{name}` is defined in terms of itself"));
        }
        if self.chain.len() >= MAX_CHAIN {
            let message =
                format!("values depend on each other past the limit of {MAX_CHAIN} levels");
            return problems.fail(place, message);
        }
        let parameter = self.parameter(name);
        let default;
        let definition = if let Some(assignment) = self.assignment(name) {
            assignment.value.as_ref()?
        } else {
            default = (parameter.and_then(Given::default_of))
                .or_else(|| problems.fail(place, self.undefined(name, parameter)))?;
            &default
        };
        self.chain.push(name.into());
        // A name that is no parameter of the shader is a dim, and so an integer.
        let scalar = parameter.map_or(Scalar::I64, Parameter::scalar);
        let value = self.typed(name, definition, scalar, problems);
        self.chain.pop();
        self.known.insert(name.into(), value);
        value
    }

    fn typed(
        &mut self,
        name: &str,
        Located { value, place }: &Located<Given>,
        scalar: Scalar,
        problems: &mut Problems,
    ) -> Option<Number> {
        let converted = scalar.convert(self.number(value, scalar.is_float(), problems)?);
        problems.keep(converted.map_err(|reason| Problem::at(place, format!("`{name}`: {reason}"))))
    }

    fn parameter(&self, name: &str) -> Option<&'a Parameter> {
        self.shader?.parameter(name)
    }

    fn undefined(&self, name: &str, parameter: Option<&Parameter>) -> String {
        match parameter.map(Parameter::initializer) {
            Some(None) => format!("`{name}` has no default in the shader; give it a value"),
            Some(Some(_)) => format!(
                "the shader's value for `{name}` is not plain integer arithmetic; give it a value"
            ),
            None => {
                let integers = self.indices.iter().chain(self.dims);
                let parameters = self.shader.map(Shader::parameters).unwrap_or_default();
                let known = (integers.map(|(name, _)| name.as_str()))
                    .chain(self.assigned.iter().map(|it| it.name.value.as_str()))
                    .chain(parameters.iter().map(Parameter::name));
                format!(
                    "unknown name `{name}`; {}",
                    choices(name, "names known here", known)
                )
            }
        }
    }

    /// Looks up all the names, so that each unknown one is reported even if it would be skipped.
    fn operands(
        &mut self,
        expression: &Expression,
        problems: &mut Problems,
    ) -> Option<Vec<Number>> {
        let values: Vec<_> = (expression.names())
            .map(|(name, place)| self.operand(name, &place, problems))
            .collect();
        values.into_iter().collect()
    }

    fn operand(&mut self, name: &str, place: &Place, problems: &mut Problems) -> Option<Number> {
        let find = |list: &Integers| list.iter().rfind(|(it, _)| it == name).map(|it| it.1);
        let defining = self.chain.last();
        // The shader's own initializers know nothing of dims and indices.
        if defining.is_none_or(|defining| self.assignment(defining).is_some()) {
            // In `n = "n"`, the second is the dim.
            let is_assigned =
                self.assignment(name).is_some() && defining.is_none_or(|it| it != name);
            if let Some(value) = find(self.indices).or(find(self.dims).filter(|_| !is_assigned)) {
                return value.map(Number::Integer);
            }
        }
        match self.value(name, place, problems)? {
            Number::Boolean(value) => Some(i64::from(value).into()),
            number => Some(number),
        }
    }
}
