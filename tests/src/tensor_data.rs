//! Varied but repeatable contents for input tensors, as raw little-endian bytes.

use anyhow::{Context, Result, bail};

/// Fills a tensor of a type such as `4x8xf32`. Floats have either sign and magnitudes from 1/8 to
/// 2. Integers take any value, or with a `bound` any value from 0 up to it.
pub(crate) fn generate(tensor_type: &str, bound: Option<u64>, seed: u64) -> Result<Vec<u8>> {
    let mut count = 1_usize;
    let mut element = tensor_type;
    while element.starts_with(|first: char| first.is_ascii_digit()) {
        let (size, rest) = element.split_once('x').context("no element type")?;
        count *= size.parse::<usize>()?;
        element = rest;
    }

    let mut random = SplitMix(seed);
    let (width, exponent_bits) = match element {
        "i1" => return Ok((0..count).map(|_| (random.next() & 1) as u8).collect()),
        "f8E4M3FN" => (8, Some(4)),
        "f8E5M2" => (8, Some(5)),
        "f16" => (16, Some(5)),
        "bf16" => (16, Some(8)),
        "f32" => (32, Some(8)),
        "f64" => (64, Some(11)),
        _ => match element.trim_start_matches(['s', 'u']).strip_prefix('i') {
            Some(width @ ("8" | "16" | "32" | "64")) => (width.parse()?, None),
            _ => bail!("cannot generate elements of type {element}"),
        },
    };
    let mut bytes = Vec::new();
    for _ in 0..count {
        let bits = match (exponent_bits, bound) {
            (Some(exponent_bits), _) => random.float(width, exponent_bits),
            (None, Some(bound)) => random.next() % bound,
            (None, None) => random.next(),
        };
        bytes.extend_from_slice(&bits.to_le_bytes()[..width / 8]);
    }
    Ok(bytes)
}

struct SplitMix(u64);

impl SplitMix {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn float(&mut self, width: usize, exponent_bits: usize) -> u64 {
        let fraction_bits = width - 1 - exponent_bits;
        let bias = (1 << (exponent_bits - 1)) - 1;
        let sign = self.next() & 1;
        let exponent = bias - self.next() % 4;
        let fraction = self.next() & ((1 << fraction_bits) - 1);
        sign << (width - 1) | exponent << fraction_bits | fraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_moderate_distinct_and_of_both_signs() {
        let bytes = generate("4x8xf32", None, 1).unwrap();
        let chunks = bytes.as_chunks().0.iter();
        let mut values: Vec<_> = chunks.copied().map(f32::from_le_bytes).collect();
        values.sort_by(f32::total_cmp);
        values.dedup();
        assert_eq!(values.len(), 32);
        assert!(values[0] < 0.0 && values[31] > 0.0);
        assert!(values.iter().all(|x| (0.125..2.0).contains(&x.abs())));
    }

    #[test]
    fn bounded_integers_cover_their_range() {
        let bytes = generate("100xi8", Some(5), 1).unwrap();
        assert_eq!(bytes.iter().min(), Some(&0));
        assert_eq!(bytes.iter().max(), Some(&4));
    }
}
