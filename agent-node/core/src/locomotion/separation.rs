//! Separation steering: a guard passes another at a distance where there is room, and brushes past where there is none.
//!
//! It never stops or turns back, so guards cannot jam in a doorway.

use posse_common::geometry::{Point, turn_between, unit_vector};
use posse_common::grid::Grid;
use posse_common::ids::GuardId;

use crate::constants::PERSONAL_SPACE;

/// A guard begins to swerve this many times its personal space from another.
const FORESIGHT: f32 = 2.0;
/// Where there is too little room for its personal space, it makes do with this share.
const SQUEEZE: f32 = 0.65;
/// Another guard that is within this many degrees of dead ahead is passed on the right, so that two who meet agree.
const DEAD_AHEAD: f32 = 5.0;

/// The point to step to in place of `next`, on the straight way to `aim`. `bystanders` are nearest first.
pub(super) fn steer_clear(
    grid: &Grid,
    (me, here): (&GuardId, Point),
    (next, aim): (Point, Point),
    bystanders: &[(GuardId, Point)],
) -> Point {
    let space = grid.scale().cells(PERSONAL_SPACE);
    let course = here.bearing(next);
    let mut stride = here.distance(next);
    // Two guards that are side by side on one path would stay so, unless the one with the later name hangs back.
    if bystanders.iter().any(|(other, at)| other < me && here.distance(*at) < SQUEEZE * space) {
        stride /= 2.0;
    }
    let is_in_the_way = |other: &Point| {
        let (ahead, aside) = unit_vector(here.bearing(*other) - course);
        let distance = here.distance(*other);
        // A guard that tried to keep clear of somebody beside its aim would circle them.
        let is_before_aim = distance < here.distance(aim) && aim.distance(*other) >= space;
        is_before_aim && ahead > 0.0 && distance < FORESIGHT * space && (distance * aside).abs() < space
    };
    let blocker = bystanders.iter().map(|&(_, at)| at).find(is_in_the_way);
    match blocker.and_then(|blocker| passing_point(grid, (here, aim), blocker, space)) {
        Some(point) => here.towards(point, stride),
        None if stride < here.distance(next) => here.towards(next, stride),
        None => next,
    }
}

/// A point beside `blocker`, on the side that the guard is already on, if the way by it is clear.
fn passing_point(grid: &Grid, (here, aim): (Point, Point), blocker: Point, space: f32) -> Option<Point> {
    let course = here.bearing(aim);
    let is_on_the_right = turn_between(course, here.bearing(blocker)) > DEAD_AHEAD;
    let across = if is_on_the_right { course - 90.0 } else { course + 90.0 };
    let mut points = [space, SQUEEZE * space].into_iter().map(|gap| blocker.offset(across, gap));
    points.find(|&point| grid.is_clear(here, point) && grid.is_clear(point, aim))
}
