//! Checks that a user's motion model keeps the contract of [`MotionModel`]. A run would otherwise go on with beliefs,
//! and the intruder itself, inside walls.

use super::model::{Course, MotionModel};
use super::transition::TransitionKernel;
use crate::geometry::Point;
use crate::grid::Grid;
use crate::particles::Particles;
use crate::random::SimdRng;

#[derive(Debug)]
pub(super) struct CheckedMotion {
    kind: String,
    model: Box<dyn MotionModel>,
}

impl CheckedMotion {
    pub(super) fn wrap(kind: &str, model: Box<dyn MotionModel>) -> Box<dyn MotionModel> {
        Box::new(Self { kind: kind.to_owned(), model })
    }
}

impl MotionModel for CheckedMotion {
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        self.model.advance(grid, particles, rng);
        if let Some(defect) = particles.column_defect(grid) {
            panic!("after a step of the motion model `{}`, {defect}", self.kind);
        }
    }

    fn pace(&self) -> f32 {
        self.model.pace()
    }

    fn ticks_to_stray(&self, distance: f32) -> f32 {
        self.model.ticks_to_stray(distance)
    }

    fn initialize(&self, particles: &mut Particles, rng: &mut SimdRng) {
        self.model.initialize(particles, rng);
    }

    fn reverse(&self, particles: &mut Particles) {
        self.model.reverse(particles);
    }

    fn transition_kernel(&self, grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        self.model.transition_kernel(grid)
    }

    fn has_large_kernel(&self) -> bool {
        self.model.has_large_kernel()
    }

    fn forecast(&self, grid: &Grid, particles: &Particles, place: Point, radius: f32) -> Option<Course> {
        self.model.forecast(grid, particles, place, radius)
    }
}
