//! Overlays: maps that share a floor plan's tables, and repair them near the cells in which they differ.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Grid, Terrain};
use crate::geometry::{Cell, CellBox};

/// The changes within one square of this side are repaired together.
const GROUP_SIDE: i32 = 16;

/// What a change did to the ways that a body can walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayoutChange {
    /// Some cell has become walkable.
    pub has_opened: bool,
    /// Some cell is no longer walkable.
    pub has_closed: bool,
}

impl LayoutChange {
    /// Whether any cell has opened or closed.
    pub fn is_any(self) -> bool {
        self.has_opened || self.has_closed
    }
}

impl std::ops::BitOrAssign for LayoutChange {
    fn bitor_assign(&mut self, other: Self) {
        self.has_opened |= other.has_opened;
        self.has_closed |= other.has_closed;
    }
}

impl Grid {
    /// Returns this map with the terrain of some cells replaced.
    ///
    /// Cells outside the map are ignored. If no walkable cell would remain, the map is returned unchanged.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use posse_common::geometry::Cell;
    /// use posse_common::grid::{Grid, Terrain};
    ///
    /// let shut: Arc<Grid> = Arc::new("..#..".parse()?);
    /// let open = shut.with_changes(&[(Cell::new(2, 0), Terrain::FLOOR)]);
    /// assert!(open.connects(Cell::new(0, 0), Cell::new(4, 0)));
    /// # Ok::<(), posse_common::spec::Invalid>(())
    /// ```
    pub fn with_changes(self: &Arc<Self>, changes: &[(Cell, Terrain)]) -> Arc<Self> {
        if changes.is_empty() {
            return self.clone();
        }
        let mut overlay = self.overlay();
        overlay.change(changes);
        Arc::new(overlay)
    }

    /// The map that this one is an overlay of, or else this map.
    pub fn floor_plan(&self) -> &Grid {
        self.plan.as_deref().unwrap_or(self)
    }

    /// A copy that can be [changed](Self::change). It takes the tables for particles from the plan on first use.
    pub(super) fn overlay(self: &Arc<Self>) -> Self {
        Self {
            width: self.width,
            height: self.height,
            terrain: self.terrain.clone(),
            revision: self.revision,
            layout_revision: self.layout_revision,
            scale: self.scale,
            play_area: self.play_area.clone(),
            counts: self.counts.clone(),
            fixtures: self.fixtures.clone(),
            states: self.states.clone(),
            lighting: self.lighting.clone(),
            light: self.light.clone(),
            plan: Some(self.plan.clone().unwrap_or_else(|| self.clone())),
            changed: self.changed.clone(),
            sectors: self.sectors().clone().into(),
            play_cells: OnceLock::new(),
            tile_graph: OnceLock::new(),
            sight_table: OnceLock::new(),
            collision_table: OnceLock::new(),
            floor_bitmap: OnceLock::new(),
            flow_fields: Default::default(),
        }
    }

    /// Replaces the terrain of some cells of an overlay, in a time that does not depend on the size of the map.
    pub(super) fn change(&mut self, changes: &[(Cell, Terrain)]) -> LayoutChange {
        let mut changes: BTreeMap<Cell, Terrain> = changes.iter().copied().collect();
        changes.retain(|&cell, terrain| self.index(cell).is_some() && self.terrain(cell) != *terrain);
        let flipped: Vec<Cell> = changes
            .keys()
            .copied()
            .filter(|cell| changes[cell].is_walkable() != self.is_walkable(*cell))
            .collect();
        if changes.is_empty() || !self.recount(&flipped) {
            return LayoutChange::default();
        }
        for (&cell, &terrain) in &changes {
            self.write(cell, terrain);
        }
        let mut areas = BTreeMap::new();
        group(&mut areas, changes.keys().copied());
        group(&mut self.changed, changes.keys().copied());
        self.repair_sight(&areas);
        if !flipped.is_empty() {
            self.repair_layout(&flipped);
        }
        LayoutChange {
            has_opened: flipped.iter().any(|&cell| self.is_walkable(cell)),
            has_closed: flipped.iter().any(|&cell| !self.is_walkable(cell)),
        }
    }

    /// Updates the counts of cells for those that are about to flip. Returns false if none would be walkable.
    fn recount(&mut self, flipped: &[Cell]) -> bool {
        let mut counts = *self.counts();
        for &cell in flipped {
            let step = if self.is_walkable(cell) { -1 } else { 1 };
            counts.walkable += step;
            counts.in_play += if self.is_left_out(cell) { 0 } else { step };
        }
        if counts.walkable > 0 {
            self.counts = counts.into();
        }
        counts.walkable > 0
    }

    /// The revisions are XORs over the changed cells, as in Zobrist hashing, so the order of changes does not matter.
    fn write(&mut self, cell: Cell, terrain: Terrain) {
        let index = self.bounds().offset_of(cell);
        let key = |byte: u8| xxh3_64_with_seed(&[byte], index as u64);
        let before = self.terrain[index];
        self.revision ^= key(before.byte()) ^ key(terrain.byte());
        if before.is_walkable() != terrain.is_walkable() {
            self.layout_revision ^= key(0);
        }
        self.terrain.set(index, terrain);
    }

    fn repair_sight(&mut self, areas: &BTreeMap<Cell, CellBox>) {
        if let Some(mut table) = self.sight_table.take() {
            areas.values().for_each(|&area| self.repair_sight_table(&mut table, area));
            self.sight_table = table.into();
        }
        for &area in areas.values() {
            self.repair_shadows(area);
        }
    }

    fn repair_layout(&mut self, flipped: &[Cell]) {
        let mut areas = BTreeMap::new();
        group(&mut areas, flipped.iter().copied());
        if let Some(mut table) = self.collision_table.take() {
            areas.values().for_each(|&area| self.repair_collision_table(&mut table, area));
            self.collision_table = table.into();
        }
        if let Some(mut bitmap) = self.floor_bitmap.take() {
            self.repair_floor_bitmap(&mut bitmap, flipped.iter().copied());
            self.floor_bitmap = bitmap.into();
        }
        if let Some(mut graph) = self.tile_graph.take() {
            areas.values().for_each(|&area| graph.repair(area, |cell| self.is_in_play(cell)));
            self.tile_graph = graph.into();
        }
        self.edit_sectors(|sectors, grid| sectors.repair(flipped, |cell| grid.is_walkable(cell)));
        self.play_cells.take();
    }

    pub(super) fn edit_sectors(&mut self, edit: impl FnOnce(&mut super::Sectors, &Self)) {
        let mut sectors = self.sectors.take().expect("an overlay has its sectors from the start");
        edit(&mut sectors, self);
        self.sectors = sectors.into();
    }
}

/// Grows the bounding box of each square's changes to hold `cells`.
fn group(areas: &mut BTreeMap<Cell, CellBox>, cells: impl Iterator<Item = Cell>) {
    for cell in cells {
        let own = CellBox { min: cell, max: cell };
        let area = areas.entry(Cell::new(cell.x / GROUP_SIDE, cell.y / GROUP_SIDE)).or_insert(own);
        *area = area.union(own);
    }
}
