//! A map that changes in play, as when a door closes.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{Grid, Terrain};
use crate::geometry::Cell;

/// Cells, each with what it is now made of.
type Changes = Vec<(Cell, Terrain)>;

/// The map that was last made from another, so that a squad in one process shares it and its tables.
#[derive(Default)]
pub(super) struct Offspring(Mutex<(Changes, Weak<Grid>)>);

impl Clone for Offspring {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Grid {
    /// This map with some cells replaced. Those off the map are ignored, and so are all if no floor would be left.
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
        let mut latest = self.offspring.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(made) = latest.1.upgrade().filter(|_| latest.0 == changes) {
            return made;
        }
        let mut terrain = self.terrain.clone();
        for &(cell, made_of) in changes {
            self.index(cell).into_iter().for_each(|index| terrain[index] = made_of);
        }
        let changed = Self::new(self.width, self.height, terrain).map_or_else(|_| self.clone(), Arc::new);
        *latest = (changes.to_vec(), Arc::downgrade(&changed));
        changed
    }
}
