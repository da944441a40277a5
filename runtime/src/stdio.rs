//! Detects whether a path or an open file is this process's standard output or standard error.

use std::fs::{File, Metadata};

/// A standard stream that the process writes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Error,
}

impl Stream {
    /// Returns a duplicate handle to the stream, which shares its file position.
    #[cfg(unix)]
    pub(crate) fn duplicate(self) -> Option<File> {
        use std::os::fd::AsFd;

        let descriptor = match self {
            Self::Output => std::io::stdout().as_fd().try_clone_to_owned(),
            Self::Error => std::io::stderr().as_fd().try_clone_to_owned(),
        };
        descriptor.ok().map(File::from)
    }

    #[cfg(not(unix))]
    pub(crate) fn duplicate(self) -> Option<File> {
        None
    }

    pub(crate) fn metadata(self) -> Option<Metadata> {
        self.duplicate()?.metadata().ok()
    }

    /// Whether the stream writes to the file or pipe that `other` describes.
    pub(crate) fn leads_to(self, other: &Metadata) -> bool {
        self.metadata().is_some_and(|own| is_same(&own, other))
    }
}

/// Whether `one` and `other` describe the same file. A character device such as `/dev/null` never matches, since it has
/// no contents to share.
#[cfg(unix)]
pub(crate) fn is_same(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    (one.dev(), one.ino()) == (other.dev(), other.ino()) && !one.file_type().is_char_device()
}

#[cfg(not(unix))]
pub(crate) fn is_same(_: &Metadata, _: &Metadata) -> bool {
    false
}
