//! Opens a job's modules, and compiles those that are models.

use crate::loader::{Loader, without_cache};
use crate::{Call, Devices, Engine, Error, ErrorKind, Result};
use halmark_compile::{Compiled, Compiler, Model, Target, is_model};
use halmark_hal::DeviceKind;
use halmark_host::{Host, Source};
use halmark_optimize::Setting;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

/// A job's first device, as a compiler and a search must know it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Site {
    name: String,
    target: Option<Target>,
    /// It differs between devices on which other builds could win.
    device: String,
    /// A CPU's workers, and the bytes of its first two caches.
    pub(crate) processor: Option<(usize, [usize; 2])>,
}

/// The modules that one [`Loader::open`] came to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Prebuilt {
    key: String,
    earlier: Vec<PathBuf>,
    model: Option<Model>,
    points: Vec<Compiled>,
    /// What the user has been told already.
    told: Vec<String>,
}

impl Prebuilt {
    pub(crate) fn modules(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.earlier
            .iter_mut()
            .chain(self.points.iter_mut().map(|it| &mut it.module))
    }
}

impl Site {
    /// The device is this machine's. With a `via`, the compiler is another's.
    pub(crate) fn of(host: &mut Host, devices: &Devices) -> Result<Self> {
        let name = devices.device.first().map_or("local-task", String::as_str);
        let device = host.open_for_modules(name)?;
        let info = device.info();
        #[cfg(feature = "cuda")]
        let chip_flags = halmark_native::Vendor::compile_flags(info);
        #[cfg(not(feature = "cuda"))]
        let chip_flags = None::<Vec<String>>;
        let identity = format!("{} {:?}", info.description, info.features);
        let target = match info.kind {
            DeviceKind::Cpu if devices.via.is_none() => Some(Target::host_cpu(&identity)),
            DeviceKind::Cpu => Some(Target::cpu(
                std::env::consts::ARCH,
                &info.features,
                &identity,
            )),
            _ if info.loads("vulkan-spirv-fb") => Some(Target::device("vulkan")),
            _ => chip_flags.map(|it| Target::chip(&it)),
        };
        let detail = match info.workers {
            Some(1) => "1 worker".into(),
            Some(workers) => format!("{workers} workers"),
            None => info.driver.clone().unwrap_or_default(),
        };
        // Where the system does not tell, these are small enough for any recent processor.
        let caches = [(1, 32 << 10), (2, 256 << 10)].map(|(level, otherwise)| {
            let cache = halmark_cpu::caches().iter().find(|it| it.level == level);
            cache.map_or(otherwise, |it| it.bytes)
        });
        Ok(Self {
            name: name.into(),
            target,
            device: format!("{} ({detail})", info.description),
            processor: info
                .workers
                .filter(|_| info.kind == DeviceKind::Cpu)
                .map(|it| (it, caches)),
        })
    }
}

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
        if let Some(builds) = engine.guest.and_then(|it| it.builds.get()) {
            return self.open_prebuilt(builds, modules, fixes_sizes);
        }
        let site = self.site()?;
        let (target, device) = (self.target(&site)?, site.device);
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
            let all = [&earlier[..], std::slice::from_ref(last)].concat();
            self.keep(modules, all.clone(), None, Vec::new());
            return self.open_compiled(&all);
        }
        let model = compiler.open(last, &watch)?;
        if fixes_sizes {
            self.fix_sizes(&model);
        }
        let store = self
            .is_tuned
            .then(|| call.tuned_models().map_err(without_cache))
            .transpose()?;
        let (mut last_setting, mut points) = (None, Vec::new());
        let compile = |sizes: &[(String, u64)]| {
            let setting = Setting::new(
                compiler.clone(),
                model.clone(),
                sizes,
                target.clone(),
                device.clone(),
            );
            let setting = last_setting.insert(setting.with_function(self.request.function.clone()));
            let (compiled, note) = match &store {
                Some(store) => setting.best(store, &watch)?,
                None => (setting.plain(&watch)?, None),
            };
            note.inspect(|it| self.note_once(it.to_string()));
            points.push(compiled.clone());
            Ok(compiled)
        };
        // SAFETY: Whoever made the engine keeps the files as they are during the job.
        let source = unsafe { Source::compile(&earlier, model.clone(), &self.request, compile) }?;
        self.setting = last_setting;
        self.keep(modules, earlier, Some(model), points);
        Ok(Rc::new(source))
    }

    pub(crate) fn site(&mut self) -> Result<Site> {
        match self.engine.is_far(self.devices) {
            true => self.engine.far_site(self.devices),
            false => Site::of(&mut self.host, self.devices),
        }
    }

    /// What the first device implies, with the job's own flags.
    fn target(&self, site: &Site) -> Result<Target> {
        let flags = &self.call.compile_flag;
        let is_named = flags.iter().any(|it| it.contains("-iree-hal-target-"));
        let target = site.target.clone().or(is_named.then(Target::default)).ok_or_else(|| {
            let message = "IREE has no target for this device that halmark knows; use the CPU, \
                           vulkan, cuda or hip, or name one with --compile_flag=--iree-hal-target-device=...";
            Error::new(ErrorKind::Device, message).within(&site.name)
        })?;
        Ok(target.with_flags(flags))
    }

    /// Opens what the sender of the job compiled for it.
    #[allow(unsafe_code)]
    fn open_prebuilt(
        &mut self,
        builds: &[Prebuilt],
        modules: &[PathBuf],
        fixes_sizes: bool,
    ) -> Result<Rc<Source>> {
        let key = self.key(modules);
        let build = builds.iter().find(|it| it.key == key);
        let build = build.ok_or_else(|| {
            Error::request("a model and a shader cannot be compared through --via")
        })?;
        self.told.borrow_mut().extend(build.told.iter().cloned());
        let Some(model) = &build.model else {
            return self.open_compiled(&build.earlier);
        };
        if fixes_sizes {
            self.fix_sizes(model);
        }
        let mut points = build.points.iter().cloned();
        let next = |_: &[(String, u64)]| Ok(points.next().expect("both sides have the same sweep"));
        // SAFETY: Files that were received are never changed.
        Ok(Rc::new(unsafe {
            Source::compile(&build.earlier, model.clone(), &self.request, next)
        }?))
    }

    fn key(&self, modules: &[PathBuf]) -> String {
        format!("{:?}", (modules, self.call, self.devices, self.is_tuned))
    }

    fn keep(
        &mut self,
        modules: &[PathBuf],
        earlier: Vec<PathBuf>,
        model: Option<Model>,
        points: Vec<Compiled>,
    ) {
        let (key, told) = (
            self.key(modules),
            self.told.borrow().iter().cloned().collect(),
        );
        self.builds.push(Prebuilt {
            key,
            earlier,
            model,
            points,
            told,
        });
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
