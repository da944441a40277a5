//! Where a map lies in a robot's world.

use crate::geometry::Point;

/// Relates cells to metres as ROS does: from the map's bottom-left corner, with y upwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// Metres a cell.
    pub resolution: f64,
    /// The x and y of the bottom-left corner in metres, and the map's anticlockwise turn in radians.
    pub origin: [f64; 3],
    /// The map's height in cells.
    pub rows: u32,
}

impl Survey {
    /// The x and y of a place on the map.
    pub fn to_metres(&self, place: Point) -> [f64; 2] {
        let ([x, y, yaw], up) = (self.origin, f64::from(self.rows) - f64::from(place.y));
        let ((sin, cos), across) = (libm::sincos(yaw), f64::from(place.x));
        [x + self.resolution * (across * cos - up * sin), y + self.resolution * (across * sin + up * cos)]
    }

    /// The place on the map of an x and y.
    pub fn to_cells(&self, [x, y]: [f64; 2]) -> Point {
        let (dx, dy) = ((x - self.origin[0]) / self.resolution, (y - self.origin[1]) / self.resolution);
        let (sin, cos) = libm::sincos(self.origin[2]);
        Point::new((dx * cos + dy * sin) as f32, (f64::from(self.rows) - (dy * cos - dx * sin)) as f32)
    }

    /// The same for cells that are `factor` times as large, with the top-left corner kept.
    #[doc(hidden)]
    pub fn coarsened(&self, factor: u32) -> Self {
        let rows = self.rows.div_ceil(factor);
        let [x, y] = self.to_metres(Point::new(0.0, (rows * factor) as f32));
        Self { resolution: self.resolution * f64::from(factor), origin: [x, y, self.origin[2]], rows }
    }
}
