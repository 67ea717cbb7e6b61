//! How long a repetition lasts.

use crate::{Error, Result};
use std::str::FromStr;
use std::time::Duration;

/// Each unit with its count in a second. `s` ends the others, so it comes last.
const UNITS: [(&str, f64); 9] = [
    ("ns", 1e9),
    ("us", 1e6),
    ("\u{b5}s", 1e6),
    ("\u{3bc}s", 1e6),
    ("ms", 1e3),
    ("s", 1.0),
    ("m", 1.0 / 60.0),
    ("min", 1.0 / 60.0),
    ("h", 1.0 / 3600.0),
];

/// The least that one repetition runs. It parses from `4x`, or as [`parse_duration`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MinTime {
    /// This many iterations, rounded up to whole batches.
    Iterations(u64),
    /// As many iterations as it takes to fill this time.
    Duration(Duration),
}

impl MinTime {
    /// Whether `text` is a bare number. That means seconds, but its writer may have meant
    /// iterations, so it deserves a warning.
    pub fn lacks_unit(text: &str) -> bool {
        text.trim().parse::<f64>().is_ok()
    }
}

impl Default for MinTime {
    /// Half a second.
    fn default() -> Self {
        Self::Duration(Duration::from_millis(500))
    }
}

impl FromStr for MinTime {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = match text.trim().strip_suffix('x') {
            Some(count) => count.parse().ok().filter(|&n| n > 0).map(Self::Iterations),
            None => parse_duration(text).ok().map(Self::Duration),
        };
        parsed.ok_or_else(|| {
            Error::invalid_option(format!(
                "`{text}` is neither a positive count of iterations, such as 4x, nor a time, \
                 such as 0.5s, 10ms or 250us"
            ))
        })
    }
}

/// Parses a time such as `0.5s`, `10ms`, `250us` or `800ns`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let trimmed = text.trim();
    let (number, per_second) = UNITS
        .iter()
        .find_map(|&(unit, per_second)| Some((trimmed.strip_suffix(unit)?, per_second)))
        .unwrap_or((trimmed, 1.0));
    let number = number.trim_end().parse::<f64>().ok();
    number
        .and_then(|number| Duration::try_from_secs_f64(number / per_second).ok())
        .ok_or_else(|| {
            Error::invalid_option(format!(
                "`{text}` is not a time, such as 0.5s, 10ms or 250us"
            ))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_counts_and_times() {
        assert_eq!("4x".parse(), Ok(MinTime::Iterations(4)));
        for (text, nanoseconds) in [
            ("0.5s", 500_000_000),
            ("10ms", 10_000_000),
            ("250us", 250_000),
            ("250 \u{b5}s", 250_000),
            ("800ns", 800),
            ("1e-3s", 1_000_000),
            ("0.01", 10_000_000),
            ("0s", 0),
            ("10m", 600_000_000_000),
        ] {
            let expected = MinTime::Duration(Duration::from_nanos(nanoseconds));
            assert_eq!(text.parse(), Ok(expected), "{text}");
            assert_eq!(MinTime::lacks_unit(text), text == "0.01", "{text}");
        }
    }

    #[test]
    fn refuses_everything_else() {
        let counts = ["0x", "-1x", "1.5x", "x", "99999999999999999999x"];
        let times = ["", "s", "-1s", "nan", "infs", "1e300s", "10d", "1s2", "1ss"];
        for text in counts.into_iter().chain(times) {
            let error = text.parse::<MinTime>().unwrap_err().to_string();
            assert!(
                error.starts_with(&format!("`{text}` is neither")),
                "{error}"
            );
        }
    }
}
