//! Locomotion: turns the winning goal and gaze into an action, by path following.

mod fixtures;
mod separation;

use posse_common::briefing::Body;
use posse_common::geometry::{Cell, Point, Pose, normal_angle, turn_between};
use posse_common::grid::Grid;
use posse_common::ids::GuardId;
use posse_common::path::{Navigator, NavigatorState, SearchState, Steering};
use posse_common::reply::{Action, Deed};
use posse_common::team::CheckIn;

pub(crate) use self::fixtures::Hands;

use crate::behavior::Decision;
use crate::constants::PATH_LOOKAHEAD;
use crate::perception::{LeashArea, Reachability};
use crate::snapshot::stored;

/// A walking guard turns its head at most this many degrees from its course.
const MAX_GLANCE: f32 = 60.0;
/// It drops a glance that is further off its course than this.
const GLANCE_BEHIND: f32 = 100.0;
/// It turns on the spot until it faces within this many degrees of its course.
const MAX_SIDEWAYS: f32 = 65.0;

/// How a guard moves in one tick.
pub(crate) struct Gait<'a> {
    pub(crate) me: &'a GuardId,
    /// In cells per tick.
    pub(crate) speed: f32,
    /// In degrees per tick.
    pub(crate) turn_rate: f32,
    /// Whether the guard smooths its path, and looks where it is going.
    pub(crate) is_natural: bool,
    /// The guards to steer clear of.
    pub(crate) bystanders: &'a [(GuardId, Point)],
    pub(crate) leash: Option<&'a LeashArea>,
}

/// There is one navigator for all layers, so a layer that loses the legs stops moving the guard in that tick.
#[derive(Debug, Default)]
pub(crate) struct Locomotion {
    navigator: Navigator,
    /// The heading that the guard had when it last stood still to turn.
    pivoted_at: Option<f32>,
    /// The goal and the speed of the last step. They are only for the guard's caller, and are not saved.
    destination: Option<(Point, f32)>,
}

impl Locomotion {
    /// If no layer wants the gaze, the guard looks where it is going.
    pub(crate) fn act(
        &mut self,
        reachability: &Reachability<'_>,
        pose: Pose,
        decision: &Decision,
        gait: &Gait<'_>,
    ) -> Action {
        let (grid, here) = (reachability.ground, pose.position);
        let goal = decision.goal.map(|goal| standing_place(reachability, goal));
        self.destination = goal.map(|goal| (goal, gait.speed));
        let step = goal.and_then(|goal| self.next_step(grid, here, goal, gait));
        let course = step.map(|next| here.bearing(next));
        let follows_course = gait.is_natural && (decision.gaze.is_none() || decision.is_glance);
        let face = match (decision.gaze, course) {
            (Some(glance), Some(course)) if follows_course => Some(limit_glance(glance, course)),
            (gaze, course) => gaze.or(course),
        };
        let is_sideways = course.zip(face).is_some_and(|(course, face)| {
            let turn = turn_between(pose.heading, face).clamp(-gait.turn_rate, gait.turn_rate);
            turn_between(pose.heading + turn, course).abs() > MAX_SIDEWAYS
        });
        // A body that did not turn when it was asked to, as in a game that ignores headings, must still get going.
        let must_turn_first = follows_course && is_sideways && self.pivoted_at != Some(pose.heading);
        self.pivoted_at = if must_turn_first {
            Some(pose.heading)
        } else {
            self.pivoted_at.filter(|&at| at == pose.heading)
        };
        let aim = self.navigator.next_waypoint().or(goal);
        let move_to = step
            .zip(aim)
            .filter(|_| !must_turn_first)
            .map(|step_and_aim| separation::steer_clear(grid, (gait.me, here), step_and_aim, gait.bystanders))
            .filter(|&next| gait.leash.is_none_or(|leash| leash.excess(next) <= leash.excess(here)));
        if decision.goal.is_none() && gait.is_natural {
            self.navigator = Navigator::default();
        }
        let mut action = Action::new(move_to, face);
        action.deed = decision.deed.clone();
        action.bark = decision.bark.as_deref().map(str::to_owned);
        action
    }

    /// Gives the guard's free hands to a fixture within reach, if one needs them. `peers` lists the live ones.
    pub(crate) fn work_fixtures<'a, Peers: Iterator<Item = (&'a CheckIn, Point)>>(
        &self,
        hands: &Hands<'_>,
        peers: impl Fn() -> Peers,
        decision: &Decision,
        action: &mut Action,
    ) {
        if let Some(locker) = decision.goal.and_then(|goal| hands.locker_to_open(goal)) {
            action.deed = Some(Deed::Operate(locker.name.clone(), true));
            action.move_to = None;
            action.face = Some(hands.position.bearing(locker.nearest_point(hands.position)));
            return;
        }
        let way_on = || self.navigator.waypoints().chain(decision.goal.map(Point::cell));
        if let Some(fixture) = hands.fixture_to_put_right(way_on, action.move_to.is_some(), peers) {
            action.deed = Some(Deed::Operate(fixture.name.clone(), fixture.usual_state()));
        }
    }

    /// Cells have closed, and a path through them could not be restored from a snapshot.
    pub(crate) fn drop_blocked_path(&mut self, grid: &Grid) {
        if !self.navigator.is_valid_on(grid) {
            self.forget_path();
        }
    }

    /// A way has opened, which may be shorter.
    pub(crate) fn forget_path(&mut self) {
        self.navigator = Navigator::default();
    }

    pub(crate) fn follow_body(&mut self, grid: &Grid, position: Point) {
        // Cutting corners leaves the next waypoint up to the lookahead away.
        self.navigator.catch_up(grid, position, 1.5 * lookahead(grid));
    }

    pub(crate) fn destination(&self) -> Option<(Point, f32)> {
        self.destination
    }

    pub(crate) fn waypoints(&self) -> impl Iterator<Item = Cell> {
        self.navigator.waypoints()
    }

    /// The heading of the path that the guard is following, if it is following one.
    pub(crate) fn course(&self, here: Point) -> Option<f32> {
        self.navigator.next_waypoint().map(|waypoint| here.bearing(waypoint))
    }

    fn next_step(&mut self, grid: &Grid, here: Point, goal: Point, gait: &Gait<'_>) -> Option<Point> {
        self.navigator.carry_over(grid);
        // A guard that has stepped aside for another must not go back to a waypoint that it has passed.
        if gait.is_natural || !gait.bystanders.is_empty() {
            self.navigator.cut_corners(grid, here, lookahead(grid), grid.scale().cells(Body::RADIUS));
        }
        match self.navigator.steer(grid, here, goal, gait.speed) {
            Steering::MoveTo(next) if next != here => Some(next),
            _ => None,
        }
    }

    pub(crate) fn save(&self) -> stored::Path {
        let NavigatorState { planned_for, search, waypoints, pending } = self.navigator.state();
        let search = search.map(|SearchState { start, goal, open, costs }| stored::PathSearch {
            start,
            goal,
            open,
            costs,
        });
        stored::Path { planned_for, search, waypoints, pending, pivoted_at: self.pivoted_at }
    }

    /// Returns `None` if the stored path cannot be followed on `grid`.
    pub(crate) fn restore(stored: stored::Path, grid: &Grid) -> Option<Self> {
        let stored::Path { planned_for, search, waypoints, pending, pivoted_at } = stored;
        let search = search.map(|stored::PathSearch { start, goal, open, costs }| SearchState {
            start,
            goal,
            open,
            costs,
        });
        let navigator =
            Navigator::from_state(NavigatorState { planned_for, search, waypoints, pending }, grid)?;
        Some(Self { navigator, pivoted_at, destination: None })
    }
}

/// Where the guard must stand for a goal that may be in a locker, in a vent or behind a locked door.
fn standing_place(reachability: &Reachability<'_>, goal: Point) -> Point {
    match reachability.locker_at(goal) {
        Some((_, front)) => front.centre(),
        None => reachability.approach(goal).unwrap_or(goal),
    }
}

fn lookahead(grid: &Grid) -> f32 {
    grid.scale().cells(PATH_LOOKAHEAD).max(3.0)
}

fn limit_glance(glance: f32, course: f32) -> f32 {
    let off_course = turn_between(course, glance);
    if off_course.abs() > GLANCE_BEHIND {
        return course;
    }
    normal_angle(course + off_course.clamp(-MAX_GLANCE, MAX_GLANCE))
}
