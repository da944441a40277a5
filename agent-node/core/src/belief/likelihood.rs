//! A patch of evidence as a function of position, tempered and floored.

use std::cell::Cell as Memo;

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::{Cell, CellBox, Point};

pub(super) struct Likelihood<'a> {
    pub(super) patch: &'a Patch,
    pub(super) background: f32,
    /// It is `background` everywhere outside these cells.
    pub(super) bounds: CellBox,
    power: f32,
    floor: f32,
    /// By level, or 0 until that is asked for.
    values: [Memo<f32>; 256],
}

impl<'a> Likelihood<'a> {
    pub(super) fn new(patch: &'a Patch, power: f32, floor: f32) -> Self {
        let nowhere = CellBox { min: Cell::new(0, 0), max: Cell::new(-1, -1) };
        let bounds = patch
            .tiles
            .iter()
            .map(|(tile, _)| tile.cells(patch.side))
            .reduce(CellBox::union)
            .unwrap_or(nowhere);
        let mut likelihood =
            Self { patch, background: 0.0, bounds, power, floor, values: [const { Memo::new(0.0) }; 256] };
        likelihood.background = likelihood.of(patch.background);
        likelihood
    }

    pub(super) fn of(&self, level: Level) -> f32 {
        let value = &self.values[usize::from(level.0)];
        if value.get() == 0.0 {
            value.set(libm::expf(-self.power * level.nats()).max(self.floor));
        }
        value.get()
    }

    pub(super) fn at(&self, point: Point) -> f32 {
        let (Patch { side, tiles, .. }, cell) = (self.patch, point.cell());
        if !self.bounds.contains(cell) {
            return self.background;
        }
        let place = tiles.binary_search_by_key(&TileId::of(cell, *side), |tile| tile.0);
        place.map_or(self.background, |index| self.of(tiles[index].1))
    }
}
