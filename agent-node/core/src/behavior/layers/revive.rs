//! Goes to where a comrade fell silent, and wakes any whom he finds on the ground.

use posse_common::ability::Ability;
use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::layer::Effector;
use posse_common::limits::MAX_GUARDS;
use posse_common::random::Stream;
use posse_common::reply::Deed;
use posse_common::spec::{Invalid, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Revive {
    /// The ticks that he kneels by a comrade before he knows whether it has worked.
    #[schemars(range(min = 1, max = 1_000_000))]
    takes: u64,
    #[serde(skip)]
    state: ReviveState,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct ReviveState {
    patient: Option<(GuardId, Point)>,
    knelt: u64,
    /// Those who did not wake, and where they lie. One who falls somewhere else is a new case.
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
    /// Lets go of a patient who has got up, or who has not after all that could be done.
    fn review(&mut self, situation: &Situation<'_>, takes: u64) {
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
        &[Effector::Legs, Effector::Hands, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        if !free.contains(&Effector::Legs) {
            return Proposal::new("no time for the fallen");
        }
        let care = &mut self.state;
        care.review(situation, self.takes);
        let is_new_case = care.patient.is_none();
        if is_new_case {
            let needs_help = |fallen: &&(GuardId, Point)| {
                !care.beyond_help.contains(fallen) && situation.can_reach(fallen.1)
            };
            (care.patient, care.knelt) = (situation.fallen.iter().find(needs_help).cloned(), 0);
        }
        let proposal = match (&care.patient, situation.errand) {
            (None, None) => return Proposal::new("nobody needs help"),
            (None, Some(place)) => return Proposal::new("looking for a silent comrade").walk_to(place),
            (Some((_, place)), _) if !situation.can_touch(*place) => {
                Proposal::new("going to a fallen comrade").walk_to(*place)
            }
            (Some((guard, _)), _) => {
                care.knelt += 1;
                let kneeling = Proposal::new("reviving a comrade").walk_to(situation.pose.position);
                if care.knelt >= self.takes { kneeling.doing(Deed::Revive(guard.clone())) } else { kneeling }
            }
        };
        proposal.say_if(is_new_case, "man-down")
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

    saves_its_state!();
}
