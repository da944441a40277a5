//! Straight lines across the grid, for bodies and for sight.

use super::Grid;
use crate::geometry::{Cell, Point};

impl Grid {
    /// Whether a body can go straight from one point to the other. Every cell that the segment
    /// touches is checked, so no speed jumps a wall.
    #[inline]
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        let (start, end) = (from.cell(), to.cell());
        if !self.is_walkable(end) || !self.is_walkable(start) {
            return false;
        }
        (end.x - start.x).abs() + (end.y - start.y).abs() <= 1 || self.crosses_only_floor(from, to)
    }

    fn crosses_only_floor(&self, from: Point, to: Point) -> bool {
        let (mut cell, end) = (from.cell(), to.cell());
        let (step_x, step_y) = ((end.x - cell.x).signum(), (end.y - cell.y).signum());
        // How far along the segment it leaves the present column or row.
        let exit = |index: i32, last: i32, start: f32, stop: f32| {
            if index == last {
                return f64::INFINITY;
            }
            let edge = f64::from(index + i32::from(last > index));
            (edge - f64::from(start)) / (f64::from(stop) - f64::from(start))
        };
        while cell != end {
            let (exit_x, exit_y) = (exit(cell.x, end.x, from.x, to.x), exit(cell.y, end.y, from.y, to.y));
            let (beside, below) = (cell.shifted(step_x, 0), cell.shifted(0, step_y));
            cell = match exit_x.total_cmp(&exit_y) {
                std::cmp::Ordering::Less => beside,
                std::cmp::Ordering::Greater => below,
                _ if self.is_walkable(beside) || self.is_walkable(below) => cell.shifted(step_x, step_y),
                _ => return false,
            };
            if !self.is_walkable(cell) {
                return false;
            }
        }
        true
    }

    /// The chance that a look from one cell reaches another: the product of the transparency of every
    /// cell on Bresenham's line. The target's cell counts and the observer's does not, so foliage
    /// hides whoever stands in it without blinding him.
    pub fn visibility(&self, from: Cell, to: Cell) -> f32 {
        if self.index(from).is_none() || self.index(to).is_none() {
            return 0.0;
        }
        let (mut previous, mut visibility) = (from, 1.0);
        for cell in from.line_to(to) {
            visibility *= self.terrain(cell).transparency();
            if visibility == 0.0 || self.is_pinched(previous, cell) {
                return 0.0;
            }
            previous = cell;
        }
        visibility
    }

    /// Whether a diagonal step passes between two opaque cells that touch at a corner.
    #[inline]
    fn is_pinched(&self, from: Cell, to: Cell) -> bool {
        let opaque = |x, y| self.terrain(Cell::new(x, y)).transparency() == 0.0;
        from.x != to.x && from.y != to.y && opaque(from.x, to.y) && opaque(to.x, from.y)
    }
}

impl Cell {
    /// Bresenham's line to `end`, without this cell and with that one.
    #[inline]
    pub fn line_to(self, end: Cell) -> impl Iterator<Item = Cell> {
        let (run, rise) = ((end.x - self.x).abs(), (end.y - self.y).abs());
        let (step_x, step_y) = ((end.x - self.x).signum(), (end.y - self.y).signum());
        let (mut cell, mut error) = (self, run - rise);
        (0..run.max(rise)).map(move |_| {
            let doubled = 2 * error;
            if doubled >= -rise {
                error -= rise;
                cell.x += step_x;
            }
            if doubled <= run {
                error += run;
                cell.y += step_y;
            }
            cell
        })
    }
}
