//! Running a list of benchmarks.

use crate::clock::SystemClock;
use crate::measurement::Measurement;
use crate::pass::Harness;
use crate::{Benchmark, Clock, Error, ErrorKind, Observer, Options, Outcome, Result, schedule};
use halmark_program::Program;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static NEVER_CANCELLED: AtomicBool = AtomicBool::new(false);

struct Unobserved;

impl Observer for Unobserved {}

/// Runs the benchmarks of one report, which may come from several programs.
pub struct Runner<'a> {
    options: Options,
    clock: &'a dyn Clock,
    cancel: &'a AtomicBool,
    observer: Option<&'a mut dyn Observer>,
    families: Families,
}

impl<'a> Runner<'a> {
    /// A runner, or an error if an option is out of range.
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self {
            options: options.resolve()?,
            clock: &SystemClock,
            cancel: &NEVER_CANCELLED,
            observer: None,
            families: Families::default(),
        })
    }

    /// Makes no further call once `flag` is set. The pass under way is thrown away.
    #[must_use]
    pub fn with_cancellation(mut self, flag: &'a AtomicBool) -> Self {
        self.cancel = flag;
        self
    }

    /// Tells `observer` how the run is going.
    #[must_use]
    pub fn with_observer(mut self, observer: &'a mut dyn Observer) -> Self {
        self.observer = Some(observer);
        self
    }

    /// Reads `clock` in place of the system's.
    #[must_use]
    pub fn with_clock(mut self, clock: &'a dyn Clock) -> Self {
        self.clock = clock;
        self
    }

    /// Runs `benchmarks` and returns their outcomes, in the same order. After a cancellation,
    /// those that had not started have none.
    ///
    /// An `Err` means that nothing was called. A benchmark that fails has an
    /// [`Outcome::error`], and does not stop the others.
    ///
    /// Rows are numbered on from earlier runs: benchmarks of functions with one name are the
    /// instances of one family.
    pub fn run(
        &mut self,
        program: &mut dyn Program,
        benchmarks: &[Benchmark],
    ) -> Result<Vec<Outcome>> {
        let options = &self.options;
        let devices = program.devices().to_vec();
        for (flag, is_given) in [
            ("--dispatch_statistics", options.dispatch_statistics),
            ("--same_call_statistics", options.same_call_statistics),
            ("--cold_cache", options.cold_cache),
        ] {
            if is_given && devices.is_empty() {
                let message = format!("{flag} requires a module that uses HAL devices");
                return Err(Error::new(ErrorKind::Unsuitable, message));
            }
        }
        let mut open = benchmarks
            .iter()
            .map(|benchmark| Measurement::new(benchmark, options).map(Some))
            .collect::<Result<Vec<_>>>()?;
        let numbers: Vec<_> = benchmarks.iter().map(|b| self.families.add(b)).collect();
        let mut harness = Harness {
            devices: &devices,
            cold_cache: options.cold_cache,
            clock: self.clock,
            cancel: self.cancel,
            observer: match &mut self.observer {
                Some(observer) => &mut **observer,
                None => &mut Unobserved,
            },
        };

        let mut outcomes = vec![None; benchmarks.len()];
        let mut close = |index: usize, measurement: Measurement<'_>, harness: &mut Harness<'_>| {
            let (family, instance) = numbers[index];
            let outcome = outcomes[index].insert(measurement.finish(family, instance));
            harness.observer.finished(outcome);
        };
        let turns = schedule::turns(open.len(), options.repetitions, options.interleaving_seed);
        for streak in turns.chunk_by(|left, right| left == right) {
            if self.cancel.load(Ordering::Relaxed) {
                break;
            }
            let index = streak[0];
            if let Some(measurement) = &mut open[index] {
                measurement.advance(&mut harness, program, streak.len());
            }
            if let Some(ended) = open[index].take_if(|measurement| measurement.has_ended()) {
                close(index, ended, &mut harness);
            }
        }
        for (index, measurement) in open.into_iter().enumerate() {
            if let Some(interrupted) = measurement.filter(Measurement::has_started) {
                close(index, interrupted, &mut harness);
            }
        }
        Ok(outcomes.into_iter().flatten().collect())
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Runner").field(&self.options).finish()
    }
}

/// Each function's name so far, with how many benchmarks it has had.
#[derive(Default)]
struct Families(Vec<(String, usize)>);

impl Families {
    /// Returns the family's index and the benchmark's index within it.
    fn add(&mut self, benchmark: &Benchmark) -> (usize, usize) {
        let name = &benchmark.function().name;
        let known = self.0.iter().position(|(family, _)| family == name);
        let family = known.unwrap_or_else(|| {
            self.0.push((name.clone(), 0));
            self.0.len() - 1
        });
        let instances = &mut self.0[family].1;
        *instances += 1;
        (family, *instances - 1)
    }
}
