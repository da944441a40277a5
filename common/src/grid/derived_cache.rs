//! A one-entry cache of the grid most recently derived from a base grid.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::terrain::Terrain;
use crate::geometry::Cell;

/// Lets the world and all the guards in one process share a changed grid `G`, and so its lookup tables.
pub(super) struct DerivedGridCache<G>(Mutex<Latest<G>>);

struct Latest<G> {
    changes: Vec<(Cell, Terrain)>,
    grid: Weak<G>,
}

impl<G> DerivedGridCache<G> {
    /// The cached grid if it has the same `changes` and is still in use, and otherwise the result of `build`.
    pub(super) fn get_or_build(&self, changes: &[(Cell, Terrain)], build: impl FnOnce() -> Arc<G>) -> Arc<G> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.changes == changes
            && let Some(grid) = latest.grid.upgrade()
        {
            return grid;
        }
        let grid = build();
        *latest = Latest { changes: changes.to_vec(), grid: Arc::downgrade(&grid) };
        grid
    }
}

impl<G> Default for DerivedGridCache<G> {
    fn default() -> Self {
        Self(Mutex::new(Latest { changes: Vec::new(), grid: Weak::new() }))
    }
}

/// A clone starts empty.
impl<G> Clone for DerivedGridCache<G> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
