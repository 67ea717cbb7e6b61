//! Decodes, verifies and interprets IREE VM bytecode, version 17.0: the host code in a `.vmfb`.
//!
//! ```
//! use std::sync::Arc;
//! use halmark_vm::{Instance, Module, Value};
//!
//! let module = Module::new(Arc::new(include_bytes!("../testdata/collatz.vmfb")))?;
//! // This module imports nothing, so `()` will do as its host.
//! let mut instance = Instance::new(&mut (), &[module])?;
//! let steps = instance.function("steps").expect("the module exports it");
//!
//! let mut results = Vec::new();
//! instance.invoke(&mut (), steps, &[Value::I64(27)], &mut results)?;
//! assert_eq!(results, [Value::I32(111)]);
//! instance.shut_down(&mut ())?;
//! # Ok::<(), halmark_vm::Error>(())
//! ```
//!
//! [`Module::new`] reads the container, decodes each function, verifies it, and lowers it to a
//! compact form. [`Instance`] links modules to each other and to a [`Host`], which provides
//! their imports, and runs them on the calling thread. An [`Analysis`] describes those imports'
//! calls without running any. The crate knows nothing of devices.
//!
//! Malformed bytecode is an [`Error`], never a panic, and each allocation that a module can ask
//! for has a [`Limit`]. Nothing bounds how long a program runs.
//!
//! # Arithmetic
//!
//! - Integers wrap, and shift amounts are taken modulo the width. Division by zero is an error.
//! - Casts from float to integer round to nearest, with ties away from zero.
//! - Float `min` and `max` give their first operand if either is NaN. Float `rem` is the IEEE 754
//!   remainder. `fma` rounds twice. Denormals are kept.

#![forbid(unsafe_code)]

mod analysis;
mod buffer;
mod container;
mod decode;
mod error;
mod execute;
mod fact;
mod failures;
mod host;
mod instance;
mod isa;
mod link;
mod list;
mod lower;
mod module;
mod signature;
#[cfg(test)]
mod tests;
mod value;
mod verify;

pub use analysis::Analysis;
pub use buffer::{Buffer, Memory, SharedBytes};
pub use error::{Error, ErrorKind, HostError, Limit, Result};
pub use fact::{Fact, ImportCall};
pub use host::{Call, Host, HostFunction};
pub use instance::{Function, Instance};
pub use list::List;
pub use module::{Attributes, Dependency, Export, Import, Module};
pub use signature::Signature;
pub use value::{Object, Ref, Value, ValueType};
