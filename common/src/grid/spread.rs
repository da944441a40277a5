//! Distances round walls from one cell, for sound and scent.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::SQRT_2;
use std::sync::{Arc, Mutex, PoisonError};

use super::Grid;
use crate::geometry::Cell;

/// What is spreading, which decides what stops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passage {
    Feet,
    /// It also crosses water and windows.
    Sound,
}

/// Octile distances within a square around the source.
#[derive(Debug)]
pub(crate) struct Spread {
    /// The grid's revision, the source, the radius and the passage.
    key: (u64, Cell, i32, Passage),
    distances: Vec<f32>,
}

impl Spread {
    /// Infinite beyond the limit.
    #[inline]
    pub(crate) fn distance(&self, cell: Cell) -> f32 {
        self.index(cell).map_or(f32::INFINITY, |index| self.distances[index])
    }

    fn new(grid: &Grid, key: (u64, Cell, i32, Passage)) -> Self {
        let (_, source, radius, passage) = key;
        let open = |cell| {
            grid.is_walkable(cell) || passage == Passage::Sound && grid.terrain(cell).transparency() > 0.0
        };
        let mut spread = Self { key, distances: vec![f32::INFINITY; (2 * radius as usize + 1).pow(2)] };
        // The bits of non-negative floats sort as the floats do.
        let mut frontier = BinaryHeap::from([Reverse((0_u32, source))]);
        while let Some(Reverse((bits, cell))) = frontier.pop() {
            let distance = f32::from_bits(bits);
            let Some(index) = spread.index(cell).filter(|&index| distance < spread.distances[index]) else {
                continue;
            };
            spread.distances[index] = distance;
            for (next, is_diagonal) in cell.steps(open) {
                let further = distance + if is_diagonal { SQRT_2 } else { 1.0 };
                if further <= radius as f32 && spread.distance(next).is_infinite() {
                    frontier.push(Reverse((further.to_bits(), next)));
                }
            }
        }
        spread
    }

    #[inline]
    fn index(&self, cell: Cell) -> Option<usize> {
        let (_, source, radius, _) = self.key;
        let offset = |to: i32, from: i32| to.wrapping_sub(from).wrapping_add(radius) as u32;
        let (x, y, side) = (offset(cell.x, source.x), offset(cell.y, source.y), 2 * radius as u32 + 1);
        (x < side && y < side).then(|| (y * side + x) as usize)
    }
}

/// Remembers the last spread, since a guard stays in one cell for several calls.
#[derive(Debug, Default)]
pub(crate) struct SpreadCache(Mutex<Option<Arc<Spread>>>);

impl SpreadCache {
    pub(crate) fn around(&self, grid: &Grid, source: Cell, limit: f32, passage: Passage) -> Arc<Spread> {
        let key = (grid.revision(), source, limit.ceil() as i32, passage);
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|spread| spread.key != key);
        last.get_or_insert_with(|| Arc::new(Spread::new(grid, key))).clone()
    }
}
