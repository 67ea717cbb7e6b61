//! Buffers with a shape and an element type: the tensors at a function's boundary.

use super::{BufferObject, Outcome, Runtime, object, open_length, size, text, text_of};
use halmark_program::{Error, ErrorKind};
use halmark_tensor::{ElementType, Tensor};
use halmark_text::inert;
use halmark_vm::{Call, Ref};
use std::rc::Rc;

pub(crate) const DENSE_ROW_MAJOR: i32 = 1;
const OPAQUE_ENCODING: i32 = 0;

pub(crate) struct View {
    pub(crate) buffer: Rc<BufferObject>,
    pub(crate) element_type: u32,
    pub(crate) encoding: i32,
    pub(crate) shape: Vec<i64>,
}

object!(View, "hal.buffer_view");

/// A module's own complaint about an input, in the words that IREE's users know.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Assertion(pub(super) String);

impl View {
    pub(crate) fn to_tensor(&self) -> halmark_program::Result<Tensor> {
        let unreadable = |reason: &dyn std::fmt::Display| {
            let (shape, element_type) = (shape_text(&self.shape), type_text(self.element_type));
            let message = format!("cannot read a tensor [{shape}] of {element_type}: {reason}");
            Error::new(ErrorKind::Failed, message)
        };
        let element_type = ElementType::from_hal_code(self.element_type)
            .ok_or_else(|| unreadable(&"the element type is unknown"))?;
        let shape: Vec<usize> = self.shape.iter().map(|&dim| dim as usize).collect();
        let length = shape
            .iter()
            .try_fold(1usize, |count, &dim| count.checked_mul(dim))
            .and_then(|count| element_type.byte_length(count))
            .ok_or_else(|| unreadable(&"it is too large"))?;
        let bytes = self
            .buffer
            .to_vec(length as u64)
            .map_err(|error| unreadable(&error))?;
        Tensor::new(element_type, shape, bytes).map_err(|error| unreadable(&error))
    }

    #[cold]
    fn shape_problem(&self, expected: &[i64]) -> String {
        let actual = &self.shape;
        let detail = match expected.iter().zip(actual).position(|(a, b)| a != b) {
            Some(axis) if expected.len() == actual.len() => format!(
                "dimension {axis} mismatch; expected {} but have {}",
                expected[axis], actual[axis]
            ),
            _ => format!(
                "rank mismatch; expected {} but have {}",
                expected.len(),
                actual.len()
            ),
        };
        let (expected, actual) = (shape_text(expected), shape_text(actual));
        format!("shape {detail}; expected shape `{expected}`, actual shape `{actual}`")
    }
}

fn shape_text(shape: &[i64]) -> String {
    shape
        .iter()
        .map(i64::to_string)
        .collect::<Vec<_>>()
        .join("x")
}

fn type_text(code: u32) -> String {
    ElementType::from_hal_code(code)
        .map_or_else(|| format!("{code:#010x}"), |known| known.to_string())
}

fn are_compatible(actual: u32, expected: u32) -> bool {
    // The top byte says how the bits are read, and is zero where they are just bits.
    let is_opaque = |code: u32| code >> 24 == 0;
    actual == expected
        || match (
            ElementType::from_hal_code(actual),
            ElementType::from_hal_code(expected),
        ) {
            (Some(ours), Some(theirs)) if is_opaque(actual) => {
                ours.bit_count() == theirs.bit_count()
            }
            (Some(ours), Some(theirs)) => ours.is_compatible_with(theirs),
            _ => false,
        }
}

pub(super) fn create(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let buffer = call.reference().to_rc::<BufferObject>()?;
    let view = View {
        buffer: buffer.part(size(call), open_length(call))?,
        element_type: call.i32() as u32,
        encoding: call.i32(),
        shape: (0..call.count()).map(|_| call.i64()).collect(),
    };
    call.push(Ref::new(view));
    Ok(())
}

pub(super) fn assert(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (input, label) = (call.reference(), call.object()?);
    let fail = |problem: String| Err(Assertion(format!("{} {problem}", text_of(label))).into());
    let Some(view) = input.downcast::<View>() else {
        return fail(format!("must be a tensor, but is {}", input.type_name()));
    };
    let (element_type, encoding, rank) = (call.i32() as u32, call.i32(), call.count());
    if view.encoding != encoding && view.encoding != OPAQUE_ENCODING {
        return fail(format!(
            "encoding mismatch; expected {encoding} but have {}",
            view.encoding
        ));
    }
    if !are_compatible(view.element_type, element_type) {
        let (expected, actual) = (type_text(element_type), type_text(view.element_type));
        return fail(format!(
            "element type mismatch; expected {expected} but have {actual}"
        ));
    }
    // The expected shape is only spelled out once it is known to differ.
    for axis in 0..rank {
        let dim = call.i64();
        if view.shape.get(axis) != Some(&dim) {
            let mut expected = view.shape[..axis].to_vec();
            expected.push(dim);
            expected.extend((axis + 1..rank).map(|_| call.i64()));
            return fail(view.shape_problem(&expected));
        }
    }
    if view.shape.len() != rank {
        return fail(view.shape_problem(&view.shape[..rank]));
    }
    Ok(())
}

pub(super) fn buffer(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let view = input(call)?;
    call.push(Ref::from(Rc::clone(&view.buffer)));
    Ok(())
}

pub(super) fn element_type(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let view = input(call)?;
    call.push(view.element_type as i32);
    Ok(())
}

pub(super) fn encoding_type(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let view = input(call)?;
    call.push(view.encoding);
    Ok(())
}

pub(super) fn rank(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let view = input(call)?;
    call.push(view.shape.len() as i32);
    Ok(())
}

pub(super) fn dim(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (view, axis) = (input(call)?, call.i32());
    // Modules read dynamic dimensions before they assert the rank, if they assert it at all.
    let Some(&dim) = view.shape.get(axis as usize) else {
        return Err(Assertion(format!(
            "an input's shape rank mismatch; expected at least {} but have {}; actual shape `{}`",
            i64::from(axis) + 1,
            view.shape.len(),
            shape_text(&view.shape)
        ))
        .into());
    };
    call.push(dim);
    Ok(())
}

/// The next argument, which the module may well read before it has checked it.
#[inline]
fn input<'a>(call: &mut Call<'a>) -> Outcome<&'a View> {
    let input = call.reference();
    let wrong = || {
        Assertion(format!(
            "an input must be a tensor, but is {}",
            input.type_name()
        ))
    };
    Ok(input.downcast().ok_or_else(wrong)?)
}

pub(super) fn trace(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let Some(sink) = &mut runtime.trace else {
        return Ok(());
    };
    let mut message = format!("=== {} ===", inert(&text(call)?));
    for _ in 0..call.count() {
        message += &format!("\n{}", call.object::<View>()?.to_tensor()?);
    }
    sink(&message);
    Ok(())
}
