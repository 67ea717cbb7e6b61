//! From flags and edits to a module.

use crate::kernel::{Edit, Kernel};
use crate::options::Options as FlagSet;
use crate::{Store, key};
use halmark_compile::{Compiled, Compiler, Model, Target, Watch};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) const SUBSTITUTE: &str = "--iree-hal-substitute-executable-configurations-from=";

/// A model at its sizes, on its device. A search's result holds for one setting.
#[derive(Clone, Debug)]
pub struct Setting {
    pub(crate) compiler: Compiler,
    pub(crate) model: Model,
    pub(crate) dims: Vec<(String, u64)>,
    pub(crate) target: Target,
    pub(crate) device: String,
    function: Option<String>,
    fingerprint: String,
}

/// One way to compile a model. The default is the plain one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Build {
    /// The name of its flags.
    pub(crate) options: String,
    pub(crate) flags: Vec<String>,
    /// The edits, by their kernels' keys. They hold no weights, and so stay valid after retraining.
    pub(crate) edits: BTreeMap<String, Edit>,
}

/// The compiler's text of a build's kernels before any edit.
pub(crate) struct Dump {
    /// The model as the compiler read it.
    pub(crate) source: PathBuf,
    pub(crate) kernels: Vec<Dumped>,
    /// Why each other kernel is left alone.
    pub(crate) refusals: Vec<String>,
}

pub(crate) struct Dumped {
    pub(crate) kernel: Kernel,
    pub(crate) key: String,
    configuration: String,
    /// A module that launches it alone. The compiler writes none for dynamic shapes.
    pub(crate) benchmark: Option<String>,
}

impl Setting {
    /// `device` is any text that differs between devices on which other builds could win.
    pub fn new(
        compiler: Compiler,
        model: Model,
        dims: &[(String, u64)],
        target: Target,
        device: String,
    ) -> Self {
        let mut dims = dims.to_vec();
        dims.sort();
        Self {
            fingerprint: compiler.fingerprint(&target),
            function: None,
            compiler,
            model,
            dims,
            target,
            device,
        }
    }

    /// Tells apart the functions of an MLIR file, each of which has a search of its own.
    #[must_use]
    pub fn with_function(mut self, function: Option<String>) -> Self {
        self.function = function.filter(|_| self.model.safe_inputs().is_empty());
        self
    }

    pub(crate) fn key(&self) -> String {
        let model = (self.model.structure(), &self.function, &self.dims);
        key((model, &self.fingerprint, &self.device))
    }

    /// A hash of the weights and of halmark's version. A build must be checked again if either
    /// changes.
    pub(crate) fn content(&self) -> String {
        let hashes = Vec::from_iter(self.model.files().map(|(_, hash)| hash));
        key((hashes, env!("CARGO_PKG_VERSION")))
    }

    /// The build that a search chose, or else the plain one. If the model was tuned but the result
    /// does not apply here, the text says why.
    pub fn best(
        &self,
        store: &Store,
        watch: Watch<'_>,
    ) -> halmark_compile::Result<(Compiled, Option<String>)> {
        let is_alike = |it: &crate::Tuned| it.structure == self.model.structure();
        let note = match store.tuned(self) {
            Some(tuned) if !tuned.build.has_known_flags() => Some(
                "the model runs untuned, since its stored build has flags that this halmark does not try; run `halmark tune`",
            ),
            Some(tuned) if tuned.contents.contains(&self.content()) => {
                let mut compiled = self.build(&tuned.build, None, watch)?;
                compiled.tuning = tuned.changes();
                return Ok((compiled, None));
            }
            Some(_) => Some(
                "the model runs untuned, since it was tuned with other weights or another halmark; `halmark tune` \
                 rebuilds and checks it with no new search",
            ),
            None => store.models().any(is_alike).then_some(
                "the model runs untuned, since it was tuned for other sizes, flags or workers, or \
                 another function, device or compiler; run `halmark tune` with these",
            ),
        };
        Ok((self.plain(watch)?, note.map(String::from)))
    }

    /// The plain build.
    pub fn plain(&self, watch: Watch<'_>) -> halmark_compile::Result<Compiled> {
        self.build(&Build::default(), None, watch)
    }

    /// Compiles `build`. If the caller has a `dump` for its flags, none has to be made.
    pub(crate) fn build(
        &self,
        build: &Build,
        dump: Option<&Dump>,
        watch: Watch<'_>,
    ) -> halmark_compile::Result<Compiled> {
        let target = self.target(build);
        if build.edits.is_empty() {
            return self
                .compiler
                .compile(&self.model, &self.dims, &target, watch);
        }
        let prepare = |folder: &Path| {
            let kernels = folder.join("kernels");
            match dump {
                Some(dump) => dump.write_edited(build, &kernels)?,
                None => (self.dump(build, folder, watch)?).write_edited(build, &kernels)?,
            }
            Ok(vec![flag(SUBSTITUTE, &kernels)])
        };
        (self.compiler).compile_variant(
            &self.model,
            &self.dims,
            &target,
            (&key(&build.edits), &prepare),
            watch,
        )
    }

    pub(crate) fn target(&self, build: &Build) -> Target {
        self.target.clone().with_flags(&build.flags)
    }

    /// Compiles half of the way, with `folder` for its files.
    pub(crate) fn dump(
        &self,
        build: &Build,
        folder: &Path,
        watch: Watch<'_>,
    ) -> halmark_compile::Result<Dump> {
        let source = self
            .compiler
            .import(&self.model, &self.dims, folder, watch)?;
        let [configurations, benchmarks, rest] =
            ["configurations", "benchmarks", "rest"].map(|it| folder.join(it));
        let mut arguments = Vec::from_iter(self.target(build).flags().iter().map(OsString::from));
        arguments.extend([
            source.clone().into(),
            "--compile-to=executable-configurations".into(),
            "--emit-mlir-bytecode".into(),
            flag(
                "--iree-hal-dump-executable-configurations-to=",
                &configurations,
            ),
            flag("--iree-hal-dump-executable-benchmarks-to=", &benchmarks),
            flag("-o=", &rest),
        ]);
        self.compiler.invoke(&arguments, watch)?;
        fs::remove_file(rest)?;
        let named = |text: String| Some((Kernel::read(&text).ok()?.name().to_owned(), text));
        let mut benchmarks = BTreeMap::from_iter(texts(&benchmarks)?.into_iter().filter_map(named));
        let (mut kernels, mut refusals) = (Vec::new(), Vec::new());
        for configuration in texts(&configurations)? {
            match Kernel::read(&configuration) {
                Ok(kernel) => kernels.push(Dumped {
                    key: key((kernel.key(), &self.device)),
                    benchmark: benchmarks.remove(kernel.name()),
                    kernel,
                    configuration,
                }),
                Err(refusal) => refusals.push(refusal),
            }
        }
        Ok(Dump {
            source,
            kernels,
            refusals,
        })
    }
}

impl Dump {
    /// Writes the files that take the edited kernels' places.
    pub(crate) fn write_edited(&self, build: &Build, folder: &Path) -> std::io::Result<()> {
        fs::create_dir_all(folder)?;
        for Dumped {
            kernel,
            key,
            configuration,
            ..
        } in &self.kernels
        {
            if let Some(text) = build.edits.get(key).and_then(|it| it.apply(configuration)) {
                fs::write(folder.join(format!("{}.mlir", kernel.name())), text)?;
            }
        }
        Ok(())
    }
}

impl Build {
    /// Whether a search could have chosen its flags. A stored build may come from anywhere, and some
    /// of the compiler's flags name programs to run.
    pub(crate) fn has_known_flags(&self) -> bool {
        use crate::options::{CPU, GPU, LOWER_PRECISION};
        [CPU, GPU, LOWER_PRECISION]
            .concat()
            .iter()
            .any(|set| self.flags == set.flags)
    }

    pub(crate) fn of(set: &FlagSet) -> Self {
        Self {
            options: if set.flags.is_empty() { "" } else { set.name }.into(),
            flags: set.flags.iter().map(|it| it.to_string()).collect(),
            edits: BTreeMap::new(),
        }
    }

    /// Such as `channels last, 12 kernels rewritten`.
    pub(crate) fn name(&self) -> String {
        let options = if self.flags.is_empty() {
            "plain"
        } else {
            &self.options
        };
        match self.edits.len() {
            0 => options.into(),
            1 => format!("{options}, 1 kernel rewritten"),
            count => format!("{options}, {count} kernels rewritten"),
        }
    }
}

pub(crate) fn flag(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].join("".as_ref())
}

/// The files' contents, in the order of their names. The compiler makes no empty folder.
fn texts(folder: &Path) -> std::io::Result<Vec<String>> {
    let mut files = Vec::from_iter(
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path()),
    );
    files.sort();
    files.iter().map(fs::read_to_string).collect()
}
