//! Tells what kind of program some files are, and reads them.

use crate::source::Kind;
use crate::{Error, Result, Source};
use halmark_iree::Module;
use halmark_manifest::{Manifest, Preprocessing, Shader, SourceFile};
use halmark_text::inert;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// More than it takes to tell that a stream is no module.
const HEAD_BYTES: u64 = 4096;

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
}
