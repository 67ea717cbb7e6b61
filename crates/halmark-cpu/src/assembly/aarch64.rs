//! The blocks for AArch64. Each has the contract of its namesake for x86-64.

use super::{Call, Context};
use std::arch::asm;
use std::mem::offset_of;

/// The FZ bit of FPCR.
const FLUSH: u64 = 1 << 24;

#[inline]
pub(crate) fn float_modes() -> [u64; 2] {
    let own: u64;
    // SAFETY: Reading this register has no effect.
    unsafe { asm!("mrs {}, fpcr", out(reg) own, options(nostack, preserves_flags)) };
    [own, own | FLUSH]
}

#[inline(always)]
pub(crate) unsafe fn run_calls<const STRIDE: usize>(
    calls: *const Call,
    context: &mut Context,
) -> (i32, *const Call) {
    let (status, stop);
    // SAFETY: The caller vouches for the calls. Kernels preserve x20 to x25, and never unwind.
    unsafe {
        asm!(
            "ldr x9, [x21, #{modes} + 8]",
            "msr fpcr, x9",
            // For each call, make up the dispatch's state at the start of the context.
            "2:",
            "ldp q0, q1, [x20]",
            "stp q0, q1, [x21]",
            "ldrb w9, [x21, #{concurrency}]",
            "strb w9, [x21, #{max_concurrency}]",
            "ldr x9, [x20, #{first_place}]",
            "ldp x10, x11, [x21, #{starts}]",
            "add x10, x10, x9, lsl #3",
            "add x11, x11, x9, lsl #3",
            "stp x10, x11, [x21, #{bindings}]",
            "ldr w9, [x20, #{local_bytes}]",
            "str w9, [x21, #{local_size}]",
            "ldr x9, [x21, #{running}]",
            "ldr x10, [x20, #{label}]",
            "str x10, [x9]",
            "ldr w22, [x20, #{workgroups}]",
            "ldr w23, [x21, #{x}]",
            "ldr x24, [x20, #{environment}]",
            "ldr x25, [x20, #{entry}]",
            // For each workgroup, call the kernel and move on.
            "3:",
            "str w23, [x21, #{x}]",
            "mov x0, x24",
            "mov x1, x21",
            "add x2, x21, #{x}",
            "blr x25",
            "cbnz w0, 5f",
            "subs w22, w22, #1",
            "b.eq 4f",
            "add w23, w23, #1",
            "ldr w10, [x21, #{count_x}]",
            "cmp w23, w10",
            "b.ne 3b",
            "mov w23, wzr",
            "ldr w9, [x21, #{y}]",
            "add w9, w9, #1",
            "str w9, [x21, #{y}]",
            "ldr w10, [x21, #{count_y}]",
            "cmp w9, w10",
            "b.ne 3b",
            "str wzr, [x21, #{y}]",
            "ldrh w9, [x21, #{z}]",
            "add w9, w9, #1",
            "strh w9, [x21, #{z}]",
            "b 3b",
            // The call is over. One store clears x and y.
            "4:",
            "str xzr, [x21, #{x}]",
            "str wzr, [x21, #{z}]",
            "add x20, x20, #{stride}",
            "ldr x9, [x21, #{end}]",
            "cmp x20, x9",
            "b.eq 5f",
            "ldr x9, [x20, #{entry}]",
            "cbnz x9, 2b",
            "5:",
            "ldr x9, [x21, #{modes}]",
            "msr fpcr, x9",
            entry = const offset_of!(Call, entry),
            environment = const offset_of!(Call, environment),
            label = const offset_of!(Call, label),
            first_place = const offset_of!(Call, first_place),
            workgroups = const offset_of!(Call, workgroups),
            local_bytes = const offset_of!(Call, local_memory_bytes),
            count_x = const offset_of!(Context, state.count_x),
            count_y = const offset_of!(Context, state.count_y),
            max_concurrency = const offset_of!(Context, state.max_concurrency),
            bindings = const offset_of!(Context, state.binding_addresses),
            x = const offset_of!(Context, workgroup.x),
            y = const offset_of!(Context, workgroup.y),
            z = const offset_of!(Context, workgroup.z),
            local_size = const offset_of!(Context, workgroup.local_memory_size),
            modes = const offset_of!(Context, float_modes),
            running = const offset_of!(Context, running),
            starts = const offset_of!(Context, starts),
            concurrency = const offset_of!(Context, concurrency),
            end = const offset_of!(Context, end),
            stride = const STRIDE,
            out("w0") status,
            inout("x20") calls => stop,
            in("x21") context,
            out("x22") _,
            out("x23") _, out("x24") _, out("x25") _,
            clobber_abi("C"),
        );
    }
    (status, stop)
}

#[inline]
pub(crate) unsafe fn copy(source: usize, target: usize, length: usize) {
    // SAFETY: The caller vouches for the ranges, and the function does not act on their contents.
    unsafe {
        asm!("blr {}", in(reg) libc::memmove as *const (),
            in("x0") target, in("x1") source, in("x2") length, clobber_abi("C"));
    }
}

#[inline]
pub(super) unsafe fn fill_bytes(target: usize, length: usize, byte: u8) {
    // SAFETY: The caller vouches for the range.
    unsafe {
        asm!("blr {}", in(reg) libc::memset as *const (),
            in("x0") target, in("w1") u32::from(byte), in("x2") length, clobber_abi("C"));
    }
}

#[inline]
pub(super) unsafe fn fill_blocks(target: usize, length: usize, word: u64) {
    // SAFETY: The caller vouches for the range.
    unsafe {
        asm!(
            "dup {pair:v}.2d, {word}",
            "2:",
            "stp {pair:q}, {pair:q}, [{next}]",
            "stp {pair:q}, {pair:q}, [{next}, #32]",
            "add {next}, {next}, #64",
            "cmp {next}, {end}",
            "b.ne 2b",
            pair = out(vreg) _,
            word = in(reg) word,
            next = inout(reg) target => _,
            end = in(reg) target + length,
            options(nostack),
        );
    }
}
