//! The loops for x86-64.

use super::{Loop, Stream};
use std::arch::asm;

/// Zeroes the vector registers, whose old contents may be slow denormals. After a loop it spares
/// later SSE code the cost of their upper halves.
macro_rules! clear {
    (sse) => {
        ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n xorps xmm\\r, xmm\\r\n .endr"
    };
    (avx) => {
        "vzeroall"
    };
}

/// Makes a step on each of twelve registers `\r`, enough to hide the latency of two pipes.
macro_rules! chains {
    ($method:literal, $elements:expr, $feature:literal, $set:ident, $products:literal, $($step:literal),+) => {
        Loop {
            method: $method,
            elements: $elements,
            feature: $feature,
            operations_per_trip: 12 * 2 * $products,
            // SAFETY: It changes only registers that it names. The caller vouches for the feature.
            run: |trips| unsafe {
                asm!(
                    clear!($set),
                    ".p2align 6",
                    "2:",
                    ".irp r,0,1,2,3,4,5,6,7,8,9,10,11", $($step,)+ ".endr",
                    "dec rcx",
                    "jnz 2b",
                    clear!($set),
                    inout("rcx") trips => _,
                    clobber_abi("sysv64"),
                    options(nomem, nostack),
                )
            },
        }
    };
}

const FLOATS: &[&str] = &["f32", "f16", "bf16"];

/// The best first, for each type.
#[rustfmt::skip]
pub(super) const LOOPS: &[Loop] = &[
    chains!("AVX-512 FP16", &["f16"], "avx512fp16", avx, 32, r"vfmadd231ph zmm\r, zmm14, zmm15"),
    chains!("AVX-512 BF16", &["bf16"], "avx512bf16", avx, 32, r"vdpbf16ps zmm\r, zmm14, zmm15"),
    chains!("AVX-512 FMA", FLOATS, "avx512f", avx, 16, r"vfmadd231ps zmm\r, zmm14, zmm15"),
    chains!("AVX2 FMA", FLOATS, "fma", avx, 8, r"vfmadd231ps ymm\r, ymm14, ymm15"),
    chains!("AVX", FLOATS, "avx", avx, 8, "vmulps ymm13, ymm14, ymm15", r"vaddps ymm\r, ymm\r, ymm13"),
    chains!("SSE2", FLOATS, "sse2", sse, 4, "movaps xmm13, xmm14", "mulps xmm13, xmm15", r"addps xmm\r, xmm13"),
    chains!("AVX-512 FMA", &["f64"], "avx512f", avx, 8, r"vfmadd231pd zmm\r, zmm14, zmm15"),
    chains!("AVX2 FMA", &["f64"], "fma", avx, 4, r"vfmadd231pd ymm\r, ymm14, ymm15"),
    chains!("AVX", &["f64"], "avx", avx, 4, "vmulpd ymm13, ymm14, ymm15", r"vaddpd ymm\r, ymm\r, ymm13"),
    chains!("SSE2", &["f64"], "sse2", sse, 2, "movapd xmm13, xmm14", "mulpd xmm13, xmm15", r"addpd xmm\r, xmm13"),
    chains!("AVX-512 VNNI", &["i8"], "avx512vnni", avx, 64, r"vpdpbusd zmm\r, zmm14, zmm15"),
    chains!("AVX-VNNI", &["i8"], "avxvnni", avx, 32, r"{{vex}} vpdpbusd ymm\r, ymm14, ymm15"),
    chains!("AVX-512", &["i8"], "avx512bw", avx, 64, "vpmaddubsw zmm13, zmm14, zmm15", r"vpaddw zmm\r, zmm\r, zmm13"),
    chains!("AVX2", &["i8"], "avx2", avx, 32, "vpmaddubsw ymm13, ymm14, ymm15", r"vpaddw ymm\r, ymm\r, ymm13"),
    chains!("AVX-512 VNNI", &["i16"], "avx512vnni", avx, 32, r"vpdpwssd zmm\r, zmm14, zmm15"),
    chains!("AVX-VNNI", &["i16"], "avxvnni", avx, 16, r"{{vex}} vpdpwssd ymm\r, ymm14, ymm15"),
    chains!("AVX-512", &["i16"], "avx512bw", avx, 32, "vpmaddwd zmm13, zmm14, zmm15", r"vpaddd zmm\r, zmm\r, zmm13"),
    chains!("AVX2", &["i16"], "avx2", avx, 16, "vpmaddwd ymm13, ymm14, ymm15", r"vpaddd ymm\r, ymm\r, ymm13"),
    chains!("AVX-512", &["i32"], "avx512f", avx, 16, "vpmulld zmm13, zmm14, zmm15", r"vpaddd zmm\r, zmm\r, zmm13"),
    chains!("AVX2", &["i32"], "avx2", avx, 8, "vpmulld ymm13, ymm14, ymm15", r"vpaddd ymm\r, ymm\r, ymm13"),
];

/// Features with a faster way for a type than any of the loops.
pub(super) const UNMEASURED: &[(&str, &str)] = &[
    ("amx-int8", "i8"),
    ("amx-bf16", "bf16"),
    ("amx-fp16", "f16"),
    ("avx10.2", "bf16"),
    ("avx10.2", "f16"),
];

/// Moves four vectors of each stream in a trip.
macro_rules! streams {
    ($set:ident, $move:literal, $vector:literal, $bytes:literal) => {{
        unsafe fn stream<const WRITTEN: usize>(address: usize, length: usize, passes: usize) {
            // SAFETY: The caller vouches for the feature and the streams, which it stays within.
            unsafe {
                asm!(
                    "2:",
                    "mov rax, rdi",
                    "lea rdx, [rdi + 2 * rsi]",
                    "lea r8, [rdi + rsi]",
                    ".p2align 5",
                    "3:",
                    ".irp r,0,1,2,3",
                    concat!($move, " ", $vector, r"0, [rax + \r * {bytes}]"),
                    concat!($move, " ", $vector, r"1, [rdx + \r * {bytes}]"),
                    concat!($move, " ", $vector, r"2, [rax + rsi + \r * {bytes}]"),
                    concat!($move, " ", $vector, r"3, [rdx + rsi + \r * {bytes}]"),
                    ".if {written} > 0",
                    concat!($move, r" [rax + \r * {bytes}], ", $vector, "0"),
                    concat!($move, r" [rdx + \r * {bytes}], ", $vector, "1"),
                    ".endif",
                    ".if {written} > 1",
                    concat!($move, r" [rax + rsi + \r * {bytes}], ", $vector, "2"),
                    concat!($move, r" [rdx + rsi + \r * {bytes}], ", $vector, "3"),
                    ".endif",
                    ".endr",
                    "add rax, 4 * {bytes}",
                    "add rdx, 4 * {bytes}",
                    "cmp rax, r8",
                    "jb 3b",
                    "dec rcx",
                    "jnz 2b",
                    clear!($set),
                    bytes = const $bytes,
                    written = const WRITTEN,
                    in("rdi") address,
                    in("rsi") length,
                    inout("rcx") passes => _,
                    clobber_abi("sysv64"),
                    options(nostack),
                )
            }
        }
        [stream::<0>, stream::<1>, stream::<2>]
    }};
}

/// The widest first, each with the feature that it needs.
pub(super) const STREAMS: &[(&str, [Stream; 3])] = &[
    ("avx512f", streams!(avx, "vmovaps", "zmm", 64)),
    ("avx", streams!(avx, "vmovaps", "ymm", 32)),
    ("sse2", streams!(sse, "movaps", "xmm", 16)),
];
