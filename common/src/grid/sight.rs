//! Many lines of sight from one eye, with just the result that [`Grid::visibility`] gives for each.
//!
//! Hundreds of rays advance together, one jump each in a pass, so that no look-up waits for another. A jump skips as
//! many cells as are known to be clear, and the unfinished rays are packed together after every pass.

use super::{Grid, Terrain};
use crate::geometry::{Cell, Point};
use crate::simd::{Floats, Ints, LANES, Packing, Simd, dispatch};

/// Rays in flight at once.
const RAYS: usize = 512;
/// Up to this many cells, a ray's slope in `f32` picks the same cells as Bresenham's arithmetic.
const LONGEST_EXACT: i32 = 1024;
/// A half, and half of the least amount by which such a ray can miss the boundary between two cells.
const ROUNDING: f32 = 0.5 + 0.25 / LONGEST_EXACT as f32;

/// The low bits of a cell's entry hold its transparency in percent if that is below 100, and otherwise 99 more than
/// its distance to a cell that hides anything. Each of the four bits above says that one diagonal way in is pinched.
const CODE_BITS: i32 = 12;
const CODE: i32 = (1 << CODE_BITS) - 1;
const HAZY: i32 = 99;

impl Grid {
    /// Multiplies each of `values` by the visibility of its point from `eye`. No ray is traced for a value of 0.
    pub fn dim_by_visibility(&self, eye: Cell, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        match self.index(eye) {
            Some(origin) => dispatch!(dim(self, eye, origin, (xs, ys), values)),
            None => values.fill(0.0),
        }
    }

    fn sight_table(&self) -> &[u16] {
        self.sight_table.get_or_init(|| {
            let most = (CODE - HAZY) as u16;
            let mut table = self.clearances(|cell| cell.occlusion() > 0, most, most);
            for (cell, entry) in self.bounds().cells().zip(&mut table) {
                let is_opaque =
                    |dx, dy| self.terrain(cell.shifted(dx, dy)).occlusion() == Terrain::WALL.occlusion();
                // A ray that goes left or up comes in from the right or from below.
                let pinch = |way: i32| {
                    u16::from(is_opaque(way % 2 * 2 - 1, 0) && is_opaque(0, way / 2 * 2 - 1)) << way
                };
                let pinches: u16 = if *entry <= 1 { (0..4).map(pinch).sum() } else { 0 };
                let code = if *entry == 0 {
                    100 - u16::from(self.terrain(cell).occlusion())
                } else {
                    *entry + HAZY as u16
                };
                *entry = pinches << CODE_BITS | code;
            }
            table
        })
    }
}

type Column = [i32; RAYS + LANES];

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
    /// The bit of an entry that pinches it.
    pinches: Column,
    visibilities: Column,
    /// During a pass, the code of each one's cell, and then the owners and visibilities of those that have ended.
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
    let first_jump = ((i32::from(table[origin]) & CODE) - HAZY).max(1);
    let (mut rays, mut start) = (None, 0);
    let mut targets = Targets { count: 0, owners: [0; RAYS + LANES], offsets: [0; RAYS + LANES] };
    while start < values.len() {
        targets.count = 0;
        while start < values.len() && targets.count <= RAYS - LANES {
            let wanted = Floats::load(simd, values, start).above(0.0);
            targets.note(grid, eye, first_jump, wanted, (xs, ys), values, start);
            start += LANES;
        }
        if targets.count > 0 {
            let rays = rays.get_or_insert_with(Rays::new);
            rays.launch(simd, &targets, grid.width as i32, first_jump);
            while rays.count > 0 {
                rays.advance(simd, table, origin as i32, values);
            }
        }
    }
}

/// The points that need a ray.
struct Targets {
    count: usize,
    owners: Column,
    /// The columns from the eye in the high half, and the rows in the low, each plus [`LONGEST_EXACT`].
    offsets: Column,
}

impl Targets {
    /// Takes up those of eight points that are `wanted`, and are neither off the map nor plainly in view.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn note<S: Simd>(
        &mut self,
        grid: &Grid,
        eye: Cell,
        first_jump: i32,
        wanted: Ints<S>,
        (xs, ys): (&[f32], &[f32]),
        values: &mut [f32],
        start: usize,
    ) {
        let simd = wanted.1;
        let (x, y) = (Floats::load(simd, xs, start), Floats::load(simd, ys, start));
        let is_inside =
            !(x.below(0.0) | y.below(0.0)) & x.below(grid.width as f32) & y.below(grid.height as f32);
        let (across, down) = (x.truncate() - eye.x, y.truncate() - eye.y);
        let length = across.abs().max(down.abs());
        let is_ordinary = is_inside & length.below(LONGEST_EXACT + 1);
        let packing = Packing::of(wanted & is_ordinary & length.above(first_jump - 1));
        packing.store(Ints::counting(simd, start), &mut self.owners, self.count);
        packing.store((across + LONGEST_EXACT) << 16 | (down + LONGEST_EXACT), &mut self.offsets, self.count);
        self.count += packing.count;
        if (wanted & !is_ordinary).any() {
            dim_one_by_one(grid, eye, (wanted & !is_ordinary).0, (x.0, y.0), &mut values[start..]);
        }
    }
}

#[cold]
fn dim_one_by_one(
    grid: &Grid,
    eye: Cell,
    chosen: [i32; LANES],
    (xs, ys): ([f32; LANES], [f32; LANES]),
    values: &mut [f32],
) {
    for (lane, value) in values.iter_mut().take(LANES).enumerate().filter(|&(lane, _)| chosen[lane] != 0) {
        *value *= grid.visibility(eye, Point::new(xs[lane], ys[lane]).cell());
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
            pinches: EMPTY,
            visibilities: EMPTY,
            entries: EMPTY,
            results: EMPTY,
        }
    }

    #[inline(always)]
    fn launch<S: Simd>(&mut self, simd: S, targets: &Targets, width: i32, first_jump: i32) {
        self.count = targets.count;
        for start in (0..self.count).step_by(LANES) {
            let offsets = Ints::load(simd, &targets.offsets, start);
            let (across, down) = ((offsets >> 16) - LONGEST_EXACT, (offsets & 0xffff) - LONGEST_EXACT);
            let (goes_left, goes_up, is_steep) =
                (across.below(0), down.below(0), across.abs().less(down.abs()));
            let (sideways, downwards) = (goes_left | 1, (goes_up | 1) * width);
            let (length, rise) = (across.abs().max(down.abs()), across.abs().min(down.abs()));
            Ints::load(simd, &targets.owners, start).store(&mut self.owners, start);
            length.store(&mut self.lengths, start);
            Ints::splat(simd, first_jump).store(&mut self.steps, start);
            (rise.to_floats() / length.to_floats()).bits().store(&mut self.slopes, start);
            is_steep.select(downwards, sideways).store(&mut self.major_strides, start);
            is_steep.select(sideways, downwards).store(&mut self.minor_strides, start);
            (Ints::splat(simd, 1 << CODE_BITS) << (goes_left & 1 | goes_up & 2))
                .store(&mut self.pinches, start);
            Floats::splat(simd, 1.0).bits().store(&mut self.visibilities, start);
        }
    }

    /// Takes each ray through its present cell and on to the next that may matter. One that ends dims its value.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, table: &[u16], origin: i32, values: &mut [f32]) {
        let (mut kept, mut ended, count) = (0, 0, self.count);
        let Self { entries, results, .. } = self;
        for start in (0..count).step_by(LANES) {
            let (step, slope) =
                (Ints::load(simd, &self.steps, start), Ints::load(simd, &self.slopes, start).as_floats());
            let (major, minor) =
                (Ints::load(simd, &self.major_strides, start), Ints::load(simd, &self.minor_strides, start));
            let (rise, rise_before) = (rise_at(step, slope), rise_at(step - 1, slope));
            let entry = (step * major + rise * minor + origin).look_up_short(table);
            let is_pinched =
                (entry & Ints::load(simd, &self.pinches, start)).above(0) & rise_before.less(rise);
            (entry & CODE & !is_pinched).store(entries, start);
        }
        for start in (0..count).step_by(LANES) {
            let code = Ints::load(simd, entries, start);
            let transparency = code.min(Ints::splat(simd, 100)).to_floats() / 100.0;
            let visibility = Ints::load(simd, &self.visibilities, start).as_floats() * transparency;
            let step = Ints::load(simd, &self.steps, start) + (code - HAZY).max(Ints::splat(simd, 1));
            let (owner, length) =
                (Ints::load(simd, &self.owners, start), Ints::load(simd, &self.lengths, start));
            let (is_ray, goes_on) =
                (Ints::counting(simd, start).below(count as i32), visibility.above(0.0) & !length.less(step));

            // The entries that it overwrites have been read.
            let ending = Packing::of(is_ray & !goes_on);
            let keeping = Packing::of(is_ray & goes_on);
            ending.store(owner, entries, ended);
            ending.store(visibility.bits(), results, ended);
            keeping.store(owner, &mut self.owners, kept);
            keeping.store(length, &mut self.lengths, kept);
            keeping.store(step, &mut self.steps, kept);
            keeping.store(visibility.bits(), &mut self.visibilities, kept);
            for column in
                [&mut self.slopes, &mut self.major_strides, &mut self.minor_strides, &mut self.pinches]
            {
                keeping.store(Ints::load(simd, column, start), column, kept);
            }
            (kept, ended) = (kept + keeping.count, ended + ending.count);
        }
        for (&owner, &mut visibility) in entries[..ended].iter().zip(results) {
            values[owner as usize] *= f32::from_bits(visibility as u32);
        }
        self.count = kept;
    }
}

/// The cells that a ray has gone along its shorter axis.
#[inline(always)]
fn rise_at<S: Simd>(step: Ints<S>, slope: Floats<S>) -> Ints<S> {
    (step.to_floats() * slope + ROUNDING).truncate()
}
