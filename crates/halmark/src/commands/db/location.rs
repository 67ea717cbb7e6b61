//! The flags that name a database's folder.

use crate::exit::usage;
use anyhow::Result;
use clap::Args;
use halmark_ascend::{Python, Stack};
use halmark_db::Origin;
use std::path::PathBuf;

#[derive(Debug, Args)]
#[command(next_help_heading = "The database's folder")]
pub(super) struct LocationFlags {
    /// The folder of the operator files
    #[arg(long, value_name = "DIR")]
    database_path: Option<PathBuf>,
    /// Without --database_path, the folder is `DIR/DEVICE/vllm_ascend/vllmV_torchT_cannC`
    #[arg(long, value_name = "DIR")]
    data_root: Option<PathBuf>,
    /// The Ascend device; under --data_root the default is ATLAS_800_A3_752T_128G_DIE
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The version of vllm-ascend, or the folder's whole name [default: detected]
    #[arg(long, value_name = "V")]
    vllm_version: Option<String>,
    /// The version of torch [default: detected]
    #[arg(long, value_name = "T")]
    torch_version: Option<String>,
    /// The version of CANN [default: detected]
    #[arg(long, value_name = "C")]
    cann_version: Option<String>,
    /// The interpreter that has torch_npu [default: python, or else python3]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
}

impl LocationFlags {
    pub(super) fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.database_path {
            return Ok(folder.clone());
        }
        let Some(data_root) = &self.data_root else {
            return Err(usage(
                "name the database's folder with --database-path, or derive it under --data-root",
            ));
        };
        let mut stack = Stack::default();
        stack.device.clone_from(&self.device);
        stack.vllm_version.clone_from(&self.vllm_version);
        stack.torch_version.clone_from(&self.torch_version);
        stack.cann_version.clone_from(&self.cann_version);
        Ok(stack.folder(data_root, &self.python())?)
    }

    pub(super) fn python(&self) -> Python {
        self.python.clone().map(Python::new).unwrap_or_default()
    }

    /// The device, only if the user named it.
    pub(super) fn origin(&self) -> Option<Origin> {
        self.device.as_deref().map(Origin::new)
    }
}
