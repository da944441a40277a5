//! The play area: the connected areas of a map in which an intruder can be.

use std::sync::Arc;

use super::area_mask::AreaMask;
use super::{CellCounts, Grid};
use crate::geometry::Cell;
use crate::spec::Invalid;

impl Grid {
    /// Returns this map with a play area: the cells that a body can walk to from any of `seeds`. A guard's belief lives
    /// only there. With no seeds, every walkable cell is in play.
    ///
    /// ```
    /// use posse_common::{geometry::Cell, grid::Grid};
    ///
    /// let grid = "...#.".parse::<Grid>()?.with_play_area(&[Cell::new(1, 0)])?;
    /// assert!(grid.is_in_play(Cell::new(0, 0)) && !grid.is_in_play(Cell::new(4, 0)));
    /// # Ok::<(), posse_common::spec::Invalid>(())
    /// ```
    pub fn with_play_area(mut self, seeds: &[Cell]) -> Result<Self, Invalid> {
        seeds.iter().try_for_each(|seed| self.check_walkable(seed.centre()))?;
        let chosen = seeds.iter().filter_map(|&seed| self.sector_at(seed));
        self.play_area =
            if seeds.is_empty() { None } else { AreaMask::of(chosen, self.sectors()).map(Arc::new) };
        self.forget_play_area();
        Ok(self)
    }

    /// One cell of each connected area in play. The list is empty if every walkable cell is in play.
    pub fn play_area_seeds(&self) -> &[Cell] {
        self.play_area.as_ref().map_or(&[], |area| area.seeds())
    }

    /// Whether an intruder can be in `cell`.
    #[inline]
    pub fn is_in_play(&self, cell: Cell) -> bool {
        self.is_walkable(cell) && !self.is_left_out(cell)
    }

    /// The number of [play cells](Self::play_cells), which is known without listing them.
    pub fn play_cell_count(&self) -> usize {
        let CellCounts { walkable, in_play } = *self.counts();
        if in_play > 0 { in_play as usize } else { walkable as usize }
    }

    #[inline]
    pub(super) fn is_left_out(&self, cell: Cell) -> bool {
        self.play_area.as_ref().zip(self.index(cell)).is_some_and(|(area, index)| area.leaves_out(index))
    }

    pub(super) fn counts(&self) -> &CellCounts {
        self.counts.get_or_init(|| {
            if let Some(plan) = &self.plan {
                return *plan.counts();
            }
            let walkable = self.sectors().walkable();
            let in_play = walkable.iter().filter(|&&cell| !self.is_left_out(cell)).count();
            CellCounts { walkable: walkable.len() as isize, in_play: in_play as isize }
        })
    }

    /// Every cell in which an intruder can be, grouped by sector. If changes to the map have walled up the whole play
    /// area, this is every walkable cell.
    pub fn play_cells(&self) -> &[Cell] {
        let walkable = self.sectors().walkable();
        if self.play_area.is_none() {
            return walkable;
        }
        let in_play = || walkable.iter().copied().filter(|&cell| self.is_in_play(cell)).collect();
        let cells: &Vec<Cell> = self.play_cells.get_or_init(in_play);
        if cells.is_empty() { walkable } else { cells }
    }
}
