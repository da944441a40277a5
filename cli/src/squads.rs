//! How `posse ctl` finds a running `posse up`: each launcher keeps a locked record in a private directory.
//! The system drops a lock when its process dies, so a record without one is a leftover.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use posse_shell::runtime;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

const RECORD: &str = "squad.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Squad {
    version: u32,
    pub(crate) pid: u32,
    pub(crate) supervisor: SocketAddr,
    pub(crate) observer: SocketAddr,
    pub(crate) token_file: PathBuf,
}

/// A launcher's entry, and a place for its guards' checkpoints. Dropping it removes both.
pub(crate) struct Registration {
    lock: File,
    directory: TempDir,
}

impl Registration {
    pub(crate) fn new() -> anyhow::Result<Self> {
        let home = runtime::directory()?;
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
    pub(crate) fn announce(
        &mut self,
        supervisor: SocketAddr,
        observer: SocketAddr,
        token_file: &Path,
    ) -> anyhow::Result<()> {
        let token_file = token_file.to_owned();
        let record = serde_json::to_vec(&Squad {
            version: 1,
            pid: std::process::id(),
            supervisor,
            observer,
            token_file,
        })?;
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
        records(&runtime::directory()?).filter(|&(_, _, live)| live).map(|(_, squad, _)| squad).collect();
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
