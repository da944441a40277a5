//! The [`SearchPlanner`] trait.

use std::fmt::Debug;

use posse_common::geometry::Point;
use posse_common::random::Stream;
use posse_common::registry::Registry;
use posse_common::spec::Invalid;
use serde_json::Value;

use crate::perception::Situation;

/// Planner builders by kind.
pub type PlannerRegistry = Registry<dyn SearchPlanner>;

/// Chooses where a guard searches next.
///
/// The `search` layer walks the guard to the goal, claims it, and aims the guard's gaze on the way. The layer asks for a
/// new goal when the guard arrives, when the goal becomes unreachable, or after `commit` ticks.
pub trait SearchPlanner: Debug + Send + Sync {
    /// Works on the choice of a goal. `situation` has the beliefs, the guard's sensors and its teammates' claims.
    ///
    /// A call should weigh about `budget` candidates at most. A planner that needs more keeps its progress and returns
    /// [`PlanStatus::Unfinished`], and is called again in the next tick.
    fn plan(&mut self, situation: &Situation<'_>, budget: usize, stream: &mut Stream) -> PlanStatus;

    /// A higher layer has taken the guard elsewhere, so any goal or unfinished work is out of date.
    fn reset(&mut self) {}

    /// The planner's state, for a snapshot.
    fn save(&self) -> Value {
        Value::Null
    }

    /// Takes on what [`save`](Self::save) returned.
    fn restore(&mut self, _state: Value) -> Result<(), Invalid> {
        Ok(())
    }
}

/// What came of one call of [`SearchPlanner::plan`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlanStatus {
    /// The guard should walk to this point, which it [must be able to reach](Situation::can_reach).
    Goal(Point),
    /// The budget ran out. The guard keeps to its last goal meanwhile.
    Unfinished,
    /// No place is worth searching, so the legs go to the layers below.
    NoGoal,
}
