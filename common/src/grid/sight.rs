//! Many lines of sight from one eye, with just the result that [`Grid::visibility`] gives for each.
//!
//! Hundreds of rays advance together, one jump each in a pass, so that no look-up waits for another. A jump skips as
//! many cells as are known to be clear, and the unfinished rays are packed together whenever a quarter have ended.

use super::sight_table::{OPEN, PINCHED};
use super::{BATCH, Grid};
use crate::geometry::{Cell, Point};
use crate::simd::{Floats, Ints, LANES, Packing, Simd, dispatch, look_up, set_bits};

/// Rays in flight at once.
const RAYS: usize = 512;
/// Up to this many cells, a ray's slope in `f32` picks the same cells as Bresenham's arithmetic.
const LONGEST_EXACT: i32 = 1024;
/// A half, and half of the least amount by which such a ray can miss the boundary between two cells.
const ROUNDING: f32 = 0.5 + 0.25 / LONGEST_EXACT as f32;

impl Grid {
    /// Multiplies each of `values` by the visibility of its point from `eye`. No ray is traced for a value of 0.
    #[doc(hidden)]
    pub fn dim_by_visibility(&self, eye: Cell, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        match self.index(eye) {
            Some(origin) => dispatch!(dim(self, eye, origin, (xs, ys), values)),
            None => values.fill(0.0),
        }
    }
}

type Column = [i32; RAYS + LANES];
type Fates = [(u8, u8); RAYS / LANES];

/// The rays in flight, as columns. Those that hold floats hold their bits.
struct Rays {
    count: usize,
    /// Which value each is for.
    owners: Column,
    /// The cells along its longer axis, and how many of those it has passed.
    lengths: Column,
    steps: Column,
    slopes: Column,
    /// What one cell along either axis adds to an index of the table.
    major_strides: Column,
    minor_strides: Column,
    /// Where the eye is in its quadrant's part of the table.
    origins: Column,
    visibilities: Column,
    /// During a pass, each one's entry and whether its step was diagonal, and then the owners and visibilities of those that have ended.
    entries: Column,
    results: Column,
}

#[inline(always)]
fn dim<S: Simd>(
    simd: S,
    grid: &Grid,
    eye: Cell,
    origin: usize,
    (xs, ys): (&[f32], &[f32]),
    values: &mut [f32],
) {
    let table = grid.sight_table();
    let at_the_eye = table[origin..].iter().step_by(grid.terrain.len());
    let first_jump = (at_the_eye.min().map_or(0, |&entry| i32::from(entry)) - OPEN).max(1);
    let (mut rays, mut offsets) = (None, [0; BATCH]);
    for first in (0..values.len()).step_by(BATCH) {
        let batch = first..values.len().min(first + BATCH);
        let points = (&xs[batch.clone()], &ys[batch.clone()]);
        let chosen = choose(simd, grid, eye, first_jump, points, &mut values[batch.clone()], &mut offsets);
        if chosen != [0; BATCH / LANES] {
            rays.get_or_insert_with(Rays::new).enlist(simd, first, &chosen, &offsets);
        }
        if let Some(rays) =
            rays.as_mut().filter(|rays| rays.count > RAYS - BATCH || batch.end == values.len())
        {
            rays.launch(simd, grid, origin as i32, first_jump);
            while rays.count > 0 {
                rays.advance(simd, table, values);
            }
        }
    }
}

/// Returns a bit for each point that needs a ray, and writes its offset from the eye: the columns in the high half and
/// the rows in the low, each plus [`LONGEST_EXACT`]. One that is off the map or very far is dealt with at once.
#[inline(always)]
fn choose<S: Simd>(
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
        let (x, y) = (Floats::load(simd, xs, start), Floats::load(simd, ys, start));
        let is_inside =
            !(x.below(0.0) | y.below(0.0)) & x.below(grid.width as f32) & y.below(grid.height as f32);
        let (across, down) = (x.truncate() - eye.x, y.truncate() - eye.y);
        let length = across.abs().max(down.abs());
        let ordinary = (is_inside & length.below(LONGEST_EXACT + 1)).to_bits();
        chosen[start / LANES] = wanted & ordinary & !length.below(first_jump).to_bits();
        ((across + LONGEST_EXACT) << 16 | (down + LONGEST_EXACT)).store(offsets, start);
        if wanted & !ordinary != 0 {
            dim_one_by_one(grid, eye, wanted & !ordinary, (&xs[start..], &ys[start..]), &mut values[start..]);
        }
    }
    chosen
}

#[cold]
fn dim_one_by_one(grid: &Grid, eye: Cell, chosen: u8, (xs, ys): (&[f32], &[f32]), values: &mut [f32]) {
    for index in set_bits(chosen.into()) {
        values[index] *= grid.visibility(eye, Point::new(xs[index], ys[index]).cell());
    }
}

impl Rays {
    fn new() -> Self {
        const EMPTY: Column = [0; RAYS + LANES];
        Self {
            count: 0,
            owners: EMPTY,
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

    /// Until the launch, `entries` holds their offsets.
    #[inline(always)]
    fn enlist<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        chosen: &[u8; BATCH / LANES],
        offsets: &[i32; BATCH],
    ) {
        let mut count = self.count;
        for (start, &mask) in (0..).step_by(LANES).zip(chosen) {
            let packing = Packing::of(simd, mask);
            packing.store(Ints::counting(simd, first + start), &mut self.owners, count);
            packing.store(Ints::load(simd, offsets, start), &mut self.entries, count);
            count += packing.count;
        }
        self.count = count;
    }

    #[inline(always)]
    fn launch<S: Simd>(&mut self, simd: S, grid: &Grid, origin: i32, first_jump: i32) {
        let (width, cells) = (grid.width as i32, grid.terrain.len() as i32);
        for start in (0..self.count).step_by(LANES) {
            let offsets = Ints::load(simd, &self.entries, start);
            let (across, down) = ((offsets >> 16) - LONGEST_EXACT, (offsets & 0xffff) - LONGEST_EXACT);
            let (goes_left, goes_up, is_steep) =
                (across.below(0), down.below(0), across.abs().less(down.abs()));
            let (sideways, downwards) = (goes_left | 1, (goes_up | 1) * width);
            let (length, rise) = (across.abs().max(down.abs()), across.abs().min(down.abs()));
            length.store(&mut self.lengths, start);
            Ints::splat(simd, first_jump).store(&mut self.steps, start);
            (rise.to_floats() / length.to_floats()).bits().store(&mut self.slopes, start);
            is_steep.select(downwards, sideways).store(&mut self.major_strides, start);
            is_steep.select(sideways, downwards).store(&mut self.minor_strides, start);
            ((goes_left & cells) + (goes_up & (2 * cells)) + origin).store(&mut self.origins, start);
            Floats::splat(simd, 1.0).bits().store(&mut self.visibilities, start);
        }
    }

    /// Takes each ray through its present cell and on to the next that may matter. One that ends dims its value.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, table: &[u8], values: &mut [f32]) {
        self.locate(simd);
        look_up(table, &mut self.entries[..self.count]);
        let fates = self.pass_through(simd);
        if 4 * fates.iter().map(|(going, _)| going.count_ones() as usize).sum::<usize>() > 3 * self.count {
            return;
        }
        let ended = self.repack(simd, &fates);
        for (&owner, &visibility) in self.entries[..ended].iter().zip(&self.results) {
            values[owner as usize] *= f32::from_bits(visibility as u32);
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&mut self, simd: S) {
        for start in (0..self.count.min(RAYS)).step_by(LANES) {
            let (step, slope) =
                (Ints::load(simd, &self.steps, start), Ints::load(simd, &self.slopes, start).as_floats());
            let (major, minor) =
                (Ints::load(simd, &self.major_strides, start), Ints::load(simd, &self.minor_strides, start));
            let (rise, rise_before) = (rise_at(step, slope), rise_at(step - 1, slope));
            (step * major + rise * minor + Ints::load(simd, &self.origins, start))
                .store(&mut self.entries, start);
            rise_before.less(rise).store(&mut self.results, start);
        }
    }

    /// Returns a bit for each ray that goes on, and one for each that has ended and was dimmed.
    #[inline(always)]
    fn pass_through<S: Simd>(&mut self, simd: S) -> Fates {
        let (mut fates, count) = ([(0, 0); RAYS / LANES], self.count.min(RAYS));
        for start in (0..count).step_by(LANES) {
            let entry = Ints::load(simd, &self.entries, start);
            let (length, step) =
                (Ints::load(simd, &self.lengths, start), Ints::load(simd, &self.steps, start));
            let is_pinched = entry.above(PINCHED - 1) & entry.below(OPEN + 1);
            let percent =
                (entry - (is_pinched & PINCHED)) & !(is_pinched & Ints::load(simd, &self.results, start));
            // One that has arrived may still be among them, and is dimmed no further.
            let percent = (percent | length.less(step) & i32::MAX).min(Ints::splat(simd, 100));
            let visibility =
                Ints::load(simd, &self.visibilities, start).as_floats() * (percent.to_floats() / 100.0);
            let step = step + (entry - OPEN).max(Ints::splat(simd, 1));
            visibility.bits().store(&mut self.visibilities, start);
            step.store(&mut self.steps, start);
            let rays = Ints::counting(simd, start).below(count as i32).to_bits();
            let going = (visibility.above(0.0) & !length.less(step)).to_bits();
            fates[start / LANES] = (rays & going, rays & !going & visibility.below(1.0).to_bits());
        }
        fates
    }

    /// Returns how many have ended and were dimmed.
    #[inline(always)]
    fn repack<S: Simd>(&mut self, simd: S, fates: &Fates) -> usize {
        let (mut kept, mut ended) = (0, 0);
        for (start, &(going, dimmed)) in (0..self.count.min(RAYS)).step_by(LANES).zip(fates) {
            let (keeping, ending) = (Packing::of(simd, going), Packing::of(simd, dimmed));
            ending.store(Ints::load(simd, &self.owners, start), &mut self.entries, ended);
            ending.store(Ints::load(simd, &self.visibilities, start), &mut self.results, ended);
            let Self {
                owners,
                lengths,
                steps,
                slopes,
                major_strides,
                minor_strides,
                origins,
                visibilities,
                ..
            } = self;
            for column in
                [owners, lengths, steps, slopes, major_strides, minor_strides, origins, visibilities]
            {
                keeping.store(Ints::load(simd, column, start), column, kept);
            }
            (kept, ended) = (kept + keeping.count, ended + ending.count);
        }
        self.count = kept;
        ended
    }
}

/// The cells that a ray has gone along its shorter axis.
#[inline(always)]
fn rise_at<S: Simd>(step: Ints<S>, slope: Floats<S>) -> Ints<S> {
    (step.to_floats() * slope + ROUNDING).truncate()
}
