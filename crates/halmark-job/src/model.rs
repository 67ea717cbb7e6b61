//! Opens a job's modules, and compiles those that are models.

use crate::loader::{Loader, without_cache};
use crate::{Call, Devices, Engine, Error, ErrorKind, Result};
use halmark_compile::{Compiler, Model, Target, is_model};
use halmark_hal::DeviceKind;
use halmark_host::Source;
use halmark_optimize::Setting;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

impl Engine<'_> {
    /// Opens modules as a job does, and runs none of them. A model is compiled for the first device,
    /// and keeps the sizes open that the call's dims do not fix.
    pub fn source(
        &self,
        modules: &[PathBuf],
        call: &Call,
        devices: &Devices,
    ) -> Result<Rc<Source>> {
        Loader::new(self, call, devices)?.open_with(modules, false)
    }
}

impl Loader<'_> {
    /// Opens the job's modules. If a model's inputs are to be made up, this fixes all its sizes.
    pub(crate) fn open(&mut self, modules: &[PathBuf]) -> Result<Rc<Source>> {
        self.open_with(modules, self.call.has_made_up_inputs())
    }

    #[allow(unsafe_code)]
    fn open_with(&mut self, modules: &[PathBuf], fixes_sizes: bool) -> Result<Rc<Source>> {
        let (engine, call) = (self.engine, self.call);
        let Some((last, earlier)) = modules
            .split_last()
            .filter(|_| modules.iter().any(|it| is_model(it)))
        else {
            if !call.compile_flag.is_empty() {
                self.note_once(
                    "--compile_flag has no effect on what is not an .onnx or .mlir model".into(),
                );
            }
            return self.open_compiled(modules);
        };
        let (target, device) = self.target()?;
        let shown = RefCell::new(String::new());
        let watch = |line: &str| {
            if !line.is_empty() && *shown.borrow() != line {
                if shown.replace(line.into()).is_empty() {
                    engine.note("the model is being compiled; later runs take it from the cache");
                }
                engine.progress(line);
            }
            engine.check_cancelled().is_ok()
        };
        let (program, cache) = (call.iree_compile.as_deref(), call.compiled_modules()?);
        let compiler = Compiler::find(program, cache, &watch)?;
        let compiled = |path: &PathBuf| match is_model(path) {
            true => Ok(compiler
                .compile(&compiler.open(path, &watch)?, &[], &target, &watch)?
                .module),
            false => Ok(path.clone()),
        };
        let earlier: Vec<PathBuf> = earlier.iter().map(compiled).collect::<Result<_>>()?;
        if !is_model(last) {
            return self.open_compiled(&[&earlier[..], std::slice::from_ref(last)].concat());
        }
        let model = compiler.open(last, &watch)?;
        if fixes_sizes {
            self.fix_sizes(&model);
        }
        let store = self
            .is_tuned
            .then(|| call.tuned_models().map_err(without_cache))
            .transpose()?;
        let mut last_setting = None;
        let compile = |sizes: &[(String, u64)]| {
            let setting = Setting::new(
                compiler.clone(),
                model.clone(),
                sizes,
                target.clone(),
                device.clone(),
            );
            let setting = last_setting.insert(setting.with_function(self.request.function.clone()));
            let Some(store) = &store else {
                return setting.plain(&watch);
            };
            let (compiled, note) = setting.best(store, &watch)?;
            note.inspect(|it| self.note_once(it.to_string()));
            Ok(compiled)
        };
        // SAFETY: Whoever made the engine keeps the files as they are during the job.
        let source = unsafe { Source::compile(&earlier, model.clone(), &self.request, compile) }?;
        self.setting = last_setting;
        Ok(Rc::new(source))
    }

    /// What the first device implies, with the job's own flags, and that device as tuning knows it.
    fn target(&mut self) -> Result<(Target, String)> {
        let name = self
            .devices
            .device
            .first()
            .map_or("local-task", String::as_str);
        let device = self.host.open_for_modules(name)?;
        let info = device.info();
        #[cfg(feature = "cuda")]
        let chip_flags = halmark_native::Vendor::compile_flags(info);
        #[cfg(not(feature = "cuda"))]
        let chip_flags = None::<[String; 2]>;
        let target = if info.kind == DeviceKind::Cpu {
            Target::host_cpu(&format!("{} {:?}", info.description, info.features))
        } else if info.loads("vulkan-spirv-fb") {
            Target::device("vulkan")
        } else if let Some(flags) = chip_flags {
            Target::chip(&flags)
        } else if self
            .call
            .compile_flag
            .iter()
            .any(|it| it.contains("-iree-hal-target-"))
        {
            Target::default()
        } else {
            let message = "IREE has no target for this device that halmark knows; use the CPU, \
                           vulkan, cuda or hip, or name one with --compile_flag=--iree-hal-target-device=...";
            return Err(Error::new(ErrorKind::Device, message).within(name));
        };
        let detail = match info.workers {
            Some(1) => "1 worker".into(),
            Some(workers) => format!("{workers} workers"),
            None => info.driver.clone().unwrap_or_default(),
        };
        Ok((
            target.with_flags(&self.call.compile_flag),
            format!("{} ({detail})", info.description),
        ))
    }

    fn fix_sizes(&mut self, model: &Model) {
        let is_given = |name: &String| {
            (self.request.dims.iter()).any(|it| it.split('=').next().map(str::trim) == Some(name))
        };
        let open = Vec::from_iter(model.dims().iter().filter(|it| !is_given(it)));
        if let [.., last] = open[..] {
            let dims = Vec::from_iter(open.iter().map(|name| format!("{name}=1")));
            self.note_once(format!(
                "the model leaves sizes open, so it runs at {}; set each as in --dim={}",
                dims.join(", "),
                halmark_text::shell_word(&format!("{last}=16"))
            ));
            for request in std::iter::once(&mut self.request).chain(&mut self.setup) {
                request.dims.extend_from_slice(&dims);
            }
        }
    }
}
