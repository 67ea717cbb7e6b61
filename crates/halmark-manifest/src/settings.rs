//! What a user or a tuner changes about a manifest.

use crate::SHARED;
use crate::located::Locate;
use crate::model::{Assignment, Given, Kernel};
use halmark_shader::{Error, Expression, Number, Place, Problem};

const MAX_POINTS: usize = 10_000;

/// Values for dims, overrides and constants. The default changes nothing.
///
/// An override beats a tuned value, which beats the manifest. Names are checked when the settings
/// are used.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    dims: Vec<(String, i64)>,
    pub(crate) overrides: Vec<Setting>,
    pub(crate) tuned: Vec<Setting>,
    pub(crate) fixed_defines: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// `None` is every kernel whose shader has the name.
    pub(crate) kernel: Option<String>,
    pub(crate) assignment: Assignment,
}

impl Settings {
    /// Settings that change nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a dim.
    #[must_use]
    pub fn with_dim(mut self, name: &str, value: i64) -> Self {
        match self.dims.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value,
            None => self.dims.push((name.into(), value)),
        }
        self
    }

    /// Sets an override or a constant, as `--override` does: `WG=64` in every kernel that has it,
    /// or `smooth.WG=64` in one. The value is a number, `true`, `false` or an expression.
    pub fn with_override(mut self, assignment: &str) -> Result<Self, Error> {
        let place = Place::argument("--override", assignment);
        let (name, value, value_place) = split_assignment(&place, "WG=64 or kernel.WG=64")?;
        let (kernel, name) = match name.rsplit_once('.') {
            Some((kernel, name)) => (Some(kernel.into()), name),
            None => (None, name),
        };
        self.overrides.push(Setting {
            kernel,
            assignment: Assignment {
                name: place.holding(name.into()),
                value: Some(Given::parse(value, &value_place)?),
            },
        });
        Ok(self)
    }

    /// Keeps a define at the value that the shaders were read with, whatever the manifest or a
    /// tuner says.
    #[must_use]
    pub fn with_fixed_define(mut self, name: &str) -> Self {
        self.fixed_defines.push(name.into());
        self
    }

    /// Sets an override or a constant of one kernel to a tuner's choice.
    #[must_use]
    pub fn with_tuned(mut self, kernel: &str, name: &str, value: Number) -> Self {
        let place = Place::argument("tuned value", &format!("{kernel}.{name}={value}"));
        self.tuned.push(Setting {
            kernel: Some(kernel.into()),
            assignment: Assignment {
                name: place.holding(name.into()),
                value: Some(place.holding(Given::Number(value))),
            },
        });
        self
    }

    /// These settings at every combination of `dims`, each written as `--dim` takes it:
    /// `n=1024,4096`. The last dim changes fastest. With no dims there is one point.
    pub fn sweep(&self, dims: &[impl AsRef<str>]) -> Result<Vec<Self>, Error> {
        let mut points = vec![self.clone()];
        let mut swept = Vec::new();
        for dim in dims {
            let place = Place::argument("--dim", dim.as_ref());
            let (name, list, list_place) = split_assignment(&place, "n=1024 or n=1024,4096")?;
            let mistake = |message: String| Err(Problem::at(&place, message).into());
            if swept.iter().any(|known| known == name) {
                return mistake(format!(
                    "`{name}` is given twice; list its values in one flag"
                ));
            }
            swept.push(name.to_owned());
            let mut values = Vec::new();
            for text in split_list(list) {
                let expression = Expression::parse(text, &list_place)?;
                if let Some((word, place)) = expression.names().next() {
                    return Err(Problem::at(&place, format!("`{word}` is not an integer")).into());
                }
                let value = expression.evaluate(&[])?;
                if values.contains(&value) {
                    return mistake(format!("{value} is listed twice"));
                }
                values.push(value);
                if points.len() * values.len() > MAX_POINTS {
                    return mistake(format!(
                        "the sweep is past the limit of {MAX_POINTS} points"
                    ));
                }
            }
            points = (points.iter())
                .flat_map(|point| values.iter().map(|&it| point.clone().with_dim(name, it)))
                .collect();
        }
        Ok(points)
    }

    /// The dims that were set, in that order.
    pub fn dims(&self) -> &[(String, i64)] {
        &self.dims
    }

    /// The dims that were set, for a benchmark's name: `n:1024/m:8`. Empty if none were.
    pub fn label(&self) -> String {
        let parts = (self.dims.iter()).map(|(name, value)| format!("{name}:{value}"));
        parts.collect::<Vec<_>>().join("/")
    }

    /// Whether an override fixes `name` in `kernel`, so that a tuned value would have no effect.
    pub fn fixes(&self, kernel: &str, name: &str) -> bool {
        let is_dim = kernel == SHARED && self.dims.iter().any(|it| it.0 == name);
        is_dim
            || self.fixed_defines.iter().any(|it| it == name)
            || self.overrides.iter().any(|setting| {
                setting.assignment.name.value == name
                    && setting.kernel.as_ref().is_none_or(|it| it == kernel)
            })
    }

    /// What applies to `kernel`, weakest first.
    pub(crate) fn assignments<'a>(
        &'a self,
        kernel: &'a Kernel,
    ) -> impl Iterator<Item = &'a Assignment> {
        let names_it = |setting: &&Setting| setting.kernel.as_ref() == Some(&kernel.name.value);
        let has_it = |assignment: &&Assignment| {
            (kernel.shader.as_ref())
                .is_some_and(|it| it.parameter(&assignment.name.value).is_some())
        };
        let is_common = |it: &&Setting| {
            it.kernel.as_deref() == Some(SHARED)
                && kernel
                    .tune
                    .iter()
                    .any(|list| list.0 == it.assignment.name.value)
        };
        (self
            .tuned
            .iter()
            .filter(names_it)
            .chain(self.tuned.iter().filter(is_common)))
        .filter(|it| !self.fixed_defines.contains(&it.assignment.name.value))
        .chain(self.overrides.iter().filter(|it| it.kernel.is_none()))
        .chain(self.overrides.iter().filter(names_it))
        .map(|setting| &setting.assignment)
        .filter(has_it)
    }
}

/// The name, the value and the value's place, of a flag such as `n=4`.
pub(crate) fn split_assignment<'a>(
    place: &'a Place,
    example: &str,
) -> Result<(&'a str, &'a str, Place), Problem> {
    match place.text().split_once('=') {
        Some((name, value)) if !name.trim().is_empty() && !value.trim().is_empty() => {
            let value_place = place.file.place(name.len() + 1..place.span.end);
            Ok((name.trim(), value.trim(), value_place))
        }
        _ => Err(Problem::at(
            place,
            format!("expected a name and a value, as in {example}"),
        )),
    }
}

/// Splits a flag's value at the commas that are outside parentheses.
pub(crate) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    text.split(move |c| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    })
    .map(str::trim)
}
