//! Single rays across the grid: voxel traversal (Amanatides and Woo) for collision, and Bresenham's line for sight.

use super::Grid;
use crate::geometry::{Cell, Point};

impl Grid {
    /// Whether a body can move in a straight line from one point to the other. Every cell that the segment
    /// touches is checked, so a fast body cannot tunnel through a wall.
    #[inline]
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        let start = from.cell();
        let end = to.cell();
        if !self.is_walkable(end) || !self.is_walkable(start) {
            return false;
        }
        (end.x - start.x).abs() + (end.y - start.y).abs() <= 1 || self.crosses_only_floor(from, to)
    }

    /// Whether the cells between the two ends are walkable. A segment exactly through a corner takes the open side.
    fn crosses_only_floor(&self, from: Point, to: Point) -> bool {
        let mut cell = from.cell();
        let end = to.cell();
        let mut is_clear = true;
        let step_x = (end.x - cell.x).signum();
        let step_y = (end.y - cell.y).signum();
        let run = (f64::from(to.x) - f64::from(from.x)).abs();
        let rise = (f64::from(to.y) - f64::from(from.y)).abs();
        for _ in 1..(end.x - cell.x).abs() + (end.y - cell.y).abs() {
            // The fractions of the segment at which it leaves this column and this row, each times `run * rise`.
            let exit_x = (f64::from(cell.x + i32::from(step_x > 0)) - f64::from(from.x)).abs() * rise;
            let exit_y = (f64::from(cell.y + i32::from(step_y > 0)) - f64::from(from.y)).abs() * run;
            let is_sooner =
                if exit_x == exit_y { self.is_walkable(cell.shifted(step_x, 0)) } else { exit_x < exit_y };
            let is_sideways = (cell.y == end.y) | (cell.x != end.x) & is_sooner;
            cell = cell.shifted(step_x * i32::from(is_sideways), step_y * i32::from(!is_sideways));
            is_clear &= self.is_walkable(cell);
        }
        is_clear
    }

    /// The probability that an observer in `from` has a clear view of `to`: the product of the transparencies of
    /// the cells on Bresenham's line.
    ///
    /// The target's cell counts and the observer's does not, so foliage hides a body without blocking its own view.
    pub fn visibility(&self, from: Cell, to: Cell) -> f32 {
        if self.index(from).is_none() || self.index(to).is_none() {
            return 0.0;
        }
        let mut previous = from;
        let mut visibility = 1.0;
        for cell in from.line_to(to) {
            visibility *= self.terrain(cell).transparency();
            if visibility == 0.0 || self.is_corner_blocked(previous, cell) {
                return 0.0;
            }
            previous = cell;
        }
        visibility
    }

    /// Whether an observer in `from` can see the near side of `to`, which may itself be opaque.
    pub fn is_face_visible(&self, from: Cell, to: Cell) -> bool {
        let mut reached = from;
        self.trace_sight(from, to, |cell| reached = cell);
        reached == to
    }

    /// Visits each cell whose near side is seen along Bresenham's line, up to the first that is opaque. Where the line
    /// is stopped at a corner, it visits the two cells that meet there.
    #[doc(hidden)]
    #[inline]
    pub fn trace_sight(&self, from: Cell, to: Cell, mut visit: impl FnMut(Cell)) {
        let mut previous = from;
        for cell in from.line_to(to) {
            if self.is_corner_blocked(previous, cell) {
                visit(Cell::new(previous.x, cell.y));
                return visit(Cell::new(cell.x, previous.y));
            }
            visit(cell);
            if self.terrain(cell).transparency() == 0.0 {
                return;
            }
            previous = cell;
        }
    }

    /// Whether a diagonal step passes between two opaque cells that touch at a corner.
    #[inline]
    fn is_corner_blocked(&self, from: Cell, to: Cell) -> bool {
        let opaque = |x, y| self.terrain(Cell::new(x, y)).transparency() == 0.0;
        from.x != to.x && from.y != to.y && opaque(from.x, to.y) && opaque(to.x, from.y)
    }
}

impl Cell {
    /// The cells of Bresenham's line to `end`, excluding this cell and including `end`.
    #[inline]
    pub fn line_to(self, end: Cell) -> impl Iterator<Item = Cell> {
        let run = (end.x - self.x).abs();
        let rise = (end.y - self.y).abs();
        let step_x = (end.x - self.x).signum();
        let step_y = (end.y - self.y).signum();
        let mut cell = self;
        let mut error = run - rise;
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
