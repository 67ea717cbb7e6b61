//! Sends a benchmark's rows to stdout and to the report file.

use crate::flags::ReportFlags;
use crate::terminal;
use anyhow::{Context as _, Result};
use halmark_host::Source;
use halmark_report::{
    Console, ConsoleOptions, Context, Format, ReportFile, Row, aggregates_only, write_context,
    write_csv, write_json, write_report,
};
use halmark_runner::{Observer, Outcome};
use std::io::{self, BufWriter, IsTerminal};

pub(super) struct Reporter<'a> {
    flags: &'a ReportFlags,
    context: Context,
    /// The table's form in a file. On a terminal it gains colour and readable units.
    plain_table: ConsoleOptions,
    console: Console,
    file: Option<ReportFile>,
    /// The first failure to show rows, which must not stop the file from being written.
    shown: io::Result<()>,
}

impl<'a> Reporter<'a> {
    pub(super) fn start(
        flags: &'a ReportFlags,
        context: Context,
        name_width: usize,
    ) -> Result<Self> {
        let file = flags
            .benchmark_out
            .as_ref()
            .map(ReportFile::open)
            .transpose()?;
        let mut plain_table = ConsoleOptions::default();
        plain_table.name_width = name_width;
        let mut table = plain_table.clone();
        table.color = io::stdout().is_terminal();
        table.readable_units = io::stdout().is_terminal() && flags.time_unit.is_none();
        if flags.benchmark_format != Format::Json {
            // The context is a courtesy, like any other message.
            let _ = write_context(&mut io::stderr(), &context);
        }
        Ok(Self {
            flags,
            context,
            plain_table,
            console: Console::new(table),
            file,
            shown: Ok(()),
        })
    }

    fn select(&self, rows: &[Row]) -> Vec<Row> {
        if self.flags.benchmark_report_aggregates_only {
            aggregates_only(rows)
        } else {
            rows.to_vec()
        }
    }

    pub(super) fn finish(mut self, source: &Source, outcomes: &[Outcome]) -> Result<()> {
        let flags = self.flags;
        let rows: Vec<Row> = outcomes
            .iter()
            .flat_map(|outcome| self.select(&outcome.rows))
            .collect();
        let file_format = self.file.is_some().then_some(flags.benchmark_out_format);
        if flags.benchmark_format == Format::Json || file_format == Some(Format::Json) {
            self.context.subject.modules = source.hashed_files();
        }
        let saved = self.file.take().map_or(Ok(()), |file| {
            let format = flags.benchmark_out_format;
            file.write(|out| write_report(out, format, &self.plain_table, &self.context, &rows))
        });
        let mut stdout = BufWriter::new(io::stdout().lock());
        let shown = self.shown.and_then(|()| match flags.benchmark_format {
            Format::Json => write_json(&mut stdout, &self.context, &rows),
            Format::Csv => write_csv(&mut stdout, &rows),
            _ => Ok(()),
        });
        saved?;
        shown.context("cannot write the report to stdout")
    }
}

impl Observer for Reporter<'_> {
    fn finished(&mut self, outcome: &Outcome) {
        if self.flags.benchmark_format == Format::Console && self.shown.is_ok() {
            let rows = self.select(&outcome.rows);
            self.shown = self.console.write_rows(&mut io::stdout().lock(), &rows);
        }
        outcome.warnings.iter().for_each(terminal::warning);
        if let Some(error) = &outcome.error {
            terminal::error(format_args!("{}: {error}", outcome.name));
        }
    }
}
