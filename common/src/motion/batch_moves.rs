//! The common moves of a [jump Markov model](super::jump_markov), with SIMD. Each equals the scalar one bit for bit.
//!
//! A particle that changes its mode needs random numbers of its own, and is left to the scalar code.

use super::mode_switching::Mode;
use super::wall_following::straight_ahead;
use crate::grid::{BATCH, BatchMask};
use crate::simd::{Floats, Ints, LANES, Simd};

/// The model's columns for one batch.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub(super) xs: &'a [f32],
    pub(super) ys: &'a [f32],
    pub(super) codes: &'a [f32],
    pub(super) aims: &'a [f32],
    pub(super) speeds: &'a [f32],
}

/// What is the same for all particles in one tick.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    /// The probability that a habit is drawn afresh.
    pub(super) redraw: f32,
    /// By a mode's code, the probability that a particle leaves the mode otherwise.
    pub(super) switches: [f32; LANES],
    pub(super) goals: usize,
    pub(super) max_speed: f32,
    /// √(the tick's length over the default length), since a random walk's deviation grows with the root of time.
    pub(super) root_time: f32,
}

/// The standard deviation of a running target's turn in a tick of the default length, in degrees.
pub(super) const TURN: f32 = 15.0;
/// The standard deviation of a travelling target's step along each axis, as a share of its speed.
pub(super) const SWAY: f32 = 0.3;
/// The same for a target that stands still. It keeps copies of one particle from coinciding.
pub(super) const FIDGET: f32 = 0.15;
/// A fleeing target moves at this multiple of its speed.
pub(super) const FLIGHT_FACTOR: f32 = 1.5;

/// The particles that need more than [`offsets`] gives them.
#[derive(Default)]
pub(super) struct Groups {
    /// They change their mode, or their columns are not what the model writes.
    pub(super) irregular: BatchMask,
    pub(super) running: BatchMask,
    pub(super) travelling: BatchMask,
}

/// Sorts the particles into groups by their uniform `draws`, and writes how far each would travel.
#[inline(always)]
pub(super) fn classify<S: Simd>(
    simd: S,
    batch: Batch<'_>,
    rates: &Rates,
    draws: &[f32],
    strides: &mut [f32; BATCH],
) -> Groups {
    let mut groups = Groups::default();
    for start in (0..draws.len()).step_by(LANES) {
        let (code, aim) = (Floats::load(simd, batch.codes, start), Floats::load(simd, batch.aims, start));
        let (speed, draw) = (Floats::load(simd, batch.speeds, start), Floats::load(simd, draws, start));
        let (mode, goal) = (code.truncate(), aim.truncate());
        let is_running = mode.equals(Mode::RUNNING);
        let goals =
            mode.equals(Mode::WALKING).select(Ints::splat(simd, 1), Ints::splat(simd, rates.goals as i32));
        let has_aim = is_running | is_whole(aim) & goal.above(-1) & goal.less(goals);
        let has_mode = is_whole(code) & mode.above(-1) & mode.below(Mode::FLEEING + 1);
        let has_speed = !speed.below(0.0) & speed.below(rates.max_speed.next_up());
        let switches = Floats(rates.switches, simd).bits().permute(mode).as_floats();
        let stays = !draw.less(switches) & (Floats::splat(simd, 1.0) - draw).above(rates.redraw);
        let is_regular = has_aim & has_mode & has_speed & stays;
        let is_present = Ints::counting(simd, start).below(draws.len() as i32);
        let is_fleeing = mode.equals(Mode::FLEEING);
        groups.irregular.0[start / LANES] = (is_present & !is_regular).to_bits();
        groups.running.0[start / LANES] = (is_regular & is_running).to_bits();
        groups.travelling.0[start / LANES] =
            (is_regular & (mode.equals(Mode::TRAVELLING) | is_fleeing)).to_bits();
        is_fleeing.select_floats(speed * FLIGHT_FACTOR, speed).store(strides, start);
    }
    groups
}

#[inline(always)]
fn is_whole<S: Simd>(values: Floats<S>) -> Ints<S> {
    (values.truncate().to_floats().bits() ^ values.bits()).equals(0)
}

/// Writes the offset of each regular particle from its `normal` draws, and the heading that it has if it runs. One that
/// travels heads for its point of `ahead`, and one that runs goes straight on.
#[inline(always)]
pub(super) fn offsets<S: Simd>(
    simd: S,
    batch: Batch<'_>,
    rates: &Rates,
    (normal, ahead, strides): (&[[f32; BATCH]; 2], &[[f32; BATCH]; 2], &[f32; BATCH]),
    [dxs, dys, headings]: &mut [[f32; BATCH]; 3],
) {
    for start in (0..batch.xs.len().min(BATCH)).step_by(LANES) {
        let mode = Floats::load(simd, batch.codes, start).truncate();
        let travels = mode.equals(Mode::TRAVELLING) | mode.equals(Mode::FLEEING);
        let at_rest =
            mode.equals(Mode::WALKING).select_floats(Floats::splat(simd, 1.0), Floats::splat(simd, FIDGET));
        let speed = Floats::load(simd, batch.speeds, start);
        let deviation = travels.select_floats(Floats::splat(simd, SWAY), at_rest) * speed / rates.root_time;
        let across = Floats::load(simd, &ahead[0], start) - Floats::load(simd, batch.xs, start);
        let down = Floats::load(simd, &ahead[1], start) - Floats::load(simd, batch.ys, start);
        let share =
            (Floats::load(simd, strides, start) / (across * across + down * down).sqrt()).at_most(1.0);
        let sway_x = deviation * Floats::load(simd, &normal[0], start);
        let sway_y = deviation * Floats::load(simd, &normal[1], start);
        let turn = Floats::load(simd, &normal[0], start) * (TURN * rates.root_time);
        let [run_x, run_y, heading] = straight_ahead(Floats::load(simd, batch.aims, start) + turn, speed);
        let runs = mode.equals(Mode::RUNNING);
        runs.select_floats(run_x, travels.select_floats(share * across + sway_x, sway_x)).store(dxs, start);
        runs.select_floats(run_y, travels.select_floats(share * down + sway_y, sway_y)).store(dys, start);
        heading.store(headings, start);
    }
}
