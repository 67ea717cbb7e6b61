//! Figures as text. One that is not finite is a dash.

use halmark_text::{duration, duration_unit, three_digits};

pub(crate) const UNKNOWN: &str = "–";

pub(crate) fn time(nanoseconds: f64) -> String {
    finite(nanoseconds, |it| duration(it).replace('u', "µ"))
}

/// The nanoseconds in the unit that suits a time, and its name.
pub(crate) fn time_unit(nanoseconds: f64) -> (f64, &'static str) {
    match duration_unit(nanoseconds) {
        (scale, "us") => (scale, "µs"),
        other => other,
    }
}

pub(crate) fn rate(per_second: f64, unit: &str) -> String {
    finite(per_second, |it| halmark_text::rate(it, unit))
}

pub(crate) fn percent(fraction: f64) -> String {
    finite(100.0 * fraction, |it| decimal(it, 1) + "%")
}

pub(crate) fn ratio(ratio: f64) -> String {
    finite(ratio, |it| decimal(it, 3))
}

pub(crate) fn speedup(speedup: f64) -> String {
    finite(speedup, |it| decimal(it, 2) + "×")
}

/// A number that is usually whole.
pub(crate) fn count(count: f64) -> String {
    finite(count, |it| match it.fract() == 0.0 {
        true => decimal(it, 0),
        false => three_digits(it),
    })
}

/// As in `1 call` and `2 calls`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A huge value has an exponent, or it would stretch its column.
fn decimal(value: f64, places: usize) -> String {
    match value.abs() < 1e6 {
        true => format!("{value:.places$}"),
        false => format!("{value:.2e}"),
    }
}

fn finite(value: f64, show: impl FnOnce(f64) -> String) -> String {
    match value.is_finite() {
        true => show(value),
        false => UNKNOWN.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_a_unit_that_suits_them() {
        let times = [0.0, 12.34, 999.6, -2.5e6, 61e9, f64::NAN].map(time);
        let expected = ["0 ns", "12.3 ns", "1.00 µs", "-2.50 ms", "61.0 s", "–"];
        assert_eq!(times, expected);
        assert_eq!(rate(45.67e9, "FLOP"), "45.7 GFLOP/s");
        assert_eq!(rate(f64::INFINITY, "B"), "–");
        assert_eq!([1.05, 2.2e58].map(ratio), ["1.050", "2.20e58"]);
        assert_eq!([6.0, 0.25].map(count), ["6", "0.250"]);
    }
}
