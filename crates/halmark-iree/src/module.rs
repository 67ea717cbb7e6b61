//! A module that has been read and verified, but not run.

use crate::{
    DeviceTarget, Error, ErrorKind, ParameterUse, Result, file, hal, other_format, signature,
    target,
};
use halmark_program::{Function, ValueType};
use halmark_vm::{Analysis, Fact, ImportCall, SharedBytes};
use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

const INITIALIZER: &str = "__init";
/// No device loads a kernel with a longer name.
const MAX_KERNEL_NAME_BYTES: usize = 4096;

/// A verified `.vmfb` file. Nothing here runs any of its code.
#[derive(Clone)]
pub struct Module {
    bytes: SharedBytes,
    bytecode: halmark_vm::Module,
    functions: Vec<Function>,
    pub(crate) file: Option<file::Mapped>,
}

impl Module {
    /// Maps a file, so that its constants are used in place. A pipe is read instead.
    ///
    /// # Safety
    /// No process may write to the file or truncate it while this module, a clone of it, or a
    /// program or buffer made from it lives. Renaming another file over it is harmless.
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // SAFETY: The caller keeps the file as it is.
        unsafe { file::map(path, may_be_module) }
            .and_then(|(bytes, file)| {
                Ok(Self {
                    file,
                    ..Self::new(bytes, Some(path))?
                })
            })
            .map_err(|error| error.in_file(path))
    }

    /// [`map`](Self::map) as a safe call. It is unsound: the same duties hold, unmarked.
    #[deprecated = "unsound if the file changes; use the unsafe `Module::map`, or `Module::read`"]
    #[allow(unsafe_code)]
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: Only the docs bind the caller, which is why this function is deprecated.
        unsafe { Self::map(path) }
    }

    /// Reads a module to its end, as from standard input.
    pub fn read(reader: impl Read) -> Result<Self> {
        Self::new(file::read(reader, may_be_module)?, None)
    }

    /// Copies a module that is in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(file::page_aligned(bytes)?, None)
    }

    fn new(bytes: SharedBytes, path: Option<&Path>) -> Result<Self> {
        let bytecode = halmark_vm::Module::new(bytes.clone())
            .map_err(|error| explain_refusal(&error, (*bytes).as_ref(), path))?;
        check_dependencies(&bytecode)?;
        Ok(Self {
            functions: signature::functions(&bytecode),
            bytes,
            bytecode,
            file: None,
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
        // A function that only passes tensors through imports nothing, yet its inputs need a
        // device.
        let mut inputs = self.functions.iter().flat_map(|function| &function.inputs);
        self.imports("hal.")
            || self.is_inline()
            || inputs.any(|input| !matches!(input, ValueType::Scalar(_) | ValueType::List))
    }

    /// Whether it was compiled for `inline-static` or `inline-dynamic`, to run on the calling thread.
    pub fn is_inline(&self) -> bool {
        self.imports("hal_inline.") || self.imports("hal_loader.")
    }

    /// Whether it takes weights from other files.
    pub fn uses_parameters(&self) -> bool {
        self.imports("io_parameters.")
    }

    pub(crate) fn imports(&self, prefix: &str) -> bool {
        self.bytecode
            .imports()
            .iter()
            .any(|it| it.name().starts_with(prefix))
    }

    /// The parameters that it reads, as far as its code names them.
    pub fn parameters(&self) -> Vec<ParameterUse> {
        ParameterUse::list(&self.import_calls())
    }

    /// Why some types of `function` are unknown, if any are.
    pub fn why_unknown(&self, function: &Function) -> Option<&'static str> {
        signature::why_unknown(&self.bytecode, function)
    }

    fn import_calls(&self) -> Vec<ImportCall<'_>> {
        let Ok(mut analysis) = Analysis::new(&self.bytecode) else {
            return Vec::new();
        };
        (self.bytecode.exports().iter())
            .flat_map(|it| analysis.import_calls(it.name()).unwrap_or_default())
            .collect()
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
        let mut seen = HashSet::new();
        (self.import_calls().iter().filter_map(kernel_name))
            .filter(|name| seen.insert(*name))
            .collect()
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

fn may_be_module(head: &[u8]) -> bool {
    let refusal = halmark_vm::Module::new(Arc::new(head.to_vec())).err();
    refusal.is_none_or(|error| !matches!(error.kind(), halmark_vm::ErrorKind::NotAModule))
}

fn kernel_name<'m>(call: &ImportCall<'m>) -> Option<&'m str> {
    match (call.import().name(), call.arguments()) {
        (
            "hal.executable.lookup.function" | "hal_loader.executable.lookup.function",
            &[_, name @ Fact::Bytes(bytes), ..],
        ) if bytes.len() <= MAX_KERNEL_NAME_BYTES => name.text(),
        _ => None,
    }
}

fn explain_refusal(error: &halmark_vm::Error, bytes: &[u8], path: Option<&Path>) -> Error {
    match (error.kind(), other_format::advice(bytes, path)) {
        (halmark_vm::ErrorKind::Version { .. }, _) => {
            Error::new(ErrorKind::Unsupported, error.to_string())
        }
        (_, Some(advice)) => Error::of_lines(ErrorKind::Malformed, advice),
        (_, None) => Error::new(ErrorKind::Malformed, error.to_string()),
    }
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

/// The version is the least that will do, and even a new compiler asks for an old one where it can.
/// Whether an old one fits shows only when the imports are linked.
fn check_dependencies(bytecode: &halmark_vm::Module) -> Result<()> {
    match bytecode
        .dependencies()
        .iter()
        .find(|it| it.name() == "hal" && it.minimum_version() > hal::VERSION)
    {
        Some(newer) => Err(Error::new(
            ErrorKind::Unsupported,
            other_hal_version(newer.minimum_version()),
        )),
        None => Ok(()),
    }
}
