//! Walks over to a place that has become suspicious, and looks about when he gets there.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::planning::best_heading;

/// The radius in cells of the place that he is curious about.
const PLACE: f32 = 6.0;
/// He loses interest once it holds less than this share of what it took to arouse him.
const PERSISTENCE: f32 = 0.5;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Investigate {
    /// The share of the belief that must be in one place.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// He ignores what is further off than this many cells.
    #[schemars(range(min = 0, max = 10_000))]
    range: f32,
    /// The place.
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
        let mut masses = situation
            .outlooks
            .iter()
            .map(|outlook| outlook.particles().mass_where(|point| point.distance(place) <= PLACE));
        !situation.is_at(place)
            && situation.can_reach(place)
            && masses.any(|mass| mass >= PERSISTENCE * self.confidence)
    }
}

impl Layer for Investigate {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let (here, peaks) = (situation.pose.position, situation.peaks(self.confidence));
        let aroused = peaks
            .iter()
            .map(|peak| peak.position)
            .find(|&place| here.distance(place) <= self.range && situation.can_reach(place));
        self.state = self.state.filter(|&place| self.is_still_suspicious(place, situation)).or(aroused);
        let Some(place) = self.state.or(situation.errand) else {
            return Proposal::new(if peaks.is_empty() {
                "nothing stands out"
            } else {
                "the peak is out of reach"
            });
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
