//! [`Error`], which every fallible call returns.

use posse_common::spec::Invalid;
use posse_config::error::LoadError;

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of mistake an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value is malformed or out of range, or a name is unknown.
    Invalid,
    /// The handle is that of a guard who has despawned, or of nobody.
    StaleHandle,
    /// The bytes are not a whole save that this build can read.
    DamagedSave,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// What sort of mistake this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<Invalid> for Error {
    fn from(problem: Invalid) -> Self {
        Self::invalid(problem)
    }
}

impl From<LoadError> for Error {
    fn from(problem: LoadError) -> Self {
        Self::invalid(problem)
    }
}
