//! Numbers as people read them.

/// A time with three digits and the unit that suits it, as in `12.3 us`.
pub fn duration(nanoseconds: f64) -> String {
    let (scale, unit) = duration_unit(nanoseconds);
    format!("{} {unit}", three_digits(nanoseconds / scale))
}

/// The unit that [`duration`] picks: its length in nanoseconds, and its name.
pub fn duration_unit(nanoseconds: f64) -> (f64, &'static str) {
    match nanoseconds.abs() {
        ..999.5 => (1.0, "ns"),
        ..999.5e3 => (1e3, "us"),
        ..999.5e6 => (1e6, "ms"),
        _ => (1e9, "s"),
    }
}

/// A rate with three digits and a decimal prefix, as in `45.7 GFLOP/s`.
pub fn rate(per_second: f64, unit: &str) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) = (prefixes.into_iter())
        .find(|(scale, _)| per_second >= 0.9995 * scale)
        .unwrap_or((1.0, ""));
    format!("{} {prefix}{unit}/s", three_digits(per_second / scale))
}

/// `value` with about three significant digits, and an exponent if it is tiny or huge.
pub fn three_digits(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        ..0.01 | 1e6.. => format!("{value:.2e}"),
        ..0.9995 => format!("{value:.3}"),
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

/// Two lower-case hexadecimal digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_a_unit_that_suits_them() {
        let times = [0.0, 12.34, 999.6, -2.5e6, 61e9].map(duration);
        assert_eq!(times, ["0 ns", "12.3 ns", "1.00 us", "-2.50 ms", "61.0 s"]);
        assert_eq!(rate(45.67e9, "FLOP"), "45.7 GFLOP/s");
        assert_eq!(hex(&[0, 171]), "00ab");
    }
}
