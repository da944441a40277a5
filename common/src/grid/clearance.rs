//! The distance from each cell to the nearest obstacle, by a two-pass chamfer distance transform.

use super::Grid;
use crate::geometry::CellBox;

impl Grid {
    /// The Chebyshev distance from each cell of `area` to the nearest unwalkable cell, capped at `limit`, in row-major
    /// order. Cells outside `area` count as unwalkable.
    pub(super) fn clearances(&self, area: CellBox, limit: u16) -> Vec<u16> {
        let mut distances: Vec<u16> =
            area.cells().map(|cell| if self.is_walkable(cell) { limit } else { 0 }).collect();
        // The backward pass is the forward pass on the map rotated by 180 degrees.
        for _ in 0..2 {
            sweep(&mut distances, (area.max.x - area.min.x + 1) as usize);
            distances.reverse();
        }
        distances
    }
}

/// Caps each cell's distance at 1 plus the minimum over the three cells above it and the cell to its left.
fn sweep(distances: &mut [u16], width: usize) {
    let mut above = vec![0; width + 2];
    for row in distances.chunks_exact_mut(width) {
        let mut left = 0;
        for (distance, three) in row.iter_mut().zip(above.windows(3)) {
            left = (left.min(three[0]).min(three[1]).min(three[2]) + 1).min(*distance);
            *distance = left;
        }
        above[1..=width].copy_from_slice(row);
    }
}
