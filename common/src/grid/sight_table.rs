//! What a ray needs to know of a cell, in one byte for each quadrant that it may be heading into.

use super::Grid;

/// An entry below this is the cell's transparency in percent, and from this on it is that plus this: the cell is then
/// pinched, so that no ray enters it by a diagonal step.
pub(super) const PINCHED: i32 = 100;
/// An entry above this is for a clear cell. It exceeds this by the side of the clear square that the cell is the near
/// corner of, which is how far a ray may jump.
pub(super) const OPEN: i32 = 200;

impl Grid {
    /// The entries for rays that go right and down, left and down, right and up, and left and up, each row by row.
    pub(super) fn sight_table(&self) -> &[u8] {
        self.sight_table.get_or_init(|| {
            let mut table = vec![0; 4 * self.terrain.len()];
            for (quadrant, entries) in table.chunks_exact_mut(self.terrain.len()).enumerate() {
                self.survey(quadrant % 2 == 1, quadrant / 2 == 1, entries);
            }
            table
        })
    }

    /// Works from the far corner backwards, with whatever is off the map taken for clear.
    fn survey(&self, goes_left: bool, goes_up: bool, entries: &mut [u8]) {
        let (width, height, longest) = (self.width as usize, self.height as usize, u8::MAX - OPEN as u8);
        let column = |turn: usize| if goes_left { turn } else { width - 1 - turn };
        let row = |turn: usize| if goes_up { turn } else { height - 1 - turn };
        let occlusion =
            |across: usize, down: usize| self.terrain[row(down) * width + column(across)].occlusion();
        let mut squares = vec![longest; width];
        for down in 0..height {
            let (mut beside, mut diagonal) = (longest, longest);
            for (across, square) in squares.iter_mut().enumerate() {
                let own = occlusion(across, down);
                beside = if own > 0 { 0 } else { (beside.min(diagonal).min(*square) + 1).min(longest) };
                diagonal = std::mem::replace(square, beside);
                let has_both_sides = across + 1 < width && down + 1 < height;
                let is_pinched = has_both_sides
                    && occlusion(across + 1, down) == 100
                    && occlusion(across, down + 1) == 100;
                entries[row(down) * width + column(across)] = match (is_pinched, own) {
                    (false, 0) => OPEN as u8 + beside,
                    _ => 100 - own + u8::from(is_pinched) * PINCHED as u8,
                };
            }
        }
    }
}
