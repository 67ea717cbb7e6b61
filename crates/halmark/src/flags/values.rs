//! Parsers that also name their usual values, for a shell to complete.

use clap::builder::{BoolishValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, Command};
use halmark_report::{Format, TimeUnit};
use std::ffi::OsStr;
use std::str::FromStr;

pub(super) fn device() -> impl TypedValueParser<Value = String> {
    let host = crate::engine::host();
    let mut names = Vec::from_iter(host.drivers().iter().map(|it| it.name()));
    names.sort();
    suggesting(&names, String::from_str)
}

pub(super) fn format() -> impl TypedValueParser<Value = String> {
    suggesting(&["console", "json", "csv"], checked(Format::from_str))
}

pub(super) fn on_or_off() -> impl TypedValueParser<Value = bool> {
    suggesting(&["on", "off"], BoolishValueParser::new())
}

pub(super) fn time_unit() -> impl TypedValueParser<Value = String> {
    suggesting(&["ns", "us", "ms", "s"], checked(TimeUnit::from_str))
}

/// A job takes the text. Checking it here too lets the error say where the flag came from.
pub(super) fn checked<T, E: ToString>(
    parse: fn(&str) -> Result<T, E>,
) -> impl Fn(&str) -> Result<String, String> + Clone {
    move |text| match parse(text) {
        Ok(_) => Ok(text.into()),
        Err(error) => Err(halmark_text::inert(&error.to_string())),
    }
}

fn suggesting<P>(values: &[&str], parser: P) -> Suggesting<P> {
    Suggesting(values.iter().map(ToString::to_string).collect(), parser)
}

/// The parser alone decides what is valid, and words the error.
#[derive(Clone)]
struct Suggesting<P>(Vec<String>, P);

impl<P: TypedValueParser> TypedValueParser for Suggesting<P> {
    type Value = P::Value;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        value: &OsStr,
    ) -> Result<P::Value, clap::Error> {
        self.1.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}
