//! Runs a job, and puts its events and its result on the terminal.

use crate::commands::serve;
use crate::engine::{engine, execute};
use crate::exit::{Exit, both, usage};
use crate::flags::JobFlags;
use crate::terminal::{self, ProgressLine, print, written};
use crate::watchdog::LastWords;
use anyhow::{Context as _, Result, ensure};
use halmark_job::{Benchmarked, ErrorKind, Event, Job, Output, Row};
use halmark_report::{
    Console, ConsoleOptions, aggregates_only, write_context, write_csv, write_json,
};
use halmark_text::{Width, inert, inert_lines};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Write as _;
use std::io::{self, Write};

/// The width of the reports that have paragraphs, where no terminal sets it.
const PROSE_WIDTH: usize = 100;

/// The form of a result on stdout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Form {
    #[default]
    Console,
    Json,
    Csv,
    Markdown,
}

#[derive(Default)]
pub(crate) struct Screen {
    pub(crate) form: Form,
    /// The look of a benchmark's table.
    pub(crate) table: ConsoleOptions,
    pub(crate) aggregates_only: bool,
    /// Whether an explanation's lists are shown whole.
    pub(crate) shows_all: bool,
    /// Whether results come after their function's name, as in `iree-run-module`.
    pub(crate) names_function: bool,
    console: Option<Console>,
    progress: ProgressLine,
    /// The errors that have been printed.
    told: Vec<String>,
    /// The first failure to print, which must not stop the job or cost its files.
    lost: Option<anyhow::Error>,
}

impl Screen {
    pub(crate) fn new(form: Form) -> Self {
        let mut screen = Self {
            form,
            ..Self::default()
        };
        screen.table.width = terminal::columns();
        screen
    }

    /// How the other side of `--via` is to print.
    fn look(&self) -> Value {
        let table = &self.table;
        let switches = [
            self.aggregates_only,
            self.shows_all,
            self.names_function,
            table.color,
            table.tabular_counters,
            table.readable_units,
            table.sources,
        ];
        json!([self.form, table.width, switches])
    }

    pub(crate) fn with_look(look: &Value) -> Self {
        let (form, width, switches): (Form, _, [bool; 7]) =
            Deserialize::deserialize(look).unwrap_or_default();
        let mut it = Self::new(form);
        it.table.width = width;
        [
            it.aggregates_only,
            it.shows_all,
            it.names_function,
            it.table.color,
            it.table.tabular_counters,
            it.table.readable_units,
            it.table.sources,
        ] = switches;
        it
    }

    pub(crate) fn run(mut self, mut job: Job, flags: &JobFlags) -> Result<()> {
        job.set_via(flags.via.clone(), flags.via_halmark.clone());
        if flags.print_job {
            job.check()?;
            print(&job.to_json()?)
        } else if engine().sends(&job) {
            serve::send(&job, self.look(), |event| self.watch(event))?
        } else {
            self.show_job(job)
        }
    }

    pub(crate) fn show_job(mut self, job: Job) -> Result<()> {
        if matches!(&job, Job::Benchmark(it) if it.watch) && self.form != Form::Console {
            return Err(usage(
                "--watch prints tables; for JSON, pipe --print_job into `halmark job -`",
            ));
        }
        let result = execute(&job, self.last_words(), |event| self.watch(event));
        self.progress.erase();
        let output = result.as_ref().map_or_else(|error| error.partial(), Some);
        let shown = output.map_or(Ok(()), |it| self.show(it));
        let shown = self.lost.take().map_or(shown, Err);
        let ended = match result {
            Ok(output) => return shown.and_then(|()| verdict(&job, &output)),
            // The outputs' own text has the mismatches.
            Err(error)
                if error.kind() == ErrorKind::WrongResult && !matches!(job, Job::Tune(_)) =>
            {
                Exit::Reported.into()
            }
            Err(error) if self.told.contains(&error.to_string()) => Exit::Reported.into(),
            Err(error) => error.into(),
        };
        match job {
            Job::Tune(_) => both(Err(ended), shown),
            _ => both(shown, Err(ended)),
        }
    }

    /// A table has its finished rows already, and lacks only those of the benchmark that failed.
    fn last_words(&self) -> LastWords {
        let (form, aggregates_only, table) = (self.form, self.aggregates_only, self.table.clone());
        Box::new(move |error| {
            if let Some(Output::Benchmark(result)) = error.partial() {
                let mut screen = Self {
                    aggregates_only,
                    console: Some(Console::new(table)),
                    ..Self::new(form)
                };
                let failed = result.rows.iter().rfind(|it| it.error_message().is_some());
                let own = result
                    .rows
                    .iter()
                    .filter(|row| failed.is_some_and(|it| it.run_name == row.run_name));
                screen.watch(Event::Rows(&Vec::from_iter(own.cloned())));
                // The exit status already tells of a failure.
                let _ = screen.show_benchmark(result);
            }
        })
    }

    pub(crate) fn watch(&mut self, event: Event<'_>) {
        if let Event::Progress { text, .. } = event {
            return self.progress.draw(text);
        }
        self.progress.erase();
        let is_live = self.form == Form::Console && self.lost.is_none();
        match event {
            Event::Note(text) => terminal::say_lines(format_args!("note: {text}")),
            Event::Warning(text) => terminal::say_lines(format_args!("warning: {text}")),
            Event::Statistics(text) => terminal::say_lines(text),
            // The outputs' own text has the mismatches.
            Event::Error(error) if error.kind() == ErrorKind::WrongResult => {}
            Event::Error(error) if !self.told.contains(&error.to_string()) => {
                terminal::error(error);
                self.told.push(error.to_string());
            }
            Event::Context {
                context,
                name_width,
                ..
            } => {
                self.table.name_width = name_width;
                self.console = Some(Console::new(self.table.clone()));
                if self.form != Form::Json {
                    // The context is a courtesy, like any other message.
                    let _ = written(|out| write_context(out, context))
                        .map(|it| terminal::say_lines(it.trim_end()));
                }
            }
            Event::Rows(rows) if is_live => {
                let rows = self.displayed(rows);
                let text = self
                    .console
                    .as_mut()
                    .map(|it| written(|out| it.write_rows(out, &rows)));
                self.lost =
                    text.and_then(|it| it.and_then(|it| print(&it)).context(REPORT_LOST).err());
            }
            Event::Tuned(kernel) if is_live => {
                self.lost = print(&kernel.to_console(self.width(usize::MAX))).err()
            }
            Event::Compared(comparison) if is_live => {
                self.lost = print(&comparison.to_console_within(self.width(usize::MAX))).err()
            }
            _ => {}
        }
    }

    fn width(&self, in_a_pipe: usize) -> Width {
        Width(self.table.width.unwrap_or(in_a_pipe))
    }

    fn displayed(&self, rows: &[Row]) -> Vec<Row> {
        if self.aggregates_only {
            aggregates_only(rows)
        } else {
            rows.to_vec()
        }
    }

    fn show(&self, output: &Output) -> Result<()> {
        match (output, self.form) {
            (Output::Benchmark(result), _) => self.show_benchmark(result),
            (_, Form::Json) => print(&output.to_json()),
            (Output::Run(outputs), _) => {
                let heading = self
                    .names_function
                    .then(|| format!("EXEC @{}\n", inert(&outputs.function)));
                print(&(heading.unwrap_or_default() + &outputs.text)).context(RESULTS_LOST)
            }
            (Output::Compare(comparison), Form::Markdown) => print(&comparison.to_markdown()),
            (Output::Compare(comparison), _) => {
                print(&comparison.to_console_within(self.width(usize::MAX)))
            }
            (Output::Explain(explanation), _) => {
                print(&explanation.to_console(self.shows_all, self.width(PROSE_WIDTH)))
            }
            (Output::TuneModel(model), _) => print(&model.to_console(self.width(PROSE_WIDTH))),
            (Output::Record(report), _) => print_report(report),
            _ => Ok(()),
        }
    }

    fn show_benchmark(&self, result: &Benchmarked) -> Result<()> {
        if let Some(names) = &result.listed {
            return print(&String::from_iter(names.iter().map(|it| inert(it) + "\n")));
        }
        let rows = self.displayed(&result.rows);
        let report = written(|out| match self.form {
            Form::Json => write_json(out, &result.context, &rows),
            Form::Csv => write_csv(out, &rows),
            _ => Ok(()),
        });
        let report = report.and_then(|it| print(&it));
        let text = result.outputs.as_ref().map_or("", |it| &it.text);
        // A report for machines must stay the only thing on stdout.
        let outputs = match self.form {
            Form::Console => print(text),
            _ => Ok(io::stderr().write_all(text.as_bytes())?),
        };
        both(report.context(REPORT_LOST), outputs.context(RESULTS_LOST))
    }
}

/// Prints a database's report with its warnings before it and its files after it.
pub(crate) fn print_report(report: &halmark_db::Report) -> Result<()> {
    let mut text = String::new();
    for warning in report.warnings() {
        writeln!(text, "[WARN] {}", inert(warning))?;
    }
    writeln!(text, "{}", inert_lines(report.markdown(), "\n"))?;
    for path in report.saved() {
        writeln!(text, "[REPORT] {}", inert(&path.to_string_lossy()))?;
    }
    print(&text)
}

const REPORT_LOST: &str = "cannot write the report to stdout";
const RESULTS_LOST: &str = "cannot print the results";

/// A job that ended well may still have found what its exit status is there to tell.
pub(crate) fn verdict(job: &Job, output: &Output) -> Result<()> {
    let fails = matches!((job, output), (Job::Compare(job), Output::Compare(it)) if job.fails(it));
    ensure!(!fails, Exit::Regression);
    Ok(())
}
