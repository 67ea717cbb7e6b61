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
//! A [`Reflection`] describes one text, which is all that a device needs. A [`Shader`] makes
//! that text from its files, with their includes, imports and defines, and makes variants with other
//! values. Each mistake is a [`Problem`], which shows the line that holds it in the file as written.

#![forbid(unsafe_code)]

mod binding;
mod compose;
mod dialect;
mod error;
mod excerpt;
mod expression;
mod guard;
mod layout;
mod number;
mod parameter;
mod pipeline;
mod reflect;
mod scan;
mod shader;
mod source;
mod spelling;
mod texture;

pub use binding::{Binding, Role};
pub use compose::Preprocessing;
pub use error::{Error, Problem};
pub use expression::Expression;
#[doc(hidden)]
pub use guard::on_large_stack;
pub use layout::{Field, Layout, Shape};
pub use number::{Number, Scalar};
pub use parameter::{Parameter, ParameterKind};
pub use pipeline::{Pipeline, PipelineError};
pub use reflect::{EntryPoint, Reflection};
pub use shader::Shader;
pub use source::{Place, SourceFile};
pub use spelling::{choices, closest};
pub use texture::{Dimension, Format, Texels, Texture};
