//! Movement and contact rules that guards and intruders share.

use posse_common::geometry::Point;
use posse_common::grid::Grid;

/// A move may exceed the speed limit by this many cells, to allow for rounding in the guard's own arithmetic.
const SPEED_TOLERANCE: f32 = 1e-3;

/// Whether `to` is within `reach` cells of `from`, with no obstacle between them.
pub(crate) fn can_touch(grid: &Grid, from: Point, to: Point, reach: f32) -> bool {
    from.distance(to) <= reach && grid.is_unobstructed(from, to)
}

/// Moves a body at most `speed` cells towards `goal`, and returns its new position.
///
/// If the move is blocked, the body slides along the wall: it tries the x component alone, then the y component.
pub(crate) fn move_and_slide(grid: &Grid, from: Point, goal: Point, speed: f32) -> Point {
    let to = if from.distance(goal) <= speed + SPEED_TOLERANCE { goal } else { from.towards(goal, speed) };
    let attempts = [to, Point::new(to.x, from.y), Point::new(from.x, to.y)];
    attempts.into_iter().find(|&end| end != from && grid.is_clear(from, end)).unwrap_or(from)
}
