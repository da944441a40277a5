//! One guard: its mind, its senses, and what the squad knows of its body.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_agent_core::{Agent, Registries, Snapshot};
use posse_common::briefing::{Briefing, Kit};
use posse_common::geometry::{Point, Pose};
use posse_common::grid::{Access, Grid};
use posse_common::ids::{GuardId, Identity, Incarnation, Round, RunId, Tick};
use posse_common::message::Message;
use posse_common::observation::Observation;
use posse_common::reply::Action;
use posse_common::spec::{Invalid, Spec};
use posse_common::team::Alert;
use posse_scene::{Figure, GuardSetup, Setup};
use serde::{Deserialize, Serialize};

use super::senses::{SenseState, Senses};
use crate::handles::Guard;
use crate::input::{Condition, Percept, Recruit};

/// A squad's messages never leave it, so every squad can have the same run.
const RUN: RunId = RunId(1);

/// What a guard decided in the last tick. It takes effect at the start of the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Decision {
    pub(super) action: Action,
    pub(super) destination: Option<Point>,
    pub(super) waypoints: Vec<Point>,
    /// In cells per tick.
    pub(super) speed: f32,
    pub(super) alert: Alert,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct MemberState {
    pub(super) handle: Guard,
    pub(super) id: GuardId,
    pub(super) kit: Kit,
    true_sensors: Vec<Spec>,
    /// The guards that were there when this one joined.
    roster: Vec<GuardId>,
    pub(super) pose: Pose,
    pub(super) condition: Condition,
    pub(super) inventory: BTreeMap<String, u32>,
    pub(super) decision: Decision,
    /// What has been radioed to the guard since its last step.
    pub(super) mailbox: Vec<Arc<Message>>,
    /// What the game has told it since then.
    pub(super) percepts: Vec<Percept>,
    pub(super) last_detection: Option<Tick>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMember {
    state: MemberState,
    senses: SenseState,
    mind: Snapshot,
}

#[derive(Debug)]
pub(super) struct Member {
    pub(super) state: MemberState,
    pub(super) senses: Senses,
    pub(super) agent: Agent,
}

/// What every guard is briefed with.
#[derive(Debug)]
pub(super) struct Briefer {
    pub(super) setup: Setup,
    grid: Arc<Grid>,
    registries: Registries,
}

impl Briefer {
    pub(super) fn new(setup: Setup, registries: Registries) -> Self {
        let grid = if setup.is_map_unknown { Arc::new(setup.grid.blank()) } else { setup.grid.clone() };
        let briefer = Self { setup, grid, registries };
        briefer.prepare_tables();
        briefer
    }

    /// The first ticks would otherwise build the map's shared tables in the middle of play. Those of a motion model are made
    /// only by using it, so a guard who is then thrown away takes one step.
    fn prepare_tables(&self) {
        self.grid.prepare();
        let GuardSetup { id, pose, kit, true_sensors, .. } = self.setup.recruit.clone();
        if let Ok(mut member) = self.recruit(Guard(0), Recruit { id, pose, kit, true_sensors }, Vec::new()) {
            member.agent.step(Tick(1), &Observation::new(Round(1), pose), Vec::new());
        }
    }

    pub(super) fn recruit(
        &self,
        handle: Guard,
        recruit: Recruit,
        roster: Vec<GuardId>,
    ) -> Result<Member, Invalid> {
        let Recruit { id, pose, kit, true_sensors } = recruit;
        let senses = SenseState::new(self.setup.seed.stream(&format!("sensing/{id}")));
        let state = MemberState {
            handle,
            inventory: kit.abilities.items.iter().map(|item| (item.clone(), 1)).collect(),
            id,
            kit,
            true_sensors,
            roster,
            pose,
            condition: Condition::Awake,
            decision: Decision::default(),
            mailbox: Vec::new(),
            percepts: Vec::new(),
            last_detection: None,
        };
        self.build(state, senses)
    }

    pub(super) fn restore(&self, saved: SavedMember) -> Result<Member, Invalid> {
        let mut member = self.build(saved.state, saved.senses)?;
        member.agent.restore(saved.mind)?;
        Ok(member)
    }

    fn build(&self, state: MemberState, senses: SenseState) -> Result<Member, Invalid> {
        let Self { setup, grid, registries } = self;
        // Handles rise, so a guard who takes the name of an earlier one is a later incarnation.
        let identity =
            Identity { run: RUN, guard: state.id.clone(), incarnation: Incarnation(state.handle.0) };
        let mut briefing = Briefing::new(identity, grid.clone(), state.kit.clone());
        briefing.is_map_unknown = setup.is_map_unknown;
        briefing.targets = setup.targets.iter().map(|target| target.name.clone()).collect();
        briefing.priors = setup.targets.iter().map(|target| target.prior.clone()).collect();
        briefing.roster = state.roster.clone();
        briefing.seed = setup.seed.derive(&format!("guard/{}", state.id));
        briefing.radio_seed = setup.seed.derive("radio");
        let senses = Senses { sensors: registries.sensors.build_all(&state.true_sensors)?, state: senses };
        Ok(Member { agent: Agent::new(briefing, registries.clone())?, senses, state })
    }
}

impl Member {
    pub(super) fn is_awake(&self) -> bool {
        self.state.condition == Condition::Awake
    }

    pub(super) fn access(&self) -> Access {
        let mut abilities = self.state.kit.abilities.clone();
        abilities.items.extend(self.state.inventory.keys().cloned());
        Access::of_guard(&abilities)
    }

    pub(super) fn figure(&self) -> Figure {
        let has_legs = self.state.kit.body.has_legs();
        Figure {
            id: self.state.id.clone(),
            position: self.state.pose.position,
            is_standing: has_legs && self.is_awake(),
            is_fallen: has_legs && !self.is_awake(),
        }
    }

    pub(super) fn can_touch(&self, point: Point, grid: &Grid) -> bool {
        let position = self.state.pose.position;
        position.distance(point) <= self.state.kit.body.reach && grid.is_unobstructed(position, point)
    }

    pub(super) fn save(&self) -> SavedMember {
        SavedMember {
            state: self.state.clone(),
            senses: self.senses.state.clone(),
            mind: self.agent.snapshot(),
        }
    }
}
