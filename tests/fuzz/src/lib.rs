//! A harness for every parser. `cargo test` runs each on seeded mutations of valid files, and
//! `cargo xtask fuzz` runs the same ones under libFuzzer.
//!
//! To add one, write a module in `targets/` with a `TARGET`, and list it in `targets.rs`.
//! libFuzzer takes the words of a text format from `dictionaries/NAME.dict`, if there is one.

mod memory;
#[cfg(test)]
mod mutation;
mod support;
mod targets;

use anyhow::{Result, anyhow};

pub use targets::TARGETS;

/// The heap that a harness may use for each byte of its input, beyond [`Target::memory`].
const MEMORY_PER_INPUT_BYTE: usize = 256;

/// One parser, and how to try it.
#[derive(Debug)]
pub struct Target {
    /// Parses any bytes and uses the result. It panics on a fault.
    harness: fn(&[u8]),
    /// Valid inputs, from which the mutations start.
    seeds: fn() -> Vec<Vec<u8>>,
    /// The bytes of heap that even a tiny input may take, such as what a stated limit allows.
    memory: usize,
    /// How many mutations `cargo test` tries.
    #[cfg_attr(not(test), expect(dead_code))]
    cases: u32,
}

impl Target {
    const fn new(harness: fn(&[u8]), seeds: fn() -> Vec<Vec<u8>>) -> Self {
        Self {
            harness,
            seeds,
            memory: 4 << 20,
            cases: 2000,
        }
    }

    /// The target of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = TARGETS.iter().find(|(known, _)| *known == name);
        found.map(|(_, target)| target).ok_or_else(|| {
            let names = Vec::from_iter(TARGETS.iter().map(|(name, _)| *name));
            anyhow!("there is no target `{name}`; use {}", names.join(", "))
        })
    }

    /// Valid inputs. Some are compiled on first use.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        (self.seeds)()
    }

    /// Runs the harness, and panics if it does or if it takes too much memory.
    pub fn check(&self, input: &[u8]) {
        let peak = memory::peak(|| (self.harness)(input));
        let allowed = self.memory + MEMORY_PER_INPUT_BYTE * input.len();
        assert!(
            peak <= allowed,
            "an input of {} bytes took {peak} bytes of memory, and may take {allowed}",
            input.len()
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "an input of 1 bytes took 1073741824 bytes"]
    fn an_allocation_sized_by_a_header_fails_even_if_never_touched() {
        let harness = |input: &[u8]| drop(std::hint::black_box(vec![0u8; 1 << input[0]]));
        Target::new(harness, Vec::new).check(&[30]);
    }
}
