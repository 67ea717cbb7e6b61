use crate::support::{OPS, PIPELINE, open};
use halmark_manifest::Settings;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const EXPRESSION_PARTS: &[&str] = &[
    "0",
    "1",
    "63",
    "9223372036854775807",
    "n",
    "é",
    " ",
    "(",
    ")",
    ",",
    "+",
    "-",
    "*",
    "/",
    "%",
    "<<",
    ">>",
    "<",
    "==",
    "&&",
    "||",
    "!",
    "min(",
    "ceil_div(",
];
const VALUES: &[&str] = &[
    "0",
    "-1",
    "1.5",
    "true",
    "9223372036854775807",
    "\"\"",
    "\"é\"",
    "\"n\"",
    "\"x\"",
    "\"WG\"",
    "\"1 << 62\"",
    "[]",
    "[[1]]",
    "{}",
    "{ expr = 1 }",
    "1979-05-27",
    "steps",
    "é",
];

/// The text with one of its words, numbers or strings replaced.
fn mutate(text: &str, index: Index, replacement: &str) -> String {
    let words: Vec<&str> = text
        .split([' ', '\n', ',', ';'])
        .filter(|it| !it.is_empty())
        .collect();
    let word = index.get(&words);
    let start = word.as_ptr() as usize - text.as_ptr() as usize;
    format!(
        "{}{replacement}{}",
        &text[..start],
        &text[start + word.len()..]
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_expression_has_a_value_or_a_place(parts in prop::collection::vec(select(EXPRESSION_PARTS), 1..9)) {
        match Settings::new().sweep(&[format!("n={}", parts.concat())]) {
            Ok(points) => prop_assert!(!points.is_empty()),
            Err(error) => prop_assert!(error.to_string().starts_with("--dim: ")),
        }
    }

    #[test]
    fn arithmetic_is_checked(a in any::<i64>(), b in any::<i64>(), shifts in (1..64, 1..64)) {
        let (a, b): (i64, i64) = (a >> shifts.0, b >> shifts.1);
        for (operator, expected) in [("+", a.checked_add(b)), ("*", a.checked_mul(b)), ("/", a.checked_div(b))] {
            let points = Settings::new().sweep(&[format!("n={a} {operator} {b}")]);
            prop_assert_eq!(points.ok().map(|points| points[0].dims()[0].1), expected);
        }
    }

    #[test]
    fn a_damaged_file_loads_or_names_a_line(in_shader in prop::bool::weighted(0.2), index in any::<Index>(), value in select(VALUES)) {
        let opened = match in_shader {
            true => open(PIPELINE, &mutate(OPS, index, value)),
            false => open(&mutate(PIPELINE, index, value), OPS),
        };
        match opened {
            Ok(manifest) => prop_assert!(manifest.instantiate(&Settings::new()).is_ok()),
            Err(error) => prop_assert!(error.contains("m.toml:") || error.contains("ops.wgsl:"), "{error}"),
        }
    }
}
