//! The fixtures on a map: placing them, switching them, and the terrain that each state gives.

use std::sync::Arc;

use super::BATCH;
use super::batch_collision::cell_indices;
use super::fixture::{Fixture, FixtureId, FixtureKind};
use super::light::lit_box;
use super::lighting::Lighting;
use super::{Grid, Terrain};
use crate::geometry::{Cell, Point};
use crate::simd::dispatch;
use crate::spec::Invalid;

/// However short its arms, a body in the middle of the next cell can get at a fixture.
const LEAST_REACH: f32 = 0.75;

impl Grid {
    /// Returns this map with more fixtures, each in its usual state. Set the [scale](Self::with_scale) first.
    ///
    /// ```
    /// use posse_common::geometry::{Cell, CellBox};
    /// use posse_common::grid::{Fixture, FixtureKind, Grid};
    ///
    /// let cells = CellBox { min: Cell::new(2, 0), max: Cell::new(2, 0) };
    /// let kind = FixtureKind::Door { key: None, is_kept_open: false };
    /// let grid = ".....".parse::<Grid>()?.with_fixtures([Fixture { name: "gate".to_owned(), cells, kind }])?;
    /// assert_eq!(grid.visibility(Cell::new(0, 0), Cell::new(4, 0)), 0.0);
    /// assert!(grid.connects(Cell::new(0, 0), Cell::new(4, 0)));
    /// # Ok::<(), posse_common::spec::Invalid>(())
    /// ```
    pub fn with_fixtures(mut self, fixtures: impl IntoIterator<Item = Fixture>) -> Result<Self, Invalid> {
        let mut fixtures = fixtures.into_iter().peekable();
        if fixtures.peek().is_none() {
            return Ok(self);
        }
        let mut terrain: Vec<Terrain> = self.terrain.iter().copied().collect();
        for fixture in fixtures {
            let id = self.list_fixture(fixture)?;
            for (cell, replacement) in self.terrain_of_fixture(id) {
                terrain[self.bounds().offset_of(cell)] = replacement;
            }
        }
        let Self { scale, play_area, fixtures, states, lighting, .. } = self;
        let plan =
            Self { scale, play_area, fixtures, states, ..Self::new(self.width, self.height, terrain)? };
        plan.with_lighting(Arc::unwrap_or_clone(lighting))
    }

    /// Returns this map with another ambient level and other painted regions.
    pub fn with_lighting(mut self, lighting: Lighting) -> Result<Self, Invalid> {
        lighting.validate()?;
        self.lighting = Arc::new(lighting);
        self.light = (!self.lighting.is_daylight()).then(|| self.light_in(self.bounds()).into());
        Ok(self)
    }

    /// The light that comes from no lamp.
    pub fn lighting(&self) -> &Lighting {
        &self.lighting
    }

    /// The doors, lamps, lockers, vents and loot.
    pub fn fixtures(&self) -> &[Fixture] {
        self.fixtures.list()
    }

    /// Whether a fixture is open, lit or in its place.
    pub fn is_on(&self, fixture: FixtureId) -> bool {
        self.states[fixture]
    }

    /// The fixture called `name`.
    pub fn fixture_named(&self, name: &str) -> Option<FixtureId> {
        self.fixtures.named(name)
    }

    /// The door, locker or vent that covers `cell`.
    #[inline]
    pub fn fixture_at(&self, cell: Cell) -> Option<FixtureId> {
        self.fixtures.at(cell)
    }

    /// Whether `cell` is in a closed door, a closed locker or a vent.
    #[inline]
    pub fn is_enclosed(&self, cell: Cell) -> bool {
        self.terrain(cell) == Terrain::ENCLOSED && self.fixture_at(cell).is_some()
    }

    /// Whether `cell` is in a locker or a vent.
    #[inline]
    pub fn is_hiding_place(&self, cell: Cell) -> bool {
        self.fixture_at(cell).is_some_and(|id| self.fixtures()[id].is_hiding_place())
    }

    /// Whether an arm could stretch from one point to the other: the way is clear, and through nothing enclosed.
    pub fn is_unobstructed(&self, from: Point, to: Point) -> bool {
        self.is_clear(from, to) && !from.cell().line_to(to.cell()).any(|cell| self.is_enclosed(cell))
    }

    /// Whether a body at `from` with arms `reach` cells long can get at a fixture.
    pub fn can_get_at(&self, fixture: FixtureId, from: Point, reach: f32) -> bool {
        let fixture = &self.fixtures()[fixture];
        fixture.is_within(reach.max(LEAST_REACH), from)
            && self.is_face_visible(from.cell(), fixture.nearest_point(from).cell())
    }

    /// Whether the map has a locker.
    pub fn has_lockers(&self) -> bool {
        self.fixtures.has_lockers()
    }

    /// The locker that `cell` is in, or that an intruder could slip into from there if no wall is in the way.
    #[inline]
    pub fn locker_near(&self, cell: Cell) -> Option<FixtureId> {
        self.fixtures.locker_near(self.index(cell)?)
    }

    /// Visits the index of each point that has a [locker near](Self::locker_near), with that locker. All must be on the map.
    pub(crate) fn for_each_near_a_locker(
        &self,
        xs: &[f32],
        ys: &[f32],
        mut visit: impl FnMut(usize, FixtureId),
    ) {
        let mut entries = [0; BATCH];
        let mut slots = [0; BATCH + 1];
        for (first, (xs, ys)) in (0..).step_by(BATCH).zip(xs.chunks(BATCH).zip(ys.chunks(BATCH))) {
            dispatch!(cell_indices(self, xs, ys, &mut entries));
            self.fixtures.look_up_lockers(&mut entries[..xs.len()]);
            // A branch here would often be mispredicted.
            let mut count = 0;
            for (slot, &entry) in entries[..xs.len()].iter().enumerate() {
                slots[count] = slot;
                count += usize::from(entry > 0);
            }
            slots[..count].iter().for_each(|&slot| visit(first + slot, entries[slot] as FixtureId - 1));
        }
    }

    /// The open floor beside a locker, from which it is opened and onto which one leaves it.
    pub fn locker_front(&self, locker: FixtureId) -> Option<Cell> {
        let mut beside = self.fixtures()[locker].cells.cells().flat_map(Cell::sides);
        beside.find(|&cell| self.is_walkable(cell) && self.fixture_at(cell).is_none())
    }

    /// Adds a fixture to the table, without its terrain.
    pub(super) fn list_fixture(&mut self, fixture: Fixture) -> Result<FixtureId, Invalid> {
        let (bounds, is_on) = (self.bounds(), fixture.usual_state());
        let id = Arc::make_mut(&mut self.fixtures).add(fixture, bounds, self.scale)?;
        self.states.push(is_on);
        Ok(id)
    }

    /// Changes a fixture's state, and the light if it is a lamp. The caller must then change the terrain.
    pub(super) fn set_state(&mut self, fixture: FixtureId, is_on: bool) {
        self.states[fixture] = is_on;
        if !self.fixtures()[fixture].is_terrain() {
            self.repair_light(lit_box(&self.fixtures()[fixture]));
        }
    }

    /// The terrain that a fixture gives its cells in its present state.
    pub(super) fn terrain_of_fixture(&self, id: FixtureId) -> Vec<(Cell, Terrain)> {
        let fixture = &self.fixtures()[id];
        let is_closed_over = |cell: Cell| {
            let mut states = self.fixtures().iter().zip(&self.states);
            states.any(|(door, is_on)| door.is_door() && !is_on && door.cells.contains(cell))
        };
        let terrain = |cell: Cell| match fixture.kind {
            FixtureKind::RemoteDoor if is_closed_over(cell) => Terrain::WALL,
            FixtureKind::RemoteDoor => self.floor_plan().terrain(cell),
            _ if self.states[id] => Terrain::FLOOR,
            _ => Terrain::ENCLOSED,
        };
        fixture.cells.cells().filter(|_| fixture.is_terrain()).map(|cell| (cell, terrain(cell))).collect()
    }
}
