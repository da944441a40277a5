//! The `revive` layer: wakes the knocked-out peers that the guard notices, or else walks to where a peer fell silent.

use posse_common::ability::Ability;
use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::layer::Effector;
use posse_common::limits::MAX_GUARDS;
use posse_common::random::Stream;
use posse_common::reply::Deed;
use posse_common::spec::{Invalid, parse_params};
use posse_common::team::Intent;
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::LOOKING_DISTANCE;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Revive {
    /// The ticks that the guard spends beside a knocked-out peer before it tries to wake the peer.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    takes: u64,
    #[serde(skip)]
    state: ReviveState,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct ReviveState {
    /// The peer that the guard is helping, and where it lies.
    patient: Option<(GuardId, Point)>,
    /// The ticks spent beside the patient.
    knelt: u64,
    /// The peers that did not wake, and where they lie. A peer that is later found elsewhere is tried again.
    beyond_help: Vec<(GuardId, Point)>,
}

impl Default for Revive {
    fn default() -> Self {
        Self { takes: 10, state: ReviveState::default() }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("revive", |params, _| Ok(Box::new(parse_params::<Revive>(params)?)))
        .describe::<Revive>("Wakes a fallen comrade");
}

impl ReviveState {
    /// Drops the patient if it is no longer lying where it was, or if the attempt to wake it has failed.
    fn update_patient(&mut self, situation: &Situation<'_>, takes: u64) {
        let Some(patient) = self.patient.take() else { return };
        let still_lies = situation.fallen.contains(&patient);
        if still_lies && self.knelt > takes {
            self.beyond_help.retain(|(guard, _)| *guard != patient.0);
            self.beyond_help.truncate(MAX_GUARDS - 1);
            self.beyond_help.insert(0, patient);
        } else if still_lies || !situation.can_touch(patient.1) {
            self.patient = Some(patient);
        }
    }
}

impl Layer for Revive {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Hands]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let state = &mut self.state;
        state.update_patient(situation, self.takes);
        let is_left_to_a_peer = |place: Point| {
            situation.is_left_to_a_peer(place, Intent::Search, situation.cells(LOOKING_DISTANCE))
        };
        state.patient.take_if(|(_, place)| is_left_to_a_peer(*place) || !situation.may_go_to(*place));
        if state.patient.is_none() {
            let needs_help = |fallen: &&(GuardId, Point)| {
                !state.beyond_help.contains(fallen)
                    && situation.may_go_to(fallen.1)
                    && !is_left_to_a_peer(fallen.1)
            };
            state.patient = situation.fallen.iter().find(needs_help).cloned();
            state.knelt = 0;
        }
        if !free.contains(&Effector::Legs) {
            return Proposal::new("no time for the fallen");
        }
        let proposal = match (&state.patient, situation.errand) {
            (None, None) => return Proposal::new("nobody needs help"),
            (None, Some(place)) => return Proposal::new("looking for a silent comrade").walk_to(place),
            (Some((_, place)), _) if !situation.can_touch(*place) => {
                Proposal::new("going to a fallen comrade").walk_to(*place)
            }
            (Some((guard, _)), _) => {
                state.knelt += 1;
                let kneeling = Proposal::new("reviving a comrade").walk_to(situation.pose.position);
                if state.knelt >= self.takes { kneeling.doing(Deed::Revive(guard.clone())) } else { kneeling }
            }
        };
        proposal.claiming(Intent::Search)
    }

    fn on_suppressed(&mut self) {
        self.state.knelt = 0;
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    fn needs(&self) -> &[Ability] {
        &[Ability::Revive]
    }

    fn answers_silence(&self) -> bool {
        true
    }

    fn has_patient(&self) -> bool {
        self.state.patient.is_some()
    }

    saves_its_state!();
}
