//! Weights that are kept outside the module, in files of named byte strings.

mod cursor;
mod gguf;
mod irpa;
mod safetensors;
#[cfg(test)]
mod tests;

use crate::{Error, ErrorKind, Result, file};
use halmark_hal::HostBytes;
use halmark_tensor::ElementType;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The `.irpa`, `.safetensors` and `.gguf` files in which a module finds its weights.
///
/// A module asks for each parameter by a scope and a key. Several files may share a scope, and
/// where a key occurs twice in one scope the first counts, as it does in IREE's tools.
#[derive(Clone, Default)]
pub struct Parameters {
    paths: Vec<PathBuf>,
    /// For each of `paths`, the file that the user named: itself, or the index that listed it.
    named: Vec<PathBuf>,
    pub(crate) files: Vec<file::Mapped>,
    scopes: Arc<BTreeMap<String, Scope>>,
}

#[derive(Default)]
struct Scope {
    /// Indices into `paths`.
    files: Vec<usize>,
    /// Each parameter, with the index of its file and the type that it has there.
    entries: HashMap<String, (usize, Contents, Option<ElementType>)>,
}

/// The bytes of one parameter.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Stored(HostBytes),
    /// A pattern, never empty, that is repeated over `length` bytes.
    Splat {
        pattern: Vec<u8>,
        length: u64,
    },
}

/// What a file holds, in the file's order.
type Entries = Vec<(String, Contents)>;

impl Parameters {
    /// Maps files, each given as `[SCOPE=]FILE`, and reads their indexes. A file's format is told
    /// by its content. The files are never written. A `.json` file is the index of sharded
    /// safetensors, and stands for its shards.
    ///
    /// The scope ends at the first `=`, unless only the whole text names a file.
    ///
    /// # Safety
    /// No process may write to the files or truncate them while these parameters, a clone of them,
    /// or a program or buffer made from them lives. Renaming another file over one is harmless.
    #[allow(unsafe_code)]
    pub unsafe fn map(specs: &[impl AsRef<str>]) -> Result<Self> {
        let (mut paths, mut files, mut scopes) =
            (Vec::new(), Vec::new(), BTreeMap::<String, Scope>::new());
        let mut named = Vec::new();
        for spec in specs.iter().map(AsRef::as_ref) {
            let (scope, path) = split_spec(spec);
            if path.as_os_str().is_empty() {
                let message = format!("--parameters={spec} names no file; write [SCOPE=]FILE");
                return Err(Error::new(ErrorKind::Io, message));
            }
            let scope = scopes.entry(scope.into()).or_default();
            let given = path;
            for (path, keys) in safetensors::shards(given).map_err(|error| error.in_file(given))? {
                // SAFETY: The caller keeps the files as they are.
                let mapped = unsafe { file::map(&path, |head| reader_of(head).is_some()) };
                let (bytes, file) = mapped.map_err(|error| error.in_file(&path))?;
                let bytes = HostBytes::new(bytes);
                let mut types = safetensors::element_types(&bytes);
                for (key, contents) in read_index(&bytes).map_err(|error| error.in_file(&path))? {
                    if keys.as_ref().is_some_and(|it| !it.contains(&key)) {
                        continue;
                    }
                    let element_type = types.remove(&key);
                    scope
                        .entries
                        .entry(key)
                        .or_insert((paths.len(), contents, element_type));
                }
                scope.files.push(paths.len());
                files.extend(file);
                paths.push(path);
                named.push(given.to_owned());
            }
        }
        Ok(Self {
            paths,
            named,
            files,
            scopes: Arc::new(scopes),
        })
    }

    /// The type that a parameter's file gives it.
    pub(crate) fn element_type(&self, scope: &str, key: &str) -> Option<ElementType> {
        self.scopes.get(scope)?.entries.get(key)?.2
    }

    /// [`map`](Self::map) as a safe call. It is unsound: the same duties hold, unmarked.
    #[deprecated = "unsound if a file changes; use the unsafe `Parameters::map`"]
    #[allow(unsafe_code)]
    pub fn open(specs: &[impl AsRef<str>]) -> Result<Self> {
        // SAFETY: Only the docs bind the caller, which is why this function is deprecated.
        unsafe { Self::map(specs) }
    }

    /// The files, in the order given.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// A parameter and its file, or what to pass so that it is found.
    pub(crate) fn find(&self, scope: &str, key: &str) -> Result<(&Contents, &Path)> {
        let known = self.scopes.get(scope);
        if let Some((file, contents, _)) = known.and_then(|scope| scope.entries.get(key)) {
            return Ok((contents, &self.paths[*file]));
        }
        let elsewhere = (self.scopes.iter())
            .find_map(|(name, other)| Some((name, &self.named[other.entries.get(key)?.0])));
        let advice = match (elsewhere, known) {
            (Some((other, path)), _) => format!(
                "{} has it, but was given {}; pass {}",
                path.display(),
                match other.as_str() {
                    "" => "without a scope".into(),
                    _ => format!("under the scope `{other}`"),
                },
                flag(scope, path.display())
            ),
            (None, Some(known)) => {
                let files = known.files.iter().map(|&file| self.paths[file].display());
                let files: Vec<_> = files.map(|path| path.to_string()).collect();
                let (files, flag) = (files.join(" or "), flag(scope, "FILE"));
                format!("it is not in {files}; add the file that has it with {flag}")
            }
            (None, None) => format!("pass the file that has it as {}", flag(scope, "FILE")),
        };
        let message = format!("the module needs the parameter `{key}`: {advice}");
        Err(Error::new(ErrorKind::Parameter, message))
    }
}

impl fmt::Debug for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parameters")
            .field("paths", &self.paths)
            .finish_non_exhaustive()
    }
}

impl Contents {
    pub(crate) fn length(&self) -> u64 {
        match self {
            Self::Stored(bytes) => bytes.len() as u64,
            Self::Splat { length, .. } => *length,
        }
    }

    /// A part of these bytes, or `None` if it lies outside them.
    pub(crate) fn slice(&self, offset: u64, length: u64) -> Option<Self> {
        if offset.checked_add(length)? > self.length() {
            return None;
        }
        Some(match self {
            Self::Stored(bytes) => Self::Stored(bytes.slice(offset, length).ok()?),
            Self::Splat { pattern, .. } => {
                let mut pattern = pattern.clone();
                let phase = offset % pattern.len() as u64;
                pattern.rotate_left(phase as usize);
                Self::Splat { pattern, length }
            }
        })
    }
}

fn flag(scope: &str, file: impl fmt::Display) -> String {
    match scope {
        "" => format!("--parameters={file}"),
        _ => format!("--parameters={scope}={file}"),
    }
}

fn split_spec(spec: &str) -> (&str, &Path) {
    let whole = Path::new(spec);
    match spec.split_once('=') {
        Some((scope, path)) if Path::new(path).exists() || !whole.exists() => {
            (scope, Path::new(path))
        }
        _ => ("", whole),
    }
}

fn reader_of(head: &[u8]) -> Option<fn(&HostBytes) -> Result<Entries>> {
    if head.starts_with(irpa::MAGIC) {
        Some(irpa::read)
    } else if head.starts_with(gguf::MAGIC) {
        Some(gguf::read)
    } else if safetensors::is_recognized(head) {
        Some(safetensors::read)
    } else {
        None
    }
}

fn read_index(file: &HostBytes) -> Result<Entries> {
    if let Some(read) = reader_of(file) {
        read(file)
    } else if file.starts_with(b"version https://git-lfs") {
        Err(malformed(
            "this is a Git LFS pointer, not the parameters themselves; run `git lfs pull`",
        ))
    } else if file.is_empty() {
        Err(malformed("the file is empty"))
    } else {
        Err(malformed(
            "this is not an .irpa, .safetensors or .gguf file; save the parameters as one of those",
        ))
    }
}

fn malformed(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::Malformed, message)
}

fn unsupported(message: String) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}
