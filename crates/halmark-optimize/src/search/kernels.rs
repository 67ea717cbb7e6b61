//! Rounds of edited kernels, on the sets of flags that hold most hope.

use super::Search;
use super::race::is_same;
use crate::build::{Build, flag};
use crate::kernel::{Machine, batch};
use crate::options::Options as FlagSet;
use crate::track::{Candidate, History, Track};
use crate::trial::WRONG;
use crate::{Error, Result, Trial, parallel};
use halmark_compile::{Compiler, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Starting the compiler costs as much as a few kernels.
const BATCH: usize = 6;
const BATCHES_PER_CORE: usize = 2;
const MOST_IN_ROUND: usize = 96;
const LIMIT_PER_CANDIDATE: Duration = Duration::from_secs(10);
const BATCH_MEMORY: u64 = 4 << 30;
/// The search ends when the gain that it still expects is below this share of the best time.
const LEAST_HOPE: f64 = 0.01;
/// Edits are built into a whole model when they promise this share of the best time, and at the
/// end when they come this close to it.
const CHECKPOINT: f64 = 0.85;
const LAST_CHECK: f64 = 1.02;
/// No further set of flags gets its kernels tuned after this share of the budget.
const OPENING_SHARE: f64 = 0.6;

impl Search<'_> {
    /// Tries edits of kernels. Returns `true` if more time would gain nothing.
    pub(super) fn tune_kernels(&mut self, sets: &[FlagSet]) -> Result<bool> {
        let Some(machine) = self.options.machine else {
            return Ok(true);
        };
        let (mut round_time, mut is_whole) = (Duration::ZERO, true);
        let is_finished = loop {
            let share_of = |set: &FlagSet| {
                let tried = self
                    .record
                    .options
                    .iter()
                    .find(|it| it.candidate == set.name);
                tried.map_or(set.flags.is_empty().then_some(1.0), |it| {
                    it.share.clone().ok()
                })
            };
            let unopened = sets
                .iter()
                .filter(|it| it.suits_kernels && !self.opened.contains(&it.name));
            let unopened = unopened.filter_map(|it| Some((it, share_of(it)?)));
            let unopened = unopened.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
            let hopeful = self.most_hopeful();
            let is_surveyed = self.tracks.iter().all(|it| it.is_surveyed(self.history()));
            let share = if hopeful.is_some() {
                OPENING_SHARE
            } else {
                1.0
            };
            // Time is kept back to verify what is found.
            let count = self.room(1.0, round_time + self.verify_time.mul_f64(1.5));
            match (unopened, hopeful) {
                (None, None) => break true,
                _ if count == 0 => break false,
                (Some(set), _)
                    if hopeful.is_none()
                        || is_surveyed && self.room(share, self.verify_time) > 0 =>
                {
                    if let Err(error) = self.open(set, machine)
                        && !self.is_cancelled()
                    {
                        self.lab.note(&format!(
                            "the kernels of `{}` are skipped: {error}",
                            set.name
                        ));
                        is_whole = false;
                    }
                }
                (_, None) => break false,
                (_, Some(index)) => {
                    let start = Instant::now();
                    if !self.round(index, count)? {
                        break false;
                    }
                    round_time = start.elapsed();
                    if self.tracks[index].is_surveyed(self.history()) {
                        self.verify(index, CHECKPOINT);
                    }
                    self.save()?;
                }
            }
        };
        let mut order = Vec::from_iter(0..self.tracks.len());
        order.sort_by(|&a, &b| {
            self.tracks[a]
                .predicted_ns()
                .total_cmp(&self.tracks[b].predicted_ns())
        });
        for (rank, index) in order.into_iter().enumerate() {
            if rank == 0 || self.room(1.0, self.verify_time) > 0 {
                self.verify(index, LAST_CHECK);
            }
        }
        // A failed check can restrict a track to exact edits, which gives it more to try.
        Ok(is_finished && is_whole && self.most_hopeful().is_none() && !self.is_cancelled())
    }

    fn history(&self) -> &History {
        &self.store.records.kernels
    }

    fn most_hopeful(&self) -> Option<usize> {
        let predicted = self.tracks.iter().map(Track::predicted_ns);
        let best_ns = predicted.fold(self.best.timing.ns, f64::min);
        if let Some(shard) = self.options.shard {
            // What the other shards will find is unknown, so each goes by its own kernels.
            let least_ns = LEAST_HOPE * best_ns / shard.count() as f64;
            let hopes = self
                .tracks
                .iter()
                .map(|it| it.own_hope_ns(self.history()))
                .enumerate();
            let hopes = hopes.filter(|&(index, ns)| {
                ns > least_ns && self.tracks[index].hoped_ns(self.history()) < best_ns
            });
            return hopes.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
        }
        let hopes = self
            .tracks
            .iter()
            .map(|it| it.hoped_ns(self.history()))
            .enumerate();
        let hopes = hopes.filter(|(_, ns)| *ns < (1.0 - LEAST_HOPE) * best_ns);
        hopes.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    fn open(&mut self, set: &FlagSet, machine: Machine) -> Result<()> {
        self.opened.push(set.name);
        let (base, folder) = (Build::of(set), self.scratch.path().join(set.name));
        let watch = |_: &str| {
            self.show(&format!("reading the kernels: {}", set.name));
            !self.is_cancelled()
        };
        let module = self.keep(&self.setting.build(&base, None, &watch)?)?;
        if self.tracks.iter().any(|it| is_same(&it.module, &module)) {
            return Ok(());
        }
        std::fs::create_dir(&folder)?;
        let start = Instant::now();
        let dump = self.setting.dump(&base, &folder, &watch)?;
        // The time of a cached build says nothing. A dump is about half of a build, so estimate
        // from that.
        self.verify_time = self.verify_time.max(2 * start.elapsed());
        let surprises = Vec::from_iter(
            dump.refusals
                .iter()
                .filter(|it| !it.starts_with("nothing to tune")),
        );
        if let [first, ..] = surprises[..] {
            let count = surprises.len();
            self.lab.note(&format!(
                "{count} of the kernels of `{}` are skipped, as {first}",
                set.name
            ));
        }
        let costs = self.lab.costs(&base.flags).map_err(Error::Plain)?;
        self.tracks
            .push(Track::new(base, module, dump, machine, &costs).within(self.options.shard));
        Ok(())
    }

    /// Compiles and times at most `count` new candidates. `false` if that could not be done.
    fn round(&mut self, index: usize, count: usize) -> Result<bool> {
        let count = count
            .min(BATCH * BATCHES_PER_CORE * parallel::cores())
            .min(MOST_IN_ROUND);
        let [winners, newcomers] = self.tracks[index].propose(count, &self.store.records.kernels);
        let candidates = [&winners[..], &newcomers].concat();
        if candidates.is_empty() {
            return Ok(true);
        }
        let (track, cancel) = (&self.tracks[index], self.cancel);
        let compiler = self
            .setting
            .compiler
            .clone()
            .with_memory_limit(BATCH_MEMORY);
        let (flags, folder) = (self.setting.target(&track.base), self.scratch.path());
        let batches = Batches {
            compiler,
            flags: flags.flags(),
            folder,
            track,
            cancel,
        };
        let size = BATCH.min(candidates.len().div_ceil(parallel::cores()));
        let activity = format!("{} kernels of {}", candidates.len(), track.base.name());
        let tick = || self.show(&format!("compiling {activity}"));
        let compiled = parallel::map(
            &Vec::from_iter(candidates.chunks(size)),
            |it| batches.compile(it),
            tick,
        );
        let compiled: Vec<_> = compiled.into_iter().collect::<std::io::Result<_>>()?;
        if self.is_cancelled() {
            return Ok(false);
        }
        let mut rejected = Vec::new();
        for (candidate, place) in candidates.into_iter().zip(compiled.into_iter().flatten()) {
            match place {
                Ok(place) => self.tracks[index].add_built(candidate, place),
                Err(reason) => rejected.push((candidate, reason)),
            }
        }
        let track = &self.tracks[index];
        let field = track.field(&newcomers, self.history());
        let trial = Trial {
            reference: track.module.clone(),
            kernels: field.0.clone(),
            ..self.trial()
        };
        let report = match self.measure(trial, &format!("timing {activity}")) {
            Ok(report) => report,
            Err(_) if self.is_cancelled() => return Ok(false),
            Err(reason) => {
                self.lab.note(&format!(
                    "no more kernels are tried, since a trial failed: {reason}"
                ));
                return Ok(false);
            }
        };
        let (track, history) = (&mut self.tracks[index], &mut self.store.records.kernels);
        rejected.extend(track.observe(&field, &report, history));
        self.result.measured += newcomers
            .iter()
            .filter(|new| rejected.iter().all(|it| it.0 != **new))
            .count();
        for (candidate, reason) in rejected {
            self.result
                .rejected
                .push((track.describe(&candidate), reason.clone()));
            track.reject(candidate, reason, history);
        }
        Ok(true)
    }

    /// Races the track's edits as a whole model, if they promise less than `share` of the best time.
    fn verify(&mut self, index: usize, share: f64) {
        let track = &self.tracks[index];
        let build = track.build(self.history());
        let is_new = build.edits != track.verified && build != self.best.build;
        if self.is_cancelled() || !is_new || track.predicted_ns() > share * self.best.timing.ns {
            return;
        }
        let tried = self.race(std::slice::from_ref(&build));
        let track = &mut self.tracks[index];
        track.verified = build.edits;
        let is_wrong =
            |share: &Result<f64, String>| share.as_ref().is_err_and(|it| it.starts_with(WRONG));
        if tried.iter().any(|it| is_wrong(&it.share))
            && !std::mem::replace(&mut track.needs_exact, true)
        {
            self.lab.note(
                "the model magnifies its kernels' rounding errors, so only edits that give the very \
                 same results are kept; --max_error allows the others",
            );
            self.verify(index, f64::INFINITY);
        }
    }
}

struct Batches<'a> {
    compiler: Compiler,
    flags: &'a [String],
    folder: &'a Path,
    track: &'a Track,
    cancel: &'a AtomicBool,
}

impl Batches<'_> {
    /// Each candidate's module and its place in it, or why it has none.
    fn compile(
        &self,
        candidates: &[Candidate],
    ) -> std::io::Result<Vec<Result<(PathBuf, usize), String>>> {
        let texts = Vec::from_iter(
            candidates
                .iter()
                .map(|it| self.track.text(it).unwrap_or_default()),
        );
        let source = tempfile::NamedTempFile::new_in(self.folder)?;
        std::fs::write(&source, batch(&texts))?;
        let module = source.path().with_extension("vmfb");
        let mut arguments = Vec::from_iter(self.flags.iter().map(Into::into));
        arguments.extend([
            source.path().into(),
            "--compile-from=executable-configurations".into(),
            flag("-o=", &module),
        ]);
        let (start, limit) = (
            Instant::now(),
            LIMIT_PER_CANDIDATE * (1 + candidates.len() as u32),
        );
        let watch = |_: &str| !self.cancel.load(Ordering::Relaxed) && start.elapsed() < limit;
        Ok(match self.compiler.invoke(&arguments, &watch) {
            Ok(_) => Vec::from_iter((0..candidates.len()).map(|it| Ok((module.clone(), it)))),
            // One bad candidate fails its whole batch.
            Err(_) if candidates.len() > 1 && !self.cancel.load(Ordering::Relaxed) => {
                let alone = candidates.chunks(1).map(|it| self.compile(it));
                alone.collect::<std::io::Result<Vec<_>>>()?.concat()
            }
            Err(error) => {
                let reason = match error.kind() {
                    ErrorKind::Cancelled => {
                        format!("it did not compile within {} s", limit.as_secs())
                    }
                    _ => format!("it does not compile: {error}"),
                };
                vec![Err(reason); candidates.len()]
            }
        })
    }
}
