//! Empty lock files that show whether a process is alive. The operating system releases a lock however its process
//! dies.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

/// An exclusive lock on a file. Dropping the value releases the lock and leaves the file.
#[derive(Debug)]
pub struct LockFile {
    _file: File,
}

impl LockFile {
    /// Creates and locks a file. The file gets its name only once it is locked, so that no other process mistakes it
    /// for a stale one.
    pub fn create(directory: &Path, name: &str) -> io::Result<Self> {
        let temporary = tempfile::NamedTempFile::new_in(directory)?;
        temporary.as_file().lock()?;
        Ok(Self { _file: temporary.persist(directory.join(name))? })
    }
}

/// Whether the process that created the file at `path` still holds its lock.
pub fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Lists the entries of `directory` whose names start with `prefix`, each as the rest of its name and its path.
pub fn list(directory: &Path, prefix: &str) -> Vec<(String, PathBuf)> {
    let Ok(entries) = directory.read_dir() else { return Vec::new() };
    let mut matching = Vec::new();
    for entry in entries.flatten() {
        if let Some(name) = entry.file_name().to_str()
            && let Some(rest) = name.strip_prefix(prefix)
        {
            matching.push((rest.to_owned(), entry.path()));
        }
    }
    matching
}
