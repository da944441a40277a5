//! The evading bot. Like the guards it does not cheat: it reckons only with those whom it has lately seen.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::random::Stream;
use posse_common::sensor::Sound;

use crate::body::Guard;
use crate::field::Field;
use crate::setup::Evasion;
use crate::tricks::{BLOW_RANGE, Ploy, THROW_RANGE};
use crate::watcher::{Watcher, danger};

/// The ticks for which it reckons with a guard who has gone out of sight.
const MEMORY: u64 = 25;
/// It plans a route that gains this many cells, every few ticks, looking at no more than so many cells.
const AHEAD: f32 = 24.0;
const REPLAN_TICKS: u64 = 3;
const MAX_EXPANSIONS: usize = 3000;
/// The cells that it looks at for a hiding place.
const HIDING_PLACES: usize = 200;
/// The cells of detour that it would make to avoid crossing one cell in plain view, and to avoid stopping in one.
const CROSSING_COST: f32 = 6.0;
const STOPPING_COST: f32 = 60.0;
/// It waits if its route is watched within this many cells.
const NEXT_STRETCH: usize = 8;
/// A cell of more danger than this is watched.
const WATCHED: f32 = 0.3;
/// For each so many ticks without progress it dares one more watched cell, so that no camera holds it up for ever.
const PATIENCE: u64 = 25;
/// It throws a noise after this many ticks without progress, and no more often.
const THROW_AFTER: u64 = 30;
const THROW_ATTEMPTS: usize = 24;
/// It creeps up on a guard whose back is turned within this many cells.
const STALK_RANGE: f32 = 4.0;

#[derive(Debug)]
pub(crate) struct Evader {
    /// What is left of this round's allowances.
    kit: Evasion,
    stream: Stream,
    ticks: u64,
    /// By the guard's place in the world's list.
    watchers: BTreeMap<usize, Watcher>,
    /// Distances from where it is going.
    compass: Option<Field>,
    /// The nearest that it has come to there, and when.
    progress: (f32, u64),
    threw: u64,
    /// Last first.
    path: Vec<Cell>,
}

impl Evader {
    pub(crate) fn new(kit: Evasion, stream: Stream) -> Self {
        let (ticks, watchers, compass, progress, threw, path) = Default::default();
        Self { kit, stream, ticks, watchers, compass, progress, threw, path }
    }

    pub(crate) fn forget_path(&mut self) {
        (self.path, self.compass) = Default::default();
    }

    /// Notes the guards that it can see from `here`, and returns whether it has any to reckon with.
    pub(crate) fn look(&mut self, grid: &Grid, here: Point, guards: &[Guard]) -> bool {
        self.ticks += 1;
        let in_sight =
            |at: Point| here.distance(at) <= self.kit.sight && grid.visibility(here.cell(), at.cell()) > 0.0;
        for (index, guard) in guards.iter().enumerate().filter(|(_, guard)| in_sight(guard.pose.position)) {
            let (view, walks) = (guard.view(), guard.setup.kit.body.has_legs());
            if guard.is_alert() && (walks || view.is_some()) {
                self.watchers.insert(
                    index,
                    Watcher {
                        pose: guard.pose,
                        view,
                        walks,
                        is_prey: walks && self.kit.knock_outs > 0,
                        seen: self.ticks,
                    },
                );
            } else {
                self.watchers.remove(&index);
            }
        }
        self.watchers.retain(|_, watcher| self.ticks - watcher.seen <= MEMORY);
        !self.watchers.is_empty()
    }

    /// One tick on the way to `goal`, or of lying low if there is none.
    pub(crate) fn act(&mut self, grid: &Grid, here: Point, goal: Option<Point>, speed: f32) -> Ploy {
        if let Some((index, back)) = self.victim(grid, here) {
            if here.distance(back) > BLOW_RANGE {
                self.path.clear();
                return Ploy {
                    position: here.towards(back, speed.min(here.distance(back) - 0.9 * BLOW_RANGE)),
                    ..Ploy::default()
                };
            }
            self.kit.knock_outs -= 1;
            return Ploy { position: here, noise: None, blow: Some((index, self.kit.knock_out_ticks)) };
        }
        let stalled = self.note_progress(grid, here, goal);
        if self.ticks.is_multiple_of(REPLAN_TICKS) || self.path.is_empty() {
            let route =
                self.route(grid, here.cell()).filter(|route| self.dares(grid, here.cell(), route, stalled));
            self.path = route.unwrap_or_else(|| self.way_to_cover(grid, here.cell()));
        }
        let noise =
            (stalled.min(self.ticks - self.threw) >= THROW_AFTER).then(|| self.throw(grid, here)).flatten();
        Ploy { position: self.follow(grid, here, goal, speed), noise, blow: None }
    }

    /// A guard nearby with his back turned, if nobody else is looking.
    fn victim(&self, grid: &Grid, here: Point) -> Option<(usize, Point)> {
        let is_unwatched =
            self.watchers.values().all(|watcher| !watcher.faces(here) || watcher.exposure(grid, here) == 0.0);
        let is_ripe = |(_, watcher): &(&usize, &Watcher)| {
            let back = watcher.pose.position;
            watcher.seen == self.ticks
                && watcher.can_be_struck_from(here)
                && here.distance(back) <= STALK_RANGE
                && grid.is_clear(here, back)
        };
        let ripe = self.watchers.iter().filter(|_| is_unwatched && self.kit.knock_outs > 0).filter(is_ripe);
        ripe.map(|(&index, watcher)| (index, watcher.pose.position))
            .min_by_key(|(_, back)| here.distance(*back).to_bits())
    }

    /// Returns the ticks since it last got nearer to its goal.
    fn note_progress(&mut self, grid: &Grid, here: Point, goal: Option<Point>) -> u64 {
        if self.compass.as_ref().map(|compass| compass.source) != goal.map(Point::cell) {
            (self.compass, self.progress) =
                (goal.map(|goal| Field::around(goal.cell())), (f32::INFINITY, self.ticks));
        }
        let left = self.compass.as_mut().map_or(f32::INFINITY, |compass| compass.distance(grid, here.cell()));
        if left < self.progress.0 {
            self.progress = (left, self.ticks);
        }
        self.ticks - self.progress.1
    }

    /// The cheapest way onwards, counting danger as distance. Charging each step less the ground that it gains makes it A*.
    fn route(&mut self, grid: &Grid, here: Cell) -> Option<Vec<Cell>> {
        let (compass, mut ways) = (self.compass.as_mut()?, Field::around(here));
        // A closed door may have cut it off from its goal.
        let enough = (Some(compass.distance(grid, here)).filter(|left| left.is_finite())? - AHEAD).max(0.0);
        for _ in 0..MAX_EXPANSIONS {
            let toll = |from, to, length: f32| {
                length * (1.0 + CROSSING_COST * danger(&self.watchers, grid, to)) + compass.distance(grid, to)
                    - compass.distance(grid, from)
            };
            let (cell, _) = ways.grow(grid, toll)?;
            if compass.distance(grid, cell) <= enough {
                return Some(ways.path_to(cell));
            }
        }
        None
    }

    /// Once it is in view, going on is no worse than going back, unless it would have to stop in view.
    fn dares(&self, grid: &Grid, here: Cell, route: &[Cell], stalled: u64) -> bool {
        let is_watched = |cell: Cell| danger(&self.watchers, grid, cell) > WATCHED;
        let exposed = route
            .iter()
            .rev()
            .take(NEXT_STRETCH)
            .filter(|&&cell| is_watched(cell))
            .count()
            .max(usize::from(is_watched(here)));
        exposed as u64 <= stalled / PATIENCE
            || is_watched(here) && !is_watched(route.first().copied().unwrap_or(here))
    }

    /// The way to the place nearby that best trades a walk against being seen, on the way and once there.
    fn way_to_cover(&self, grid: &Grid, here: Cell) -> Vec<Cell> {
        let (mut ways, danger) = (Field::around(here), |cell| danger(&self.watchers, grid, cell));
        let places = std::iter::from_fn(|| {
            ways.grow(grid, |_, to, length| length * (1.0 + CROSSING_COST * danger(to)))
        });
        let best = places
            .take(HIDING_PLACES)
            .min_by_key(|&(cell, cost)| (cost + STOPPING_COST * danger(cell)).to_bits());
        best.map_or(Vec::new(), |(cell, _)| ways.path_to(cell))
    }

    fn follow(&mut self, grid: &Grid, here: Point, goal: Option<Point>, speed: f32) -> Point {
        let mut reached = goal
            .filter(|goal| self.path.is_empty() && goal.cell() == here.cell())
            .map_or(here, |goal| here.towards(goal, speed));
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

    /// Throws a noise to where the nearest guard will hear it, as far from itself as it can.
    fn throw(&mut self, grid: &Grid, here: Point) -> Option<Sound> {
        let walkers = self.watchers.values().filter(|watcher| watcher.walks && self.kit.throws > 0);
        let ears =
            walkers.map(|watcher| watcher.pose.position).min_by_key(|ears| here.distance(*ears).to_bits())?;
        let spots = (0..THROW_ATTEMPTS).map(|_| {
            here.offset(self.stream.uniform() * 360.0, THROW_RANGE * (0.5 + self.stream.uniform() / 2.0))
        });
        let at = spots
            .filter(|spot| {
                grid.is_walkable(spot.cell())
                    && grid.visibility(here.cell(), spot.cell()) > 0.0
                    && spot.distance(ears) < spot.distance(here)
            })
            .max_by_key(|spot| spot.distance(here).to_bits())?;
        (self.kit.throws, self.threw) = (self.kit.throws - 1, self.ticks);
        Some(Sound { at, loudness: Sound::STONE })
    }
}
