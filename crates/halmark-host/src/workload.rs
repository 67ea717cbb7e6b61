//! A source with everything decided but its devices.

use crate::model::{Builds, safe_inputs};
use crate::request::{Request, check_applies, points};
use crate::source::Kind;
use crate::{
    Error, Result, Source, WGSL_FORMAT, binds, cpu_features, shader, sizes, vulkan_kernels,
};
use halmark_compile::Compiled;
use halmark_hal::{Device, DeviceInfo};
use halmark_iree::{DispatchWork, IreeProgram, Module, Parameters};
use halmark_launch::{Graph, GraphProgram};
use halmark_manifest::{Manifest, SHARED, Settings};
use halmark_program::{Function, Program, Value, expand_auto_inputs, parse_inputs};
use halmark_runner::{Benchmark, Work};
use halmark_tune::apply_checked;
use halmark_tune::cache::{Cache, CacheFile, Lookup};

/// How to load a [`Workload`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Receives what the program prints or traces.
    pub trace: Option<fn(&str)>,
    /// The weights that `.vmfb` modules keep in separate files.
    pub parameters: Parameters,
}

/// A program at one point of a sweep, with the benchmarks that were asked of it.
#[derive(Debug)]
pub struct Workload {
    code: Code,
    request: Request,
    benchmarks: Vec<Benchmark>,
    /// A bare shader's inputs, which had to be read to make its graph.
    inputs: Option<Vec<Value>>,
    /// Any other manifest, which is needed to read its inputs.
    manifest: Option<(Manifest, Settings)>,
    dims: String,
    doubts: Vec<String>,
    tuning: Vec<(String, Lookup)>,
    model: Option<Compiled>,
}

#[derive(Debug)]
enum Code {
    Iree(Vec<Module>),
    Graph(Graph),
}

impl Source {
    /// One workload for each combination of the request's dims, and so at least one.
    pub fn workloads(&self, request: &Request) -> Result<Vec<Workload>> {
        self.make_workloads(request, |_, point, _| (point.clone(), Vec::new()))
    }

    /// As [`Self::workloads`], with the winners that `cache` has for `device`. The request's
    /// overrides beat them, and they beat the manifest. A `.vmfb` has none.
    ///
    /// This runs nothing, so it trusts every winner. [`Self::checked_workloads`] does not.
    pub fn tuned_workloads(
        &self,
        request: &Request,
        cache: &Cache,
        device: &DeviceInfo,
    ) -> Result<Vec<Workload>> {
        self.make_workloads(request, |manifest, point, inputs| {
            cache.apply(device, manifest, point, inputs)
        })
    }

    /// As [`Self::tuned_workloads`], with the `cache` that was read from `file`. A winner that is yet
    /// to be [checked](apply_checked) first runs on `device`.
    pub fn checked_workloads(
        &self,
        request: &Request,
        mut cache: Cache,
        file: &CacheFile,
        device: &Device,
    ) -> Result<Vec<Workload>> {
        let given = |function: &Function| {
            let is_asked = (request.function.as_ref()).is_none_or(|it| *it == function.name);
            let texts = expand_auto_inputs(function, &request.inputs)
                .ok()
                .filter(|_| is_asked)?;
            parse_inputs(function, &texts, request.parser()).ok()
        };
        self.make_workloads(request, |manifest, point, inputs| {
            apply_checked(device, manifest, point, inputs, &given, &mut cache, file)
        })
    }

    fn make_workloads(
        &self,
        request: &Request,
        mut tune: impl FnMut(
            &Manifest,
            &Settings,
            Option<&[Value]>,
        ) -> (Settings, Vec<(String, Lookup)>),
    ) -> Result<Vec<Workload>> {
        check_applies(self, request)?;
        let mut last = None;
        let workload = |point: &Settings| match &self.0 {
            Kind::Iree(modules, _) => {
                Workload::of_modules(modules, self.1.as_ref(), point, request)
            }
            Kind::Manifest(manifest) => {
                let (point, lookups) = tune(manifest, point, None);
                Workload::of_manifest(manifest, &point, request, None, lookups)
            }
            Kind::Shader(shader) => {
                let bare = shader::bare(&mut last, shader, request, point, &[])?;
                let (point, lookups) = tune(&bare.manifest, point, Some(&bare.inputs));
                let request = Request {
                    inputs: bare.texts.clone(),
                    ..request.clone()
                };
                let inputs = Some(bare.inputs.clone());
                let workload =
                    Workload::of_manifest(&bare.manifest, &point, &request, inputs, lookups)?;
                Ok(Workload {
                    doubts: bare.doubts.clone(),
                    ..workload
                })
            }
        };
        points(request, &[])?.iter().map(workload).collect()
    }
}

fn select(functions: &[Function], request: &Request) -> Result<Vec<Benchmark>> {
    Benchmark::select(functions, request.function.as_deref()).map_err(Error::request)
}

fn labelled(benchmark: Benchmark, point: &Settings) -> Benchmark {
    match point.label().as_str() {
        "" => benchmark,
        label => benchmark.with_suffix(label),
    }
}

fn work_in_name(dispatch_function: &str) -> Work {
    let work = DispatchWork::from_name(dispatch_function);
    let [flops, bytes] = [work.flops, work.bytes].map(|count| count.map(|it| it as f64));
    Work::new(flops, bytes)
}

impl Workload {
    fn of_modules(
        modules: &[Module],
        builds: Option<&Builds>,
        point: &Settings,
        request: &Request,
    ) -> Result<Self> {
        let sizes = sizes::of(point, request, builds.map(|it| &it.model))?;
        let (mut modules, mut request, mut model) = (modules.to_vec(), request.clone(), None);
        if let Some(builds) = builds {
            let build = builds.at(&sizes)?;
            modules.pop();
            modules.push(build.module.clone());
            model = Some(build.compiled.clone());
            request.inputs = safe_inputs(&builds.model, &request.inputs);
        }
        let describe =
            |benchmark: Benchmark| labelled(benchmark.with_work_per_call(work_in_name), point);
        let functions = modules.last().map_or(&[][..], Module::functions);
        request.inputs = Vec::from_iter(request.inputs.iter().map(|it| sizes::fill(it, &sizes)));
        Ok(Self {
            benchmarks: select(functions, &request)?
                .into_iter()
                .map(describe)
                .collect(),
            code: Code::Iree(modules),
            request,
            inputs: None,
            manifest: None,
            dims: point.label(),
            tuning: Vec::new(),
            doubts: Vec::new(),
            model,
        })
    }

    fn of_manifest(
        manifest: &Manifest,
        point: &Settings,
        request: &Request,
        inputs: Option<Vec<Value>>,
        mut tuning: Vec<(String, Lookup)>,
    ) -> Result<Self> {
        let graph = manifest.instantiate(point).map_err(Error::module)?;
        let describe = |mut benchmark: Benchmark| {
            for kernel in graph
                .work(&benchmark.function().name)
                .map_err(Error::module)?
            {
                let [flops, bytes] =
                    [kernel.flops, kernel.bytes].map(|total| total.map(|it| it as f64));
                benchmark = benchmark.with_work(kernel.name, Work::new(flops, bytes));
            }
            Ok(labelled(benchmark, point))
        };
        let benchmarks = select(&manifest.functions(point).map_err(Error::module)?, request)?;
        let launched: Vec<String> = (benchmarks.iter())
            .flat_map(|it| graph.work(&it.function().name).into_iter().flatten())
            .map(|kernel| kernel.name)
            .collect();
        tuning.retain(|(kernel, _)| launched.contains(kernel) || kernel == SHARED);
        Ok(Self {
            benchmarks: benchmarks
                .into_iter()
                .map(describe)
                .collect::<Result<_>>()?,
            code: Code::Graph(graph),
            request: request.clone(),
            manifest: inputs.is_none().then(|| (manifest.clone(), point.clone())),
            inputs,
            dims: point.label(),
            tuning,
            doubts: Vec::new(),
            model: None,
        })
    }

    /// The dims that the request set, such as `n:1024/m:8`. Empty if it set none.
    pub fn dims(&self) -> &str {
        &self.dims
    }

    /// What the tuning cache had for the kernels that the benchmarks launch, by their names.
    pub fn tuning(&self) -> &[(String, Lookup)] {
        &self.tuning
    }

    /// How the program was compiled, if its source is a model.
    pub fn model(&self) -> Option<&Compiled> {
        self.model.as_ref()
    }

    /// The launch graph, unless the program is a `.vmfb`.
    pub fn graph(&self) -> Option<&Graph> {
        match &self.code {
            Code::Graph(graph) => Some(graph),
            Code::Iree(_) => None,
        }
    }

    /// What is allowed in its WGSL or its inputs, but is likely to be a mistake.
    pub fn doubts(&self) -> impl Iterator<Item = &String> {
        self.graph()
            .into_iter()
            .flat_map(Graph::doubts)
            .chain(&self.doubts)
    }

    /// What was asked for, without inputs: at least one benchmark.
    pub fn benchmarks(&self) -> &[Benchmark] {
        &self.benchmarks
    }

    /// The request's inputs for one of the benchmarks' functions, with `auto` spelled out.
    /// A model that is given none gets `auto`.
    pub fn input_texts(&self, function: &Function) -> Result<Vec<String>> {
        match &self.manifest {
            Some((manifest, point)) => binds::texts(manifest, point, function, &self.request),
            None => expand_auto_inputs(function, &self.request.inputs).map_err(Error::request),
        }
    }

    /// Reads those inputs.
    pub fn inputs(&self, function: &Function) -> Result<Vec<Value>> {
        match (&self.inputs, &self.manifest) {
            (Some(inputs), _) => Ok(inputs.clone()),
            (_, Some((manifest, point))) => binds::values(manifest, point, function, &self.request),
            _ => parse_inputs(
                function,
                &self.input_texts(function)?,
                self.request.parser(),
            )
            .map_err(Error::request),
        }
    }

    /// What would make repeated calls of `function` hard to compare, each as a cause and a fix.
    pub fn warnings(&self, function: &Function) -> Vec<String> {
        let about_it = (self.graph().into_iter().flat_map(Graph::warnings))
            .filter(|warning| warning.function() == function.name);
        about_it.map(ToString::to_string).collect()
    }

    /// Loads the program onto `devices`. This runs code from its files.
    pub fn load(&self, devices: &[Device], options: &LoadOptions) -> Result<Box<dyn Program>> {
        match &self.code {
            Code::Iree(modules) => load_iree(modules, devices, options),
            Code::Graph(graph) => match GraphProgram::load(wgsl_device(devices)?, graph) {
                Ok(program) => Ok(Box::new(program)),
                Err(error) => Err(Error::module(&error).with_device_fault(error.device_fault())),
            },
        }
    }
}

/// The one device that a shader or a manifest runs on.
///
/// # Errors
///
/// If `devices` are several, or one that does not run WGSL.
pub fn wgsl_device(devices: &[Device]) -> Result<&Device> {
    match devices {
        [device] if device.info().loads(WGSL_FORMAT) => Ok(device),
        _ => Err(Error::device(
            "WGSL runs on one GPU device; use --device=wgpu",
        )),
    }
}

fn load_iree(
    modules: &[Module],
    devices: &[Device],
    options: &LoadOptions,
) -> Result<Box<dyn Program>> {
    for module in modules {
        cpu_features::check(module, devices)?;
        vulkan_kernels::check(module, devices)?;
    }
    let mut iree_options =
        halmark_iree::LoadOptions::default().with_parameters(options.parameters.clone());
    if let Some(trace) = options.trace {
        iree_options = iree_options.with_trace(trace);
    }
    match IreeProgram::load(modules, devices, iree_options) {
        Ok(program) => Ok(Box::new(program)),
        Err(error) => Err(Error::module(&error).with_device_fault(error.device_fault())),
    }
}
