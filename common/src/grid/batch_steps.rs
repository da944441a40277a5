//! Steps to an adjacent cell for many particles, with SIMD.

use bytemuck::{cast_slice, cast_slice_mut};

use super::cow_table::CowTable;
use super::{BATCH, Grid};
use crate::geometry::Cell;
use crate::simd::{Floats, Ints, Simd, dispatch, update_columns};

/// The logarithm of the number of cells in a word of the bitmap.
const WORD_SHIFT: i32 = 5;
const WORD: usize = 1 << WORD_SHIFT;

impl Grid {
    /// Moves each point to the centre of its own cell, or of the cell to its right, below, left or above if that cell
    /// is walkable. The point's draw, in [0, 1), chooses among the five.
    pub(crate) fn step_all(&self, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
        dispatch!(step(self, xs, ys, draws));
    }

    /// A bit for each walkable cell, in row-major order. Unlike the other tables, it stays in the cache on a large map.
    pub(super) fn floor_bitmap(&self) -> &CowTable<i32, 32> {
        self.floor_bitmap.get_or_init(|| {
            let Some(plan) = &self.plan else {
                return Vec::from_iter(
                    (0..self.terrain.len().div_ceil(WORD)).map(|word| self.floor_word(word)),
                )
                .into();
            };
            let mut bitmap = plan.floor_bitmap().clone();
            let changed = self.changed.values().flat_map(|area| area.intersection(self.bounds()).cells());
            self.repair_floor_bitmap(&mut bitmap, changed);
            bitmap
        })
    }

    pub(super) fn repair_floor_bitmap(
        &self,
        bitmap: &mut CowTable<i32, 32>,
        cells: impl Iterator<Item = Cell>,
    ) {
        for word in cells.map(|cell| self.bounds().offset_of(cell) / WORD) {
            bitmap.set(word, self.floor_word(word));
        }
    }

    fn floor_word(&self, word: usize) -> i32 {
        let is_floor =
            |bit: usize| self.terrain.get(word * WORD + bit).is_some_and(|cell| cell.is_walkable());
        (0..WORD).fold(0, |bits, bit| bits | i32::from(is_floor(bit)) << bit)
    }
}

#[inline(always)]
fn step<S: Simd>(simd: S, grid: &Grid, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
    let width = grid.width as i32;
    let mut words = [0; BATCH];
    let words = &mut words[..xs.len()];
    update_columns!(simd, [xs, ys, draws], [cast_slice_mut(words)], |[x, y, draw], [word]| {
        let (right, down) = direction(draw);
        *word = (((y.truncate() + down) * width + x.truncate() + right) >> WORD_SHIFT).as_floats();
    });
    grid.floor_bitmap().look_up(words);
    update_columns!(simd, [draws, cast_slice(words)], [xs, ys], |[draw, word], [x, y]| {
        let ((right, down), column, row) = (direction(draw), x.truncate(), y.truncate());
        let next_column = column + right;
        // A step off the side of the map would come out in another row.
        let is_on_map = next_column.above(-1) & next_column.below(width);
        let bit = ((row + down) * width + next_column) & (WORD as i32 - 1);
        let is_open = word.bits().bit(bit).above(0) & is_on_map;
        *x = (column + (right & is_open)).to_floats() + 0.5;
        *y = (row + (down & is_open)).to_floats() + 0.5;
    });
}

/// The step to the right and the step down that each draw chooses.
#[inline(always)]
fn direction<S: Simd>(draws: Floats<S>) -> (Ints<S>, Ints<S>) {
    // A true mask is -1. The choices are to stay, and to go right, down, left and up.
    let choice = (draws * 5.0).truncate();
    (choice.equals(3) - choice.equals(1), choice.equals(4) - choice.equals(2))
}
