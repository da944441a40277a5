//! The play area of a scenario: where bodies start if they are given no position, and where belief lives.

use std::sync::Arc;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::spec::Invalid;
use posse_scene::Setup;

/// The value of `map.area` that lets belief live on every walkable cell.
pub const ALL: &str = "all";

/// What decides the play area.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    /// The user named the area around this point.
    Named(Point),
    /// The user named none. The point is in the inside of the map.
    Inside(Option<Point>),
    /// The user asked for every area.
    All,
}

impl Choice {
    /// A point in the area where bodies start, or `None` for the largest area. `spawn` is where the first guard is
    /// placed, and `placed` has every position that the scenario gives on this map.
    pub fn anchor(self, grid: &Grid, spawn: Option<Point>, placed: &[Point]) -> Option<Point> {
        match self {
            Self::Named(point) => Some(point),
            Self::Inside(inside) if spawn.is_none() && !is_connected(grid) => {
                // A margin in which the scenario places something is part of the level.
                let largest = grid.sectors().largest_area()[0];
                if placed.iter().any(|point| grid.connects(largest, point.cell())) { None } else { inside }
            }
            Self::Inside(_) | Self::All => spawn,
        }
    }

    /// Confines belief to the area where bodies start, and to any other area that has an entrance.
    pub(crate) fn confine(self, setup: &mut Setup) -> Result<(), Invalid> {
        if matches!(self, Self::All) || is_connected(&setup.grid) {
            return Ok(());
        }
        let entrances = setup.targets.iter().flat_map(|target| &target.entries).map(|entry| entry.cell());
        let seeds: Vec<Cell> = setup.area.first().copied().into_iter().chain(entrances).collect();
        setup.grid = Arc::new(Grid::clone(&setup.grid).with_play_area(&seeds)?);
        Ok(())
    }
}

/// Whether a body can walk between any two walkable cells.
pub fn is_connected(grid: &Grid) -> bool {
    let sectors = grid.sectors();
    (0..sectors.count()).all(|sector| sectors.area(sector) == sectors.area(0))
}
