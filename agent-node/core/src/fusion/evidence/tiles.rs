//! The geometry of the square tiles on which a likelihood is sent.

use posse_common::evidence::{Level, TileId};
use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Grid;
use posse_common::limits::MAX_TILES;
use posse_common::sensor::{Sensor, Vantage};

/// The cells of the map in which a reading's likelihood may differ from its background.
pub(super) fn covered_cells(sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) -> CellBox {
    sensor.footprint(vantage, reading).bounds.intersection(vantage.grid.bounds())
}

/// The least side with which about `tiles` tiles cover `cells` cells.
pub(super) fn side_for(cells: usize, tiles: usize) -> u16 {
    (cells as f32 / tiles as f32).sqrt().ceil().max(1.0) as u16
}

/// The tiles that meet `bounds`, in rising order.
pub(super) fn tiles_over(bounds: CellBox, side: u16) -> impl Iterator<Item = TileId> {
    let scale = i32::from(side);
    let shrink = |cell: Cell| Cell::new(cell.x.div_euclid(scale), cell.y.div_euclid(scale));
    let tiles =
        if bounds.area() > 0 { CellBox { min: shrink(bounds.min), max: shrink(bounds.max) } } else { bounds };
    tiles.cells().map(|tile| TileId::of(tile, 1))
}

/// The mean of the samples that lie in the play area, if there are any.
pub(super) fn mean_in_play(grid: &Grid, samples: impl Iterator<Item = (Cell, f32)>) -> Option<f32> {
    let mut count = 0;
    let mut sum = 0.0;
    for (_, value) in samples.filter(|&(cell, _)| grid.is_in_play(cell)) {
        count += 1;
        sum += value;
    }
    (count > 0).then(|| sum / count as f32)
}

/// Cuts a patch down to [`MAX_TILES`], keeping the tiles of lowest `rank`.
pub(super) fn truncate_tiles(tiles: &mut Vec<(TileId, Level)>, rank: impl Fn(Level) -> u8) {
    if tiles.len() > MAX_TILES {
        tiles.sort_by_key(|&(_, level)| rank(level));
        tiles.truncate(MAX_TILES);
        tiles.sort_unstable();
    }
}
