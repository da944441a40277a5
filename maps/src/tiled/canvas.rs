//! The raster that shapes are painted on, and the limit on that work.

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use crate::raster::{MAX_CELLS, Raster, terrain_from};

/// A part of what a shape covers.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Cells(CellBox),
    /// A thin strip along one side of a cell. It fills the cell unless the neighbour on that side already blocks as
    /// much, so that a door frame does not close its door.
    Sliver(Cell, Side),
}

impl Mark {
    pub(super) fn cell(cell: Cell) -> Self {
        Self::Cells(CellBox { min: cell, max: cell })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

/// The step to the neighbour on each [`Side`], in the order of the variants.
const STEPS: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

/// The work that is left, in painted cells, so that a small file cannot take unbounded time.
pub(super) struct Budget(u64);

impl Budget {
    pub(super) fn spend(&mut self, cells: u64) -> Result<(), Invalid> {
        self.check(cells)?;
        self.0 -= cells;
        Ok(())
    }

    fn check(&self, cells: u64) -> Result<(), Invalid> {
        if cells > self.0 {
            return Err(Invalid::new("its tiles or objects are too many or too large to draw"));
        }
        Ok(())
    }
}

pub(super) struct Canvas {
    raster: Raster,
    /// The terrain of the slivers on each side of each cell. Empty until the first sliver is painted.
    slivers: Vec<[Terrain; 4]>,
    pub(super) bounds: CellBox,
    pub(super) budget: Budget,
}

impl Canvas {
    pub(super) fn new((width, height): (u64, u64)) -> Result<Self, Invalid> {
        let raster = Raster::all_floor(width, height)?;
        let bounds = CellBox { min: Cell::new(0, 0), max: Cell::new(width as i32 - 1, height as i32 - 1) };
        Ok(Self { raster, slivers: Vec::new(), bounds, budget: Budget(MAX_CELLS) })
    }

    /// Fails at once if `copies` of `marks` are too much to paint, and not after most of the work.
    pub(super) fn check_cost(&self, marks: &[Mark], copies: usize) -> Result<(), Invalid> {
        let area = |mark: &Mark| match mark {
            Mark::Cells(cells) => cells.area() as u64,
            Mark::Sliver(..) => 1,
        };
        let cells = marks.iter().map(area).sum::<u64>().min(self.raster.terrain.len() as u64);
        self.budget.check(cells.saturating_sub(1) * copies as u64)
    }

    /// Paints `marks`, moved by `dx` and `dy` cells. Returns whether any of them is on the map.
    pub(super) fn paint(
        &mut self,
        marks: &[Mark],
        [dx, dy]: [i32; 2],
        terrain: Terrain,
    ) -> Result<bool, Invalid> {
        // Most tiles are one cell. That is free, since the number of tiles has a limit of its own.
        if let [Mark::Cells(CellBox { min, max })] = marks
            && min == max
        {
            let Some(index) = self.index(min.shifted(dx, dy)) else { return Ok(false) };
            self.raster.terrain[index] = combined(self.raster.terrain[index], terrain);
            return Ok(true);
        }
        self.budget.spend(marks.len().saturating_sub(1) as u64)?;
        let mut is_on_map = false;
        for &mark in marks {
            is_on_map |= match mark {
                Mark::Cells(CellBox { min, max }) => {
                    self.fill(CellBox { min: min.shifted(dx, dy), max: max.shifted(dx, dy) }, terrain)?
                }
                Mark::Sliver(cell, side) => self.add_sliver(cell.shifted(dx, dy), side, terrain),
            };
        }
        Ok(is_on_map)
    }

    fn fill(&mut self, cells: CellBox, terrain: Terrain) -> Result<bool, Invalid> {
        let CellBox { min, max } = cells.intersection(self.bounds);
        if min.x > max.x || min.y > max.y {
            return Ok(false);
        }
        self.budget.spend(((max.x - min.x + 1) * (max.y - min.y + 1) - 1) as u64)?;
        for y in min.y..=max.y {
            let row = y as usize * self.raster.width as usize;
            for below in &mut self.raster.terrain[row + min.x as usize..=row + max.x as usize] {
                *below = combined(*below, terrain);
            }
        }
        Ok(true)
    }

    fn add_sliver(&mut self, cell: Cell, side: Side, terrain: Terrain) -> bool {
        let Some(index) = self.index(cell) else { return false };
        self.slivers.resize(self.raster.terrain.len(), [Terrain::FLOOR; 4]);
        let sliver = &mut self.slivers[index][side as usize];
        *sliver = combined(*sliver, terrain);
        true
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        self.bounds.contains(cell).then(|| cell.y as usize * self.raster.width as usize + cell.x as usize)
    }

    /// Paints the slivers that are needed, now that their neighbours are known.
    pub(super) fn finish(mut self) -> Raster {
        for (cell, sides) in self.bounds.cells().zip(std::mem::take(&mut self.slivers)) {
            for (sliver, (dx, dy)) in
                sides.into_iter().zip(STEPS).filter(|&(sliver, _)| sliver != Terrain::FLOOR)
            {
                let neighbour = self
                    .index(cell.shifted(dx, dy))
                    .map_or(Terrain::FLOOR, |index| self.raster.terrain[index]);
                if combined(neighbour, sliver) != neighbour {
                    self.raster.overlay(cell, sliver);
                }
            }
        }
        self.raster
    }
}

/// The terrain that blocks if either does, and has the greater occlusion.
fn combined(one: Terrain, other: Terrain) -> Terrain {
    terrain_from(!one.is_walkable() || !other.is_walkable(), one.occlusion().max(other.occlusion()))
}
