//! The crate's one error type.

use std::path::{Path, PathBuf};

use crate::text::grouped;

/// Shorthand for a result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run, a launch or a file was refused or cut short.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a value makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A setting lies outside a limit.
    #[error("{what} is {}, but must be {} ({why})", grouped(*.asked), allowed(*.least, *.most))]
    #[non_exhaustive]
    Limit {
        /// The setting, such as "the team size".
        what: &'static str,
        /// The value that was asked for.
        asked: u64,
        /// The smallest value allowed.
        least: u64,
        /// The largest value allowed.
        most: u64,
        /// Where the limit comes from.
        why: &'static str,
    },
    /// A file could not be read, understood or written.
    #[error("{}: {reason}", shown(path))]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A mistake in WGSL that the caller supplied.
    #[error("{part}, line {line}: {message}")]
    #[non_exhaustive]
    Shader {
        /// Which text holds the mistake: "body", "reducer" or "operator".
        part: &'static str,
        /// The line within that text, from 1.
        line: u32,
        /// The compiler's message, followed by the line itself.
        message: String,
    },
    /// The machine lacks something that the run needs, such as a GPU adapter, one of its features, or
    /// room on a disk.
    #[error("{0}")]
    Unsupported(String),
    /// The host or the device has too little memory.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    /// The GPU failed or was lost. An [`Engine`](crate::Engine) opens it again for its next run.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// The members of a team did not all call the same barriers and collectives.
    #[error(
        "the members of a team went different ways: all of them must call the same barriers \
         and collectives, with the same types"
    )]
    TeamDiverged,
    /// A check that was asked for found a fault in the caller's reducer or body. It says which, with the
    /// values that show it.
    #[error("{0}")]
    Wrong(String),
    /// The run was stopped through its [`Control`](crate::Control).
    #[error("cancelled")]
    Cancelled,
}

fn shown(path: &Path) -> std::path::Display<'_> {
    if path == "-" { Path::new("standard input") } else { path }.display()
}

fn allowed(least: u64, most: u64) -> String {
    match most {
        u64::MAX => format!("at least {}", grouped(least)),
        _ => format!("from {} to {}", grouped(least), grouped(most)),
    }
}

impl Error {
    pub(crate) fn file(path: &Path, reason: impl ToString) -> Self {
        Self::File { path: path.to_owned(), reason: reason.to_string() }
    }

    /// A full disk is the machine's failure, where a bad path is the user's.
    pub(crate) fn unwritten(path: &Path, error: &std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull};
        let error_there = || format!("{}: {error}", path.display());
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::Unsupported(error_there()),
            OutOfMemory => Self::OutOfMemory(error_there()),
            _ => Self::file(path, error),
        }
    }
}

/// Refuses a setting that lies outside `allowed`.
pub(crate) fn within(
    what: &'static str,
    asked: u64,
    allowed: std::ops::RangeInclusive<u64>,
    why: &'static str,
) -> Result<u64> {
    if allowed.contains(&asked) {
        return Ok(asked);
    }
    Err(Error::Limit { what, asked, least: *allowed.start(), most: *allowed.end(), why })
}

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use refuse;
