//! Graphs from TOML manifests and from bare WGSL shaders.
//!
//! A [`Manifest`] is read and checked once. With [`Settings`] it gives a [`Graph`], as often as a
//! sweep or a tuner asks. `docs/manifest.md` describes the format, and `docs/limits.md` its limits.
//!
//! ```
//! use halmark_manifest::{Manifest, Settings, Shader, ShaderOptions};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("double.wgsl");
//! std::fs::write(&path, "
//!     override WG = 64u;
//!     @group(0) @binding(0) var<storage, read_write> data: array<f32>;
//!     @compute @workgroup_size(WG)
//!     fn double(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }
//! ")?;
//! let options = ShaderOptions::new()
//!     .with_workgroups("ceil_div(1024, WG)")
//!     .with_inputs(["1024xf32".parse()?]);
//! let manifest = Manifest::from_shader(&Shader::open(&path)?, &options)?;
//! let graph = manifest.instantiate(&Settings::new().with_override("WG=128")?)?;
//! assert_eq!(graph.kernels()[0].source().overrides, [("WG".to_owned(), 128.0)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod bare;
mod expression;
mod launch;
mod located;
mod lower;
mod model;
mod point;
mod problems;
mod read;
mod scope;
mod settings;
mod table;
mod uniform;

pub use bare::ShaderOptions;
pub use halmark_shader::{
    Binding, EntryPoint, Error, Number, Parameter, Problem, Shader, SourceFile,
};
pub use settings::Settings;

use halmark_launch::Graph;
use halmark_program::{ExecutionModel, Function, ValueType};
use model::Model;
use point::Point;
use problems::Problems;
use std::path::Path;
use std::sync::Arc;

/// The version of the format that is read.
pub const FORMAT: i64 = 1;

/// Kernels, buffers and functions whose sizes and values may still change.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// A bare shader has none.
    file: Option<Arc<SourceFile>>,
    model: Model,
}

impl Manifest {
    /// Reads a manifest and its shaders, and checks everything at the default values.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file =
            SourceFile::read(path.as_ref()).map_err(|error| Problem::new(error.to_string()))?;
        let mut problems = Problems::default();
        let model = read::read(&file, &mut problems)?;
        lower::lower(&model, &Settings::new(), problems)?;
        Ok(Self {
            file: Some(file),
            model,
        })
    }

    /// One launch of a shader. The kernel and the function are named after the entry point. The
    /// inputs are all its bindings, and the outputs those declared `read_write`.
    ///
    /// Sizes and values are checked by [`Self::instantiate`], since settings may supply some.
    pub fn from_shader(shader: &Shader, options: &ShaderOptions) -> Result<Self, Error> {
        Ok(Self {
            file: None,
            model: bare::model(shader, options)?,
        })
    }

    /// The graph under `settings`. Its kernels have the names of the manifest's.
    pub fn instantiate(&self, settings: &Settings) -> Result<Graph, Error> {
        let mut graph = lower::lower(&self.model, settings, Problems::default())?;
        if self.file.is_none() {
            graph.advise_a_manifest();
        }
        Ok(graph)
    }

    /// Every dim's value under `settings`, in the order of the file.
    pub fn dims(&self, settings: &Settings) -> Result<Vec<(String, i64)>, Error> {
        let dims = self.point(settings)?.dims.into_iter();
        Ok(dims
            .filter_map(|(name, value)| Some((name, value?)))
            .collect())
    }

    /// The functions and their signatures under `settings`, in the order of the file.
    pub fn functions(&self, settings: &Settings) -> Result<Vec<Function>, Error> {
        let point = self.point(settings)?;
        let value_type = |name: &located::Name| {
            let mut buffers = point.buffers.iter().flatten();
            let buffer = buffers.find(|buffer| buffer.name() == name.value)?;
            Some(ValueType::Tensor(buffer.tensor_type()))
        };
        let function = |written: &model::Function| {
            let mut function = Function::new(&written.name.value, ExecutionModel::Either);
            function.inputs = written.inputs.iter().filter_map(value_type).collect();
            function.outputs = written.outputs.iter().filter_map(value_type).collect();
            function
        };
        Ok(self.model.functions.iter().map(function).collect())
    }

    /// The kernels, in the order of the file.
    pub fn kernels(&self) -> impl Iterator<Item = KernelInfo<'_>> {
        self.model.kernels.iter().filter_map(|kernel| {
            let shader = kernel.shader.as_ref()?;
            Some(KernelInfo {
                manifest: self,
                kernel,
                shader,
                entry_point: kernel.entry_point_in(shader.original())?,
            })
        })
    }

    /// The files that were read: the manifest, if there is one, then each shader once.
    pub fn files(&self) -> Vec<&SourceFile> {
        let mut files: Vec<&SourceFile> = self.file.as_deref().into_iter().collect();
        for file in self.kernels().map(|kernel| kernel.shader.file()) {
            if files.iter().all(|known| known.path() != file.path()) {
                files.push(file);
            }
        }
        files
    }

    fn point<'a>(&'a self, settings: &'a Settings) -> Result<Point<'a>, Error> {
        let mut problems = Problems::default();
        let point = Point::new(&self.model, settings, &mut problems);
        problems.finish().map(|()| point)
    }
}

/// A kernel of a [`Manifest`].
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo<'a> {
    manifest: &'a Manifest,
    kernel: &'a model::Kernel,
    shader: &'a Shader,
    entry_point: &'a EntryPoint,
}

impl<'a> KernelInfo<'a> {
    /// The name, which is also that of its dispatch row.
    pub fn name(&self) -> &'a str {
        &self.kernel.name.value
    }

    /// The shader, with its own constants.
    pub fn shader(&self) -> &'a Shader {
        self.shader
    }

    /// The entry point.
    pub fn entry_point(&self) -> &'a EntryPoint {
        self.entry_point
    }

    /// The candidates for each tuned override or constant, in the order of the file.
    pub fn tune(&self) -> &'a [(String, Vec<Number>)] {
        &self.kernel.tune
    }

    /// The overrides and constants under `settings`, in the order of the shader, for a step that
    /// sets none. It leaves out those that only a step or the shader's compiler can work out.
    pub fn values(&self, settings: &Settings) -> Result<Vec<(String, Number)>, Error> {
        let point = self.manifest.point(settings)?;
        let mut scope = point.scope(self.kernel, &[], &[]);
        let value = |parameter: &Parameter| {
            let (name, place) = (parameter.name(), &self.kernel.name.place);
            Some((
                name.into(),
                scope.value(name, place, &mut Problems::default())?,
            ))
        };
        Ok(self.shader.parameters().iter().filter_map(value).collect())
    }

    /// The first restriction that any launch of it breaks under `settings`. This is cheaper than
    /// [`Manifest::instantiate`], which refuses such settings too.
    pub fn broken_restriction(&self, settings: &Settings) -> Result<Option<Problem>, Error> {
        lower::first_breach(&self.manifest.model, settings, self.name())
    }
}
