//! Systematic resampling, with no branch that depends on a weight.
//!
//! The cumulative weight gives the output slot at which each particle's copies begin. Each particle writes its index to
//! that slot, overwriting any earlier particle that has no copies. A prefix maximum then fills the slots between.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{Particles, weights};
use crate::random::Stream;
use crate::simd::{Floats, Ints, LANES, Simd, dispatch, update_columns};

/// Weights are scaled to integers with about this sum, so that their cumulative sum is exact and monotonic.
const FIXED_POINT_TOTAL: f64 = (1 << 30) as f64;

/// Scratch memory for a filter, which keeps it from tick to tick so that it need not allocate.
#[derive(Debug, Default)]
pub struct Workspace {
    /// One number for each particle.
    pub scores: Vec<f32>,
    indices: Vec<i32>,
    floats: Vec<f32>,
    positions: Vec<i32>,
}

/// A clone starts empty, since the contents are only scratch.
impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Particles {
    /// `count` equally weighted particles drawn in proportion to weight, or none if no weight is positive.
    pub fn resampled(&self, count: usize, stream: &mut Stream) -> Particles {
        let mut indices = Vec::new();
        choose(&self.weights, count, stream.uniform(), &mut indices);
        fn picked<T: bytemuck::Pod>(column: &[T], indices: &[i32]) -> Vec<T> {
            let mut picked = Vec::new();
            pick([column], indices, [&mut picked]);
            picked
        }
        Particles {
            xs: picked(&self.xs, &indices),
            ys: picked(&self.ys, &indices),
            weights: vec![1.0 / count as f32; indices.len()],
            extra: self.extra.iter().map(|column| picked(column, &indices)).collect(),
            history: self.history.iter().map(|positions| picked(positions, &indices)).collect(),
        }
    }

    /// Replaces the particles by `count` equally weighted ones, drawn in proportion to weight.
    pub fn resample(&mut self, count: usize, stream: &mut Stream, scratch: &mut Workspace) {
        choose(&self.weights, count, stream.uniform(), &mut scratch.indices);
        // The old weights are spent, so their column takes the place of a second scratch one.
        pick([&self.xs, &self.ys], &scratch.indices, [&mut scratch.floats, &mut self.weights]);
        std::mem::swap(&mut self.xs, &mut scratch.floats);
        std::mem::swap(&mut self.ys, &mut self.weights);
        for column in &mut self.extra {
            pick([column], &scratch.indices, [&mut scratch.floats]);
            std::mem::swap(column, &mut scratch.floats);
        }
        for positions in &mut self.history {
            pick([positions], &scratch.indices, [&mut scratch.positions]);
            std::mem::swap(positions, &mut scratch.positions);
        }
        self.weights.clear();
        self.weights.resize(scratch.indices.len(), 1.0 / count as f32);
    }
}

/// Systematic resampling: `count` evenly spaced pointers, shifted by `draw`, into the running sum of
/// `weights`. It never picks a weight of zero, even when rounding carries a pointer past the total.
pub fn systematic_indices(weights: &[f32], count: usize, draw: f32) -> Vec<usize> {
    let mut indices = Vec::new();
    choose(weights, count, draw, &mut indices);
    indices.into_iter().map(|index| index as usize).collect()
}

fn choose(weights: &[f32], count: usize, draw: f32, indices: &mut Vec<i32>) {
    indices.clear();
    let Some(last) = weights.iter().rposition(|&weight| weight > 0.0) else { return };
    // The scale is applied as two equal factors, since the whole factor for a tiny total overflows an f32.
    let scale = (FIXED_POINT_TOTAL / weights::total(weights)).sqrt() as f32;
    indices.resize(count + 1, 0);
    dispatch!(mark(&weights[..=last], scale, draw, indices));
    indices.pop();
    dispatch!(fill_gaps(indices));
}

/// Writes each particle's index to the slot where its copies begin. The last slot is a spare, for particles that begin
/// past the end.
#[inline(always)]
fn mark<S: Simd>(simd: S, weights: &[f32], scale: f32, draw: f32, slots: &mut [i32]) {
    let mut totals = Ints::splat(simd, 0);
    let (vectors, rest) = weights.as_chunks();
    for &vector in vectors {
        totals = totals + (Floats(vector, simd) * scale * scale).truncate();
    }
    totals = totals + (Floats::load(simd, rest, 0) * scale * scale).truncate();
    let count = slots.len() - 1;
    let total = totals.0.into_iter().fold(0, i32::wrapping_add);
    let density = count as f32 / total as f32;
    let shift = (1.0 - draw).min(1.0 - f32::EPSILON);
    let mut before = Ints::splat(simd, 0);
    let mut firsts = [0.0; 32 * LANES];
    for (start, weights) in (0..).step_by(firsts.len()).zip(weights.chunks(firsts.len())) {
        // The processor overlaps the iterations of three short loops better than those of one long loop.
        let firsts = &mut firsts[..weights.len()];
        update_columns!(simd, [weights], [firsts], |[weight], [own]| *own =
            (weight * scale * scale).truncate().as_floats());
        update_columns!(simd, [], [firsts], |[], [column]| {
            let running = column.bits().running_sum();
            *column = (before + running - column.bits()).as_floats();
            before = before + running.last();
        });
        update_columns!(simd, [], [firsts], |[], [column]| {
            let first = (column.bits().to_floats() * density + shift).truncate();
            *column = first.min(Ints::splat(simd, count as i32)).as_floats();
        });
        scatter(cast_slice(firsts), start, slots);
    }
}

/// Writes `start` plus the index of each of `firsts` to the slot that it names. Inlined, it would take them out of vectors,
/// which is slower than loading them.
#[inline(never)]
fn scatter(firsts: &[i32], start: usize, slots: &mut [i32]) {
    let mut write = |index: usize, first: i32| {
        if let Some(slot) = slots.get_mut(first as u32 as usize) {
            *slot = (start + index) as i32;
        }
    };
    let (blocks, rest) = firsts.as_chunks::<LANES>();
    for (block, firsts) in blocks.iter().enumerate() {
        for (lane, &first) in firsts.iter().enumerate() {
            write(block * LANES + lane, first);
        }
    }
    for (lane, &first) in rest.iter().enumerate() {
        write(blocks.len() * LANES + lane, first);
    }
}

/// Replaces each slot by the prefix maximum.
#[inline(always)]
fn fill_gaps<S: Simd>(simd: S, slots: &mut [i32]) {
    if !S::PERMUTES_QUICKLY {
        let mut most = 0;
        for slot in slots {
            most = most.max(*slot);
            *slot = most;
        }
        return;
    }
    let mut before = Ints::splat(simd, 0);
    update_columns!(simd, [], [cast_slice_mut(slots)], |[], [column]| {
        let own = column.bits();
        let pairs = own.max(own.moved_up(1));
        let fours = pairs.max(pairs.moved_up(2));
        let running = fours.max(fours.moved_up(4));
        *column = running.max(before).as_floats();
        before = before.max(running.last());
    });
}

fn pick<T: bytemuck::Pod, const N: usize>(columns: [&[T]; N], indices: &[i32], outputs: [&mut Vec<T>; N]) {
    let outputs = outputs.map(|out| {
        out.resize(if columns[0].is_empty() { 0 } else { indices.len() }, T::zeroed());
        cast_slice_mut(&mut out[..])
    });
    let (columns, indices) = (columns.map(cast_slice), &indices[..outputs[0].len()]);
    dispatch!(gather_ascending(columns, indices, outputs));
}

/// Gathers each column at ascending `indices`. Eight such indices nearly always fall among sixteen consecutive values, and
/// permuting those is faster than eight loads.
#[inline(always)]
fn gather_ascending<S: Simd, const N: usize>(
    simd: S,
    columns: [&[i32]; N],
    indices: &[i32],
    outputs: [&mut [i32]; N],
) {
    let length = columns[0].len();
    assert!(
        columns.iter().all(|column| column.len() == length)
            && outputs.iter().all(|out| out.len() == indices.len())
    );
    let (blocks, rest) = indices.as_chunks::<LANES>();
    for (block, at) in blocks.iter().enumerate() {
        let first = at[0] as u32 as usize;
        if S::PERMUTES_QUICKLY && at[LANES - 1] - at[0] < 2 * LANES as i32 && first + 2 * LANES <= length {
            let offsets = Ints(*at, simd) - at[0];
            let is_low = offsets.below(LANES as i32);
            for column in 0..N {
                let near = &columns[column][..length][first..first + 2 * LANES];
                let (low, high) = (Ints::load(simd, near, 0), Ints::load(simd, near, LANES));
                outputs[column].as_chunks_mut().0[..blocks.len()][block] =
                    is_low.select(low.permute(offsets), high.permute(offsets)).0;
            }
        } else {
            for column in 0..N {
                for lane in 0..LANES {
                    outputs[column][block * LANES + lane] = columns[column][at[lane] as usize];
                }
            }
        }
    }
    for (slot, &index) in (blocks.len() * LANES..).zip(rest) {
        for column in 0..N {
            outputs[column][slot] = columns[column][index as usize];
        }
    }
}
