//! The loops for AArch64.

use super::{Loop, Stream};
use std::arch::asm;

/// Makes a step on each of 24 zeroed registers `\r`, enough to hide the latency of four pipes.
macro_rules! chains {
    ($method:literal, $elements:expr, $feature:literal, $enabled:literal, $products:literal, $step:literal) => {{
        #[target_feature(enable = $enabled)]
        unsafe fn run(trips: usize) {
            // SAFETY: It changes only registers that it names.
            unsafe {
                asm!(
                    ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,30,31",
                    r"movi v\r\().16b, #0",
                    ".endr",
                    "2:",
                    ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23",
                    $step,
                    ".endr",
                    "subs x0, x0, #1",
                    "b.ne 2b",
                    inout("x0") trips => _,
                    clobber_abi("C"),
                    options(nomem, nostack),
                )
            }
        }
        Loop {
            method: $method,
            elements: $elements,
            feature: $feature,
            operations_per_trip: 24 * 2 * $products,
            run,
        }
    }};
}

/// The best first, for each type.
#[rustfmt::skip]
pub(super) const LOOPS: &[Loop] = &[
    chains!("NEON FP16", &["f16"], "fullfp16", "fp16", 8, r"fmla v\r\().8h, v30.8h, v31.8h"),
    chains!("NEON BF16", &["bf16"], "bf16", "bf16", 16, r"bfmmla v\r\().4s, v30.8h, v31.8h"),
    chains!("NEON FMA", &["f32", "f16", "bf16"], "neon", "neon", 4, r"fmla v\r\().4s, v30.4s, v31.4s"),
    chains!("NEON FMA", &["f64"], "neon", "neon", 2, r"fmla v\r\().2d, v30.2d, v31.2d"),
    chains!("NEON I8MM", &["i8"], "i8mm", "i8mm", 32, r"smmla v\r\().4s, v30.16b, v31.16b"),
    chains!("NEON dot product", &["i8"], "dotprod", "dotprod", 16, r"sdot v\r\().4s, v30.16b, v31.16b"),
    chains!("NEON", &["i8"], "neon", "neon", 16, r"mla v\r\().16b, v30.16b, v31.16b"),
    chains!("NEON", &["i16"], "neon", "neon", 8, r"mla v\r\().8h, v30.8h, v31.8h"),
    chains!("NEON", &["i16"], "neon", "neon", 4, r"smlal v\r\().4s, v30.4h, v31.4h"),
    chains!("NEON", &["i32"], "neon", "neon", 4, r"mla v\r\().4s, v30.4s, v31.4s"),
];

/// Features with a faster way for a type than any of the loops.
pub(super) const UNMEASURED: &[(&str, &str)] = &[("sve", "i16"), ("f64mm", "f64")];

pub(super) const STREAMS: &[(&str, [Stream; 3])] =
    &[("neon", [stream::<0>, stream::<1>, stream::<2>])];

unsafe fn stream<const WRITTEN: usize>(address: usize, length: usize, passes: usize) {
    // SAFETY: The caller vouches for the streams, which it stays within.
    unsafe {
        asm!(
            "2:",
            "mov x3, x0",
            "add x4, x0, x1",
            "add x5, x4, x1",
            "add x6, x5, x1",
            "mov x7, x4",
            "3:",
            ".irp offset,0,32,64,96",
            r"ldp q0, q1, [x3, #\offset]",
            r"ldp q2, q3, [x4, #\offset]",
            r"ldp q4, q5, [x5, #\offset]",
            r"ldp q6, q7, [x6, #\offset]",
            ".if {written} > 0",
            r"stp q0, q1, [x3, #\offset]",
            r"stp q2, q3, [x4, #\offset]",
            ".endif",
            ".if {written} > 1",
            r"stp q4, q5, [x5, #\offset]",
            r"stp q6, q7, [x6, #\offset]",
            ".endif",
            ".endr",
            ".irp r,3,4,5,6",
            r"add x\r, x\r, #128",
            ".endr",
            "cmp x3, x7",
            "b.lo 3b",
            "subs x2, x2, #1",
            "b.ne 2b",
            written = const WRITTEN,
            in("x0") address,
            in("x1") length,
            inout("x2") passes => _,
            clobber_abi("C"),
            options(nostack),
        )
    }
}
