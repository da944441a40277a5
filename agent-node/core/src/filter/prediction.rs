//! The prediction step: moving particles through time with a motion model.

use std::sync::Arc;

use posse_common::grid::Grid;
use posse_common::motion::MotionModel;
use posse_common::particles::Particles;
use posse_common::random::SimdRng;

/// The most particle moves in one call, so that a long absence cannot stall a guard.
const MOVE_BUDGET: u64 = 4_000_000;

/// A motion model with its random number generator.
#[derive(Debug)]
pub(crate) struct Predictor {
    pub(crate) model: Arc<dyn MotionModel>,
    pub(crate) rng: SimdRng,
    /// The ticks of each particle's history that are kept.
    pub(crate) history_depth: usize,
    /// This many ticks are always played in full, whatever the budget.
    pub(crate) max_message_age: u64,
}

impl Predictor {
    pub(super) fn predict(&mut self, grid: &Grid, particles: &mut Particles, ticks: u64) {
        let affordable = (MOVE_BUDGET / particles.len().max(1) as u64).max(self.max_message_age);
        for _ in 0..ticks.min(affordable) {
            particles.record_history(self.history_depth);
            self.model.step(grid, particles, &mut self.rng);
        }
    }

    /// Gives new particles a history, so that out-of-sequence measurements can score them too.
    pub(super) fn backfill_history(&mut self, grid: &Grid, particles: &mut Particles) {
        self.model.backfill_history(grid, particles, self.history_depth, &mut self.rng);
    }
}
