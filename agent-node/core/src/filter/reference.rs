//! A large particle filter outside any guard. The lab scores beliefs against it when a model has no exact filter.

use std::sync::Arc;

use posse_common::grid::{Grid, Sectors};
use posse_common::ids::Tick;
use posse_common::limits::MAX_PARTICLES;
use posse_common::motion::MotionModel;
use posse_common::particles::Particles;
use posse_common::prior::Prior;
use posse_common::random::{Seed, SimdRng};
use posse_common::sensor::{Sensor, Vantage};
use posse_common::settings::BeliefSettings;

use super::particle_filter::ParticleFilter;
use super::prediction::Predictor;

/// Ten times a guard's default.
const MIN_PARTICLES: usize = 20_000;
/// Beliefs are compared block by block. With this many particles for each, sampling puts an even belief 0.05 from the exact one.
const PARTICLES_PER_BLOCK: usize = 64;

/// A filter that is given every guard's readings.
#[derive(Debug)]
#[doc(hidden)]
pub struct ReferenceFilter {
    filter: ParticleFilter,
    settings: BeliefSettings,
    grid_revision: u64,
}

impl ReferenceFilter {
    /// Creates a filter that starts from `prior`.
    pub fn new(grid: &Grid, prior: &Prior, model: Arc<dyn MotionModel>, seed: Seed) -> Self {
        let rng = SimdRng::new(seed.stream("motion"));
        let predictor = Predictor { model, rng, history_depth: 0, max_message_age: 1 };
        let blocks = grid.sectors().walkable().len() / Sectors::side_at(grid.scale()).pow(2) as usize;
        let count = (blocks * PARTICLES_PER_BLOCK).clamp(MIN_PARTICLES, MAX_PARTICLES);
        let filter = ParticleFilter::new(grid, prior, count, predictor, Tick(1), seed.stream("resample"));
        Self { filter, settings: BeliefSettings::default(), grid_revision: grid.layout_revision() }
    }

    /// Advances the belief by one tick, on the map as it is now.
    pub fn predict(&mut self, grid: &Grid) {
        if self.grid_revision != grid.layout_revision() {
            self.grid_revision = grid.layout_revision();
            self.filter.project_onto(grid);
        }
        self.filter.resample(grid, &self.settings, self.filter.max_particles());
        self.filter.predict(grid, self.filter.tick() + 1);
    }

    /// Multiplies in the likelihood of one reading.
    pub fn update(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) {
        self.filter.update(sensor, vantage, reading);
    }

    /// The belief.
    pub fn particles(&self) -> &Particles {
        self.filter.particles()
    }
}
