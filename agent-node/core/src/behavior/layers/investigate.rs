//! The `investigate` layer: a guard that responds to a stimulus goes to it, and then looks at one spot near it after
//! another. A suspicious guard stays close, and a searching one goes further as time passes.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::stimulus::StimulusKind;
use posse_common::team::{Alert, Intent};
use posse_common::units::{Dimension, Metres};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::{
    INVESTIGATION_RADIUS, LOOKING_DISTANCE, LOOKING_TIME, MAX_SEARCH_RADIUS, SAME_SPOT, SEARCH_SPREAD,
};
use crate::planning::{locker_to_open, next_glance, next_spot};
use crate::snapshot::stored::{Glance, Investigation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Investigate {
    /// The share of the belief that a peak near the stimulus must hold for the guard to go there first.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// The guard leaves something that is merely suspicious to others if it is more than this many cells away in a
    /// straight line.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    range: f32,
    #[serde(skip)]
    state: Option<Investigation>,
}

impl Default for Investigate {
    fn default() -> Self {
        Self { confidence: 0.2, range: 40.0, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("investigate", |params, _| Ok(Box::new(parse_params::<Investigate>(params)?)))
        .describe::<Investigate>("Goes to a stimulus, and looks round there");
}

impl Investigate {
    /// The investigation of `centre`, which starts afresh if that has moved.
    fn investigation_of(&self, centre: Point, situation: &Situation<'_>) -> Investigation {
        let is_current = |state: &Investigation| state.centre.distance(centre) <= situation.cells(SAME_SPOT);
        self.state.filter(is_current).unwrap_or_else(|| {
            let is_near =
                |focus: &Point| focus.distance(centre) <= radius(situation) && situation.may_go_to(*focus);
            // A guard goes to a door or a lamp itself, to put it right.
            let is_fixture = situation
                .stimulus
                .is_some_and(|stimulus| matches!(stimulus.kind, StimulusKind::Door | StimulusKind::Lamp));
            let peak = situation.focus(self.confidence).filter(|focus| is_near(focus) && !is_fixture);
            let spot = peak.or_else(|| situation.approach(centre)).unwrap_or(centre);
            Investigation { centre, spot, arrived: None, glance: Glance::default() }
        })
    }
}

/// How far from the stimulus the guard looks, in cells of walking distance.
fn radius(situation: &Situation<'_>) -> f32 {
    // A trail says where a target has been, and the target may be well beyond it.
    if situation.stimulus.is_some_and(|stimulus| stimulus.kind == StimulusKind::Scent) {
        return situation.cells(MAX_SEARCH_RADIUS);
    }
    let searched = situation.stimulus.filter(|_| situation.alert > Alert::Suspicious);
    let ticks = searched.map_or(0, |stimulus| situation.tick.since(stimulus.tick));
    let spread = (SEARCH_SPREAD * situation.grid.scale().seconds(ticks as f64)) as f32;
    situation.cells(Metres((INVESTIGATION_RADIUS.0 + spread).min(MAX_SEARCH_RADIUS.0)))
}

fn is_done_with_spot(state: &Investigation, situation: &Situation<'_>) -> bool {
    match state.arrived {
        Some(arrived) => situation.tick.since(arrived) >= situation.grid.scale().ticks(LOOKING_TIME),
        None => {
            !situation.can_reach(state.spot)
                || situation.is_left_to_a_peer(state.spot, Intent::Search, situation.cells(SAME_SPOT))
        }
    }
}

impl Layer for Investigate {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], stream: &mut Stream) -> Proposal {
        let stimulus = situation.stimulus.filter(|_| situation.is_responding);
        let Some(centre) = stimulus.map(|stimulus| stimulus.at).or(situation.errand) else {
            self.state = None;
            return Proposal::new(if situation.stimulus.is_some() {
                "it is left to others"
            } else {
                "nothing has happened"
            });
        };
        if situation.has_patient {
            return Proposal::new("a fallen comrade comes first");
        }
        let here = situation.pose.position;
        // The stimulus itself comes first, unless the guard is searching and so has lost whatever caused it.
        let has_looked =
            self.state.is_some_and(|state| state.arrived.is_some()) || situation.alert > Alert::Suspicious;
        if let Some(locker) = locker_to_open(situation).filter(|_| has_looked) {
            return Proposal::new("checking a locker").walk_to(locker).claiming(Intent::Search);
        }
        let mut state = self.investigation_of(centre, situation);
        if is_done_with_spot(&state, situation) {
            state.spot = next_spot(situation, state.centre, radius(situation), stream).unwrap_or(here);
            state.arrived = None;
        }
        let is_there = here.distance(state.spot) <= situation.cells(LOOKING_DISTANCE)
            && situation.grid.is_clear(here, state.spot);
        if is_there {
            state.arrived.get_or_insert(situation.tick);
        }
        let is_standing = state.arrived.is_some();
        let proposal = if is_standing {
            Proposal::new("looking round").walk_to(here)
        } else {
            Proposal::new("going to look").walk_to(state.spot)
        };
        // The guard keeps its eyes on something that it can still make out.
        let is_live = stimulus.is_some_and(|stimulus| stimulus.tick == situation.tick && stimulus.at != here);
        let glance = if is_live {
            Some(situation.steady_bearing(centre))
        } else {
            next_glance(&mut state.glance, situation, is_standing)
        };
        self.state = Some(state);
        let ahead = if is_standing { situation.pose.heading } else { here.bearing(state.spot) };
        proposal.claiming(Intent::Search).glance(glance.unwrap_or(ahead))
    }

    fn on_suppressed(&mut self) {
        self.state = None;
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    fn answers_silence(&self) -> bool {
        true
    }

    fn responds(&self, alert: Alert, distance: f32) -> bool {
        alert > Alert::Suspicious || distance <= self.range
    }

    saves_its_state!();
}
