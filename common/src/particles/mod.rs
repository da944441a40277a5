//! Weighted samples of a target's position, stored as columns.

mod positions;
mod resample;
mod weights;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub use self::resample::{Workspace, systematic_indices};
use crate::geometry::{Cell, PackedPoint, Point};
use crate::grid::Grid;
use crate::random::Stream;

/// In the heading column, a particle that has yet to be given one.
pub(crate) const NO_HEADING: f32 = -1.0;

/// A cloud of particles. The columns always have one length, unless they are empty.
///
/// ```
/// use posse_common::{geometry::Point, particles::Particles};
///
/// let belief = Particles::at([1.5, 2.5, 3.5, 9.5].map(|x| Point::new(x, 0.5)));
/// assert_eq!(belief.mass_where(|point| point.x < 5.0), 0.75);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Particles {
    pub(crate) xs: Vec<f32>,
    pub(crate) ys: Vec<f32>,
    weights: Vec<f32>,
    /// Degrees. Empty unless the motion model needs them.
    pub(crate) headings: Vec<f32>,
    /// Where each was at earlier ticks, latest first, so that late news can be set against the right moment.
    /// An entry is a [`PackedPoint`], with x in its low half.
    pub(crate) past: VecDeque<Vec<i32>>,
}

impl Particles {
    /// Equally weighted particles at `points`.
    pub fn at(points: impl IntoIterator<Item = Point>) -> Self {
        let mut particles: Self = points.into_iter().map(|point| (point, 1.0)).collect();
        particles.normalise();
        particles
    }

    /// Whether this is a distribution over the floor of `grid`, which a cloud that was deserialised may not be.
    #[doc(hidden)]
    pub fn is_sound_on(&self, grid: &Grid) -> bool {
        let mut lengths =
            [self.ys.len(), self.weights.len()].into_iter().chain(self.past.iter().map(Vec::len));
        lengths.all(|length| length == self.len())
            && [0, self.len()].contains(&self.headings.len())
            && self.headings.iter().all(|heading| heading.is_finite())
            && self.iter().all(|(point, weight)| weight >= 0.0 && grid.is_walkable(point.cell()))
            && (self.weights.iter().copied().map(f64::from).sum::<f64>() - 1.0).abs() < 1e-3
    }

    /// `count` equally weighted particles spread evenly over `cells`, which must not be empty.
    #[doc(hidden)]
    pub fn spread_over(cells: &[Cell], count: usize, stream: &mut Stream) -> Self {
        Self::at((0..count).map(|slot| {
            let share = (slot as f64 + f64::from(stream.uniform())) / count as f64;
            point_in(cells[((share * cells.len() as f64) as usize).min(cells.len() - 1)], stream)
        }))
    }

    /// The number of particles.
    pub fn len(&self) -> usize {
        self.xs.len()
    }

    /// Whether there are none.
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

    /// The positions, as they are radioed.
    #[doc(hidden)]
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
    pub fn mass_by_sector(&self, grid: &Grid) -> Vec<f32> {
        grid.mass_by_sector(&self.xs, &self.ys, &self.weights)
    }

    /// Adds the particles of `other`, with their weights multiplied by `share`.
    #[doc(hidden)]
    pub fn absorb(&mut self, other: &Particles, share: f32) {
        if other.is_empty() {
            return;
        }
        self.past.resize_with(
            if self.is_empty() { other.past.len() } else { self.past.len().min(other.past.len()) },
            Vec::new,
        );
        self.past.iter_mut().zip(&other.past).for_each(|(mine, theirs)| mine.extend(theirs));
        if !self.headings.is_empty() || !other.headings.is_empty() {
            self.headings.resize(self.len(), NO_HEADING);
            self.headings.extend(&other.headings);
            self.headings.resize(self.len() + other.len(), NO_HEADING);
        }
        self.xs.extend(&other.xs);
        self.ys.extend(&other.ys);
        self.weights.extend(other.weights.iter().map(|weight| weight * share));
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
#[doc(hidden)]
pub fn point_in(cell: Cell, stream: &mut Stream) -> Point {
    let mut along = |index: i32| index as f32 + 0.001 + 0.998 * stream.uniform();
    Point::new(along(cell.x), along(cell.y))
}
