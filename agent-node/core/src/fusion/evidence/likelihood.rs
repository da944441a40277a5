//! A patch of evidence as a function of position: max(P(x)^exponent, floor).

use std::cell::Cell as Memo;

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::{Cell, CellBox, Point};

pub(super) struct Likelihood<'a> {
    pub(super) patch: &'a Patch,
    /// The value wherever the patch has no tile.
    pub(super) background: f32,
    /// The cells of all the patch's tiles.
    pub(super) bounds: CellBox,
    exponent: f32,
    floor: f32,
    /// The value of each level, or 0 until it is first needed. With an exponent of 1, the levels' own table serves.
    values: Option<Box<[Memo<f32>; 256]>>,
}

impl<'a> Likelihood<'a> {
    pub(super) fn new(patch: &'a Patch, exponent: f32, floor: f32) -> Self {
        let empty = CellBox { min: Cell::new(0, 0), max: Cell::new(-1, -1) };
        let tile_cells = patch.tiles.iter().map(|(tile, _)| tile.cells(patch.side));
        let bounds = tile_cells.reduce(CellBox::union).unwrap_or(empty);
        let values = (exponent != 1.0).then(|| Box::new([const { Memo::new(0.0) }; 256]));
        let mut likelihood = Self { patch, background: 0.0, bounds, exponent, floor, values };
        likelihood.background = likelihood.of(patch.background);
        likelihood
    }

    pub(super) fn of(&self, level: Level) -> f32 {
        let Some(values) = &self.values else { return level.likelihood().max(self.floor) };
        let value = &values[usize::from(level.0)];
        if value.get() == 0.0 {
            value.set(libm::expf(-self.exponent * level.nats()).max(self.floor));
        }
        value.get()
    }

    pub(super) fn at(&self, point: Point) -> f32 {
        let cell = point.cell();
        if !self.bounds.contains(cell) {
            return self.background;
        }
        let tiles = &self.patch.tiles;
        match tiles.binary_search_by_key(&TileId::of(cell, self.patch.side), |&(tile, _)| tile) {
            Ok(index) => self.of(tiles[index].1),
            Err(_) => self.background,
        }
    }
}
