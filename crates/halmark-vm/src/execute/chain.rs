//! The instructions of inner loops, each as a function that ends by calling the next one's.
//!
//! An optimizer makes those calls jumps. With one for each kind of instruction, a processor predicts
//! them far better than the single jump of a loop. A chain stops before any instruction that fails or
//! has no link, and leaves it to the interpreter's loop.

use super::dispatch::{Scalars, branch_target, get, jump, set};
use crate::isa::{Formula, Opcode, Specialize};
use crate::lower::{Code, Op};
use crate::{Buffer, Ref};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The longest chain. It bounds the stack in builds that do not turn tail calls into jumps.
const LENGTH: u32 = 256;

/// Runs an operation, and goes on with those after it. Returns how many of the function's
/// operations are left, counting from the first that did not run.
pub(crate) type Link = fn(&Op, &[Op], &mut Scalars, &Frame<'_>, u32) -> usize;

pub(crate) struct Frame<'a> {
    code: &'a Code,
    refs: &'a [Ref],
    /// The [words](crate::Memory::words) behind the first references, once the chain has used them.
    words: [Cell<&'a [AtomicU32]>; 8],
}

impl Frame<'_> {
    #[inline(always)]
    fn word(&self, op: &Op, scalars: &Scalars) -> Option<&AtomicU32> {
        self.words
            .get(op.a.index())?
            .get()
            .get(usize::try_from(get::<u64>(scalars, op.b)).ok()?)
    }

    fn buffer(&self, op: &Op) -> Option<&Buffer> {
        let buffer = self.refs[op.a.index()].downcast::<Buffer>()?;
        self.words
            .get(op.a.index())
            .inspect(|it| it.set(buffer.words()));
        Some(buffer)
    }
}

/// Runs a chain from the operation at `start`, and returns the position at which it stopped.
#[inline(always)]
pub(super) fn run(code: &Code, refs: &[Ref], scalars: &mut Scalars, start: usize) -> usize {
    code.ops.len()
        - go_on(
            &code.ops[start..],
            scalars,
            &Frame {
                code,
                refs,
                words: Default::default(),
            },
            LENGTH,
        )
}

#[inline(always)]
fn go_on(ops: &[Op], scalars: &mut Scalars, frame: &Frame<'_>, left: u32) -> usize {
    let [
        op @ Op {
            link: Some(link), ..
        },
        after @ ..,
    ] = ops
    else {
        return ops.len();
    };
    #[cfg(test)]
    if crate::tests::observe(op.opcode).is_err() {
        return ops.len();
    }
    match left.checked_sub(1) {
        Some(left) => link(op, after, scalars, frame, left),
        None => ops.len(),
    }
}

pub(crate) fn link(opcode: Opcode) -> Option<Link> {
    use Opcode::*;

    Some(match opcode {
        ConstI32 | ConstI64 | ConstF32 | ConstF64 => |op, after, scalars, frame, left| {
            set(scalars, op.out, op.constant());
            go_on(after, scalars, frame, left)
        },
        Br => |op, _, scalars, frame, left| {
            let target = jump(op, frame.code, scalars);
            go_on(&frame.code.ops[target..], scalars, frame, left)
        },
        CondBr => |op, _, scalars, frame, left| {
            go_on(
                &frame.code.ops[branch_target(op, scalars)..],
                scalars,
                frame,
                left,
            )
        },
        BufferLoadI8U => load::<1>,
        BufferLoadI16U => load::<2>,
        BufferLoadI32 | BufferLoadF32 => |op, after, scalars, frame, left| {
            let Some(word) = frame.word(op, scalars) else {
                return load::<4>(op, after, scalars, frame, left);
            };
            set(scalars, op.out, word.load(Relaxed));
            go_on(after, scalars, frame, left)
        },
        BufferLoadI64 | BufferLoadF64 => load::<8>,
        BufferStoreI8 => store::<1>,
        BufferStoreI16 => store::<2>,
        BufferStoreI32 | BufferStoreF32 => |op, after, scalars, frame, left| {
            let Some(word) = frame.word(op, scalars) else {
                return store::<4>(op, after, scalars, frame, left);
            };
            word.store(get(scalars, op.read(2)), Relaxed);
            go_on(after, scalars, frame, left)
        },
        BufferStoreI64 | BufferStoreF64 => store::<8>,
        pure => return pure.specialize::<Computing>(),
    })
}

struct Computing;

impl Specialize for Computing {
    type Output = Link;

    fn of<F: Formula>() -> Link {
        |op, after, scalars, frame, left| {
            let mut position = 0;
            let operand = || {
                position += 1;
                get(scalars, op.read(position - 1))
            };
            let Some(cell) = F::evaluate(operand).ok() else {
                return after.len() + 1;
            };
            set(scalars, op.out, cell);
            go_on(after, scalars, frame, left)
        }
    }
}

#[inline(never)]
fn load<const SIZE: usize>(
    op: &Op,
    after: &[Op],
    scalars: &mut Scalars,
    frame: &Frame<'_>,
    left: u32,
) -> usize {
    /// It is not inlined, since locals whose addresses are taken would keep the caller's tail call
    /// from becoming a jump.
    #[inline(never)]
    fn read<const SIZE: usize>(frame: &Frame<'_>, op: &Op, index: u64) -> Option<u64> {
        frame.buffer(op)?.load::<SIZE>(index).ok()
    }
    let Some(cell) = read::<SIZE>(frame, op, get(scalars, op.b)) else {
        return after.len() + 1;
    };
    set(scalars, op.out, cell);
    go_on(after, scalars, frame, left)
}

#[inline(never)]
fn store<const SIZE: usize>(
    op: &Op,
    after: &[Op],
    scalars: &mut Scalars,
    frame: &Frame<'_>,
    left: u32,
) -> usize {
    #[inline(never)]
    fn write<const SIZE: usize>(frame: &Frame<'_>, op: &Op, index: u64, cell: u64) -> Option<()> {
        frame.buffer(op)?.store::<SIZE>(index, cell).ok()
    }
    match write::<SIZE>(frame, op, get(scalars, op.b), get(scalars, op.read(2))) {
        Some(()) => go_on(after, scalars, frame, left),
        None => after.len() + 1,
    }
}
