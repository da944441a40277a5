//! A level's fixtures, indexed by name and by cell.

use std::collections::BTreeMap;

use super::fixture::{Fixture, FixtureId, FixtureKind};
use crate::geometry::{Cell, CellBox};
use crate::limits::{MAX_CHANGED_CELLS, MAX_FIXTURES};
use crate::simd::look_up;
use crate::spec::{Invalid, count_within};
use crate::units::{Metres, Scale};

/// An intruder can slip into a locker from this far away.
const HIDING_RANGE: Metres = Metres(2.0);

#[derive(Clone, Debug, Default)]
pub(super) struct FixtureTable {
    list: Vec<Fixture>,
    by_name: BTreeMap<String, FixtureId>,
    /// The fixtures that are terrain.
    by_cell: BTreeMap<Cell, FixtureId>,
    /// A bit for each of their cells, by row and column modulo 64, which spares most lookups the tree. It is empty if
    /// there is no such cell.
    occupied: Vec<u64>,
    /// For each cell in row-major order, 1 plus the id of the nearest locker in range, or 0. Every particle looks this
    /// up in every tick, which a tree would make slow. It is empty if there is no locker.
    nearest_locker: Vec<u16>,
}

impl FixtureTable {
    pub(super) fn list(&self) -> &[Fixture] {
        &self.list
    }

    pub(super) fn named(&self, name: &str) -> Option<FixtureId> {
        self.by_name.get(name).copied()
    }

    #[inline]
    pub(super) fn at(&self, cell: Cell) -> Option<FixtureId> {
        let row = self.occupied.get(cell.y as usize % 64)?;
        if row >> (cell.x & 63) & 1 == 0 { None } else { self.by_cell.get(&cell).copied() }
    }

    pub(super) fn has_lockers(&self) -> bool {
        !self.nearest_locker.is_empty()
    }

    #[inline]
    pub(super) fn locker_near(&self, index: usize) -> Option<FixtureId> {
        usize::from(*self.nearest_locker.get(index)?).checked_sub(1)
    }

    /// Replaces each cell's index by 1 plus the id of the locker near it, or by 0.
    pub(super) fn look_up_lockers(&self, indices: &mut [i32]) {
        look_up(&self.nearest_locker, indices);
    }

    /// Adds a fixture to a map with these `bounds`, or changes nothing if it does not fit.
    pub(super) fn add(
        &mut self,
        fixture: Fixture,
        bounds: CellBox,
        scale: Scale,
    ) -> Result<FixtureId, Invalid> {
        self.check(&fixture, bounds)?;
        let id = self.list.len();
        if fixture.is_terrain() {
            self.by_cell.extend(fixture.cells.cells().map(|cell| (cell, id)));
            self.occupied.resize(64, 0);
            for cell in fixture.cells.cells() {
                self.occupied[cell.y as usize % 64] |= 1 << (cell.x & 63);
            }
        }
        self.by_name.insert(fixture.name.clone(), id);
        self.list.push(fixture);
        if self.list[id].kind == FixtureKind::Locker {
            self.index_locker(id, bounds, scale.cells(HIDING_RANGE).max(1.0));
        }
        Ok(id)
    }

    fn check(&self, fixture: &Fixture, bounds: CellBox) -> Result<(), Invalid> {
        fixture.validate(bounds)?;
        count_within("doors, lamps, lockers, vents and loot", self.list.len() + 1, 0..=MAX_FIXTURES)?;
        if let Some(earlier) = self.named(&fixture.name) {
            let problem =
                match (self.list[earlier].is_door() && fixture.is_door(), self.list[earlier].kind.name()) {
                    (true, _) => format!("two doors are called `{}`", fixture.name),
                    (false, kind) => format!("a {kind} is called `{}` already", fixture.name),
                };
            return Err(Invalid::new(problem).under("name"));
        }
        if !fixture.is_terrain() {
            return count_within("cells of a lamp or of loot", fixture.cells.area(), 1..=1);
        }
        let covered = self.by_cell.len() + fixture.cells.area();
        count_within("cells in all doors, lockers and vents", covered, 0..=MAX_CHANGED_CELLS)?;
        // Two lengths of a vent share the cell of a bend. One that remote doors share is wall while any of them is closed.
        let may_share = matches!(fixture.kind, FixtureKind::Vent | FixtureKind::RemoteDoor);
        let mut overlapped = fixture.cells.cells().filter_map(|cell| Some(&self.list[self.at(cell)?]));
        match overlapped.find(|other| !may_share || other.kind != fixture.kind) {
            Some(other) => Err(Invalid::new(format!("it overlaps `{}`", other.name)).under("at")),
            None => Ok(()),
        }
    }

    fn index_locker(&mut self, id: FixtureId, bounds: CellBox, range: f32) {
        self.nearest_locker.resize(bounds.area(), 0);
        let rank = |id: FixtureId, cell: Cell| {
            (self.list[id].nearest_point(cell.centre()).distance(cell.centre()), self.list[id].cells.min)
        };
        for cell in self.list[id].cells.expanded(range as i32).intersection(bounds).cells() {
            let entry = &mut self.nearest_locker[bounds.offset_of(cell)];
            let is_nearest = *entry == 0 || rank(id, cell) < rank(usize::from(*entry) - 1, cell);
            if is_nearest && rank(id, cell).0 <= range {
                *entry = id as u16 + 1;
            }
        }
    }
}
