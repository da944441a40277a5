//! The lookup table for batched ray casting: one byte for each cell and each quadrant of ray direction.
//!
//! It allows empty-space skipping. The size of each clear square comes from the maximal-square dynamic programme.

use super::Grid;
use super::cow_table::CowTable;
use crate::geometry::{Cell, CellBox};

/// An entry below this value is the cell's transparency in percent. An entry from this value to [`OPEN`] is
/// `CORNER_BLOCKED + transparency`: two opaque cells meet at the cell's near corner, so no ray enters diagonally.
pub(super) const CORNER_BLOCKED: i32 = 100;
/// An entry above this value is `OPEN + side`, for a fully transparent cell. `side` is that of the clear square
/// whose near corner is the cell, and is the number of cells that a ray may skip.
pub(super) const OPEN: i32 = 200;

/// The largest side of a clear square that an entry can hold.
const LONGEST: u8 = u8::MAX - OPEN as u8;

impl Grid {
    /// Four row-major tables, for rays that go right and down, left and down, right and up, and left and up.
    pub(super) fn sight_table(&self) -> &CowTable<u8> {
        self.sight_table.get_or_init(|| {
            let Some(plan) = &self.plan else { return self.build_sight_table().into() };
            let mut table = plan.sight_table().clone();
            self.changed.values().for_each(|&area| self.repair_sight_table(&mut table, area));
            table
        })
    }

    fn build_sight_table(&self) -> Vec<u8> {
        let mut table = vec![0; 4 * self.terrain.len()];
        for quadrant in Quadrant::all(self) {
            for step in self.bounds().cells() {
                let entry = quadrant.entry(step, |index| table[index]);
                table[quadrant.index(step)] = entry;
            }
        }
        table
    }

    /// Works out the entries of the `changed` cells again, and then those that depend on an entry that came out differently.
    pub(super) fn repair_sight_table(&self, table: &mut CowTable<u8>, changed: CellBox) {
        // A cell's corner depends on the two cells beside it.
        let changed = changed.expanded(1).intersection(self.bounds());
        let last = self.bounds().max;
        for quadrant in Quadrant::all(self) {
            let [one, other] = [changed.min, changed.max].map(|corner| quadrant.mirror(corner));
            let seeds = CellBox { min: one, max: one }.union(CellBox { min: other, max: other });
            let mut end = seeds.max.x;
            for y in seeds.min.y..=last.y {
                let mut last_changed = None;
                let mut x = seeds.min.x;
                while x <= end.min(last.x) {
                    let step = Cell::new(x, y);
                    if table.set(quadrant.index(step), quadrant.entry(step, |index| table[index])) {
                        last_changed = Some(x);
                        end = end.max(x + 1);
                    }
                    x += 1;
                }
                if last_changed.is_none() && y >= seeds.max.y {
                    break;
                }
                end = last_changed.map_or(0, |x| x + 1).max(seeds.max.x);
            }
        }
    }
}

/// One direction of rays. A *step* is a cell in mirrored coordinates, which count from the corner that the rays go to.
/// An entry then depends only on the entries to its left and above it.
struct Quadrant<'a> {
    grid: &'a Grid,
    number: usize,
}

impl<'a> Quadrant<'a> {
    fn all(grid: &'a Grid) -> impl Iterator<Item = Self> {
        (0..4).map(move |number| Self { grid, number })
    }

    /// Converts a step to its cell, and a cell to its step.
    #[inline]
    fn mirror(&self, step: Cell) -> Cell {
        let last = self.grid.bounds().max;
        let goes_left = self.number % 2 == 1;
        let goes_up = self.number / 2 == 1;
        Cell::new(
            if goes_left { step.x } else { last.x - step.x },
            if goes_up { step.y } else { last.y - step.y },
        )
    }

    #[inline]
    fn index(&self, step: Cell) -> usize {
        self.number * self.grid.terrain.len() + self.grid.bounds().offset_of(self.mirror(step))
    }

    /// The entry of `step`, given the table so far. Cells outside the map count as clear.
    #[inline]
    fn entry(&self, step: Cell, table: impl Fn(usize) -> u8) -> u8 {
        let occlusion =
            |step: Cell| self.grid.index(self.mirror(step)).map(|at| self.grid.terrain[at].occlusion());
        let own = occlusion(step).unwrap_or(0);
        let is_corner_blocked =
            occlusion(step.shifted(1, 0)) == Some(100) && occlusion(step.shifted(0, 1)) == Some(100);
        if own > 0 || is_corner_blocked {
            return 100 - own + u8::from(is_corner_blocked) * CORNER_BLOCKED as u8;
        }
        // A blocked corner reads as no square. Only the cell diagonally behind uses it, and that touches the two walls.
        let square = |step: Cell| {
            if step.x < 0 || step.y < 0 {
                LONGEST
            } else {
                table(self.index(step)).saturating_sub(OPEN as u8)
            }
        };
        let smallest =
            square(step.shifted(-1, 0)).min(square(step.shifted(0, -1))).min(square(step.shifted(-1, -1)));
        OPEN as u8 + (smallest + 1).min(LONGEST)
    }
}
