//! Drives IREE's importer and compiler, caches modules, and ties launches to layers.
//!
//! ```no_run
//! use halmark_compile::{Compiler, ModuleCache, Target};
//! use std::sync::atomic::AtomicBool;
//!
//! let (cancel, progress) = (AtomicBool::new(false), |_: &str| {});
//! let compiler = Compiler::find(None, ModuleCache::new("modules"), &cancel, &progress)?;
//! let model = compiler.open("model.onnx".as_ref())?;
//! let target = Target::host_cpu("the processor's name and features");
//! let compiled = compiler.compile(&model, &[("batch_size".into(), 1)], &target)?;
//! println!("{} has {} layers", compiled.module.display(), compiled.layers.all().len());
//! # Ok::<(), halmark_compile::Error>(())
//! ```
//!
//! IREE's tools run as child processes, which end when this one does.

mod cache;
mod child;
mod compiler;
mod error;
mod failure;
mod layers;
mod model;
mod target;
mod tools;

pub use cache::{CachedModule, ModuleCache};
pub use compiler::{Compiled, Compiler};
pub use error::{Error, ErrorKind, Result};
pub use layers::{Launch, Layer, Layers, Operand, Work};
pub use model::{Model, is_model};
pub use target::Target;
