//! Weighted samples of a target's position, stored as columns.

mod positions;
mod resample;
mod weights;

use std::collections::VecDeque;

pub use self::resample::{Workspace, systematic_indices};
use crate::geometry::{Cell, PackedPoint, Point};
use crate::grid::{Grid, SectorMasses};
use crate::random::Stream;

/// Weighted samples of a position, with one column for each coordinate. Every column has the same length.
///
/// ```
/// use posse_common::{geometry::Point, particles::Particles};
///
/// let belief = Particles::at([1.5, 2.5, 3.5, 9.5].map(|x| Point::new(x, 0.5)));
/// assert_eq!(belief.mass_where(|point| point.x < 5.0), 0.75);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    xs: Vec<f32>,
    ys: Vec<f32>,
    weights: Vec<f32>,
    /// The motion model's own columns, such as a heading.
    extra: Vec<Vec<f32>>,
    /// Where each particle was at earlier ticks, latest first, so that a late measurement can be scored at its own time.
    /// An entry is a [`PackedPoint`], with x in its low half.
    pub(crate) history: VecDeque<Vec<i32>>,
}

/// The columns of [`Particles`] that a motion model may change. Their lengths must stay as they are.
#[derive(Debug)]
#[non_exhaustive]
pub struct Columns<'a> {
    /// The x coordinates, in cells.
    pub xs: &'a mut [f32],
    /// The y coordinates, in cells.
    pub ys: &'a mut [f32],
    /// The motion model's own columns.
    pub extra: &'a mut [Vec<f32>],
}

impl Particles {
    /// The value of an extra column for a particle that has not been given one.
    pub const UNSET: f32 = f32::MIN;

    /// Equally weighted particles at `points`.
    pub fn at(points: impl IntoIterator<Item = Point>) -> Self {
        let mut particles: Self = points.into_iter().map(|point| (point, 1.0)).collect();
        particles.normalise();
        particles
    }

    /// Particles from stored columns, which [`is_valid_on`](Self::is_valid_on) must then check.
    #[doc(hidden)]
    pub fn from_columns(
        [xs, ys, weights]: [Vec<f32>; 3],
        extra: Vec<Vec<f32>>,
        history: Vec<Vec<i32>>,
    ) -> Self {
        Self { xs, ys, weights, extra, history: history.into() }
    }

    /// Whether the columns have one length, the weights sum to 1 and every particle is on the floor of `grid`.
    pub fn is_valid_on(&self, grid: &Grid) -> bool {
        self.defect(grid).is_none()
    }

    /// Why the particles are not [valid](Self::is_valid_on), in words.
    pub fn defect(&self, grid: &Grid) -> Option<String> {
        if let Some(weight) = self.weights.iter().find(|weight| !weight.is_finite() || **weight < 0.0) {
            return Some(format!("a particle has the weight {weight}"));
        }
        if (self.total() - 1.0).abs() >= 1e-3 {
            return Some(format!("the weights sum to {}, and not to 1", self.total()));
        }
        self.column_defect(grid)
    }

    /// As [`defect`](Self::defect), whatever the values of the weights.
    pub(crate) fn column_defect(&self, grid: &Grid) -> Option<String> {
        let columns = [&self.ys, &self.weights].into_iter().chain(&self.extra);
        if columns.map(Vec::len).chain(self.history.iter().map(Vec::len)).any(|length| length != self.len()) {
            return Some("the columns of the particles differ in length".to_owned());
        }
        if let Some(value) = self.extra.iter().flatten().find(|value| !value.is_finite()) {
            return Some(format!("an extra column has the value {value}"));
        }
        let is_on_floor =
            |point: Point| point.x.is_finite() && point.y.is_finite() && grid.is_walkable(point.cell());
        let (point, _) = self.iter().find(|&(point, _)| !is_on_floor(point))?;
        Some(format!("a particle is at {point}, which is not walkable"))
    }

    /// `count` equally weighted particles spread evenly over `cells`, which must not be empty.
    pub fn uniform_over(cells: &[Cell], count: usize, stream: &mut Stream) -> Self {
        Self::at((0..count).map(|slot| {
            let share = (slot as f64 + f64::from(stream.uniform())) / count as f64;
            point_in(cells[((share * cells.len() as f64) as usize).min(cells.len() - 1)], stream)
        }))
    }

    /// The number of particles.
    pub fn len(&self) -> usize {
        self.xs.len()
    }

    /// Whether there are no particles.
    pub fn is_empty(&self) -> bool {
        self.xs.is_empty()
    }

    /// The x column.
    pub fn xs(&self) -> &[f32] {
        &self.xs
    }

    /// The y column.
    pub fn ys(&self) -> &[f32] {
        &self.ys
    }

    /// The weight column.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The motion model's own columns.
    pub fn extra_columns(&self) -> &[Vec<f32>] {
        &self.extra
    }

    /// The packed positions at earlier ticks, latest first.
    #[doc(hidden)]
    pub fn history(&self) -> impl Iterator<Item = &[i32]> {
        self.history.iter().map(Vec::as_slice)
    }

    /// The positions and at least `extra_count` extra columns. A column that is new is filled with [`Self::UNSET`].
    pub fn columns_mut(&mut self, extra_count: usize) -> Columns<'_> {
        self.add_extra_columns(extra_count);
        Columns { xs: &mut self.xs, ys: &mut self.ys, extra: &mut self.extra }
    }

    /// The positions, rounded down to eighths of a cell as they are radioed.
    pub fn packed(&self) -> Vec<PackedPoint> {
        self.iter().map(|(point, _)| point.into()).collect()
    }

    /// The position of one particle.
    #[inline]
    pub fn point(&self, index: usize) -> Point {
        Point::new(self.xs[index], self.ys[index])
    }

    /// Each position with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (Point, f32)> + Clone {
        self.xs.iter().zip(&self.ys).zip(&self.weights).map(|((&x, &y), &weight)| (Point::new(x, y), weight))
    }

    /// The total weight of the particles that `inside` accepts.
    pub fn mass_where(&self, inside: impl Fn(Point) -> bool) -> f32 {
        self.iter().filter(|&(point, _)| inside(point)).map(|(_, weight)| f64::from(weight)).sum::<f64>()
            as f32
    }

    /// The total weight in each sector of `grid`.
    pub fn mass_by_sector(&self, grid: &Grid) -> SectorMasses {
        grid.mass_by_sector(&self.xs, &self.ys, &self.weights)
    }

    /// Adds the particles of `other`, with their weights multiplied by `share`. This forms a mixture.
    pub fn append_scaled(&mut self, other: &Particles, share: f32) {
        if other.is_empty() {
            return;
        }
        let depth =
            if self.is_empty() { other.history.len() } else { self.history.len().min(other.history.len()) };
        self.history.resize_with(depth, Vec::new);
        for (own, theirs) in self.history.iter_mut().zip(&other.history) {
            own.extend(theirs);
        }
        self.add_extra_columns(other.extra.len());
        for (index, column) in self.extra.iter_mut().enumerate() {
            column.extend(other.extra.get(index).into_iter().flatten());
            column.resize(self.xs.len() + other.len(), Self::UNSET);
        }
        self.xs.extend(&other.xs);
        self.ys.extend(&other.ys);
        self.weights.extend(other.weights.iter().map(|weight| weight * share));
    }

    fn add_extra_columns(&mut self, count: usize) {
        while self.extra.len() < count {
            self.extra.push(vec![Self::UNSET; self.len()]);
        }
    }
}

impl FromIterator<(Point, f32)> for Particles {
    fn from_iter<I: IntoIterator<Item = (Point, f32)>>(weighted: I) -> Self {
        let (xs, ys, weights) =
            weighted.into_iter().map(|(point, weight)| (point.x, point.y, weight)).collect();
        Self { xs, ys, weights, ..Self::default() }
    }
}

/// A random point of `cell`, far enough from the edge that rounding cannot move it to the next cell.
pub fn point_in(cell: Cell, stream: &mut Stream) -> Point {
    let mut along = |index: i32| index as f32 + 0.001 + 0.998 * stream.uniform();
    Point::new(along(cell.x), along(cell.y))
}
