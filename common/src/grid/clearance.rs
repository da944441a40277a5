//! How far each cell is from the nearest that is not walkable.

use super::Grid;

impl Grid {
    /// Row by row, the Chebyshev distance, up to `most`. Cells off the map are not walkable.
    pub(super) fn clearances(&self, most: u16) -> Vec<u16> {
        let mut distances: Vec<u16> =
            self.terrain.iter().map(|&cell| if cell.is_walkable() { most } else { 0 }).collect();
        // The second sweep is the first, on the map turned upside down.
        for _ in 0..2 {
            sweep(&mut distances, self.width as usize);
            distances.reverse();
        }
        distances
    }
}

/// Lowers each distance to one more than the least of those above it and to its left.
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
