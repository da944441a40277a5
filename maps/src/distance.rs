//! The 3-4 chamfer distance transform, which is within 6% of the Euclidean distance.

use crate::mask::Mask;

/// The distance between two cells that share a side.
const STRAIGHT: u16 = 3;
/// The distance between two cells that share a corner.
const DIAGONAL: u16 = 4;
/// A distance beyond any on the largest map, to which a step can still be added.
const FAR: u16 = u16::MAX / 2;

/// What lies beyond the map's edge.
#[derive(Clone, Copy)]
pub(crate) enum Beyond {
    Set,
    Clear,
}

/// Converts a length in cells to the units of [`transform`], rounding up.
pub(crate) fn from_cells(cells: f64) -> u16 {
    (cells * f64::from(STRAIGHT) - 1e-6).ceil() as u16
}

/// The distance from each cell to the nearest clear cell. On a mask of floor, this is the cell's clearance.
pub(crate) fn transform(mask: &Mask, beyond: Beyond) -> Vec<u16> {
    let outer = match beyond {
        Beyond::Set => FAR,
        Beyond::Clear => 0,
    };
    let mut distances: Vec<u16> = mask.cells.iter().map(|&cell| if cell { FAR } else { 0 }).collect();
    for _ in 0..2 {
        sweep(&mut distances, mask.width, outer);
        // Reversing turns the image by half a turn, so the second sweep runs up and to the left.
        distances.reverse();
    }
    distances
}

/// Propagates distances down and to the right.
fn sweep(distances: &mut [u16], width: usize, outer: u16) {
    let mut above = vec![outer; width + 2];
    for row in distances.chunks_mut(width) {
        let upper = &above[..];
        let mut left = outer;
        for x in 0..width {
            if row[x] > 0 {
                let straight = left.min(upper[x + 1]) + STRAIGHT;
                let diagonal = upper[x].min(upper[x + 2]) + DIAGONAL;
                row[x] = row[x].min(straight).min(diagonal);
            }
            left = row[x];
        }
        above[1..=width].copy_from_slice(row);
    }
}
