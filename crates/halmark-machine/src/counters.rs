//! The scheduler's counters, and what two readings of them prove.

use crate::Interference;
use std::collections::BTreeMap;
use std::time::Duration;

/// A shorter wait is no sign of starving, since any thread can meet it when it wakes.
const LEAST_STARVING: Duration = Duration::from_millis(2);

#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    pub(crate) wall: Duration,
    process_cpu: Duration,
    /// The calling thread's CPU time, how often it was preempted, and how often it went to sleep.
    own_cpu: Duration,
    preemptions: u64,
    sleeps: u64,
    /// By id, how long each thread has run, and how long it has waited for a core.
    threads: BTreeMap<u64, [Duration; 2]>,
    /// The time of all programs on the cores that this one may use, and what a hypervisor took of those.
    busy: Duration,
    stolen: Duration,
    /// How far the two times above can be off, since they are counted in ticks on each core.
    coarseness: Duration,
    cores: u32,
    own_id: u64,
}

impl Counters {
    /// What other work took between this reading and `end`. Each of several signs gives a lower
    /// bound on it, and the largest counts.
    pub(crate) fn until(&self, end: &Self) -> Interference {
        let since = |time: fn(&Self) -> Duration| time(end).saturating_sub(time(self));
        let (wall, process_cpu, own_cpu) = (
            since(|it| it.wall),
            since(|it| it.process_cpu),
            since(|it| it.own_cpu),
        );
        let (busy, stolen) = (since(|it| it.busy), since(|it| it.stolen));
        let waited = self.longest_wait(end, |_| true);

        // A thread that never slept wanted its core all the time. A sandbox that counts nothing
        // also shows no sleeps, so first check that something is counted.
        let is_counted = !end.threads.is_empty() || end.preemptions > 0;
        let off_core = match is_counted && end.sleeps == self.sleeps {
            true if end.preemptions == self.preemptions => wall.saturating_sub(own_cpu),
            true => wall.saturating_sub(process_cpu),
            false => Duration::ZERO,
        };

        // A hypervisor takes the same share of every running thread's time.
        let stolen = stolen.saturating_sub(end.coarseness);
        let steal = match busy.is_zero() {
            true => Duration::ZERO,
            false => (process_cpu.mul_f64(stolen.div_duration_f64(busy)))
                .min(wall.mul_f64(stolen.div_duration_f64(busy + stolen))),
        };
        // The work needs at least this long even when it is spread over all threads, so only the
        // rest of the interval can have been lost.
        let shortest = process_cpu / end.threads_at_once();
        let lost = off_core.max(waited + steal);
        Interference::new(wall, lost.min(wall.saturating_sub(shortest)))
    }

    /// The share of the time that other programs took from the threads other than the calling one.
    /// It is capped by what the process as a whole lost.
    pub(crate) fn helpers_share(&self, end: &Self) -> f64 {
        let waited = self.longest_wait(end, |id| id != end.own_id);
        let share = Interference::new(end.wall.saturating_sub(self.wall), waited).share();
        share.min(self.until(end).share())
    }

    fn threads_at_once(&self) -> u32 {
        match self.threads.len() {
            0 => self.cores,
            threads => self.cores.min(threads as u32),
        }
        .max(1)
    }

    /// The longest that other programs kept one of the threads from running.
    fn longest_wait(&self, end: &Self, counts: impl Fn(u64) -> bool) -> Duration {
        let process_cpu = end.process_cpu.saturating_sub(self.process_cpu);
        let other_programs = (end.busy).saturating_sub(self.busy + process_cpu + end.coarseness);
        let threads = end.threads.iter().filter(|(id, _)| counts(**id));
        let waits = threads.map(|(id, now)| {
            let before = self.threads.get(id).copied().unwrap_or_default();
            let [ran, waited] = [0, 1].map(|index| now[index].saturating_sub(before[index]));
            // A thread can also wait for its siblings, but no longer than they ran.
            let certain = waited.saturating_sub(process_cpu.saturating_sub(ran));
            // A pool stops waking a worker that mostly waits. Its wait then stops growing, although
            // its core is still lost.
            let is_given_up = *id != end.own_id && waited > ran && waited >= LEAST_STARVING;
            let unused = if is_given_up {
                other_programs / end.cores.max(1)
            } else {
                Duration::ZERO
            };
            certain.max(waited.min(other_programs)).max(unused)
        });
        waits.max().unwrap_or_default()
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn read() -> Option<Self> {
        None
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn read() -> Option<Self> {
        use rustix::thread::{Pid, sched_getaffinity};
        use rustix::time::{ClockId, clock_gettime};
        use std::fs::{read_dir, read_to_string};
        let numbers = |text: &str| {
            Vec::from_iter(
                text.split_whitespace()
                    .filter_map(|it| it.parse::<u64>().ok()),
            )
        };
        let mut counters = Self::default();

        for thread in read_dir("/proc/self/task").ok()?.flatten() {
            let text = read_to_string(thread.path().join("schedstat")).unwrap_or_default();
            if let ([id], [ran, waited, ..]) = (
                &numbers(&thread.file_name().to_string_lossy())[..],
                &numbers(&text)[..],
            ) {
                counters
                    .threads
                    .insert(*id, [*ran, *waited].map(Duration::from_nanos));
            }
        }
        // Pinned workers have a core each, so the caller's own affinity would leave theirs out.
        let others = counters.threads.keys().map(|&id| Pid::from_raw(id as i32));
        let allowed = Vec::from_iter(others.chain([None]).flat_map(sched_getaffinity));
        let tick = Duration::from_secs(1) / rustix::param::clock_ticks_per_second() as u32;
        let ticks = |count: u64| tick.mul_f64(count as f64);
        for line in read_to_string("/proc/stat").ok()?.lines() {
            let core = line
                .strip_prefix("cpu")
                .filter(|rest| !rest.starts_with(' '));
            if let Some(&[core, user, nice, system, _, _, irq, softirq, steal, ..]) =
                core.map(numbers).as_deref()
                && core < rustix::thread::CpuSet::MAX_CPU as u64
                && allowed.iter().any(|it| it.is_set(core as usize))
            {
                counters.busy += ticks(user + nice + system + irq + softirq);
                counters.stolen += ticks(steal);
                counters.coarseness += tick;
                counters.cores += 1;
            }
        }
        counters.own_id = rustix::thread::gettid().as_raw_pid() as u64;
        let status = read_to_string("/proc/thread-self/status").ok()?;
        let count = |key| {
            status
                .lines()
                .find_map(|line| line.strip_prefix(key)?.trim().parse().ok())
        };
        counters.sleeps = count("voluntary_ctxt_switches:")?;
        counters.preemptions = count("nonvoluntary_ctxt_switches:")?;

        let time = |clock| Duration::try_from(clock_gettime(clock)).ok();
        counters.process_cpu = time(ClockId::ProcessCPUTime)?;
        counters.own_cpu = time(ClockId::ThreadCPUTime)?;
        counters.wall = time(ClockId::Monotonic)?;
        Some(counters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After a second on two cores, in which each thread ran and waited so many milliseconds.
    fn after(threads: &[[u64; 2]], [busy, stolen]: [u64; 2], sleeps: u64) -> Counters {
        let ms = Duration::from_millis;
        Counters {
            wall: ms(1000),
            process_cpu: ms(threads.iter().map(|it| it[0]).sum()),
            own_cpu: ms(threads[0][0]),
            preemptions: threads[0][1],
            sleeps,
            threads: (0..).zip(threads.iter().map(|it| it.map(ms))).collect(),
            busy: ms(busy),
            stolen: ms(stolen),
            coarseness: ms(20),
            cores: 2,
            own_id: 0,
        }
    }

    fn lost(threads: &[[u64; 2]], machine: [u64; 2], sleeps: u64) -> u128 {
        Counters::default()
            .until(&after(threads, machine, sleeps))
            .lost
            .as_millis()
    }

    #[test]
    fn a_starved_worker_costs_its_help_and_no_more() {
        for waited in [990, 30] {
            let end = after(&[[1000, 0], [0, waited]], [2020, 0], 0);
            assert_eq!(Counters::default().until(&end).share(), 0.5);
            assert_eq!(Counters::default().helpers_share(&end), 0.5);
        }
        for threads in [[[1000, 0], [0, 0]], [[300, 700], [0, 0]]] {
            assert_eq!(
                Counters::default().helpers_share(&after(&threads, [2000, 0], 0)),
                0.0
            );
        }
    }

    #[test]
    fn waiting_for_other_programs_is_lost() {
        assert_eq!(lost(&[[300, 700]], [2000, 0], 0), 700);
        assert_eq!(lost(&[[1000, 0], [500, 500]], [2000, 0], 5), 250);
        assert_eq!(lost(&[[100, 250]], [2000, 0], 50), 250);
    }

    #[test]
    fn sleeping_and_waiting_for_siblings_are_not() {
        assert_eq!(lost(&[[10, 0]], [1010, 0], 50), 0);
        assert_eq!(lost(&[[500, 500]; 4], [2010, 0], 0), 0);
        assert_eq!(lost(&[[1000, 0]], [2000, 0], 0), 0);
    }

    #[test]
    fn what_a_hypervisor_takes_is_lost() {
        assert_eq!(lost(&[[990, 0]], [990, 10], 0), 10);
        assert_eq!(lost(&[[750, 0]; 2], [1500, 520], 9), 250);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn linux_tells() {
        let counters = Counters::read().unwrap();
        assert!(!counters.process_cpu.is_zero() && !counters.coarseness.is_zero());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_pinned_caller_still_counts_the_cores_of_the_other_threads() {
        use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
        let cores = || Counters::read().unwrap().cores;
        let pinned = move || {
            let mut one = CpuSet::new();
            one.set(sched_getcpu());
            sched_setaffinity(None, &one).unwrap();
            cores()
        };
        assert_eq!(std::thread::spawn(pinned).join().unwrap(), cores());
    }
}
