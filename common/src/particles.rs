//! Weighted samples of a target's position, stored as columns.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, PackedPoint, Point};
use crate::grid::Grid;
use crate::random::Stream;

/// In the heading column, a particle that has yet to be given one.
pub(crate) const NO_HEADING: f32 = -1.0;

/// A cloud of particles. The columns always have one length, unless they are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Particles {
    pub(crate) xs: Vec<f32>,
    pub(crate) ys: Vec<f32>,
    weights: Vec<f32>,
    /// Degrees. Empty unless the motion model needs them.
    pub(crate) headings: Vec<f32>,
    /// Where each was at earlier ticks, latest first, so that late news can be set against the right moment.
    pub(crate) past: VecDeque<Vec<PackedPoint>>,
}

impl Particles {
    /// Equally weighted particles at `points`.
    pub fn at(points: impl IntoIterator<Item = Point>) -> Self {
        let mut particles: Self = points.into_iter().map(|point| (point, 1.0)).collect();
        particles.normalise();
        particles
    }

    /// `count` equally weighted particles spread evenly over `cells`, which must not be empty.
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

    /// Where each particle was `ticks` ago, if that is at least 1 and is remembered.
    pub fn past(&self, ticks: u64) -> Option<&[PackedPoint]> {
        self.past.get(usize::try_from(ticks).ok()?.checked_sub(1)?).map(Vec::as_slice)
    }

    /// Notes the present positions before a move, and forgets those more than `depth` ticks old.
    pub fn remember(&mut self, depth: usize) {
        if depth > 0 {
            self.past.push_front(self.packed());
        }
        self.past.truncate(depth);
    }

    /// The positions, as they are radioed.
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
        let mut masses = vec![0.0; grid.sectors().count()];
        for (point, weight) in self.iter() {
            if let Some(sector) = grid.sector_at(point.cell()) {
                masses[sector] += weight;
            }
        }
        masses
    }

    /// Adds the particles of `other`, with their weights multiplied by `share`.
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

    /// Multiplies each weight by its own factor.
    pub fn reweigh(&mut self, factors: &[f32]) {
        self.weights.iter_mut().zip(factors).for_each(|(weight, factor)| *weight *= factor);
    }

    /// The sum of the weights.
    pub fn total(&self) -> f64 {
        sum_by_lanes(&self.weights, |weight| weight)
    }

    /// The sum of each weight times its own value.
    pub fn weighted_sum(&self, values: &[f32]) -> f64 {
        sum_by_lanes(
            &self.weights.iter().zip(values).map(|(weight, value)| weight * value).collect::<Vec<_>>(),
            |part| part,
        )
    }

    /// Scales the weights to a sum of 1, and returns the sum that they had. A sum of 0 changes nothing.
    pub fn normalise(&mut self) -> f64 {
        let total = self.total();
        if total > 0.0 {
            // In f64, since the inverse of a tiny total overflows an f32.
            let scale = 1.0 / total;
            self.weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) * scale) as f32);
        }
        total
    }

    /// How many equally weighted particles the cloud is worth.
    pub fn effective_size(&self) -> f32 {
        let (total, squares) = (self.total(), sum_by_lanes(&self.weights, |weight| weight * weight));
        if squares > 0.0 { (total * total / squares) as f32 } else { 0.0 }
    }

    /// `count` equally weighted particles drawn in proportion to weight, or none if no weight is positive.
    pub fn resampled(&self, count: usize, stream: &mut Stream) -> Particles {
        let indices = systematic_indices(&self.weights, count, stream.uniform());
        fn pick<T: Copy>(column: &[T], indices: &[usize]) -> Vec<T> {
            if column.is_empty() { Vec::new() } else { indices.iter().map(|&index| column[index]).collect() }
        }
        Particles {
            xs: pick(&self.xs, &indices),
            ys: pick(&self.ys, &indices),
            weights: vec![1.0 / count as f32; indices.len()],
            headings: pick(&self.headings, &indices),
            past: self.past.iter().map(|positions| pick(positions, &indices)).collect(),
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

/// Systematic resampling: `count` evenly spaced pointers, shifted by `draw`, into the running sum of
/// `weights`. It never picks a weight of zero, even when rounding carries a pointer past the total.
pub fn systematic_indices(weights: &[f32], count: usize, draw: f32) -> Vec<usize> {
    let Some(last) = weights.iter().rposition(|&weight| weight > 0.0) else { return Vec::new() };
    let spacing = sum_by_lanes(weights, |weight| weight) / count as f64;
    let (mut index, mut running) = (0, f64::from(weights[0]));
    let pick = |slot: usize| {
        let pointer = (slot as f64 + f64::from(draw)) * spacing;
        while running <= pointer && index < last {
            index += 1;
            running += f64::from(weights[index]);
        }
        index
    };
    (0..count).map(pick).collect()
}

/// Eight running sums in a fixed order, which vectorises and gives the same bits everywhere.
fn sum_by_lanes(values: &[f32], term: impl Fn(f64) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, &value)| *lane += term(value.into()));
    }
    lanes.into_iter().chain(rest.iter().map(|&value| term(value.into()))).sum()
}
