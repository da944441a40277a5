//! Reads the picture of a prior.

use std::path::Path;

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Grid;
use posse_common::spec::Invalid;
use posse_config::priors::Regions;
use posse_maps::{Inputs, Painting};

/// A picture is averaged over at most this many regions along each side of the map.
const PICTURE_REGIONS: u32 = 64;

pub(crate) fn read(inputs: &Inputs, path: &Path, grid: &Grid) -> Result<Regions, Invalid> {
    let regions = Painting::read(inputs, path).and_then(|painting| painted(&painting, grid));
    regions.map_err(|bad| Invalid::new(format!("{}: {bad}", path.display())))
}

/// Square regions, each weighted by the paint on its floor.
fn painted(painting: &Painting, grid: &Grid) -> Result<Regions, Invalid> {
    let side = grid.width().max(grid.height()).div_ceil(PICTURE_REGIONS) as i32;
    let paint = |cell: Cell| {
        painting.darkness_at(cell.centre().x / grid.width() as f32, cell.centre().y / grid.height() as f32)
    };
    let mut regions = Regions::new();
    for min in grid.bounds().cells().filter(|cell| cell.x % side == 0 && cell.y % side == 0) {
        let cells = CellBox { min, max: min.shifted(side - 1, side - 1) }.intersection(grid.bounds());
        let weight: f32 = cells.cells().filter(|&cell| grid.is_in_play(cell)).map(paint).sum();
        if weight > 0.0 {
            regions.push((cells, weight));
        }
    }
    if regions.is_empty() {
        return Err(Invalid::new(
            "no floor in the play area is painted; paint likely places dark, on white or on nothing",
        ));
    }
    Ok(regions)
}
