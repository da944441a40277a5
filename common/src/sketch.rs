//! A belief in a few bytes, for those who watch.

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
    /// With the points numbered row by row, each particle's number less that of the one before.
    pub gaps: Vec<u32>,
}

impl Sketch {
    /// `count` particles drawn by weight, or as many as there are. It uses no generator, so being watched
    /// changes nothing.
    pub fn of(particles: &Particles, count: usize, grid: &Grid) -> Self {
        let cells = u64::from(grid.width()) * u64::from(grid.height());
        let per_cell = [4, 2].into_iter().find(|n| cells * n * n <= LATTICE_POINTS).unwrap_or(1) as u32;
        let (columns, rows) = (grid.width() * per_cell, grid.height() * per_cell);
        let along = |value: f32, limit: u32| ((value * per_cell as f32) as u32).min(limit - 1);
        let mut numbers: Vec<u32> = systematic_indices(particles.weights(), count.min(particles.len()), 0.5)
            .into_iter()
            .map(|index| particles.point(index))
            .map(|point| along(point.y, rows) * columns + along(point.x, columns))
            .collect();
        numbers.sort_unstable();
        let mut previous = 0;
        let gaps = numbers.into_iter().map(|number| number - std::mem::replace(&mut previous, number));
        Self { per_cell, columns, gaps: gaps.collect() }
    }

    /// The particles, row by row.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let (columns, per_cell) = (self.columns.max(1), self.per_cell.max(1) as f32);
        self.gaps.iter().scan(0_u32, move |number, &gap| {
            *number = number.saturating_add(gap);
            let (column, row) = (*number % columns, *number / columns);
            Some(Point::new((column as f32 + 0.5) / per_cell, (row as f32 + 0.5) / per_cell))
        })
    }
}
