//! WGSL source code as a kernel.

use crate::WGSL_FORMAT;
use crate::encode::warm_up;
use crate::gpu::Gpu;
use crate::kernel::{Access, Interface, Kernel, Language, Parameter};
use halmark_hal::{Error, ErrorKind, ExecutableSource, Result};
use halmark_shader::{Binding, EntryPoint, PipelineError, Reflection, Shape, SourceFile};
use std::sync::Arc;

/// What errors call the code, which comes from no file that the device knows.
const PATH: &str = "<shader>";

/// Compiles a user's shader.
pub(crate) fn load(gpu: &Gpu, source: &ExecutableSource<'_>) -> Result<Arc<Kernel>> {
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
    compile(gpu, source, &reflection, entry_point, gpu.shader_checks)
}

/// Compiles one of this crate's own shaders, which take their constants as immediates.
pub(crate) fn built_in(gpu: &Gpu, text: &str) -> Result<Arc<Kernel>> {
    let file = SourceFile::new(PATH, text.into()).map_err(invalid)?;
    let reflection = Reflection::new(&file).map_err(invalid)?;
    let entry_point = reflection.entry_point(None).map_err(invalid)?;
    let source = ExecutableSource::new(WGSL_FORMAT, text.as_bytes());
    compile(gpu, &source, &reflection, entry_point, true)
}

fn compile(
    gpu: &Gpu,
    source: &ExecutableSource<'_>,
    reflection: &Reflection,
    entry_point: &EntryPoint,
    checks: bool,
) -> Result<Arc<Kernel>> {
    let name = source.function_name.unwrap_or(entry_point.name());
    let pipeline = (reflection.pipeline(entry_point.name(), source.overrides))
        .map_err(|error| refusal(gpu, name, source.overrides, error))?;
    let interface = Interface {
        name: name.to_owned(),
        source: source.location.cloned(),
        language: Language::Wgsl,
        parameters: entry_point.bindings().iter().map(parameter).collect(),
        constant_count: pipeline.immediate_bytes.div_ceil(4) as usize,
        workgroup_size: pipeline.workgroup_size,
        workgroup_bytes: pipeline.workgroup_bytes,
    };
    interface.check_limits(gpu)?;
    let module = gpu.guard(ErrorKind::InvalidExecutable, || {
        create_module(gpu, name, entry_point.place().file.text(), checks)
    })?;
    let overrides: Vec<_> = (pipeline.constants.iter())
        .map(|(key, value)| (key.as_str(), *value))
        .collect();
    warm_up(
        gpu,
        Kernel::new(gpu, interface, &module, entry_point.name(), &overrides)?,
    )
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

fn parameter(binding: &Binding) -> Parameter {
    Parameter {
        label: format!("`{}`", binding.name()),
        group: binding.group(),
        binding: binding.binding(),
        access: match (binding.is_uniform(), binding.is_read_write()) {
            (true, _) => Access::Uniform,
            (_, true) => Access::ReadWrite,
            (_, false) => Access::Read,
        },
        min_size: binding.min_byte_length(),
        may_be_empty: matches!(binding.layout().shape, Shape::Sequence { count: None, .. }),
    }
}
