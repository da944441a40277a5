//! A closed door fills whole cells, which hide whoever is in them. The game's door is thinner, and a body may lean on it.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;

use crate::pose::side_of;

/// The two ends of each door, by fixture, where the game has given them.
#[derive(Debug)]
pub(crate) struct DoorLines(pub(crate) Vec<Option<[Point; 2]>>);

impl DoorLines {
    /// `point`, unless it is in a closed door's cells. Then it is the nearest open floor on its own side of the door.
    pub(super) fn outside_closed_doors(&self, point: Point, grid: &Grid) -> Point {
        let is_closed_door = |&id: &usize| grid.fixtures()[id].is_door() && !grid.is_on(id);
        let Some(door) = grid.fixture_at(point.cell()).filter(is_closed_door) else { return point };
        let line = self.0.get(door).copied().flatten();
        let side = |point: Point| line.map(|line| side_of(line, point) > 0.0);
        let is_open = |&cell: &Cell| grid.is_walkable(cell) && !grid.is_enclosed(cell);
        let around = grid.fixtures()[door].cells.expanded(1).cells().filter(is_open);
        let candidates = around.map(|cell| (side(cell.centre()) != side(point), cell.nearest_point(point)));
        let nearest = candidates.min_by_key(|&(is_beyond, near)| (is_beyond, near.distance(point).to_bits()));
        nearest.map_or(point, |(_, near)| near)
    }
}
