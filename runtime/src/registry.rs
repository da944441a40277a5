//! How one user's processes find one another: each world and each page has a record in the runtime directory for as
//! long as it runs. Nobody else can write there, whereas anybody can listen on a usual port.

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

/// Apart from the record, since Windows lets nobody read a file that is locked.
const LOCK: &str = "lock";

/// What a process says of itself.
pub trait Record: Serialize + DeserializeOwned {
    /// The name of its file, and the start of its directory's.
    const NAME: &str;
}

/// A world, with its launcher if it has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Squad {
    /// That of `posse up`, or of a world that was started by hand.
    pub pid: u32,
    /// The world's own, which is the one in the log.
    pub world_pid: u32,
    /// The name of what it plays.
    pub scenario: String,
    /// The world's run.
    pub run: RunId,
    /// Where guards join.
    pub world: SocketAddr,
    /// Where the truth and the controls are.
    pub observer: SocketAddr,
    /// Where the launcher takes orders.
    pub supervisor: Option<SocketAddr>,
    /// Whether the world serves TLS.
    pub has_tls: bool,
    /// Where the observer token is.
    pub token_file: PathBuf,
}

impl Squad {
    /// How `posse ctl` is told that this one is meant, and what a person would know it by.
    pub fn label(&self) -> String {
        format!("--squad {} ({})", self.pid, self.scenario.escape_debug())
    }
}

impl Record for Squad {
    const NAME: &str = "squad";
}

/// A viewer's page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
    /// What opens it.
    pub link: String,
    /// The world that it shows, unless it shows a recording or has yet to find one.
    pub observer: Option<String>,
}

impl Record for Page {
    const NAME: &str = "page";
}

/// A process's own directory. Dropping it removes that.
#[derive(Debug)]
pub struct Registration {
    _lock: LockFile,
    directory: TempDir,
}

impl Registration {
    /// Nobody sees it until it is announced. What killed processes have left is cleared away.
    pub fn new<R: Record>() -> anyhow::Result<Self> {
        let home = runtime::directory()?;
        for directory in directories::<R>(&home) {
            let lock = directory.join(LOCK);
            if lock.exists() && !lock_file::is_held(&lock) {
                let _another_may_be_clearing_up = fs::remove_dir_all(directory);
            }
        }
        let register = || {
            let directory = runtime::private_subdirectory(&home, &format!("{}-", R::NAME))?;
            anyhow::Ok(Self { _lock: LockFile::create(directory.path(), LOCK)?, directory })
        };
        register().with_context(|| format!("cannot write in {}", home.display()))
    }

    /// Registers and announces at once.
    pub fn of<R: Record>(record: &R) -> anyhow::Result<Self> {
        let registration = Self::new::<R>()?;
        registration.announce(record)?;
        Ok(registration)
    }

    /// Lets others find the process.
    pub fn announce<R: Record>(&self, record: &R) -> anyhow::Result<()> {
        let file = record_file::<R>(self.directory());
        // In one step, since it may replace one that somebody is reading.
        let draft = file.with_extension("draft");
        fs::write(&draft, serde_json::to_vec(record)?)
            .and_then(|()| fs::rename(&draft, &file))
            .with_context(|| format!("cannot write {}", file.display()))
    }

    /// Comes before the process stops listening, so that nobody is sent to a port that has been given up.
    pub fn withdraw<R: Record>(&self) {
        let _it_goes_with_the_directory = fs::remove_file(record_file::<R>(self.directory()));
    }

    /// A private place for whatever else lasts as long as the process.
    pub fn directory(&self) -> &Path {
        self.directory.path()
    }
}

/// The records of this user's processes that are running.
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

fn directories<R: Record>(home: &Path) -> impl Iterator<Item = PathBuf> + use<R> {
    lock_file::list(home, &format!("{}-", R::NAME)).into_iter().map(|(_, directory)| directory)
}

fn record_file<R: Record>(directory: &Path) -> PathBuf {
    directory.join(format!("{}.json", R::NAME))
}

/// One of a world's listeners, for a process that may or may not have been told where that is.
#[derive(Debug)]
pub struct WorldFinder<const PORT: u16> {
    given: Option<Address<PORT>>,
    /// The flag that would have given it.
    flag: &'static str,
    listener: fn(&Squad) -> SocketAddr,
    has_tls: bool,
    /// It keeps to the first address that it finds, and so does not stray into a squad that runs beside its own.
    found: OnceLock<SocketAddr>,
}

impl<const PORT: u16> WorldFinder<PORT> {
    /// `listener` picks the address from a world's record.
    pub fn new(
        given: Option<Address<PORT>>,
        flag: &'static str,
        listener: fn(&Squad) -> SocketAddr,
        trust: &TrustArgs,
    ) -> Self {
        Self { given, flag, listener, has_tls: trust.is_on(), found: OnceLock::new() }
    }

    /// Why there is nowhere to call.
    pub fn describe_absence(&self) -> String {
        match self.found.get() {
            Some(found) => {
                format!("the world at {found} has ended, and only one at that address takes its place")
            }
            None => format!("you have no world running here; for any other, pass {}", self.flag),
        }
    }

    /// Where to call now, or `None` while this user has no such world. Ask before every connection.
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
