//! Where the particles are and were, and finding those in one part of the map.

use super::Particles;
use crate::geometry::{Cell, CellBox, PackedPoint, Point};
use crate::simd::{Floats, Ints, LANES, Packing, Simd, dispatch};

/// A packed coordinate has this many bits below the cell.
const FRACTION_BITS: i32 = 3;

impl Particles {
    /// Whether it is known where they were `ticks` ago. At 0 that is where they are.
    pub fn remembers(&self, ticks: u64) -> bool {
        ticks <= self.past.len() as u64
    }

    /// Where one particle was `ticks` ago, which must be remembered.
    #[inline]
    pub fn point_at(&self, index: usize, ticks: u64) -> Point {
        match (ticks as usize).checked_sub(1) {
            Some(age) => {
                PackedPoint(self.past[age][index] as u16, (self.past[age][index] >> 16) as u16).into()
            }
            None => self.point(index),
        }
    }

    /// Notes the present positions before a move, and forgets those more than `depth` ticks old.
    pub fn remember(&mut self, depth: usize) {
        self.past.truncate(depth);
        if depth > 0 {
            let oldest = if self.past.len() == depth { self.past.pop_back() } else { None };
            self.past.push_front(self.positions(oldest.unwrap_or_default()));
        }
    }

    /// Replaces `indices` by those of the particles that were inside `area` `ticks` ago, which must be remembered.
    pub fn find_within(&self, area: CellBox, ticks: u64, indices: &mut Vec<i32>) {
        indices.resize(self.len() + LANES, 0);
        let past = (ticks as usize).checked_sub(1).map(|age| &self.past[age][..]);
        let count = dispatch!(find((&self.xs, &self.ys), past, area, indices));
        indices.truncate(count);
    }

    /// The present positions as an entry of the past, written over `column`.
    pub(crate) fn positions(&self, mut column: Vec<i32>) -> Vec<i32> {
        column.resize(self.len(), 0);
        dispatch!(pack(&self.xs, &self.ys, &mut column));
        column
    }
}

#[inline(always)]
fn pack<S: Simd>(simd: S, xs: &[f32], ys: &[f32], column: &mut [i32]) {
    let scale = (1 << FRACTION_BITS) as f32;
    for start in (0..column.len()).step_by(LANES) {
        let (x, y) = (Floats::load(simd, xs, start) * scale, Floats::load(simd, ys, start) * scale);
        (y.truncate() << 16 | x.truncate()).store(column, start);
    }
}

#[inline(always)]
fn find<S: Simd>(
    simd: S,
    (xs, ys): (&[f32], &[f32]),
    past: Option<&[i32]>,
    area: CellBox,
    indices: &mut [i32],
) -> usize {
    let (CellBox { min: Cell { x: left, y: top }, max: Cell { x: right, y: bottom } }, mut count) = (area, 0);
    for start in (0..xs.len()).step_by(LANES) {
        let (column, row) = match past {
            Some(past) => {
                let packed = Ints::load(simd, past, start);
                ((packed & 0xffff) >> FRACTION_BITS, packed >> (16 + FRACTION_BITS))
            }
            None => (Floats::load(simd, xs, start).truncate(), Floats::load(simd, ys, start).truncate()),
        };
        let is_outside = column.below(left) | column.above(right) | row.below(top) | row.above(bottom);
        let places = Ints::counting(simd, start);
        let packing = Packing::of(!is_outside & places.below(xs.len() as i32));
        packing.store(places, indices, count);
        count += packing.count;
    }
    count
}
