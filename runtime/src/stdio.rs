//! Recognising standard output and standard error under other names.

use std::fs::{File, Metadata};

/// One of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Error,
}

impl Stream {
    /// Another handle to it, which shares its position.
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

    /// Whether it leads to the file or pipe of which `other` is the metadata.
    pub(crate) fn leads_to(self, other: &Metadata) -> bool {
        self.metadata().is_some_and(|own| is_same(&own, other))
    }
}

/// A device, such as `/dev/null`, has no contents to share, so it is the same as nothing.
#[cfg(unix)]
pub(crate) fn is_same(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    (one.dev(), one.ino()) == (other.dev(), other.ino()) && !one.file_type().is_char_device()
}

#[cfg(not(unix))]
pub(crate) fn is_same(_: &Metadata, _: &Metadata) -> bool {
    false
}
