//! What a guard sees of the map itself: the state of fixtures and, if it has no floor plan, the ground.
//!
//! A guard sees these within its `notice` in any direction, and within the view of each visual sensor. Darkness hides
//! bodies, and not doors or walls.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::geometry::{Cell, CellBox, Point, Pose, unit_vector};
use posse_common::grid::{Fixture, FixtureId, FixtureKind, Grid};
use posse_common::limits::MAX_MAPPING_RANGE;
use posse_common::observation::MapBlock;
use posse_common::sensor::FieldOfView;

/// A cell counts as in view if any of it may be, which is within this distance of its centre.
const HALF_DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// The part of the map that a guard faces or is near, whatever is in the way.
pub(crate) struct MapSight<'a> {
    grid: &'a Grid,
    eye: Point,
    ahead: (f32, f32),
    /// The cosine and sine of half of each view's angle, with its range.
    wedges: Vec<((f32, f32), f32)>,
}

impl<'a> MapSight<'a> {
    pub(crate) fn new(grid: &'a Grid, pose: Pose, views: impl Iterator<Item = FieldOfView>) -> Self {
        let wedge =
            |view: FieldOfView| (unit_vector(view.angle / 2.0), view.range.min(MAX_MAPPING_RANGE as f32));
        Self {
            grid,
            eye: pose.position,
            ahead: unit_vector(pose.heading),
            wedges: views.map(wedge).collect(),
        }
    }

    /// The fixtures that the guard sees.
    pub(crate) fn fixtures(&self) -> Vec<FixtureId> {
        let fixtures = self.grid.fixtures();
        (0..fixtures.len()).filter(|&id| self.sees(&fixtures[id])).collect()
    }

    /// The ground that the guard sees, with the doors and lockers on it, and each cell of a vent as a vent of its own.
    ///
    /// Each line of sight is known as far as whatever stops it, so the guard's own map hides all that the true one does.
    pub(crate) fn ground(&self) -> (Vec<MapBlock>, Vec<FixtureId>, Vec<Fixture>) {
        let window = CellBox::around(self.eye, self.reach() + 2.0).intersection(self.grid.bounds());
        let mut is_seen = vec![false; window.area()];
        let mut mark = |cell: Cell| is_seen[window.offset_of(cell)] = true;
        mark(self.eye.cell());
        for target in window.cells().filter(|&cell| self.covers(cell)) {
            self.grid.trace_sight(self.eye.cell(), target, &mut mark);
        }
        // A line seldom reaches a wall that runs alongside it, though the floor at its foot is in plain view.
        let is_seen_floor = |cell: Cell| {
            window.contains(cell)
                && is_seen[window.offset_of(cell)]
                && self.grid.terrain(cell).transparency() > 0.0
        };
        let is_known = |&cell: &Cell| {
            is_seen[window.offset_of(cell)]
                || (!self.grid.is_walkable(cell) && cell.sides().into_iter().any(is_seen_floor))
        };
        let mut masks: BTreeMap<Cell, u64> = BTreeMap::new();
        let (mut fixtures, mut mouths) = (BTreeSet::new(), Vec::new());
        for cell in window.cells().filter(is_known) {
            let (corner, bit) = MapBlock::locate(cell);
            *masks.entry(corner).or_default() |= bit;
            match self.grid.fixture_at(cell) {
                // A vent's own box and name would tell the guard where it leads.
                Some(id) if self.grid.fixtures()[id].kind == FixtureKind::Vent => mouths.push(Fixture {
                    name: format!("mouth-{}-{}", cell.x, cell.y),
                    cells: CellBox { min: cell, max: cell },
                    kind: FixtureKind::Vent,
                }),
                other => fixtures.extend(other),
            }
        }

        let blocks = masks.into_iter().map(|(corner, seen)| MapBlock::of(self.grid, corner, seen));
        (blocks.collect(), fixtures.into_iter().collect(), mouths)
    }

    fn sees(&self, fixture: &Fixture) -> bool {
        let distance = self.eye.distance(fixture.nearest_point(self.eye));
        // Whoever stands where a lamp shines can tell whether it is lit, whichever way they face.
        let is_felt = !self.wedges.is_empty()
            && matches!(fixture.kind, FixtureKind::Lamp { radius, .. } if distance < radius);
        let is_in_sight =
            |cell: Cell| (is_felt || self.covers(cell)) && self.grid.is_face_visible(self.eye.cell(), cell);
        (is_felt || distance <= self.reach() + HALF_DIAGONAL) && fixture.cells.cells().any(is_in_sight)
    }

    fn reach(&self) -> f32 {
        self.wedges.iter().map(|&(_, range)| range).fold(0.0, f32::max)
    }

    fn covers(&self, cell: Cell) -> bool {
        let (dx, dy) = (cell.centre().x - self.eye.x, cell.centre().y - self.eye.y);
        let along = dx * self.ahead.0 + dy * self.ahead.1;
        let across = (dy * self.ahead.0 - dx * self.ahead.1).abs();
        let distance = self.eye.distance(cell.centre());
        self.wedges.iter().any(|&((cosine, sine), range)| {
            let is_inside = along >= distance * cosine;
            let is_by_an_edge = across * cosine - along * sine <= HALF_DIAGONAL
                && along * cosine + across * sine >= -HALF_DIAGONAL;
            distance <= range + HALF_DIAGONAL && (is_inside || is_by_an_edge)
        })
    }
}
