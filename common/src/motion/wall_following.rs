//! One move of a target that keeps its heading, and turns no more than it must at a wall.

use crate::geometry::{Pose, normal_angle};
use crate::grid::Grid;

/// The turns, in degrees, that are tried in order until the way is clear.
const TURNS: [f32; 12] = [0.0, 25.0, -25.0, 50.0, -50.0, 75.0, -75.0, 100.0, -100.0, 140.0, -140.0, 180.0];

/// The pose after a move of `distance` cells. Each turn is tried towards +y first if `clockwise`.
pub(super) fn move_ahead(grid: &Grid, from: Pose, distance: f32, clockwise: bool) -> Pose {
    for turn in TURNS {
        let heading = normal_angle(from.heading + if clockwise { turn } else { -turn });
        let position = from.position.offset(heading, distance);
        if grid.is_clear(from.position, position) {
            return Pose { position, heading };
        }
    }
    from
}
