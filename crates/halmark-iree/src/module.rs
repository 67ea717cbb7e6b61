//! A module that has been read and verified, but not run.

use crate::{DeviceTarget, Error, ErrorKind, Result, file, hal, signature, target};
use halmark_program::{Function, ValueType};
use halmark_vm::{Fact, SharedBytes};
use std::cmp::Ordering;
use std::fmt;
use std::io::Read;
use std::path::Path;

const INITIALIZER: &str = "__init";

pub(crate) const COMPILE_COMMAND: &str = "iree-compile model.mlir -o model.vmfb \
    --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu \
    --iree-llvmcpu-target-cpu=host";

/// A verified `.vmfb` file. Nothing here runs any of its code.
#[derive(Clone)]
pub struct Module {
    bytes: SharedBytes,
    bytecode: halmark_vm::Module,
    functions: Vec<Function>,
}

impl Module {
    /// Maps a file, which must not change while this module or a program made from it lives.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::map(path)
            .and_then(Self::new)
            .map_err(|error| error.in_file(path))
    }

    /// Reads a module to its end, as from standard input.
    pub fn read(reader: impl Read) -> Result<Self> {
        Self::new(file::read(reader)?)
    }

    /// Copies a module that is in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(file::page_aligned(bytes)?)
    }

    fn new(bytes: SharedBytes) -> Result<Self> {
        let bytecode = halmark_vm::Module::new(bytes.clone())
            .map_err(|error| explain_refusal(&error, (*bytes).as_ref()))?;
        check_dependencies(&bytecode)?;
        Ok(Self {
            functions: signature::functions(&bytecode),
            bytes,
            bytecode,
        })
    }

    /// The module's own name, by which later modules import its functions.
    pub fn name(&self) -> &str {
        self.bytecode.name()
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// The exported functions. Where the module declares no signature, it is recovered from the
    /// checks that the function makes on its inputs.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// Whether the module needs any device.
    pub fn uses_devices(&self) -> bool {
        // A function that only passes tensors on imports nothing, yet its inputs need a home.
        let mut inputs = self.functions.iter().flat_map(|function| &function.inputs);
        self.bytecode
            .imports()
            .iter()
            .any(|import| import.name().starts_with("hal."))
            || inputs.any(|input| !matches!(input, ValueType::Scalar(_) | ValueType::List))
    }

    /// The devices that the module was compiled for, in the order in which it looks for them.
    /// Empty if the compiler was told to strip that information.
    pub fn targets(&self) -> Vec<DeviceTarget> {
        let messages = self.bytecode.failure_messages(INITIALIZER);
        messages
            .iter()
            .filter_map(|message| target::parse(message))
            .collect()
    }

    /// The names of the dispatch functions that the module uses, which name the rows of a profile.
    pub fn kernels(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let mut kernels = Vec::new();
        for export in self.bytecode.exports() {
            let lookups = self.calls(export.name(), "hal.executable.lookup.function");
            kernels.extend(lookups.filter_map(|arguments| arguments.get(1)?.text()));
        }
        kernels.retain(|name| seen.insert(*name));
        kernels
    }

    fn calls<'a>(
        &'a self,
        export: &str,
        import: &'static str,
    ) -> impl Iterator<Item = Vec<Fact<'a>>> + use<'a> {
        let calls = self.bytecode.import_calls(export).unwrap_or_default();
        calls
            .into_iter()
            .filter(move |call| call.import().name() == import)
            .map(|call| call.arguments().to_vec())
    }

    pub(crate) fn hal_version(&self) -> Option<u32> {
        let mut dependencies = self.bytecode.dependencies().iter();
        Some(
            dependencies
                .find(|dependency| dependency.name() == "hal")?
                .minimum_version(),
        )
    }

    pub(crate) fn bytecode(&self) -> &halmark_vm::Module {
        &self.bytecode
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

fn explain_refusal(error: &halmark_vm::Error, bytes: &[u8]) -> Error {
    match (error.kind(), other_format(bytes)) {
        (halmark_vm::ErrorKind::Version { .. }, _) => {
            Error::new(ErrorKind::Unsupported, error.to_string())
        }
        (_, Some(advice)) => Error::new(ErrorKind::Malformed, advice),
        (_, None) => Error::new(ErrorKind::Malformed, error.to_string()),
    }
}

/// What to do with the files that people take for a module.
fn other_format(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let is_text = !head.contains('\0');
    let has_mlir = ["func.func", "util.func", "module ", "#map", "#loc"];
    Some(if bytes.starts_with(b"\x93NUMPY") {
        "this is a NumPy array, not a compiled module; pass it as --input=@FILE".into()
    } else if bytes.starts_with(b"IRPA") || bytes.starts_with(b"GGUF") {
        "this is a parameter file, not a compiled module; pass it as --parameters=FILE".into()
    } else if head.starts_with("version https://git-lfs") {
        "this is a Git LFS pointer, not the module itself; run `git lfs pull`".into()
    } else if bytes.starts_with(b"ML\xefR")
        || (is_text && has_mlir.iter().any(|w| head.contains(w)))
    {
        format!("this is MLIR source, not a compiled module; compile it:\n  {COMPILE_COMMAND}")
    } else if matches!(
        bytes,
        [0x08, 1..=20, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a, ..]
    ) {
        // A protocol buffer that opens with a small `ir_version` and then another model field.
        format!(
            "this is an ONNX model, not a compiled module; import and compile it:\n  \
             iree-import-onnx model.onnx --opset-version 17 -o model.mlir\n  {COMPILE_COMMAND}"
        )
    } else {
        return None;
    })
}

pub(crate) fn other_hal_version(version: u32) -> String {
    let compiler = match version.cmp(&hal::VERSION) {
        Ordering::Less => "a compiler before 3.12",
        Ordering::Equal => "another compiler",
        Ordering::Greater => "a compiler after 3.14",
    };
    format!(
        "the module is from {compiler}: it uses version {version} of IREE's hal interface, and \
         halmark has version {} of compilers 3.12 to 3.14; compile it with one of those",
        hal::VERSION,
    )
}

fn check_dependencies(bytecode: &halmark_vm::Module) -> Result<()> {
    for dependency in bytecode.dependencies() {
        let message = match (dependency.name(), dependency.minimum_version()) {
            // The version is the least that will do, and even a new compiler asks for an old one
            // where it can. Whether an old one fits shows only when the imports are linked.
            ("hal", version) if version > hal::VERSION => other_hal_version(version),
            (name @ ("hal_inline" | "hal_loader"), _) => format!(
                "the module uses {name}, which halmark does not provide; compile it without \
                 --iree-execution-model=inline-static or inline-dynamic"
            ),
            _ => continue,
        };
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_other_kinds_are_named() {
        let cases: [(&[u8], &str); 6] = [
            (b"", "empty"),
            (b"\x93NUMPY\x01\x00", "NumPy array"),
            (b"func.func @main() { return }", "iree-compile model.mlir"),
            (b"\x08\x07\x12\x07pytorch", "iree-import-onnx"),
            (
                b"version https://git-lfs.github.com/spec/v1\n",
                "git lfs pull",
            ),
            (b"IRPA\0\0\0\0", "--parameters"),
        ];
        for (bytes, advice) in cases {
            let error = Module::from_bytes(bytes).unwrap_err().to_string();
            assert!(error.contains(advice), "{error}");
        }
    }
}
