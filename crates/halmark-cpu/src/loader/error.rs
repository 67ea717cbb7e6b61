//! Why an executable cannot be loaded.

use halmark_hal::{Error, ErrorKind};

pub(super) fn malformed(detail: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::InvalidExecutable,
        format!("the CPU executable is damaged: {detail}; compile the module again"),
    )
}

pub(super) fn unsupported(predicate: impl std::fmt::Display) -> Error {
    let message = format!("the CPU executable {predicate}");
    Error::new(ErrorKind::Unsupported, message)
}
