//! What an intruder can do to guards. The bot and a player keep the same rules.

use posse_common::geometry::{Point, Pose, turn_between};
use posse_common::sensor::Sound;

/// How far a noise can be thrown, in cells.
pub(crate) const THROW_RANGE: f32 = 14.0;
/// A blow reaches further than a guard's hands, or the intruder would be caught first.
pub(crate) const BLOW_RANGE: f32 = 2.0;
/// A guard's back is whatever is more than this many degrees from his heading.
const BEHIND: f32 = 110.0;

/// What an intruder does in one tick.
#[derive(Debug, Default)]
pub(crate) struct Ploy {
    pub(crate) position: Point,
    pub(crate) noise: Option<Sound>,
    /// The guard whom it knocks out, and for how many ticks.
    pub(crate) blow: Option<(usize, u64)>,
}

/// The degrees between a guard's heading and the direction of `point`.
pub(crate) fn off_axis(guard: Pose, point: Point) -> f32 {
    turn_between(guard.heading, guard.position.bearing(point)).abs()
}

pub(crate) fn is_behind(guard: Pose, point: Point) -> bool {
    off_axis(guard, point) > BEHIND
}
