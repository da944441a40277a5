//! Batched ray casting from one eye with SIMD. Each result equals that of [`Grid::visibility`] bit for bit.
//!
//! Hundreds of rays advance together, one jump each per pass, so that no table lookup depends on another. A jump skips
//! the cells known to be clear. Whenever a quarter of the rays have ended, the rest are compacted (stream compaction).

use super::cow_table::CowTable;
use super::sight_table::{CORNER_BLOCKED, OPEN};
use super::{BATCH, Grid};
use crate::geometry::{Cell, Point};
use crate::simd::{Floats, Ints, LANES, Packing, Simd, count_bits, dispatch, set_bits};

/// The maximum number of rays traced together.
const RAYS: usize = 512;
/// Up to this many cells, a ray's slope in `f32` picks the same cells as Bresenham's arithmetic.
const LONGEST_EXACT: i32 = 1024;
/// Added before truncation: 0.5, plus half the least distance by which such a ray can miss a boundary between cells.
const ROUNDING: f32 = 0.5 + 0.25 / LONGEST_EXACT as f32;

impl Grid {
    /// Multiplies each of `values` by the visibility of its point from `eye`. No ray is traced for a value of 0.
    #[doc(hidden)]
    pub fn attenuate_by_visibility(&self, eye: Cell, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        match self.index(eye) {
            Some(origin) => dispatch!(attenuate(self, eye, origin, (xs, ys), values)),
            None => values.fill(0.0),
        }
    }
}

type Column = [i32; RAYS + LANES];
/// For each vector of rays, two bit masks: the rays still active, and the rays that ended with visibility below 1.
type RayResults = [(u8, u8); RAYS / LANES];

/// The rays being traced, as a structure of arrays. Columns of floats store their bits.
struct Rays {
    count: usize,
    /// The index of the value that each ray attenuates.
    value_indices: Column,
    /// Each ray's length in cells along its major axis. `steps` is its progress along that axis.
    lengths: Column,
    steps: Column,
    slopes: Column,
    /// The change in table index for a step of one cell along the major axis, and below it along the minor axis.
    /// They are floats, which multiply faster and are exact for these sizes.
    major_strides: Column,
    minor_strides: Column,
    /// The table index of the eye's cell, in the ray's quadrant.
    origins: Column,
    visibilities: Column,
    /// Scratch columns. During a pass, `entries` has each ray's table entry, and `results` whether its last step was
    /// diagonal. After compaction they have the value index and the visibility of each ray that ended attenuated.
    entries: Column,
    results: Column,
}

#[inline(always)]
fn attenuate<S: Simd>(
    simd: S,
    grid: &Grid,
    eye: Cell,
    origin: usize,
    (xs, ys): (&[f32], &[f32]),
    values: &mut [f32],
) {
    let table = grid.sight_table();
    let at_the_eye = (0..4).map(|quadrant| table[quadrant * grid.terrain.len() + origin]);
    let first_jump = (at_the_eye.min().map_or(0, i32::from) - OPEN).max(1);
    // The table takes what is off the map to be clear.
    let to_edges = [eye.x, eye.y, grid.width as i32 - 1 - eye.x, grid.height as i32 - 1 - eye.y];
    let in_the_clear = to_edges.into_iter().fold(first_jump, i32::min);
    let mut rays = None;
    let mut offsets = [0; BATCH];
    for first in (0..values.len()).step_by(BATCH) {
        let batch = first..values.len().min(first + BATCH);
        let points = (&xs[batch.clone()], &ys[batch.clone()]);
        let chosen = if are_all_within(simd, eye, in_the_clear, points) {
            [0; BATCH / LANES]
        } else {
            select_points(simd, grid, eye, first_jump, points, &mut values[batch.clone()], &mut offsets)
        };
        if chosen != [0; BATCH / LANES] {
            rays.get_or_insert_with(Rays::new).add(simd, first, &chosen, &offsets);
        }
        if let Some(rays) = &mut rays
            && (rays.count > RAYS - BATCH || batch.end == values.len())
        {
            rays.initialize(simd, grid, origin as i32, first_jump);
            while rays.count > 0 {
                rays.advance(simd, table, values);
            }
        }
    }
}

/// Whether every point is fewer than `cells` columns and rows from `eye`. It gives up at the first vector that is not.
#[inline(always)]
fn are_all_within<S: Simd>(simd: S, eye: Cell, cells: i32, (xs, ys): (&[f32], &[f32])) -> bool {
    let (centre, limit) = (eye.centre(), cells as f32 - 1.0);
    for (x, y) in xs.as_chunks().0.iter().zip(ys.as_chunks().0) {
        let is_within = (Floats(*x, simd) - centre.x).abs().below(limit)
            & (Floats(*y, simd) - centre.y).abs().below(limit);
        if is_within.to_bits() != u8::MAX {
            return false;
        }
    }
    xs.len().is_multiple_of(LANES)
}

/// Returns a bit for each point that needs a ray, and writes the point's offset from the eye as
/// `(columns + LONGEST_EXACT) << 16 | (rows + LONGEST_EXACT)`.
///
/// A point that is outside the map, or beyond [`LONGEST_EXACT`], is attenuated at once by the scalar code.
#[inline(always)]
fn select_points<S: Simd>(
    simd: S,
    grid: &Grid,
    eye: Cell,
    first_jump: i32,
    (xs, ys): (&[f32], &[f32]),
    values: &mut [f32],
    offsets: &mut [i32; BATCH],
) -> [u8; BATCH / LANES] {
    let mut chosen = [0; BATCH / LANES];
    for start in (0..values.len()).step_by(LANES) {
        let wanted = Floats::load(simd, values, start).above(0.0).to_bits();
        if wanted == 0 {
            continue;
        }
        let x = Floats::load(simd, xs, start);
        let y = Floats::load(simd, ys, start);
        let is_inside =
            !(x.below(0.0) | y.below(0.0)) & x.below(grid.width as f32) & y.below(grid.height as f32);
        let across = x.truncate() - eye.x;
        let down = y.truncate() - eye.y;
        let length = across.abs().max(down.abs());
        let ordinary = (is_inside & length.below(LONGEST_EXACT + 1)).to_bits();
        chosen[start / LANES] = wanted & ordinary & !length.below(first_jump).to_bits();
        ((across + LONGEST_EXACT) << 16 | (down + LONGEST_EXACT)).store(offsets, start);
        if wanted & !ordinary != 0 {
            attenuate_scalar(
                grid,
                eye,
                wanted & !ordinary,
                (&xs[start..], &ys[start..]),
                &mut values[start..],
            );
        }
    }
    chosen
}

#[cold]
fn attenuate_scalar(grid: &Grid, eye: Cell, chosen: u8, (xs, ys): (&[f32], &[f32]), values: &mut [f32]) {
    for index in set_bits(chosen.into()) {
        values[index] *= grid.visibility(eye, Point::new(xs[index], ys[index]).cell());
    }
}

impl Rays {
    fn new() -> Self {
        const EMPTY: Column = [0; RAYS + LANES];
        Self {
            count: 0,
            value_indices: EMPTY,
            lengths: EMPTY,
            steps: EMPTY,
            slopes: EMPTY,
            major_strides: EMPTY,
            minor_strides: EMPTY,
            origins: EMPTY,
            visibilities: EMPTY,
            entries: EMPTY,
            results: EMPTY,
        }
    }

    /// Adds a ray for each chosen point. `entries` holds the rays' offsets until [`Rays::initialize`].
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, first: usize, chosen: &[u8; BATCH / LANES], offsets: &[i32; BATCH]) {
        let mut count = self.count;
        for (start, &mask) in (0..).step_by(LANES).zip(chosen) {
            let packing = Packing::of(simd, mask);
            packing.store_indices(first + start, &mut self.value_indices, count);
            packing.store(Ints::load(simd, offsets, start), &mut self.entries, count);
            count += packing.count;
        }
        self.count = count;
    }

    #[inline(always)]
    fn initialize<S: Simd>(&mut self, simd: S, grid: &Grid, origin: i32, first_jump: i32) {
        let width = grid.width as f32;
        let cells = grid.terrain.len() as i32;
        for start in (0..self.count).step_by(LANES) {
            let offsets = Ints::load(simd, &self.entries, start);
            let across = (offsets >> 16) - LONGEST_EXACT;
            let down = (offsets & 0xffff) - LONGEST_EXACT;
            let goes_left = across.below(0);
            let goes_up = down.below(0);
            let is_steep = across.abs().less(down.abs());
            let sideways = (goes_left | 1).to_floats().bits();
            let downwards = ((goes_up | 1).to_floats() * width).bits();
            let length = across.abs().max(down.abs());
            let rise = across.abs().min(down.abs());
            length.store(&mut self.lengths, start);
            Ints::splat(simd, first_jump).store(&mut self.steps, start);
            (rise.to_floats() / length.to_floats()).bits().store(&mut self.slopes, start);
            is_steep.select(downwards, sideways).store(&mut self.major_strides, start);
            is_steep.select(sideways, downwards).store(&mut self.minor_strides, start);
            ((goes_left & cells) + (goes_up & (2 * cells)) + origin).store(&mut self.origins, start);
            Floats::splat(simd, 1.0).bits().store(&mut self.visibilities, start);
        }
    }

    /// Takes each ray through its current cell and on to the next cell that may occlude it. On compaction, each ray
    /// that has ended multiplies its value by its visibility.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, table: &CowTable<u8>, values: &mut [f32]) {
        self.locate(simd);
        table.look_up(&mut self.entries[..self.count]);
        let ray_results = self.pass_through(simd);
        let active: usize = ray_results.iter().map(|(active, _)| count_bits(*active)).sum();
        if 4 * active > 3 * self.count {
            return;
        }
        if !S::PERMUTES_QUICKLY {
            return self.compact_by_index(simd, &ray_results, values);
        }
        let ended = self.compact(simd, &ray_results);
        for (&index, &visibility) in self.entries[..ended].iter().zip(&self.results) {
            values[index as usize] *= f32::from_bits(visibility as u32);
        }
    }

    /// Writes each ray's table index to `entries`, and whether its last step was diagonal to `results`.
    #[inline(always)]
    fn locate<S: Simd>(&mut self, simd: S) {
        for start in (0..self.count.min(RAYS)).step_by(LANES) {
            let step = Ints::load(simd, &self.steps, start).to_floats();
            let slope = Ints::load(simd, &self.slopes, start).as_floats();
            let major = Ints::load(simd, &self.major_strides, start).as_floats();
            let minor = Ints::load(simd, &self.minor_strides, start).as_floats();
            let rise = rise_at(step, slope);
            let rise_before = rise_at(step - 1.0, slope);
            ((step * major + rise.to_floats() * minor).truncate() + Ints::load(simd, &self.origins, start))
                .store(&mut self.entries, start);
            rise_before.less(rise).store(&mut self.results, start);
        }
    }

    /// Applies the transparency of each ray's current cell, and jumps ahead.
    #[inline(always)]
    fn pass_through<S: Simd>(&mut self, simd: S) -> RayResults {
        let mut ray_results = [(0, 0); RAYS / LANES];
        let count = self.count.min(RAYS);
        for start in (0..count).step_by(LANES) {
            let entry = Ints::load(simd, &self.entries, start);
            let length = Ints::load(simd, &self.lengths, start);
            let step = Ints::load(simd, &self.steps, start);
            let is_corner_blocked = entry.above(CORNER_BLOCKED - 1) & entry.below(OPEN + 1);
            let percent = (entry - (is_corner_blocked & CORNER_BLOCKED))
                & !(is_corner_blocked & Ints::load(simd, &self.results, start));
            // A ray that has arrived may not be compacted away yet, and must not be attenuated further.
            let percent = (percent | length.less(step) & i32::MAX).min(Ints::splat(simd, 100));
            let visibility =
                Ints::load(simd, &self.visibilities, start).as_floats() * (percent.to_floats() / 100.0);
            let step = step + (entry - OPEN).max(Ints::splat(simd, 1));
            visibility.bits().store(&mut self.visibilities, start);
            step.store(&mut self.steps, start);
            let rays = Ints::counting(simd, start).below(count as i32).to_bits();
            let active = (visibility.above(0.0) & !length.less(step)).to_bits();
            ray_results[start / LANES] = (rays & active, rays & !active & visibility.below(1.0).to_bits());
        }
        ray_results
    }

    /// Compacts the active rays, and returns the number of rays that ended attenuated.
    #[inline(always)]
    fn compact<S: Simd>(&mut self, simd: S, ray_results: &RayResults) -> usize {
        let mut kept = 0;
        let mut ended = 0;
        for (start, &(active, attenuated)) in (0..self.count.min(RAYS)).step_by(LANES).zip(ray_results) {
            let keeping = Packing::of(simd, active);
            let ending = Packing::of(simd, attenuated);
            ending.store(Ints::load(simd, &self.value_indices, start), &mut self.entries, ended);
            ending.store(Ints::load(simd, &self.visibilities, start), &mut self.results, ended);
            for column in self.lasting_columns() {
                keeping.store(Ints::load(simd, column, start), column, kept);
            }
            kept += keeping.count;
            ended += ending.count;
        }
        self.count = kept;
        ended
    }

    /// As [`Self::compact`] and what follows it, for an instruction set that is quicker to copy rays one by one.
    #[inline(always)]
    fn compact_by_index<S: Simd>(&mut self, simd: S, ray_results: &RayResults, values: &mut [f32]) {
        let mut kept = 0;
        let mut ended = 0;
        for (start, &(active, attenuated)) in (0..self.count.min(RAYS)).step_by(LANES).zip(ray_results) {
            let [keeping, ending] = [active, attenuated].map(|mask| Packing::of(simd, mask));
            keeping.store_indices(start, &mut self.entries, kept);
            ending.store_indices(start, &mut self.results, ended);
            kept += keeping.count;
            ended += ending.count;
        }
        for ray in self.results[..ended].iter().map(|&ray| ray as usize % RAYS) {
            values[self.value_indices[ray] as usize] *= f32::from_bits(self.visibilities[ray] as u32);
        }
        for slot in 0..kept.min(RAYS) {
            let ray = self.entries[slot] as usize % RAYS;
            for column in self.lasting_columns() {
                column[slot] = column[ray];
            }
        }
        self.count = kept;
    }

    /// The columns that are not scratch.
    #[inline(always)]
    fn lasting_columns(&mut self) -> [&mut Column; 8] {
        [
            &mut self.value_indices,
            &mut self.lengths,
            &mut self.steps,
            &mut self.slopes,
            &mut self.major_strides,
            &mut self.minor_strides,
            &mut self.origins,
            &mut self.visibilities,
        ]
    }
}

/// The number of cells that a ray has moved along its minor axis.
#[inline(always)]
fn rise_at<S: Simd>(step: Floats<S>, slope: Floats<S>) -> Ints<S> {
    (step * slope + ROUNDING).truncate()
}
