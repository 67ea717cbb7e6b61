//! The files that make up a program, whatever their kind.

use crate::devices::default_device;
use crate::model::Builds;
use crate::{Driver, Error, Options, Result, WGSL_FORMAT, built_in, shader};
use halmark_iree::{DeviceTarget, Module};
use halmark_manifest::{Manifest, Preprocessing, Settings, Shader, SourceFile};
use halmark_program::Function;
use halmark_text::inert;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// More than it takes to tell that a stream is no module.
const HEAD_BYTES: u64 = 4096;

/// A program's files, read and checked. Nothing in them has run.
#[derive(Debug)]
pub struct Source(pub(crate) Kind, pub(crate) Option<Builds>);

#[derive(Debug)]
pub(crate) enum Kind {
    /// Never empty. Each module has the name by which the user knows it.
    Iree(Vec<Module>, Vec<String>),
    Manifest(Manifest),
    Shader(Shader),
}

fn is(path: &Path, kind: &str) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(kind))
}

/// The module in `stream`, and if there is none its text.
fn read_stream(name: &Path, mut stream: impl Read) -> (Result<Module>, Option<Arc<SourceFile>>) {
    let mut head = Vec::new();
    let module = match (&mut stream).take(HEAD_BYTES).read_to_end(&mut head) {
        Ok(_) => Module::read(head.as_slice().chain(&mut stream)).map_err(|it| it.to_string()),
        Err(error) => Err(error.to_string()),
    };
    let text = module
        .is_err()
        .then(|| SourceFile::read_from(name, head.as_slice().chain(stream)).ok());
    let named = |error| Error::module(format!("{}: {error}", inert(&name.to_string_lossy())));
    (module.map_err(named), text.flatten())
}

impl Source {
    /// Opens a `.wgsl` or `.wesl` shader, a `.toml` manifest, or else one or more `.vmfb` modules, of which
    /// the last has the functions and may import from the others. `-` is a module on standard input.
    ///
    /// # Safety
    ///
    /// A `.vmfb` is mapped, so it must stay unchanged as [`Module::map`] requires.
    #[allow(unsafe_code)]
    pub unsafe fn map(paths: &[impl AsRef<Path>]) -> Result<Self> {
        // SAFETY: The duties are the same.
        unsafe { Self::map_with(paths, &Preprocessing::default()) }
    }

    /// The same with what the host program of a shader supplies. A shader may also be piped, or have
    /// any other name.
    ///
    /// # Safety
    ///
    /// As for [`Self::map`].
    #[allow(unsafe_code)]
    pub unsafe fn map_with(
        paths: &[impl AsRef<Path>],
        preprocessing: &Preprocessing,
    ) -> Result<Self> {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let is_wgsl = |path: &&Path| ["wgsl", "wesl", "toml"].iter().any(|kind| is(path, kind));
        match paths[..] {
            [] => return Err(Error::module("no module was given")),
            [path] if is_wgsl(&path) => return Self::read_wgsl_with(path, preprocessing),
            _ if paths.iter().any(is_wgsl) => {
                return Err(Error::module(
                    "a shader or manifest must be the only module; a manifest can join several shaders",
                ));
            }
            _ => {}
        }
        let mut modules = Vec::new();
        for &path in &paths {
            let is_pipe = path
                .metadata()
                .is_ok_and(|it| !it.is_file() && !it.is_dir());
            let (module, text) = match is_pipe.then(|| File::open(path)) {
                _ if path == Path::new("-") => {
                    read_stream("standard input".as_ref(), std::io::stdin().lock())
                }
                Some(Ok(pipe)) => read_stream(path, pipe),
                _ => {
                    // SAFETY: The caller keeps the file as it is.
                    let module = unsafe { Module::map(path) }.map_err(Error::module);
                    let text = module
                        .is_err()
                        .then(|| SourceFile::read(path).ok())
                        .flatten();
                    (module, text)
                }
            };
            if let Some(file) =
                text.filter(|it| paths.len() == 1 && it.text().contains("@workgroup_size"))
            {
                return Self::parse_shader(&file, preprocessing);
            }
            modules.push(module?);
        }
        Ok(Self(
            Kind::Iree(
                modules,
                paths.iter().map(|it| it.display().to_string()).collect(),
            ),
            None,
        ))
    }

    /// Reads a `.toml` manifest, or else a shader. Neither is mapped, so this needs no trust.
    pub fn read_wgsl(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_wgsl_with(path.as_ref(), &Preprocessing::default())
    }

    fn read_wgsl_with(path: &Path, preprocessing: &Preprocessing) -> Result<Self> {
        match is(path, "toml") {
            true => Ok(Self(
                Kind::Manifest(Manifest::open_with(path, preprocessing).map_err(Error::wgsl)?),
                None,
            )),
            false => Self::parse_shader(
                &SourceFile::read(path).map_err(|it| Error::module(inert(&it.to_string())))?,
                preprocessing,
            ),
        }
    }

    fn parse_shader(file: &Arc<SourceFile>, preprocessing: &Preprocessing) -> Result<Self> {
        let shader = Shader::parse(file, preprocessing).map_err(|it| Error::wgsl(it.into()))?;
        Ok(Self(Kind::Shader(shader), None))
    }

    /// The files of a shader or manifest, with all that they include or import.
    pub fn wgsl_files(&self) -> Vec<&SourceFile> {
        match &self.0 {
            Kind::Iree(..) => Vec::new(),
            Kind::Manifest(manifest) => manifest.files(),
            Kind::Shader(shader) => shader.files().collect(),
        }
    }

    /// As [`Self::map`], whose duties the caller has here too.
    #[deprecated = "unsound if a file changes; use the unsafe `Source::map`"]
    #[allow(unsafe_code)]
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        // SAFETY: Only the docs bind the caller, which is why this function is deprecated.
        unsafe { Self::map(paths) }
    }

    /// A `.vmfb` module that is in memory. Reports call it `name`.
    pub fn from_vmfb(name: &str, bytes: &[u8]) -> Result<Self> {
        let module = Module::from_bytes(bytes).map_err(Error::module)?;
        Ok(Self(Kind::Iree(vec![module], vec![name.into()]), None))
    }

    fn modules(&self) -> &[Module] {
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
