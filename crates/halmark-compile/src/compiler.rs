//! From a model's file to a cached module.

use crate::cache::key;
use crate::child::{self, Ended};
use crate::error::shown;
use crate::model::{Description, is};
use crate::tools::{INSTALL, Tools};
use crate::{CachedModule, Error, ErrorKind, Layer, Layers, Model, ModuleCache, Result};
use crate::{Target, failure};
use halmark_text::inert;
use serde::de::DeserializeOwned;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

const IMPORTER: &str = include_str!("importer.py");
/// The importer's exit status when one of its packages is missing.
const LACKS_PACKAGE: i32 = 3;
/// The dumps that the compiler writes on its way, one for each phase.
const PHASES: usize = 12;

/// IREE's importer and compiler, behind a cache.
pub struct Compiler<'a> {
    tools: Tools,
    version: String,
    cache: ModuleCache,
    cancel: &'a AtomicBool,
    progress: &'a dyn Fn(&str),
}

/// A model's module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The `.vmfb`, which is in the cache.
    pub module: PathBuf,
    /// The compiler's version.
    pub compiler: String,
    /// The compiler's flags.
    pub flags: Vec<String>,
    /// What its launches stand for.
    pub layers: Arc<Layers>,
    /// The model's named sizes that were left dynamic.
    pub open_dims: Vec<String>,
}

impl<'a> Compiler<'a> {
    /// Finds `iree-compile` at `program`, or else on the PATH.
    ///
    /// `progress` gets a line each second while a tool runs, and never for what is cached.
    /// Setting `cancel` ends the tool.
    pub fn find(
        program: Option<&Path>,
        cache: ModuleCache,
        cancel: &'a AtomicBool,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let mut compiler = Self {
            tools: Tools::find(program)?,
            version: String::new(),
            cache,
            cancel,
            progress,
        };
        let program = &compiler.tools.compiler;
        let ended = compiler.run(Command::new(program).arg("--version"), || None)?;
        let mut lines = ended.stdout.lines();
        let Some((_, version)) = lines.find_map(|it| it.split_once("IREE compiler version "))
        else {
            let program = shown(program);
            let message =
                format!("{program} is not a working iree-compile; install it:\n  {INSTALL}");
            return Err(Error::new(ErrorKind::Tool, message));
        };
        compiler.version = version.trim().into();
        Ok(compiler)
    }

    /// Reads what a model's inputs are, and hashes its files.
    pub fn open(&self, path: &Path) -> Result<Model> {
        let hash = |file: &Path| {
            self.cache.hash(file).map_err(|error| {
                let whose = if file == path {
                    ""
                } else {
                    ", which holds the model's weights"
                };
                Error::new(
                    ErrorKind::Model,
                    format!("cannot read {}{whose}: {error}", shown(file)),
                )
            })
        };
        let mut hashes = vec![hash(path)?];
        let mut description = Description::default();
        if is(path, "onnx") {
            let describe = || self.python(path, self.cache.draft()?.path(), &[]);
            description = self.cache.remember(&key((&hashes, IMPORTER)), describe)?;
        }
        for name in &description.data_files {
            hashes.push(hash(&path.with_file_name(name))?);
        }
        Ok(Model {
            path: path.into(),
            hashes,
            description,
        })
    }

    /// The module of `model` with those of `dims` fixed that it has. It is compiled only once.
    pub fn compile(
        &self,
        model: &Model,
        dims: &[(String, u64)],
        target: &Target,
    ) -> Result<Compiled> {
        let value_of = |name: &String| dims.iter().find(|(known, _)| known == name).cloned();
        let fixed = Vec::from_iter(model.dims().iter().filter_map(value_of));
        // A module from MLIR names its source file.
        let maker = match is(&model.path, "onnx") {
            true => IMPORTER.into(),
            false => model.path.to_string_lossy(),
        };
        let named_files = Vec::from_iter(target.flags.iter().map(|it| self.hashes_of_value(it)));
        let flags = (&target.flags, named_files, &target.processor);
        let makers = (maker, &self.version, env!("CARGO_PKG_VERSION"));
        let key = key((&model.hashes, &fixed, flags, makers));
        let (module, layers) = match self.cache.get(&key) {
            Some(entry) => entry,
            None => self.build(&key, model, fixed, target)?,
        };
        let open_dims = model.dims().iter().filter(|it| value_of(it).is_none());
        Ok(Compiled {
            module: module.path,
            compiler: module.compiler,
            flags: module.flags,
            layers: Arc::new(layers),
            open_dims: open_dims.cloned().collect(),
        })
    }

    /// A flag may name a file or a folder that the compiler reads, such as a tuning spec.
    fn hashes_of_value(&self, flag: &str) -> Vec<(PathBuf, String)> {
        let path = Path::new(flag.rsplit(['=', '@']).next().unwrap_or_default());
        let mut files = match fs::read_dir(path) {
            Ok(entries) => Vec::from_iter(entries.flatten().map(|it| it.path())),
            Err(_) => vec![path.into()],
        };
        files.sort();
        let hashed = |file: PathBuf| {
            Some((
                file.file_name()?.to_str()?.into(),
                self.cache.hash(&file).ok()?,
            ))
        };
        files.into_iter().filter_map(hashed).collect()
    }

    fn build(
        &self,
        key: &str,
        model: &Model,
        dims: Vec<(String, u64)>,
        target: &Target,
    ) -> Result<(CachedModule, Layers)> {
        let draft = self.cache.draft()?;
        let (folder, name) = (draft.path(), shown(&model.path));
        // The compiler would take a name that starts with one of these for a flag or a flagfile.
        let mut source = match name.starts_with(['-', '@']) {
            true => Path::new(".").join(&model.path),
            false => model.path.clone(),
        };
        let mut nodes: Option<Vec<Layer>> = None;
        if is(&model.path, "onnx") {
            source = folder.join("model.mlirbc");
            let dims = serde_json::to_string(&dims).expect("dims are texts and numbers");
            nodes = Some(self.python(&model.path, folder, &[source.as_ref(), dims.as_ref()])?);
        }
        let is_dynamic = dims.len() < model.dims().len();
        let mut module = CachedModule {
            path: folder.join("model.vmfb"),
            bytes: 0,
            model: model.path.to_string_lossy().into(),
            dims,
            compiler: self.version.clone(),
            flags: target.flags.clone(),
        };
        let phases = folder.join("phases");
        let mut command = Command::new(&self.tools.compiler);
        command.arg(source).args(&target.flags);
        command.args(
            Layers::DUMP_FLAGS.map(|it| it.replace("=phases", &format!("={}", phases.display()))),
        );
        command
            .args(["--mlir-print-op-on-diagnostic=false", "-o"])
            .arg(&module.path);
        let ended = self.run(&mut command, || {
            let phase = PHASES.min(child::files_in(&phases) + 1);
            Some(format!("compiling {name}: phase {phase} of {PHASES}"))
        })?;
        if !ended.status.success() {
            let error = failure::first_error(&ended, nodes.as_deref().unwrap_or_default());
            let advice = match (target.has_own_flags, is_dynamic) {
                (true, _) => "\nCheck each --compile_flag, or try without them",
                (_, true) => "\nIt may compile with its sizes fixed by --dim",
                _ => "",
            };
            let message = format!("iree-compile failed on {name}: {error}{advice}");
            return Err(Error::new(ErrorKind::Model, message));
        }
        let iree_opt = |arguments: &[&str]| {
            let mut command = Command::new(self.tools.optimizer());
            let line = || Some(format!("finding the layers of {name}"));
            let ended = self
                .run(command.args(arguments).current_dir(folder), line)
                .ok()?;
            ended.status.success().then_some(ended.stdout)
        };
        let layers = Layers::read(folder, nodes, &iree_opt);
        // Layers that a cancellation cut short must not be kept.
        self.check_cancelled()?;
        self.cache.put(key, &mut module, &layers)?;
        Ok((module, layers))
    }

    /// Runs the importer's script on a model, and reads what it prints.
    fn python<T: DeserializeOwned>(
        &self,
        model: &Path,
        folder: &Path,
        arguments: &[&OsStr],
    ) -> Result<T> {
        // Python looks for packages beside a script, and nothing of the user's is beside this one.
        let script = folder.join("halmark_importer.py");
        fs::write(&script, IMPORTER).map_err(|error| self.cache.failure(error))?;
        let (mut command, name) = (Command::new(&self.tools.python), shown(model));
        command.arg(script).arg(model).args(arguments);
        let ended = self.run(&mut command, || Some(format!("importing {name}")))?;
        let last_line = ended
            .stdout
            .lines()
            .last()
            .filter(|_| ended.status.success());
        if let Some(result) = last_line.and_then(|it| serde_json::from_str(it).ok()) {
            return Ok(result);
        }
        let status = ended.status.to_string();
        let cause = inert(&failure::shortened(
            ended.stderr.lines().last().unwrap_or(&status),
        ));
        let python = shown(&self.tools.python);
        Err(match ended.status.code() {
            Some(LACKS_PACKAGE) => Error::new(
                ErrorKind::Tool,
                format!(
                    "{name} needs IREE's importer, which {python} lacks ({cause}); install it:\n  {INSTALL}"
                ),
            ),
            _ => Error::new(ErrorKind::Model, format!("cannot import {name}: {cause}")),
        })
    }

    fn run(&self, command: &mut Command, line: impl Fn() -> Option<String>) -> Result<Ended> {
        let (start, mut told) = (Instant::now(), None);
        let goes_on = || {
            let line = line().map(|it| format!("{it}, {} s", start.elapsed().as_secs()));
            if line != told {
                line.as_deref().inspect(|it| (self.progress)(it));
                told = line;
            }
            self.check_cancelled().is_ok()
        };
        let ended = child::run(command, goes_on).map_err(|error| {
            let program = shown(command.get_program().as_ref());
            let message =
                format!("cannot run {program}: {error}; install IREE's compiler:\n  {INSTALL}");
            Error::new(ErrorKind::Tool, message)
        })?;
        ended.ok_or_else(cancelled)
    }

    fn check_cancelled(&self) -> Result<()> {
        match self.cancel.load(Ordering::Relaxed) {
            true => Err(cancelled()),
            false => Ok(()),
        }
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "interrupted")
}

impl std::fmt::Debug for Compiler<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Compiler").field(&self.version).finish()
    }
}
