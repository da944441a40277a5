//! Positions and angles. The unit is the cell, the origin is the top-left corner and y runs down.
//! Angles are degrees from +x towards +y.

use serde::{Deserialize, Serialize};

use crate::simd::set_bits;

/// A continuous position, written `[x, y]` in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct Point {
    /// Cells from the left edge.
    pub x: f32,
    /// Cells from the top edge.
    pub y: f32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The cell that contains the point. A negative or NaN coordinate gives -1, which is outside every map.
    #[inline]
    pub fn cell(self) -> Cell {
        let whole = |value: f32| if value >= 0.0 { value as i32 } else { -1 };
        Cell::new(whole(self.x), whole(self.y))
    }

    /// The square of the distance to `other`.
    #[inline]
    pub fn distance_squared(self, other: Point) -> f32 {
        let dx = other.x - self.x;
        let dy = other.y - self.y;
        dx * dx + dy * dy
    }

    /// The Euclidean distance to `other`, in cells.
    #[inline]
    pub fn distance(self, other: Point) -> f32 {
        self.distance_squared(other).sqrt()
    }

    /// The direction from this point to `other`, in degrees in [0, 360).
    pub fn bearing(self, other: Point) -> f32 {
        normal_angle(libm::atan2f(other.y - self.y, other.x - self.x).to_degrees())
    }

    /// The point `distance` cells away in the direction `degrees`.
    pub fn offset(self, degrees: f32, distance: f32) -> Point {
        let (dx, dy) = unit_vector(degrees);
        Point::new(self.x + dx * distance, self.y + dy * distance)
    }

    /// The point reached by moving at most `distance` cells towards `goal`.
    pub fn towards(self, goal: Point, distance: f32) -> Point {
        let whole = self.distance(goal);
        if whole <= distance {
            return goal;
        }
        let share = distance / whole;
        Point::new(self.x + (goal.x - self.x) * share, self.y + (goal.y - self.y) * share)
    }

    /// Whether both coordinates are finite.
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

impl From<[f32; 2]> for Point {
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [f32; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "[{:.1}, {:.1}]", self.x, self.y)
    }
}

/// A position quantised to eighths of a cell, which is finer than any sensor and takes four bytes on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct PackedPoint(pub u16, pub u16);

impl From<Point> for PackedPoint {
    fn from(point: Point) -> Self {
        Self((point.x * 8.0) as u16, (point.y * 8.0) as u16)
    }
}

impl From<PackedPoint> for Point {
    /// The centre of the quantisation interval, which is always in the same cell as the original point.
    fn from(PackedPoint(x, y): PackedPoint) -> Self {
        Point::new((f32::from(x) + 0.5) / 8.0, (f32::from(y) + 0.5) / 8.0)
    }
}

/// One square of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` of row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The centre of the cell.
    #[inline]
    pub fn centre(self) -> Point {
        Point::new(self.x as f32 + 0.5, self.y as f32 + 0.5)
    }

    /// The cell `dx` columns and `dy` rows away.
    #[inline]
    pub fn shifted(self, dx: i32, dy: i32) -> Cell {
        Cell::new(self.x + dx, self.y + dy)
    }

    /// The 8-connected neighbours that are `open`, each with whether the step to it is diagonal.
    /// A diagonal step also needs both cells beside it to be open, so no corner is cut.
    #[inline]
    #[doc(hidden)]
    pub fn steps(self, open: impl Fn(Cell) -> bool) -> impl Iterator<Item = (Cell, bool)> {
        const MOVES: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        // One bit for each move. A diagonal one lies between two consecutive sides.
        let mut legal = 0_u8;
        for (index, (dx, dy)) in MOVES.into_iter().enumerate() {
            let sides = if index < 4 { 0 } else { 1 << (index % 4) | 1 << ((index + 1) % 4) };
            legal |= u8::from(legal & sides == sides && open(self.shifted(dx, dy))) << index;
        }
        set_bits(legal.into()).map(move |index| (self.shifted(MOVES[index].0, MOVES[index].1), index >= 4))
    }

    /// The four cells that share a side with this one.
    #[inline]
    pub fn sides(self) -> [Cell; 4] {
        [self.shifted(1, 0), self.shifted(0, 1), self.shifted(-1, 0), self.shifted(0, -1)]
    }
}

/// A rectangle of cells, including both corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellBox {
    /// The top-left cell.
    pub min: Cell,
    /// The bottom-right cell.
    pub max: Cell,
}

impl CellBox {
    /// The smallest box that contains every point within `radius` cells of `centre`.
    #[inline]
    pub fn around(centre: Point, radius: f32) -> Self {
        let corner = |by: f32| Point::new(centre.x + by, centre.y + by).cell();
        Self { min: corner(-radius), max: corner(radius) }
    }

    /// The cells in both boxes, which may be none.
    #[inline]
    pub fn intersection(self, other: CellBox) -> CellBox {
        CellBox {
            min: Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            max: Cell::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y)),
        }
    }

    /// The smallest box that contains both boxes.
    #[inline]
    pub fn union(self, other: CellBox) -> CellBox {
        CellBox {
            min: Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Cell::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    /// The box with `by` more cells on every side.
    #[inline]
    pub fn expanded(self, by: i32) -> CellBox {
        CellBox { min: self.min.shifted(-by, -by), max: self.max.shifted(by, by) }
    }

    /// The row-major index of `cell`, which must be inside the box.
    #[inline]
    #[doc(hidden)]
    pub fn offset_of(self, cell: Cell) -> usize {
        ((cell.y - self.min.y) * (self.max.x - self.min.x + 1) + cell.x - self.min.x) as usize
    }

    /// The number of cells in the box.
    #[inline]
    pub fn area(self) -> usize {
        let length = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as usize;
        length(self.min.x, self.max.x) * length(self.min.y, self.max.y)
    }

    /// Whether `cell` is inside the box.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        (self.min.x..=self.max.x).contains(&cell.x) && (self.min.y..=self.max.y).contains(&cell.y)
    }

    /// Every cell of the box, in row-major order.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Cell::new(x, y)))
    }
}

/// A body's position and heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The body's position, in cells.
    pub position: Point,
    /// The direction that the body faces, in degrees in [0, 360).
    pub heading: f32,
}

/// Wraps an angle in degrees into [0, 360).
#[inline]
pub fn normal_angle(degrees: f32) -> f32 {
    // The remainder costs a call.
    if (0.0..360.0).contains(&degrees) {
        return degrees;
    }
    let wrapped = degrees.rem_euclid(360.0);
    // A tiny negative angle rounds up to a full turn.
    if wrapped >= 360.0 { 0.0 } else { wrapped }
}

/// The shortest signed rotation from one direction to another, in degrees in [-180, 180).
pub fn turn_between(from: f32, to: f32) -> f32 {
    normal_angle(to - from + 180.0) - 180.0
}

/// The unit vector `(cos, sin)` of the direction `degrees`.
pub fn unit_vector(degrees: f32) -> (f32, f32) {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    (cos, sin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_run_from_x_towards_y() {
        let origin = Point::new(5.0, 5.0);
        assert_eq!(origin.bearing(Point::new(5.0, 9.0)), 90.0);
        assert_eq!(origin.bearing(Point::new(5.0, 1.0)), 270.0);
    }

    #[test]
    fn turns_take_the_short_way_across_the_seam() {
        assert_eq!(turn_between(350.0, 10.0), 20.0);
        assert_eq!(turn_between(10.0, 350.0), -20.0);
        assert_eq!(normal_angle(-1e-9), 0.0);
    }

    #[test]
    fn points_left_of_the_map_and_nan_are_in_no_cell_of_it() {
        assert_eq!(Point::new(-0.25, f32::NAN).cell(), Cell::new(-1, -1));
    }
}
