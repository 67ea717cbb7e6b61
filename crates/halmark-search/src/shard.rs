//! How several machines divide a list without communicating.

use std::str::FromStr;

const MOST: usize = 4096;
const LEAST_BUDGET: usize = 32;

/// One share of a list, written `K/N` with K from 1 to N, or `merge` for the step that joins the shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: Option<usize>,
    count: usize,
}

impl Shard {
    /// Whether the item at `place` is this share's. The merge has none.
    pub fn has(self, place: usize) -> bool {
        // Each round starts at the next share. Otherwise a share could get only one value of the
        // list's last axis.
        self.index == Some((place + place / self.count) % self.count)
    }

    /// Its part of a budget of `candidates`. A search learns little from a handful of times, so a
    /// small budget is divided less.
    pub fn budget(self, candidates: usize) -> usize {
        candidates
            .div_ceil(self.count)
            .max(candidates.min(LEAST_BUDGET))
    }

    /// The number of shares.
    pub fn count(self) -> usize {
        self.count
    }

    /// Whether this is the step that joins the shares.
    pub fn is_merge(self) -> bool {
        self.index.is_none()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("merge") {
            return Ok(Self {
                index: None,
                count: 1,
            });
        }
        let numbers = text
            .split_once('/')
            .map(|(k, n)| [k, n].map(|it| it.trim().parse::<usize>()));
        match numbers {
            Some([Ok(number @ 1..), Ok(count @ ..=MOST)]) if number <= count => Ok(Self {
                index: Some(number - 1),
                count,
            }),
            _ => Err(format!(
                "write K/N, as in 2/8, where K counts from 1 to N and N is at most {MOST}"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_has_one_share_and_the_shares_are_even() {
        for count in [1, 2, 3, 8, 64] {
            let shards = Vec::from_iter(
                (1..=count).map(|it| format!("{it} / {count}").parse::<Shard>().unwrap()),
            );
            assert!((0..200).all(|place| shards.iter().filter(|it| it.has(place)).count() == 1));
            let sizes = Vec::from_iter(
                shards
                    .iter()
                    .map(|it| (0..200).filter(|&place| it.has(place)).count()),
            );
            assert!(sizes.iter().all(|it| it.abs_diff(200 / count) <= 1));
        }
        for text in ["0/2", "3/2", "1", "1/0", "-1/2", "1/5000", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
