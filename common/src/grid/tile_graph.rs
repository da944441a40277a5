//! The map as coarse square tiles, with how much floor each has and how wide the openings between them are.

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
    tiles: Vec<Tile>,
}

/// One tile, in counts of cells.
#[derive(Clone, Copy, Debug, Default)]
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
        let mut tiles = vec![Tile::default(); bounds.area()];
        for cell in (CellBox { min: bounds.min, max: last }).cells().filter(|&cell| is_in_play(cell)) {
            let tile = &mut tiles[(cell.y / side * (bounds.max.x + 1) + cell.x / side) as usize];
            tile.floor += 1;
            tile.east += u16::from((cell.x + 1) % side == 0 && is_in_play(cell.shifted(1, 0)));
            tile.south += u16::from((cell.y + 1) % side == 0 && is_in_play(cell.shifted(0, 1)));
        }
        Self { side: side as u16, bounds, tiles }
    }

    /// The side of a tile, in cells.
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
        self.tiles[(at.y * (self.bounds.max.x + 1) + at.x) as usize]
    }
}
