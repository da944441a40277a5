//! Radio reach, by a multi-wall model: a link exists if `distance + wall_loss * walls <= range`, all in cells.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::limits::MAX_REACH;
use posse_common::settings::RadioSettings;

use super::spatial_index::SpatialIndex;

/// The indices of up to [`MAX_REACH`] other guards that the sender's radio reaches, up or down, nearest first.
pub(crate) fn in_radio_reach(
    grid: &Grid,
    guards: &SpatialIndex,
    sender: usize,
    position: Point,
    radio: &RadioSettings,
) -> impl Iterator<Item = usize> {
    let range = radio.range.unwrap_or(f32::INFINITY);
    let has_link = move |receiver: Point| {
        radio.wall_loss == 0.0
            || position.distance(receiver) + radio.wall_loss * walls_between(grid, position, receiver) as f32
                <= range
    };
    guards
        .within(position, range)
        .filter(move |&(index, receiver)| index != sender && has_link(receiver))
        .map(|(index, _)| index)
        .take(MAX_REACH)
}

/// The number of opaque cells on Bresenham's line between two points.
fn walls_between(grid: &Grid, from: Point, to: Point) -> usize {
    from.cell().line_to(to.cell()).filter(|&cell| grid.terrain(cell).transparency() == 0.0).count()
}
