//! The nearest point of the floor, for a body that a game's physics has put slightly wrong.

use super::Grid;
use crate::geometry::{Cell, CellBox, Point};

/// A body that is moved out of a wall ends this far inside its new cell, so that rounding cannot put it back.
const MARGIN: f32 = 0.01;

impl Cell {
    /// The point of this cell that is nearest to `point`.
    #[doc(hidden)]
    pub fn nearest_point(self, point: Point) -> Point {
        nearest_in(CellBox { min: self, max: self }, point)
    }
}

impl Grid {
    /// `point` if its cell is walkable, and otherwise the nearest point of one that is.
    pub fn nearest_walkable(&self, point: Point) -> Option<Point> {
        self.nearest_where(point, |cell| self.is_walkable(cell))
    }

    /// The same, among the cells in which an intruder can be.
    pub fn nearest_in_play(&self, point: Point) -> Option<Point> {
        self.nearest_where(point, |cell| self.is_in_play(cell))
    }

    /// A point off the map is first taken to its edge.
    fn nearest_where(&self, point: Point, is_wanted: impl Fn(Cell) -> bool) -> Option<Point> {
        if is_wanted(point.cell()) {
            return Some(point);
        }
        let start = nearest_in(self.bounds(), point);
        let mut radius = 1.0;
        while radius < 4.0 * self.diagonal() {
            let around = CellBox::around(start, radius).expanded(1).intersection(self.bounds()).cells();
            let candidates = around.filter(|&cell| is_wanted(cell)).map(|cell| cell.nearest_point(start));
            let nearest = candidates.min_by_key(|candidate| candidate.distance_squared(start).to_bits());
            // One in a corner of the box may be farther than one just outside a side.
            if nearest.is_some_and(|nearest| nearest.distance(start) <= radius) {
                return nearest;
            }
            radius *= 2.0;
        }
        None
    }
}

fn nearest_in(CellBox { min, max }: CellBox, point: Point) -> Point {
    let clamp =
        |value: f32, first: i32, last: i32| value.clamp(first as f32 + MARGIN, (last + 1) as f32 - MARGIN);
    Point::new(clamp(point.x, min.x, max.x), clamp(point.y, min.y, max.y))
}
