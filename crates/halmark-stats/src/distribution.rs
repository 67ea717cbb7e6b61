//! A histogram whose buckets are the leading bits of a float.

use crate::Error;

/// With 64 buckets from one power of two to the next, a bucket's middle is within 1/128 of every
/// value in it.
const KEPT_FRACTION_BITS: u32 = 6;
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - KEPT_FRACTION_BITS;
const BUCKETS_PER_OCTAVE: usize = 1 << KEPT_FRACTION_BITS;

/// Any number of values from zero up. Its quantiles are within 1%; all else is exact.
///
/// It takes 512 bytes for each doubling between its smallest positive value and its largest.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    count: u64,
    sum: f64,
    min: f64,
    max: f64,
    /// Zeros and subnormal values, which would stretch the buckets over a thousand octaves.
    zeros: u64,
    first_key: usize,
    buckets: Vec<u64>,
}

impl Default for Distribution {
    fn default() -> Self {
        Self::new()
    }
}

impl Distribution {
    /// A distribution of no values.
    pub fn new() -> Self {
        Self {
            count: 0,
            sum: 0.0,
            min: f64::INFINITY,
            max: 0.0,
            zeros: 0,
            first_key: 0,
            buckets: Vec::new(),
        }
    }

    /// Adds a value, unless it is negative, infinite or not a number.
    #[inline]
    pub fn insert(&mut self, value: f64) -> Result<(), Error> {
        // Values out of range have keys that no bucket covers, so the usual path checks nothing else.
        let index = key_of(value).wrapping_sub(self.first_key);
        match self.buckets.get_mut(index) {
            Some(bucket) => *bucket += 1,
            None => self.count_outside_buckets(value)?,
        }
        self.count += 1;
        self.sum += value;
        if value < self.min {
            self.min = value;
        }
        if value > self.max {
            self.max = value;
        }
        Ok(())
    }

    /// Adds all the values of `other`.
    pub fn merge(&mut self, other: &Self) {
        for (index, count) in other.buckets.iter().enumerate() {
            *self.bucket_mut(other.first_key + index) += count;
        }
        self.count += other.count;
        self.sum += other.sum;
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.zeros += other.zeros;
    }

    /// How many values there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sum of the values.
    pub fn sum(&self) -> f64 {
        self.sum
    }

    /// The mean, if there are values.
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// The smallest value, if there is one.
    pub fn min(&self) -> Option<f64> {
        (self.count > 0).then_some(self.min)
    }

    /// The largest value, if there is one.
    pub fn max(&self) -> Option<f64> {
        (self.count > 0).then_some(self.max)
    }

    /// The median, if there are values.
    pub fn median(&self) -> Option<f64> {
        self.quantile(0.5)
    }

    /// The value that lies `fraction` of the way through the sorted values, interpolated between
    /// neighbours. `None` without values, or if `fraction` is not from 0 to 1.
    pub fn quantile(&self, fraction: f64) -> Option<f64> {
        if self.count == 0 || !(0.0..=1.0).contains(&fraction) {
            return None;
        }
        let position = fraction * (self.count - 1) as f64;
        let below = self.value_at(position.floor() as u64);
        let above = self.value_at(position.ceil() as u64);
        Some(below + (above - below) * position.fract())
    }

    fn value_at(&self, rank: u64) -> f64 {
        if rank == 0 || rank < self.zeros {
            return self.min;
        }
        if rank >= self.count - 1 {
            return self.max;
        }
        let mut seen = self.zeros;
        let index = self.buckets.iter().position(|count| {
            seen += count;
            seen > rank
        });
        index.map_or(self.max, |index| {
            middle_of(self.first_key + index).clamp(self.min, self.max)
        })
    }

    #[cold]
    fn count_outside_buckets(&mut self, value: f64) -> Result<(), Error> {
        if !value.is_finite() || value < 0.0 {
            return Err(Error::OutOfRange(value));
        }
        if value.is_normal() {
            *self.bucket_mut(key_of(value)) += 1;
        } else {
            self.zeros += 1;
        }
        Ok(())
    }

    /// The bucket for `key`, after growing by whole octaves to reach it.
    fn bucket_mut(&mut self, key: usize) -> &mut u64 {
        let octave_start = key - key % BUCKETS_PER_OCTAVE;
        if self.buckets.is_empty() {
            self.first_key = octave_start;
        } else if key < self.first_key {
            let missing = std::iter::repeat_n(0, self.first_key - octave_start);
            self.buckets.splice(..0, missing);
            self.first_key = octave_start;
        }
        let needed = octave_start + BUCKETS_PER_OCTAVE - self.first_key;
        if needed > self.buckets.len() {
            self.buckets.resize(needed, 0);
        }
        &mut self.buckets[key - self.first_key]
    }
}

/// Positive floats sort as their bits do, so the leading bits number the buckets in order.
#[inline]
fn key_of(value: f64) -> usize {
    (value.to_bits() >> DROPPED_BITS) as usize
}

fn middle_of(key: usize) -> f64 {
    f64::from_bits(((key as u64) << DROPPED_BITS) | (1 << (DROPPED_BITS - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn of(values: &[f64]) -> Distribution {
        let mut distribution = Distribution::new();
        for &value in values {
            distribution.insert(value).unwrap();
        }
        distribution
    }

    fn values() -> impl Strategy<Value = Vec<f64>> {
        let positive = (-10.0..40.0).prop_map(f64::exp2);
        prop::collection::vec(prop_oneof![9 => positive, 1 => Just(0.0)], 1..100)
    }

    #[test]
    fn no_values_have_no_statistics() {
        let empty = Distribution::new();
        let statistics = [empty.min(), empty.max(), empty.mean(), empty.median()];
        assert_eq!(statistics, [None; 4]);
    }

    #[test]
    fn equal_values_and_pairs_are_exact() {
        assert_eq!(of(&[1234.5; 7]).median(), Some(1234.5));
        let pair = of(&[1000.0, 10.0]);
        assert_eq!((pair.median(), pair.mean()), (Some(505.0), Some(505.0)));
        assert_eq!((pair.count(), pair.sum()), (2, 1010.0));
        assert_eq!(pair.quantile(1.5), None);
    }

    #[test]
    fn values_out_of_range_change_nothing() {
        let mut distribution = of(&[f64::MIN_POSITIVE, -0.0, f64::MAX]);
        let before = distribution.clone();
        for value in [-1.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            assert!(distribution.insert(value).is_err(), "{value}");
        }
        assert_eq!(distribution, before);
    }

    #[test]
    fn memory_follows_the_range_and_not_the_count() {
        let values: Vec<f64> = (0..100_000).map(|i| f64::from(i % 1024)).collect();
        assert_eq!(of(&values).buckets.len(), 10 * BUCKETS_PER_OCTAVE);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn quantiles_are_within_one_percent(mut values in values(), fraction in 0.0..=1.0f64) {
            let estimate = of(&values).quantile(fraction).unwrap();
            values.sort_by(f64::total_cmp);
            let position = fraction * (values.len() - 1) as f64;
            let exact = values[position.floor() as usize] * (1.0 - position.fract())
                + values[position.ceil() as usize] * position.fract();
            prop_assert!((estimate - exact).abs() <= exact * 0.01, "{estimate} for {exact}");
        }

        #[test]
        fn merging_is_inserting(first in values(), second in values()) {
            let mut merged = of(&first);
            merged.merge(&of(&second));
            merged.merge(&Distribution::new());
            let inserted = of(&[first, second].concat());
            prop_assert!((merged.sum - inserted.sum).abs() <= inserted.sum * 1e-12);
            merged.sum = inserted.sum;
            prop_assert_eq!(merged, inserted);
        }
    }
}
