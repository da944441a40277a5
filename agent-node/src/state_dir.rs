//! Locks the checkpoint directory. Checkpoints are named after guards, so two squads in one directory would overwrite
//! each other's files.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use posse_common::ids::RunId;
use posse_runtime::exit::BadInput;
use posse_runtime::lock_file::{self, LockFile};
use posse_runtime::secret::random_token;

/// The prefix of a lock file's name. The owner and a random suffix follow.
const PREFIX: &str = ".posse-lock-";
const LAUNCHER: &str = "launcher";

/// A lock that marks a state directory as in use until the lock is dropped.
#[derive(Debug)]
pub struct StateDirLock {
    directory: PathBuf,
    name: String,
    _file: LockFile,
}

impl StateDirLock {
    /// Locks `directory` for `posse up`. Fails if any other process holds a lock there.
    pub fn for_launcher(directory: &Path) -> anyhow::Result<Self> {
        prepare(directory)?;
        let lock = Self::take(directory, LAUNCHER)?;
        lock.check_no_other(|_| true)?;
        Ok(lock)
    }

    /// Locks `directory` for a guard, which shares the directory with the other guards of `run`.
    pub(crate) fn for_run(directory: &Path, run: RunId) -> anyhow::Result<Self> {
        Self::take(directory, &owner(run))
    }

    pub(crate) fn check_no_other_run(&self, run: RunId) -> anyhow::Result<()> {
        self.check_no_other(|name| !name.starts_with(LAUNCHER) && !name.starts_with(&owner(run)))
    }

    fn take(directory: &Path, owner: &str) -> anyhow::Result<Self> {
        let name = format!("{owner}-{}", &random_token()?[..16]);
        let file = LockFile::create(directory, &format!("{PREFIX}{name}"))
            .map_err(|error| unusable(directory, error))?;
        Ok(Self { directory: directory.to_owned(), name, _file: file })
    }

    /// Fails if another process holds a lock whose name satisfies `conflicts`. Also removes the locks of killed
    /// processes.
    fn check_no_other(&self, conflicts: impl Fn(&str) -> bool) -> anyhow::Result<()> {
        for (name, file) in lock_file::list(&self.directory, PREFIX) {
            if !lock_file::is_held(&file) {
                let _another_may_be_clearing_up = std::fs::remove_file(file);
            } else if name != self.name && conflicts(&name) {
                return Err(unusable(
                    &self.directory,
                    "another squad is using it; choose another --state-dir",
                ));
            }
        }
        Ok(())
    }
}

impl Drop for StateDirLock {
    fn drop(&mut self) {
        let _the_next_squad_clears_up =
            std::fs::remove_file(self.directory.join(format!("{PREFIX}{}", self.name)));
    }
}

/// Creates the state directory if it is missing.
pub(crate) fn prepare(directory: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(directory).map_err(|error| unusable(directory, error))
}

fn owner(RunId(run): RunId) -> String {
    format!("{run:016x}")
}

fn unusable(directory: &Path, cause: impl Display) -> anyhow::Error {
    BadInput::in_file(directory, format!("cannot keep checkpoints there: {cause}"))
}
