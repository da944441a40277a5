//! Histograms over the squares in which beliefs are compared.

use posse_common::geometry::Point;
use posse_common::grid::{Grid, Sectors};

/// The mass in each block of `grid`, row by row.
#[doc(hidden)]
pub fn by_block(grid: &Grid, weighted: impl Iterator<Item = (Point, f32)>) -> Vec<f32> {
    let blocks = Blocks::of(grid);
    let mut masses = vec![0.0; blocks.count];
    weighted.for_each(|(point, weight)| masses[blocks.index(point)] += weight);
    // Rounding can carry a sum of weights past 1.
    masses.iter_mut().for_each(|mass: &mut f32| *mass = mass.min(1.0));
    masses
}

/// Half the sum of the differences: 0 for equal distributions, and 1 for disjoint ones.
#[doc(hidden)]
pub fn total_variation(first: &[f32], second: &[f32]) -> f32 {
    let half = first.iter().zip(second).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0;
    // Rounding can carry a sum of masses past 1.
    half.min(1.0)
}

pub(super) struct Blocks {
    /// The inverse of a block's side, since dividing for each particle would be slow.
    per_cell: f32,
    across: usize,
    count: usize,
}

impl Blocks {
    pub(super) fn of(grid: &Grid) -> Self {
        let side = Sectors::side_at(grid.scale()) as u32;
        let (across, down) = (grid.width().div_ceil(side) as usize, grid.height().div_ceil(side) as usize);
        Self { per_cell: 1.0 / side as f32, across, count: across * down }
    }

    /// A cell's centre is too far from a block's edge for rounding to carry it across.
    #[inline]
    pub(super) fn index(&self, point: Point) -> usize {
        let along = |coordinate: f32| ((coordinate as i32 as f32 + 0.5) * self.per_cell) as i32 as usize;
        along(point.y) * self.across + along(point.x)
    }
}
