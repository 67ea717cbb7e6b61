//! Two modules in interleaved pairs, or two reports, with the rules that keep that fair.

use crate::error::field;
use crate::loader::{Loader, only_function};
use crate::{Call, Devices, Engine, Error, Event, Output, Result, Tolerances};
use halmark_compare::{
    Comparison, Contender, Options, Outputs, Report, Verdict, compare_programs, compare_reports,
};
use halmark_file::OutputFile;
use halmark_hal::{Device, DeviceKind};
use halmark_host::{Workload, describe_device};
use halmark_html::ComparedRow;
use halmark_report::Context;
use halmark_runner::parse_duration;
use halmark_tune::cache::Lookup;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

const ROLES: [&str; 2] = ["the baseline", "the candidate"];

/// The job of `halmark compare`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CompareJob {
    /// The module before the change, or its JSON report.
    pub baseline: PathBuf,
    /// The module after the change, or its JSON report.
    pub candidate: PathBuf,
    /// What to call in both.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
    /// The change that matters, such as `2%` or `0.02`.
    pub threshold: Option<String>,
    /// How long to measure if the verdict is not settled sooner, such as `10s`.
    pub budget: Option<String>,
    /// The iterations in a batch.
    pub batch_size: Option<u32>,
    /// The timelines that share an asynchronous batch.
    pub batch_concurrency: Option<u32>,
    /// The calls in a sample, and so after each setup.
    pub sample_calls: Option<NonZeroU32>,
    /// How close the two sides' outputs must be to agree.
    pub tolerance: Tolerances,
    /// Where to write the comparison as one HTML page.
    pub report: Option<PathBuf>,
    /// What [`Self::fails`] looks for. With nothing here, it is a slowdown.
    pub fail_on: Vec<FailOn>,
    /// What the baseline has in place of `call` and `devices`.
    pub baseline_side: Option<Side>,
    /// What the candidate has in place of them.
    pub candidate_side: Option<Side>,
}

/// One side's own settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Side {
    /// What to call.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
}

/// A finding that can fail a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailOn {
    /// An end-to-end verdict of `slower`.
    Slower,
    /// An end-to-end verdict of `unclear`.
    Unclear,
    /// Outputs that differ.
    Outputs,
}

impl CompareJob {
    /// Whether `comparison` has a finding that `fail_on` names.
    pub fn fails(&self, comparison: &Comparison) -> bool {
        let is_found = |finding: &FailOn| match finding {
            FailOn::Slower => comparison.is_regression(),
            FailOn::Unclear => {
                (comparison.rows.iter()).any(|it| !it.is_kernel && it.verdict == Verdict::Unclear)
            }
            FailOn::Outputs => matches!(comparison.outputs, Outputs::Different(_)),
        };
        match &self.fail_on[..] {
            [] => is_found(&FailOn::Slower),
            findings => findings.iter().any(is_found),
        }
    }

    pub(crate) fn sides(&self) -> [(&Call, &Devices); 2] {
        let sides = [&self.baseline_side, &self.candidate_side];
        sides.map(|it| {
            it.as_ref()
                .map_or((&self.call, &self.devices), |it| (&it.call, &it.devices))
        })
    }

    pub(crate) fn options(&self) -> Result<Options> {
        if self.paths().iter().any(|path| path.as_os_str().is_empty()) {
            return Err(Error::invalid(
                "name a file with each of --baseline and --candidate",
            ));
        }
        each(|side| self.sides()[side].1.options())?;
        if self.sides().iter().any(|it| it.1.via != self.devices.via) {
            return Err(Error::invalid(
                "both sides run on one machine, so they need the same `via`",
            ));
        }
        let mut options = Options::default();
        options.threshold =
            field("threshold", &self.threshold, threshold)?.unwrap_or(options.threshold);
        options.budget = field("budget", &self.budget, budget)?.unwrap_or(options.budget);
        options.sample_calls = self.sample_calls.map(|it| it.get().into());
        options.seed = self.call.seed;
        options.batch_size = self.batch_size.unwrap_or(1);
        options.batch_concurrency = self.batch_concurrency.unwrap_or(1);
        options.tolerance = self.tolerance.get()?;
        Ok(options)
    }

    pub(crate) fn paths(&self) -> [&PathBuf; 2] {
        [&self.baseline, &self.candidate]
    }
}

pub(crate) fn threshold(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let share = number.trim().parse().ok().map(|it: f64| it / scale);
    (share.filter(|it| (0.0..1.0).contains(it)))
        .ok_or("write a share from 0 to below 100%, such as 2% or 0.02")
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    (parse_duration(text).ok().filter(|it| !it.is_zero()))
        .ok_or("write a time above zero, such as 10s or 500ms")
}

impl Engine<'_> {
    /// Tells whether the candidate is faster or slower, and in which kernels. A slowdown is no
    /// error: ask [`CompareJob::fails`].
    pub fn compare(&self, job: &CompareJob) -> Result<Comparison> {
        let options = job.options()?;
        let page = job.report.as_ref().map(OutputFile::open).transpose()?;
        let (comparison, context) = match job.paths().map(|it| is_report(it)) {
            [false, false] => self
                .compare_modules(job, &options)
                .map(|(it, context)| (it, Some(context)))?,
            [true, true] if job.baseline_side.is_some() || job.candidate_side.is_some() => {
                return Err(Error::invalid(
                    "--baseline_flag and --candidate_flag are for modules; a report has been measured already",
                ));
            }
            [true, true] => {
                let (baseline, candidate) = (read(&job.baseline)?, read(&job.candidate)?);
                (compare_reports(&baseline, &candidate, &options)?, None)
            }
            _ => {
                return Err(Error::invalid(
                    "--baseline and --candidate must be two modules or two JSON reports, not one of each",
                ));
            }
        };
        if let Some(share) = comparison.lost_share {
            self.warn(format_args!(
                "the machine stayed busy, and other work took {:.0}% of the time, so the least disturbed rounds \
                 were used and the intervals are wider; stop other programs and compare again", 100.0 * share));
        }
        if job.fail_on.contains(&FailOn::Outputs) && comparison.outputs == Outputs::NotCompared {
            self.warn("no outputs could be compared, so --fail_on=outputs checks nothing");
        }
        let written = page.map_or(Ok(()), |page| {
            let mut shown = for_page(job, &comparison);
            shown.context = context;
            Ok(page.write(|out| halmark_html::write_comparison(out, &shown))?)
        });
        let steps = [written, self.check_cancelled()];
        self.conclude(comparison, |it| Some(Output::Compare(it)), steps)
    }

    fn compare_modules(
        &self,
        job: &CompareJob,
        options: &Options,
    ) -> Result<(Comparison, Context)> {
        let [(old, old_devices), (new, new_devices)] = job.sides();
        let calls = [old, new];
        let first = Loader::new(self, old, old_devices)?;
        let second = first.beside(new, new_devices)?;
        let mut loaders = [first, second];
        let mut sources = each(|side| loaders[side].open(std::slice::from_ref(job.paths()[side])))?;
        let mut workloads = each(|side| only_function(loaders[side].workloads(&sources[side])?))?;
        // Any edit of a shader misses the cache, and the lost tuning would pass for the edit's effect.
        let is_asked_for = (old.tuning, &old.tuning_cache, &old.overrides, &old.define)
            != (new.tuning, &new.tuning_cache, &new.overrides, &new.define);
        if is_asked_for || tuned_kernels(&workloads[0]) == tuned_kernels(&workloads[1]) {
            workloads.iter().for_each(|it| loaders[0].tell_tuning(it));
        } else {
            self.warn(
                "some kernel is tuned on one side only, so both run untuned; run `halmark tune` on \
                 both to compare their best",
            );
            for (side, loader) in loaders.iter_mut().enumerate().filter(|(side, _)| {
                workloads[*side]
                    .model()
                    .is_some_and(|it| it.tuning.is_some())
            }) {
                loader.is_tuned = false;
                sources[side] = loader.open(std::slice::from_ref(job.paths()[side]))?;
            }
            workloads =
                each(|side| only_function(sources[side].workloads(&loaders[side].request)?))?;
        }
        let benchmarks = each(|side| {
            let workload = &workloads[side];
            loaders[side].ready(workload, &workload.benchmarks()[0])
        })?;
        let devices = each(|side| loaders[side].devices(&sources[side]))?;

        let mut context = Context::from_host();
        for info in Device::distinct(&devices.concat())
            .into_iter()
            .map(Device::info)
        {
            context.subject.devices.push(describe_device(info));
            if info.kind == DeviceKind::SoftwareGpu {
                let name = &info.name;
                self.note(format_args!(
                    "{name} is a software GPU, whose times say little about a real one"
                ));
            }
        }
        let load_options = each(|side| self.load_options(&sources[side], &calls[side].parameters))?;
        // A comparison keeps only the words of a failure to load.
        let load_failure = Cell::new(None);
        let load = |side: usize| {
            // Fresh handles have empty pools, so no round inherits the last one's buffers.
            let fresh = devices[side]
                .iter()
                .map(|it| Device::new(it.backend().clone()));
            let loaded = loaders[side].load(
                &workloads[side],
                &Vec::from_iter(fresh),
                &load_options[side],
            );
            loaded.inspect_err(|error| load_failure.set(Some(error.kind())))
        };
        // MLIR's layers may be lines, whose numbers mean nothing in another file.
        let is_onnx = |path: &&PathBuf| {
            path.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("onnx"))
        };
        let names_agree = job.baseline == job.candidate || job.paths().iter().all(is_onnx);
        let contender = |side: usize, benchmark| {
            let contender = Contender::new(benchmark, move || load(side));
            match workloads[side].model().filter(|_| names_agree) {
                Some(model) => contender.with_layers(model.layers.clone()),
                None => contender,
            }
        };
        let [baseline, candidate] = benchmarks;
        self.tell(Event::Started);
        let compared = compare_programs(
            contender(0, baseline),
            contender(1, candidate),
            options,
            self.cancel,
            &mut |rounds| self.progress(format_args!("comparing: round {}", rounds + 1)),
        );
        match (compared, load_failure.get()) {
            (Err(error), Some(kind)) => Err(Error::new(kind, error)),
            (compared, _) => Ok((compared?, context)),
        }
    }
}

/// Takes a step for the baseline and then for the candidate. An error says whose it is.
fn each<T>(mut step: impl FnMut(usize) -> Result<T>) -> Result<[T; 2]> {
    let mut on = |side| step(side).map_err(|error| error.within(ROLES[side]));
    Ok([on(0)?, on(1)?])
}

fn tuned_kernels(workload: &Workload) -> BTreeSet<&str> {
    let hits = workload
        .tuning()
        .iter()
        .filter(|(_, lookup)| matches!(lookup, Lookup::Hit(_)));
    let model = workload.model().filter(|it| it.tuning.is_some());
    let kernels = hits.map(|(kernel, _)| kernel.as_str());
    kernels.chain(model.map(|_| "the model")).collect()
}

fn for_page(job: &CompareJob, comparison: &Comparison) -> halmark_html::Comparison {
    let [baseline, candidate] = job.paths().map(|it| it.to_string_lossy());
    let mut page = halmark_html::Comparison::new(baseline, candidate, comparison.threshold);
    page.summary = comparison.summary();
    for row in &comparison.rows {
        let mut shown = ComparedRow::new(row.label(), row.verdict.as_str());
        shown.baseline_ns = Some(row.baseline_ns);
        shown.candidate_ns = Some(row.candidate_ns());
        shown.ratio = Some(row.ratio);
        shown.interval = row.interval;
        page.rows.push(shown);
    }
    for added in &comparison.added {
        let mut shown = ComparedRow::new(&added.name, "new");
        shown.candidate_ns = Some(added.time_ns);
        page.rows.push(shown);
    }
    for removed in &comparison.removed {
        let mut shown = ComparedRow::new(&removed.name, "removed");
        shown.baseline_ns = Some(removed.time_ns);
        page.rows.push(shown);
    }
    page
}

/// By its name, or else by its first byte. A pipe is not looked into, since that would consume it.
fn is_report(path: &Path) -> bool {
    let opens_with_brace = || {
        let mut first = [0];
        File::open(path)
            .and_then(|mut file| file.read_exact(&mut first))
            .is_ok()
            && first == *b"{"
    };
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || (path.is_file() && opens_with_brace())
}

fn read(path: &Path) -> Result<Report> {
    let parse = || Result::<_>::Ok(Report::read(File::open(path)?)?);
    parse().map_err(|error| error.within(format_args!("cannot read {}", path.display())))
}
