//! Whom a guard's radio reaches.

use posse_common::grid::Grid;
use posse_common::limits::MAX_REACH;
use posse_common::observation::Reach;

use crate::body::Guard;

/// The guards in range of `sender`, alive or not. Each wall cell on the line between two costs range.
pub(crate) fn of(sender: &Guard, guards: &[Guard], grid: &Grid) -> Reach {
    let (radio, here) = (&sender.setup.kit.settings.radio, sender.pose.position);
    let walls = |other: &Guard| {
        here.cell()
            .line_to(other.pose.position.cell())
            .filter(|&cell| grid.terrain(cell).transparency() == 0.0)
            .count()
    };
    let in_range = |&(distance, other): &(f32, &Guard)| {
        radio.range.is_none_or(|range| {
            distance <= range && distance + radio.wall_loss * walls(other) as f32 <= range
        })
    };
    let others = guards.iter().filter(|other| other.setup.id != sender.setup.id);
    let mut near: Vec<_> =
        others.map(|other| (here.distance(other.pose.position), other)).filter(in_range).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let nearest = near.into_iter().take(MAX_REACH).map(|(_, other)| other.setup.id.clone()).collect();
    Reach { nearest, unlimited: radio.range.is_none() }
}
