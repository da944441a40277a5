//! How far each cell is from the nearest obstacle.

use super::{Grid, Terrain};

impl Grid {
    /// Row by row, the Chebyshev distance to the nearest cell that is an obstacle, up to `most`. Cells off the map
    /// count as being `outside` from one. There is an entry to spare at the end, for gathers.
    pub(super) fn clearances(
        &self,
        is_obstacle: impl Fn(Terrain) -> bool,
        outside: u16,
        most: u16,
    ) -> Vec<u16> {
        let mut distances = Vec::with_capacity(self.terrain.len() + 1);
        distances.extend(self.terrain.iter().map(|&cell| if is_obstacle(cell) { 0 } else { most }));
        // The second sweep is the first, on the map turned upside down.
        for _ in 0..2 {
            sweep(&mut distances, self.width as usize, outside);
            distances.reverse();
        }
        distances.push(0);
        distances
    }
}

/// Lowers each distance to one more than the least of those above it and to its left.
fn sweep(distances: &mut [u16], width: usize, outside: u16) {
    let mut above = vec![outside; width + 2];
    for row in distances.chunks_exact_mut(width) {
        let mut left = outside;
        for (distance, three) in row.iter_mut().zip(above.windows(3)) {
            left = (left.min(three[0]).min(three[1]).min(three[2]) + 1).min(*distance);
            *distance = left;
        }
        above[1..=width].copy_from_slice(row);
    }
}
