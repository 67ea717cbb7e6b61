//! The part of a job that says what to call.

use crate::{Error, ErrorKind, Result};
use etcetera::BaseStrategy;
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
    /// For WGSL: dims and their values, such as `n=1024,4096`.
    pub dim: Vec<String>,
    /// For WGSL: values of overrides and constants, such as `WG=64`.
    #[serde(rename = "override")]
    pub overrides: Vec<String>,
    /// For a bare shader: its workgroup counts.
    pub workgroups: Option<String>,
    /// Whether WGSL kernels get their tuned values, as they do by default.
    pub tuning: Option<bool>,
    /// The file of tuned values. Unset, it is in the user's cache folder.
    pub tuning_cache: Option<PathBuf>,
}

impl Call {
    pub(crate) fn request(&self) -> Request {
        let mut request = Request::default();
        // Wrappers pass an empty name for "none".
        request.function = self.function.clone().filter(|name| !name.is_empty());
        request.inputs.clone_from(&self.input);
        request.seed = self.seed;
        request.dims.clone_from(&self.dim);
        request.overrides.clone_from(&self.overrides);
        request.workgroups.clone_from(&self.workgroups);
        request
    }

    /// The request for the setup function, if there is one.
    pub(crate) fn setup_request(&self) -> Result<Option<Request>> {
        let mut request = self.request();
        request.function = self.setup.clone().filter(|name| !name.is_empty());
        request.inputs.clone_from(&self.setup_input);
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
        if let Some(path) = &self.tuning_cache {
            return Ok(CacheFile::new(path));
        }
        // etcetera heeds the variable only on Unix, and only if there is a home folder.
        let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let folder = (named.filter(|folder| folder.is_absolute()))
            .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir()));
        let lost = "cannot find your cache folder; name a file with --tuning_cache=FILE";
        let folder = folder.ok_or_else(|| Error::new(ErrorKind::File, lost))?;
        Ok(CacheFile::new(folder.join("halmark").join("tuning.json")))
    }
}

pub(crate) fn check_named(modules: &[PathBuf]) -> Result<()> {
    match modules {
        [] => Err(Error::invalid(
            "name a module with --module=FILE, or try `halmark demo`",
        )),
        _ => Ok(()),
    }
}
