//! Selects the squad that a `posse ctl` command applies to. An ambiguous selection is an error.

use anyhow::bail;
use posse_runtime::exit::BadInput;
use posse_runtime::net::{Address, OBSERVER_PORT};
use posse_runtime::registry::{self, Squad};

const VARIABLE: &str = "POSSE_OBSERVER";

#[derive(Debug, clap::Args)]
pub(super) struct SquadSelector {
    /// The process id of the `posse up` or `posse world` that is meant, if several are running
    #[arg(long, value_name = "PID", global = true)]
    squad: Option<u32>,
    /// The observer service of the world that is meant, which may be on another host
    #[arg(long, value_name = "HOST[:PORT]", env = VARIABLE, global = true)]
    observer: Option<Address<OBSERVER_PORT>>,
}

impl SquadSelector {
    /// Returns the observer address if that alone was given. The world there need not belong to this user.
    pub(super) fn address(&self) -> Option<&Address<OBSERVER_PORT>> {
        if self.squad.is_none() { self.observer.as_ref() } else { None }
    }

    pub(super) fn names_a_squad(&self) -> bool {
        self.squad.is_some() || self.observer.is_some()
    }

    /// Returns this user's squads that match the flags, sorted by process id. Fails if there are none.
    pub(super) async fn candidates(&self) -> anyhow::Result<Vec<Squad>> {
        let mut squads = registry::running::<Squad>()?;
        squads.sort_by_key(|squad| squad.pid);
        if let Some(pid) = self.squad {
            squads.retain(|squad| [squad.pid, squad.world_pid].contains(&pid));
            if squads.is_empty() {
                return Err(BadInput::error(format!(
                    "process {pid} is not a running `posse up` or `posse world`"
                )));
            }
        }
        if let Some(observer) = &self.observer
            && !self.is_overruled(observer)
        {
            let sockets = observer.resolve().await.unwrap_or_default();
            squads.retain(|squad| sockets.contains(&squad.observer));
            if squads.is_empty() {
                return Err(BadInput::error(match self.squad {
                    Some(pid) => format!("--squad {pid} and --observer {observer} are not the same squad"),
                    None => format!(
                        "the world at {observer} is not that of a `posse up` of yours on this machine; under Docker, \
                         use `docker compose kill` and `start` for processes"
                    ),
                }));
            }
        }
        if squads.is_empty() {
            bail!(
                "no `posse up` is running; under Docker, use `docker compose kill` and `start` for processes, \
                 and `docker compose exec viewer posse ctl` for the rest; for a world elsewhere, pass --observer HOST"
            );
        }
        Ok(squads)
    }

    /// Returns the squad that matches the flags. Fails unless there is exactly one.
    pub(super) async fn only(&self) -> anyhow::Result<Squad> {
        match <[Squad; 1]>::try_from(self.candidates().await?) {
            Ok([squad]) => Ok(squad),
            Err(several) => {
                let flags: Vec<String> = several.iter().map(Squad::label).collect();
                Err(BadInput::error(format!(
                    "several squads are running; choose with {}",
                    flags.join(" or ")
                )))
            }
        }
    }

    /// Whether `observer` came from the environment variable while `--squad` was given. The flag takes precedence.
    fn is_overruled(&self, observer: &Address<OBSERVER_PORT>) -> bool {
        self.squad.is_some()
            && std::env::var(VARIABLE).is_ok_and(|value| value.parse().as_ref() == Ok(observer))
    }
}
