//! Turns the winning goal and gaze into an action.

use posse_common::briefing::Body;
use posse_common::geometry::Pose;
use posse_common::grid::Grid;
use posse_common::path::{Navigator, Steering};
use posse_common::reply::Action;
use serde::{Deserialize, Serialize};

use crate::behavior::Decision;

/// There is one navigator for all layers, so a layer that loses the legs stops moving in that tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Legs {
    pub(crate) navigator: Navigator,
}

impl Legs {
    /// If no layer wants the gaze, he looks where he is going.
    pub(crate) fn act(&mut self, grid: &Grid, body: Body, pose: Pose, decision: &Decision) -> Action {
        let steer = |goal| self.navigator.steer(grid, pose.position, goal, body.speed);
        let move_to = match decision.goal.map(steer) {
            Some(Steering::MoveTo(next)) if next != pose.position => Some(next),
            _ => None,
        };
        Action::new(move_to, decision.gaze.or(move_to.map(|next| pose.position.bearing(next))))
    }
}
