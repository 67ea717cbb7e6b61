//! The files that rebuild a tuned module without halmark.

use crate::build::{Build, Dump, SUBSTITUTE};
use crate::{Error, Result, Setting};
use halmark_compile::Watch;
use sha2::{Digest, Sha256};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

const SCRIPT: &str = "rebuild.sh";

/// Where the recipe of `module` goes. A folder of that name that is no recipe is refused.
pub(crate) fn place(module: &Path) -> Result<PathBuf> {
    let place = module.with_extension("recipe");
    match place.exists() && !place.join(SCRIPT).is_file() {
        true => Err(failure(
            &place,
            "something else is there; move it, or use another --output_module",
        )),
        false => Ok(place),
    }
}

/// Replaces the recipe at `place`, which is never left half written.
pub(crate) fn write(
    setting: &Setting,
    build: &Build,
    dump: Option<&Dump>,
    place: &Path,
) -> Result<()> {
    // An interrupt asks for the result, so it does not stop this.
    let watch: Watch<'_> = &|_| true;
    let (compiler, model, scratch) = (
        &setting.compiler,
        &setting.model,
        setting.compiler.scratch()?,
    );
    let made = match dump {
        None if !build.edits.is_empty() => Some(setting.dump(build, scratch.path(), watch)?),
        _ => None,
    };
    let dump = dump.or(made.as_ref());
    let source = match dump {
        Some(dump) => dump.source.clone(),
        None => compiler.import(model, &setting.dims, scratch.path(), watch)?,
    };
    let mut flags = setting.target(build).portable_flags();
    let empty = scratch.path().join("empty.mlir");
    fs::write(&empty, "module {}")?;
    let mut probe = Vec::from_iter(flags.iter().map(OsString::from));
    probe.extend([empty.into(), "--compile-to=preprocessing".into()]);
    let target = compiler.invoke(&probe, watch)?;

    let write = || {
        let parent = std::path::absolute(place)?.with_file_name("");
        let draft = tempfile::TempDir::with_prefix_in(".halmark-", parent)?;
        let folder = draft.path().join("new");
        fs::create_dir_all(folder.join("kernels"))?;
        if let Some(dump) = dump.filter(|_| !build.edits.is_empty()) {
            dump.write_edited(build, &folder.join("kernels"))?;
            flags.push(format!("{SUBSTITUTE}kernels"));
        }
        let is_text = source
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("mlir"));
        let copy = if is_text {
            "model.mlir"
        } else {
            "model.mlirbc"
        };
        fs::copy(&source, folder.join(copy))?;
        let quoted =
            |flag: &String| format!("\"{}\"\n", flag.replace('\\', r"\\").replace('"', "\\\""));
        fs::write(
            folder.join("flags"),
            String::from_iter(flags.iter().map(quoted)),
        )?;
        let mut checksums = String::new();
        for (file, hash) in model.files() {
            checksums += &checksum(hash, &std::path::absolute(file)?);
        }
        for name in [copy, "flags"] {
            let hash = halmark_text::hex(&Sha256::digest(fs::read(folder.join(name))?));
            checksums += &checksum(&hash, name.as_ref());
        }
        fs::write(folder.join("checksums"), checksums)?;
        fs::write(folder.join("compiler"), format!("{}\n", compiler.version()))?;
        fs::write(folder.join("target"), target)?;
        fs::write(folder.join(SCRIPT), include_str!("rebuild.sh"))?;
        match fs::rename(place, draft.path().join("old")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => fs::rename(folder, place),
        }
    };
    write().map_err(|error| failure(place, error))
}

/// A line for `sha256sum`, where a backslash in front says that the name is escaped.
fn checksum(hash: &str, file: &Path) -> String {
    let name = file.to_string_lossy();
    let escaped = name.replace('\\', r"\\").replace('\n', r"\n");
    let mark = if escaped == name { "" } else { "\\" };
    format!("{mark}{hash}  {escaped}\n")
}

fn failure(place: &Path, cause: impl std::fmt::Display) -> Error {
    Error::File(halmark_text::inert(&format!(
        "cannot write the recipe {}: {cause}",
        place.display()
    )))
}
