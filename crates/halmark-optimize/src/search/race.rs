//! Whole builds, which alone can become the best.

use super::{Budget, Built, Search, Step};
use crate::build::Build;
use crate::store::Tried;
use crate::{Error, Report, Result, Trial, parallel};
use halmark_compile::{Compiled, ErrorKind};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// A build may take this long, or so many times as long as the others took.
const LEAST_BUILD_LIMIT: Duration = Duration::from_secs(300);
const BUILD_LIMIT_RATIO: u32 = 10;
/// A candidate may be silent for this long, and for so many calls of the plain build.
const LEAST_PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_IN_CALLS: f64 = 30.0;
/// A race has as many samples as fill about this time, within these bounds.
const SAMPLING_NS: f64 = 0.5e9;
const SAMPLES: (u32, u32) = (3, 9);
/// A build that takes less than this share of the time did not win by luck.
const CLEAR_WIN: f64 = 0.5;

impl Search<'_> {
    pub(super) fn time_plain(&mut self) -> Result<()> {
        let watch = |line: &str| {
            self.show(line);
            !self.is_cancelled()
        };
        let module = self.keep(&self.setting.build(&Build::default(), None, &watch)?)?;
        self.plain.module = module.clone();
        let trial = Trial {
            modules: vec![module],
            ..self.trial()
        };
        let report = self.measure(trial, "timing the plain build");
        self.plain.timing = match report.and_then(|mut it| it.verdicts.remove(0)) {
            Ok(timing) => timing,
            Err(_) if self.is_cancelled() => return Err(Error::Cancelled),
            Err(reason) => {
                return Err(Error::Plain(format!(
                    "the plain build cannot be tuned: {reason}"
                )));
            }
        };
        self.best = self.plain.clone();
        self.verify_time += self.start.elapsed();
        Ok(())
    }

    /// Compiles `builds` side by side, and times them in turns with the best. One that is faster
    /// and right takes its place. An interrupt leaves some without a result.
    pub(super) fn race(&mut self, builds: &[Build]) -> Vec<Tried<String>> {
        let (start, setting, tracks, cancel) =
            (Instant::now(), self.setting, &self.tracks, self.cancel);
        let mut limit = LEAST_BUILD_LIMIT.max(self.verify_time * BUILD_LIMIT_RATIO);
        if let Budget::Time(budget) = self.options.budget {
            limit = limit.min(budget.max(3 * self.verify_time).max(LEAST_PATIENCE));
        }
        // The stored build has compiled before, and a rejection now would drop it from the store.
        let known = &self.record.build;
        let compile = |build: &Build| {
            let dump = tracks
                .iter()
                .find(|it| it.base.flags == build.flags)
                .map(|it| &it.dump);
            setting.build(build, dump, &|_| {
                !cancel.load(Ordering::Relaxed) && (build == known || start.elapsed() < limit)
            })
        };
        let names = Vec::from_iter(builds.iter().map(Build::name)).join("; ");
        let compiled = parallel::map(builds, compile, || {
            self.show(&format!("compiling: {names}"))
        });
        let (mut rivals, mut same, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (build, compiled) in builds.iter().zip(compiled) {
            match compiled.and_then(|it| Ok(self.keep(&it)?)) {
                // Flags for convolutions change nothing in a model that has none, and timing one
                // module against itself could only find noise.
                Ok(module) if is_same(&module, &self.plain.module) => same.push(Tried {
                    candidate: build.name(),
                    share: Ok(1.0),
                    is_exact: true,
                    is_disturbed: false,
                }),
                Ok(module) => rivals.push(Built {
                    build: build.clone(),
                    module,
                    ..Built::default()
                }),
                Err(error) if error.kind() == ErrorKind::Cancelled => {
                    failures.push((
                        build,
                        format!("it did not compile within {} s", limit.as_secs()),
                    ));
                }
                Err(error) => failures.push((build, error.to_string().lines().take(1).collect())),
            }
        }
        let mut tried = self.time(rivals, &format!("timing: {names}"));
        tried.extend(same);
        if !self.is_cancelled() {
            tried.extend(
                failures
                    .into_iter()
                    .map(|(build, reason)| self.rejected(build, reason)),
            );
        }
        self.verify_time = self.verify_time.max(start.elapsed());
        tried
    }

    fn time(&mut self, rivals: Vec<Built>, activity: &str) -> Vec<Tried<String>> {
        if rivals.is_empty() {
            return Vec::new();
        }
        let modules = [&self.best]
            .into_iter()
            .chain(&rivals)
            .map(|it| it.module.clone());
        let report = self.measure(
            Trial {
                modules: modules.collect(),
                ..self.trial()
            },
            activity,
        );
        let (rival_ns, report) = match report.and_then(|it| Ok((it.verdicts[0].clone()?.ns, it))) {
            Ok(timed) => timed,
            Err(_) if self.is_cancelled() => return Vec::new(),
            Err(reason) => {
                return Vec::from_iter(
                    rivals
                        .iter()
                        .map(|it| self.rejected(&it.build, reason.clone())),
                );
            }
        };
        if self.best.build == self.plain.build {
            (self.plain.timing.ns, self.best.timing.ns) = (rival_ns, rival_ns);
        }
        let (mut tried, rival_share) = (Vec::new(), self.best.timing.ns / self.plain.timing.ns);
        for (index, mut built) in (1..).zip(rivals) {
            built.timing = match &report.verdicts[index] {
                Ok(timing) => *timing,
                Err(reason) => {
                    tried.push(self.rejected(&built.build, reason.clone()));
                    continue;
                }
            };
            let (name, time_ns, is_kept) = (
                built.build.name(),
                built.timing.ns,
                report.winner == Some(index),
            );
            tried.push(Tried {
                candidate: name.clone(),
                share: Ok(rival_share * time_ns / rival_ns),
                is_exact: built.timing.error == 0.0,
                is_disturbed: report.is_disturbed,
            });
            self.result.steps.push(Step {
                name,
                time_ns,
                rival_ns,
                is_kept,
            });
            if is_kept {
                self.best = built;
            }
        }
        tried
    }

    /// Times the best build beside the plain one, unless it has already beaten that directly and
    /// clearly.
    pub(super) fn confirm(&mut self) {
        let wins = self.result.steps.iter().filter(|it| it.is_kept).count();
        if wins == 0 || wins == 1 && self.best.timing.ns < CLEAR_WIN * self.plain.timing.ns {
            return;
        }
        let modules = vec![self.plain.module.clone(), self.best.module.clone()];
        if let Ok(report) = self.measure(
            Trial {
                modules,
                ..self.trial()
            },
            "timing the best beside the plain build",
        ) && let [Ok(plain), best] = &report.verdicts[..]
        {
            self.plain.timing = *plain;
            match best {
                Ok(best) if report.winner == Some(1) => self.best.timing = *best,
                _ => self.best = self.plain.clone(),
            }
        }
    }

    fn rejected(&mut self, build: &Build, reason: String) -> Tried<String> {
        self.result.rejected.push((build.name(), reason.clone()));
        Tried {
            candidate: build.name(),
            share: Err(reason),
            is_exact: false,
            is_disturbed: false,
        }
    }

    pub(super) fn trial(&self) -> Trial {
        Trial {
            reference: self.plain.module.clone(),
            samples: ((SAMPLING_NS / self.best.timing.ns) as u32).clamp(SAMPLES.0, SAMPLES.1),
            max_error: self.options.max_error,
            ..Trial::default()
        }
    }

    /// Runs `trial` until no candidate ends its process.
    pub(super) fn measure(&mut self, mut trial: Trial, activity: &str) -> Result<Report, String> {
        let calls = Duration::from_secs_f64(PATIENCE_IN_CALLS * self.plain.timing.ns / 1e9);
        // The plain build is the user's own, and may take any time.
        let patience = if calls.is_zero() {
            Duration::MAX
        } else {
            LEAST_PATIENCE + calls
        };
        loop {
            let watch = |_: &str| {
                self.show(activity);
                !self.is_cancelled()
            };
            let lost = match self.lab.run(&trial, self.scratch.path(), patience, &watch) {
                Ok(report) => {
                    self.result.is_disturbed |= report.is_disturbed;
                    return Ok(report);
                }
                Err(lost) => lost,
            };
            match lost
                .candidate
                .filter(|it| !self.is_cancelled() && !trial.lost.contains_key(it))
            {
                Some(index) => drop(trial.lost.insert(index, lost.reason)),
                None => return Err(lost.reason),
            }
        }
    }

    pub(super) fn keep(&self, compiled: &Compiled) -> std::io::Result<PathBuf> {
        let kept = self
            .scratch
            .path()
            .join(compiled.module.file_name().unwrap_or_default());
        if !kept.exists() {
            fs::hard_link(&compiled.module, &kept)
                .or_else(|_| fs::copy(&compiled.module, &kept).map(drop))?;
        }
        Ok(kept)
    }
}

pub(super) fn is_same(module: &Path, other: &Path) -> bool {
    let lengths = [module, other].map(|it| fs::metadata(it).ok().map(|it| it.len()));
    lengths[0] == lengths[1] && fs::read(module).ok() == fs::read(other).ok()
}
