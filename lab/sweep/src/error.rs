//! The error type of this crate.

use std::fmt::Display;
use std::path::Path;

/// Why a sweep cannot start or continue. `Display` prints one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// An argument, a file or the output folder is invalid.
    #[error("{0}")]
    BadInput(String),
    /// The results could not be written.
    #[error("{0}")]
    Output(String),
}

impl SweepError {
    pub(crate) fn bad(problem: impl ToString) -> Self {
        Self::BadInput(problem.to_string())
    }

    pub(crate) fn in_file(file: &Path, problem: impl Display) -> Self {
        Self::BadInput(format!("{}: {problem}", file.display()))
    }

    pub(crate) fn unwritable(file: &Path, problem: impl Display) -> Self {
        Self::Output(format!("cannot write {}: {problem}", file.display()))
    }
}
