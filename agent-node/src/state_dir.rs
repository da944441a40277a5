//! The directory for checkpoints. They go by guards' names, so two squads in one would overwrite each other's.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use posse_common::ids::RunId;
use posse_runtime::exit::BadInput;
use posse_runtime::lock_file::{self, LockFile};
use posse_runtime::secret::random_token;

/// A lock file's name goes on with its owner, and then with something random.
const PREFIX: &str = ".posse-lock-";
const LAUNCHER: &str = "launcher";

/// Tells other squads that the directory is in use, until it is dropped.
#[derive(Debug)]
pub struct StateDirLock {
    directory: PathBuf,
    name: String,
    _file: LockFile,
}

impl StateDirLock {
    /// For `posse up`, which shares the directory with nobody who is there before it.
    pub fn for_launcher(directory: &Path) -> anyhow::Result<Self> {
        prepare(directory)?;
        let lock = Self::take(directory, LAUNCHER)?;
        lock.check_no_other(|_| true)?;
        Ok(lock)
    }

    /// For a guard, who shares it with the others of his run.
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

    /// Also clears away the locks of processes that were killed.
    fn check_no_other(&self, is_rival: impl Fn(&str) -> bool) -> anyhow::Result<()> {
        for (name, file) in lock_file::list(&self.directory, PREFIX) {
            if !lock_file::is_held(&file) {
                let _another_may_be_clearing_up = std::fs::remove_file(file);
            } else if name != self.name && is_rival(&name) {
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

/// Makes the directory, or says why it cannot.
pub(crate) fn prepare(directory: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(directory).map_err(|error| unusable(directory, error))
}

fn owner(RunId(run): RunId) -> String {
    format!("{run:016x}")
}

fn unusable(directory: &Path, cause: impl Display) -> anyhow::Error {
    BadInput::in_file(directory, format!("cannot keep checkpoints there: {cause}"))
}
