//! Numbers in the forms of C's `printf`, which Google Benchmark's readers expect.

/// As `%.*e`: the exponent has a sign and at least two digits.
pub(crate) fn scientific(value: f64, decimals: usize) -> String {
    match split_scientific(value, decimals) {
        Some((mantissa, exponent)) => format!("{mantissa}e{exponent:+03}"),
        None => non_finite(value),
    }
}

/// As `%g`: six significant digits, without trailing zeros.
pub(crate) fn general(value: f64) -> String {
    match split_scientific(value, 5) {
        Some((_, exponent @ -4..=5)) => {
            let decimals = (5 - exponent) as usize;
            trim_zeros(&format!("{value:.decimals$}")).to_owned()
        }
        Some((mantissa, exponent)) => format!("{}e{exponent:+03}", trim_zeros(&mantissa)),
        None => non_finite(value),
    }
}

/// As [`general`], with an SI prefix above 999 and below 0.01.
pub(crate) fn with_si_prefix(value: f64) -> String {
    let mut scaled = value;
    if value.abs() > 999.0 {
        for prefix in "kMGTPEZY".chars() {
            scaled /= 1e3;
            if scaled.abs() <= 999.0 {
                return format!("{}{prefix}", general(scaled));
            }
        }
    } else if value.abs() < 0.01 {
        for prefix in "munpfazy".chars() {
            scaled *= 1e3;
            if scaled.abs() >= 1.0 {
                return format!("{}{prefix}", general(scaled));
            }
        }
    }
    general(value)
}

/// A time for the console's ten-character column.
pub(crate) fn console_time(time: f64) -> String {
    match time.abs() {
        ..1.0 => format!("{time:.3}"),
        ..10.0 => format!("{time:.2}"),
        ..100.0 => format!("{time:.1}"),
        ..=9_999_999_999.0 => format!("{time:.0}"),
        _ => scientific(time, 4),
    }
}

/// A fraction in hundredths, with two decimals.
pub(crate) fn percentage(fraction: f64) -> String {
    if fraction.is_finite() {
        format!("{:.2}", 100.0 * fraction)
    } else {
        non_finite(fraction)
    }
}

/// The rounded mantissa and the exponent of a finite number.
fn split_scientific(value: f64, decimals: usize) -> Option<(String, i32)> {
    let text = format!("{value:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e')?;
    Some((mantissa.to_owned(), exponent.parse().ok()?))
}

fn non_finite(value: f64) -> String {
    value.to_string().to_ascii_lowercase()
}

fn trim_zeros(number: &str) -> &str {
    if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(format: impl Fn(f64) -> String, cases: &[(f64, &str)]) {
        for &(value, expected) in cases {
            assert_eq!(format(value), expected, "for {value:e}");
        }
    }

    #[test]
    fn scientific_pads_the_exponent() {
        let cases = [
            (0.0, "0.0000000000000000e+00"),
            (0.1, "1.0000000000000001e-01"),
            (-250.0, "-2.5000000000000000e+02"),
            (1e100, "1.0000000000000000e+100"),
        ];
        check(|value| scientific(value, 16), &cases);
    }

    #[test]
    fn general_chooses_its_form_after_rounding() {
        let cases = [
            (0.0, "0"),
            (100_000.0, "100000"),
            (999_999.4, "999999"),
            (999_999.6, "1e+06"),
            (1_234_567.0, "1.23457e+06"),
            (0.000_099_999_99, "0.0001"),
            (0.000_012_5, "1.25e-05"),
            (f64::NAN, "nan"),
            (f64::NEG_INFINITY, "-inf"),
        ];
        check(general, &cases);
    }

    #[test]
    fn prefixes_begin_above_999_and_below_a_hundredth() {
        let cases = [
            (0.0, "0"),
            (0.01, "0.01"),
            (0.0099, "9.9m"),
            (2.5e-7, "250n"),
            (999.0, "999"),
            (999.5, "0.9995k"),
            (-3.5e9, "-3.5G"),
            (1e30, "1e+30"),
            (f64::INFINITY, "inf"),
        ];
        check(with_si_prefix, &cases);
    }

    #[test]
    fn console_times_lose_decimals_as_they_grow() {
        let cases = [
            (0.0004, "0.000"),
            (1.0, "1.00"),
            (10.0, "10.0"),
            (100.0, "100"),
            (9_999_999_999.0, "9999999999"),
            (1.5e10, "1.5000e+10"),
            (f64::NAN, "nan"),
        ];
        check(console_time, &cases);
    }
}
