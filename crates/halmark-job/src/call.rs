//! The part of a job that says what to call.

use crate::error::field;
use crate::{Error, ErrorKind, Result};
use etcetera::BaseStrategy;
use halmark_compile::ModuleCache;
use halmark_host::Request;
use halmark_tune::cache::CacheFile;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What to call in a module, and with what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Call {
    /// The function. Unset, it is each that takes no inputs, or else the only one.
    pub function: Option<String>,
    /// The inputs, such as `4xf32=1`, `@a.npy` or a single `auto`.
    pub input: Vec<String>,
    /// A function that puts a stateful program in its state before each pass, untimed.
    pub setup: Option<String>,
    /// Its inputs, in the forms of `input`.
    pub setup_input: Vec<String>,
    /// The seed of random inputs.
    pub seed: u64,
    /// Files of weights, each as `[SCOPE=]FILE`.
    pub parameters: Vec<String>,
    /// Dims and their values, such as `n=1024,4096`.
    pub dim: Vec<String>,
    /// For WGSL: values of overrides and constants, such as `WG=64`.
    #[serde(rename = "override")]
    pub overrides: Vec<String>,
    /// For WGSL: inputs by name, such as `x=4xf32=1` or `params={n=4}`.
    pub bind: Vec<String>,
    /// For WGSL: what its host program would define, each as `NAME` or `NAME=VALUE`.
    pub define: Vec<String>,
    /// For WGSL: where includes and imports are looked for.
    pub include_path: Vec<PathBuf>,
    /// For WGSL: files whose text goes in front.
    pub prelude: Vec<PathBuf>,
    /// For a bare shader: its workgroup counts.
    pub workgroups: Option<String>,
    /// Whether models and WGSL kernels run as they were tuned, as they do by default.
    pub tuning: Option<bool>,
    /// The file of tuned values. Unset, it is in the user's cache folder.
    pub tuning_cache: Option<PathBuf>,
    /// For a model: further flags of `iree-compile`.
    pub compile_flag: Vec<String>,
    /// For a model: the compiler, or its folder. Unset, it is on the PATH.
    pub iree_compile: Option<PathBuf>,
    /// The folder of compiled models. Unset, it is in the user's cache folder.
    pub module_cache: Option<PathBuf>,
    /// The most that this folder holds, such as `10GB`.
    pub module_cache_limit: Option<String>,
}

impl Call {
    /// The same as a source takes it.
    pub fn request(&self) -> Request {
        let mut request = Request::default();
        // Wrappers pass an empty name for "none".
        request.function = self.function.clone().filter(|name| !name.is_empty());
        request.inputs.clone_from(&self.input);
        request.other_inputs.clone_from(&self.setup_input);
        request.seed = self.seed;
        request.dims.clone_from(&self.dim);
        request.overrides.clone_from(&self.overrides);
        request.workgroups.clone_from(&self.workgroups);
        request.binds.clone_from(&self.bind);
        request.preprocessing.defines.clone_from(&self.define);
        request
            .preprocessing
            .include_paths
            .clone_from(&self.include_path);
        request.preprocessing.preludes.clone_from(&self.prelude);
        request
    }

    pub(crate) fn has_made_up_inputs(&self) -> bool {
        self.input.is_empty() && self.bind.is_empty() || self.input.iter().any(|it| it == "auto")
    }

    /// The request for the setup function, if there is one.
    pub(crate) fn setup_request(&self) -> Result<Option<Request>> {
        let mut request = self.request();
        request.function = self.setup.clone().filter(|name| !name.is_empty());
        std::mem::swap(&mut request.inputs, &mut request.other_inputs);
        request.binds.clear();
        match request.function {
            None if request.inputs.is_empty() => Ok(None),
            None => Err(Error::invalid(
                "--setup_input is for a setup function; name it with --setup",
            )),
            Some(_) => Ok(Some(request)),
        }
    }

    /// The tuning cache that the call uses.
    pub fn cache_file(&self) -> Result<CacheFile> {
        Ok(CacheFile::new(match &self.tuning_cache {
            Some(path) => path.clone(),
            None => cache_folder()?.join("tuning.json"),
        }))
    }

    /// The file of tuned models, which is beside the tuning cache.
    pub fn tuned_models_file(&self) -> Result<PathBuf> {
        Ok(self.cache_file()?.path().with_extension("models.json"))
    }

    pub(crate) fn tuned_models(&self) -> Result<halmark_optimize::Store> {
        Ok(halmark_optimize::Store::read(self.tuned_models_file()?)?)
    }

    /// The cache of compiled models that the call uses.
    pub fn compiled_modules(&self) -> Result<ModuleCache> {
        let cache = ModuleCache::new(match &self.module_cache {
            Some(folder) => folder.clone(),
            None => cache_folder()?.join("modules"),
        });
        let size = |text: &str| {
            parse_size::parse_size(text).or(Err("write a size, such as 10GB or 500MB"))
        };
        Ok(
            match field("module_cache_limit", &self.module_cache_limit, size)? {
                Some(bytes) => cache.with_limit(bytes),
                None => cache,
            },
        )
    }
}

/// halmark's folder in the user's cache folder. It need not exist.
pub(crate) fn cache_folder() -> Result<PathBuf> {
    // etcetera heeds the variable only on Unix, and only if there is a home folder.
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let folder = (named.filter(|folder| folder.is_absolute()))
        .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir()));
    let lost = "cannot find your cache folder; set XDG_CACHE_HOME, or use --tuning_cache=FILE \
                and --module_cache=FOLDER";
    Ok(folder
        .ok_or_else(|| Error::new(ErrorKind::File, lost))?
        .join("halmark"))
}

pub(crate) fn check_named(modules: &[PathBuf]) -> Result<()> {
    match modules {
        [] => Err(Error::invalid(
            "name a module with --module=FILE, or try `halmark demo`",
        )),
        _ => Ok(()),
    }
}
