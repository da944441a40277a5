//! Distance fields: shortest-path distances around walls from one cell, by Dijkstra's algorithm.
//!
//! The hearing and scent sensors use them, and so do guards that look round a place.

use std::f32::consts::SQRT_2;
use std::sync::{Arc, Mutex, PoisonError};

use super::Grid;
use crate::dijkstra::{DenseLabels, Dijkstra};
use crate::geometry::Cell;
use crate::units::Metres;

/// A sound that goes into or out of a closed door, a locker or a vent weakens as if it had come this much further.
const MUFFLING: Metres = Metres(3.0);

/// What a signal travels through, which decides the cells that stop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    /// Walkable cells only.
    Ground,
    /// Walkable cells and any others that are not opaque, such as water and windows.
    Air,
}

impl Medium {
    /// The cells of path length that a step costs besides its own, for going into or out of something enclosed.
    fn muffling(self, grid: &Grid, from: Cell, to: Cell) -> f32 {
        let is_muffled = self == Self::Air && grid.is_enclosed(from) != grid.is_enclosed(to);
        if is_muffled { grid.scale().cells(MUFFLING) } else { 0.0 }
    }

    fn includes(self, grid: &Grid, cell: Cell) -> bool {
        match self {
            Self::Ground => grid.is_walkable(cell),
            Self::Air => grid.is_walkable(cell) || grid.terrain(cell).transparency() > 0.0,
        }
    }
}

/// The square of cells within `radius` columns and rows of `source`, indexed row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Window {
    source: Cell,
    radius: i32,
}

impl Window {
    #[inline]
    fn side(self) -> u32 {
        2 * self.radius as u32 + 1
    }

    #[inline]
    fn index(self, cell: Cell) -> Option<usize> {
        let offset = |to: i32, from: i32| to.wrapping_sub(from).wrapping_add(self.radius) as u32;
        let x = offset(cell.x, self.source.x);
        let y = offset(cell.y, self.source.y);
        let side = self.side();
        (x < side && y < side).then(|| (y * side + x) as usize)
    }

    fn cell(self, index: usize) -> Cell {
        let x = index as u32 % self.side();
        let y = index as u32 / self.side();
        self.source.shifted(x as i32 - self.radius, y as i32 - self.radius)
    }
}

/// Octile distances from one source cell, up to a limit.
#[derive(Debug)]
pub struct DistanceField {
    grid_revision: u64,
    window: Window,
    medium: Medium,
    distances: Vec<f32>,
}

impl DistanceField {
    /// The walking distances from `source`, up to `ceil(limit)` cells.
    pub fn on_foot(grid: &Grid, source: Cell, limit: f32) -> Self {
        Self::new(grid, Window { source, radius: limit.ceil() as i32 }, Medium::Ground)
    }

    /// The distance in cells from the source to `cell`, which is infinite beyond the limit.
    #[inline]
    pub fn distance(&self, cell: Cell) -> f32 {
        self.window.index(cell).map_or(f32::INFINITY, |index| self.distances[index])
    }

    fn new(grid: &Grid, window: Window, medium: Medium) -> Self {
        let count = (window.side() as usize).pow(2);
        let mut distances = vec![f32::INFINITY; count];
        let mut search = Dijkstra::new(DenseLabels::new(count), window.index(window.source).as_slice());
        while let Some((index, distance)) = search.settle_next() {
            distances[index] = distance;
            for (next, is_diagonal) in window.cell(index).steps(|cell| medium.includes(grid, cell)) {
                let length = if is_diagonal { SQRT_2 } else { 1.0 };
                let further = distance + length + medium.muffling(grid, window.cell(index), next);
                if further <= window.radius as f32
                    && let Some(next) = window.index(next)
                {
                    search.relax(index, next, further);
                }
            }
        }
        Self { grid_revision: grid.revision(), window, medium, distances }
    }

    fn matches(&self, grid: &Grid, window: Window, medium: Medium) -> bool {
        self.grid_revision == grid.revision() && self.window == window && self.medium == medium
    }
}

impl Grid {
    /// The walking distance in cells from the nearest of `sources` to every cell, in row-major order.
    /// It is infinite where there is no way.
    pub fn walking_distances(&self, sources: &[Cell]) -> Vec<f32> {
        let bounds = self.bounds();
        let on_floor = sources.iter().filter(|&&cell| self.is_walkable(cell));
        let sources: Vec<usize> = on_floor.map(|&cell| bounds.offset_of(cell)).collect();
        let mut distances = vec![f32::INFINITY; bounds.area()];
        let mut search = Dijkstra::new(DenseLabels::new(distances.len()), &sources);
        while let Some((index, distance)) = search.settle_next() {
            distances[index] = distance;
            let cell = Cell::new((index as u32 % self.width) as i32, (index as u32 / self.width) as i32);
            for (next, is_diagonal) in cell.steps(|cell| self.is_walkable(cell)) {
                search.relax(
                    index,
                    bounds.offset_of(next),
                    distance + if is_diagonal { SQRT_2 } else { 1.0 },
                );
            }
        }
        distances
    }
}

/// Caches the latest distance field, since a guard stays in one cell for several calls.
#[derive(Debug, Default)]
pub(crate) struct DistanceFieldCache(Mutex<Option<Arc<DistanceField>>>);

impl DistanceFieldCache {
    /// The distances from `source` through `medium`, up to `ceil(limit)` cells.
    pub(crate) fn around(&self, grid: &Grid, source: Cell, limit: f32, medium: Medium) -> Arc<DistanceField> {
        let window = Window { source, radius: limit.ceil() as i32 };
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|field| !field.matches(grid, window, medium));
        latest.get_or_insert_with(|| Arc::new(DistanceField::new(grid, window, medium))).clone()
    }
}
