//! Floats with six significant digits, as C's `%G` writes them.

use std::fmt;

const DIGITS: i32 = 6;

pub(crate) struct General(pub(crate) f64);

impl fmt::Display for General {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.0;
        if value.is_nan() {
            return f.write_str(if value.is_sign_negative() {
                "-NAN"
            } else {
                "NAN"
            });
        }
        if value.is_infinite() {
            return f.write_str(if value < 0.0 { "-INF" } else { "INF" });
        }
        // Rounding may carry into the next power of ten, so the exponent is read after it.
        let scientific = format!("{value:.*E}", DIGITS as usize - 1);
        let (mantissa, exponent) = scientific.split_once('E').ok_or(fmt::Error)?;
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        if (-4..DIGITS).contains(&exponent) {
            let decimals = (DIGITS - 1 - exponent) as usize;
            f.write_str(without_trailing_zeros(&format!("{value:.decimals$}")))
        } else {
            write!(f, "{}E{exponent:+03}", without_trailing_zeros(mantissa))
        }
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
}
