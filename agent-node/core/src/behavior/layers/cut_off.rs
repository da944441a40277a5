//! The `cut-off` layer: blocks an escape route from a target that has just been seen, and leaves the chase to other guards.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pursue::{DEFAULT_RING, KEEP_FACTOR, chase_goal, cover};
use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::ALWAYS_CHASE_WITHIN;
use crate::planning::EscapeRoutes;

const CANNOT_STAND_OFF: &str = "this is no time to stand off";

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct CutOff {
    /// The share of the belief that must be in its peak for the routes to start there, and not at the last sighting.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// The walking distance from the peak, in cells, at which the guard covers an escape route.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    ring: f32,
    /// The point on an escape route that the guard is covering.
    #[serde(skip)]
    state: Option<Point>,
}

impl Default for CutOff {
    fn default() -> Self {
        Self { confidence: 0.4, ring: DEFAULT_RING, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("cut-off", |params, _| Ok(Box::new(parse_params::<CutOff>(params)?)))
        .describe::<CutOff>("Covers an escape route from a target that has just been seen");
}

impl Layer for CutOff {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let current_post = self.state.take();
        let threshold = self.confidence * if current_post.is_some() { KEEP_FACTOR } else { 1.0 };
        let peak = match chase_goal(situation, situation.is_chase_on, threshold) {
            Ok(peak) => peak,
            Err(reason) => return Proposal::new(reason),
        };
        if !free.contains(&Effector::Legs) {
            return Proposal::new(CANNOT_STAND_OFF);
        }
        let routes = EscapeRoutes::of(situation.grid, peak, self.ring);
        let is_far_enough = routes.distance(situation.pose.position) > situation.cells(ALWAYS_CHASE_WITHIN);
        if !is_far_enough {
            return Proposal::new(CANNOT_STAND_OFF);
        }
        self.state = routes.choose(situation, current_post);
        match self.state {
            Some(post) => cover(situation, post, peak).say_if(current_post.is_none(), "covering"),
            None => Proposal::new("there is no way out to cover"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
