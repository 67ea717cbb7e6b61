//! The order of a search, and its budget.

mod kernels;
mod race;

use crate::build::Build;
use crate::kernel::Machine;
use crate::options::{self, Options as FlagSet};
use crate::track::{KernelCost, Track};
use crate::trial::Timing;
use crate::{Error, Report, Result, Setting, Store, Trial, Tuned, recipe};
use halmark_compile::{Scratch, Watch};
use halmark_file::OutputFile;
use halmark_search::Shard;
use halmark_text::duration;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The share of the budget that sets of flags get before the kernels have had theirs.
const OPTIONS_SHARE: f64 = 0.3;

/// How much a search may try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// Sets of flags and edits of kernels, together.
    Candidates(usize),
    /// The search plans to end within this time. Checking its last findings can take it past that.
    Time(Duration),
}

/// How to search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// When to stop, if anything is still worth trying.
    pub budget: Budget,
    /// The processor, if the model runs on one. Otherwise only flags are searched.
    pub machine: Option<Machine>,
    /// Allows flags that lower precision, and outputs that differ by this share of the largest.
    pub max_error: Option<f64>,
    /// Where to write the best module, with its recipe beside it.
    pub output_module: Option<PathBuf>,
    /// How long the plain build took to compile, if the caller has just done that.
    pub plain_build_time: Duration,
    /// Any text that changes with the inputs' sizes and the tolerance. What an earlier search found
    /// under other conditions is tried again.
    pub conditions: String,
    /// Which kernels get new candidates. The merge tries none, and builds the best of those in the store.
    pub shard: Option<Shard>,
}

impl Default for Options {
    fn default() -> Self {
        let budget = Budget::Time(Duration::from_secs(600));
        Self {
            budget,
            machine: None,
            max_error: None,
            output_module: None,
            plain_build_time: Duration::ZERO,
            conditions: String::new(),
            shard: None,
        }
    }
}

/// What a search needs from its caller.
pub trait Lab {
    /// Runs `trial` in another process, which may use `scratch`. It is ended when it has announced
    /// nothing for `patience`, or when `watch` says so.
    fn run(
        &self,
        trial: &Trial,
        scratch: &Path,
        patience: Duration,
        watch: Watch<'_>,
    ) -> Result<Report, Lost>;

    /// What each kernel costs, by its function's name, when the model is compiled with these further
    /// flags. That build has already passed a trial.
    fn costs(&self, flags: &[String]) -> Result<BTreeMap<String, KernelCost>, String>;

    /// Shows a line that replaces the one before.
    fn progress(&self, line: &str);

    /// Tells something worth knowing.
    fn note(&self, text: &str);

    /// Whether the device is out of reach, which ends the search as a cancellation does.
    fn is_lost(&self) -> bool {
        false
    }
}

/// Why a trial gave no report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lost {
    /// The candidate that was announced last.
    pub candidate: Option<usize>,
    /// What became of the process.
    pub reason: String,
}

impl Lost {
    /// A loss for this reason, which is `candidate`'s fault if there is one.
    pub fn new(candidate: Option<usize>, reason: String) -> Self {
        Self { candidate, reason }
    }
}

/// What a search found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Optimized {
    /// The plain build's time.
    pub baseline_ns: f64,
    /// The best build's time, which is never more.
    pub tuned_ns: f64,
    /// What it changes, in words, unless it is the plain build.
    pub changes: Option<String>,
    /// All its flags.
    pub flags: Vec<String>,
    /// The largest difference from the plain build's outputs, as a share of the largest output.
    pub error: f64,
    /// The whole builds that were timed, in order.
    pub steps: Vec<Step>,
    /// The candidates that were timed now.
    pub measured: usize,
    /// Those that earlier searches had tried.
    pub cached: usize,
    /// Each candidate that failed now, and why.
    pub rejected: Vec<(String, String)>,
    /// Whether more time would find nothing.
    pub is_finished: bool,
    /// Whether other work on the machine disturbed the times.
    pub is_disturbed: bool,
    /// The folder that rebuilds the output module.
    pub recipe: Option<PathBuf>,
}

/// A whole build that was timed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// What it changes, in words.
    pub name: String,
    /// Its time.
    pub time_ns: f64,
    /// The time of the best build until then, from the same rounds.
    pub rival_ns: f64,
    /// Whether it became the best.
    pub is_kept: bool,
}

/// A build whose module is in the search's own folder, where the cache cannot drop it.
#[derive(Clone, Default)]
struct Built {
    build: Build,
    module: PathBuf,
    timing: Timing,
}

struct Search<'a> {
    setting: &'a Setting,
    options: &'a Options,
    lab: &'a dyn Lab,
    cancel: &'a AtomicBool,
    store: Store,
    record: Tuned,
    scratch: Scratch,
    start: Instant,
    /// How long it takes to build and race a whole model.
    verify_time: Duration,
    plain: Built,
    best: Built,
    tracks: Vec<Track>,
    /// The sets of flags whose kernels have been looked at.
    opened: Vec<&'static str>,
    result: Optimized,
}

/// Searches until the budget is spent, nothing is left to hope for, or `cancel` is set. In each case
/// the best build that was verified is stored and written.
pub fn optimize(
    setting: &Setting,
    store: Store,
    options: &Options,
    lab: &dyn Lab,
    cancel: &AtomicBool,
) -> Result<Optimized> {
    let unwritten = |error: std::io::Error| Error::File(error.to_string());
    let output = options.output_module.as_ref();
    let file = output
        .map(OutputFile::open)
        .transpose()
        .map_err(unwritten)?;
    let place = output.map(|it| recipe::place(it)).transpose()?;
    let mut search = Search {
        record: store.tuned(setting).cloned().unwrap_or_default(),
        scratch: setting.compiler.scratch()?,
        start: Instant::now(),
        verify_time: options.plain_build_time,
        plain: Built::default(),
        best: Built::default(),
        tracks: Vec::new(),
        opened: Vec::new(),
        result: Optimized::default(),
        setting,
        options,
        lab,
        cancel,
        store,
    };
    search.run()?;
    let Built {
        build,
        module,
        timing,
    } = &search.best;
    if let Some((file, place)) = file.zip(place.as_ref()) {
        let copy = |out: &mut dyn std::io::Write| {
            std::io::copy(&mut std::fs::File::open(module)?, out).map(drop)
        };
        file.write(copy).map_err(unwritten)?;
        lab.progress("writing the recipe");
        let track = search.tracks.iter().find(|it| it.base.flags == build.flags);
        recipe::write(setting, build, track.map(|it| &it.dump), place)?;
    }
    Ok(Optimized {
        baseline_ns: search.record.baseline_ns,
        tuned_ns: search.record.tuned_ns,
        changes: search.record.changes(),
        flags: setting.target(build).flags().into(),
        error: timing.error,
        is_finished: search.record.is_finished,
        recipe: place,
        ..search.result
    })
}

impl Search<'_> {
    fn run(&mut self) -> Result<()> {
        let contents = &self.record.contents;
        let is_retrained = !contents.is_empty() && !contents.contains(&self.setting.content());
        let is_merge = self.options.shard.is_some_and(|it| it.is_merge());
        if is_merge && self.store.tuned(self.setting).is_none() {
            return Err(Error::Plain(
                "the cache holds no shard of this model at these sizes on this kind of device; add the shards' .models.json files with `halmark cache import`".into(),
            ));
        }
        let reached = Vec::from_iter(self.record.options.iter().map(|it| it.candidate.clone()));
        self.forget_doubtful();
        self.result.cached = self.record.options.len() + self.record.build.edits.len();
        self.time_plain()?;
        let known = self.record.build.clone();
        let is_allowed =
            self.record.allowed_error <= self.options.max_error && known.has_known_flags();
        if is_allowed && known != Build::default() {
            self.race(std::slice::from_ref(&known));
            if self.is_cancelled() && self.best.build != known {
                // Saving now would put the plain build in the known one's place.
                return Err(Error::Cancelled);
            }
        }
        let conditions = format!("{} {:?}", self.options.conditions, self.options.max_error);
        let is_known = std::mem::replace(&mut self.record.conditions, conditions)
            == self.record.conditions
            && self.best.build == known;
        if !is_known {
            (self.record.options, self.record.is_finished) = (Vec::new(), false);
        }
        let mut sets = self.sets();
        sets.retain(|it| {
            !is_merge || it.flags.is_empty() || reached.iter().any(|name| name == it.name)
        });
        if let Some(shard) = self.options.shard {
            // A shard needs the time of each set of flags, to decide whose kernels to tune.
            self.try_options(&sets, if shard.is_merge() { 1.0 } else { OPTIONS_SHARE })?;
            self.tune_kernels(&sets)?;
            self.record.is_finished = false;
        } else if is_known && is_retrained {
            self.lab
                .note("this model was tuned before, so it was rebuilt with no new search");
        } else if self.record.is_finished {
            self.lab
                .note("an earlier search ran to its end, so only what failed then is tried again");
            self.try_options(&sets, 1.0)?;
            self.record.is_finished = self.result.measured == 0;
        } else {
            self.try_options(&sets, OPTIONS_SHARE)?;
            // The other sets of flags get the time that the kernels leave.
            let is_finished = self.tune_kernels(&sets)?
                && self.try_options(&sets, 1.0)?
                && self.tune_kernels(&sets)?;
            self.record.is_finished = is_finished && !self.result.is_disturbed;
        }
        self.confirm();
        self.save()
    }

    /// Drops earlier failures and disturbed times, since the machine may have caused them. Each
    /// kernel's best is kept even if disturbed, as it is timed again before it is used.
    fn forget_doubtful(&mut self) {
        self.record.options.retain(|it| !it.is_disturbed);
        for tried in self.store.records.kernels.values_mut() {
            let shares = tried.iter().filter_map(|it| it.share.clone().ok());
            let best = shares.fold(f64::MAX, f64::min);
            tried.retain(|it| it.share.is_ok() && !it.is_disturbed || it.share == Ok(best));
        }
    }

    /// The sets of flags for the device, without those that would replace one of the user's.
    fn sets(&self) -> Vec<FlagSet> {
        let sets = if self.options.machine.is_some() {
            options::CPU
        } else {
            options::GPU
        };
        let lossy = options::LOWER_PRECISION
            .iter()
            .filter(|_| self.options.max_error.is_some());
        let adds = |set: &&FlagSet| {
            let target = self.setting.target(&Build::of(set));
            target.flags().starts_with(self.setting.target.flags())
        };
        sets.iter().chain(lossy).filter(adds).copied().collect()
    }

    /// Races the sets that have no time yet, until `share` of the budget is spent. Those that failed
    /// in an earlier search come last. `true` if none is left.
    fn try_options(&mut self, sets: &[FlagSet], share: f64) -> Result<bool> {
        let known = |set: &FlagSet| {
            self.record
                .options
                .iter()
                .find(|it| it.candidate == set.name)
        };
        let is_due = |set: &&FlagSet| {
            let has_failed_now = self.result.rejected.iter().any(|it| it.0 == set.name);
            !set.flags.is_empty()
                && !has_failed_now
                && known(set).is_none_or(|it| it.share.is_err())
        };
        let mut due = Vec::from_iter(sets.iter().filter(is_due));
        due.sort_by_key(|it| known(it).is_some());
        let mut builds = Vec::from_iter(due.into_iter().map(Build::of));
        while !builds.is_empty() {
            // The first sets of flags may take the whole budget, since they use a short one better
            // than the plain build's kernels would.
            let is_first =
                self.record.options.is_empty() && matches!(self.options.budget, Budget::Time(_));
            let count = self
                .room(if is_first { 1.0 } else { share }, self.verify_time)
                .min(crate::parallel::cores());
            if count == 0 {
                return Ok(false);
            }
            let wave = Vec::from_iter(builds.drain(..count.min(builds.len())));
            for tried in self.race(&wave) {
                self.result.measured += usize::from(tried.share.is_ok());
                self.record
                    .options
                    .retain(|it| it.candidate != tried.candidate);
                self.record.options.push(tried);
            }
            self.save()?;
        }
        Ok(!self.is_cancelled())
    }

    /// How many candidates fit into `share` of the budget, if a batch of any size takes `cost`.
    fn room(&self, share: f64, cost: Duration) -> usize {
        match self.options.budget {
            _ if self.is_cancelled() => 0,
            Budget::Time(limit) if self.start.elapsed() + cost >= limit.mul_f64(share) => 0,
            Budget::Time(_) => usize::MAX,
            Budget::Candidates(limit) => {
                let tried = self.result.measured + self.result.rejected.len();
                ((share * limit as f64).ceil() as usize).saturating_sub(tried)
            }
        }
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed) || self.lab.is_lost()
    }

    fn show(&self, activity: &str) {
        let seconds = self.start.elapsed().as_secs();
        let times = [self.best.timing.ns, self.plain.timing.ns];
        let [best, plain] = times.map(duration);
        let best = if times[0] > 0.0 {
            format!("best {best}, from {plain}; ")
        } else {
            String::new()
        };
        self.lab.progress(&format!(
            "[{}:{:02}] {best}{activity}",
            seconds / 60,
            seconds % 60
        ));
    }

    fn save(&mut self) -> Result<()> {
        let (setting, record) = (self.setting, &mut self.record);
        if record.build != self.best.build {
            record.contents.clear();
        }
        record.contents.insert(setting.content());
        record.model = setting.model.path().to_string_lossy().into();
        record.structure = setting.model.structure().into();
        (record.dims, record.device) = (setting.dims.clone(), setting.device.clone());
        record.build = self.best.build.clone();
        let is_lossy = (options::LOWER_PRECISION.iter()).any(|it| it.name == record.build.options);
        record.allowed_error =
            (is_lossy || self.best.timing.is_loose).then_some(self.best.timing.error);
        (record.baseline_ns, record.tuned_ns) = (self.plain.timing.ns, self.best.timing.ns);
        self.store.save(
            setting,
            record,
            self.tracks.iter().flat_map(Track::keys),
            self.options.shard.is_some(),
        )
    }
}
