//! The blocks for x86-64, with the System V calling convention.

use super::{Call, Context};
use std::arch::asm;
use std::mem::offset_of;

/// The FTZ and DAZ bits of MXCSR.
const FLUSH: u64 = 0x8040;

/// This thread's own mode, and the one for kernels.
#[inline]
pub(crate) fn float_modes() -> [u64; 2] {
    let mut own = 0_u32;
    // SAFETY: It stores four bytes into a local of that size.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut own, options(nostack, preserves_flags)) };
    [own.into(), u64::from(own) | FLUSH]
}

/// Makes calls that lie `STRIDE` bytes apart, with denormals flushed, until one fails, one has no
/// entry or they end. Returns the last status and where it stopped.
///
/// # Safety
///
/// The first call must have an entry, each must be safe to make, and `context` must be this
/// thread's.
#[inline(always)]
pub(crate) unsafe fn run_calls<const STRIDE: usize>(
    calls: *const Call,
    context: &mut Context,
) -> (i32, *const Call) {
    let (status, stop);
    // SAFETY: The caller vouches for the calls. Kernels preserve rbx and r12 to r15, and never
    // unwind. rbx cannot be an operand, so it is saved and restored.
    unsafe {
        asm!(
            "mov [r13 + {saved}], rbx",
            "ldmxcsr [r13 + {modes} + 8]",
            // For each call, make up the dispatch's state at the start of the context.
            "2:",
            "movups xmm0, [r12]",
            "movups xmm1, [r12 + 16]",
            "movups [r13], xmm0",
            "movups [r13 + 16], xmm1",
            "movzx eax, byte ptr [r13 + {concurrency}]",
            "mov [r13 + {max_concurrency}], al",
            "mov rax, [r12 + {first_place}]",
            "mov rcx, [r13 + {starts}]",
            "mov rdx, [r13 + {starts} + 8]",
            "lea rcx, [rcx + 8 * rax]",
            "lea rdx, [rdx + 8 * rax]",
            "mov [r13 + {bindings}], rcx",
            "mov [r13 + {bindings} + 8], rdx",
            "mov eax, [r12 + {local_bytes}]",
            "mov [r13 + {local_size}], eax",
            "mov rax, [r13 + {running}]",
            "mov rcx, [r12 + {label}]",
            "mov [rax], rcx",
            "mov r14d, [r12 + {workgroups}]",
            "mov r15d, [r13 + {x}]",
            // A tiny workgroup is a sixth faster with these two in registers.
            "mov [r13 + {saved} + 8], r12",
            "mov rbx, [r12 + {environment}]",
            "mov r12, [r12 + {entry}]",
            // For each workgroup, call the kernel and move on.
            ".p2align 6",
            "3:",
            "mov [r13 + {x}], r15d",
            "mov rdi, rbx",
            "mov rsi, r13",
            "lea rdx, [r13 + {x}]",
            "call r12",
            "test eax, eax",
            "jnz 4f",
            "dec r14d",
            "jz 4f",
            "inc r15d",
            "cmp r15d, [r13 + {count_x}]",
            "jne 3b",
            "xor r15d, r15d",
            "mov ecx, [r13 + {y}]",
            "inc ecx",
            "mov [r13 + {y}], ecx",
            "cmp ecx, [r13 + {count_y}]",
            "jne 3b",
            "mov [r13 + {y}], r15d",
            "inc word ptr [r13 + {z}]",
            "jmp 3b",
            // The call is over. Unless it failed, clear x and y with one store, and then z.
            "4:",
            "mov r12, [r13 + {saved} + 8]",
            "test eax, eax",
            "jnz 5f",
            "mov [r13 + {x}], r14",
            "mov [r13 + {z}], r14d",
            "add r12, {stride}",
            "cmp r12, [r13 + {end}]",
            "je 5f",
            "cmp qword ptr [r12 + {entry}], 0",
            "jne 2b",
            "5:",
            "ldmxcsr [r13 + {modes}]",
            "mov rbx, [r13 + {saved}]",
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
            saved = const offset_of!(Context, saved),
            stride = const STRIDE,
            out("eax") status,
            inout("r12") calls => stop,
            in("r13") context,
            out("r14") _,
            out("r15") _,
            clobber_abi("C"),
        );
    }
    (status, stop)
}

/// Copies `length` bytes between two addresses. The ranges may overlap.
///
/// # Safety
///
/// The source must be readable. The target must be writable, and no shared reference may cover it.
#[inline]
pub(crate) unsafe fn copy(source: usize, target: usize, length: usize) {
    // SAFETY: The caller vouches for the ranges, and the function does not act on their contents.
    unsafe {
        asm!("call {}", in(reg) libc::memmove as *const (),
            in("rdi") target, in("rsi") source, in("rdx") length, clobber_abi("C"));
    }
}

/// # Safety
///
/// As for the target of [`copy`].
#[inline]
pub(super) unsafe fn fill_bytes(target: usize, length: usize, byte: u8) {
    // SAFETY: The caller vouches for the range.
    unsafe {
        asm!("call {}", in(reg) libc::memset as *const (),
            in("rdi") target, in("esi") u32::from(byte), in("rdx") length, clobber_abi("C"));
    }
}

/// # Safety
///
/// As for the target of [`copy`], which must be one or more whole blocks.
#[inline]
pub(super) unsafe fn fill_blocks(target: usize, length: usize, word: u64) {
    // SAFETY: The caller vouches for the range.
    unsafe {
        asm!(
            "punpcklqdq {pair}, {pair}",
            ".p2align 4",
            "2:",
            "movups [{next}], {pair}",
            "movups [{next} + 16], {pair}",
            "movups [{next} + 32], {pair}",
            "movups [{next} + 48], {pair}",
            "add {next}, 64",
            "cmp {next}, {end}",
            "jne 2b",
            pair = inout(xmm_reg) word => _,
            next = inout(reg) target => _,
            end = in(reg) target + length,
            options(nostack),
        );
    }
}
