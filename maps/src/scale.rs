//! Converts the lengths and areas that describe a building, in metres, to a map's cells.

/// The metres per cell that are assumed for a map with no resolution, on which a body is one cell wide.
const ASSUMED_RESOLUTION: f64 = 0.5;

/// The size of a map's cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    /// Metres per cell, if the map says.
    pub(crate) resolution: Option<f64>,
}

impl Scale {
    /// A length, in cells.
    pub(crate) fn length(self, metres: f64) -> f64 {
        metres / self.resolution.unwrap_or(ASSUMED_RESOLUTION)
    }

    /// An area, in whole cells.
    pub(crate) fn area(self, square_metres: f64) -> usize {
        (self.length(self.length(square_metres)) + 1e-6) as usize
    }

    /// Describes an area in square metres, or in cells if the map has no resolution.
    pub(crate) fn describe_area(self, cells: usize) -> String {
        match self.resolution {
            Some(resolution) => format!("{:.1} square metres", cells as f64 * resolution * resolution),
            None => format!("{cells} of the file's cells"),
        }
    }
}
