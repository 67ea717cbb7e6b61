//! Numbers as the database's files and reports spell them.

use std::fmt::Write;

pub(crate) fn is_valid_time(us: f64) -> bool {
    us.is_finite() && us > 0.0
}

/// Whether a cell reads as a positive number in any locale. It errs towards keeping a row.
pub(super) fn may_be_time(cell: &str) -> bool {
    let cell = cell.trim();
    match cell.parse() {
        Ok(us) => is_valid_time(us),
        Err(_) => !cell.starts_with('-') && cell.contains(|it| matches!(it, '1'..='9')),
    }
}

/// A time with six decimals, or with an exponent if those would all be 0.
pub(crate) fn time(us: f64) -> String {
    if us > 0.0 && us < 1e-6 {
        return format!("{us:.6e}");
    }
    let mut text = String::new();
    push_six_decimals(&mut text, us);
    text
}

/// Appends what `{:.6}` would. That is slow on round numbers, of which counters are full.
pub(super) fn push_six_decimals(text: &mut String, value: f64) {
    let millionths = value * 1e6;
    let nearest = (millionths + 0.5) as u64;
    // Below 1e14 the product is off by less than 0.01, so away from a tie it rounds rightly.
    let is_safe = millionths < 1e14 && (millionths - nearest as f64).abs() < 0.4;
    let _ = match is_safe && value.is_sign_positive() {
        true => write!(text, "{}.{:06}", nearest / 1_000_000, nearest % 1_000_000),
        false => write!(text, "{value:.6}"),
    };
}

/// Such as `1 row` or `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn six_decimals_agree_with_the_standard_library(
            value in prop_oneof![
                any::<f64>(),
                0.0..2e8,
                (0..1u64 << 50).prop_map(|halves| halves as f64 / 2e6),
            ],
        ) {
            let mut text = String::new();
            push_six_decimals(&mut text, value);
            prop_assert_eq!(text, format!("{value:.6}"));
        }
    }
}
