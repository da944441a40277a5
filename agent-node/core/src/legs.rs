//! Turns the winning goal and gaze into an action.

use posse_common::briefing::Briefing;
use posse_common::geometry::{Point, Pose};
use posse_common::path::{Navigator, Steering};
use posse_common::reply::Action;
use serde::{Deserialize, Serialize};

/// There is one navigator for all layers, so a layer that loses the legs stops moving in that tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Legs {
    pub(crate) navigator: Navigator,
}

impl Legs {
    /// If no layer wants the gaze, he looks where he is going.
    pub(crate) fn act(
        &mut self,
        briefing: &Briefing,
        pose: Pose,
        goal: Option<Point>,
        gaze: Option<f32>,
    ) -> Action {
        let steer = |goal| self.navigator.steer(&briefing.grid, pose.position, goal, briefing.kit.body.speed);
        let move_to = match goal.map(steer) {
            Some(Steering::MoveTo(next)) if next != pose.position => Some(next),
            _ => None,
        };
        Action::new(move_to, gaze.or(move_to.map(|next| pose.position.bearing(next))))
    }
}
