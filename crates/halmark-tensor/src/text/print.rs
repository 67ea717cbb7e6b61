//! Writes a tensor as IREE's tools do.

use std::fmt::{self, Write};

use crate::number::Codec;
use crate::{ElementType, Tensor};

const DEFAULT_MAX_ELEMENTS: usize = 1024;

/// An empty tensor can have any number of empty rows without taking memory.
const MAX_EMPTY_ROWS: usize = 1 << 16;

impl Tensor {
    /// The text form, with `...` in place of the elements after the first `max_elements`.
    pub fn display(&self, max_elements: usize) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| write_tensor(f, self, max_elements))
    }
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_tensor(f, self, DEFAULT_MAX_ELEMENTS)
    }
}

fn write_tensor(f: &mut fmt::Formatter<'_>, tensor: &Tensor, max_elements: usize) -> fmt::Result {
    write!(f, "{}=", tensor.tensor_type())?;
    let shape = tensor.shape();
    // Nothing is nested inside a dimension of size zero.
    let depth = (shape.iter().position(|size| *size == 0)).unwrap_or(shape.len().saturating_sub(1));
    let row_length = shape.get(depth).copied().unwrap_or(1);
    let outer = &shape[..depth];
    let row_count = outer
        .iter()
        .fold(1usize, |count, size| count.saturating_mul(*size));
    if row_length == 0 && row_count > MAX_EMPTY_ROWS {
        return Ok(());
    }
    let mut brackets = depth;
    for row in 0..row_count {
        (0..brackets).try_for_each(|_| f.write_char('['))?;
        let start = row * row_length;
        let shown = row_length.min(max_elements.saturating_sub(start));
        for column in 0..shown {
            let separator = if column == 0 { "" } else { " " };
            write!(f, "{separator}{}", element(tensor, start + column))?;
        }
        if shown < row_length {
            f.write_str("...")?;
        }
        brackets = levels_ending_after(row, outer);
        (0..brackets).try_for_each(|_| f.write_char(']'))?;
    }
    Ok(())
}

/// How many bracket pairs close after `row`. As many open before the next.
fn levels_ending_after(row: usize, outer: &[usize]) -> usize {
    let mut rows_in_level = 1;
    let ends = |size: &&usize| {
        let ends = (row + 1).is_multiple_of(rows_in_level);
        rows_in_level *= **size;
        ends
    };
    outer.iter().rev().take_while(ends).count()
}

/// One element: a number, or the hex of its bytes where IREE's tools print that.
pub(crate) fn element(tensor: &Tensor, index: usize) -> impl fmt::Display + '_ {
    fmt::from_fn(move |f| {
        let element_type = tensor.element_type();
        if let Some(codec) = Codec::of(element_type)
            && element_type != ElementType::I1
            && !element_type.is_odd_integer()
        {
            let number = codec.get(tensor.bytes(), index);
            // IREE's tools show the sign of a NaN only for these types.
            let shows_nan_sign = matches!(
                element_type,
                ElementType::BF16 | ElementType::F32 | ElementType::F64
            );
            if number.to_f64().is_nan() && !shows_nan_sign {
                return f.write_str("NAN");
            }
            return write!(f, "{number}");
        }
        element_bytes(tensor, index).try_for_each(|byte| write!(f, "{byte:02X}"))
    })
}

/// The bits of an element of any width, padded with zeros to whole bytes.
pub(crate) fn element_bytes(tensor: &Tensor, index: usize) -> impl Iterator<Item = u8> + '_ {
    let width = tensor.element_type().bit_count() as u64;
    (0..width).step_by(8).map(move |offset| {
        let start = index as u64 * width + offset;
        let byte = |step: u64| tensor.bytes().get((start / 8 + step) as usize).copied();
        let window = u16::from_le_bytes([byte(0).unwrap_or(0), byte(1).unwrap_or(0)]);
        (window >> (start % 8) & ((1 << (width - offset).min(8)) - 1)) as u8
    })
}
