//! The lookup table for batched ray casting: one byte for each cell and each quadrant of ray direction.
//!
//! It allows empty-space skipping. The size of each clear square comes from the maximal-square dynamic programme.

use super::Grid;

/// An entry below this value is the cell's transparency in percent. An entry from this value to [`OPEN`] is
/// `CORNER_BLOCKED + transparency`: two opaque cells meet at the cell's near corner, so no ray enters diagonally.
pub(super) const CORNER_BLOCKED: i32 = 100;
/// An entry above this value is `OPEN + side`, for a fully transparent cell. `side` is that of the clear square
/// whose near corner is the cell, and is the number of cells that a ray may skip.
pub(super) const OPEN: i32 = 200;

impl Grid {
    /// Four row-major tables, for rays that go right and down, left and down, right and up, and left and up.
    pub(super) fn sight_table(&self) -> &[u8] {
        self.sight_table.get_or_init(|| {
            let mut table = vec![0; 4 * self.terrain.len()];
            for (quadrant, entries) in table.chunks_exact_mut(self.terrain.len()).enumerate() {
                self.fill_quadrant(quadrant % 2 == 1, quadrant / 2 == 1, entries);
            }
            table
        })
    }

    /// Fills one quadrant's table, backwards from the far corner. Cells outside the map count as clear.
    fn fill_quadrant(&self, goes_left: bool, goes_up: bool, entries: &mut [u8]) {
        let width = self.width as usize;
        let height = self.height as usize;
        let longest = u8::MAX - OPEN as u8;
        let column = |step: usize| if goes_left { step } else { width - 1 - step };
        let row = |step: usize| if goes_up { step } else { height - 1 - step };
        let occlusion =
            |across: usize, down: usize| self.terrain[row(down) * width + column(across)].occlusion();
        let mut squares = vec![longest; width];
        for down in 0..height {
            let mut beside = longest;
            let mut diagonal = longest;
            for (across, square) in squares.iter_mut().enumerate() {
                let own = occlusion(across, down);
                beside = if own > 0 { 0 } else { (beside.min(diagonal).min(*square) + 1).min(longest) };
                diagonal = std::mem::replace(square, beside);
                let has_both_sides = across + 1 < width && down + 1 < height;
                let is_corner_blocked = has_both_sides
                    && occlusion(across + 1, down) == 100
                    && occlusion(across, down + 1) == 100;
                entries[row(down) * width + column(across)] = match (is_corner_blocked, own) {
                    (false, 0) => OPEN as u8 + beside,
                    _ => 100 - own + u8::from(is_corner_blocked) * CORNER_BLOCKED as u8,
                };
            }
        }
    }
}
