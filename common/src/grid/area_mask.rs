//! A choice of some of a map's connected areas.

use std::collections::BTreeSet;

use super::sectors::{SectorId, Sectors};
use crate::geometry::Cell;

/// Some of a map's connected areas, but not all.
#[derive(Debug)]
pub(super) struct AreaMask {
    /// One cell of each chosen area.
    seeds: Vec<Cell>,
    /// In row-major order. A wall is not left out, so that it counts as chosen if it later opens.
    is_left_out: Vec<bool>,
}

impl AreaMask {
    /// The areas that contain the `chosen` sectors. Returns `None` if those are all the areas.
    pub(super) fn of(chosen: impl Iterator<Item = SectorId>, sectors: &Sectors) -> Option<Self> {
        let areas: BTreeSet<u32> = chosen.map(|sector| sectors.area(sector)).collect();
        let is_in_another_area =
            |index| sectors.at(index).is_some_and(|sector| !areas.contains(&sectors.area(sector)));
        let is_left_out: Vec<bool> = (0..sectors.cell_count()).map(is_in_another_area).collect();
        // An area's label is its first sector. Fixed seeds do not tell a guard where in the area an intruder enters.
        let seeds = areas.iter().map(|&area| sectors.cells(area as usize)[0]).collect();
        is_left_out.contains(&true).then_some(Self { seeds, is_left_out })
    }

    pub(super) fn seeds(&self) -> &[Cell] {
        &self.seeds
    }

    /// Whether the cell with this row-major index is walkable and in no chosen area.
    #[inline]
    pub(super) fn leaves_out(&self, index: usize) -> bool {
        self.is_left_out[index]
    }
}
