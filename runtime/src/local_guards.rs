//! A registry of the loopback ports of one user's guards in one run. Guards on one machine use the registry to discover
//! one another, and to avoid calling a dead guard's port, which any process may have taken since.
//!
//! Each incarnation has a lock file in the runtime directory, called `guard-RUN-PORT-INCARNATION-NAME`. The file stays
//! after the guard exits, until no guard of that run is left.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use posse_common::ids::{Identity, RunId};

use crate::lock_file::{self, LockFile};
use crate::runtime;

const PREFIX: &str = "guard-";

/// The registry entries of one run's guards on this machine.
#[derive(Clone, Debug)]
pub struct LocalGuards {
    runtime_dir: PathBuf,
    prefix: String,
}

impl LocalGuards {
    /// Opens the entries of a run. Fails if there is no runtime directory, as in a read-only container.
    pub fn of(RunId(run): RunId) -> anyhow::Result<Self> {
        Ok(Self { runtime_dir: runtime::directory()?, prefix: format!("{PREFIX}{run:016x}-") })
    }

    /// Registers a guard that listens on `port` of 127.0.0.1.
    pub fn register(&self, identity: &Identity, port: u16) -> std::io::Result<LockFile> {
        LockFile::create(&self.runtime_dir, &self.file_name(identity, port))
    }

    /// Returns the sorted addresses of the guards that are running.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let mut addresses = Vec::new();
        for (rest, file) in lock_file::list(&self.runtime_dir, &self.prefix) {
            if lock_file::is_held(&file)
                && let Some(Ok(port)) = rest.split('-').next().map(str::parse::<u16>)
            {
                addresses.push(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
            }
        }
        addresses.sort();
        addresses
    }

    /// Whether the incarnation `identity` was registered and has since ended.
    pub fn has_ended(&self, identity: &Identity, port: u16) -> bool {
        let file = self.runtime_dir.join(self.file_name(identity, port));
        file.exists() && !lock_file::is_held(&file)
    }

    /// Whether a guard has listened on `port` and no guard does now.
    pub fn is_abandoned(&self, port: u16) -> bool {
        let entries = lock_file::list(&self.runtime_dir, &format!("{}{port}-", self.prefix));
        !entries.is_empty() && !entries.iter().any(|(_, file)| lock_file::is_held(file))
    }

    /// Returns the lock file's name. The guard's name is in hexadecimal, since it may contain a slash.
    fn file_name(&self, Identity { guard, incarnation, .. }: &Identity, port: u16) -> String {
        let name: String = guard.as_str().bytes().map(|byte| format!("{byte:02x}")).collect();
        format!("{}{port}-{}-{name}", self.prefix, incarnation.0)
    }
}

/// Removes the entries of every run that has no guard left.
pub fn remove_ended_runs() {
    let Ok(runtime_dir) = runtime::directory() else { return };
    let mut runs = BTreeMap::<String, Vec<PathBuf>>::new();
    for (rest, file) in lock_file::list(&runtime_dir, PREFIX) {
        let is_run = |run: &&str| run.len() == 16 && u64::from_str_radix(run, 16).is_ok();
        if let Some(run) = rest.split('-').next().filter(is_run) {
            runs.entry(run.to_owned()).or_default().push(file);
        }
    }
    for files in runs.into_values() {
        if files.iter().any(|file| lock_file::is_held(file)) {
            continue;
        }
        for file in files {
            let _another_may_be_clearing_up = std::fs::remove_file(file);
        }
    }
}
