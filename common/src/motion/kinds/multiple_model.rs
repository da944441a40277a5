//! A multiple-model filter's motion: each particle moves as `walk`, `runner` or `purposeful` does, at a speed of its
//! own. The guard need not know the target's habits, because the readings choose among them.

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

/// The prior probabilities that the target takes a random walk and that it keeps a heading. Otherwise it has a goal.
const AIMLESS: (f32, f32) = (0.35, 0.45);
/// The same, if the guard is told of an objective.
const AIMLESS_WITH_OBJECTIVE: (f32, f32) = (0.12, 0.08);
/// The slowest target's speed, as a share of the top speed.
const SLOWEST: f32 = 0.15;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct MultipleModel {
    /// The speed of the fastest target to allow for, in cells per tick.
    #[schemars(range(min = 0, max = MAX_SPEED), extend("dimension" = Dimension::Speed))]
    top_speed: f32,
    /// The places that the target may want to reach and stay at. For a belief, the default is the target's `objective`.
    #[serde(skip_serializing_if = "Option::is_none")]
    objectives: Option<Vec<Point>>,
    /// The places by which the target may leave. For a belief, the default is the `entries` of a target with an objective.
    #[serde(skip_serializing_if = "Option::is_none")]
    entrances: Option<Vec<Point>>,
}

impl Default for MultipleModel {
    fn default() -> Self {
        Self { top_speed: 1.0, objectives: None, entrances: None }
    }
}

pub(super) fn register(registry: &mut MotionRegistry) {
    registry.register("multiple-model", build).describe::<MultipleModel>(
        "A mixture of walk, runner and purposeful at many speeds, among which the readings choose",
    );
}

fn build(params: &Params) -> Result<Box<dyn MotionModel>, Invalid> {
    let MultipleModel { top_speed, objectives, entrances } = parse_params(params)?;
    let has_objective = objectives.as_ref().is_some_and(|places| !places.is_empty());
    let (walking, running) = if has_objective { AIMLESS_WITH_OBJECTIVE } else { AIMLESS };
    let habits = Habits { walking, running, min_speed: SLOWEST * top_speed, max_speed: top_speed };
    Ok(JumpMarkovModel::boxed(habits, BriefedGoals::new(objectives, entrances)?))
}
