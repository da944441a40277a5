//! Conversion between map cells and a robot's metric frame.

use crate::geometry::Point;

/// Relates cells to metres as ROS does: from the map's bottom-left corner, with y upwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// Metres per cell.
    pub resolution: f64,
    /// The x and y of the bottom-left corner in metres, and the map's anticlockwise turn in radians.
    pub origin: [f64; 3],
    /// The map's height in cells.
    pub rows: u32,
}

impl Survey {
    /// Converts a point in cells to x and y in metres.
    pub fn to_metres(&self, place: Point) -> [f64; 2] {
        let [x, y, yaw] = self.origin;
        let up = f64::from(self.rows) - f64::from(place.y);
        let across = f64::from(place.x);
        let (sin, cos) = libm::sincos(yaw);
        [x + self.resolution * (across * cos - up * sin), y + self.resolution * (across * sin + up * cos)]
    }

    /// Converts x and y in metres to a point in cells.
    pub fn to_cells(&self, [x, y]: [f64; 2]) -> Point {
        let dx = (x - self.origin[0]) / self.resolution;
        let dy = (y - self.origin[1]) / self.resolution;
        let (sin, cos) = libm::sincos(self.origin[2]);
        Point::new((dx * cos + dy * sin) as f32, (f64::from(self.rows) - (dy * cos - dx * sin)) as f32)
    }

    /// The point in cells that is at x and y in metres. On a map with no survey, a cell is 1 m.
    pub fn locate(survey: Option<Self>, [x, y]: [f64; 2]) -> Point {
        survey.map_or(Point::new(x as f32, y as f32), |survey| survey.to_cells([x, y]))
    }

    /// The survey of the same map with cells `factor` times as large. The top-left corner stays in place.
    #[doc(hidden)]
    pub fn coarsened(&self, factor: u32) -> Self {
        let rows = self.rows.div_ceil(factor);
        let [x, y] = self.to_metres(Point::new(0.0, (rows * factor) as f32));
        Self { resolution: self.resolution * f64::from(factor), origin: [x, y, self.origin[2]], rows }
    }
}
