//! Gives Python a map that it may keep, from one that Rust has only borrowed.

use std::sync::{Arc, Mutex, PoisonError};

use posse_common::grid;
use pyo3::prelude::*;

use crate::grid::Grid;

/// The latest copy, which serves until the map changes.
#[derive(Debug, Default)]
pub(super) struct GridCache(Mutex<Option<Arc<grid::Grid>>>);

impl GridCache {
    pub(super) fn get<'py>(&self, py: Python<'py>, grid: &grid::Grid) -> PyResult<Bound<'py, Grid>> {
        let copy = {
            let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            latest.take_if(|copy| !copy.is_unchanged_copy_of(grid));
            latest.get_or_insert_with(|| Arc::new(grid.clone())).clone()
        };
        Bound::new(py, Grid(copy))
    }
}
