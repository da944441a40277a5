//! The map as coarse square tiles, with how much floor each has and how wide the openings between them are.

use super::cow_table::CowTable;
use crate::geometry::{Cell, CellBox};
use crate::units::{Metres, Scale};

/// The side of a tile, which is about that of a small room.
const TILE_SIDE: Metres = Metres(4.0);

/// The coarse tiles of a map. A tile's column and row are given as a [`Cell`].
#[derive(Clone, Debug)]
pub struct TileGraph {
    side: u16,
    bounds: CellBox,
    /// In row-major order.
    tiles: CowTable<Tile, 64>,
}

/// One tile, in counts of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// The cells that are in play.
    pub floor: u32,
    /// The width of the opening to the next tile in the row.
    pub east: u16,
    /// The width of the opening to the next tile in the column.
    pub south: u16,
}

impl TileGraph {
    /// `last` is the map's bottom-right cell.
    pub(super) fn new(last: Cell, scale: Scale, is_in_play: impl Fn(Cell) -> bool) -> Self {
        let side = scale.cells(TILE_SIDE).round().clamp(1.0, 1024.0) as i32;
        let bounds = CellBox { min: Cell::new(0, 0), max: Cell::new(last.x / side, last.y / side) };
        let tiles: Vec<Tile> = bounds.cells().map(|at| measure(at, side, &is_in_play)).collect();
        Self { side: side as u16, bounds, tiles: tiles.into() }
    }

    /// Measures again the tiles whose floor or openings depend on the cells of `area`.
    pub(super) fn repair(&mut self, area: CellBox, is_in_play: impl Fn(Cell) -> bool) {
        let tiles = CellBox { min: self.locate(area.min.shifted(-1, -1)), max: self.locate(area.max) };
        for at in tiles.intersection(self.bounds).cells() {
            self.tiles.set(self.bounds.offset_of(at), measure(at, self.side.into(), &is_in_play));
        }
    }

    /// The side of a tile, in cells.
    #[inline]
    pub fn side(&self) -> u16 {
        self.side
    }

    /// The columns and rows of all tiles.
    pub fn bounds(&self) -> CellBox {
        self.bounds
    }

    /// The column and row of the tile that holds `cell`.
    #[inline]
    pub fn locate(&self, cell: Cell) -> Cell {
        Cell::new(cell.x / i32::from(self.side), cell.y / i32::from(self.side))
    }

    /// The tile in one column and row. A tile off the map has no floor.
    #[inline]
    pub fn tile(&self, at: Cell) -> Tile {
        if !self.bounds.contains(at) {
            return Tile::default();
        }
        self.tiles[self.bounds.offset_of(at)]
    }
}

fn measure(at: Cell, side: i32, is_in_play: impl Fn(Cell) -> bool) -> Tile {
    let min = Cell::new(at.x * side, at.y * side);
    let max = min.shifted(side - 1, side - 1);
    let mut tile = Tile::default();
    for cell in (CellBox { min, max }).cells().filter(|&cell| is_in_play(cell)) {
        tile.floor += 1;
        tile.east += u16::from(cell.x == max.x && is_in_play(cell.shifted(1, 0)));
        tile.south += u16::from(cell.y == max.y && is_in_play(cell.shifted(0, 1)));
    }
    tile
}
