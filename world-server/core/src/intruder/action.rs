//! An intruder's action in one tick, and the limits that the evading bot and a player share.

use posse_common::geometry::{Point, Pose, turn_between};
use posse_common::grid::Grid;
use posse_common::sensor::Sound;

/// The speed of running, as a multiple of the intruder's own speed.
pub(super) const RUN_FACTOR: f32 = 4.0 / 3.0;

/// A point is behind a guard if its bearing is more than this many degrees from the guard's heading.
const BEHIND_ANGLE: f32 = 110.0;

/// The map as it is now, and the ground on it that one intruder can walk.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) grid: &'a Grid,
    pub(super) ground: &'a Grid,
}

/// What an intruder does in one tick.
#[derive(Debug)]
pub(crate) struct IntruderAction {
    /// The intruder's position at the end of the tick.
    pub(crate) position: Point,
    /// A noise that the intruder throws.
    pub(crate) noise: Option<Sound>,
    pub(crate) strike: Option<Strike>,
}

impl IntruderAction {
    pub(super) fn move_to(position: Point) -> Self {
        Self { position, noise: None, strike: None }
    }
}

/// An attack that knocks a guard out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    /// The guard's index in the squad.
    pub(crate) victim: usize,
    /// How long the guard stays unconscious.
    pub(crate) ticks: u64,
}

/// The angle in degrees, from 0 to 180, between a guard's heading and the bearing of `point`.
pub(super) fn off_axis(guard: Pose, point: Point) -> f32 {
    turn_between(guard.heading, guard.position.bearing(point)).abs()
}

pub(super) fn is_behind(guard: Pose, point: Point) -> bool {
    off_axis(guard, point) > BEHIND_ANGLE
}
