//! Moving many particles at once, with just the result that [`Grid::is_clear`] gives for each.

use super::Grid;
use crate::geometry::Point;
use crate::simd::{Floats, Ints, LANES, Packing, Simd, dispatch};

/// The most particles in one call, so that what is known of them fits on the stack.
pub(crate) const BATCH: usize = 256;

/// A cell's entry has a bit for each walkable cell of the three by three around it, and above those its clearance.
const NEIGHBOURS: i32 = 9;
const CENTRE: i32 = 4;
/// A move that misses a corner by less than this share is left to the exact arithmetic.
const TOO_CLOSE: f32 = 1e-5;

impl Grid {
    /// Moves each point by `scale` times its offset, if the way is clear. All are on the map.
    pub(crate) fn stride_all(
        &self,
        (xs, ys): (&mut [f32], &mut [f32]),
        (dxs, dys): (&[f32], &[f32]),
        scale: f32,
    ) {
        let mut unsure = [0; BATCH + LANES];
        // The world moves one target, which is not worth a table.
        let count = if xs.len() < LANES {
            unsure[..LANES].copy_from_slice(&[0, 1, 2, 3, 4, 5, 6, 7]);
            xs.len()
        } else {
            dispatch!(stride(self, (xs, ys), (dxs, dys), scale, &mut unsure))
        };
        for index in unsure[..count].iter().map(|&index| index as usize) {
            let from = Point::new(xs[index], ys[index]);
            let to = Point::new(from.x + dxs[index] * scale, from.y + dys[index] * scale);
            let end = if self.is_clear(from, to) { to } else { from };
            (xs[index], ys[index]) = (end.x, end.y);
        }
    }

    /// Moves each point to the middle of its own cell, or of the one to its right, below, left or above if that is
    /// walkable. Its draw, from 0 up to 1, chooses which.
    pub(crate) fn step_all(&self, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
        dispatch!(step(self, xs, ys, draws));
    }

    fn stride_table(&self) -> &[u16] {
        self.stride_table.get_or_init(|| {
            let mut table = self.clearances(|cell| !cell.is_walkable(), 0, u16::MAX >> NEIGHBOURS);
            for (cell, entry) in self.bounds().cells().zip(&mut table) {
                let bit = |place: i32| {
                    u16::from(self.is_walkable(cell.shifted(place % 3 - 1, place / 3 - 1))) << place
                };
                let around = match *entry {
                    0 => 0,
                    1 => (0..NEIGHBOURS).map(bit).sum(),
                    _ => (1 << NEIGHBOURS) - 1,
                };
                *entry = *entry << NEIGHBOURS | around;
            }
            table
        })
    }
}

/// Makes the moves that one look-up settles. Writes the indices of the rest to `unsure`, and returns how many they are.
#[inline(always)]
fn stride<S: Simd>(
    simd: S,
    grid: &Grid,
    (xs, ys): (&mut [f32], &mut [f32]),
    (dxs, dys): (&[f32], &[f32]),
    scale: f32,
    unsure: &mut [i32; BATCH + LANES],
) -> usize {
    let (table, width, length, mut count) = (grid.stride_table(), grid.width as i32, xs.len(), 0);
    // In a pass of their own, the look-ups do not wait for one another.
    let mut entries = [0; BATCH];
    for start in (0..length).step_by(LANES) {
        let (column, row) =
            (Floats::load(simd, xs, start).truncate(), Floats::load(simd, ys, start).truncate());
        (row * width + column).look_up_short(table).store(&mut entries, start);
    }
    for start in (0..length).step_by(LANES) {
        let across = Axis::new(Floats::load(simd, xs, start), Floats::load(simd, dxs, start) * scale);
        let down = Axis::new(Floats::load(simd, ys, start), Floats::load(simd, dys, start) * scale);
        let (entry, reach) = (Ints::load(simd, &entries, start), across.cells.abs().max(down.cells.abs()));
        let mut is_clear = reach.less(entry >> NEIGHBOURS);
        if (!is_clear).any() {
            let (is_free, is_unsure) = pass_corner(entry, across, down);
            let (is_near, indices) = (reach.below(2), Ints::counting(simd, start));
            let packing = Packing::of(!is_clear & (!is_near | is_unsure) & indices.below(length as i32));
            packing.store(indices, unsure, count);
            count += packing.count;
            is_clear = is_clear | is_near & is_free & !is_unsure;
        }
        is_clear.select_floats(across.to, across.from).store(xs, start);
        is_clear.select_floats(down.to, down.from).store(ys, start);
    }
    count
}

/// Moves along one axis.
#[derive(Clone, Copy)]
struct Axis<S> {
    from: Floats<S>,
    to: Floats<S>,
    /// How many cells further on they end.
    cells: Ints<S>,
    /// The edge that one to the next cell crosses.
    edge: Ints<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(from: Floats<S>, offset: Floats<S>) -> Self {
        let to = from + offset;
        let (start, end) = (from.truncate(), to.truncate() + to.below(0.0));
        Self { from, to, cells: end - start, edge: start.max(end) }
    }
}

/// For moves to a neighbouring cell: whether that cell and the one crossed on the way are walkable, and whether it is
/// too close to say which one is crossed.
#[inline(always)]
fn pass_corner<S: Simd>(entry: Ints<S>, across: Axis<S>, down: Axis<S>) -> (Ints<S>, Ints<S>) {
    let sideways = (across.edge.to_floats() - across.from).abs() * (down.to - down.from).abs();
    let downwards = (down.edge.to_floats() - down.from).abs() * (across.to - across.from).abs();
    let (beside, below) = (across.cells + CENTRE, down.cells * 3 + CENTRE);
    let (is_open_beside, is_open_below) = (entry >> beside, entry >> below);
    let is_free =
        entry >> (below + across.cells) & sideways.less(downwards).select(is_open_beside, is_open_below);
    let is_decided = ((sideways + downwards) * TOO_CLOSE).less((sideways - downwards).abs());
    ((is_free & 1).above(0), ((is_open_beside ^ is_open_below) & 1).above(0) & !is_decided)
}

#[inline(always)]
fn step<S: Simd>(simd: S, grid: &Grid, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
    let (table, width) = (grid.stride_table(), grid.width as i32);
    let (rights, downs) = (Ints([0, 1, 0, -1, 0, 0, 0, 0], simd), Ints([0, 0, 1, 0, -1, 0, 0, 0], simd));
    for start in (0..xs.len()).step_by(LANES) {
        let (column, row) =
            (Floats::load(simd, xs, start).truncate(), Floats::load(simd, ys, start).truncate());
        let choice = (Floats::load(simd, draws, start) * 5.0).truncate();
        let (right, down) = (rights.permute(choice), downs.permute(choice));
        let is_open =
            ((row * width + column).look_up_short(table) >> (down * 3 + right + CENTRE) & 1).above(0);
        ((column + (right & is_open)).to_floats() + 0.5).store(xs, start);
        ((row + (down & is_open)).to_floats() + 0.5).store(ys, start);
    }
}
