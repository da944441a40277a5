//! Locomotion: turns the winning goal and gaze into an action, by path following.

use posse_common::briefing::Body;
use posse_common::geometry::Pose;
use posse_common::grid::Grid;
use posse_common::path::{Navigator, NavigatorState, SearchState, Steering};
use posse_common::reply::Action;

use crate::behavior::Decision;
use crate::snapshot::stored;

/// There is one navigator for all layers, so a layer that loses the legs stops moving the guard in that tick.
#[derive(Debug, Default)]
pub(crate) struct Locomotion {
    navigator: Navigator,
}

impl Locomotion {
    /// If no layer wants the gaze, the guard looks where it is going.
    pub(crate) fn act(&mut self, grid: &Grid, body: Body, pose: Pose, decision: &Decision) -> Action {
        let steering = decision.goal.map(|goal| self.navigator.steer(grid, pose.position, goal, body.speed));
        let move_to = match steering {
            Some(Steering::MoveTo(next)) if next != pose.position => Some(next),
            _ => None,
        };
        let mut action =
            Action::new(move_to, decision.gaze.or(move_to.map(|next| pose.position.bearing(next))));
        action.deed = decision.deed.clone();
        action.bark = decision.bark.as_deref().map(str::to_owned);
        action
    }

    pub(crate) fn save(&self) -> stored::Path {
        let NavigatorState { planned_for, search, waypoints, pending } = self.navigator.state();
        let search = search.map(|SearchState { start, goal, open, costs }| stored::PathSearch {
            start,
            goal,
            open,
            costs,
        });
        stored::Path { planned_for, search, waypoints, pending }
    }

    /// Returns `None` if the stored path cannot be followed on `grid`.
    pub(crate) fn restore(stored: stored::Path, grid: &Grid) -> Option<Self> {
        let stored::Path { planned_for, search, waypoints, pending } = stored;
        let search = search.map(|stored::PathSearch { start, goal, open, costs }| SearchState {
            start,
            goal,
            open,
            costs,
        });
        let navigator =
            Navigator::from_state(NavigatorState { planned_for, search, waypoints, pending }, grid)?;
        Some(Self { navigator })
    }
}
