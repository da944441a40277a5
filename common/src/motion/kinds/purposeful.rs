//! A goal-directed target. It follows the map to a goal, and at times hides, flees or changes its mind.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::limits::MAX_SPEED;
use crate::motion::goals::BriefedGoals;
use crate::motion::jump_markov::JumpMarkovModel;
use crate::motion::mode_switching::Habits;
use crate::motion::{MotionModel, MotionRegistry};
use crate::spec::{Invalid, Params, parse_params};
use crate::units::Dimension;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Purposeful {
    /// The speed while travelling, in cells per tick.
    #[schemars(range(min = 0, max = MAX_SPEED), extend("dimension" = Dimension::Speed))]
    speed: f32,
    /// The places that the target may want to reach and stay at. For a belief, the default is the target's `objective`.
    #[serde(skip_serializing_if = "Option::is_none")]
    objectives: Option<Vec<Point>>,
    /// The places by which the target may leave. For a belief, the default is the `entries` of a target with an objective.
    #[serde(skip_serializing_if = "Option::is_none")]
    entrances: Option<Vec<Point>>,
}

impl Default for Purposeful {
    fn default() -> Self {
        Self { speed: 0.4, objectives: None, entrances: None }
    }
}

pub(super) fn register(registry: &mut MotionRegistry) {
    registry
        .register("purposeful", build)
        .describe::<Purposeful>("Travels from goal to goal, and at times hides or flees");
}

fn build(params: &Params) -> Result<Box<dyn MotionModel>, Invalid> {
    let Purposeful { speed, objectives, entrances } = parse_params(params)?;
    let habits = Habits { walking: 0.0, running: 0.0, min_speed: speed, max_speed: speed };
    Ok(JumpMarkovModel::boxed(habits, BriefedGoals::new(objectives, entrances)?))
}
