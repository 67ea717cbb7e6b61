//! The flags that say where tuned values are kept.

use anyhow::{Context, Result};
use clap::Args;
use etcetera::BaseStrategy;
use std::path::PathBuf;

#[derive(Debug, Default, Args)]
pub(crate) struct CacheFlags {
    /// The file of tuned values [default: halmark/tuning.json in your cache folder]
    #[arg(long, value_name = "FILE", help_heading = "WGSL")]
    tuning_cache: Option<PathBuf>,
}

impl CacheFlags {
    pub(crate) fn path(&self) -> Result<PathBuf> {
        if let Some(path) = &self.tuning_cache {
            return Ok(path.clone());
        }
        // etcetera heeds the variable only on Unix, and only if there is a home folder.
        let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let folder = match named.filter(|folder| folder.is_absolute()) {
            Some(folder) => folder,
            None => etcetera::choose_base_strategy()
                .context("cannot find your cache folder; name a file with --tuning_cache=FILE")?
                .cache_dir(),
        };
        Ok(folder.join("halmark").join("tuning.json"))
    }
}
