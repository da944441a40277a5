//! A patch of evidence as a function of position: max(P(x)^exponent, floor).

use std::cell::{Cell as Memo, OnceCell};

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::{Cell, CellBox, Point};

/// The most tiles in the box around a patch for which a table is quicker than a search.
const TABLE_TILES: usize = 1024;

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
    /// The columns and rows of the tiles in `bounds`.
    window: CellBox,
    /// The level of each of those in row-major order, if there are few enough.
    table: OnceCell<[Level; TABLE_TILES]>,
}

impl<'a> Likelihood<'a> {
    pub(super) fn new(patch: &'a Patch, exponent: f32, floor: f32) -> Self {
        let empty = CellBox { min: Cell::new(0, 0), max: Cell::new(-1, -1) };
        let window = patch.tiles.iter().map(|(tile, _)| tile.cells(1)).reduce(CellBox::union);
        let cells = |corner: Cell| TileId::of(corner, 1).cells(patch.side);
        let bounds = window.map_or(empty, |window| cells(window.min).union(cells(window.max)));
        let (window, table) = (window.unwrap_or(empty), OnceCell::new());
        let values = (exponent != 1.0).then(|| Box::new([const { Memo::new(0.0) }; 256]));
        let mut likelihood = Self { patch, background: 0.0, bounds, exponent, floor, values, window, table };
        likelihood.background = likelihood.of(patch.background);
        likelihood
    }

    #[inline]
    pub(super) fn of(&self, level: Level) -> f32 {
        let Some(values) = &self.values else { return level.likelihood().max(self.floor) };
        let value = &values[usize::from(level.0)];
        if value.get() == 0.0 {
            value.set(libm::expf(-self.exponent * level.nats()).max(self.floor));
        }
        value.get()
    }

    #[inline]
    pub(super) fn at(&self, point: Point) -> f32 {
        let cell = point.cell();
        if !self.bounds.contains(cell) {
            return self.background;
        }
        let id = TileId::of(cell, self.patch.side);
        if self.window.area() <= TABLE_TILES {
            return self
                .of(self.table.get_or_init(|| self.tabulate())[self.window.offset_of(id.cells(1).min)]);
        }
        let tiles = &self.patch.tiles;
        tiles
            .binary_search_by_key(&id, |&(tile, _)| tile)
            .map_or(self.background, |index| self.of(tiles[index].1))
    }

    fn tabulate(&self) -> [Level; TABLE_TILES] {
        let mut table = [self.patch.background; TABLE_TILES];
        for &(tile, level) in &self.patch.tiles {
            table[self.window.offset_of(tile.cells(1).min)] = level;
        }
        table
    }
}
