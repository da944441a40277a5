//! The moves of a target that keeps its heading, and turns no more than it must at a wall.

use crate::geometry::{Point, Pose, normal_angle};
use crate::grid::{BATCH, BatchMask, Grid};
use crate::simd::{Floats, Ints, LANES, Portable, Simd, dispatch, math};

/// The turns, in degrees, that are tried in order until the way is clear.
const TURNS: [f32; 12] = [0.0, 25.0, -25.0, 50.0, -50.0, 75.0, -75.0, 100.0, -100.0, 140.0, -140.0, 180.0];

/// The offset of a move of `distance` cells, and the heading afterwards. Each turn is tried towards +y first if `clockwise`.
pub(super) fn move_ahead(grid: &Grid, from: Pose, distance: f32, clockwise: bool) -> ((f32, f32), f32) {
    let Pose { position, heading } = from;
    for turns in TURNS.chunks(LANES) {
        let signed = Floats::load(Portable, turns, 0) * if clockwise { 1.0 } else { -1.0 };
        let (headings, _) = wrap(signed + normal_angle(heading));
        let (across, down) = math::unit_vector(headings);
        for lane in 0..turns.len() {
            let (dx, dy) = (across.0[lane] * distance, down.0[lane] * distance);
            if grid.is_clear(position, Point::new(position.x + dx, position.y + dy)) {
                return ((dx, dy), headings.0[lane]);
            }
        }
    }
    ((0.0, 0.0), normal_angle(heading))
}

/// Moves a batch by its offsets, which are those of [`straight_ahead`] for the particles that `run`. Any of those that
/// cannot go straight on then turns. `gait` gives such a particle's speed, and whether it tries clockwise first.
pub(super) fn move_and_turn(
    grid: &Grid,
    [xs, ys, headings]: [&mut [f32]; 3],
    (dxs, dys): (&[f32], &[f32]),
    run: BatchMask,
    gait: impl Fn(usize) -> (f32, bool),
) {
    let count = xs.len();
    let [mut old_xs, mut old_ys] = [[0.0; BATCH]; 2];
    old_xs[..count].copy_from_slice(xs);
    old_ys[..count].copy_from_slice(ys);
    grid.move_all((xs, ys), (&dxs[..count], &dys[..count]), 1.0);
    (run & dispatch!(unmoved([xs, ys], [&old_xs, &old_ys]))).for_each(|slot| {
        let from = Pose { position: Point::new(xs[slot], ys[slot]), heading: headings[slot] };
        let (speed, clockwise) = gait(slot);
        let ((dx, dy), heading) = move_ahead(grid, from, speed, clockwise);
        (xs[slot], ys[slot], headings[slot]) = (xs[slot] + dx, ys[slot] + dy, heading);
    });
}

/// The particles that are where they were before.
#[inline(always)]
fn unmoved<S: Simd>(simd: S, [xs, ys]: [&[f32]; 2], [old_xs, old_ys]: [&[f32]; 2]) -> BatchMask {
    let mut mask = BatchMask::default();
    for start in (0..xs.len()).step_by(LANES) {
        let across = Floats::load(simd, xs, start).bits() ^ Floats::load(simd, old_xs, start).bits();
        let down = Floats::load(simd, ys, start).bits() ^ Floats::load(simd, old_ys, start).bits();
        let is_present = Ints::counting(simd, start).below(xs.len() as i32);
        mask.0[start / LANES] = ((across | down).equals(0) & is_present).to_bits();
    }
    mask
}

/// The first try of [`move_ahead`] for eight particles: their offsets, and their headings in [0, 360). A particle that
/// is over a turn outside that range gets no offset, and so is left to `move_ahead`, like one that meets a wall.
#[inline(always)]
pub(super) fn straight_ahead<S: Simd>(headings: Floats<S>, distances: Floats<S>) -> [Floats<S>; 3] {
    let (wrapped, is_in_range) = wrap(headings);
    let (across, down) = math::unit_vector(wrapped.only(is_in_range));
    let distances = distances.only(is_in_range);
    [across * distances, down * distances, is_in_range.select_floats(wrapped, headings)]
}

/// [`normal_angle`], with a mask of the lanes for which adding or taking one full turn is enough.
#[inline(always)]
fn wrap<S: Simd>(degrees: Floats<S>) -> (Floats<S>, Ints<S>) {
    let raised = degrees.below(0.0).select_floats(degrees + 360.0, degrees);
    let wrapped = raised.below(360.0).select_floats(raised, raised - 360.0);
    (wrapped, degrees.above(-360.0) & degrees.below(720.0))
}
