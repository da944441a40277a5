//! The terrain of a map during import. Unlike a [`Grid`], a raster may have no walkable cell.

use std::fmt;

use posse_common::geometry::Cell;
use posse_common::grid::{Grid, Terrain};
use posse_common::limits::MAX_MAP_SIDE;
use posse_common::spec::Invalid;

/// The most cells that a file's layers may have in total: sixteen layers of the largest map.
pub(super) const MAX_CELLS: u64 = 16 * (MAX_MAP_SIDE as u64).pow(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Raster {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// The cells, in row-major order.
    pub(crate) terrain: Vec<Terrain>,
}

impl Raster {
    /// Creates a raster of floor cells. The size is checked before any memory is allocated.
    pub(super) fn all_floor(width: u64, height: u64) -> Result<Self, Invalid> {
        Grid::check_size(width, height)?;
        Ok(Self {
            width: width as u32,
            height: height as u32,
            terrain: vec![Terrain::FLOOR; (width * height) as usize],
        })
    }

    /// The terrain of `cell`, unless it is outside the raster.
    pub(super) fn at(&self, cell: Cell) -> Option<Terrain> {
        let (x, y) = (cell.x as u32, cell.y as u32);
        (x < self.width && y < self.height).then(|| self.terrain[(y * self.width + x) as usize])
    }

    /// Combines `terrain` with a cell: the result is blocked if either is, and has the greater occlusion.
    /// A cell outside the raster is ignored.
    pub(super) fn overlay(&mut self, cell: Cell, terrain: Terrain) {
        let (x, y) = (cell.x as u32, cell.y as u32);
        if x < self.width && y < self.height {
            let below = &mut self.terrain[(y * self.width + x) as usize];
            *below = terrain_from(
                !below.is_walkable() || !terrain.is_walkable(),
                below.occlusion().max(terrain.occlusion()),
            );
        }
    }
}

/// The terrain with the given blocking and `occlusion`, in percent.
pub(super) fn terrain_from(is_blocked: bool, occlusion: u8) -> Terrain {
    if is_blocked { Terrain::barrier(occlusion) } else { Terrain::foliage(occlusion) }
}

impl From<&Grid> for Raster {
    fn from(grid: &Grid) -> Self {
        Self {
            width: grid.width(),
            height: grid.height(),
            terrain: grid.bounds().cells().map(|cell| grid.terrain(cell)).collect(),
        }
    }
}

impl fmt::Display for Raster {
    /// Writes the raster as a text map, with no line feed after the last row.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self
            .terrain
            .chunks(self.width as usize)
            .map(|row| row.iter().map(|cell| cell.symbol()).collect());
        f.write_str(&rows.collect::<Vec<String>>().join("\n"))
    }
}
