//! Any job and any result, and their stored forms.

use crate::{
    BenchmarkJob, Benchmarked, Call, CompareJob, Comparison, Devices, Engine, Error, Outputs,
};
use crate::{ExplainJob, Explanation, RecordJob, Result, RunJob, TuneJob, TunedKernel, record};
use halmark_runner::parse_duration;
use halmark_text::{inert, inert_json};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

const VERSION: u64 = 1;
/// Inputs may be spelt out in a job, so it has the same limit as a flagfile.
const MAX_BYTES: u64 = 64 << 20;

/// Any measuring command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is one job at a time")]
pub enum Job {
    /// See [`Engine::benchmark`].
    Benchmark(BenchmarkJob),
    /// See [`Engine::run`].
    Run(RunJob),
    /// See [`Engine::compare`].
    Compare(CompareJob),
    /// See [`Engine::tune`] and [`Engine::tune_model`].
    Tune(TuneJob),
    /// A part of [`Engine::tune_model`] that runs in a process of its own.
    #[doc(hidden)]
    Trial(crate::TrialJob),
    /// See [`Engine::record`].
    Record(RecordJob),
    /// See [`Engine::explain`].
    Explain(ExplainJob),
}

/// The result of the [`Job`] of the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is one result for a job")]
pub enum Output {
    /// The rows.
    Benchmark(Benchmarked),
    /// The function's results.
    Run(Outputs),
    /// The verdicts.
    Compare(Comparison),
    /// Each kernel's ranking.
    Tune(Vec<TunedKernel>),
    /// A model's fastest build.
    TuneModel(crate::TunedModel),
    /// The candidates' times.
    #[doc(hidden)]
    Trial(halmark_optimize::Report),
    /// What became of the database.
    Record(halmark_db::Report),
    /// The time by kernel and by layer, and the advice.
    Explain(Explanation),
}

impl Job {
    /// Reads a stored job of at most 64 MiB, and [checks](Self::check) it. An error names the field.
    pub fn read(reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(malformed(format!(
                "it is larger than the limit of {limit} MiB; keep large inputs in .npy files"
            )));
        }
        let text = halmark_text::decode(&bytes)
            .ok_or_else(|| malformed("it is not text in UTF-8; save it as that"))?;
        let mut fields: Map<String, Value> = serde_json::from_str(&text)
            .map_err(|error| malformed(format!("{error}; --print_job writes one to start from")))?;
        match fields.shift_remove("version").and_then(|it| it.as_u64()) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                return Err(malformed(format!(
                    "its `version` is {newer}, and this halmark reads version {VERSION}; use a newer halmark"
                )));
            }
            _ => return Err(malformed(format!("`version` must be the number {VERSION}"))),
        }
        // A tagged enum would hide the path of a field that is wrong.
        let job = match fields
            .shift_remove("command")
            .as_ref()
            .and_then(Value::as_str)
        {
            Some("benchmark") => Self::Benchmark(from_fields(fields)?),
            Some("run") => Self::Run(from_fields(fields)?),
            Some("compare") => Self::Compare(from_fields(fields)?),
            Some("explain") => Self::Explain(from_fields(fields)?),
            Some("trial") => Self::Trial(from_fields(fields)?),
            Some("tune") => Self::Tune(from_fields(fields)?),
            Some("record") => Self::Record(from_fields(fields)?),
            _ => {
                return Err(malformed(
                    "`command` must be benchmark, run, explain, compare, tune or record",
                ));
            }
        };
        job.check().map(|()| job)
    }

    /// How long one call may run before it counts as hung, and the flag that sets this. It is twice
    /// that flag's time, and at least 5 s. The engine cannot stop a call; see [`Rescue`](crate::Rescue).
    pub fn call_limit(&self) -> Option<(Duration, &'static str)> {
        const LEAST: Duration = Duration::from_secs(5);
        let (text, flag) = match self {
            Self::Benchmark(job) => (&job.measure.benchmark_max_time, "--benchmark_max_time"),
            Self::Compare(job) => (&job.budget, "--budget"),
            _ => return None,
        };
        Some((
            parse_duration(text.as_ref()?)
                .ok()?
                .saturating_mul(2)
                .max(LEAST),
            flag,
        ))
    }

    /// The stored form, which has a version. It fails if a path is not Unicode.
    pub fn to_json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Stored<'a> {
            version: u64,
            #[serde(flatten)]
            job: &'a Job,
        }
        let text = serde_json::to_string_pretty(&Stored {
            version: VERSION,
            job: self,
        });
        let text =
            text.map_err(|error| Error::invalid(format!("cannot write the job: {error}")))?;
        Ok(inert_json(&text) + "\n")
    }

    /// Refuses a job that is wrong whatever the module. It opens no file.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Benchmark(job) if job.watch && job.devices.via.is_some() => Err(Error::invalid(
                "--watch cannot see saves through --via; leave one of them out",
            )),
            Self::Record(job) if job.devices.via.is_some() => Err(Error::invalid(
                "db record takes no --via; record there, and bring the folder here with `halmark db merge`",
            )),
            Self::Benchmark(job) => job.plan().map(drop),
            Self::Run(job) => job.check(),
            Self::Compare(job) => job.options().map(drop),
            Self::Trial(_) => Ok(()),
            Self::Tune(job) if job.is_for_model() => job.model_options().map(drop),
            Self::Tune(job) => job.options().map(drop),
            Self::Explain(job) => job.options().map(drop),
            Self::Record(job) => job.options().map(drop),
        }?;
        self.devices().options().map(drop)
    }

    /// Where it runs.
    pub fn devices(&self) -> &Devices {
        match self {
            Self::Benchmark(job) => &job.devices,
            Self::Run(job) => &job.devices,
            Self::Compare(job) => &job.devices,
            Self::Tune(job) => &job.devices,
            Self::Trial(job) => &job.devices,
            Self::Record(job) => &job.devices,
            Self::Explain(job) => &job.devices,
        }
    }

    /// The modules of each program that it opens by name, and how.
    pub(crate) fn programs(&self) -> Vec<(&[PathBuf], &Call, &Devices)> {
        match self {
            Self::Benchmark(BenchmarkJob {
                module,
                call,
                devices,
                ..
            })
            | Self::Run(RunJob {
                module,
                call,
                devices,
                ..
            })
            | Self::Tune(TuneJob {
                module,
                call,
                devices,
                ..
            })
            | Self::Record(RecordJob {
                module,
                call,
                devices,
                ..
            })
            | Self::Explain(ExplainJob {
                module,
                call,
                devices,
                ..
            }) => vec![(module, call, devices)],
            Self::Compare(job) => {
                let sides = job.paths().into_iter().zip(job.sides());
                Vec::from_iter(
                    sides.map(|(path, side)| (std::slice::from_ref(path), side.0, side.1)),
                )
            }
            Self::Trial(_) => Vec::new(),
        }
    }

    /// Sets [`Devices::via`] and [`Devices::via_halmark`] for the whole job.
    pub fn set_via(&mut self, prefix: Option<String>, halmark: Option<String>) {
        for (_, devices) in self.settings() {
            (devices.via, devices.via_halmark) = (prefix.clone(), halmark.clone());
        }
    }

    /// The job's call and devices, and those of a comparison's sides.
    pub(crate) fn settings(&mut self) -> Vec<(&mut Call, &mut Devices)> {
        match self {
            Self::Benchmark(BenchmarkJob { call, devices, .. })
            | Self::Run(RunJob { call, devices, .. })
            | Self::Tune(TuneJob { call, devices, .. })
            | Self::Trial(crate::TrialJob { call, devices, .. })
            | Self::Record(RecordJob { call, devices, .. })
            | Self::Explain(ExplainJob { call, devices, .. }) => vec![(call, devices)],
            Self::Compare(job) => {
                let sides = job.baseline_side.iter_mut().chain(&mut job.candidate_side);
                sides
                    .map(|it| (&mut it.call, &mut it.devices))
                    .chain([(&mut job.call, &mut job.devices)])
                    .collect()
            }
        }
    }
}

fn from_fields<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(fields))
        .map_err(|error| malformed(format!("`{}`: {}", error.path(), error.inner())))
}

fn malformed(cause: impl AsRef<str>) -> Error {
    Error::invalid(format!("the job is malformed: {}", inert(cause.as_ref())))
}

impl Output {
    /// The JSON document of its command. It ends in a line break.
    pub fn to_json(&self) -> String {
        let document = match self {
            Self::Benchmark(result) => return result.to_json(),
            Self::Compare(comparison) => return comparison.to_json(),
            Self::Run(outputs) => json!({ "outputs": outputs.to_json() }),
            Self::TuneModel(model) => model.to_json(),
            Self::Trial(report) => json!(report),
            Self::Tune(kernels) => {
                json!({ "kernels": Vec::from_iter(kernels.iter().map(TunedKernel::to_json)) })
            }
            Self::Explain(explanation) => return explanation.to_json(),
            Self::Record(report) => record::to_json(report),
        };
        inert_json(&format!("{document:#}\n"))
    }
}

impl Engine<'_> {
    /// Runs any job.
    pub fn execute(&self, job: &Job) -> Result<Output> {
        match job {
            Job::Benchmark(job) => self.benchmark(job).map(Output::Benchmark),
            Job::Run(job) => self.run(job).map(Output::Run),
            Job::Compare(job) => self.compare(job).map(Output::Compare),
            Job::Trial(job) => self.trial(job).map(Output::Trial),
            Job::Tune(job) if job.is_for_model() => self.tune_model(job).map(Output::TuneModel),
            Job::Tune(job) => self.tune(job).map(Output::Tune),
            Job::Explain(job) => self.explain(job).map(Output::Explain),
            Job::Record(job) => self.record(job).map(Output::Record),
        }
    }

    /// Runs any job, also one that has a [`via`](Devices::via), and gives [`Output::to_json`] of its
    /// result. From another machine, notes and warnings reach the watcher at the end.
    pub fn execute_to_json(&self, job: &Job) -> Result<String> {
        match self.sends(job) {
            true => Ok(inert_json(&format!("{:#}\n", self.ask(job)?))),
            false => Ok(self.execute(job)?.to_json()),
        }
    }
}
