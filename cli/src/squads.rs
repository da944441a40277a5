//! How `posse ctl` finds a running `posse up`: each launcher keeps a locked record in a private directory.
//! The system drops a lock when its process dies, so a record without one is a leftover.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

const RECORD: &str = "squad.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Squad {
    version: u32,
    pub(crate) pid: u32,
    pub(crate) supervisor: SocketAddr,
    pub(crate) observer: SocketAddr,
}

/// A launcher's entry, and a place for its guards' checkpoints. Dropping it removes both.
pub(crate) struct Registration {
    lock: File,
    directory: TempDir,
}

impl Registration {
    pub(crate) fn new() -> anyhow::Result<Self> {
        let home = runtime_directory()?;
        for (leftover, ..) in records(&home).filter(|&(_, _, live)| !live) {
            // Another launcher may be clearing up too.
            let _ = fs::remove_dir_all(leftover);
        }
        let register = || -> anyhow::Result<Self> {
            let directory = TempDir::with_prefix_in("squad-", &home)?;
            let lock = File::create(directory.path().join(RECORD))?;
            lock.lock()?;
            Ok(Self { lock, directory })
        };
        register().with_context(|| format!("cannot write in {}", home.display()))
    }

    /// Until then the record is empty, and nobody takes it for a squad or for a leftover.
    pub(crate) fn announce(&mut self, supervisor: SocketAddr, observer: SocketAddr) -> anyhow::Result<()> {
        let record =
            serde_json::to_vec(&Squad { version: 1, pid: std::process::id(), supervisor, observer })?;
        self.lock
            .write_all(&record)
            .with_context(|| format!("cannot write in {}", self.directory().display()))
    }

    pub(crate) fn directory(&self) -> &Path {
        self.directory.path()
    }
}

/// This user's squads, by process id.
pub(crate) fn running() -> anyhow::Result<Vec<Squad>> {
    let mut squads: Vec<Squad> =
        records(&runtime_directory()?).filter(|&(_, _, live)| live).map(|(_, squad, _)| squad).collect();
    squads.sort_by_key(|squad| squad.pid);
    Ok(squads)
}

/// Each record's directory, its contents, and whether its launcher lives.
fn records(home: &Path) -> impl Iterator<Item = (PathBuf, Squad, bool)> + use<> {
    fs::read_dir(home).into_iter().flatten().flatten().filter_map(|entry| {
        let file = File::open(entry.path().join(RECORD)).ok()?;
        let squad = serde_json::from_reader(std::io::BufReader::new(&file)).ok()?;
        Some((entry.path(), squad, matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))))
    })
}

fn runtime_directory() -> anyhow::Result<PathBuf> {
    let home = std::env::var_os("POSSE_RUNTIME_DIR").map_or_else(usual_directory, PathBuf::from);
    make_private(&home).with_context(|| {
        format!("cannot use {}; set POSSE_RUNTIME_DIR to another directory", home.display())
    })?;
    Ok(home)
}

#[cfg(unix)]
fn usual_directory() -> PathBuf {
    std::env::temp_dir().join(format!("posse-{}", rustix::process::geteuid().as_raw()))
}

#[cfg(not(unix))]
fn usual_directory() -> PathBuf {
    std::env::temp_dir().join("posse")
}

/// The temporary directory is shared, so somebody else may have made the path first.
#[cfg(unix)]
fn make_private(directory: &Path) -> anyhow::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    let owner = fs::symlink_metadata(directory)?.uid();
    anyhow::ensure!(owner == rustix::process::geteuid().as_raw(), "it belongs to another user");
    Ok(())
}

#[cfg(not(unix))]
fn make_private(directory: &Path) -> anyhow::Result<()> {
    Ok(fs::create_dir_all(directory)?)
}
