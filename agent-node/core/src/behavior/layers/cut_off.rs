//! Blocks a way out of the place where he is sure that a target is, and leaves the chase to others.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pursue::{PERSISTENCE, POUNCE, cover};
use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::planning::EscapeRoutes;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct CutOff {
    /// The share of the belief that must be in one place.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// His post.
    #[serde(skip)]
    state: Option<Point>,
}

impl Default for CutOff {
    fn default() -> Self {
        Self { confidence: 0.4, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("cut-off", |params, _| Ok(Box::new(parse_params::<CutOff>(params)?)))
        .describe::<CutOff>("Covers an escape route from the peak of the belief");
}

impl Layer for CutOff {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let present = self.state.take();
        let peak =
            match situation.sure_peak(self.confidence * if present.is_some() { PERSISTENCE } else { 1.0 }) {
                Ok(peak) => peak,
                Err(excuse) => return Proposal::new(excuse),
            };
        let ways = free.contains(&Effector::Legs).then(|| EscapeRoutes::of(situation.grid, peak.position));
        let Some(ways) = ways.filter(|ways| ways.distance(situation.pose.position) > POUNCE) else {
            return Proposal::new("this is no time to stand off");
        };
        self.state = ways.choose(situation, present);
        self.state.map_or(Proposal::new("there is no way out to cover"), |post| {
            cover(situation, post, peak.position).say_if(present.is_none(), "covering")
        })
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
