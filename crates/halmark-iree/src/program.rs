//! Modules loaded onto devices.

use crate::call::BoundCall;
use crate::hal::{Runtime, TraceSink};
use crate::module::other_hal_version;
use crate::{DeviceTarget, Error, ErrorKind, Module, Parameters, Result, target};
use halmark_hal::Device;
use halmark_program::{Activity, Call, Function, Program, Value, find_function};
use halmark_text::inert;
use halmark_vm::Instance;
use std::fmt;

/// How to load an [`IreeProgram`].
#[derive(Default)]
pub struct LoadOptions {
    trace: Option<TraceSink>,
    parameters: Parameters,
}

impl LoadOptions {
    /// Hands what the module prints or traces to `sink`. Without one, it is dropped.
    #[must_use]
    pub fn with_trace(mut self, sink: impl FnMut(&str) + 'static) -> Self {
        self.trace = Some(Box::new(sink));
        self
    }

    /// Gives the modules the files in which to find their external weights.
    #[must_use]
    pub fn with_parameters(mut self, parameters: Parameters) -> Self {
        self.parameters = parameters;
        self
    }
}

impl fmt::Debug for LoadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadOptions").finish_non_exhaustive()
    }
}

/// One or more modules, linked, initialized and ready to call.
pub struct IreeProgram {
    instance: Instance,
    runtime: Runtime,
    functions: Vec<Function>,
    devices: Vec<Device>,
    warnings: Vec<String>,
}

impl IreeProgram {
    /// Links `modules`, each of which may import from earlier ones, and runs their initializers.
    /// The program offers the functions of the last. Inputs are placed on the first device.
    pub fn load(modules: &[Module], devices: &[Device], options: LoadOptions) -> Result<Self> {
        let uses_devices = modules.iter().any(Module::uses_devices);
        let devices = if uses_devices {
            devices.to_vec()
        } else {
            Vec::new()
        };
        let bytecode: Vec<_> = modules
            .iter()
            .map(|module| module.bytecode().clone())
            .collect();
        let mut runtime = Runtime::new(modules, &devices, options.trace, options.parameters);
        Activity::announce("the module's initializer");
        let instance =
            Activity::step(|| Instance::new(&mut runtime, &bytecode)).map_err(|error| {
                error.into_host::<Error>().unwrap_or_else(|cause| {
                    let mut error = explain_load_failure(&cause, modules, &devices);
                    error.device_fault = cause
                        .into_host()
                        .ok()
                        .as_ref()
                        .map(halmark_hal::Error::kind);
                    error
                })
            })?;
        let mut program = Self {
            instance,
            runtime,
            functions: modules.last().map_or(&[][..], Module::functions).to_vec(),
            devices,
            warnings: Vec::new(),
        };
        // What an initializer leaves running would otherwise be charged to the first call.
        program.wait_idle()?;
        program.warnings = program.runtime.parameters.finish_initialization(modules)?;
        Ok(program)
    }

    fn wait_idle(&self) -> Result<()> {
        let idle = self.devices.iter().try_for_each(Device::wait_idle);
        idle.map_err(|cause| {
            let mut error = Error::new(ErrorKind::Failed, cause.to_string());
            error.device_fault = Some(cause.kind());
            error
        })
    }
}

impl Program for IreeProgram {
    fn functions(&self) -> &[Function] {
        &self.functions
    }

    fn devices(&self) -> &[Device] {
        &self.devices
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn bind(
        &mut self,
        name: &str,
        inputs: &[Value],
    ) -> halmark_program::Result<Box<dyn Call + '_>> {
        let function = find_function(&self.functions, name)?;
        Ok(Box::new(BoundCall::new(
            &mut self.instance,
            &mut self.runtime,
            function,
            inputs,
        )?))
    }
}

impl Drop for IreeProgram {
    fn drop(&mut self) {
        // A finalizer only releases what is about to be dropped anyway.
        let _ = self.instance.shut_down(&mut self.runtime);
    }
}

impl fmt::Debug for IreeProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IreeProgram")
            .field("devices", &self.devices)
            .finish_non_exhaustive()
    }
}

fn explain_load_failure(
    error: &halmark_vm::Error,
    modules: &[Module],
    devices: &[Device],
) -> Error {
    use halmark_vm::ErrorKind::{Failed, ImportSignature, MissingImport};
    match error.kind() {
        Failed { message, .. } if let Some(missing) = target::parse(message) => {
            wrong_device(&missing, modules, devices)
        }
        ImportSignature { name, .. } | MissingImport { name, .. }
            if name.starts_with("hal.")
                && let Some(version) = modules.iter().filter_map(Module::hal_version).min() =>
        {
            let message = format!("{} ({name} differs)", other_hal_version(version));
            Error::new(ErrorKind::Unsupported, message)
        }
        _ => Error::of_lines(
            ErrorKind::Failed,
            format!("cannot load the module: {error}"),
        ),
    }
}

fn wrong_device(missing: &DeviceTarget, modules: &[Module], devices: &[Device]) -> Error {
    let given: Vec<String> = devices
        .iter()
        .map(Device::info)
        .map(|info| format!("{} ({})", info.name, info.executable_formats.join(", ")))
        .collect();
    let needed = modules
        .iter()
        .map(|module| module.targets().len())
        .max()
        .unwrap_or(0);
    let is_foreign = |kind: &String| matches!(&**kind, "amdgpu" | "metal");
    let advice = if missing.kinds.iter().map(is_foreign).min() == Some(true) {
        "halmark has no such device, so compile with --iree-hal-target-device=vulkan, =hip or =local"
            .into()
    } else if needed > devices.len() {
        format!("it uses {needed} devices, so give --device {needed} times")
    } else {
        "choose another --device, or compile the module for this one".into()
    };
    let cause = format!(
        "the module's device `{}` was built for {missing}, but {}",
        missing.symbol,
        match given.as_slice() {
            [] => "there is no device".into(),
            [only] => format!("the device is {only}"),
            _ => format!("the devices are {}", given.join(" and ")),
        }
    );
    Error::of_lines(
        ErrorKind::WrongDevice,
        format!("{}; {advice}", inert(&cause)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_for_another_gpu_interface_must_be_compiled_again() {
        for kind in ["amdgpu", "metal"] {
            let failure = "HAL device `a` not found or unavailable: #hal.device.target<";
            let missing = target::parse(&format!("{failure}{kind:?}>")).unwrap();
            let error = wrong_device(&missing, &[], &[]).to_string();
            assert!(error.contains(&format!("built for {kind}, but")), "{error}");
            assert!(error.contains("--iree-hal-target-device=vulkan"), "{error}");
        }
    }

    #[test]
    fn a_name_in_a_module_cannot_forge_a_line() {
        let failure = "HAL device `a\nb` not found or unavailable: #hal.device.target<\"\u{1b}c\">";
        let missing = target::parse(failure).unwrap();
        assert_eq!(missing.to_string(), r"\u{1b}c");
        let error = wrong_device(&missing, &[], &[]).to_string();
        assert!(error.contains(r"`a\nb` was built for \u{1b}c"), "{error}");
        let error = Parameters::default().find("", "\u{202e}\n").unwrap_err();
        let error = error.in_file("d\ne".as_ref()).to_string();
        assert!(error.starts_with(r"d\ne: the module needs the parameter `\u{202e}\n`"));
    }
}
