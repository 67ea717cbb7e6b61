//! The files that make up a program, whatever their kind.

use crate::devices::default_device;
use crate::model::Builds;
use crate::{Driver, Error, Options, Result, WGSL_FORMAT, built_in, shader};
use halmark_iree::{DeviceTarget, Module};
use halmark_manifest::{Manifest, Settings, Shader, SourceFile};
use halmark_program::Function;
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// A program's files, read and checked. Nothing in them has run.
#[derive(Debug)]
pub struct Source(pub(crate) Kind, pub(crate) Option<Builds>);

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a job has few sources")]
pub(crate) enum Kind {
    /// Never empty. Each module has the name by which the user knows it.
    Iree(Vec<Module>, Vec<String>),
    Manifest(Manifest),
    Shader(Shader),
}

impl Source {
    /// The files of a shader or manifest, with all that they include or import.
    pub fn wgsl_files(&self) -> Vec<&SourceFile> {
        match &self.0 {
            Kind::Iree(..) => Vec::new(),
            Kind::Manifest(manifest) => manifest.files(),
            Kind::Shader(shader) => shader.files().collect(),
        }
    }

    /// The `.vmfb` modules, of which WGSL has none.
    pub fn modules(&self) -> &[Module] {
        match &self.0 {
            Kind::Iree(modules, _) => modules,
            Kind::Manifest(_) | Kind::Shader(_) => &[],
        }
    }

    /// Whether the program is a shader or a manifest, and not a `.vmfb`.
    pub fn is_wgsl(&self) -> bool {
        self.modules().is_empty()
    }

    /// The functions: a manifest's at its default dims, and for a shader its entry points.
    pub fn functions(&self) -> Result<Vec<Function>> {
        Ok(match &self.0 {
            Kind::Iree(modules, _) => modules.last().map_or(&[][..], Module::functions).to_vec(),
            Kind::Manifest(manifest) => manifest
                .functions(&Settings::new())
                .map_err(Error::module)?,
            Kind::Shader(shader) => shader
                .entry_points()
                .iter()
                .map(shader::signature)
                .collect(),
        })
    }

    /// The devices that `.vmfb` modules were compiled for.
    pub fn targets(&self) -> Vec<DeviceTarget> {
        self.modules().iter().flat_map(Module::targets).collect()
    }

    /// The names of the dispatch functions, which name the rows of a profile.
    pub fn kernels(&self) -> Vec<String> {
        match &self.0 {
            Kind::Iree(modules, _) => (modules.iter())
                .chain(
                    self.1
                        .iter()
                        .flat_map(|it| &it.points[1..])
                        .map(|it| &it.module),
                )
                .flat_map(Module::kernels)
                .map(Into::into)
                .collect(),
            Kind::Manifest(manifest) => manifest.kernels().map(|it| it.name().into()).collect(),
            Kind::Shader(shader) => shader
                .entry_points()
                .iter()
                .map(|it| it.name().into())
                .collect(),
        }
    }

    /// The names that WGSL's conditions test, and that nothing defines.
    pub fn switches(&self) -> Vec<&str> {
        match &self.0 {
            Kind::Iree(..) => Vec::new(),
            Kind::Manifest(manifest) => manifest
                .kernels()
                .flat_map(|it| it.shader().switches())
                .collect(),
            Kind::Shader(shader) => shader.switches().collect(),
        }
    }

    /// Whether the program needs any device.
    pub fn uses_devices(&self) -> bool {
        self.is_wgsl() || self.modules().iter().any(Module::uses_devices)
    }

    /// The names of the built-in devices that suit the program best, one for each that it uses.
    pub fn default_devices(&self) -> Vec<String> {
        self.devices_among(&built_in::drivers(&Options::default()))
    }

    pub(crate) fn devices_among(&self, drivers: &[Arc<dyn Driver>]) -> Vec<String> {
        if self.is_wgsl() {
            let driver = drivers.iter().rfind(|it| it.is_default_for(WGSL_FORMAT));
            return vec![driver.map_or("wgpu", |it| it.name()).into()];
        }
        if self.modules().iter().any(Module::is_inline) {
            return vec![built_in::LOCAL_SYNC.into()];
        }
        let targets = self.modules().iter().map(Module::targets);
        let targets = targets.max_by_key(Vec::len).unwrap_or_default();
        let mut names = Vec::from_iter(targets.iter().map(|it| default_device(drivers, &it.kinds)));
        if names.is_empty() && self.uses_devices() {
            names.push(built_in::LOCAL_TASK.into());
        }
        names
    }

    /// The files as a report lists them, without their hashes.
    pub fn files(&self) -> Vec<halmark_report::Module> {
        self.contents()
            .into_iter()
            .map(|(path, _)| halmark_report::Module::new(path))
            .collect()
    }

    /// The files with their hashes. This reads every byte, so do it after measuring.
    pub fn hashed_files(&self) -> Vec<halmark_report::Module> {
        let mut contents = self.contents();
        let model = self
            .1
            .as_ref()
            .and_then(|it| Some((contents.pop()?.0, it.model.sha256().into())));
        let hashes = (contents.into_iter())
            .map(|(path, bytes)| (path, halmark_text::hex(&Sha256::digest(bytes))));
        let hashed = |(path, hash)| {
            let mut file = halmark_report::Module::new(path);
            file.sha256 = Some(hash);
            file
        };
        hashes.chain(model).map(hashed).collect()
    }

    fn contents(&self) -> Vec<(String, &[u8])> {
        fn text(file: &SourceFile) -> (String, &[u8]) {
            (file.path().display().to_string(), file.bytes())
        }
        match &self.0 {
            Kind::Iree(modules, names) => names
                .iter()
                .cloned()
                .zip(modules.iter().map(Module::bytes))
                .collect(),
            _ => self.wgsl_files().into_iter().map(text).collect(),
        }
    }
}
