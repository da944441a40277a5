//! The cost of walking from one cell to the cells around it, by Dijkstra's algorithm.

use std::f32::consts::SQRT_2;

use posse_common::dijkstra::{Dijkstra, PathTree};
use posse_common::geometry::Cell;
use posse_common::grid::Grid;

/// Path costs from one source. The search expands on demand, so its cost does not depend on the size of the map.
#[derive(Debug)]
pub(super) struct CostField {
    source: Cell,
    search: Dijkstra<PathTree<Cell>>,
}

impl CostField {
    pub(super) fn new(source: Cell) -> Self {
        Self { source, search: Dijkstra::new(PathTree::default(), &[source]) }
    }

    pub(super) fn source(&self) -> Cell {
        self.source
    }

    /// Settles the next cheapest cell, and returns it with its cost.
    ///
    /// `step_cost(from, to, length)` is the cost of one step of `length` cells. A negative cost counts as 0.
    pub(super) fn expand(
        &mut self,
        grid: &Grid,
        mut step_cost: impl FnMut(Cell, Cell, f32) -> f32,
    ) -> Option<(Cell, f32)> {
        let (cell, cost) = self.search.settle_next()?;
        for (next, is_diagonal) in cell.steps(|cell| grid.is_walkable(cell)) {
            // `step_cost` may cast rays, so it is not evaluated for settled cells.
            if self.search.labels().cost(next).is_none() {
                let length = if is_diagonal { SQRT_2 } else { 1.0 };
                self.search.relax(cell, next, cost + step_cost(cell, next, length).max(0.0));
            }
        }
        Some((cell, cost))
    }

    /// The length in cells of the shortest path to `cell`, which is infinite if there is no path.
    pub(super) fn distance(&mut self, grid: &Grid, cell: Cell) -> f32 {
        loop {
            if let Some(distance) = self.search.labels().cost(cell) {
                return distance;
            }
            if self.expand(grid, |_, _, length| length).is_none() {
                return f32::INFINITY;
            }
        }
    }

    /// The path to the settled cell `end`, last cell first and without the source.
    pub(super) fn path_to(&self, end: Cell) -> Vec<Cell> {
        let backwards = std::iter::successors(Some(end), |&cell| self.search.labels().predecessor(cell));
        backwards.take_while(|&cell| cell != self.source).collect()
    }
}
