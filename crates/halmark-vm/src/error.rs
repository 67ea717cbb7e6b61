//! Errors, and the limits that some of them name.

use halmark_text::inert;
use std::fmt;

/// An error of the host's own type. [`Error::into_host`] gives it back.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// The result of loading or running a module.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module could not be loaded, linked or run. It is one pointer wide.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    location: Option<String>,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file has no bytes.
    #[error("the file is empty; compile the module again")]
    Empty,
    /// The file ends before its contents do.
    #[error(
        "the file is truncated: it has {actual} bytes and needs at least {expected}; copy or compile it again"
    )]
    #[non_exhaustive]
    Truncated {
        /// The size that the contents imply.
        expected: u64,
        /// The size of the file.
        actual: u64,
    },
    /// The file is of another format.
    #[error("the file is not an IREE bytecode module; make a .vmfb file with iree-compile")]
    NotAModule,
    /// The module is in another version of the bytecode.
    #[error(
        "the module has bytecode version {major}.{minor}, and this runtime reads version 17.0; \
         compile it with iree-compile 3.12 to 3.14"
    )]
    #[non_exhaustive]
    Version {
        /// The module's major version.
        major: u16,
        /// The module's minor version.
        minor: u16,
    },
    /// The module's tables or bytecode break the format's rules.
    #[error("the module is malformed: {0}; compile it again with iree-compile 3.12 to 3.14")]
    Malformed(String),
    /// A required module is provided neither by the host nor by an earlier module.
    #[error("module `{module}` needs module `{dependency}`, which is not loaded before it")]
    #[non_exhaustive]
    MissingDependency {
        /// The module that needs it.
        module: String,
        /// The module that is missing.
        dependency: String,
    },
    /// A module needs a newer version of another.
    #[error(
        "module `{module}` needs version {required} of `{dependency}`, and version {available} \
         is loaded; compile it with a compiler that matches"
    )]
    #[non_exhaustive]
    DependencyVersion {
        /// The module that needs it.
        module: String,
        /// The module that is too old.
        dependency: String,
        /// The oldest version that would do.
        required: u32,
        /// The version at hand.
        available: u32,
    },
    /// Nothing provides an import that is required, or that is optional and was called.
    #[error(
        "the module needs the function `{name}`, which neither the runtime nor an earlier module provides"
    )]
    #[non_exhaustive]
    MissingImport {
        /// The import's full name.
        name: String,
    },
    /// An import is provided with another signature.
    #[error(
        "the module imports `{name}` as {imported}, but it is provided as {provided}; \
         compile the module with a compiler that matches"
    )]
    #[non_exhaustive]
    ImportSignature {
        /// The import's full name.
        name: String,
        /// The signature that the module expects.
        imported: String,
        /// The signature at hand.
        provided: String,
    },
    /// A call between the host and the VM has the wrong number or types of values.
    #[error("{0}")]
    InvalidCall(String),
    /// A reference is null or of the wrong type.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    WrongType {
        /// The type that was needed.
        expected: String,
        /// The type that was there, or `null`.
        found: &'static str,
    },
    /// The program did something undefined, such as dividing by zero or reading out of bounds.
    #[error("{0}")]
    Trap(String),
    /// The program passed one of the VM's limits.
    #[error("the module exceeds the limit of {0}")]
    Limit(Limit),
    /// The program stopped itself with `vm.fail`.
    #[error("the module failed with status {code} ({}): {message}", status_name(*code))]
    #[non_exhaustive]
    Failed {
        /// The status code, which is never zero.
        code: i32,
        /// The module's own text.
        message: String,
    },
    /// A host function failed.
    #[error("{import}: {error}")]
    #[non_exhaustive]
    Host {
        /// The import's full name.
        import: String,
        /// What the host returned.
        error: HostError,
    },
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The function and bytecode offset at which the error arose, if it arose in code.
    pub fn location(&self) -> Option<&str> {
        self.0.location.as_deref()
    }

    /// The host's error, if a host function failed with an `E`. Otherwise `self`, unchanged.
    pub fn into_host<E: std::error::Error + 'static>(mut self) -> Result<E, Self> {
        if let ErrorKind::Host { import, error } = self.0.kind {
            match error.downcast() {
                Ok(error) => return Ok(*error),
                Err(error) => self.0.kind = ErrorKind::Host { import, error },
            }
        }
        Err(self)
    }

    #[cold]
    pub(crate) fn malformed(reason: impl fmt::Display) -> Self {
        ErrorKind::Malformed(reason.to_string()).into()
    }

    #[cold]
    pub(crate) fn trap(reason: impl fmt::Display) -> Self {
        ErrorKind::Trap(reason.to_string()).into()
    }

    #[cold]
    pub(crate) fn invalid_call(reason: impl fmt::Display) -> Self {
        ErrorKind::InvalidCall(reason.to_string()).into()
    }

    #[cold]
    pub(crate) fn wrong_type(expected: &str, found: &'static str) -> Self {
        ErrorKind::WrongType {
            expected: expected.to_owned(),
            found,
        }
        .into()
    }

    #[cold]
    pub(crate) fn at(mut self, function: &str, offset: u32) -> Self {
        self.0.location = Some(format!("{function} at offset {offset:#x}"));
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details {
            kind,
            location: None,
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind(), self.location()) {
            // These two explain themselves, maybe in several lines, and an offset would distract.
            (kind @ (ErrorKind::Failed { .. } | ErrorKind::Host { .. }), _) => kind.fmt(f),
            (kind, None) => f.write_str(&inert(&kind.to_string())),
            (kind, Some(location)) => f.write_str(&inert(&format!("in {location}: {kind}"))),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.kind() {
            ErrorKind::Host { error, .. } => error.source(),
            _ => None,
        }
    }
}

/// A bound on what a module can make the VM allocate or do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Calls in progress at once.
    CallDepth,
    /// Registers of one bank, over all calls in progress.
    StackRegisters,
    /// Elements in one list.
    ListLength,
    /// Bytes in one buffer that the program allocates.
    BufferLength,
    /// Bytes of scalar globals in one module.
    GlobalBytes,
    /// Reference globals in one module.
    GlobalRefs,
    /// Memory for one module's names, signatures and attributes.
    MetadataBytes,
    /// Nested calls that an [`Analysis`](crate::Analysis) follows.
    AnalysisDepth,
    /// Work done by one [`Analysis`](crate::Analysis).
    AnalysisSteps,
    /// Values that one [`Analysis`](crate::Analysis) holds or has handed out.
    AnalysisFacts,
}

impl Limit {
    /// The largest amount allowed.
    pub const fn maximum(self) -> usize {
        self.describe().0
    }

    const fn describe(self) -> (usize, &'static str) {
        match self {
            Self::CallDepth => (1 << 16, "nested calls"),
            Self::StackRegisters => (1 << 22, "registers on the stack"),
            Self::ListLength => (1 << 24, "elements in a list"),
            Self::BufferLength => (1 << 30, "bytes in a VM buffer"),
            Self::GlobalBytes => (1 << 24, "bytes of globals"),
            Self::GlobalRefs => (1 << 20, "reference globals"),
            Self::MetadataBytes => (1 << 26, "bytes of names and attributes"),
            Self::AnalysisDepth => (64, "nested calls in an analysis"),
            Self::AnalysisSteps => (1 << 26, "steps in an analysis"),
            Self::AnalysisFacts => (1 << 23, "facts in an analysis"),
        }
    }

    #[inline]
    pub(crate) fn check(self, amount: impl TryInto<usize>) -> Result<usize, Error> {
        match amount.try_into() {
            Ok(amount) if amount <= self.maximum() => Ok(amount),
            _ => Err(ErrorKind::Limit(self).into()),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (maximum, unit) = self.describe();
        write!(f, "{maximum} {unit}")
    }
}

fn status_name(code: i32) -> &'static str {
    match code {
        1 => "cancelled",
        3 => "invalid argument",
        4 => "deadline exceeded",
        5 => "not found",
        6 => "already exists",
        7 => "permission denied",
        8 => "resource exhausted",
        9 => "failed precondition",
        10 => "aborted",
        11 => "out of range",
        12 => "unimplemented",
        13 => "internal",
        14 => "unavailable",
        15 => "data loss",
        16 => "unauthenticated",
        17 => "deferred",
        18 => "incompatible",
        _ => "unknown",
    }
}
