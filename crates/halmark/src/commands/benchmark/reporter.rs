//! Sends a benchmark's progress to the terminal, and its rows to stdout and to the report file.

use super::instruments::{Instruments, gap_note};
use crate::flags::ReportFlags;
use crate::terminal::{self, ProgressLine};
use anyhow::{Context as _, Result};
use halmark_file::OutputFile;
use halmark_host::Source;
use halmark_report::{
    Console, ConsoleOptions, Context, Format, Row, aggregates_only, write_context, write_csv,
    write_json, write_report,
};
use halmark_runner::{Observer, Outcome, Progress};
use std::io::{self, BufWriter, IsTerminal};

pub(super) struct Reporter<'a> {
    flags: &'a ReportFlags,
    context: Context,
    /// The table's form in a file. On a terminal it gains colour and readable units.
    plain_table: ConsoleOptions,
    console: Console,
    file: Option<OutputFile>,
    instruments: &'a mut Instruments,
    progress: ProgressLine,
    /// The first failure to show rows, which must not stop the file from being written.
    shown: io::Result<()>,
}

impl<'a> Reporter<'a> {
    pub(super) fn start(
        flags: &'a ReportFlags,
        context: Context,
        name_width: usize,
        instruments: &'a mut Instruments,
    ) -> Result<Self> {
        let file = flags.file().map(OutputFile::open).transpose()?;
        let mut plain_table = ConsoleOptions::default();
        plain_table.name_width = name_width;
        plain_table.tabular_counters = flags.benchmark_counters_tabular;
        let mut table = plain_table.clone();
        table.sources = io::stdout().is_terminal();
        table.color = flags.color();
        table.readable_units = io::stdout().is_terminal() && flags.time_unit().is_none();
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
            instruments,
            progress: ProgressLine::new(),
            shown: Ok(()),
        })
    }

    fn displayed(&self, rows: &[Row]) -> Vec<Row> {
        let flags = self.flags;
        select(
            rows,
            flags.benchmark_report_aggregates_only || flags.benchmark_display_aggregates_only,
        )
    }

    pub(super) fn finish(mut self, source: &Source, outcomes: &[Outcome]) -> Result<()> {
        self.progress.erase();
        let flags = self.flags;
        let rows: Vec<Row> = outcomes
            .iter()
            .flat_map(|outcome| self.instruments.rows(outcome))
            .collect();
        let file_format = self.file.is_some().then_some(flags.benchmark_out_format);
        let has_json = flags.benchmark_format == Format::Json || file_format == Some(Format::Json);
        if has_json || self.instruments.writes_page() {
            self.context.subject.modules = source.hashed_files();
        }
        let saved = self.file.take().map_or(Ok(()), |file| {
            let rows = select(&rows, flags.benchmark_report_aggregates_only);
            let format = flags.benchmark_out_format;
            file.write(|out| write_report(out, format, &self.plain_table, &self.context, &rows))
        });
        let files = self.instruments.write_files(&self.context, outcomes);
        let (rows, mut stdout) = (self.displayed(&rows), BufWriter::new(io::stdout().lock()));
        let shown = self.shown.and_then(|()| match flags.benchmark_format {
            Format::Json => write_json(&mut stdout, &self.context, &rows),
            Format::Csv => write_csv(&mut stdout, &rows),
            _ => Ok(()),
        });
        saved?;
        files?;
        shown.context("cannot write the report to stdout")
    }
}

fn select(rows: &[Row], only_aggregates: bool) -> Vec<Row> {
    if only_aggregates {
        aggregates_only(rows)
    } else {
        rows.to_vec()
    }
}

impl Observer for Reporter<'_> {
    fn progress(&mut self, progress: &Progress<'_>) {
        let Progress {
            benchmark,
            phase,
            repetition,
            repetitions,
            iterations,
            ..
        } = progress;
        let name = super::stem(benchmark);
        self.instruments.start_pass(progress);
        self.progress.draw(format_args!(
            "[{}/{repetitions}] {phase}, {iterations} iterations: {name}",
            repetition + 1
        ));
    }

    fn finished(&mut self, outcome: &Outcome) {
        self.progress.erase();
        let rows = self.instruments.rows(outcome);
        if self.flags.benchmark_format == Format::Console && self.shown.is_ok() {
            let rows = self.displayed(&rows);
            self.shown = self.console.write_rows(&mut io::stdout().lock(), &rows);
        }
        for warning in &outcome.warnings {
            if warning.is_advice() {
                terminal::note(warning)
            } else {
                terminal::warning(warning)
            }
        }
        gap_note(&rows).iter().for_each(terminal::note);
        if let Some(error) = &outcome.error {
            terminal::error(format_args!("{}: {error}", outcome.name));
        }
    }

    fn watches_batches(&self) -> bool {
        self.instruments.watches_batches()
    }

    fn before_batch(&mut self) {
        self.instruments.before_batch();
    }

    fn after_batch(&mut self) {
        self.instruments.after_batch();
    }
}
