//! Where a guard can get to. Belief also lives where it cannot: in vents, in lockers and behind locked doors.

use std::collections::{BTreeSet, VecDeque};

use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{FixtureId, FixtureKind, Grid};

use crate::constants::APPROACH_AREA;

/// The most cells in the search for an approach, however small they are.
const MAX_APPROACH_CELLS: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reachability<'a> {
    /// Walkable wherever a target could be.
    grid: &'a Grid,
    /// Walkable wherever the guard could be.
    pub(crate) ground: &'a Grid,
    here: Cell,
    opens_lockers: bool,
}

impl<'a> Reachability<'a> {
    pub(crate) fn new(grid: &'a Grid, ground: &'a Grid, here: Point, abilities: &Abilities) -> Self {
        Self { grid, ground, here: here.cell(), opens_lockers: abilities.actions.contains(&Ability::Open) }
    }

    /// Whether a target could be anywhere that the guard could not.
    pub(crate) fn has_barriers(&self) -> bool {
        self.ground.layout_revision() != self.grid.layout_revision()
    }

    pub(crate) fn can_reach(&self, goal: Point) -> bool {
        self.ground.connects(self.here, goal.cell())
    }

    /// The locker at `place`, with the cell to open it from, if the guard can get there and open it.
    pub(crate) fn locker_at(&self, place: Point) -> Option<(FixtureId, Cell)> {
        let is_locker =
            |&id: &FixtureId| self.opens_lockers && self.grid.fixtures()[id].kind == FixtureKind::Locker;
        let locker = self.grid.fixture_at(place.cell()).filter(is_locker)?;
        let beside = self.grid.fixtures()[locker].cells.cells().flat_map(Cell::sides);
        let reachable = beside.filter(|cell| self.can_reach(cell.centre()));
        Some((
            locker,
            reachable.min_by_key(|cell| cell.centre().distance_squared(self.here.centre()).to_bits())?,
        ))
    }

    /// Whether the guard can look for a target at `place` itself, by walking there or by opening a locker.
    pub(crate) fn can_search(&self, place: Point) -> bool {
        self.can_reach(place) || self.locker_at(place).is_some()
    }

    /// The mouth of a vent or the locked door that is beside `place`, if the guard cannot pass it.
    pub(crate) fn barrier_beside(&self, place: Point) -> Option<Point> {
        let is_barrier = |&cell: &Cell| {
            self.grid.is_walkable(cell)
                && !self.ground.is_walkable(cell)
                && self.locker_at(cell.centre()).is_none()
        };
        place.cell().sides().into_iter().find(is_barrier).map(Cell::centre)
    }

    /// The goal for a guard that is after something at `place`. That is the place itself if the guard can search it, and
    /// otherwise the nearest way out of there, such as the mouth of a vent.
    pub(crate) fn approach(&self, place: Point) -> Option<Point> {
        if self.can_search(place) {
            return Some(place);
        }
        if !self.grid.connects(self.here, place.cell()) {
            return None;
        }
        let mut reached = BTreeSet::from([place.cell()]);
        let mut open = VecDeque::from([place.cell()]);
        for _ in 0..self.grid.scale().area(APPROACH_AREA).min(MAX_APPROACH_CELLS) {
            for next in open.pop_front()?.sides() {
                if self.can_reach(next.centre()) {
                    return Some(next.centre());
                }
                if self.grid.is_walkable(next) && reached.insert(next) {
                    open.push_back(next);
                }
            }
        }
        None
    }
}
