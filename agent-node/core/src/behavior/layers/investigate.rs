//! The `investigate` layer: walks to a peak of a belief, or else to where a peer fell silent, looking about on the way.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::INVESTIGATION_RADIUS;
use crate::planning::best_heading;

/// Hysteresis: the guard gives a place up once the belief there is below `KEEP_FACTOR * confidence`.
const KEEP_FACTOR: f32 = 0.5;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Investigate {
    /// The share of the belief that must be in its peak for the guard to investigate.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// The guard ignores a peak that is more than this many cells away in a straight line.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    range: f32,
    /// The place under investigation.
    #[serde(skip)]
    state: Option<Point>,
}

impl Default for Investigate {
    fn default() -> Self {
        Self { confidence: 0.2, range: 40.0, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("investigate", |params, _| Ok(Box::new(parse_params::<Investigate>(params)?)))
        .describe::<Investigate>("Walks over to the peak of the belief");
}

impl Investigate {
    fn is_still_suspicious(&self, place: Point, situation: &Situation<'_>) -> bool {
        let radius = situation.cells(INVESTIGATION_RADIUS);
        let mut masses = situation
            .outlooks
            .iter()
            .map(|outlook| outlook.particles().mass_where(|point| point.distance(place) <= radius));
        !situation.is_at(place)
            && situation.can_reach(place)
            && masses.any(|mass| mass >= KEEP_FACTOR * self.confidence)
    }
}

impl Layer for Investigate {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let here = situation.pose.position;
        let peaks = situation.peaks(self.confidence);
        let candidate = peaks
            .iter()
            .map(|peak| peak.position)
            .find(|&place| here.distance(place) <= self.range && situation.can_reach(place));
        self.state = self.state.filter(|&place| self.is_still_suspicious(place, situation)).or(candidate);
        let Some(place) = self.state.or(situation.errand) else {
            let reason = if peaks.is_empty() { "nothing stands out" } else { "the peak is out of reach" };
            return Proposal::new(reason);
        };
        Proposal::new("going to look")
            .walk_to(place)
            .face(best_heading(situation).unwrap_or(here.bearing(place)))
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

    saves_its_state!();
}
