//! From a model's file to a cached module.

use crate::cache::key;
use crate::child::{self, Ended};
use crate::error::shown;
use crate::model::{Description, is};
use crate::target::split_value;
use crate::tools::{INSTALL, Tools};
use crate::{CachedModule, Error, ErrorKind, Layer, Layers, Model, ModuleCache, Result};
use crate::{Target, failure};
use halmark_text::inert;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

const IMPORTER: &str = include_str!("importer.py");
/// The importer's exit status when one of its packages is missing.
const LACKS_PACKAGE: i32 = 3;
/// The dumps that the compiler writes on its way, one for each phase.
const PHASES: usize = 12;
const BRIEF_ERRORS: &str = "--mlir-print-op-on-diagnostic=false";

type Prepare<'a> = &'a dyn Fn(&Path) -> Result<Vec<OsString>>;

/// A callback that is asked many times a second, while a tool runs, whether to go on. It gets a
/// line that says what the tool is doing, which is empty for a quick tool.
pub type Watch<'a> = &'a dyn Fn(&str) -> bool;

/// IREE's importer and compiler, behind a cache.
#[derive(Clone, Debug)]
pub struct Compiler {
    tools: Tools,
    version: String,
    cache: ModuleCache,
    memory_limit: Option<u64>,
}

/// A model's module.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// What a tuner changed, in words, if it is a tuned build.
    pub tuning: Option<String>,
}

/// A temporary folder, which is removed when this is dropped.
#[derive(Debug)]
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// The folder.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Compiler {
    /// Finds `iree-compile` at `program`, or else beside this program or on the PATH.
    pub fn find(program: Option<&Path>, cache: ModuleCache, watch: Watch<'_>) -> Result<Self> {
        let mut compiler = Self {
            tools: Tools::find(program)?,
            version: String::new(),
            cache,
            memory_limit: None,
        };
        let program = &compiler.tools.compiler;
        let ended = compiler.run(Command::new(program).arg("--version"), watch, || None)?;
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

    /// Ends a tool that asks for more memory than this, where the system can.
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// The compiler's version.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// A temporary folder on the cache's file system. If the process is killed, a later one removes
    /// it.
    pub fn scratch(&self) -> Result<Scratch> {
        self.cache.draft().map(Scratch)
    }

    /// Runs `iree-compile`, and returns what it printed. If it fails, only its first error is
    /// reported.
    pub fn invoke(&self, arguments: &[OsString], watch: Watch<'_>) -> Result<String> {
        let mut command = Command::new(&self.tools.compiler);
        let ended = self.run(command.args(arguments).arg(BRIEF_ERRORS), watch, || {
            Some("compiling".into())
        })?;
        match ended.status.success() {
            true => Ok(ended.stdout),
            false => Err(Error::new(
                ErrorKind::Model,
                failure::first_error(&ended, &[]),
            )),
        }
    }

    /// The model as a file that `iree-compile` can read. An ONNX model is converted into `folder`.
    pub fn import(
        &self,
        model: &Model,
        dims: &[(String, u64)],
        folder: &Path,
        watch: Watch<'_>,
    ) -> Result<PathBuf> {
        Ok(self.import_with_nodes(model, dims, folder, watch)?.0)
    }

    fn import_with_nodes(
        &self,
        model: &Model,
        dims: &[(String, u64)],
        folder: &Path,
        watch: Watch<'_>,
    ) -> Result<(PathBuf, Option<Vec<Layer>>)> {
        if is(&model.path, "onnx") {
            let source = folder.join("model.mlirbc");
            let dims =
                serde_json::to_string(&model.fixed(dims)).expect("dims are texts and numbers");
            let nodes = self.python(
                &model.path,
                folder,
                &[source.as_ref(), dims.as_ref()],
                watch,
            )?;
            return Ok((source, Some(nodes)));
        }
        // The compiler would take a name that starts with one of these for a flag or a flagfile.
        let is_odd = model.path.to_string_lossy().starts_with(['-', '@']);
        Ok((
            Path::new(if is_odd { "." } else { "" }).join(&model.path),
            None,
        ))
    }

    /// Reads what a model's inputs are, and hashes its files.
    pub fn open(&self, path: &Path, watch: Watch<'_>) -> Result<Model> {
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
            let describe = || self.python(path, self.cache.draft()?.path(), &[], watch);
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
        watch: Watch<'_>,
    ) -> Result<Compiled> {
        self.compile_variant(model, dims, target, ("", &|_| Ok(Vec::new())), watch)
    }

    /// As [`Self::compile`], with further files and flags that are costly to make. The variant's
    /// text identifies them in the cache. Only on a miss does the variant's function make them, in
    /// the folder that it is given.
    pub fn compile_variant(
        &self,
        model: &Model,
        dims: &[(String, u64)],
        target: &Target,
        (variant, prepare): (&str, Prepare<'_>),
        watch: Watch<'_>,
    ) -> Result<Compiled> {
        let fixed = model.fixed(dims);
        // A module that is compiled from MLIR holds its source's path, so the path is in the key.
        let maker = match is(&model.path, "onnx") {
            true => IMPORTER.into(),
            false => model.path.to_string_lossy(),
        };
        let key = key((
            &model.hashes,
            &fixed,
            self.fingerprint(target),
            variant,
            maker,
            env!("CARGO_PKG_VERSION"),
        ));
        let is_open = |name: &&String| dims.iter().all(|(known, _)| known != *name);
        let (module, layers) = match self.cache.get(&key) {
            Some(entry) => entry,
            None => self.build(&key, model, fixed, target, prepare, watch)?,
        };
        let open_dims = model.dims().iter().filter(is_open);
        Ok(Compiled {
            module: module.path,
            compiler: module.compiler,
            flags: module.flags,
            layers: Arc::new(layers),
            open_dims: open_dims.cloned().collect(),
            tuning: None,
        })
    }

    /// A hash of all that decides a module besides its model. That includes the files that flags
    /// name, such as a tuning spec.
    pub fn fingerprint(&self, target: &Target) -> String {
        let hashes = target.flags.iter().map(|flag| {
            let (name, value) = split_value(flag);
            // A target such as `local` or `host` is no path, even if a folder has that name.
            let path = Path::new(if name.contains("-target") { "" } else { value });
            let mut files = match fs::read_dir(path) {
                Ok(entries) => Vec::from_iter(entries.flatten().map(|it| it.path())),
                Err(_) => vec![path.into()],
            };
            files.sort();
            Vec::from_iter(files.iter().flat_map(|it| self.cache.hash(it)))
        });
        let mut version = self.version.clone();
        // All builds from source have this version, so their files must tell them apart.
        if version.contains("unknown") {
            let program = &self.tools.compiler;
            let files = [
                program,
                &program.with_file_name("../lib/libIREECompiler.so"),
            ];
            version += &format!("{:?}", files.map(|it| self.cache.hash(it).ok()));
        }
        key((
            &target.flags,
            Vec::from_iter(hashes),
            &target.processor,
            &version,
        ))
    }

    fn build(
        &self,
        key: &str,
        model: &Model,
        dims: Vec<(String, u64)>,
        target: &Target,
        prepare: Prepare<'_>,
        watch: Watch<'_>,
    ) -> Result<(CachedModule, Layers)> {
        let draft = self.cache.draft()?;
        let (folder, name) = (draft.path(), shown(&model.path));
        let (source, nodes) = self.import_with_nodes(model, &dims, folder, watch)?;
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
        command
            .arg(source)
            .args(&target.flags)
            .args(prepare(folder)?);
        command.args(
            Layers::DUMP_FLAGS.map(|it| it.replace("=phases", &format!("={}", phases.display()))),
        );
        command.args([BRIEF_ERRORS, "-o"]).arg(&module.path);
        let ended = self.run(&mut command, watch, || {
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
        let stop = Cell::new(None);
        let iree_opt = |arguments: &[&str]| {
            let mut command = Command::new(self.tools.optimizer());
            let line = || Some(format!("finding the layers of {name}"));
            match self.run(command.args(arguments).current_dir(folder), watch, line) {
                Err(error) if error.kind() == ErrorKind::Cancelled => {
                    stop.replace(Some(error)).and(None)
                }
                ended => ended
                    .ok()
                    .filter(|it| it.status.success())
                    .map(|it| it.stdout),
            }
        };
        let layers = Layers::read(folder, nodes, &iree_opt);
        // Layers that a cancellation cut short must not be kept.
        stop.take().map_or(Ok(()), Err)?;
        // The key was made from the files' earlier contents, so a change since then would store the
        // module under the wrong key.
        if (model.files()).any(|(file, hash)| self.cache.hash(&file).ok().as_ref() != Some(hash)) {
            let message = format!("{name} changed while it was in use; run again");
            return Err(Error::new(ErrorKind::Model, message));
        }
        self.cache.put(key, &mut module, &layers)?;
        Ok((module, layers))
    }

    /// Runs the importer's script on a model, and reads what it prints.
    fn python<T: DeserializeOwned>(
        &self,
        model: &Path,
        folder: &Path,
        arguments: &[&OsStr],
        watch: Watch<'_>,
    ) -> Result<T> {
        // Python looks for packages beside a script, and nothing of the user's is beside this one.
        let script = folder.join("halmark_importer.py");
        fs::write(&script, IMPORTER).map_err(|error| self.cache.failure(error))?;
        let (mut command, name) = (Command::new(&self.tools.python), shown(model));
        command.arg(script).arg(model).args(arguments);
        let ended = self.run(&mut command, watch, || Some(format!("importing {name}")))?;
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

    fn run(
        &self,
        command: &mut Command,
        watch: Watch<'_>,
        line: impl Fn() -> Option<String>,
    ) -> Result<Ended> {
        let start = Instant::now();
        let goes_on = |_| {
            let line = line().map(|it| format!("{it}, {} s", start.elapsed().as_secs()));
            watch(&line.unwrap_or_default())
        };
        let ended = child::run(command, self.memory_limit, goes_on).map_err(|error| {
            let program = shown(command.get_program().as_ref());
            let message =
                format!("cannot run {program}: {error}; install IREE's compiler:\n  {INSTALL}");
            Error::new(ErrorKind::Tool, message)
        })?;
        match ended.was_stopped {
            true => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
            false => Ok(ended),
        }
    }
}
