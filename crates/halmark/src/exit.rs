//! How a run ends: its message and its exit status.

use crate::terminal;
use halmark_job::ErrorKind;
use std::fmt;

pub(crate) const INTERRUPTED: u8 = 130;

/// An ending other than an error with status 1.
#[derive(Debug)]
pub(crate) enum Exit {
    /// The flags are wrong whatever the module.
    Usage(String),
    /// Something failed, and has been reported where it happened.
    Reported,
    /// A comparison found what `--fail_on` names, and its report says so.
    Regression,
    Interrupted,
    /// The other side of `--via` ended so, and has said why.
    Status(u8),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) => f.write_str(message),
            Self::Reported | Self::Status(_) => f.write_str("failed"),
            Self::Regression => f.write_str("the comparison failed"),
            Self::Interrupted => f.write_str("interrupted; what had finished is kept"),
        }
    }
}

impl std::error::Error for Exit {}

pub(crate) fn usage(message: impl ToString) -> anyhow::Error {
    Exit::Usage(halmark_text::inert(&message.to_string())).into()
}

/// The first of two outcomes that failed. If both did, the second is told at once.
pub(crate) fn both<T>(first: anyhow::Result<T>, second: anyhow::Result<()>) -> anyhow::Result<T> {
    if let (Err(_), Err(error)) = (&first, &second)
        && !matches!(error.downcast_ref(), Some(Exit::Reported))
    {
        terminal::error(format_args!("{error:#}"));
    }
    first.and_then(|value| second.map(|()| value))
}

pub(crate) fn report(outcome: anyhow::Result<()>) -> u8 {
    let Err(error) = outcome else {
        return 0;
    };
    if let Some(parse_error) = error.downcast_ref::<clap::Error>() {
        // Help and the version come this way too, with status 0 if they could be printed.
        let status = parse_error.print().map_or(1, |()| parse_error.exit_code());
        return status as u8;
    }
    let (status, unreported) = match error.downcast_ref() {
        Some(Exit::Usage(_)) => (2, true),
        Some(Exit::Reported) => (1, false),
        Some(Exit::Regression) => (3, false),
        Some(Exit::Status(status)) => (*status, false),
        Some(Exit::Interrupted) => (INTERRUPTED, true),
        None => match error.downcast_ref().map(halmark_job::Error::kind) {
            Some(ErrorKind::InvalidJob) => (2, true),
            Some(ErrorKind::Cancelled) => (INTERRUPTED, true),
            _ => (1, true),
        },
    };
    if unreported {
        terminal::error(format_args!("{error:#}"));
    }
    status
}
