//! Kernels in their places in the model, on its data and with its caches.
//!
//! One pass over the model times a candidate of every kernel at once, so this costs no more than
//! timing each alone, which would flatter those that need their weights in the cache.

use super::tape::{self, Recorder, Tape};
use super::{Fallible, Report, Subject, Timing, Trial, WRONG, error};
use halmark_hal::{BufferRange, Command, Dispatch};
use halmark_machine::Watch;
use halmark_profile::Session;
use halmark_tensor::{ElementType, Tensor};
use std::collections::BTreeMap;
use std::slice;

/// After each round, a candidate goes if it takes this many times as long as its kernel's best.
const LOSER_RATIOS: [f64; 3] = [1.3, 1.1, 1.0];
/// The timed runs of a pass, after one that lets the device learn what its dispatches cost.
const RUNS: usize = 2;
/// Memory is searched for changes in pieces of this size.
const PIECE: usize = 4096;

pub(super) fn run(trial: &Trial, subject: &Subject<'_>) -> Fallible<Report> {
    let (recorder, device) = Recorder::new(subject.device, true);
    let mut model = (subject.load)(&trial.reference, &device)?;
    let tape = recorder.record(|| model.run(subject.function, subject.inputs))?;
    let mut bench = Bench {
        trial,
        subject,
        tape,
        entrants: Vec::new(),
    };
    bench.load();
    bench.check()?;
    let watch = Watch::start();
    let rest_ns = bench.time()?;
    Ok(Report {
        is_disturbed: watch.stop().is_some_and(|it| it.is_disturbed()),
        verdicts: Vec::from_iter(bench.entrants.into_iter().map(|it| Ok(it?.timing))),
        winner: None,
        rest_ns,
    })
}

struct Bench<'a> {
    trial: &'a Trial,
    subject: &'a Subject<'a>,
    tape: Tape,
    /// One for each entry of the trial.
    entrants: Vec<Result<Entrant, String>>,
}

struct Entrant {
    /// A launch that has its kernel and its count of workgroups.
    launch: Dispatch,
    timing: Timing,
}

impl Bench<'_> {
    fn load(&mut self) {
        let (recorder, device) = Recorder::new(self.subject.device, false);
        let mut batches = BTreeMap::new();
        for (index, entry) in self.trial.kernels.iter().enumerate() {
            let mut launch = || -> Fallible<Dispatch> {
                if let Some(reason) = self.trial.lost.get(&index) {
                    return Err(reason.as_str().into());
                }
                let mut own = self.tape.work().flat_map(|it| tape::dispatches(it.0));
                let own = own.find(|it| it.function().name == entry.function);
                let own = own.ok_or("this call never launches the kernel")?;
                let Some((batch, place)) = &entry.candidate else {
                    return Ok(own.clone());
                };
                (self.subject.announce)(Some(index));
                let batch = batches
                    .entry(batch)
                    .or_insert_with(|| (self.subject.load)(batch, &device));
                let batch = batch.as_mut().map_err(|error| error.clone())?;
                let tape = recorder.record(|| batch.run(&format!("candidate_{place}"), &[]))?;
                let launch = tape.work().flat_map(|it| tape::dispatches(it.0)).next();
                Ok(launch.ok_or("it launches nothing")?.clone())
            };
            let timing = Timing {
                ns: f64::MAX,
                ..Timing::default()
            };
            let entrant = launch().map(|launch| Entrant { launch, timing });
            self.entrants
                .push(entrant.map_err(|error| error.to_string()));
        }
    }

    /// The entrants that are left, by their kernels.
    fn groups(&self) -> BTreeMap<String, Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (index, entry) in self.trial.kernels.iter().enumerate() {
            if self.entrants[index].is_ok() {
                groups
                    .entry(entry.function.clone())
                    .or_default()
                    .push(index);
            }
        }
        groups
    }

    /// Runs the model a step at a time, and at each kernel's first launch also its candidates.
    fn check(&mut self) -> Fallible<()> {
        let (device, mut groups, mut verdicts) = (self.subject.device, self.groups(), Vec::new());
        self.tape.rewind(device)?;
        for (commands, table) in self.tape.work() {
            for command in commands.commands() {
                (self.subject.announce)(None);
                let rivals = match command {
                    Command::Dispatch(it) => groups.remove(&it.function().name).zip(Some(it)),
                    _ => None,
                };
                let ranges = (rivals.as_ref()).map_or(Vec::new(), |it| tape::writable(it.1, table));
                let before = self.read(&ranges)?;
                let play = |kernel: Option<&Dispatch>| {
                    let step =
                        tape::swapped(device, slice::from_ref(command), |it| kernel.unwrap_or(it))?;
                    tape::play(device, &step, table)
                };
                play(None)?;
                let expected = self.read(&ranges)?;
                for index in rivals.into_iter().flat_map(|it| it.0) {
                    let entry = &self.trial.kernels[index];
                    if let (Ok(entrant), Some(_)) = (&self.entrants[index], &entry.candidate) {
                        (self.subject.announce)(Some(index));
                        self.write(&ranges, &before)?;
                        let check = || {
                            play(Some(&entrant.launch))?;
                            let found = self.read(&ranges)?;
                            self.compare([&before, &expected, &found], entry.element.parse()?)
                        };
                        verdicts.push((index, check()));
                    }
                }
                self.write(&ranges, &expected)?;
            }
        }
        for (index, verdict) in verdicts {
            match (verdict, &mut self.entrants[index]) {
                (Ok(error), Ok(entrant)) => entrant.timing.error = error,
                (Err(error), entrant) => *entrant = Err(error.to_string()),
                _ => {}
            }
        }
        Ok(())
    }

    fn read(&self, ranges: &[BufferRange]) -> halmark_hal::Result<Vec<Vec<u8>>> {
        let device = &**self.subject.device.backend();
        ranges.iter().map(|it| tape::read(device, it)).collect()
    }

    fn write(&self, ranges: &[BufferRange], contents: &[Vec<u8>]) -> halmark_hal::Result<()> {
        let write = |(range, bytes): (&BufferRange, &Vec<u8>)| {
            self.subject
                .device
                .write(range.buffer(), range.offset(), bytes)
        };
        ranges.iter().zip(contents).try_for_each(write)
    }

    /// The error of a right result. A binding spans many tensors, so the result is taken to be the
    /// elements that either kernel changed.
    fn compare(
        &self,
        [before, expected, found]: [&[Vec<u8>]; 3],
        element: ElementType,
    ) -> Fallible<f64> {
        if expected == found {
            return Ok(0.0);
        }
        let [old, new] = changed([before, expected, found], element.bit_count().div_ceil(8));
        let count = 8 * old.len() / element.bit_count();
        let [old, new] = [
            Tensor::new(element, vec![count], old)?,
            Tensor::new(element, vec![count], new)?,
        ];
        match self.subject.tolerance.scaled().compare(&old, &new) {
            Ok(()) => Ok(error(&old, &new).max(f64::MIN_POSITIVE)),
            Err(mismatch) => Err(format!("{WRONG}: {mismatch}").into()),
        }
    }

    /// Gives each entrant its least time, and returns that of the other kernels together.
    fn time(&mut self) -> Fallible<f64> {
        let (device, mut groups) = (self.subject.device, self.groups());
        let mut rest = BTreeMap::<String, f64>::new();
        for loser_ratio in LOSER_RATIOS {
            for pass in 0..groups.values().map(Vec::len).max().unwrap_or(1) {
                (self.subject.announce)(None);
                let chosen = groups
                    .iter()
                    .map(|(name, it)| (name.as_str(), it[pass % it.len()]));
                let chosen = BTreeMap::from_iter(chosen);
                let launch = |index: &usize| Some(&self.entrants[*index].as_ref().ok()?.launch);
                let kernel = |it| chosen.get(name(it)).and_then(launch).unwrap_or(it);
                let swap = |(commands, table)| {
                    Ok((
                        tape::swapped(
                            device,
                            halmark_hal::CommandBuffer::commands(commands),
                            kernel,
                        )?,
                        table,
                    ))
                };
                let work: Vec<_> = self
                    .tape
                    .work()
                    .map(swap)
                    .collect::<halmark_hal::Result<_>>()?;
                let by_name = chosen
                    .values()
                    .filter_map(|it| Some((name(launch(it)?).to_owned(), *it)));
                let by_name = BTreeMap::from_iter(by_name);
                let play = || {
                    work.iter()
                        .try_for_each(|(it, table)| tape::play(device, it, table))
                };
                play()?;
                for _ in 0..RUNS {
                    let session = Session::start(slice::from_ref(device))?;
                    play()?;
                    for function in session.finish()?.functions() {
                        let least = match by_name
                            .get(function.name())
                            .map(|it| &mut self.entrants[*it])
                        {
                            Some(Ok(entrant)) => &mut entrant.timing.ns,
                            _ => rest.entry(function.name().into()).or_insert(f64::MAX),
                        };
                        *least = least.min(function.total_ns().unwrap_or(f64::MAX));
                    }
                }
            }
            let ns = |index: &usize| {
                self.entrants[*index]
                    .as_ref()
                    .map_or(f64::MAX, |it| it.timing.ns)
            };
            for group in groups.values_mut() {
                let best_ns = group.iter().map(ns).fold(f64::MAX, f64::min);
                group.retain(|it| ns(it) <= loser_ratio * best_ns);
            }
        }
        Ok(rest.values().sum())
    }
}

fn name(dispatch: &Dispatch) -> &str {
    &dispatch.function().name
}

/// The elements of `expected` and of `found` at which either differs from `before`.
fn changed(memories: [&[Vec<u8>]; 3], element_bytes: usize) -> [Vec<u8>; 2] {
    fn differing(bytes: [&[u8]; 3], size: usize) -> impl Iterator<Item = [&[u8]; 3]> {
        let [before, expected, found] = bytes.map(|it| it.chunks(size));
        let pieces = before.zip(expected).zip(found).map(|((a, b), c)| [a, b, c]);
        pieces.filter(|[before, expected, found]| before != expected || before != found)
    }
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for index in 0..memories[0].len() {
        let pieces = differing(memories.map(|it| &it[index][..]), PIECE);
        for [_, expected, found] in pieces.flat_map(|it| differing(it, element_bytes)) {
            old.extend(expected);
            new.extend(found);
        }
    }
    [old, new]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_candidate_leaves_unwritten_or_writes_astray_is_compared() {
        let memories =
            [[9, 9, 9, 9, 9, 9], [1, 2, 9, 9, 9, 9], [9, 9, 9, 9, 9, 3]].map(|it| [it.to_vec()]);
        let [old, new] = changed(memories.each_ref().map(|it| &it[..]), 2);
        assert_eq!((old, new), (vec![1, 2, 9, 9], vec![9, 9, 9, 3]));
    }
}
