//! A [`Grid`] serialises as its size and its cells. The tables that are derived from those are not stored.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Grid, Terrain};

#[derive(Serialize, Deserialize)]
struct StoredGrid {
    width: u32,
    height: u32,
    /// The cells in row-major order.
    cells: Vec<Terrain>,
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = self.bounds().cells().map(|cell| self.terrain(cell)).collect();
        StoredGrid { width: self.width(), height: self.height(), cells }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredGrid::deserialize(deserializer)?;
        Grid::new(stored.width, stored.height, stored.cells).map_err(D::Error::custom)
    }
}
