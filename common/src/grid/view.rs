//! [`MapView`]: one party's idea of the map as it is now, and the ground that each kind of body can walk on it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::changes::LayoutChange;
use super::fixture::{Access, Fixture, FixtureId, FixtureKind};
use super::{Grid, Terrain};
use crate::geometry::Cell;
use crate::spec::Invalid;

/// A peer can claim any items, so the cache of grounds is emptied when it has this many.
const MAX_GROUNDS: usize = 32;

/// A shared floor plan, with an overlay of what differs. The world has one that is true, and each guard has its own.
///
/// ```
/// use std::sync::Arc;
///
/// use posse_common::geometry::Cell;
/// use posse_common::grid::{MapView, Terrain};
///
/// let mut view = MapView::new(Arc::new(".....".parse()?));
/// assert!(view.set_cells(&[(Cell::new(2, 0), Terrain::WALL)]).has_closed);
/// assert!(!view.grid().connects(Cell::new(0, 0), Cell::new(4, 0)));
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
#[derive(Debug)]
pub struct MapView {
    grid: Arc<Grid>,
    /// Built on first use, and then kept up to date.
    grounds: Mutex<BTreeMap<Access, Arc<Grid>>>,
}

impl MapView {
    /// A view in which nothing differs from `plan`.
    pub fn new(plan: Arc<Grid>) -> Self {
        Self { grid: plan, grounds: Mutex::default() }
    }

    /// The map for sight, sound and belief. It is walkable wherever an intruder with every key could be.
    pub fn grid(&self) -> &Arc<Grid> {
        &self.grid
    }

    /// The map on which a body walks. The fixtures that bar the body are wall.
    pub fn ground(&self, access: &Access) -> Arc<Grid> {
        if self.grid.fixtures().is_empty() {
            return self.grid.clone();
        }
        let mut grounds = self.grounds.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(ground) = grounds.get(access) {
            return ground.clone();
        }
        if grounds.len() >= MAX_GROUNDS {
            grounds.clear();
        }
        let mut ground = self.grid.overlay();
        ground.light = None;
        let cells = self.grid.fixtures().iter().flat_map(|fixture| fixture.cells.cells());
        copy_cells(&self.grid, &mut ground, access, cells);
        grounds.entry(access.clone()).or_insert(Arc::new(ground)).clone()
    }

    /// The ground that a guard at `position` can count on for its duties. A locked door that happens to stand open is no way
    /// in, but it is a way out for a guard who is behind it.
    pub fn ground_for_duties(&self, access: &Access, position: Cell) -> Arc<Grid> {
        let (present, lasting) = (self.ground(access), self.ground(&access.clone().lasting()));
        let is_in_the_main_area = || {
            let sectors = lasting.sectors();
            lasting
                .sector_at(position)
                .is_some_and(|sector| sectors.area(sector) == sectors.largest_area_label())
        };
        if present.layout_revision() == lasting.layout_revision() || is_in_the_main_area() {
            lasting
        } else {
            present
        }
    }

    /// Replaces the terrain of some cells. Those of doors, lockers and vents are left to [`switch`](Self::switch).
    pub fn set_cells(&mut self, changes: &[(Cell, Terrain)]) -> LayoutChange {
        let is_news = |&&(cell, terrain): &&(Cell, Terrain)| {
            self.grid.terrain(cell) != terrain && self.grid.fixture_at(cell).is_none()
        };
        let news: Vec<(Cell, Terrain)> = changes.iter().filter(is_news).copied().collect();
        if news.is_empty() { LayoutChange::default() } else { self.change(&news) }
    }

    /// Sets a fixture's state.
    pub fn switch(&mut self, fixture: FixtureId, is_on: bool) -> LayoutChange {
        if self.grid.is_on(fixture) == is_on || self.grid.fixtures()[fixture].kind == FixtureKind::Vent {
            return LayoutChange::default();
        }
        self.overlay().set_state(fixture, is_on);
        self.change(&self.grid.terrain_of_fixture(fixture))
    }

    /// Adds a fixture that the floor plan lacks, in its usual state.
    pub fn add_fixture(&mut self, fixture: Fixture) -> Result<(FixtureId, LayoutChange), Invalid> {
        let id = self.overlay().list_fixture(fixture)?;
        Ok((id, self.change(&self.grid.terrain_of_fixture(id))))
    }

    /// Sets the light in one cell, in percent, for a guard that knows of no lamps and goes by what it has seen.
    #[doc(hidden)]
    pub fn set_light_percent(&mut self, cell: Cell, percent: u8) {
        if self.grid.light_percent(cell) != percent {
            self.overlay().set_light_percent(cell, percent);
        }
    }

    /// Makes later changes number the sectors as in the view whose [`added_blocks`](super::Sectors::added_blocks) these
    /// are. A restored guard then breaks ties as it did before.
    #[doc(hidden)]
    pub fn reserve_sectors(&mut self, blocks: &[Cell]) {
        if !blocks.is_empty() {
            self.overlay().edit_sectors(|sectors, _| sectors.reserve(blocks));
        }
    }

    fn change(&mut self, changes: &[(Cell, Terrain)]) -> LayoutChange {
        let change = self.overlay().change(changes);
        for (access, ground) in self.grounds.get_mut().unwrap_or_else(PoisonError::into_inner) {
            copy_cells(&self.grid, Arc::make_mut(ground), access, changes.iter().map(|&(cell, _)| cell));
        }
        change
    }

    fn overlay(&mut self) -> &mut Grid {
        if self.grid.plan.is_none() {
            self.grid = Arc::new(self.grid.overlay());
        }
        Arc::make_mut(&mut self.grid)
    }
}

/// Brings some cells of a body's `ground` up to date. Only whether a cell is walkable matters there.
fn copy_cells(grid: &Grid, ground: &mut Grid, access: &Access, cells: impl Iterator<Item = Cell>) {
    let is_barred = |cell| {
        grid.fixture_at(cell).is_some_and(|id| access.is_barred_by(&grid.fixtures()[id], grid.is_on(id)))
    };
    let mut changes = Vec::new();
    for cell in cells {
        let is_walkable = grid.is_walkable(cell) && !is_barred(cell);
        if is_walkable != ground.is_walkable(cell) {
            changes.push((cell, if is_walkable { Terrain::FLOOR } else { Terrain::WALL }));
        }
    }
    ground.change(&changes);
}
