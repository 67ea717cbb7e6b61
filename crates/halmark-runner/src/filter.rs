//! Choosing benchmarks by name.

use crate::{Error, Result};
use regex::Regex;
use std::str::FromStr;

/// A test of benchmark names, parsed as Google Benchmark's `--benchmark_filter`.
///
/// It is a regular expression that may match anywhere in the name. A leading `-` inverts it.
/// `all`, the empty text and the default match every name.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pattern: Option<Regex>,
    inverted: bool,
}

impl Filter {
    /// Whether the benchmark with this [name](crate::Benchmark::name) should run.
    pub fn matches(&self, name: &str) -> bool {
        let found = self.pattern.as_ref().is_none_or(|p| p.is_match(name));
        found != self.inverted
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if matches!(text, "" | "all") {
            return Ok(Self::default());
        }
        let excluded = text.strip_prefix('-');
        let pattern = Regex::new(excluded.unwrap_or(text)).map_err(|error| {
            Error::invalid_option(format!(
                "the filter `{text}` is not a regular expression: {error}"
            ))
        })?;
        Ok(Self {
            pattern: Some(pattern),
            inverted: excluded.is_some(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(filter: &str) -> Vec<&'static str> {
        let filter: Filter = filter.parse().unwrap();
        let names = ["BM_one/real_time", "BM_two/real_time", "BM_call"];
        let matching = names.into_iter().filter(|name| filter.matches(name));
        matching.map(|name| &name[3..6]).collect()
    }

    #[test]
    fn searches_anywhere_and_inverts() {
        assert_eq!(kept("two"), ["two"]);
        assert_eq!(kept("^BM_(one|two)/"), ["one", "two"]);
        assert_eq!(kept("-two"), ["one", "cal"]);
        assert_eq!(kept("^two"), [""; 0]);
    }

    #[test]
    fn all_is_special_only_on_its_own() {
        assert_eq!(kept("all").len(), 3);
        assert_eq!(kept("").len(), 3);
        assert_eq!(kept("-all"), ["one", "two"]);
    }

    #[test]
    fn a_bad_expression_is_an_error() {
        let error = "BM_(".parse::<Filter>().unwrap_err().to_string();
        assert!(error.starts_with("the filter `BM_(` is not a regular expression"));
    }
}
