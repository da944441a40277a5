//! Whom a guard's radio reaches.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::limits::MAX_REACH;
use posse_common::observation::Reach;

use crate::body::Guard;
use crate::nearby::Nearby;

/// The guards in range of `sender`, alive or not. Each wall cell on the line between two costs range.
pub(crate) fn of(sender: usize, guards: &[Guard], bodies: &Nearby, grid: &Grid) -> Reach {
    let (radio, here) = (&guards[sender].setup.kit.settings.radio, guards[sender].pose.position);
    let range = radio.range.unwrap_or(f32::INFINITY);
    let walls = |there: Point| {
        here.cell().line_to(there.cell()).filter(|&cell| grid.terrain(cell).transparency() == 0.0).count()
    };
    let in_range = |there| {
        radio.wall_loss == 0.0 || here.distance(there) + radio.wall_loss * walls(there) as f32 <= range
    };
    let near = bodies.within(here, range).filter(|&(other, there)| other != sender && in_range(there));
    let nearest = near.take(MAX_REACH).map(|(other, _)| guards[other].setup.id.clone()).collect();
    Reach { nearest, unlimited: radio.range.is_none() }
}
