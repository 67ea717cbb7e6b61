//! Graphs from TOML manifests and from bare WGSL shaders.
//!
//! A [`Manifest`] is read and checked once. With [`Settings`] it gives a [`Graph`], as often as a
//! sweep or a tuner asks. `docs/manifest.md` describes the format, and `docs/formats.md` its limits.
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

mod arguments;
mod bare;
mod buffers;
mod launch;
mod located;
mod lower;
mod model;
mod point;
mod problems;
mod read;
mod sampler;
mod scope;
mod settings;
mod shaders;
mod shared;
mod table;
mod uniform;

pub use bare::ShaderOptions;
pub use halmark_shader::{
    Binding, EntryPoint, Error, Number, Parameter, ParameterKind, Preprocessing, Problem, Shader,
    SourceFile,
};
pub use settings::Settings;

use halmark_launch::Graph;
use halmark_program::{ExecutionModel, Function, ValueType};
use halmark_tensor::Tensor;
use model::Model;
use point::Point;
use problems::Problems;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

/// The version of the format that is read.
pub const FORMAT: i64 = 1;

/// What stands for a kernel's name where values are tuned for all kernels together.
pub const SHARED: &str = "(shared)";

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
        Self::open_with(path, &Preprocessing::default())
    }

    /// As [`Self::open`], with `preprocessing` applied to every shader. It overrides what the
    /// manifest gives.
    pub fn open_with(path: impl AsRef<Path>, preprocessing: &Preprocessing) -> Result<Self, Error> {
        let file =
            SourceFile::read(path.as_ref()).map_err(|error| Problem::new(error.to_string()))?;
        let mut problems = Problems::default();
        let model = read::read(&file, preprocessing, &mut problems)?;
        lower::lower(&model, &Settings::new(), problems)?;
        Ok(Self {
            file: Some(file),
            model,
        })
    }

    /// One launch of a shader. The kernel and the function are named after the entry point. The
    /// inputs are the bindings that are given tensors, and the outputs those declared `read_write`.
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
        if self.is_bare() {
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

    /// Everything that can be tuned, in the order of tuning. If the manifest has a top-level `tune`
    /// table, the first item is named [`SHARED`] and has the first kernel's shader. The kernels
    /// follow.
    pub fn tunables(&self) -> impl Iterator<Item = KernelInfo<'_>> {
        let shared = self.model.shared.iter().zip(self.kernels());
        (shared.map(|(kernel, first)| KernelInfo { kernel, ..first })).chain(self.kernels())
    }

    /// The candidates that several kernels have in common, as [`SHARED`], unless the manifest has a
    /// `tune` table. A value that is tuned here beats those of the kernels.
    pub fn common(&self) -> Option<KernelInfo<'_>> {
        let kernel = self.model.common.as_ref()?;
        Some(KernelInfo {
            kernel,
            ..self.kernels().next()?
        })
    }

    /// Whether it was made [from a shader](Self::from_shader).
    pub fn is_bare(&self) -> bool {
        self.file.is_none()
    }

    /// The buffers that are the inputs of `function`.
    pub fn input_names(&self, function: &str) -> Vec<&str> {
        let functions = self
            .model
            .functions
            .iter()
            .filter(|it| it.name.value == function);
        functions
            .flat_map(|it| &it.inputs)
            .map(|it| it.value.as_str())
            .collect()
    }

    /// What a TOML table of fields, or an array of those, gives to `buffer` under `settings`.
    pub fn value_of(
        &self,
        buffer: &str,
        table: &str,
        settings: &Settings,
    ) -> Result<Tensor, Error> {
        let (point, mut problems) = (self.point(settings)?, Problems::default());
        let data = bare::table(buffer, table, &mut problems)?;
        let tensor = point
            .buffer_index(buffer, &data.place, &mut problems)
            .and_then(|index| {
                let (spec, bytes) = (
                    point.buffers[index].as_ref()?,
                    point.contents(index, &data, &mut problems)?,
                );
                Tensor::new(spec.element_type(), spec.shape().into(), bytes.to_vec()).ok()
            });
        problems
            .finish()
            .map(|()| tensor.expect("what has no value has a problem"))
    }

    /// The files that were read: the manifest, if there is one, then once each shader and all that
    /// goes into it.
    pub fn files(&self) -> Vec<&SourceFile> {
        let shaders = self.kernels().flat_map(|kernel| kernel.shader.files());
        let (all, mut seen) = (
            self.file.as_deref().into_iter().chain(shaders),
            HashSet::new(),
        );
        all.filter(|file| seen.insert(file.path())).collect()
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
        if self.kernel.shader.is_none() {
            let shared = point
                .dims
                .into_iter()
                .filter(|it| self.manifest.model.shares(&it.0));
            let mut values =
                Vec::from_iter(shared.filter_map(|(name, it)| Some((name, it?.into()))));
            for (name, _) in self.manifest.model.common.iter().flat_map(|it| &it.tune) {
                let users = self
                    .manifest
                    .kernels()
                    .filter(|it| it.tune().iter().any(|it| it.0 == *name));
                let mut own = Vec::from_iter(users.map(|it| {
                    it.values(settings)
                        .ok()?
                        .into_iter()
                        .find(|it| it.0 == *name)
                }));
                own.dedup();
                values.extend(own.pop().flatten().filter(|_| own.is_empty()));
            }
            return Ok(values);
        }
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

    /// Whether a tuner can give it a value for `name`.
    pub fn has_value(&self, name: &str) -> bool {
        let is_listed = || self.tune().iter().any(|it| it.0 == name);
        (self.kernel.shader.as_ref()).map_or_else(is_listed, |it| it.parameter(name).is_some())
    }

    /// Its shader as one file of plain WGSL, with the values that it has under `settings` written
    /// in. Those that only a step sets are not.
    pub fn to_wgsl(&self, settings: &Settings) -> Result<String, Error> {
        let (point, values) = (self.manifest.point(settings)?, self.values(settings)?);
        let scope = point.scope(self.kernel, &[], &[]);
        let set = values.iter().filter(|it| scope.assignment(&it.0).is_some());
        let set = Vec::from_iter(
            set.filter_map(|(name, value)| Some((self.shader.parameter(name)?, *value))),
        );
        Ok(self.shader.variant(&set)?.written().into())
    }

    /// The first restriction that any launch of it breaks under `settings`. This is cheaper than
    /// [`Manifest::instantiate`], which refuses such settings too.
    pub fn broken_restriction(&self, settings: &Settings) -> Result<Option<Problem>, Error> {
        lower::first_breach(&self.manifest.model, settings, self.name())
    }
}
