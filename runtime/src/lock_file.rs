//! Empty files that show that a process lives. The system drops a lock when its process dies, however it dies.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

/// Held until it is dropped. The file stays.
#[derive(Debug)]
pub struct LockFile {
    _file: File,
}

impl LockFile {
    /// The file gets its name only once it is locked, so nobody takes it for a leftover.
    pub fn create(directory: &Path, name: &str) -> io::Result<Self> {
        let draft = tempfile::NamedTempFile::new_in(directory)?;
        draft.as_file().lock()?;
        Ok(Self { _file: draft.persist(directory.join(name))? })
    }
}

/// Whether the process that made the file at `path` still holds it.
pub fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The entries of `directory` whose names start with `prefix`: the rest of each name, and the path.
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
