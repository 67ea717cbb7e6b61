//! Lets the crate compile where no device opens, and so nothing calls these.

use super::{Call, Context};

const NO_DEVICE: &str = "no CPU device opens on this system";

pub(crate) fn float_modes() -> [u64; 2] {
    unreachable!("{NO_DEVICE}")
}

pub(crate) unsafe fn run_calls<const STRIDE: usize>(_: *const Call, _: &mut Context) -> (i32, *const Call) {
    unreachable!("{NO_DEVICE}")
}

pub(crate) unsafe fn copy(_: usize, _: usize, _: usize) {
    unreachable!("{NO_DEVICE}")
}

pub(super) unsafe fn fill_bytes(_: usize, _: usize, _: u8) {
    unreachable!("{NO_DEVICE}")
}

pub(super) unsafe fn fill_blocks(_: usize, _: usize, _: u64) {
    unreachable!("{NO_DEVICE}")
}
