//! What guards see of the map, and the messages by which they share it.

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, CellBox};
use crate::grid::{Fixture, Grid, Terrain};
use crate::ids::Tick;
use crate::spec::{Invalid, within};

/// The cells that have been seen in one block of 8 by 8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapBlock {
    /// The block's top-left cell, whose coordinates are multiples of 8.
    pub corner: Cell,
    /// Bit `8 * row + column` is set for each cell that has been seen.
    pub seen: u64,
    /// The terrain of each of those cells, in the order of the bits.
    pub terrain: Vec<Terrain>,
    /// The light in each, in percent. It is empty if all are fully lit.
    pub light: Vec<u8>,
}

impl MapBlock {
    /// The side of a block, in cells.
    pub const SIDE: i32 = 8;

    /// The corner of the block that holds `cell`, and the cell's bit.
    pub fn locate(cell: Cell) -> (Cell, u64) {
        let (x, y) = (cell.x % Self::SIDE, cell.y % Self::SIDE);
        (cell.shifted(-x, -y), 1 << (Self::SIDE * y + x))
    }

    /// The cells of the block at `corner` whose bits are set in `seen`.
    pub fn cells_of(corner: Cell, seen: u64) -> impl Iterator<Item = Cell> {
        let cell = move |bit: usize| corner.shifted(bit as i32 % Self::SIDE, bit as i32 / Self::SIDE);
        crate::simd::set_bits(seen).map(cell)
    }

    /// Describes the `seen` cells of the block of `grid` at `corner`. A fixture's cells are given as the floor beneath it.
    pub fn of(grid: &Grid, corner: Cell, seen: u64) -> Self {
        let look = |cell: Cell| {
            let terrain = if grid.fixture_at(cell).is_some() { Terrain::FLOOR } else { grid.terrain(cell) };
            (terrain, grid.light_percent(cell))
        };
        let (terrain, mut light): (_, Vec<u8>) = Self::cells_of(corner, seen).map(look).unzip();
        if light.iter().all(|&percent| percent == 100) {
            light.clear();
        }
        Self { corner, seen, terrain, light }
    }

    /// Each cell that has been seen, with its terrain and its light.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, Terrain, u8)> {
        let light = self.light.iter().copied().chain(std::iter::repeat(100));
        let cells = Self::cells_of(self.corner, self.seen).zip(&self.terrain).zip(light);
        cells.map(|((cell, &terrain), light)| (cell, terrain, light))
    }

    /// Checks that the block is well formed, and that its cells are within `bounds`.
    pub fn validate(&self, bounds: CellBox) -> Result<(), Invalid> {
        let is_aligned = bounds.contains(self.corner) && Self::locate(self.corner).0 == self.corner;
        if !is_aligned || !Self::cells_of(self.corner, self.seen).all(|cell| bounds.contains(cell)) {
            return Err(Invalid::new("it is not a block of the map"));
        }
        let count = self.seen.count_ones() as usize;
        if self.terrain.len() != count || ![0, count].contains(&self.light.len()) {
            return Err(Invalid::new(format!("it must describe each of its {count} seen cells")));
        }
        within("light", self.light.iter().copied().max().unwrap_or(0), 0..=100)
    }
}

/// The newest that a guard knows of one fixture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixtureNews {
    /// The fixture's name.
    pub name: String,
    /// Whether it was open, lit or in its place.
    pub is_on: bool,
    /// When some guard last saw it so.
    pub tick: Tick,
    /// Whether a guard is known to have left it so.
    pub is_explained: bool,
}

/// Part of what the sender knows of the map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MapNews {
    /// The states of fixtures.
    pub fixtures: Vec<FixtureNews>,
    /// On an unknown map, what those fixtures are.
    pub discovered: Vec<Fixture>,
    /// On an unknown map, terrain.
    pub blocks: Vec<MapBlock>,
    /// In an answer to a [`MapRequest`], the sender's version up to which the receiver now has everything. Otherwise 0.
    pub through: u64,
}

/// Asks a peer for what it has learned of the map since its version `since` (anti-entropy).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapRequest {
    /// The `through` of the peer's last answer.
    pub since: u64,
    /// A hash of what the sender knows. A peer that knows the same has nothing to send.
    pub digest: u64,
}
