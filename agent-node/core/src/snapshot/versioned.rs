//! The snapshot, which is written in the latest version of its format and read in any.

use posse_common::ids::{Identity, Round, Tick};
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};

use super::{stored, v1};

const VERSION: u32 = 2;

/// All of a guard's state, random number generators included. It needs a self-describing format, such as CBOR or JSON.
///
/// ```
/// # use posse_agent_core::prelude::*;
/// # let identity = Identity { run: RunId(1), guard: "ada".parse()?, incarnation: Incarnation(1) };
/// # let briefing = Briefing::new(identity, std::sync::Arc::new("........".parse()?), Kit::default());
/// # let mut agent = Agent::new(briefing.clone(), Registries::default())?;
/// # let observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
/// agent.step(Tick(1), &observation, Vec::new());
/// let file = serde_json::to_string(&agent.snapshot())?;
///
/// let mut loaded = Agent::new(briefing, Registries::default())?;
/// loaded.restore(serde_json::from_str(&file)?)?;
/// assert_eq!(loaded.belief(TargetId(0)), agent.belief(TargetId(0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "AnyVersion")]
pub struct Snapshot {
    version: u32,
    identity: Identity,
    grid_revision: u64,
    /// Each version has a key of its own, so a reader skips one that is too new and can then say so.
    #[serde(rename = "v2")]
    state: stored::Agent,
}

#[derive(Deserialize)]
struct AnyVersion {
    version: u32,
    identity: Identity,
    grid_revision: u64,
    v2: Option<stored::Agent>,
    layers: Option<Vec<v1::Layer>>,
    memory: Option<v1::Memory>,
}

impl TryFrom<AnyVersion> for Snapshot {
    type Error = Invalid;

    fn try_from(read: AnyVersion) -> Result<Self, Invalid> {
        let state = match read.version {
            1 => read.layers.zip(read.memory).map(|(layers, memory)| v1::migrate(layers, memory)),
            VERSION => read.v2,
            other => {
                return Err(Invalid::new(format!(
                    "the snapshot has version {other}, and this build reads 1 to {VERSION}"
                )));
            }
        };
        let state = state.ok_or_else(|| Invalid::new("the snapshot has no state"))?;
        Ok(Self::new(read.identity, read.grid_revision, state))
    }
}

impl Snapshot {
    pub(crate) fn new(identity: Identity, grid_revision: u64, state: stored::Agent) -> Self {
        Self { version: VERSION, identity, grid_revision, state }
    }

    /// The last tick that the guard played.
    pub fn tick(&self) -> Tick {
        self.state.tick
    }

    /// The round that the guard's beliefs are about.
    pub fn round(&self) -> Round {
        self.state.round
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The state, if it is this guard's, from this run and for this map.
    pub(crate) fn into_state_for(
        self,
        identity: &Identity,
        grid_revision: u64,
    ) -> Result<stored::Agent, Invalid> {
        if self.identity.guard != identity.guard {
            Err(Invalid::new(format!("it belongs to {}", self.identity.guard)))
        } else if self.identity.run != identity.run {
            Err(Invalid::new("it is from another run"))
        } else if self.grid_revision != grid_revision {
            Err(Invalid::new("it is for another map"))
        } else {
            Ok(self.state)
        }
    }
}
