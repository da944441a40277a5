//! Opens an output file only if no other process is writing it.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Opens or creates a file without changing its contents. Other processes may still read the file.
#[cfg(not(windows))]
pub(super) fn open_as_only_writer(path: &Path) -> io::Result<File> {
    let file = options().open(path)?;
    // Only a lock that is held counts, so that a file system without locks is still usable.
    let is_locked = matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    // An empty file has nothing to lose, and scripts often hold one open for a command to fill.
    let metadata = file.metadata()?;
    if is_locked || metadata.len() > 0 && has_other_writer(&metadata) {
        return Err(in_use());
    }
    Ok(file)
}

/// Opens or creates a file with a share mode that excludes other writers. A lock would exclude readers too.
#[cfg(windows)]
pub(super) fn open_as_only_writer(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened = options().share_mode(FILE_SHARE_READ).open(path);
    opened
        .map_err(|error| if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) { in_use() } else { error })
}

fn options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options
}

fn in_use() -> io::Error {
    io::Error::other("another process is writing it")
}

/// Whether another process of this user has `file` open for writing. Other programs take no lock, but Linux lists open
/// files in `/proc/PID/fd`, where a link is writable if its file was opened for writing.
#[cfg(not(windows))]
fn has_other_writer(file: &std::fs::Metadata) -> bool {
    let entries = |folder: std::path::PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let is_other_process = |entry: &std::fs::DirEntry| {
        entry.file_name().to_string_lossy().parse().is_ok_and(|pid: u32| pid != std::process::id())
    };
    for process in entries("/proc".into()).filter(is_other_process) {
        for link in entries(process.path().join("fd")) {
            let is_writable = link.metadata().is_ok_and(|link| !link.permissions().readonly());
            if is_writable && link.path().metadata().is_ok_and(|open| crate::stdio::is_same(&open, file)) {
                return true;
            }
        }
    }
    false
}
