//! How long dispatches ran at the same time.

/// Devices and threads deliver samples out of order, so one that starts before the latest end
/// need not overlap anything. It is compared with this many of the latest.
const REMEMBERED: usize = 32;

/// A lower bound, in constant memory, on the time that is counted more than once in a sum of
/// intervals.
pub(crate) struct Overlap {
    recent: [(f64, f64); REMEMBERED],
    next: usize,
    first_start: f64,
    last_end: f64,
    total: f64,
    shared: f64,
}

impl Default for Overlap {
    fn default() -> Self {
        Self {
            recent: [(0.0, 0.0); REMEMBERED],
            next: 0,
            first_start: f64::INFINITY,
            last_end: f64::NEG_INFINITY,
            total: 0.0,
            shared: 0.0,
        }
    }
}

impl Overlap {
    #[inline]
    pub(crate) fn insert(&mut self, start: f64, duration: f64) {
        let end = start + duration;
        if start < self.last_end {
            self.shared += self.longest_intersection(start, end);
        }
        if start < self.first_start {
            self.first_start = start;
        }
        if end > self.last_end {
            self.last_end = end;
        }
        self.total += duration;
        self.recent[self.next % REMEMBERED] = (start, end);
        self.next = self.next.wrapping_add(1);
    }

    fn longest_intersection(&self, start: f64, end: f64) -> f64 {
        self.recent
            .iter()
            .map(|&(other_start, other_end)| end.min(other_end) - start.max(other_start))
            .fold(0.0, f64::max)
    }

    pub(crate) fn nanoseconds(&self) -> f64 {
        // What does not fit between the first start and the last end overlapped, seen or not.
        let span = (self.last_end - self.first_start).max(0.0);
        self.shared.max(self.total - span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlap(intervals: impl IntoIterator<Item = (u32, u32)>) -> f64 {
        let mut overlap = Overlap::default();
        for (start, duration) in intervals {
            overlap.insert(start.into(), duration.into());
        }
        overlap.nanoseconds()
    }

    #[test]
    fn intervals_that_only_touch_do_not_overlap_in_any_order() {
        assert_eq!(overlap([]), 0.0);
        assert_eq!(overlap([(0, 10), (10, 10), (50, 5)]), 0.0);
        assert_eq!(overlap([(50, 5), (10, 10), (0, 10)]), 0.0);
    }

    #[test]
    fn a_late_sample_is_compared_with_earlier_ones() {
        assert_eq!(overlap([(0, 10), (500, 10), (6, 10)]), 4.0);
    }

    #[test]
    fn two_busy_devices_overlap_however_late_one_delivers() {
        let device = || (0..1000).map(|index| (index * 10, 10));
        assert_eq!(overlap(device().chain(device())), 10_000.0);
    }
}
