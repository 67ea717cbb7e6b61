//! The scheduler's counters, and what two readings of them prove.

use crate::Interference;
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    wall: Duration,
    process_cpu: Duration,
    /// The calling thread's CPU time, and how often it has given up its core unasked and by itself.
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
}

impl Counters {
    /// Each of several signs gives a time that was lost for certain, and the largest counts.
    pub(crate) fn until(&self, end: &Self) -> Interference {
        let since = |time: fn(&Self) -> Duration| time(end).saturating_sub(time(self));
        let (wall, process_cpu, own_cpu) = (
            since(|it| it.wall),
            since(|it| it.process_cpu),
            since(|it| it.own_cpu),
        );
        let (busy, stolen) = (since(|it| it.busy), since(|it| it.stolen));
        let other_programs = busy.saturating_sub(process_cpu + end.coarseness);

        // A thread can also wait for its siblings, but no longer than they ran.
        let waits = end.threads.iter().map(|(id, now)| {
            let before = self.threads.get(id).copied().unwrap_or_default();
            let [ran, waited] = [0, 1].map(|index| now[index].saturating_sub(before[index]));
            let siblings = process_cpu.saturating_sub(ran);
            waited
                .saturating_sub(siblings)
                .max(waited.min(other_programs))
        });
        let waited = waits.max().unwrap_or_default();

        // A thread that never slept wanted its core throughout. Sandboxes that count nothing look alike.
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
        Interference::new(wall, off_core.max(waited + steal))
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn read() -> Option<Self> {
        None
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn read() -> Option<Self> {
        use rustix::time::{ClockId, clock_gettime};
        use std::fs::{read_dir, read_to_string};
        let numbers = |text: &str| {
            Vec::from_iter(
                text.split_whitespace()
                    .filter_map(|it| it.parse::<u64>().ok()),
            )
        };
        let mut counters = Self::default();

        let allowed = rustix::thread::sched_getaffinity(None).ok()?;
        let tick = Duration::from_secs(1) / rustix::param::clock_ticks_per_second() as u32;
        let ticks = |count: u64| tick.mul_f64(count as f64);
        for line in read_to_string("/proc/stat").ok()?.lines() {
            let core = line
                .strip_prefix("cpu")
                .filter(|rest| !rest.starts_with(' '));
            if let Some(&[core, user, nice, system, _, _, irq, softirq, steal, ..]) =
                core.map(numbers).as_deref()
                && core < rustix::thread::CpuSet::MAX_CPU as u64
                && allowed.is_set(core as usize)
            {
                counters.busy += ticks(user + nice + system + irq + softirq);
                counters.stolen += ticks(steal);
                counters.coarseness += tick;
            }
        }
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

    /// The milliseconds lost of 1000 on two cores, by threads that each ran and waited so long.
    fn lost(threads: &[[u64; 2]], [busy, stolen]: [u64; 2], sleeps: u64) -> u128 {
        let ms = Duration::from_millis;
        let end = Counters {
            wall: ms(1000),
            process_cpu: ms(threads.iter().map(|it| it[0]).sum()),
            own_cpu: ms(threads[0][0]),
            preemptions: threads[0][1],
            sleeps,
            threads: (0..).zip(threads.iter().map(|it| it.map(ms))).collect(),
            busy: ms(busy),
            stolen: ms(stolen),
            coarseness: ms(20),
        };
        Counters::default().until(&end).lost.as_millis()
    }

    #[test]
    fn waiting_for_other_programs_is_lost() {
        assert_eq!(lost(&[[300, 700]], [2000, 0], 0), 700);
        assert_eq!(lost(&[[1000, 0], [500, 500]], [2000, 0], 5), 480);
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
}
