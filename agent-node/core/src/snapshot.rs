//! Saving a guard and bringing him back.

use posse_common::ids::{Identity, Round, Tick};
use posse_common::message::SendReason;
use posse_common::reply::Counters;
use posse_common::settings::Fusion;
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};

use crate::agent::{Agent, Memory, assumed_motions, model};
use crate::behavior::{SavedLayer, Stack};
use crate::radio::Radio;

/// All of a guard's state, generators included. It needs a self-describing format, such as CBOR or JSON.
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
pub struct Snapshot {
    version: u32,
    identity: Identity,
    grid_revision: u64,
    layers: Vec<SavedLayer>,
    memory: Memory,
}

impl Snapshot {
    const VERSION: u32 = 1;

    /// The last tick that he lived through.
    pub fn tick(&self) -> Tick {
        self.memory.tick
    }

    /// The round that his beliefs are about.
    pub fn round(&self) -> Round {
        self.memory.round
    }
}

impl Agent {
    /// His state between two steps.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            version: Snapshot::VERSION,
            identity: self.briefing.identity.clone(),
            grid_revision: self.briefing.grid.revision(),
            layers: self.stack.save(),
            memory: self.memory.clone(),
        }
    }

    /// Takes on the state in `snapshot`, or changes nothing if it is another guard's, run's or map's.
    ///
    /// In the same incarnation he carries on exactly as he would have. In a later one he is a guard who
    /// was down: his next step ages what he knew to the present, and radios it.
    pub fn restore(&mut self, snapshot: Snapshot) -> Result<(), Invalid> {
        self.check_fits(&snapshot)?;
        let briefing = &self.briefing;
        self.stack = Stack::load(snapshot.layers, &self.registries.layers, &briefing.grid)?;
        self.memory = snapshot.memory;
        self.grid = briefing.grid.with_changes(&self.memory.changed_cells);
        if snapshot.identity != briefing.identity {
            self.memory.radio = Radio::new(briefing);
            self.memory.counters = Counters::default();
            self.memory.beliefs.iter_mut().for_each(|belief| belief.prompt(SendReason::Rejoined));
            self.memory.expect_catch_up(briefing.kit.settings.belief.fusion == Fusion::Evidence);
        }
        Ok(())
    }

    fn check_fits(&self, snapshot: &Snapshot) -> Result<(), Invalid> {
        let (saved, mine) = (&snapshot.identity, &self.briefing.identity);
        let problem = if snapshot.version != Snapshot::VERSION {
            format!("it has version {}, and this build reads version {}", snapshot.version, Snapshot::VERSION)
        } else if saved.guard != mine.guard {
            format!("it belongs to {}", saved.guard)
        } else if saved.run != mine.run {
            "it is from another run".to_owned()
        } else if snapshot.grid_revision != self.briefing.grid.revision() {
            "it is for another map".to_owned()
        } else if !self.could_have_held(&snapshot.memory) {
            "its beliefs or its path do not fit this map and kit".to_owned()
        } else {
            return Ok(());
        };
        Err(Invalid::new(problem))
    }

    fn could_have_held(&self, memory: &Memory) -> bool {
        let grid = self.briefing.grid.with_changes(&memory.changed_cells);
        let model = model(&self.briefing, &grid, &self.sensors);
        [0, self.briefing.targets.len()].contains(&memory.beliefs.len())
            && memory.legs.navigator.is_sound_on(&grid)
            && (memory.beliefs.iter().zip(assumed_motions(&self.briefing)))
                .all(|(belief, (target, motion))| belief.is_sound(model, target, motion, memory.tick))
    }
}
