//! An IREE module (`.vmfb`) as a [`Program`](halmark_program::Program) for any halmark device.
//!
//! ```
//! use halmark_iree::{IreeProgram, LoadOptions, Module};
//! use halmark_program::{Program, Value};
//! use halmark_tensor::Scalar;
//!
//! let module = Module::read(std::fs::File::open("testdata/collatz.vmfb")?)?;
//! assert_eq!(module.functions()[0].to_string(), "steps(i64) -> (i32)");
//!
//! // This module uses no device. One that does takes them in the order of its ordinals.
//! let mut program = IreeProgram::load(&[module], &[], LoadOptions::default())?;
//! let outputs = program.run("steps", &[Scalar::I64(27).into()])?;
//! assert_eq!(outputs, [Value::Scalar(Scalar::I32(111))]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Modules from `iree-compile` 3.12 to 3.14 are supported. A [`Module`] can be opened and
//! inspected without running any of it. Loading it as an [`IreeProgram`] runs its initializer and
//! hands its kernels, which may be native code, to the devices: load only modules that you trust.
//!
//! [`Module::map`] and [`Parameters::map`] use weights where they lie in their files. They are
//! `unsafe` because nothing can keep another process from changing a mapped file.

mod call;
mod convert;
mod declaration;
mod dispatch_name;
mod error;
mod file;
mod hal;
mod module;
mod other_format;
mod parameters;
mod program;
mod signature;
mod target;
mod work;

pub use dispatch_name::DispatchName;
pub use error::{Error, ErrorKind, Result};
pub use hal::ParameterUse;
pub use module::Module;
pub use parameters::Parameters;
pub use program::{IreeProgram, LoadOptions};
pub use target::{DeviceTarget, ExecutableTarget};
pub use work::DispatchWork;
