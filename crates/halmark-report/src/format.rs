//! A whole report in a format chosen by name.

use std::io::{self, Write};
use std::str::FromStr;

use crate::preamble::write_csv_context;
use crate::{Console, ConsoleOptions, Context, Error, Row, write_context, write_csv, write_json};

/// A report format, as `--benchmark_format` and `--benchmark_out_format` name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `console`
    #[default]
    Console,
    /// `json`
    Json,
    /// `csv`
    Csv,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "console" => Ok(Format::Console),
            "json" => Ok(Format::Json),
            "csv" => Ok(Format::Csv),
            _ => Err(Error::UnknownFormat(text.to_owned())),
        }
    }
}

/// Writes a report as a `--benchmark_out` file holds it, and flushes `out`.
///
/// Console and CSV files begin with the lines of [`write_context`]. `console` bears on the console
/// format only.
///
/// # Errors
///
/// Those of `out`.
pub fn write_report(
    out: &mut dyn Write,
    format: Format,
    console: &ConsoleOptions,
    context: &Context,
    rows: &[Row],
) -> io::Result<()> {
    match format {
        Format::Console => {
            write_context(out, context)?;
            Console::new(console.clone()).write_rows(out, rows)
        }
        Format::Csv => {
            write_csv_context(out, context)?;
            write_csv(out, rows)
        }
        Format::Json => write_json(out, context, rows),
    }
}
