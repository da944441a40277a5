//! Batched collision tests for particles with SIMD. Each result equals that of [`Grid::is_clear`] bit for bit.

use bytemuck::{cast_slice, cast_slice_mut};

use super::Grid;
use super::cow_table::CowTable;
use crate::geometry::{CellBox, Point};
use crate::simd::{Floats, Ints, LANES, Simd, dispatch, set_bits, update_columns};

/// The maximum number of particles in one call, chosen so that the scratch arrays fit on the stack.
pub(crate) const BATCH: usize = 256;

/// The low bits of a collision table entry: one for each cell of the 3x3 neighbourhood, set if that cell is walkable.
/// The bits above them are the cell's clearance.
const NEIGHBOURS: i32 = 9;
/// A longer move is left to the scalar test. The cap bounds the ground that a change of one cell affects.
const MAX_CLEARANCE: u16 = 12;
/// The bit of the cell itself in its neighbourhood.
const CENTRE: i32 = 4;
/// A move that misses a corner by less than this relative margin is left to the exact scalar test.
const CORNER_TOLERANCE: f32 = 1e-5;

impl Grid {
    /// Moves each point by `scale` times its offset, if the way is clear. Every point must be on the map.
    pub(crate) fn move_all(
        &self,
        (xs, ys): (&mut [f32], &mut [f32]),
        (dxs, dys): (&[f32], &[f32]),
        scale: f32,
    ) {
        // The world moves a single intruder, which does not justify building the table.
        let unresolved = if xs.len() < LANES {
            [u8::MAX; BATCH / LANES]
        } else {
            dispatch!(move_by_table(self, (xs, ys), (dxs, dys), scale))
        };
        let words = unresolved.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        for (start, word) in (0..).step_by(64).zip(words) {
            for bit in set_bits(word) {
                let index = start + bit;
                if index >= xs.len() {
                    return;
                }
                let from = Point::new(xs[index], ys[index]);
                let to = Point::new(from.x + dxs[index] * scale, from.y + dys[index] * scale);
                let end = if self.is_clear(from, to) { to } else { from };
                xs[index] = end.x;
                ys[index] = end.y;
            }
        }
    }

    /// Moves each point to the centre of its own cell, or of the cell to its right, below, left or above if that cell
    /// is walkable. The point's draw, in [0, 1), chooses among the five.
    pub(crate) fn step_all(&self, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
        dispatch!(step(self, xs, ys, draws));
    }

    pub(super) fn collision_table(&self) -> &CowTable<u16> {
        self.collision_table.get_or_init(|| {
            let Some(plan) = &self.plan else { return self.collision_entries(self.bounds()).into() };
            let mut table = plan.collision_table().clone();
            self.changed.values().for_each(|&area| self.repair_collision_table(&mut table, area));
            table
        })
    }

    pub(super) fn repair_collision_table(&self, table: &mut CowTable<u16>, changed: CellBox) {
        let affected = changed.expanded(MAX_CLEARANCE.into());
        let context = affected.expanded(MAX_CLEARANCE.into()).intersection(self.bounds());
        let entries = self.collision_entries(context);
        for cell in affected.intersection(context).cells() {
            table.set(self.bounds().offset_of(cell), entries[context.offset_of(cell)]);
        }
    }

    fn collision_entries(&self, area: CellBox) -> Vec<u16> {
        let mut entries = self.clearances(area, MAX_CLEARANCE);
        for (cell, entry) in area.cells().zip(&mut entries) {
            let bit = |position: i32| {
                u16::from(self.is_walkable(cell.shifted(position % 3 - 1, position / 3 - 1))) << position
            };
            let around = match *entry {
                0 => 0,
                1 => (0..NEIGHBOURS).map(bit).sum(),
                _ => (1 << NEIGHBOURS) - 1,
            };
            *entry = *entry << NEIGHBOURS | around;
        }
        entries
    }
}

/// Writes the row-major index of each point's cell.
#[inline(always)]
pub(super) fn cell_indices<S: Simd>(
    simd: S,
    grid: &Grid,
    xs: &[f32],
    ys: &[f32],
    indices: &mut [i32; BATCH],
) {
    let width = grid.width as i32;
    let indices = cast_slice_mut(&mut indices[..xs.len()]);
    update_columns!(simd, [xs, ys], [indices], |[x, y], [index]| *index =
        (y.truncate() * width + x.truncate()).as_floats());
}

/// The collision table entry of each point's cell.
#[inline(always)]
fn entries<S: Simd>(simd: S, grid: &Grid, xs: &[f32], ys: &[f32]) -> [i32; BATCH] {
    let mut entries = [0; BATCH];
    cell_indices(simd, grid, xs, ys, &mut entries);
    grid.collision_table().look_up(&mut entries[..xs.len()]);
    entries
}

/// Makes the moves that one table lookup decides. Returns a bit for each move that needs the scalar test.
#[inline(always)]
fn move_by_table<S: Simd>(
    simd: S,
    grid: &Grid,
    (xs, ys): (&mut [f32], &mut [f32]),
    (dxs, dys): (&[f32], &[f32]),
    scale: f32,
) -> [u8; BATCH / LANES] {
    let entries = entries(simd, grid, xs, ys);
    let mut unresolved = [0; BATCH / LANES];
    let mut vector = 0;
    update_columns!(simd, [dxs, dys, cast_slice(&entries)], [xs, ys], |[dx, dy, entry], [x, y]| {
        let (across, down) = (Axis::new(*x, dx * scale), Axis::new(*y, dy * scale));
        let reach = across.cells.abs().max(down.cells.abs());
        // These booleans are held in the sign bit only, which takes fewer instructions than full masks.
        let is_open = reach - (entry.bits() >> NEIGHBOURS);
        if is_open.to_bits() == u8::MAX {
            (*x, *y) = (across.to, down.to);
        } else {
            let (is_free, is_unsure) = pass_corner(entry.bits(), across, down);
            let is_resolved = is_open | (reach - 2) & !is_unsure;
            let is_clear = is_open | is_resolved & is_free;
            unresolved[vector % unresolved.len()] = !is_resolved.to_bits();
            (*x, *y) = (is_clear.select_floats(across.to, *x), is_clear.select_floats(down.to, *y));
        }
        vector += 1;
    });
    unresolved
}

/// The components of eight moves along one axis.
#[derive(Clone, Copy)]
struct Axis<S> {
    from: Floats<S>,
    to: Floats<S>,
    /// The end cell's coordinate minus the start cell's.
    cells: Ints<S>,
    /// The coordinate of the cell boundary that a move to an adjacent cell crosses.
    edge: Ints<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(from: Floats<S>, offset: Floats<S>) -> Self {
        let to = from + offset;
        let start = from.truncate();
        let end = to.cell_coordinates();
        Self { from, to, cells: end - start, edge: start.max(end) }
    }
}

/// Tests moves to an adjacent cell. Returns two sign masks: whether the end cell and the cell crossed on the way are
/// both walkable, and whether the move passes too close to the corner to tell which cell is crossed.
#[inline(always)]
fn pass_corner<S: Simd>(entry: Ints<S>, across: Axis<S>, down: Axis<S>) -> (Ints<S>, Ints<S>) {
    let sideways = (across.edge.to_floats() - across.from).abs() * (down.to - down.from).abs();
    let downwards = (down.edge.to_floats() - down.from).abs() * (across.to - across.from).abs();
    let beside = across.cells + CENTRE;
    let below = down.cells + down.cells + down.cells + CENTRE;
    let is_open_beside = entry.bit(beside);
    let is_open_below = entry.bit(below);
    let is_free =
        entry.bit(below + across.cells) & (sideways - downwards).bits().select(is_open_beside, is_open_below);
    let is_decided = ((sideways + downwards) * CORNER_TOLERANCE - (sideways - downwards).abs()).bits();
    (is_free << 31, (is_open_beside ^ is_open_below) << 31 & !is_decided)
}

#[inline(always)]
fn step<S: Simd>(simd: S, grid: &Grid, xs: &mut [f32], ys: &mut [f32], draws: &[f32]) {
    let entries = entries(simd, grid, xs, ys);
    for start in (0..xs.len()).step_by(LANES) {
        let column = Floats::load(simd, xs, start).truncate();
        let row = Floats::load(simd, ys, start).truncate();
        let choice = (Floats::load(simd, draws, start) * 5.0).truncate();
        // A true mask is -1. The choices are to stay, and to go right, down, left and up.
        let right = choice.equals(3) - choice.equals(1);
        let down = choice.equals(4) - choice.equals(2);
        let is_open = Ints::load(simd, &entries, start).bit(down + down + down + right + CENTRE).above(0);
        ((column + (right & is_open)).to_floats() + 0.5).store(xs, start);
        ((row + (down & is_open)).to_floats() + 0.5).store(ys, start);
    }
}
