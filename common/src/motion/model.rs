//! The [`MotionModel`] trait.

use std::fmt::Debug;

use super::hiding::{HidingKernel, NearLockers};
use super::transition::TransitionKernel;
use crate::geometry::Point;
use crate::grid::{BATCH, Grid};
use crate::particles::Particles;
use crate::random::SimdRng;
use crate::registry::Registry;

/// Motion model builders by kind.
pub type MotionRegistry = Registry<dyn MotionModel>;

/// Samples where a target is one tick later: the particle filter's p(x′ | x).
///
/// A model may keep more state for each particle, such as a heading or a goal, in the extra columns of
/// [`Particles::columns_mut`]. Those columns follow their particles through resampling and snapshots.
pub trait MotionModel: Debug + Send + Sync {
    /// Moves every particle one tick on. Each must end on walkable ground, which [`move_by`] ensures.
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng);

    /// The speed that a target could sustain, in cells per tick.
    fn pace(&self) -> f32;

    /// The ticks that a target typically takes to get `distance` cells from where it was. It may be infinite.
    fn ticks_to_stray(&self, distance: f32) -> f32 {
        distance / self.pace()
    }

    /// Gives a value to each extra column that is [`Particles::UNSET`], as it is for a new particle.
    /// It is called before each [`advance`](Self::advance).
    fn initialize(&self, _particles: &mut Particles, _rng: &mut SimdRng) {}

    /// Changes the extra columns so that [`advance`](Self::advance) runs backwards in time, as by turning a heading round.
    fn reverse(&self, _particles: &mut Particles) {}

    /// The same motion as transition probabilities between cells. Without it there is no exact filter,
    /// and `belief_error` is measured against a large particle filter instead.
    fn transition_kernel(&self, _grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        None
    }

    /// Whether that kernel has many states for each cell, so that an exact filter on a large map would be slow.
    fn has_large_kernel(&self) -> bool {
        false
    }

    /// Where the target is heading, if the particles within `radius` cells of `place` agree on that.
    /// The `pursue` layer uses it to head the target off.
    fn forecast(&self, _grid: &Grid, _particles: &Particles, _place: Point, _radius: f32) -> Option<Course> {
        None
    }
}

/// The route that a target is expected to take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Course {
    /// Points about a cell apart, from the target's present position to its goal.
    pub points: Vec<Point>,
    /// The target's expected speed, in cells per tick.
    pub speed: f32,
}

impl Course {
    /// Creates a course.
    pub fn new(points: Vec<Point>, speed: f32) -> Self {
        Self { points, speed }
    }
}

impl dyn MotionModel {
    /// Initialises any new particles, and moves all of them one tick on. Some hide in the map's lockers.
    pub fn step(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        self.initialize(particles, rng);
        if !grid.has_lockers() {
            return self.advance(grid, particles, rng);
        }
        let mut near_lockers = NearLockers::default();
        near_lockers.find(grid, particles);
        self.advance(grid, particles, rng);
        near_lockers.apply(grid, particles, rng);
    }

    /// The same as `step`, as transition probabilities, if the model has a kernel.
    pub fn step_kernel(&self, grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        let kernel = self.transition_kernel(grid)?;
        Some(if grid.has_lockers() { Box::new(HidingKernel::new(grid, kernel)) } else { kernel })
    }

    /// Gives new particles a history of `depth` ticks, by running the model backwards from where they are.
    pub fn backfill_history(&self, grid: &Grid, particles: &mut Particles, depth: usize, rng: &mut SimdRng) {
        self.initialize(particles, rng);
        let mut earlier = particles.clone();
        self.reverse(&mut earlier);
        particles.history.clear();
        for _ in 0..depth {
            self.step(grid, &mut earlier, rng);
            particles.history.push_back(earlier.packed_positions(Vec::new()));
        }
    }
}

/// Moves each position by `scale` times its offset, unless a wall is in the way. All four slices have one length.
///
/// A blocked move is not shortened or reflected, because rejecting it keeps a uniform belief uniform.
pub fn move_by(grid: &Grid, (xs, ys): (&mut [f32], &mut [f32]), (dxs, dys): (&[f32], &[f32]), scale: f32) {
    let positions = xs.chunks_mut(BATCH).zip(ys.chunks_mut(BATCH));
    let offsets = dxs.chunks(BATCH).zip(dys.chunks(BATCH));
    for (positions, offsets) in positions.zip(offsets) {
        grid.move_all(positions, offsets, scale);
    }
}
