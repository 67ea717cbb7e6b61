//! Random work for the pool, the semaphores, held submissions and transient buffers. A lost wake-up
//! shows as a round that never ends.
//!
//! `HALMARK_STRESS_SECONDS` makes each test go on for that long.

use super::*;
use crate::pool::Claims;
use fastrand::Rng;
use halmark_hal::{ErrorKind, Semaphore, Timepoint};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

const ROUNDS: u64 = 60;
const WATCHDOG: Duration = Duration::from_secs(120);
const WORKGROUPS: u32 = 8;

#[expect(clippy::print_stdout, reason = "a long run says how far it got")]
fn stress(round: fn(Rng)) {
    let seconds = std::env::var("HALMARK_STRESS_SECONDS").map_or(0, |it| it.parse().unwrap());
    let start = Instant::now();
    let mut seed = 0;
    while seed < ROUNDS || start.elapsed().as_secs() < seconds {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            round(Rng::with_seed(seed));
            sender.send(())
        });
        match receiver.recv_timeout(WATCHDOG) {
            Ok(()) => seed += 1,
            Err(RecvTimeoutError::Timeout) => panic!("round {seed} hangs"),
            Err(RecvTimeoutError::Disconnected) => panic!("round {seed} failed"),
        }
    }
    println!("{seed} rounds");
}

/// Nothing, or a time around the 100 µs after which a spinning thread sleeps, or well past it.
fn pause(random: &mut Rng) {
    match random.u8(..8) {
        0..3 => {}
        3 => thread::yield_now(),
        4 => thread::sleep(Duration::from_micros(random.u64(..400))),
        _ => {
            let end = Instant::now() + Duration::from_nanos(random.u64(80_000..130_000));
            while Instant::now() < end {}
        }
    }
}

fn any_pool(random: &mut Rng) -> WorkerPool {
    // In a small pool nobody makes up for a thread that oversleeps.
    let most = if random.bool() { 3 } else { 16 };
    WorkerPool::new(random.usize(1..=most)).unwrap()
}

#[test]
fn a_job_that_needs_every_worker_gets_them() {
    stress(|mut random| {
        let pool = WorkerPool::new(random.usize(2..=16)).unwrap();
        for _ in 0..10 {
            let width = random.usize(2..=pool.workers());
            let meeting = std::sync::Barrier::new(width);
            let arrivals = AtomicU32::new(0);
            let job = |_: &mut Claims<'_>| {
                arrivals.fetch_add(1, SeqCst);
                meeting.wait();
            };
            let team = pool.team(width as u64, u64::MAX).unwrap();
            team.share(width as u32, &job);
            assert_eq!(arrivals.into_inner(), width as u32);
            pause(&mut random);
        }
    });
}

#[test]
fn each_unit_of_each_owner_runs_once() {
    stress(|mut random| {
        let pool = WorkerPool::new(random.usize(2..=16)).unwrap();
        let own_jobs = |mut random: Rng| {
            for _ in 0..10 {
                let (units, seed) = (random.u32(2..40), random.u64(..));
                let runs = Vec::from_iter((0..units).map(|_| AtomicU32::new(0)));
                let job = |claims: &mut Claims<'_>| {
                    for unit in claims.flatten() {
                        if unit % 4 == 1 {
                            pause(&mut Rng::with_seed(seed ^ u64::from(unit)));
                        }
                        runs[unit as usize].fetch_add(1, SeqCst);
                    }
                };
                pool.team(units.into(), u64::MAX)
                    .unwrap()
                    .share(units, &job);
                assert!(runs.iter().all(|count| count.load(SeqCst) == 1));
                pause(&mut random);
            }
        };
        thread::scope(|scope| {
            for _ in 0..random.u8(1..=4) {
                let random = random.fork();
                scope.spawn(|| own_jobs(random));
            }
        });
    });
}

/// Steps that each advance the same words, and so fail unless they run once and in order.
struct Chain {
    timeline: Semaphore,
    words: Buffer,
    steps: u32,
    /// A step that no device runs. A thread waits for its turn and signals.
    host_step: u32,
    /// A step that fails. It may lie past the end.
    failing_step: u32,
}

impl Chain {
    fn new(device: &Device, random: &mut Rng) -> Self {
        let steps = random.u32(1..24);
        Self {
            timeline: Semaphore::new(),
            words: device.allocate((4 * WORKGROUPS).into()).unwrap(),
            steps,
            host_step: random.u32(..steps),
            failing_step: random.u32(..4 * steps),
        }
    }

    fn good_steps(&self) -> u32 {
        self.steps.min(self.failing_step)
    }

    fn after(&self, steps: u32) -> Timepoint {
        self.timeline.at(steps.into())
    }

    fn submit(&self, step: u32, device: &Device, also_after: Option<Timepoint>, random: &mut Rng) {
        let (code, grid) = (executable(advance, 2, 1), [WORKGROUPS, 1, 1]);
        let (tag, spin_us) = (random.u32(..u32::MAX), random.u32(..3).pow(2) * 15);
        // The kernel finds another tag if the pool lends this memory while it is in use.
        let transient = device.allocate_transient(self.words.size()).unwrap();
        let expected_tag = tag + u32::from(step == self.failing_step);
        let commands = record(device, move |it| {
            it.fill(transient.whole().into(), &tag.to_ne_bytes())?;
            it.barrier();
            it.dispatch(launch(
                &code,
                grid,
                &[expected_tag, 0],
                transient.whole().into(),
            ))?;
            it.barrier();
            it.dispatch(launch(
                &code,
                grid,
                &[step, spin_us],
                self.words.whole().into(),
            ))
        });
        let waits = Vec::from_iter(also_after.into_iter().chain([self.after(step)]));
        let signal = [self.after(step + 1)];
        let submitted = device.submit(Submission::new(&commands).after(&waits).signal(&signal));
        assert!(submitted.is_ok() || step >= self.failing_step);
    }

    fn run_host_step(&self, host: &Device, random: &mut Rng) {
        let step = self.host_step;
        if !self.reaches(step, random) {
            return;
        }
        pause(random);
        if step == self.failing_step {
            let error = halmark_hal::Error::new(ErrorKind::Failed, "the host gives up");
            return self.timeline.fail(error);
        }
        assert_eq!(words(host, &self.words), [step; WORKGROUPS as usize]);
        let next = (step + 1).to_le_bytes().repeat(WORKGROUPS as usize);
        host.write(&self.words, 0, &next).unwrap();
        self.after(step + 1).signal();
    }

    /// Waits in one of the ways that there are. Only a wait with no limit helps the workers.
    fn reaches(&self, steps: u32, random: &mut Rng) -> bool {
        let point = self.after(steps);
        let limits = [
            None,
            Some(2 * WATCHDOG),
            Some(Duration::from_micros(random.u64(..200))),
        ];
        let outcome = loop {
            match point.wait(limits[random.usize(..limits.len())]) {
                Err(error) if error.kind() == ErrorKind::TimedOut => {}
                outcome => break outcome,
            }
        };
        assert_eq!(outcome.is_ok(), steps <= self.good_steps(), "{outcome:?}");
        outcome.is_ok()
    }
}

#[test]
fn chains_run_once_and_in_order_however_they_are_submitted() {
    stress(|mut random| {
        let host = local_sync().unwrap();
        let pools = [any_pool(&mut random), any_pool(&mut random)];
        let mut devices = Vec::from([0, 0, 1].map(|pool| local_task(&pools[pool]).unwrap()));
        devices.push(host.clone());
        devices.truncate(random.usize(1..=4));
        devices
            .iter()
            .for_each(|it| it.expect_streams(random.usize(1..=4)));
        drop(pools);

        let chains = Vec::from_iter((0..random.u8(1..=4)).map(|_| Chain::new(&host, &mut random)));
        let mut steps = Vec::new();
        for (index, chain) in chains.iter().enumerate() {
            let on_devices = (0..chain.steps).filter(|&step| step != chain.host_step);
            steps.extend(on_devices.map(|step| (step, index)));
        }
        match random.bool() {
            true => random.shuffle(&mut steps),
            false => steps.sort_unstable(),
        }
        let submitters = random.usize(1..=4);
        let submit = |first: usize, devices: Vec<Device>, mut random: Rng| {
            for &(step, index) in steps.iter().skip(first).step_by(submitters) {
                let other = random.choice(&chains[..index]);
                let also_after = other.map(|it| it.after(step.min(it.good_steps())));
                let device = random.choice(&devices).unwrap();
                chains[index].submit(step, device, also_after, &mut random);
                pause(&mut random);
            }
            // Otherwise the devices may be dropped with work in flight.
            for device in devices.iter().filter(|_| random.bool()) {
                let may_fail = chains.iter().any(|it| it.good_steps() < it.steps);
                assert!(device.wait_idle().is_ok() || may_fail);
            }
        };
        thread::scope(|scope| {
            for first in 0..submitters {
                let (devices, random) = (devices.clone(), random.fork());
                scope.spawn(move || submit(first, devices, random));
            }
            drop(devices);
            for chain in &chains {
                let (host, mut first, mut second) = (&host, random.fork(), random.fork());
                scope.spawn(move || chain.run_host_step(host, &mut first));
                scope.spawn(move || chain.reaches(chain.steps, &mut second));
            }
        });
        for chain in &chains {
            assert_eq!(
                words(&host, &chain.words),
                [chain.good_steps(); WORKGROUPS as usize]
            );
        }
    });
}
