//! Path following: turns a goal into one tick's move, and replans when the goal or the map changes.

use super::{PathSearch, Progress, SearchState};
use crate::geometry::{Cell, Point};
use crate::grid::Grid;
use crate::limits::PLANNING_BUDGET;

/// A path is kept while its end is off the goal by less than this share of the distance left, so that
/// chasing a moving goal does not mean planning every tick.
const GOAL_DRIFT: f32 = 0.25;

/// The navigator's decision for one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering {
    /// Go straight to this point, which is within one tick's walk.
    MoveTo(Point),
    /// Stand still: the path is not ready.
    Planning,
    /// No path leads to the goal.
    Unreachable,
}

/// Plans within a budget for each tick, and follows the plan.
#[derive(Clone, Debug, Default)]
pub struct Navigator {
    /// The revision of the map, and the goal, that the plan is for.
    planned_for: Option<(u64, Cell)>,
    search: Option<PathSearch>,
    /// The cells still to visit, in reverse order.
    waypoints: Vec<Cell>,
    /// The last move requested, and the number of waypoints left after it. The world ignores a move that arrives late.
    pending: Option<(Point, usize)>,
}

/// The state from which a [`Navigator`] resumes exactly.
#[derive(Clone, Debug)]
pub struct NavigatorState {
    /// The revision of the map, and the goal, that the plan is for.
    pub planned_for: Option<(u64, Cell)>,
    /// A search that is not finished.
    pub search: Option<SearchState>,
    /// The cells still to visit, in reverse order.
    pub waypoints: Vec<Cell>,
    /// The last move asked for, and the number of waypoints left after it.
    pub pending: Option<(Point, usize)>,
}

impl Navigator {
    /// The move of at most `speed` cells that leads from `position` towards `goal`.
    pub fn steer(&mut self, grid: &Grid, position: Point, goal: Point, speed: f32) -> Steering {
        if position.distance(goal) <= speed.max(1.0) && grid.is_clear(position, goal) {
            *self = Self::default();
            return Steering::MoveTo(position.towards(goal, speed));
        }
        self.confirm_move(position);
        if !self.has_plan(grid, position, goal) {
            self.planned_for = Some((grid.layout_revision(), goal.cell()));
            self.search = Some(PathSearch::new(grid, position.cell(), goal.cell()));
        }
        match self.search.as_mut().map(|search| search.resume(grid, PLANNING_BUDGET)) {
            Some(Progress::Unfinished) => return Steering::Planning,
            Some(Progress::Unreachable) => {
                *self = Self::default();
                return Steering::Unreachable;
            }
            Some(Progress::Found(path)) => self.adopt(grid, position, path),
            None => {}
        }
        Steering::MoveTo(self.follow(grid, position, speed))
    }

    /// Drops the next waypoints while the one after them is within `lookahead` cells, and a body of this `radius` can walk
    /// straight to it. That is pure pursuit, which smooths a path's zigzags.
    pub fn cut_corners(&mut self, grid: &Grid, position: Point, lookahead: f32, radius: f32) {
        self.confirm_move(position);
        while let [.., after_next, _] = self.waypoints[..] {
            let end = after_next.centre();
            let is_clear_at = |side: f32| {
                let across = position.bearing(end) + 90.0;
                grid.is_clear(position.offset(across, side), end.offset(across, side))
            };
            if position.distance(end) > lookahead || ![0.0, -radius, radius].into_iter().all(is_clear_at) {
                break;
            }
            self.waypoints.pop();
        }
    }

    /// Drops the waypoints that a body which is moved by other means has passed. It drops the whole plan if the next one is
    /// then more than `tolerance` cells away.
    pub fn catch_up(&mut self, grid: &Grid, position: Point, tolerance: f32) {
        self.confirm_move(position);
        while let [.., after_next, next] = self.waypoints[..] {
            let remaining = position.distance(after_next.centre());
            let has_passed = remaining
                <= next.centre().distance(after_next.centre()).max(position.distance(next.centre()));
            if !has_passed || !grid.is_clear(position, after_next.centre()) {
                break;
            }
            self.waypoints.pop();
        }
        if self.search.is_none()
            && self.waypoints.last().is_some_and(|next| position.distance(next.centre()) > tolerance)
        {
            *self = Self::default();
        }
    }

    /// Keeps a plan that was made before `grid` changed, unless it uses a cell that has closed. Without this call, any
    /// change of the layout means a new plan.
    pub fn carry_over(&mut self, grid: &Grid) {
        if self.planned_for.is_none_or(|(revision, _)| revision == grid.layout_revision()) {
            return;
        }
        let is_open = self.is_valid_on(grid);
        match &mut self.planned_for {
            Some((revision, _)) if is_open => *revision = grid.layout_revision(),
            _ => *self = Self::default(),
        }
    }

    /// Whether the plan, finished or not, uses no cell that is closed on `grid`.
    pub fn is_valid_on(&self, grid: &Grid) -> bool {
        self.waypoints.iter().all(|&cell| grid.is_walkable(cell))
            && self.waypoints.windows(2).all(|pair| grid.is_clear(pair[0].centre(), pair[1].centre()))
            && self.search.as_ref().is_none_or(|search| search.is_valid_on(grid))
    }

    /// The cells that are still to be visited, nearest first.
    pub fn waypoints(&self) -> impl Iterator<Item = Cell> {
        self.waypoints.iter().rev().copied()
    }

    /// The waypoint that the body is walking towards, if it is following a path.
    pub fn next_waypoint(&self) -> Option<Point> {
        let left = self.pending.map_or(self.waypoints.len(), |(_, left)| left);
        self.waypoints.get(left.checked_sub(1)?).map(|cell| cell.centre())
    }

    /// The plan, for a snapshot.
    pub fn state(&self) -> NavigatorState {
        NavigatorState {
            planned_for: self.planned_for,
            search: self.search.as_ref().map(PathSearch::state),
            waypoints: self.waypoints.clone(),
            pending: self.pending,
        }
    }

    /// Restores a saved plan. Returns `None` if the plan cannot be followed on `grid`.
    pub fn from_state(state: NavigatorState, grid: &Grid) -> Option<Self> {
        let search = match state.search {
            Some(search) => Some(PathSearch::from_state(search, grid)?),
            None => None,
        };
        let is_walkable = state.waypoints.iter().all(|&cell| grid.is_walkable(cell));
        is_walkable.then_some(Self {
            planned_for: state.planned_for,
            search,
            waypoints: state.waypoints,
            pending: state.pending,
        })
    }

    /// Drops the waypoints that the last move passed, if the body made that move.
    fn confirm_move(&mut self, position: Point) {
        if let Some((_, left)) = self.pending.take().filter(|&(asked, _)| asked == position) {
            self.waypoints.truncate(left);
        }
    }

    fn has_plan(&self, grid: &Grid, position: Point, goal: Point) -> bool {
        let Some((revision, end)) = self.planned_for else { return false };
        let near_enough = end.centre().distance(goal) <= GOAL_DRIFT * position.distance(goal);
        let on_path = self.waypoints.last().is_some_and(|next| grid.is_clear(position, next.centre()));
        revision == grid.layout_revision()
            && (end == goal.cell() || near_enough && grid.connects(end, goal.cell()))
            && (self.search.is_some() || on_path)
    }

    fn adopt(&mut self, grid: &Grid, position: Point, mut path: Vec<Cell>) {
        // Going back to the middle of the present cell would be a step in the wrong direction.
        if path.get(1).is_some_and(|next| grid.is_clear(position, next.centre())) {
            path.remove(0);
        }
        path.reverse();
        self.waypoints = path;
        self.search = None;
    }

    /// Goes as far along the path as one straight, clear move allows.
    fn follow(&mut self, grid: &Grid, position: Point, speed: f32) -> Point {
        let mut reached = position;
        let mut left = self.waypoints.len();
        let mut stride = speed;
        while left > 0 && stride > 0.0 {
            let waypoint = self.waypoints[left - 1].centre();
            let next = reached.towards(waypoint, stride);
            if !grid.is_clear(position, next) {
                break;
            }
            stride -= reached.distance(waypoint);
            left -= usize::from(next == waypoint);
            reached = next;
        }
        self.pending = Some((reached, left));
        reached
    }
}
