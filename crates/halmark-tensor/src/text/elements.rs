//! The list of values after a tensor's `=`.

use super::literal;
use halmark_text::quoted;

use crate::error::failure;
use crate::number::{Codec, load};
use crate::tensor::Size;
use crate::{ElementType, Error, Tensor, TensorType};

/// Brackets only separate values; their nesting is not checked.
pub(crate) fn tokens(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || ",[](){}".contains(c))
        .filter(|token| !token.is_empty())
        .collect()
}

/// A tensor of one token for each element, of one for all, or of zeros for none.
pub(crate) fn parse(
    element_type: ElementType,
    shape: Vec<usize>,
    tokens: &[&str],
) -> Result<Tensor, Error> {
    let size = Size::of(element_type, &shape)?;
    if let Some(packed) = packed_bytes(element_type, &size, tokens) {
        let mut tensor = Tensor::zeros(element_type, shape)?;
        repeat(tensor.bytes_mut(), &packed);
        return Ok(tensor);
    }
    if tokens.len() > 1 && tokens.len() != size.elements {
        return Err(failure!(
            Mismatch,
            "{} has {} elements, but {} values were given; give them all, or one for all",
            TensorType::with_shape(element_type, &shape),
            size.elements,
            tokens.len()
        ));
    }
    // Eight elements of any width end on a byte boundary, so a splat can repeat them.
    let count = if tokens.len() == 1 { 8 } else { tokens.len() };
    let mut pattern = Tensor::zeros(element_type, vec![count])?.into_bytes();
    let odd_hex = odd_integers_as_hex(element_type, tokens);
    for index in 0..count {
        let position = index % tokens.len();
        match &odd_hex {
            Some((codec, values)) => codec.set_bits(&mut pattern, index, values[position]),
            None => store(element_type, &mut pattern, index, tokens[position])?,
        }
    }
    let mut tensor = Tensor::zeros(element_type, shape)?;
    repeat(tensor.bytes_mut(), &pattern);
    let used_bits = size.elements % 8 * element_type.bit_count() % 8;
    if let (Some(last), 1..) = (tensor.bytes_mut().last_mut(), used_bits) {
        *last &= (1 << used_bits) - 1;
    }
    Ok(tensor)
}

fn repeat(bytes: &mut [u8], pattern: &[u8]) {
    if !pattern.is_empty() {
        for chunk in bytes.chunks_mut(pattern.len()) {
            chunk.copy_from_slice(&pattern[..chunk.len()]);
        }
    }
}

/// IREE's tools take types narrower than a byte as packed bytes in hex: `4xi4=21 43`.
fn packed_bytes(element_type: ElementType, size: &Size, tokens: &[&str]) -> Option<Vec<u8>> {
    let is_packed = element_type.bit_count() < 8 && size.elements > size.bytes;
    if !is_packed || (tokens.len() != 1 && tokens.len() != size.bytes) {
        return None;
    }
    tokens
        .iter()
        .map(|token| Some(literal::hex_bytes(token, 1)?[0]))
        .collect()
}

/// Integers of odd widths print as hex, so a list that is all in that form reads back as hex.
fn odd_integers_as_hex(element_type: ElementType, tokens: &[&str]) -> Option<(Codec, Vec<u64>)> {
    let codec = Codec::of(element_type).filter(|_| element_type.is_odd_integer())?;
    let value = |token: &&str| {
        let bits = load(&literal::hex_bytes(
            token,
            element_type.bit_count().div_ceil(8),
        )?) as u64;
        (bits <= codec.mask()).then_some(bits)
    };
    Some((codec, tokens.iter().map(value).collect::<Option<_>>()?))
}

fn store(
    element_type: ElementType,
    bytes: &mut [u8],
    index: usize,
    token: &str,
) -> Result<(), Error> {
    let width = element_type.bit_count() / 8;
    let is_whole_bytes = element_type.bit_count().is_multiple_of(8);
    if let Some(codec) = Codec::of(element_type) {
        codec.set_bits(bytes, index, literal::bits(codec, token)?);
    } else if let Some(element) = literal::hex_bytes(token, width).filter(|_| is_whole_bytes) {
        bytes[index * width..][..width].copy_from_slice(&element);
    } else if let Some(codec) = Codec::of(element_type.part_type()) {
        for (part, text) in literal::complex_parts(token).into_iter().enumerate() {
            codec.set_bits(bytes, 2 * index + part, literal::bits(codec, text)?);
        }
    } else {
        return Err(failure!(
            Syntax,
            "{} is not a value of {element_type}; write its bytes, as {} hex digits",
            quoted(token),
            2 * width.max(1)
        ));
    }
    Ok(())
}
