//! Collision tests with SIMD for moves that cross several cells, which one entry of the collision table cannot decide.
//!
//! The cells on each line are listed as in [`Grid::is_clear`], and are then looked up together.

use bytemuck::cast_slice_mut;

use super::Grid;
use crate::simd::{Floats, Ints, LANES, Simd};

/// The most cell boundaries that such a move may cross.
const MAX_CROSSINGS: usize = 4;
/// A move that misses a corner by less than this relative margin is left to the exact scalar test.
pub(super) const CORNER_TOLERANCE: f32 = 1e-5;

/// Tests eight moves. Returns two bit masks: the moves that are clear, and those that are left to the scalar test.
#[inline(always)]
pub(super) fn test_moves<S: Simd>(
    simd: S,
    grid: &Grid,
    from: [[f32; LANES]; 2],
    to: [[f32; LANES]; 2],
) -> (u8, u8) {
    let width = grid.width as i32;
    let mut across = Crossings::new(Floats(from[0], simd), Floats(to[0], simd), width);
    let mut down = Crossings::new(Floats(from[1], simd), Floats(to[1], simd), grid.height as i32);
    let mut is_unsure =
        across.ends_off_map | down.ends_off_map | (across.left + down.left).above(MAX_CROSSINGS as i32);
    let mut index = down.start * width + across.start;
    let mut cells = [index.0; MAX_CROSSINGS + 1];
    for cell in &mut cells[1..] {
        let (sideways, downwards) =
            (across.to_next_edge() * down.length, down.to_next_edge() * across.length);
        let (may_go_across, may_go_down) = (across.left.above(0), down.left.above(0));
        let is_decided = ((sideways + downwards) * CORNER_TOLERANCE).less((sideways - downwards).abs());
        is_unsure = is_unsure | may_go_across & may_go_down & !is_decided;
        let goes_across = may_go_across & (sideways.less(downwards) | !may_go_down);
        index = index + across.advance(goes_across) + down.advance(may_go_down & !goes_across) * width;
        *cell = index.0;
    }
    grid.collision_table().look_up(cast_slice_mut(&mut cells));
    let mut is_clear = !is_unsure;
    for entries in cells {
        is_clear = is_clear & Ints(entries, simd).above(0);
    }
    (is_clear.to_bits(), is_unsure.to_bits())
}

/// The progress of eight moves along one axis.
struct Crossings<S> {
    from: Floats<S>,
    length: Floats<S>,
    start: Ints<S>,
    /// 1 or -1.
    step: Ints<S>,
    next_edge: Ints<S>,
    /// The boundaries that are yet to be crossed.
    left: Ints<S>,
    ends_off_map: Ints<S>,
}

impl<S: Simd> Crossings<S> {
    #[inline(always)]
    fn new(from: Floats<S>, to: Floats<S>, cells: i32) -> Self {
        let (start, end) = (from.truncate(), to.cell_coordinates());
        // A true mask is -1.
        let goes_back = end.less(start);
        Self {
            from,
            length: (to - from).abs(),
            start,
            step: goes_back | 1,
            next_edge: start + 1 + goes_back,
            left: (end - start).abs(),
            ends_off_map: end.below(0) | end.above(cells - 1),
        }
    }

    #[inline(always)]
    fn to_next_edge(&self) -> Floats<S> {
        (self.next_edge.to_floats() - self.from).abs()
    }

    /// Crosses a boundary in the lanes of `mask`, and returns the change of cell.
    #[inline(always)]
    fn advance(&mut self, mask: Ints<S>) -> Ints<S> {
        self.next_edge = self.next_edge + (self.step & mask);
        self.left = self.left + mask;
        self.step & mask
    }
}
