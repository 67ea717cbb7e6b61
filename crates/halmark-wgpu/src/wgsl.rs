//! WGSL source code as a kernel.

use crate::WGSL_FORMAT;
use crate::gpu::{Gpu, catch_panic};
use crate::kernel::{Access, Interface, Kernel, Language, Parameter};
use halmark_hal::{Error, ErrorKind, ExecutableSource, Result};
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::{
    Capabilities, EntryPointError, ModuleInfo, ValidationError, ValidationFlags, Validator,
};
use naga::{AddressSpace, GlobalVariable, Module, ScalarKind, ShaderStage, StorageAccess};
use std::sync::Arc;

/// WebGPU rounds each workgroup variable up to this many bytes.
const WORKGROUP_VARIABLE_ALIGNMENT: u64 = 16;

/// Compiles a user's shader.
pub(crate) fn load(gpu: &Gpu, source: &ExecutableSource<'_>) -> Result<Arc<Kernel>> {
    let shader = Shader::analyse(gpu, source)?;
    if shader.interface.constant_count > 0 || !source.constants.is_empty() {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "WGSL kernels take no `var<immediate>` or positional constants; use a uniform buffer \
             or an override",
        ));
    }
    shader.compile(gpu, gpu.shader_checks)
}

/// Compiles one of this crate's own shaders, which take their constants as immediates.
pub(crate) fn built_in(gpu: &Gpu, text: &str) -> Result<Arc<Kernel>> {
    Shader::analyse(gpu, &ExecutableSource::new(WGSL_FORMAT, text.as_bytes()))?.compile(gpu, true)
}

struct Shader<'a> {
    text: &'a str,
    entry_point: String,
    overrides: PipelineConstants,
    interface: Interface,
}

impl<'a> Shader<'a> {
    fn analyse(gpu: &Gpu, source: &ExecutableSource<'a>) -> Result<Self> {
        catch_panic(|| Self::reflect(gpu, source)).map_err(|error| invalid(error.to_string()))?
    }

    fn reflect(gpu: &Gpu, source: &ExecutableSource<'a>) -> Result<Self> {
        let text = str::from_utf8(source.data)
            .map_err(|error| invalid(format!("the shader is not UTF-8 text: {error}")))?;
        let module = naga::front::wgsl::parse_str(text)
            .map_err(|error| diagnostic(&error.emit_to_string(text)))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|error| diagnostic(&error.emit_to_string(text)))?;
        let index = find_entry_point(&module, source.entry_point)?;
        let entry_point = module.entry_points[index].name.clone();
        let overrides = key_overrides(&module, source.overrides)?;

        let mut parameters = Vec::new();
        let mut constant_count = 0;
        for variable in used_variables(&module, &info, index) {
            if variable.space == AddressSpace::Immediate {
                constant_count = size_of(&module, variable).div_ceil(4) as usize;
            }
            parameters.extend(parameter(&module, variable)?);
        }
        parameters.sort_by_key(|it| (it.group, it.binding));

        let name = source.function_name.unwrap_or(&entry_point).to_owned();
        let stage = Some((ShaderStage::Compute, entry_point.as_str()));
        let (fixed, fixed_info) =
            process_overrides(&module, &info, stage, &overrides).map_err(|error| {
                oversized_workgroup(gpu, &name, source.overrides, &error)
                    .unwrap_or_else(|| override_error(&module, text, &name, &error))
            })?;
        let index = find_entry_point(&fixed, Some(&entry_point))?;
        let interface = Interface {
            name,
            source: source.location.cloned(),
            language: Language::Wgsl,
            parameters,
            constant_count,
            workgroup_size: fixed.entry_points[index].workgroup_size,
            workgroup_bytes: used_variables(&fixed, &fixed_info, index)
                .filter(|variable| variable.space == AddressSpace::WorkGroup)
                .map(|it| size_of(&fixed, it).next_multiple_of(WORKGROUP_VARIABLE_ALIGNMENT))
                .sum(),
        };
        Ok(Self {
            text,
            entry_point,
            overrides,
            interface,
        })
    }

    fn compile(self, gpu: &Gpu, checks: bool) -> Result<Arc<Kernel>> {
        self.interface.check_limits(gpu)?;
        let module = gpu.guard(ErrorKind::InvalidExecutable, || {
            create_module(gpu, &self.interface.name, self.text, checks)
        })?;
        let overrides: Vec<_> = (self.overrides.iter())
            .map(|(key, value)| (key.as_str(), *value))
            .collect();
        Kernel::new(gpu, self.interface, &module, &self.entry_point, &overrides)
    }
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
    // SAFETY: Whoever turns `Options::shader_checks` off vouches that the shader stays in bounds
    // and ends, as for the native code that other devices load.
    unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidExecutable, message)
}

/// naga's message with the source line, less the prefix that whoever prints it will add.
fn diagnostic(text: &str) -> Error {
    invalid(text.strip_prefix("error: ").unwrap_or(text).trim_end())
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.collect();
    if names.is_empty() {
        return "none".into();
    }
    names.join(", ")
}

fn find_entry_point(module: &Module, wanted: Option<&str>) -> Result<usize> {
    let compute = || {
        let entries = module.entry_points.iter().enumerate();
        entries.filter(|(_, entry)| entry.stage == ShaderStage::Compute)
    };
    let mut matching = compute().filter(|(_, it)| wanted.is_none_or(|name| name == it.name));
    let names = || list(compute().map(|(_, entry)| entry.name.as_str()));
    Err(invalid(match (matching.next(), matching.next(), wanted) {
        (Some((index, _)), None, _) => return Ok(index),
        (None, _, None) => "the shader has no `@compute` entry point".into(),
        (_, _, None) => format!("name one of the shader's entry points: {}", names()),
        (_, _, Some(name)) => format!(
            "the shader has no compute entry point `{name}`; it has {}",
            names()
        ),
    }))
}

/// wgpu knows an override that has an `@id` only by that, and would round what does not fit.
fn key_overrides(module: &Module, values: &[(String, f64)]) -> Result<PipelineConstants> {
    let declared = || module.overrides.iter().map(|(_, declared)| declared);
    let mut keyed = PipelineConstants::default();
    for (name, value) in values {
        let Some(found) = declared().find(|it| it.name.as_ref() == Some(name)) else {
            let names = list(declared().filter_map(|it| it.name.as_deref()));
            return Err(invalid(format!(
                "the shader has no override `{name}`; it has {names}"
            )));
        };
        if let Some(scalar) = module.types[found.ty].inner.scalar()
            && let Some(expected) = misfit(scalar, *value)
        {
            return Err(invalid(format!(
                "override `{name}` must be {expected}, not {value}"
            )));
        }
        keyed.insert(found.id.map_or(name.clone(), |id| id.to_string()), *value);
    }
    Ok(keyed)
}

/// What `scalar` can hold, if `value` is not among that.
fn misfit(scalar: naga::Scalar, value: f64) -> Option<String> {
    let span = 1i128 << (scalar.width * 8);
    let (low, high) = match scalar.kind {
        ScalarKind::Bool => (0, 1),
        ScalarKind::Uint => (0, span - 1),
        ScalarKind::Sint => (-span / 2, span / 2 - 1),
        _ => return (!value.is_finite()).then(|| "a finite number".into()),
    };
    let fits = value.fract() == 0.0 && (low..=high).contains(&(value as i128));
    (!fits).then(|| format!("an integer from {low} to {high}"))
}

/// naga has a limit of its own, above any device's, and does not say what size it found.
fn oversized_workgroup(
    gpu: &Gpu,
    name: &str,
    values: &[(String, f64)],
    error: &PipelineConstantError,
) -> Option<Error> {
    let PipelineConstantError::ValidationError(error) = error else {
        return None;
    };
    let ValidationError::EntryPoint {
        source: EntryPointError::OutOfRangeWorkgroupSize,
        ..
    } = error.as_inner()
    else {
        return None;
    };
    let values: Vec<_> = values
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    let message = format!(
        "{name} needs too large a workgroup (overrides: {}); this device's \
         max_compute_invocations_per_workgroup is {}",
        list(values.iter().map(String::as_str)),
        gpu.limits.max_compute_invocations_per_workgroup
    );
    Some(Error::new(ErrorKind::LimitExceeded, message))
}

fn override_error(module: &Module, text: &str, name: &str, error: &PipelineConstantError) -> Error {
    let reason = match error {
        PipelineConstantError::MissingValue(key) => {
            let mut declared = module.overrides.iter().map(|(_, declared)| declared);
            let by_id = declared.find(|it| it.id.is_some_and(|id| id.to_string() == *key));
            let missing = by_id.and_then(|it| it.name.as_ref()).unwrap_or(key);
            return invalid(format!(
                "override `{missing}` has no default; give it a value"
            ));
        }
        PipelineConstantError::ValidationError(error) => {
            diagnostic(&error.emit_to_string(text)).to_string()
        }
        PipelineConstantError::ConstantEvaluatorError(error) => error.to_string(),
        _ => error.to_string(),
    };
    invalid(format!("{name} is invalid with these overrides: {reason}"))
}

fn used_variables<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
    entry_point: usize,
) -> impl Iterator<Item = &'a GlobalVariable> {
    let uses = info.get_entry_point(entry_point);
    (module.global_variables.iter())
        .filter(move |(handle, _)| !uses[*handle].is_empty())
        .map(|(_, variable)| variable)
}

/// An array of any length counts as one element.
fn size_of(module: &Module, variable: &GlobalVariable) -> u64 {
    let size = module.types[variable.ty].inner.try_size(module.to_ctx());
    size.unwrap_or(u32::MAX).into()
}

fn parameter(module: &Module, variable: &GlobalVariable) -> Result<Option<Parameter>> {
    let Some(place) = &variable.binding else {
        return Ok(None);
    };
    let label = format!("`{}`", variable.name.as_deref().unwrap_or_default());
    let access = match variable.space {
        AddressSpace::Uniform => Access::Uniform,
        AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
            Access::ReadWrite
        }
        AddressSpace::Storage { .. } => Access::Read,
        _ => {
            let message = format!("{label} is a texture or sampler; only buffers can be bound");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    };
    Ok(Some(Parameter {
        label,
        group: place.group,
        binding: place.binding,
        access,
        min_size: size_of(module, variable),
        may_be_empty: matches!(
            module.types[variable.ty].inner,
            naga::TypeInner::Array {
                size: naga::ArraySize::Dynamic,
                ..
            }
        ),
    }))
}
