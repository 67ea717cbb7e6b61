//! Places values along a chart's width, in percent, so that charts stretch and their text does not.

use crate::number::time_unit;

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
}

/// A stretch of an axis.
pub(crate) struct Extent {
    pub(crate) x: String,
    pub(crate) width: String,
}

/// A labelled place on an axis.
pub(crate) struct Tick {
    pub(crate) x: String,
    pub(crate) label: String,
    /// SVG's `text-anchor`, which keeps a label near an edge inside the chart.
    pub(crate) anchor: &'static str,
}

impl Axis {
    pub(crate) fn new(low: f64, high: f64) -> Self {
        Axis { low, high }
    }

    /// The least axis that holds 0 and each finite value.
    pub(crate) fn from_zero(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|it| it.is_finite());
        finite.fold(Axis::new(0.0, 0.0), |axis, value| {
            Axis::new(axis.low.min(value), axis.high.max(value))
        })
    }

    pub(crate) fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// From 0 to 1, whatever the value.
    pub(crate) fn fraction(self, value: f64) -> f64 {
        let fraction = (value - self.low) / (self.high - self.low);
        match fraction > 0.0 {
            true => fraction.min(1.0),
            false => 0.0,
        }
    }

    pub(crate) fn x(self, value: f64) -> String {
        length(self.fraction(value))
    }

    pub(crate) fn extent(self, from: f64, to: f64) -> Extent {
        let (from, to) = (self.fraction(from), self.fraction(to));
        Extent {
            x: length(from.min(to)),
            width: length((to - from).abs()),
        }
    }

    /// The stretch from 0 to `value`, which is empty if that is not finite.
    pub(crate) fn bar(self, value: f64) -> Extent {
        self.extent(0.0, if value.is_finite() { value } else { 0.0 })
    }

    pub(crate) fn tick(self, value: f64, label: String) -> Tick {
        let anchor = match self.fraction(value) {
            ..0.05 => "start",
            0.95.. => "end",
            _ => "middle",
        };
        Tick {
            x: self.x(value),
            label,
            anchor,
        }
    }

    /// A few round times on an axis of nanoseconds, with the digits that tell them apart.
    pub(crate) fn time_ticks(self) -> Vec<Tick> {
        const MAX_STEPS: u8 = 7;
        let least = (self.high - self.low) / f64::from(MAX_STEPS);
        if !least.is_normal() {
            return Vec::new();
        }
        let power = 10f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
        let step = steps.find(|&it| it >= least).unwrap_or(10.0 * power);
        let (scale, unit) = time_unit(self.high);
        let digits = (-(step / scale).log10() - 1e-9).ceil().clamp(0.0, 9.0) as usize;
        let first = (self.low / step).ceil();
        (0..=MAX_STEPS)
            .map(|index| (first + f64::from(index)) * step)
            .take_while(|&value| value <= self.high)
            .map(|value| self.tick(value, format!("{:.digits$} {unit}", value / scale)))
            .collect()
    }
}

fn length(fraction: f64) -> String {
    format!("{:.3}%", 100.0 * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> Vec<String> {
        let ticks = Axis::new(low, high).time_ticks();
        ticks.into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct() {
        assert_eq!(labels(0.0, 16e6), ["0 ms", "5 ms", "10 ms", "15 ms"]);
        assert_eq!(labels(1001.0, 1016.0), ["1.005 µs", "1.010 µs", "1.015 µs"]);
        assert!(labels(0.0, 0.0).is_empty());
    }

    #[test]
    fn a_negative_bar_ends_where_the_others_begin() {
        let axis = Axis::from_zero([3.0, -1.0, f64::INFINITY]);
        let bars = [-1.0, 3.0, f64::NAN].map(|it| axis.bar(it));
        assert_eq!(
            bars.map(|bar| format!("{} {}", bar.x, bar.width)),
            ["0.000% 25.000%", "25.000% 75.000%", "25.000% 0.000%"]
        );
    }
}
