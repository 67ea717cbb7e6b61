//! What a job has finished, for another thread to save if the job's own never returns.

use crate::{BenchmarkJob, Benchmarked, Error, ErrorKind, Output};
use halmark_db::{Database, Measurement, UpdateOptions};
use halmark_file::OutputFile;
use halmark_html::BenchmarkSection;
use halmark_report::{ConsoleOptions, Context, Format, Row, aggregates_only, write_report};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What the job of an [engine](crate::Engine::with_rescue) has finished. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Rescue(Arc<Mutex<Option<Kept>>>, Arc<Mutex<Option<Recorded>>>);

type Recorded = (Database, Vec<Measurement>, UpdateOptions);

#[derive(Debug)]
pub(crate) struct Kept {
    pub(crate) job: BenchmarkJob,
    pub(crate) format: Format,
    pub(crate) table: ConsoleOptions,
    pub(crate) context: Context,
    /// The rows of each benchmark that has any. Until it ends, they are its repetitions.
    pub(crate) finished: Vec<Vec<Row>>,
    /// The name of the benchmark under way, its repetition, and how many it has.
    pub(crate) running: (String, usize, usize),
}

impl Kept {
    /// The rows of the benchmark of this name, and its place among them all.
    pub(crate) fn rows_of(&mut self, name: &str) -> (&mut Vec<Row>, usize) {
        let known = self
            .finished
            .iter()
            .position(|it| it.first().is_some_and(|it| it.run_name == name));
        let place = known.unwrap_or(self.finished.len());
        self.finished
            .resize_with(self.finished.len().max(place + 1), Vec::new);
        (&mut self.finished[place], place)
    }
}

impl Rescue {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Option<Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn measurements(&self) -> MutexGuard<'_, Option<Recorded>> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends a job whose thread has crashed or hangs, after which the process must end. A benchmark's
    /// report and page get the finished rows and an error row with `message`, and so does the error.
    /// A database gets the functions that had been recorded.
    pub fn save(&self, kind: ErrorKind, message: &str) -> Error {
        let mut error = Error::new(kind, message);
        if let Some((database, measurements, options)) = self.measurements().take()
            && let Err(lost) = database.update(&measurements, &options)
        {
            return Error::new(kind, format_args!("{message}\n{lost}"));
        }
        let Some(mut kept) = self.lock().take() else {
            return error;
        };
        let (name, repetition, repetitions) = kept.running.clone();
        let (own, place) = kept.rows_of(&name);
        own.push(Row::error(name, repetition, repetitions, message).with_family_index(place));
        let (reporting, context, mut rows) =
            (&kept.job.reporting, kept.context, kept.finished.concat());
        if reporting.benchmark_report_aggregates_only {
            rows = aggregates_only(&rows);
        }
        let section = |rows: Vec<Row>| {
            Some(BenchmarkSection::new(
                crate::benchmark::stem(&rows.first()?.run_name.clone()),
                rows,
            ))
        };
        let sections = Vec::from_iter(kept.finished.into_iter().filter_map(section));
        let written = [
            (reporting.benchmark_out.as_ref()).map(|it| {
                OutputFile::open(it)?
                    .write(|out| write_report(out, kept.format, &kept.table, &context, &rows))
            }),
            (kept.job.diagnostics.report.as_ref()).map(|it| {
                OutputFile::open(it)?
                    .write(|out| halmark_html::write_benchmark(out, &context, &sections))
            }),
        ];
        if let Some(lost) = written.into_iter().flatten().find_map(Result::err) {
            error = Error::new(kind, format_args!("{message}\n{lost}"));
        }
        error.partial = Some(Box::new(Output::Benchmark(Benchmarked {
            context,
            rows,
            ..Benchmarked::default()
        })));
        error
    }
}
