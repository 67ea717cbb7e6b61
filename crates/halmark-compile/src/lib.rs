//! Drives IREE's importer and compiler, caches modules, and ties launches to layers.
//!
//! ```no_run
//! use halmark_compile::{Compiler, ModuleCache, Target};
//!
//! let goes_on = |_progress: &str| true;
//! let compiler = Compiler::find(None, ModuleCache::new("modules"), &goes_on)?;
//! let model = compiler.open("model.onnx".as_ref(), &goes_on)?;
//! let target = Target::host_cpu("the processor's name and features");
//! let compiled = compiler.compile(&model, &[("batch_size".into(), 1)], &target, &goes_on)?;
//! println!("{} has {} layers", compiled.module.display(), compiled.layers.all().len());
//! # Ok::<(), halmark_compile::Error>(())
//! ```
//!
//! IREE's tools run as child processes, which end when this one does.

mod cache;
pub mod child;
mod compiler;
mod error;
mod failure;
mod layers;
mod model;
mod target;
mod tools;

pub use cache::{CachedModule, ModuleCache};
pub use compiler::{Compiled, Compiler, Scratch, Watch};
pub use error::{Error, ErrorKind, Result};
pub use layers::{Launch, Layer, Layers, Operand, Work};
pub use model::{Model, is_model};
pub use target::Target;
