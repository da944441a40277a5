//! Moving many particles at once, with just the result that [`Grid::is_clear`] gives for each.

use super::Grid;
use crate::geometry::Point;
use crate::simd::{Floats, Ints, LANES, Simd, dispatch, look_up, set_bits};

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
        // The world moves one target, which is not worth a table.
        let unsure = if xs.len() < LANES {
            [u8::MAX; BATCH / LANES]
        } else {
            dispatch!(stride(self, (xs, ys), (dxs, dys), scale))
        };
        let words = unsure.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        let (length, indices) = (
            xs.len(),
            (0..).step_by(64).zip(words).flat_map(|(start, word)| set_bits(word).map(move |bit| start + bit)),
        );
        for index in indices.take_while(|&index| index < length) {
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

    pub(super) fn stride_table(&self) -> &[u16] {
        self.stride_table.get_or_init(|| {
            let mut table = self.clearances(u16::MAX >> NEIGHBOURS);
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

/// Writes the index of each point's cell.
#[inline(always)]
pub(super) fn locate<S: Simd>(simd: S, grid: &Grid, xs: &[f32], ys: &[f32], places: &mut [i32; BATCH]) {
    for start in (0..xs.len()).step_by(LANES) {
        let (column, row) =
            (Floats::load(simd, xs, start).truncate(), Floats::load(simd, ys, start).truncate());
        (row * grid.width as i32 + column).store(places, start);
    }
}

/// What the table says of each point's cell.
#[inline(always)]
fn entries<S: Simd>(simd: S, grid: &Grid, xs: &[f32], ys: &[f32]) -> [i32; BATCH] {
    let mut entries = [0; BATCH];
    locate(simd, grid, xs, ys, &mut entries);
    look_up(grid.stride_table(), &mut entries[..xs.len()]);
    entries
}

/// Makes the moves that one look-up settles. Returns a bit for each of the rest.
#[inline(always)]
fn stride<S: Simd>(
    simd: S,
    grid: &Grid,
    (xs, ys): (&mut [f32], &mut [f32]),
    (dxs, dys): (&[f32], &[f32]),
    scale: f32,
) -> [u8; BATCH / LANES] {
    let (entries, length, mut unsure) = (entries(simd, grid, xs, ys), xs.len(), [0; BATCH / LANES]);
    let (ys, dxs, dys) = (&mut ys[..length], &dxs[..length], &dys[..length]);
    for start in (0..length).step_by(LANES) {
        let across = Axis::new(Floats::load(simd, xs, start), Floats::load(simd, dxs, start) * scale);
        let down = Axis::new(Floats::load(simd, ys, start), Floats::load(simd, dys, start) * scale);
        let (entry, reach) = (Ints::load(simd, &entries, start), across.cells.abs().max(down.cells.abs()));
        // These truths are signs, which takes fewer steps than whole masks.
        let is_open = reach - (entry >> NEIGHBOURS);
        if is_open.to_bits() == u8::MAX {
            across.to.store(xs, start);
            down.to.store(ys, start);
            continue;
        }
        let (is_free, is_unsure) = pass_corner(entry, across, down);
        let is_settled = is_open | (reach - 2) & !is_unsure;
        let is_clear = is_open | is_settled & is_free;
        unsure[start / LANES] = !is_settled.to_bits();
        is_clear.select_floats(across.to, across.from).store(xs, start);
        is_clear.select_floats(down.to, down.from).store(ys, start);
    }
    unsure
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
        entry >> (below + across.cells) & (sideways - downwards).bits().select(is_open_beside, is_open_below);
    let is_decided = ((sideways + downwards) * TOO_CLOSE - (sideways - downwards).abs()).bits();
    (is_free << 31, (is_open_beside ^ is_open_below) << 31 & !is_decided)
}

#[inline(always)]
fn step<S: Simd>(simd: S, grid: &Grid, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
    let entries = entries(simd, grid, xs, ys);
    let (rights, downs) = (Ints([0, 1, 0, -1, 0, 0, 0, 0], simd), Ints([0, 0, 1, 0, -1, 0, 0, 0], simd));
    for start in (0..xs.len()).step_by(LANES) {
        let (column, row) =
            (Floats::load(simd, xs, start).truncate(), Floats::load(simd, ys, start).truncate());
        let choice = (Floats::load(simd, draws, start) * 5.0).truncate();
        let (right, down) = (rights.permute(choice), downs.permute(choice));
        let is_open = (Ints::load(simd, &entries, start) >> (down * 3 + right + CENTRE) & 1).above(0);
        ((column + (right & is_open)).to_floats() + 0.5).store(xs, start);
        ((row + (down & is_open)).to_floats() + 0.5).store(ys, start);
    }
}
