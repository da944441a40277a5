//! Batched collision tests for particles with SIMD. Each result equals that of [`Grid::is_clear`] bit for bit.

use std::hint::select_unpredictable;

use bytemuck::{cast_slice, cast_slice_mut};

use super::cow_table::CowTable;
use super::long_moves::{CORNER_TOLERANCE, test_moves};
use super::{BATCH, BatchMask, Grid};
use crate::geometry::{CellBox, Point};
use crate::simd::{Floats, Ints, LANES, Simd, dispatch, set_bits, update_columns};

/// The low bits of a collision table entry: one for each cell of the 3x3 neighbourhood, set if that cell is walkable.
/// The bits above them are the cell's clearance.
const NEIGHBOURS: i32 = 9;
/// A longer move is tested cell by cell. The cap bounds the ground that a change of one cell affects.
const MAX_CLEARANCE: u16 = 12;
/// The bit of the cell itself in its neighbourhood.
const CENTRE: i32 = 4;

impl Grid {
    /// Moves each point by `scale` times its offset, if the way is clear. Every point must be on the map.
    pub(crate) fn move_all(
        &self,
        (xs, ys): (&mut [f32], &mut [f32]),
        (dxs, dys): (&[f32], &[f32]),
        scale: f32,
    ) {
        // The world moves a single intruder, which does not justify building the table.
        if xs.len() < LANES {
            return (0..xs.len()).for_each(|slot| {
                self.move_one((&mut xs[slot], &mut ys[slot]), (dxs[slot], dys[slot]), scale)
            });
        }
        let unresolved = dispatch!(move_by_table(self, (xs, ys), (dxs, dys), scale));
        if unresolved.0 != BatchMask::default().0 {
            dispatch!(move_unresolved(self, unresolved, (xs, ys), (dxs, dys), scale));
        }
    }

    fn move_one(&self, (x, y): (&mut f32, &mut f32), (dx, dy): (f32, f32), scale: f32) {
        let to = Point::new(*x + dx * scale, *y + dy * scale);
        if self.is_clear(Point::new(*x, *y), to) {
            (*x, *y) = (to.x, to.y);
        }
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

/// Makes the moves that one table lookup decides. Returns the others.
#[inline(always)]
fn move_by_table<S: Simd>(
    simd: S,
    grid: &Grid,
    (xs, ys): (&mut [f32], &mut [f32]),
    (dxs, dys): (&[f32], &[f32]),
    scale: f32,
) -> BatchMask {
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
    BatchMask(unresolved)
}

/// Gathers the `unresolved` moves into vectors, and makes those that are clear.
#[inline(always)]
fn move_unresolved<S: Simd>(
    simd: S,
    grid: &Grid,
    unresolved: BatchMask,
    (xs, ys): (&mut [f32], &mut [f32]),
    (dxs, dys): (&[f32], &[f32]),
    scale: f32,
) {
    let (mut slots, mut count) = ([0_u8; BATCH], 0);
    unresolved.for_each(|slot| {
        slots[count % BATCH] = slot as u8;
        // The padding of the last vector may have bits too.
        count += usize::from(slot < xs.len());
    });
    for slots in slots[..count].chunks(LANES) {
        let (mut from, mut to) = ([[0.0; LANES]; 2], [[0.0; LANES]; 2]);
        for (lane, slot) in slots.iter().map(|&slot| usize::from(slot)).enumerate() {
            (from[0][lane], from[1][lane]) = (xs[slot], ys[slot]);
            (to[0][lane], to[1][lane]) = (xs[slot] + dxs[slot] * scale, ys[slot] + dys[slot] * scale);
        }
        let (clear, unsure) = test_moves(simd, grid, from, to);
        for (lane, slot) in slots.iter().map(|&slot| usize::from(slot)).enumerate() {
            let ends = select_unpredictable(clear >> lane & 1 == 1, &to, &from);
            (xs[slot], ys[slot]) = (ends[0][lane], ends[1][lane]);
        }
        for slot in set_bits(unsure.into()).filter_map(|lane| slots.get(lane)).map(|&slot| usize::from(slot))
        {
            grid.move_one((&mut xs[slot], &mut ys[slot]), (dxs[slot], dys[slot]), scale);
        }
    }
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
