//! The mapping from a map's tiles and pixels to the output's square cells.

use std::collections::BTreeMap;

use posse_common::grid::Grid;
use posse_common::spec::Invalid;

use super::document::Document;
use super::layers::FlatLayer;
use super::scan::first_centre;
use super::shape::{Shape, Xy};
use super::tilesets::TilesetIndex;

/// The furthest that a point may be from the output's corner, in cells, so that sums of points stay finite.
const MAX_COORDINATE: f64 = 1e6;

pub(super) struct Layout {
    /// The width and height of the map's grid, in pixels.
    pub(super) grid: Xy,
    /// The side of a cell in pixels. It is the grid's shorter side, so that a gap of one tile is at least one cell.
    pub(super) side: f64,
    /// The position of the output's top-left cell, in cells from the editor's origin.
    corner: Xy,
    /// The output's width and height, in cells.
    pub(super) size: (u64, u64),
}

impl Layout {
    /// Computes the layout. An infinite map is cropped to where its tiles are drawn.
    pub(super) fn new(
        document: &Document,
        layers: &[FlatLayer],
        tilesets: &TilesetIndex,
    ) -> Result<Self, Invalid> {
        let grid = document.grid();
        let mut layout = Self { grid, side: grid[0].min(grid[1]), corner: [0.0, 0.0], size: (0, 0) };
        let drawn = if document.infinite.0 { layout.drawn_bounds(layers, tilesets)? } else { None };
        let end = layout.tile_corner([document.width.0, document.height.0], [0.0, 0.0]);
        let [min, max] = drawn.unwrap_or([[0.0, 0.0], [0, 1].map(|axis| first_centre(end[axis], axis))]);
        layout.corner = min;
        layout.size = ((max[0] - min[0]) as u64, (max[1] - min[1]) as u64);
        Grid::check_size(layout.size.0, layout.size.1).map_err(|bad| match layout.describe_cells() {
            Some(cells) => Invalid::new(format!("with cells of {cells}, {bad}")),
            None => bad,
        })?;
        Ok(layout)
    }

    /// The first cell that the tiles cover, and the cell past the last one, or `None` if there are no tiles.
    fn drawn_bounds(
        &self,
        layers: &[FlatLayer],
        tilesets: &TilesetIndex,
    ) -> Result<Option<[Xy; 2]>, Invalid> {
        let mut bounds = None;
        for layer in layers {
            let mut images = BTreeMap::new();
            let visited = layer.source.each_tile(|x, y, number| {
                let extents = images.entry(number).or_insert_with(|| {
                    let tile = tilesets.tile(number);
                    let image = tile.in_layer(&tile.image(), number, self.grid);
                    [0, 1].map(|axis| image.extent(axis))
                });
                let corner = self.tile_corner([x, y], layer.offset);
                let [min, max] = bounds.get_or_insert([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]]);
                for axis in [0, 1] {
                    let start = corner[axis] + extents[axis].0 / self.side;
                    let end = corner[axis] + extents[axis].1 / self.side;
                    let (mut first, mut past) = (first_centre(start, axis), first_centre(end, axis));
                    if first == past {
                        first = ((start + end) / 2.0).floor();
                        past = first + 1.0;
                    }
                    min[axis] = min[axis].min(first);
                    max[axis] = max[axis].max(past);
                }
                Ok(())
            });
            visited.map_err(|bad| layer.locate(bad))?;
        }
        Ok(bounds)
    }

    /// The top-left corner of a column and row of a tile layer, in output cells. `offset` is the layer's, in pixels.
    pub(super) fn tile_corner(&self, tile: [i64; 2], offset: Xy) -> Xy {
        let along = |axis: usize| {
            tile[axis] as f64 * (self.grid[axis] / self.side) - self.corner[axis] + offset[axis] / self.side
        };
        [along(0), along(1)]
    }

    /// Converts a shape from the pixels of a layer with the given offset to output cells.
    pub(super) fn place(&self, shape: &Shape, offset: Xy) -> Shape {
        shape.map(|pixel| {
            [0, 1].map(|axis| bounded((pixel[axis] + offset[axis]) / self.side - self.corner[axis]))
        })
    }

    /// The editor's column and row of the output's top-left cell, unless that is the editor's origin.
    pub(super) fn describe_corner(&self) -> Option<String> {
        let [x, y] = [0, 1].map(|axis| (self.corner[axis] * self.side / self.grid[axis]).floor() as i64);
        (self.corner != [0.0, 0.0]).then(|| format!("{x}, {y} in the editor"))
    }

    /// The size of a cell, if it is not the size of a tile.
    pub(super) fn describe_cells(&self) -> Option<String> {
        let Self { grid: [width, height], side, .. } = self;
        (width != height).then(|| format!("{side}x{side} pixels for tiles of {width}x{height}"))
    }
}

/// Clamps a coordinate in cells to [`MAX_COORDINATE`]. A coordinate that overflowed is put far outside the map.
pub(super) fn bounded(coordinate: f64) -> f64 {
    if coordinate.is_nan() { MAX_COORDINATE } else { coordinate.clamp(-MAX_COORDINATE, MAX_COORDINATE) }
}
