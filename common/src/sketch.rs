//! A belief quantised and delta-encoded to a few bytes per particle, for observers.

use crate::geometry::Point;
use crate::grid::Grid;
use crate::particles::{Particles, systematic_indices};

/// The lattice is made coarser until it has no more points than this, which keeps most gaps to two bytes.
const LATTICE_POINTS: u64 = 2048 * 2048;

/// Equally weighted particles, each moved to the nearest point of a lattice.
///
/// ```
/// use posse_common::{geometry::Point, particles::Particles, sketch::Sketch};
///
/// let particles = Particles::at([Point::new(2.1, 0.9), Point::new(0.1, 0.1)]);
/// let sketch = Sketch::of(&particles, 100, &"...".parse()?);
/// assert!(sketch.points().eq([Point::new(0.125, 0.125), Point::new(2.125, 0.875)]));
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sketch {
    /// Lattice points along the side of a cell.
    pub per_cell: u32,
    /// Lattice points in a row.
    pub columns: u32,
    /// The differences between consecutive particles' lattice indices, which are row-major and sorted.
    pub gaps: Vec<u32>,
}

impl Sketch {
    /// Sketches `particles` with at most `count` of them, drawn by systematic resampling. It uses no random generator,
    /// so observing a run does not change it.
    pub fn of(particles: &Particles, count: usize, grid: &Grid) -> Self {
        let cells = u64::from(grid.width()) * u64::from(grid.height());
        let per_cell = [4, 2].into_iter().find(|n| cells * n * n <= LATTICE_POINTS).unwrap_or(1) as u32;
        let columns = grid.width() * per_cell;
        let rows = grid.height() * per_cell;
        let along = |value: f32, limit: u32| ((value * per_cell as f32) as u32).min(limit - 1);
        let mut numbers: Vec<u32> = systematic_indices(particles.weights(), count.min(particles.len()), 0.5)
            .into_iter()
            .map(|index| particles.point(index))
            .map(|point| along(point.y, rows) * columns + along(point.x, columns))
            .collect();
        numbers.sort_unstable();
        let mut previous = 0;
        let mut gaps = Vec::with_capacity(numbers.len());
        for number in numbers {
            gaps.push(number - previous);
            previous = number;
        }
        Self { per_cell, columns, gaps }
    }

    /// The particles' positions, in row-major order.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let columns = self.columns.max(1);
        let per_cell = self.per_cell.max(1) as f32;
        self.gaps.iter().scan(0_u32, move |number, &gap| {
            *number = number.saturating_add(gap);
            let column = *number % columns;
            let row = *number / columns;
            Some(Point::new((column as f32 + 0.5) / per_cell, (row as f32 + 0.5) / per_cell))
        })
    }
}
