//! Both times of a module's kernels, measured into the operator database.

use crate::error::{check_counts, field};
use crate::loader::Loader;
use crate::{Call, Devices, Engine, Error, Event, Output, Result, call};
use halmark_db::{Database, Report, Source, UpdateMode, UpdateOptions};
use halmark_record::{Options, Recorder};
use halmark_runner::parse_duration;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The job of `halmark db record`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordJob {
    /// A model, `.vmfb`, shader or manifest. Of several `.vmfb` modules, the last has the functions.
    pub module: Vec<PathBuf>,
    /// What to call.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
    /// The database's folder, which is created if need be.
    pub database_path: PathBuf,
    /// Only these operators. With none, all are recorded.
    pub op: Vec<String>,
    /// Whether only the rows that lack a time take one.
    pub missing_only: bool,
    /// Whether to leave the database as it is, and only report.
    pub dry_run: bool,
    /// The real loop ranges of IREE kernels whose names have a `D`.
    pub loop_ranges: BTreeMap<String, Vec<u64>>,
    /// The least that the in-model times are sampled, such as `4x` or `0.5s`.
    pub benchmark_min_time: Option<String>,
    /// How long to run before sampling.
    pub benchmark_min_warmup_time: Option<String>,
    /// How often to sample for that long.
    pub benchmark_repetitions: Option<usize>,
    /// One share of the sweep's points and functions, such as `2/8`.
    pub shard: Option<String>,
}

impl RecordJob {
    pub(crate) fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        let runner = &mut options.runner;
        let warmup = field(
            "benchmark_min_warmup_time",
            &self.benchmark_min_warmup_time,
            parse_duration,
        )?;
        runner.warmup_time = warmup.unwrap_or_default();
        runner.min_time =
            field("benchmark_min_time", &self.benchmark_min_time, str::parse)?.unwrap_or_default();
        runner.repetitions = self.benchmark_repetitions.unwrap_or(1);
        check_counts(runner)?;
        if crate::shard::parse(&self.shard)?.is_some_and(|it| it.is_merge()) {
            return Err(Error::invalid(
                "recordings are merged with `halmark db merge`",
            ));
        }
        options.loop_ranges.clone_from(&self.loop_ranges);
        options.operators.clone_from(&self.op);
        options.missing_from = self.missing_only.then(|| self.database());
        if self.database_path.as_os_str().is_empty() {
            return Err(Error::invalid(
                "name the database's folder with --database_path",
            ));
        }
        call::check_named(&self.module).map(|()| options)
    }

    fn database(&self) -> Database {
        let database = Database::at(&self.database_path);
        if self.dry_run {
            database.without_recovery()
        } else {
            database
        }
    }
}

impl Engine<'_> {
    /// Measures each kernel alone and in its model, and stores both times in the database.
    pub fn record(&self, job: &RecordJob) -> Result<Report> {
        let options = job.options()?;
        let mut loader = Loader::new(self, &job.call, &job.devices)?;
        let source = loader.open(&job.module)?;
        if !job.loop_ranges.is_empty() && source.is_wgsl() {
            return Err(Error::request(
                "--loop_ranges is for a .vmfb; a WGSL kernel's shapes are those of its buffers",
            ));
        }
        let workloads = loader.workloads(&source)?;
        let devices = loader.devices(&source)?;
        self.tell(Event::Started);
        let mut recorder = Recorder::new(&devices, options)?.with_cancellation(self.cancel);
        let (database, mut update) = (job.database(), UpdateOptions::default());
        update.source = Source::Recorded(recorder.origin().clone());
        update.dry_run = job.dry_run;
        update.mode = if job.missing_only {
            UpdateMode::MissingOnly
        } else {
            UpdateMode::All
        };
        if let Err(refusal) = database.check_source(&update.source) {
            // Earlier releases had a worker for each processor, and their folders go on with those.
            let processors = std::thread::available_parallelism().map_or(1, usize::from);
            let earlier = Source::Recorded(
                recorder
                    .origin()
                    .clone()
                    .with("workers", processors.to_string()),
            );
            let mut job = job.clone();
            if job
                .devices
                .options()?
                .workers
                .or(job.devices.options()?.max_workers)
                .is_some()
                || database.check_source(&earlier).is_err()
            {
                return Err(refusal.into());
            }
            self.note(format_args!(
                "the folder was recorded with {processors} workers, so this recording has as many"
            ));
            job.devices.task_topology_group_count = Some(processors);
            return self.record(&job);
        }
        let load_options = self.load_options(&source, &job.call.parameters)?;

        let _cores = self.reserve(&job.shard, &job.devices)?;
        let (shard, mut places, mut has_share) = (crate::shard::parse(&job.shard)?, 0.., false);
        let recorded = workloads.iter().try_for_each(|workload| {
            let is_own = |_: &_| {
                places
                    .next()
                    .is_some_and(|place| shard.is_none_or(|it| it.has(place)))
            };
            let benchmarks = Vec::from_iter(workload.benchmarks().iter().filter(is_own));
            if benchmarks.is_empty() {
                return Ok(());
            }
            has_share = true;
            loader.tell_tuning(workload);
            let mut program = loader.load(workload, recorder.devices(), &load_options)?;
            benchmarks.into_iter().try_for_each(|benchmark| {
                let benchmark = loader.ready(workload, benchmark)?;
                let name = &benchmark.function().name;
                self.progress(format_args!("recording {name} {}", workload.dims()));
                let (database, update, measured) =
                    (job.database(), update.clone(), recorder.measurements());
                *self.rescue.measurements() =
                    Some((database, measured, update)).filter(|it| !it.1.is_empty());
                Ok(match workload.model() {
                    Some(model) => {
                        recorder.record_model(program.as_mut(), &benchmark, &model.layers)
                    }
                    None => recorder.record(program.as_mut(), &benchmark, workload.graph()),
                }?)
            })
        });
        *self.rescue.measurements() = None;
        let (measurements, warnings) = (recorder.measurements(), recorder.warnings());
        // With more shards than points, some rightly have nothing to do.
        if measurements.is_empty() && (has_share || shard.is_none()) {
            recorded?;
            warnings
                .iter()
                .for_each(|it| self.tell(Event::Warning(&halmark_text::inert_lines(it, "\n"))));
            return Err(Error::request(
                "no kernel was recorded, so the database is unchanged",
            ));
        }
        if let Some(interference) = recorder.interference() {
            self.warn(format_args!(
                "other work on the machine took {:.0}% of some samples, even when they were measured \
                 again, so their times are marked as disturbed and replace no clean ones; stop that \
                 work, and record again with --update_mode=missing-only",
                100.0 * interference.share()
            ));
        }
        // The points of a sweep that came before a failure are still worth keeping.
        if recorded.is_ok() {
            update.warnings = warnings
                .iter()
                .flat_map(|it| it.lines())
                .map(Into::into)
                .collect();
        }
        let report = database.update(&measurements, &update).inspect_err(|_| {
            recorded
                .as_ref()
                .err()
                .inspect(|error| self.tell(Event::Error(error)));
        })?;
        self.conclude(report, |it| Some(Output::Record(it)), [recorded])
    }
}

pub(crate) fn to_json(report: &Report) -> serde_json::Value {
    json!({
        "updated": report.updated(),
        "added": report.added(),
        "unchanged": report.unchanged(),
        "disturbed": report.disturbed(),
        "hotspots": report.hotspots(),
        "warnings": report.warnings(),
        "markdown": report.markdown(),
        "saved": Vec::from_iter(report.saved().iter().map(|path| path.to_string_lossy())),
    })
}
