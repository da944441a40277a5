//! Derives a map in which some cells differ from a base map, as when a door closes.

use std::sync::Arc;

use super::{Grid, Terrain};
use crate::geometry::Cell;

impl Grid {
    /// Returns this map with the terrain of some cells replaced.
    ///
    /// Cells outside the map are ignored. If no walkable cell would remain, the map is returned unchanged.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use posse_common::geometry::Cell;
    /// use posse_common::grid::{Grid, Terrain};
    ///
    /// let shut: Arc<Grid> = Arc::new("..#..".parse()?);
    /// let open = shut.with_changes(&[(Cell::new(2, 0), Terrain::FLOOR)]);
    /// assert!(open.connects(Cell::new(0, 0), Cell::new(4, 0)));
    /// # Ok::<(), posse_common::spec::Invalid>(())
    /// ```
    pub fn with_changes(self: &Arc<Self>, changes: &[(Cell, Terrain)]) -> Arc<Self> {
        if changes.is_empty() {
            return self.clone();
        }
        self.derived.get_or_build(changes, || {
            let mut terrain = self.terrain.clone();
            for &(cell, replacement) in changes {
                if let Some(index) = self.index(cell) {
                    terrain[index] = replacement;
                }
            }
            match Self::new(self.width, self.height, terrain) {
                Ok(changed) => {
                    Arc::new(Self { scale: self.scale, play_area: self.play_area.clone(), ..changed })
                }
                Err(_) => self.clone(),
            }
        })
    }
}
