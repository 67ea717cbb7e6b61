//! The two clocks of a benchmark.

use halmark_machine::{Interference, Watch};
use std::time::Duration;

/// Where a runner reads the time. Each clock counts from any fixed moment and never goes back.
pub trait Clock {
    /// Wall-clock time.
    fn real_time(&self) -> Duration;

    /// The CPU time of all threads of this process.
    fn cpu_time(&self) -> Duration;

    /// Calls `pass` once, and tells what other work on the machine took from it, if that is known.
    fn watch(&self, pass: &mut dyn FnMut()) -> Option<Interference> {
        pass();
        None
    }
}

pub(crate) struct SystemClock;

impl Clock for SystemClock {
    fn real_time(&self) -> Duration {
        halmark_hal::clock_origin().elapsed()
    }

    #[cfg(unix)]
    fn cpu_time(&self) -> Duration {
        let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    #[cfg(windows)]
    fn cpu_time(&self) -> Duration {
        cpu_time::ProcessTime::now().as_duration()
    }

    fn watch(&self, pass: &mut dyn FnMut()) -> Option<Interference> {
        let watch = Watch::start();
        pass();
        watch.stop()
    }
}

/// Time by both clocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Elapsed {
    pub(crate) real: Duration,
    pub(crate) cpu: Duration,
}

impl Elapsed {
    /// Runs `work` and adds its time.
    pub(crate) fn time<T>(&mut self, clock: &dyn Clock, work: impl FnOnce() -> T) -> T {
        self.time_from(clock, |_| work())
    }

    /// As [`Self::time`], and tells `work` the wall-clock time at which it starts.
    pub(crate) fn time_from<T>(
        &mut self,
        clock: &dyn Clock,
        work: impl FnOnce(Duration) -> T,
    ) -> T {
        // Reading CPU time takes a system call, which stays outside the wall-clock interval.
        let cpu_start = clock.cpu_time();
        let real_start = clock.real_time();
        let result = work(real_start);
        self.real += clock.real_time().saturating_sub(real_start);
        self.cpu += clock.cpu_time().saturating_sub(cpu_start);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_system_clocks_advance_while_the_process_works() {
        let mut elapsed = Elapsed::default();
        elapsed.time(&SystemClock, || {
            let start = (SystemClock.real_time(), SystemClock.cpu_time());
            while SystemClock.real_time() == start.0 || SystemClock.cpu_time() == start.1 {}
        });
        assert!(!elapsed.real.is_zero() && !elapsed.cpu.is_zero());
    }
}
