//! The play area: the connected areas of a map in which an intruder can be.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Grid;
use crate::geometry::Cell;
use crate::spec::Invalid;

/// A play area that leaves out some of the walkable cells.
#[derive(Debug)]
pub(super) struct PlayArea {
    /// One cell of each connected area in play.
    seeds: Vec<Cell>,
    /// In row-major order. A wall is not left out, so that it is in play if it later opens.
    is_left_out: Vec<bool>,
}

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
        self.play_area = if seeds.is_empty() { None } else { PlayArea::around(seeds, &self)?.map(Arc::new) };
        self.play_cells.take();
        self.derived = Default::default();
        Ok(self)
    }

    /// One cell of each connected area in play. The list is empty if every walkable cell is in play.
    pub fn play_area_seeds(&self) -> &[Cell] {
        self.play_area.as_ref().map_or(&[], |area| &area.seeds)
    }

    /// Whether an intruder can be in `cell`.
    #[inline]
    pub fn is_in_play(&self, cell: Cell) -> bool {
        let is_left_out =
            |area: &Arc<PlayArea>| self.index(cell).is_some_and(|index| area.is_left_out[index]);
        self.is_walkable(cell) && !self.play_area.as_ref().is_some_and(is_left_out)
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

impl PlayArea {
    /// Returns `None` if the seeds reach every walkable cell.
    fn around(seeds: &[Cell], grid: &Grid) -> Result<Option<Self>, Invalid> {
        let sectors = grid.sectors();
        let mut areas = BTreeSet::new();
        for &seed in seeds {
            grid.check_walkable(seed.centre())?;
            areas.extend(grid.sector_at(seed).map(|sector| sectors[sector].area));
        }
        let mut is_left_out = vec![false; grid.bounds().area()];
        for sector in (0..sectors.count()).filter(|&sector| !areas.contains(&sectors[sector].area)) {
            for index in sectors.cells(sector).iter().filter_map(|&cell| grid.index(cell)) {
                is_left_out[index] = true;
            }
        }
        // An area's label is its first sector. Fixed seeds do not tell a guard where in the area an intruder enters.
        let seeds = areas.iter().map(|&area| sectors.cells(area as usize)[0]).collect();
        Ok(is_left_out.contains(&true).then_some(Self { seeds, is_left_out }))
    }
}
