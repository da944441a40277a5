//! Separation steering: bends one step so that a guard keeps its distance from others.
//!
//! Every step that it gives still goes forwards, so two guards in a narrow passage brush past and never block each other.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::GuardId;

use crate::constants::{ARRIVAL, PERSONAL_SPACE};

/// The turns to try, in degrees. The right comes first, so that two guards that meet head-on pass each other.
const SWERVES: [f32; 6] = [25.0, -25.0, 50.0, -50.0, 70.0, -70.0];
/// A swerve must be clear of walls for this many steps, or the guard would jam itself against a door frame.
const CLEAR_STEPS: f32 = 2.0;

/// The point to step to in place of `next`, on the way to `goal`.
pub(super) fn steer_clear(
    grid: &Grid,
    (me, here): (&GuardId, Point),
    (next, goal): (Point, Point),
    bystanders: &[(GuardId, Point)],
) -> Point {
    let stride = here.distance(next);
    // The other guard may be walking this way, so the room must last for its step too.
    let wanted = grid.scale().cells(PERSONAL_SPACE) + stride;
    let room = |to: Point| bystanders.iter().map(|(_, other)| to.distance(*other)).fold(wanted, f32::min);
    // Two guards on one spot would choose the same steps for ever, so the one with the later name hangs back.
    if bystanders.iter().any(|(other, at)| other < me && here.distance(*at) < stride) {
        return here.towards(next, stride / 2.0);
    }
    // A guard whose goal is beside another would circle it.
    let is_goal_crowded = room(goal) < wanted && here.distance(goal) < wanted + grid.scale().cells(ARRIVAL);
    if room(next) >= room(here) || is_goal_crowded {
        return next;
    }
    let course = here.bearing(next);
    let mut best = next;
    for heading in SWERVES.map(|swerve| course + swerve) {
        let to = here.offset(heading, stride);
        if room(to) > room(best)
            && grid.is_clear(here, to)
            && grid.is_clear(here, here.offset(heading, CLEAR_STEPS * stride))
        {
            best = to;
        }
        if room(best) >= room(here) {
            break;
        }
    }
    best
}
