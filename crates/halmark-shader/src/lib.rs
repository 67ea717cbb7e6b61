//! WGSL source, and what its entry points need.
//!
//! ```
//! use halmark_shader::{Reflection, SourceFile};
//!
//! let text = "
//!     override WG = 64u;
//!     @group(0) @binding(0) var<storage, read_write> data: array<f32>;
//!     @compute @workgroup_size(WG) fn double() { data[0] *= 2; }";
//! let reflection = Reflection::new(&SourceFile::new("double.wgsl", text.into())?)?;
//! let entry_point = reflection.entry_point(None)?;
//! assert_eq!(entry_point.bindings()[0].wgsl_type(), "array<f32>");
//! let pipeline = reflection.pipeline("double", &[("WG".into(), 128.0)])?;
//! assert_eq!(pipeline.workgroup_size, [128, 1, 1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Reflection`] describes one text, which is all that a device needs. A [`Shader`] also knows
//! the constants of its file, and makes variants with other values for them. Each mistake is a
//! [`Problem`], which shows the line that holds it.

#![forbid(unsafe_code)]

mod error;
mod excerpt;
mod guard;
mod layout;
mod number;
mod pipeline;
mod reflect;
mod scan;
mod shader;
mod source;
mod spelling;

pub use error::{Error, Problem};
pub use guard::on_large_stack;
pub use layout::{Field, Layout, Shape};
pub use number::{Number, Scalar};
pub use pipeline::{Pipeline, PipelineError};
pub use reflect::{Binding, EntryPoint, Reflection};
pub use shader::{Parameter, Shader};
pub use source::{Place, SourceFile};
pub use spelling::{choices, closest};
