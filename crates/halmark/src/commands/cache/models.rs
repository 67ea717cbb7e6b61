//! The tuned and the compiled models, as `halmark cache` shows and drops them.

use crate::terminal;
use anyhow::Result;
use halmark_compile::{CachedModule, ModuleCache};
use halmark_optimize::{Store, Tuned};
use halmark_text::{duration, three_digits};
use serde_json::{Value, json};
use std::path::Path;

pub(super) struct Models {
    pub(super) tuned: Store,
    pub(super) compiled: Vec<CachedModule>,
}

impl Models {
    pub(super) fn to_text(&self) -> String {
        fn section<const N: usize>(
            header: [&str; N],
            rows: impl Iterator<Item = [String; N]>,
        ) -> String {
            let rows = Vec::from_iter([header.map(String::from)].into_iter().chain(rows));
            if rows.len() > 1 {
                terminal::table(&rows, &[]) + "\n"
            } else {
                String::new()
            }
        }
        let compiled = self.compiled.iter().map(|it| {
            let version = it.compiler.split(' ').next().unwrap_or_default();
            let size = format!("{} MB", three_digits(it.bytes as f64 / 1e6));
            [
                it.model.clone(),
                dims_text(&it.dims),
                size,
                version.into(),
                it.flags.join(" "),
            ]
        });
        let tuned = self.tuned.models().map(|it| {
            let [plain, tuned] = [it.baseline_ns, it.tuned_ns].map(duration);
            [
                it.model.clone(),
                dims_text(&it.dims),
                plain,
                tuned,
                it.device.clone(),
                it.changes().unwrap_or_default(),
            ]
        });
        section(
            ["Compiled model", "Dims", "Size", "Compiler", "Flags"],
            compiled,
        ) + &section(
            ["Tuned model", "Dims", "Plain", "Tuned", "Device", "Build"],
            tuned,
        )
    }

    pub(super) fn to_json(&self) -> [Value; 2] {
        let tuned = |it: &Tuned| {
            json!({
                "model": it.model,
                "dims": dims_json(&it.dims),
                "device": it.device,
                "baseline_ns": it.baseline_ns,
                "tuned_ns": it.tuned_ns,
                "changes": it.changes(),
            })
        };
        let compiled = |it: &CachedModule| {
            json!({
                "model": it.model,
                "dims": dims_json(&it.dims),
                "bytes": it.bytes,
                "compiler": it.compiler,
                "flags": it.flags,
                "path": it.path.to_string_lossy(),
            })
        };
        [
            self.tuned.models().map(tuned).collect(),
            self.compiled.iter().map(compiled).collect(),
        ]
    }
}

fn dims_text(dims: &[(String, u64)]) -> String {
    Vec::from_iter(dims.iter().map(|(name, it)| format!("{name}={it}"))).join(" ")
}

fn dims_json(dims: &[(String, u64)]) -> Value {
    dims.iter().cloned().collect()
}

pub(super) fn clear_modules(cache: &ModuleCache) -> Result<()> {
    let (count, folder) = (cache.clear()?, cache.folder().display());
    let plural = if count == 1 { "" } else { "s" };
    terminal::say(format_args!(
        "dropped {count} compiled model{plural} from {folder}"
    ));
    Ok(())
}

pub(super) fn clear_tuned(path: &Path, force: bool) -> Result<()> {
    if !force {
        Store::read(path)?;
    }
    if path.is_file() {
        Store::reset(path)?;
        terminal::say(format_args!("emptied {}", path.display()));
    }
    Ok(())
}
