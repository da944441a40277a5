//! Service discovery among one user's processes. Each world and each viewer has a record in the runtime directory while
//! it runs. No other user can write there, whereas any user can listen on a default port.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Context;
use posse_common::ids::RunId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::exit::BadInput;
use crate::lock_file::{self, LockFile};
use crate::net::Address;
use crate::runtime;
use crate::tls::TrustArgs;

/// The name of the lock file. The lock is separate from the record, since Windows forbids reading a locked file.
const LOCK: &str = "lock";

/// A record that a process publishes about itself in the registry.
pub trait Record: Serialize + DeserializeOwned {
    /// The stem of the record's file name, and the prefix of its directory's name.
    const NAME: &str;
}

/// The record of a running world, and of its launcher if it has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Squad {
    /// The process id of `posse up`, or of the world if it was started by hand.
    pub pid: u32,
    /// The process id of the world, which is the id in the log.
    pub world_pid: u32,
    /// The name of the scenario.
    pub scenario: String,
    /// The id of the world's run.
    pub run: RunId,
    /// The address at which guards join the world.
    pub world: SocketAddr,
    /// The address of the observer service, which serves the ground truth and the controls.
    pub observer: SocketAddr,
    /// The address of the launcher's supervisor service.
    pub supervisor: Option<SocketAddr>,
    /// Whether the world serves TLS.
    pub has_tls: bool,
    /// The path of the observer token's file.
    pub token_file: PathBuf,
}

impl Squad {
    /// Returns the `posse ctl` flag that selects this squad, followed by the scenario's name.
    pub fn label(&self) -> String {
        format!("--squad {} ({})", self.pid, self.scenario.escape_debug())
    }
}

impl Record for Squad {
    const NAME: &str = "squad";
}

/// The record of a running viewer's page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
    /// The URL that opens the page.
    pub link: String,
    /// The observer address of the world on the page. `None` if the viewer shows a recording or has not found a world
    /// yet.
    pub observer: Option<String>,
}

impl Record for Page {
    const NAME: &str = "page";
}

/// A process's directory in the registry. Dropping the registration removes the directory.
#[derive(Debug)]
pub struct Registration {
    _lock: LockFile,
    directory: TempDir,
}

impl Registration {
    /// Creates a registration, which other processes do not see until [`Self::announce`]. Also removes the directories
    /// of killed processes.
    pub fn new<R: Record>() -> anyhow::Result<Self> {
        let runtime_dir = runtime::directory()?;
        for directory in directories::<R>(&runtime_dir) {
            let lock = directory.join(LOCK);
            if lock.exists() && !lock_file::is_held(&lock) {
                let _another_may_be_clearing_up = fs::remove_dir_all(directory);
            }
        }
        let register = || {
            let directory = runtime::private_subdirectory(&runtime_dir, &format!("{}-", R::NAME))?;
            anyhow::Ok(Self { _lock: LockFile::create(directory.path(), LOCK)?, directory })
        };
        register().with_context(|| format!("cannot write in {}", runtime_dir.display()))
    }

    /// Creates a registration and announces `record` in it.
    pub fn of<R: Record>(record: &R) -> anyhow::Result<Self> {
        let registration = Self::new::<R>()?;
        registration.announce(record)?;
        Ok(registration)
    }

    /// Publishes `record`, so that other processes can find this one.
    pub fn announce<R: Record>(&self, record: &R) -> anyhow::Result<()> {
        let file = record_file::<R>(self.directory());
        // Write and rename, since another process may be reading the previous record.
        let temporary = file.with_extension("draft");
        fs::write(&temporary, serde_json::to_vec(record)?)
            .and_then(|()| fs::rename(&temporary, &file))
            .with_context(|| format!("cannot write {}", file.display()))
    }

    /// Removes the record. Call this before the process stops listening, so that no client is sent to a released port.
    pub fn withdraw<R: Record>(&self) {
        let _it_goes_with_the_directory = fs::remove_file(record_file::<R>(self.directory()));
    }

    /// Returns the private directory, which may hold other files that last as long as the process.
    pub fn directory(&self) -> &Path {
        self.directory.path()
    }
}

/// Returns the records of this user's running processes.
pub fn running<R: Record>() -> anyhow::Result<Vec<R>> {
    let mut records = Vec::new();
    for directory in directories::<R>(&runtime::directory()?) {
        if lock_file::is_held(&directory.join(LOCK))
            && let Ok(json) = fs::read(record_file::<R>(&directory))
            && let Ok(record) = serde_json::from_slice(&json)
        {
            records.push(record);
        }
    }
    Ok(records)
}

fn directories<R: Record>(runtime_dir: &Path) -> impl Iterator<Item = PathBuf> + use<R> {
    lock_file::list(runtime_dir, &format!("{}-", R::NAME)).into_iter().map(|(_, directory)| directory)
}

fn record_file<R: Record>(directory: &Path) -> PathBuf {
    directory.join(format!("{}.json", R::NAME))
}

/// Locates one of a world's listeners, from a flag or else from the registry.
#[derive(Debug)]
pub struct WorldFinder<const PORT: u16> {
    given: Option<Address<PORT>>,
    /// The flag that gives the address, for error messages.
    flag: &'static str,
    listener: fn(&Squad) -> SocketAddr,
    has_tls: bool,
    /// The first address found. The finder keeps to this address, so that it never switches to another squad on the
    /// machine.
    found: OnceLock<SocketAddr>,
}

impl<const PORT: u16> WorldFinder<PORT> {
    /// Creates a finder. `listener` picks the address from a world's record.
    pub fn new(
        given: Option<Address<PORT>>,
        flag: &'static str,
        listener: fn(&Squad) -> SocketAddr,
        trust: &TrustArgs,
    ) -> Self {
        Self { given, flag, listener, has_tls: trust.is_on(), found: OnceLock::new() }
    }

    /// Returns a message that explains why no world was found.
    pub fn describe_absence(&self) -> String {
        match self.found.get() {
            Some(found) => {
                format!("the world at {found} has ended, and only one at that address takes its place")
            }
            None => format!("you have no world running here; for any other, pass {}", self.flag),
        }
    }

    /// Returns the address to call, or `None` while this user has no such world. Call this before every connection.
    pub fn locate(&self) -> anyhow::Result<Option<Address<PORT>>> {
        if self.given.is_some() {
            return Ok(self.given.clone());
        }
        let mut squads = running::<Squad>()?;
        if let Some(&found) = self.found.get() {
            squads.retain(|squad| (self.listener)(squad) == found);
        }
        squads.sort_by_key(self.listener);
        match &squads[..] {
            [] => Ok(None),
            [only] if only.has_tls && !self.has_tls => {
                Err(BadInput::error("your world serves TLS; pass --tls-ca"))
            }
            [only] => {
                let address = *self.found.get_or_init(|| (self.listener)(only));
                Ok(Some(address.into()))
            }
            _ => {
                let choice = |squad: &Squad| {
                    format!("{} {} ({})", self.flag, (self.listener)(squad), squad.scenario.escape_debug())
                };
                let choices: Vec<String> = squads.iter().map(choice).collect();
                Err(BadInput::error(format!(
                    "several worlds are running; choose with {}",
                    choices.join(" or ")
                )))
            }
        }
    }
}
