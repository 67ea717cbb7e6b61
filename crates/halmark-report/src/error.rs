//! What this crate refuses.

/// The result of naming a part of a report.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A name or key that a report cannot take. Failures to write are [`std::io::Error`]s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text names no [`TimeUnit`](crate::TimeUnit).
    #[error("unknown time unit {0:?}; use ns, us, ms or s")]
    UnknownTimeUnit(String),
    /// The text names no report format.
    #[error("unknown report format {0:?}; use console, json or csv")]
    UnknownFormat(String),
    /// A context pair has the key of an earlier pair.
    #[error("the context key {0:?} is given twice; keep one")]
    DuplicateContextKey(String),
    /// A context pair has a key that the report writes itself.
    #[error("the report writes the context key {0:?} itself; choose another name")]
    ReservedContextKey(String),
}
