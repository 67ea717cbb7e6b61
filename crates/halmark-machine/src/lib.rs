//! Tells whether other work on the machine, and not the program, set a time.
//!
//! ```
//! let watch = halmark_machine::Watch::start();
//! std::hint::black_box((0..100_000u64).sum::<u64>());
//! if let Some(interference) = watch.stop().filter(|it| it.is_disturbed()) {
//!     println!("other work took {:.0}% of that time", 100.0 * interference.share());
//! }
//! ```
//!
//! It sees the time in which this process's threads were ready to run and could not, because another
//! program, a CPU quota or a hypervisor had their core. Waiting for each other, sleeping and waiting for
//! a GPU are the program's own doing. It cannot see work that only shares a cache, the memory bus or a
//! GPU. Only Linux tells enough; elsewhere nothing is known.
//!
//! A GPU that lowers its own clock costs time too, which a [`Throttle`] adds.
//! [`EventCounters`] counts cycles, cache misses, page faults and the like.

#![forbid(unsafe_code)]

mod counters;
mod events;
mod reservation;
mod throttle;

pub use events::EventCounters;
pub use reservation::Reservation;
pub use throttle::Throttle;

use counters::Counters;
use std::cell::RefCell;
use std::time::Duration;

/// An interval counts as disturbed once other work has taken this share of it.
const DISTURBING_SHARE: f64 = 0.1;
/// The counters of other programs and of waiting workers tell little about a shorter time.
const TELLING_TIME: Duration = Duration::from_millis(200);

/// Watches one interval. Starting and stopping each read a few small files, so keep both out of it.
#[derive(Clone, Debug)]
pub struct Watch(Option<Counters>);

impl Watch {
    /// Starts the interval.
    pub fn start() -> Self {
        let start = Counters::read();
        if let Some(start) = &start {
            remember(start);
        }
        Self(start)
    }

    /// Ends the interval, on the thread that started it. `None` if the system does not tell.
    pub fn stop(self) -> Option<Interference> {
        let (start, end) = (self.0?, Counters::read()?);
        let mut own = start.until(&end);
        own.throttled = own.wall.mul_f64(throttle::lost_share());
        own.lost = own.lost.max(own.throttled);
        if own.wall >= TELLING_TIME {
            return Some(own);
        }
        // A worker's wait is booked only once it runs again, which can be long after a short interval.
        let recent = RECENT.with_borrow(|it| it.first().map_or(0.0, |it| it.helpers_share(&end)));
        let lost = own.lost.max(own.wall.mul_f64(recent));
        Some(Interference { lost, ..own })
    }
}

thread_local! {
    /// The last two of this thread's readings that lie [`TELLING_TIME`] apart.
    static RECENT: RefCell<Vec<Counters>> = const { RefCell::new(Vec::new()) };
}

fn remember(reading: &Counters) {
    RECENT.with_borrow_mut(|recent| {
        if recent
            .last()
            .is_none_or(|last| reading.wall >= last.wall + TELLING_TIME)
        {
            recent.drain(..recent.len().saturating_sub(1));
            recent.push(reading.clone());
        }
    });
}

/// What other work took from an interval. Those of several intervals add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interference {
    /// The interval's length.
    pub wall: Duration,
    /// The part of it in which other work kept the program from running.
    pub lost: Duration,
    /// The part of `lost` that the scheduler measured within this interval. Only that may be
    /// subtracted from the interval's time; the rest is an estimate.
    pub counted: Duration,
    /// What a device's lowered clock cost, which is within `lost`.
    pub throttled: Duration,
}

impl Interference {
    /// An interval of `wall`, of which `lost` went to other work.
    pub fn new(wall: Duration, lost: Duration) -> Self {
        let lost = lost.min(wall);
        Self {
            wall,
            lost,
            counted: lost,
            throttled: Duration::ZERO,
        }
    }

    /// The lost share, from 0 to 1.
    pub fn share(self) -> f64 {
        match self.wall.is_zero() {
            true => 0.0,
            false => self.lost.div_duration_f64(self.wall),
        }
    }

    /// Whether a tenth or more was lost.
    pub fn is_disturbed(self) -> bool {
        self.share() >= DISTURBING_SHARE
    }
}

impl std::ops::Add for Interference {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            wall: self.wall + other.wall,
            lost: self.lost + other.lost,
            counted: self.counted + other.counted,
            throttled: self.throttled + other.throttled,
        }
    }
}
