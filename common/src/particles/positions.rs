//! The particles' position history, and queries for the particles in a box of cells.

use super::Particles;
use crate::geometry::{Cell, CellBox, PackedPoint, Point};
use crate::simd::{Floats, Ints, LANES, Simd, dispatch, set_bits};

/// The number of fractional bits in a packed coordinate.
const FRACTION_BITS: i32 = 3;
/// The number of particles in one bit mask.
const WORD: usize = u64::BITS as usize;

impl Particles {
    /// Whether the positions of `ticks` ticks ago are known. The current positions, at 0, always are.
    pub fn has_history(&self, ticks: u64) -> bool {
        ticks <= self.history.len() as u64
    }

    /// The position of one particle `ticks` ticks ago. The history must reach that far.
    #[inline]
    pub fn past_point(&self, index: usize, ticks: u64) -> Point {
        match (ticks as usize).checked_sub(1) {
            Some(age) => {
                PackedPoint(self.history[age][index] as u16, (self.history[age][index] >> 16) as u16).into()
            }
            None => self.point(index),
        }
    }

    /// Adds the current positions to the history before a move, and drops entries more than `depth` ticks old.
    pub fn record_history(&mut self, depth: usize) {
        self.history.truncate(depth);
        if depth > 0 {
            let oldest = if self.history.len() == depth { self.history.pop_back() } else { None };
            self.history.push_front(self.packed_positions(oldest.unwrap_or_default()));
        }
    }

    /// Each position inside `area`, with its weight. The search tests eight particles at a time.
    pub fn within(&self, area: CellBox) -> impl Iterator<Item = (Point, f32)> + Clone {
        let found = (0..self.len()).step_by(WORD).flat_map(move |start| self.find(area, 0, start));
        found.map(|index| (self.point(index), self.weights[index]))
    }

    /// Those of the particles [`within`](Self::within) `area` that `is_wanted` accepts, for a caller that goes over them
    /// more than once.
    #[doc(hidden)]
    pub fn select(&self, area: CellBox, is_wanted: impl Fn(Point) -> bool) -> Vec<(Point, f32)> {
        let mut selected = Vec::with_capacity(WORD);
        for start in (0..self.len()).step_by(WORD) {
            for index in self.find(area, 0, start) {
                let point = self.point(index);
                if is_wanted(point) {
                    selected.push((point, self.weights[index]));
                }
            }
        }
        selected
    }

    /// Multiplies the weight of each particle that was inside `area` `ticks` ticks ago by `factor` of its position
    /// then.
    ///
    /// The history must reach that far. Returns whether any particle was inside.
    pub fn reweigh_within(&mut self, area: CellBox, ticks: u64, factor: impl Fn(Point) -> f32) -> bool {
        let mut is_changed = false;
        for start in (0..self.len()).step_by(WORD) {
            for index in self.find(area, ticks, start) {
                self.weights[index] *= factor(self.past_point(index, ticks));
                is_changed = true;
            }
        }
        is_changed
    }

    /// A hash of every position and weight, for telling runs apart.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(
            dispatch!(fold([&self.xs, &self.ys, &self.weights]))
                .map(|lanes| lanes.map(i32::to_le_bytes))
                .as_flattened()
                .as_flattened(),
        )
    }

    /// The indices in `start..start + WORD` of the particles that were inside `area` `ticks` ticks ago.
    fn find(&self, area: CellBox, ticks: u64, start: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let range = start..self.len().min(start + WORD);
        let past = (ticks as usize).checked_sub(1).map(|age| &self.history[age][range.clone()]);
        let bits = dispatch!(mark_inside((&self.xs[range.clone()], &self.ys[range.clone()]), past, area));
        set_bits(bits & u64::MAX >> (WORD - range.len())).map(move |bit| start + bit)
    }

    /// The current positions as a history entry. It reuses the memory of `column`.
    pub(crate) fn packed_positions(&self, mut column: Vec<i32>) -> Vec<i32> {
        column.resize(self.len(), 0);
        dispatch!(pack(&self.xs, &self.ys, &mut column));
        column
    }
}

#[inline(always)]
fn pack<S: Simd>(simd: S, xs: &[f32], ys: &[f32], column: &mut [i32]) {
    let scale = (1 << FRACTION_BITS) as f32;
    for start in (0..column.len()).step_by(LANES) {
        let x = Floats::load(simd, xs, start) * scale;
        let y = Floats::load(simd, ys, start) * scale;
        (y.truncate() << 16 | x.truncate()).store(column, start);
    }
}

#[inline(always)]
fn fold<S: Simd>(simd: S, columns: [&[f32]; 3]) -> [[i32; LANES]; 3] {
    let mut hashes = [Ints::splat(simd, 0); 3];
    for start in (0..columns[0].len()).step_by(LANES) {
        for (hash, column) in hashes.iter_mut().zip(columns) {
            *hash = (*hash ^ (*hash >> 15) ^ Floats::load(simd, column, start).bits()) * 0x2c1b_3c6d;
        }
    }
    [hashes[0].0, hashes[1].0, hashes[2].0]
}

#[inline(always)]
fn mark_inside<S: Simd>(simd: S, (xs, ys): (&[f32], &[f32]), past: Option<&[i32]>, area: CellBox) -> u64 {
    let Cell { x: left, y: top } = area.min;
    let Cell { x: right, y: bottom } = area.max;
    let mut bits = 0;
    for start in (0..xs.len()).step_by(LANES) {
        let (column, row) = match past {
            Some(past) => {
                let packed = Ints::load(simd, past, start);
                ((packed & 0xffff) >> FRACTION_BITS, packed >> (16 + FRACTION_BITS))
            }
            None => (Floats::load(simd, xs, start).truncate(), Floats::load(simd, ys, start).truncate()),
        };
        let is_outside = column.below(left) | column.above(right) | row.below(top) | row.above(bottom);
        bits |= u64::from(!is_outside.to_bits()) << start;
    }
    bits
}
