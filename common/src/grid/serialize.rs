//! A [`Grid`] serialises as its size, cells, scale, play area, fixtures and lighting. The tables that are derived from those
//! are not stored, and nor is the state of a fixture.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Fixture, Grid, Lighting, Terrain};
use crate::geometry::Cell;
use crate::units::Scale;

#[derive(Serialize, Deserialize)]
struct StoredGrid {
    width: u32,
    height: u32,
    /// The cells in row-major order.
    cells: Vec<Terrain>,
    #[serde(default, skip_serializing_if = "Scale::is_default")]
    scale: Scale,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    play_area: Vec<Cell>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fixtures: Vec<Fixture>,
    #[serde(default, skip_serializing_if = "Lighting::is_daylight")]
    lighting: Lighting,
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = self.bounds().cells().map(|cell| self.terrain(cell)).collect();
        // A change may have put a wall on a seed.
        let play_area =
            self.play_area_seeds().iter().copied().filter(|&seed| self.is_walkable(seed)).collect();
        StoredGrid {
            width: self.width(),
            height: self.height(),
            cells,
            scale: self.scale(),
            play_area,
            fixtures: self.fixtures().to_vec(),
            lighting: self.lighting().clone(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredGrid::deserialize(deserializer)?;
        Grid::new(stored.width, stored.height, stored.cells)
            .and_then(|grid| grid.with_scale(stored.scale).with_fixtures(stored.fixtures))
            .and_then(|grid| grid.with_lighting(stored.lighting)?.with_play_area(&stored.play_area))
            .map_err(D::Error::custom)
    }
}
