//! Parsers that also name their usual values, for a shell to complete.

use clap::builder::{BoolishValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, Command};
use halmark_report::{Format, TimeUnit};
use std::ffi::OsStr;
use std::str::FromStr;

pub(super) fn device() -> impl TypedValueParser<Value = String> {
    let names = crate::commands::devices::DRIVERS.map(|(name, _)| name);
    Suggesting(names, String::from_str)
}

pub(super) fn format() -> impl TypedValueParser<Value = Format> {
    Suggesting(["console", "json", "csv"], Format::from_str)
}

pub(super) fn on_or_off() -> impl TypedValueParser<Value = bool> {
    Suggesting(["on", "off"], BoolishValueParser::new())
}

pub(super) fn time_unit() -> impl TypedValueParser<Value = TimeUnit> {
    Suggesting(["ns", "us", "ms", "s"], TimeUnit::from_str)
}

/// The parser alone decides what is valid, and words the error.
#[derive(Clone)]
struct Suggesting<const N: usize, P>([&'static str; N], P);

impl<const N: usize, P: TypedValueParser> TypedValueParser for Suggesting<N, P> {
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
        Some(Box::new(self.0.into_iter().map(PossibleValue::new)))
    }
}
