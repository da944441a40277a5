//! The loopback ports of one user's guards in one run. Guards on one machine meet through these, and do not call the
//! port of one who has died, which anybody could have taken since.
//!
//! Each incarnation has a lock file in the runtime directory, called `guard-RUN-PORT-INCARNATION-NAME`. It outlives
//! him, until no guard of his run is left.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use posse_common::ids::{Identity, RunId};

use crate::lock_file::{self, LockFile};
use crate::runtime;

const PREFIX: &str = "guard-";

/// The entries of one run.
#[derive(Clone, Debug)]
pub struct LocalGuards {
    home: PathBuf,
    prefix: String,
}

impl LocalGuards {
    /// It fails where there is no runtime directory, as in a container that is read-only.
    pub fn of(RunId(run): RunId) -> anyhow::Result<Self> {
        Ok(Self { home: runtime::directory()?, prefix: format!("{PREFIX}{run:016x}-") })
    }

    /// Enters a guard who can be reached at `port` of 127.0.0.1.
    pub fn enter(&self, identity: &Identity, port: u16) -> std::io::Result<LockFile> {
        LockFile::create(&self.home, &self.file_name(identity, port))
    }

    /// Where the living ones listen.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let mut addresses = Vec::new();
        for (rest, file) in lock_file::list(&self.home, &self.prefix) {
            if lock_file::is_held(&file)
                && let Some(Ok(port)) = rest.split('-').next().map(str::parse::<u16>)
            {
                addresses.push(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
            }
        }
        addresses.sort();
        addresses
    }

    /// Whether this incarnation was entered, and has ended.
    pub fn has_ended(&self, identity: &Identity, port: u16) -> bool {
        let file = self.home.join(self.file_name(identity, port));
        file.exists() && !lock_file::is_held(&file)
    }

    /// Whether guards have listened at `port`, and none does now.
    pub fn is_abandoned(&self, port: u16) -> bool {
        let entries = lock_file::list(&self.home, &format!("{}{port}-", self.prefix));
        !entries.is_empty() && !entries.iter().any(|(_, file)| lock_file::is_held(file))
    }

    /// In hexadecimal, since a name may hold a slash.
    fn file_name(&self, Identity { guard, incarnation, .. }: &Identity, port: u16) -> String {
        let name: String = guard.as_str().bytes().map(|byte| format!("{byte:02x}")).collect();
        format!("{}{port}-{}-{name}", self.prefix, incarnation.0)
    }
}

/// Removes the entries of every run that has no guard left.
pub fn forget_ended_runs() {
    let Ok(home) = runtime::directory() else { return };
    let mut runs = BTreeMap::<String, Vec<PathBuf>>::new();
    for (rest, file) in lock_file::list(&home, PREFIX) {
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
