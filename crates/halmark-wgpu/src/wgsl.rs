//! WGSL source code as a kernel.

use crate::WGSL_FORMAT;
use crate::encode::warm_up;
use crate::gpu::Gpu;
use crate::handle::Handle;
use crate::kernel::{Access, Interface, Kernel, Parameter};
use crate::queue::Queue;
use halmark_hal::{Error, ErrorKind, ExecutableSource, Result};
use halmark_shader::{Binding, EntryPoint, PipelineError, Reflection, Role, Shape, SourceFile};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// What errors call the code, which comes from no file that the device knows.
const PATH: &str = "<shader>";

/// A short time-out is meant for kernels, and would refuse any shader on a busy machine.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);
/// wgpu's compiler recurses on long chains. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Compiles a user's shader. A driver cannot be interrupted, so one that takes too long is left
/// behind on its thread.
pub(crate) fn load(queue: &Arc<Queue>, source: &ExecutableSource<'_>) -> Result<Arc<Kernel>> {
    let file = SourceFile::new(PATH, source.data.into()).map_err(invalid)?;
    let reflection = Reflection::new(&file).map_err(invalid)?;
    let entry_point = reflection
        .entry_point(source.entry_point)
        .map_err(invalid)?;
    let unsupported = |message: String| Error::new(ErrorKind::Unsupported, message);
    (entry_point.check_bindable()).map_err(|error| unsupported(error.to_string()))?;
    if !source.constants.is_empty() {
        let advice = "use a uniform buffer or an override";
        return Err(unsupported(format!(
            "WGSL kernels take no positional constants; {advice}"
        )));
    }
    let (gpu, shared) = (&queue.gpu, Arc::clone(queue));
    let compile = plan(gpu, source, &reflection, entry_point, gpu.shader_checks)?;
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let thread = thread
        .spawn(move || sender.send(compile(&shared.gpu)))
        .map_err(invalid)?;
    if let Ok(kernel) = receiver.recv_timeout(gpu.timeout.max(LEAST_PATIENCE)) {
        let _ = thread.join();
        return kernel;
    }
    let message = format!(
        "the driver did not compile it within {:?}; look for large arrays that an invocation holds, or allow more time",
        gpu.timeout.max(LEAST_PATIENCE)
    );
    Err(gpu.fail(Error::new(ErrorKind::TimedOut, message)))
}

/// Compiles one of this crate's own shaders, which take their constants as immediates.
pub(crate) fn built_in(gpu: &Gpu, text: &str) -> Result<Arc<Kernel>> {
    let file = SourceFile::new(PATH, text.into()).map_err(invalid)?;
    let reflection = Reflection::new(&file).map_err(invalid)?;
    let entry_point = reflection.entry_point(None).map_err(invalid)?;
    let source = ExecutableSource::new(WGSL_FORMAT, text.as_bytes());
    plan(gpu, &source, &reflection, entry_point, true)?(gpu)
}

/// Checks a kernel, and returns what hands it to the driver.
fn plan(
    gpu: &Gpu,
    source: &ExecutableSource<'_>,
    reflection: &Reflection,
    entry_point: &EntryPoint,
    checks: bool,
) -> Result<impl FnOnce(&Gpu) -> Result<Arc<Kernel>> + use<>> {
    let name = source.function_name.unwrap_or(entry_point.name());
    let pipeline = (reflection.pipeline(entry_point.name(), source.overrides))
        .map_err(|error| refusal(gpu, name, source.overrides, error))?;
    let interface = Interface {
        name: name.to_owned(),
        source: source.location.cloned(),
        knows_its_sizes: false,
        parameters: entry_point
            .bindings()
            .iter()
            .filter_map(parameter)
            .collect(),
        handles: Handle::all(gpu, entry_point.bindings(), source.resources)?,
        constant_count: pipeline.immediate_bytes.div_ceil(4) as usize,
        workgroup_size: pipeline.workgroup_size,
        workgroup_bytes: pipeline.workgroup_bytes,
    };
    interface.check_limits(gpu)?;
    let (code, entry_point) = (Arc::clone(reflection.code()), entry_point.name().to_owned());
    Ok(move |gpu: &Gpu| {
        let mut complaint = None;
        let module = gpu.guard(ErrorKind::InvalidExecutable, || {
            let module = create_module(
                gpu,
                &interface.name,
                &String::from_utf8_lossy(&code),
                checks,
            );
            // wgpu's own error only points here, as for an extension that the device lacks.
            let messages = pollster::block_on(module.get_compilation_info()).messages;
            complaint = messages
                .into_iter()
                .find(|it| it.message_type == wgpu::CompilationMessageType::Error);
            module
        });
        let module = module.map_err(|error| {
            complaint.map_or(error, |it| {
                invalid(halmark_text::inert_lines(it.message.trim(), "\n"))
            })
        })?;
        let overrides = Vec::from_iter(
            pipeline
                .constants
                .iter()
                .map(|(key, value)| (key.as_str(), *value)),
        );
        warm_up(
            gpu,
            Kernel::new(gpu, interface, &module, &entry_point, &overrides)?,
        )
    })
}

#[allow(unsafe_code, reason = "a shader without checks is trusted code")]
fn create_module(gpu: &Gpu, name: &str, text: &str, checks: bool) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(name),
        source: wgpu::ShaderSource::Wgsl(text.into()),
    };
    if checks {
        return gpu.device.create_shader_module(descriptor);
    }
    let checks = wgpu::ShaderRuntimeChecks::unchecked();
    // SAFETY: Only `open_trusting` lets the checks be off, and its caller vouches that the shader
    // stays in bounds and ends.
    unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
}

fn invalid(cause: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidExecutable, cause.to_string())
}

fn refusal(gpu: &Gpu, name: &str, values: &[(String, f64)], error: PipelineError) -> Error {
    let name = halmark_text::inert(name);
    match error {
        PipelineError::MissingOverride(_) => invalid(error),
        // naga does not say what size it found, so the values that led to it are listed.
        PipelineError::OversizedWorkgroup => {
            let values = Vec::from_iter(values.iter().map(|(key, value)| format!("{key}={value}")));
            let message = format!(
                "{name} needs too large a workgroup (overrides: {}); this device's \
                 max_compute_invocations_per_workgroup is {}",
                if values.is_empty() {
                    "none".into()
                } else {
                    values.join(", ")
                },
                gpu.limits.max_compute_invocations_per_workgroup
            );
            Error::new(ErrorKind::LimitExceeded, message)
        }
        _ => invalid(format!("{name} is invalid with these overrides: {error}")),
    }
}

fn parameter(binding: &Binding) -> Option<Parameter> {
    Some(Parameter {
        label: format!("`{}`", binding.name()),
        group: binding.group(),
        binding: binding.binding(),
        access: match binding.role() {
            Role::Uniform => Access::Uniform,
            Role::Storage(true) => Access::ReadWrite,
            Role::Storage(false) => Access::Read,
            _ => return None,
        },
        min_size: binding.min_byte_length(),
        may_be_empty: matches!(binding.layout().shape, Shape::Sequence { count: None, .. }),
    })
}
