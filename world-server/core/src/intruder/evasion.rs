//! The evading bot: receding-horizon A* over a danger-weighted grid, with hiding, flight, thrown noises and strikes.
//!
//! Like the guards, the bot does not cheat. It plans only against guards that it has recently seen.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::{FixtureId, Grid};
use posse_common::random::Stream;
use posse_common::sensor::Sound;
use posse_common::units::{Metres, Scale};
use posse_scene::Evasion;

use super::action::{IntruderAction, RUN_FACTOR, Strike, Surroundings};
use super::cost_field::CostField;
use super::threat::Threats;
use crate::constants::{
    COVER_AREA, FLIGHT_TIME, LAMP_WITNESS_RANGE, LOOKAHEAD, PLANNING_AREA, PLANNING_HORIZON, REPLAN_INTERVAL,
    STOPPING_COST, THROW_AFTER, WAIT_PER_EXPOSED_METRE,
};
use crate::physics::Guard;

/// The most cells expanded in one search, however small they are.
const MAX_EXPANSIONS: usize = 50_000;
/// The detour, in cells, that the bot accepts to avoid crossing one cell of danger 1.
const CROSSING_COST: f32 = 6.0;
/// A cell whose danger exceeds this is exposed.
const EXPOSED_DANGER: f32 = 0.3;
/// The danger of a fully lit cell that no known guard watches.
const LIT_DANGER: f32 = 0.15;
/// The number of random landing points considered for a throw.
const THROW_ATTEMPTS: usize = 24;

/// The evading bot's state during one round. Times are on its own tick count.
#[derive(Debug)]
pub(super) struct Evader {
    /// The bot's abilities, with the throws and knock-outs that remain in this round.
    kit: Evasion,
    scale: Scale,
    stream: Stream,
    ticks: u64,
    threats: Threats,
    /// Walking distances to the goal, which are the A* heuristic.
    goal_distances: Option<CostField>,
    /// The least distance to the goal so far, in cells.
    best_distance: f32,
    last_progress: u64,
    last_throw: u64,
    /// The bot runs until then.
    flight_ends: u64,
    /// The remaining waypoints, last first.
    path: Vec<Cell>,
}

impl Evader {
    pub(super) fn new(kit: Evasion, scale: Scale, stream: Stream) -> Self {
        Self {
            kit,
            scale,
            stream,
            ticks: 0,
            threats: Threats::default(),
            goal_distances: None,
            best_distance: 0.0,
            last_progress: 0,
            last_throw: 0,
            flight_ends: 0,
            path: Vec::new(),
        }
    }

    pub(super) fn forget_path(&mut self) {
        self.path.clear();
        self.goal_distances = None;
    }

    /// Starts a tick by recording the guards visible from `here`.
    pub(super) fn observe(&mut self, grid: &Grid, here: Point, guards: &[Guard]) {
        self.ticks += 1;
        self.threats.update(grid, here, guards, &self.kit, self.ticks);
    }

    pub(super) fn is_threatened(&self) -> bool {
        !self.threats.is_empty()
    }

    pub(super) fn is_fleeing(&self) -> bool {
        self.ticks < self.flight_ends
    }

    /// Chooses this tick's action: towards `goal`, or into cover if there is no goal. `speed` is in cells per tick.
    pub(super) fn act(
        &mut self,
        map: Surroundings<'_>,
        here: Point,
        goal: Option<Point>,
        speed: f32,
    ) -> IntruderAction {
        let Surroundings { grid, ground } = map;
        if let Some(action) = self.attack(map, here, speed) {
            return action;
        }
        if goal.is_some() && self.threats.is_in_plain_view(grid, here, self.ticks) {
            self.flight_ends = self.ticks + self.scale.ticks(FLIGHT_TIME);
        }
        let speed = if self.is_fleeing() { RUN_FACTOR * speed } else { speed };
        self.track_progress(ground, here, goal);
        if self.ticks.is_multiple_of(self.scale.ticks(REPLAN_INTERVAL)) || self.path.is_empty() {
            self.replan(map, here.cell());
        }
        let noise = if self.should_throw() { self.throw(grid, here) } else { None };
        let position = self.follow_path(ground, here, goal, speed);
        IntruderAction { position, noise, strike: None }
    }

    /// Whether the bot, at `here`, wants to shut a door that it has come through or to put out a lamp.
    pub(super) fn would_turn_off(&self, grid: &Grid, id: FixtureId, here: Point) -> bool {
        let fixture = &grid.fixtures()[id];
        if !grid.is_on(id) {
            return false;
        }
        if fixture.is_door() {
            let is_ahead = self.path.iter().any(|&cell| fixture.cells.contains(cell));
            return !fixture.usual_state() && !is_ahead && !self.path.is_empty() && !self.is_fleeing();
        }
        let nearest = self.threats.nearest_mobile(here);
        nearest.is_none_or(|guard| guard.distance(here) > self.scale.cells(LAMP_WITNESS_RANGE))
    }

    /// Approaches or strikes a nearby guard from behind, if no guard can see the intruder.
    fn attack(&mut self, map: Surroundings<'_>, here: Point, speed: f32) -> Option<IntruderAction> {
        if self.kit.knock_outs == 0 {
            return None;
        }
        let strike_range = self.kit.strike_range_at(self.scale);
        let (victim, position) = self.threats.victim(map.grid, here, strike_range, self.ticks)?;
        let distance = here.distance(position);
        if distance > strike_range {
            self.path.clear();
            let step = speed.min(distance - 0.9 * strike_range);
            return Some(IntruderAction::move_to(here.towards(position, step)));
        }
        self.kit.knock_outs -= 1;
        let strike = Strike { victim, ticks: self.kit.knock_out_ticks };
        Some(IntruderAction { position: here, noise: None, strike: Some(strike) })
    }

    /// Records whether the intruder is nearer to `goal` than before. A new goal resets the record.
    fn track_progress(&mut self, grid: &Grid, here: Point, goal: Option<Point>) {
        let goal = goal.map(Point::cell);
        if self.goal_distances.as_ref().map(CostField::source) != goal {
            self.goal_distances = goal.map(CostField::new);
            self.best_distance = f32::INFINITY;
            self.last_progress = self.ticks;
        }
        let Some(goal_distances) = &mut self.goal_distances else { return };
        let distance = goal_distances.distance(grid, here.cell());
        if distance < self.best_distance {
            self.best_distance = distance;
            self.last_progress = self.ticks;
        }
    }

    fn stalled_ticks(&self) -> u64 {
        self.ticks - self.last_progress
    }

    fn replan(&mut self, map: Surroundings<'_>, here: Cell) {
        self.path = match self.route_to_goal(map, here) {
            // Hiding is no use to an intruder that has been seen.
            Some(route) if self.is_fleeing() || self.is_acceptable(map.grid, here, &route) => route,
            _ => self.route_to_cover(map, here),
        };
    }

    /// The cheapest route that gets [`PLANNING_HORIZON`] nearer to the goal, last cell first.
    ///
    /// This is A* as Dijkstra's algorithm on reduced costs: a step costs
    /// `length * (1 + CROSSING_COST * danger) + h(to) - h(from)`, where h is the walking distance to the goal.
    fn route_to_goal(&mut self, map: Surroundings<'_>, here: Cell) -> Option<Vec<Cell>> {
        let heuristic = self.goal_distances.as_mut()?;
        let remaining = heuristic.distance(map.ground, here);
        // A closed door may have cut the intruder off from the goal.
        if !remaining.is_finite() {
            return None;
        }
        let remaining_at_end = (remaining - self.scale.cells(PLANNING_HORIZON)).max(0.0);
        let mut costs = CostField::new(here);
        for _ in 0..self.scale.area(PLANNING_AREA).min(MAX_EXPANSIONS) {
            let reduced_cost = |from, to, length: f32| {
                let cost =
                    crossing_cost(length, self.threats.danger(map.grid, to) + light_danger(map.grid, to));
                cost + heuristic.distance(map.ground, to) - heuristic.distance(map.ground, from)
            };
            let (cell, _) = costs.expand(map.ground, reduced_cost)?;
            if heuristic.distance(map.ground, cell) <= remaining_at_end {
                return Some(costs.path_to(cell));
            }
        }
        None
    }

    /// Whether the start of `route` has few enough exposed cells. An intruder that is already exposed accepts any
    /// route that ends in an unexposed cell, since going on is then no worse than going back.
    fn is_acceptable(&self, grid: &Grid, here: Cell, route: &[Cell]) -> bool {
        let is_exposed = |cell: Cell| self.threats.danger(grid, cell) > EXPOSED_DANGER;
        let is_exposed_now = is_exposed(here);
        let next_cells = route.iter().rev().take(self.scale.cells(LOOKAHEAD).ceil() as usize);
        let exposed_ahead = next_cells.filter(|&&cell| is_exposed(cell)).count() as u64;
        let exposed = exposed_ahead.max(u64::from(is_exposed_now));
        let accepted = Metres((self.stalled_ticks() / self.scale.ticks(WAIT_PER_EXPOSED_METRE)) as f32);
        if exposed as f32 <= self.scale.cells(accepted) {
            return true;
        }
        let end = route.first().copied().unwrap_or(here);
        is_exposed_now && !is_exposed(end)
    }

    /// The route to the nearby cell that minimises `path cost + STOPPING_COST * danger`, last cell first.
    fn route_to_cover(&self, map: Surroundings<'_>, here: Cell) -> Vec<Cell> {
        let danger = |cell| self.threats.danger(map.grid, cell);
        let step_cost = |_, to, length| crossing_cost(length, danger(to));
        let mut costs = CostField::new(here);
        let candidates = std::iter::from_fn(|| costs.expand(map.ground, step_cost))
            .take(self.scale.area(COVER_AREA).min(MAX_EXPANSIONS));
        let stopping_cost = self.scale.cells(STOPPING_COST);
        let best = candidates.min_by_key(|&(cell, cost)| (cost + stopping_cost * danger(cell)).to_bits());
        best.map_or(Vec::new(), |(cell, _)| costs.path_to(cell))
    }

    /// Moves straight towards the furthest waypoint that this tick's step can aim at, and returns the new position.
    fn follow_path(&mut self, grid: &Grid, here: Point, goal: Option<Point>, speed: f32) -> Point {
        if let Some(goal) = goal
            && self.path.is_empty()
            && goal.cell() == here.cell()
        {
            return here.towards(goal, speed);
        }
        let mut reached = here;
        while let Some(waypoint) = self.path.last().map(|cell| cell.centre()) {
            let next = here.towards(waypoint, speed);
            if !grid.is_clear(here, next) {
                return if reached == here { here.towards(here.cell().centre(), speed) } else { reached };
            }
            reached = next;
            if next != waypoint {
                break;
            }
            self.path.pop();
        }
        reached
    }

    fn should_throw(&self) -> bool {
        let wait = self.scale.ticks(THROW_AFTER);
        self.kit.throws > 0 && self.stalled_ticks() >= wait && self.ticks - self.last_throw >= wait
    }

    /// Throws a noise as far as possible, to a visible point that is closer to the nearest mobile guard than to `here`.
    fn throw(&mut self, grid: &Grid, here: Point) -> Option<Sound> {
        let listener = self.threats.nearest_mobile(here)?;
        let is_useful = |spot: &Point| {
            grid.is_walkable(spot.cell())
                && grid.visibility(here.cell(), spot.cell()) > 0.0
                && spot.distance(listener) < spot.distance(here)
        };
        let range = self.kit.throw_range_at(self.scale);
        let spots = (0..THROW_ATTEMPTS).map(|_| draw_landing_point(here, range, &mut self.stream));
        let at = spots.filter(is_useful).max_by_key(|spot| spot.distance(here).to_bits())?;
        self.kit.throws -= 1;
        self.last_throw = self.ticks;
        Some(Sound { at, loudness: Sound::STONE })
    }
}

/// What light adds to the danger of a cell on a level that has darkness, for the guards that the bot has not seen.
fn light_danger(grid: &Grid, cell: Cell) -> f32 {
    if grid.has_darkness() && !grid.is_enclosed(cell) { LIT_DANGER * grid.light(cell) } else { 0.0 }
}

/// The cost of a step of `length` cells into a cell of the given danger.
fn crossing_cost(length: f32, danger: f32) -> f32 {
    length * (1.0 + CROSSING_COST * danger)
}

/// A point in a uniform direction from `here`, at between half and all of `range`.
fn draw_landing_point(here: Point, range: f32, stream: &mut Stream) -> Point {
    let direction = stream.uniform() * 360.0;
    let distance = range * (0.5 + stream.uniform() / 2.0);
    here.offset(direction, distance)
}
