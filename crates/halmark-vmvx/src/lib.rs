//! IREE's VMVX kernels, which are VM bytecode, and the microkernels that they import.
//!
//! ```
//! use halmark_vm::Host;
//!
//! assert!(halmark_vmvx::Microkernels::default().link("vmvx.add.2d.f32").is_some());
//! assert!(halmark_vmvx::Executable::new(b"no bytecode", &[]).is_err());
//! ```
//!
//! An [`Executable`] holds a device's kernels. A module that has its kernels inline needs only the
//! [`Microkernels`]. Every access to a buffer is checked.

#![forbid(unsafe_code)]

mod elementwise;
mod executable;
mod matrix;
mod tiles;

pub use executable::{Executable, Kernel, Workgroups};

use elementwise::{binary, copy, fill, float, floats, unary};
use halmark_vm::{Call, Host, HostError, HostFunction};

type Outcome<T = ()> = Result<T, HostError>;
/// Room for a row of each operand, kept from call to call.
type Rows = [Vec<u8>; 3];
type Microkernel = fn(&mut Rows, &mut Call<'_>) -> Outcome;

const FIRST_INDEX: u32 = 1 << 16;
const UNARY: &str = "rIIIrIIIII_v";
const BINARY: &str = "rIIIrIIIrIIIII_v";

/// A shift takes its amount modulo 32, and a division by zero gives zero.
#[rustfmt::skip]
const MICROKERNELS: &[(&str, &str, Microkernel)] = &[
    ("abs.2d.f32", UNARY, |rows, call| unary(rows, call, float(f32::abs))),
    ("ceil.2d.f32", UNARY, |rows, call| unary(rows, call, float(f32::ceil))),
    ("ctlz.2d.i32", UNARY, |rows, call| unary(rows, call, u32::leading_zeros)),
    ("exp.2d.f32", UNARY, |rows, call| unary(rows, call, float(f32::exp))),
    ("floor.2d.f32", UNARY, |rows, call| unary(rows, call, float(f32::floor))),
    ("log.2d.f32", UNARY, |rows, call| unary(rows, call, float(f32::ln))),
    ("neg.2d.f32", UNARY, |rows, call| unary(rows, call, float(|x| -x))),
    ("rsqrt.2d.f32", UNARY, |rows, call| unary(rows, call, float(|x| 1.0 / x.sqrt()))),
    ("add.2d.f32", BINARY, |rows, call| binary(rows, call, floats(|a, b| a + b))),
    ("div.2d.f32", BINARY, |rows, call| binary(rows, call, floats(|a, b| a / b))),
    ("mul.2d.f32", BINARY, |rows, call| binary(rows, call, floats(|a, b| a * b))),
    ("sub.2d.f32", BINARY, |rows, call| binary(rows, call, floats(|a, b| a - b))),
    ("add.2d.i32", BINARY, |rows, call| binary(rows, call, u32::wrapping_add)),
    ("and.2d.i32", BINARY, |rows, call| binary(rows, call, |a, b| a & b)),
    ("divs.2d.i32", BINARY, |rows, call| binary(rows, call, |a, b| if b == 0 { 0 } else { (a as i32).wrapping_div(b as i32) as u32 })),
    ("divu.2d.i32", BINARY, |rows, call| binary(rows, call, |a, b| a.checked_div(b).unwrap_or(0))),
    ("mul.2d.i32", BINARY, |rows, call| binary(rows, call, u32::wrapping_mul)),
    ("or.2d.i32", BINARY, |rows, call| binary(rows, call, |a, b| a | b)),
    ("shl.2d.i32", BINARY, |rows, call| binary(rows, call, u32::wrapping_shl)),
    ("shrs.2d.i32", BINARY, |rows, call| binary(rows, call, |a, b| (a as i32).wrapping_shr(b) as u32)),
    ("shru.2d.i32", BINARY, |rows, call| binary(rows, call, u32::wrapping_shr)),
    ("sub.2d.i32", BINARY, |rows, call| binary(rows, call, u32::wrapping_sub)),
    ("xor.2d.i32", BINARY, |rows, call| binary(rows, call, |a, b| a ^ b)),
    ("copy.2d.x8", UNARY, copy::<1>),
    ("copy.2d.x16", UNARY, copy::<2>),
    ("copy.2d.x32", UNARY, copy::<4>),
    ("copy.2d.x64", UNARY, copy::<8>),
    ("fill.2d.x32", "irIIII_v", fill),
    ("mmt4d", "rIIrIIrIIIIIiiii_v", tiles::multiply),
    ("pack", "rIIIrIIIIIIIIIIi_v", tiles::pack),
    ("unpack", "rIIIrIIIIIIIIIi_v", tiles::unpack),
    ("query_tile_sizes.2d", "IIi_II", tiles::sizes),
];

/// The module `vmvx`, as a host. Its functions have indices from 65,536 on, so that another host
/// can have its own below them.
#[derive(Debug, Default)]
pub struct Microkernels(Rows);

impl Host for Microkernels {
    fn module_version(&self, name: &str) -> Option<u32> {
        (name == "vmvx").then_some(0)
    }

    fn link(&mut self, name: &str) -> Option<HostFunction> {
        let name = name.strip_prefix("vmvx.")?;
        let index = MICROKERNELS.iter().position(|it| it.0 == name)?;
        Some(HostFunction::new(
            FIRST_INDEX + index as u32,
            MICROKERNELS[index].1,
        ))
    }

    fn call(&mut self, index: u32, call: &mut Call<'_>) -> Outcome {
        MICROKERNELS[(index - FIRST_INDEX) as usize].2(&mut self.0, call)
    }
}
