//! The files that make up a program, before they are loaded onto devices.

use crate::devices::LOCAL_TASK;
use crate::{Error, Result, cpu_features};
use halmark_hal::Device;
use halmark_iree::{DeviceTarget, IreeProgram, Module};
use halmark_program::{Function, Program};
use sha2::{Digest, Sha256};
use std::path::Path;

/// A program's files, read and checked. Nothing in them has run.
#[derive(Debug)]
pub struct Source {
    /// Each module under the name by which the user knows it. Never empty.
    modules: Vec<(String, Module)>,
}

/// How to load a [`Source`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Receives what the program prints or traces.
    pub trace: Option<fn(&str)>,
}

impl Source {
    /// Opens one or more `.vmfb` modules, of which the last has the functions and may import from
    /// the others. The path `-` is standard input.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        if paths.is_empty() {
            return Err(Error::module("no module was given"));
        }
        let open = |path: &Path| {
            let module = if path == Path::new("-") {
                let read = Module::read(std::io::stdin().lock());
                read.map_err(|error| Error::module(format!("standard input: {error}")))
            } else {
                Module::open(path).map_err(Error::module)
            };
            Ok((path.display().to_string(), module?))
        };
        let modules = paths
            .iter()
            .map(|path| open(path.as_ref()))
            .collect::<Result<_>>()?;
        Ok(Self { modules })
    }

    /// A `.vmfb` module that is in memory. Reports call it `name`.
    pub fn from_vmfb(name: &str, bytes: &[u8]) -> Result<Self> {
        let module = Module::from_bytes(bytes).map_err(Error::module)?;
        Ok(Self {
            modules: vec![(name.into(), module)],
        })
    }

    fn modules(&self) -> impl Iterator<Item = &Module> {
        self.modules.iter().map(|(_, module)| module)
    }

    /// The functions that the loaded program will have.
    pub fn functions(&self) -> &[Function] {
        self.modules().last().map_or(&[], Module::functions)
    }

    /// The devices that the modules were compiled for.
    pub fn targets(&self) -> Vec<DeviceTarget> {
        self.modules().flat_map(Module::targets).collect()
    }

    /// The names of the dispatch functions, which name the rows of a profile.
    pub fn kernels(&self) -> Vec<String> {
        self.modules()
            .flat_map(Module::kernels)
            .map(Into::into)
            .collect()
    }

    /// Whether the program needs any device.
    pub fn uses_devices(&self) -> bool {
        self.modules().any(Module::uses_devices)
    }

    /// The names of the devices that suit the program best, one for each that it uses.
    pub fn default_devices(&self) -> Vec<String> {
        let count = self
            .modules()
            .map(|module| module.targets().len())
            .max()
            .unwrap_or(0);
        vec![LOCAL_TASK.into(); count.max(self.uses_devices().into())]
    }

    /// Loads the program onto `devices`. This runs code from the files.
    pub fn load(&self, devices: &[Device], options: LoadOptions) -> Result<Box<dyn Program>> {
        let modules: Vec<Module> = self.modules().cloned().collect();
        modules
            .iter()
            .try_for_each(|module| cpu_features::check(module, devices))?;
        let mut iree_options = halmark_iree::LoadOptions::default();
        if let Some(trace) = options.trace {
            iree_options = iree_options.trace(trace);
        }
        let program = IreeProgram::load(&modules, devices, iree_options);
        Ok(Box::new(program.map_err(Error::module)?))
    }

    /// The files as a report lists them, without their hashes.
    pub fn files(&self) -> Vec<halmark_report::Module> {
        self.modules
            .iter()
            .map(|(path, _)| halmark_report::Module::new(path))
            .collect()
    }

    /// The files with their hashes. This reads every byte, so do it after measuring.
    pub fn hashed_files(&self) -> Vec<halmark_report::Module> {
        let mut files = self.files();
        for (file, module) in files.iter_mut().zip(self.modules()) {
            let digest = Sha256::digest(module.bytes());
            file.sha256 = Some(digest.iter().map(|byte| format!("{byte:02x}")).collect());
        }
        files
    }
}
