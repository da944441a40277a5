//! The cost of walking from one cell to those around it, by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f32::consts::SQRT_2;

use posse_common::geometry::Cell;
use posse_common::grid::Grid;

/// It grows on demand, so on a huge map it costs no more than the ground that it is asked about.
#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) source: Cell,
    /// The cost of each cell reached so far, and the cell before it.
    settled: BTreeMap<Cell, (f32, Cell)>,
    /// The bits of non-negative floats sort as the floats do.
    frontier: BinaryHeap<Reverse<(u32, Cell, Cell)>>,
}

impl Field {
    pub(crate) fn around(source: Cell) -> Self {
        Self { source, settled: BTreeMap::new(), frontier: BinaryHeap::from([Reverse((0, source, source))]) }
    }

    /// Reaches the next cheapest cell. `toll` is the cost of a step from one cell to the next, given its length.
    pub(crate) fn grow(
        &mut self,
        grid: &Grid,
        mut toll: impl FnMut(Cell, Cell, f32) -> f32,
    ) -> Option<(Cell, f32)> {
        let (bits, cell, before) = std::iter::from_fn(|| self.frontier.pop())
            .map(|entry| entry.0)
            .find(|(_, cell, _)| !self.settled.contains_key(cell))?;
        let cost = f32::from_bits(bits);
        self.settled.insert(cell, (cost, before));
        for (next, is_diagonal) in cell.steps(|cell| grid.is_walkable(cell)) {
            let length = if is_diagonal { SQRT_2 } else { 1.0 };
            if !self.settled.contains_key(&next) {
                self.frontier.push(Reverse((
                    (cost + toll(cell, next, length).max(0.0)).to_bits(),
                    next,
                    cell,
                )));
            }
        }
        Some((cell, cost))
    }

    /// The length of the shortest path to `cell`, which is infinite if there is none.
    pub(crate) fn distance(&mut self, grid: &Grid, cell: Cell) -> f32 {
        while !self.settled.contains_key(&cell) && self.grow(grid, |_, _, length| length).is_some() {}
        self.settled.get(&cell).map_or(f32::INFINITY, |&(cost, _)| cost)
    }

    /// The cells of the path to `end`, last first and without the source.
    pub(crate) fn path_to(&self, end: Cell) -> Vec<Cell> {
        let back = std::iter::successors(Some(end), |cell| self.settled.get(cell).map(|&(_, before)| before));
        back.take_while(|&cell| cell != self.source).collect()
    }
}
