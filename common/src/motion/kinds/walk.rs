//! A Gaussian random walk.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grid::{BATCH, Grid};
use crate::limits::MAX_SPEED;
use crate::motion::{Diffusion, MotionModel, MotionRegistry, TransitionKernel, move_by};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::spec::parse_params;
use crate::units::Dimension;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Walk {
    /// The standard deviation of one tick's move along each axis, in cells.
    #[schemars(range(min = 0, max = MAX_SPEED), extend("dimension" = Dimension::StepLength))]
    sigma: f32,
}

impl Default for Walk {
    fn default() -> Self {
        Self { sigma: 0.6 }
    }
}

pub(super) fn register(registry: &mut MotionRegistry) {
    registry
        .register("walk", |params| Ok(Box::new(parse_params::<Walk>(params)?)))
        .describe::<Walk>("A Gaussian random walk");
}

impl MotionModel for Walk {
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let Columns { xs, ys, .. } = particles.columns_mut(0);
        let mut offsets = [[0.0; BATCH]; 2];
        for (xs, ys) in xs.chunks_mut(BATCH).zip(ys.chunks_mut(BATCH)) {
            let [dxs, dys] = offsets.each_mut().map(|column| &mut column[..xs.len()]);
            rng.fill_normal(dxs, dys);
            move_by(grid, (xs, ys), (dxs, dys), self.sigma);
        }
    }

    fn pace(&self) -> f32 {
        self.sigma
    }

    /// After t ticks the mean squared distance is 2σ²t.
    fn ticks_to_stray(&self, distance: f32) -> f32 {
        distance * distance / (2.0 * self.sigma * self.sigma)
    }

    fn transition_kernel(&self, grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        Some(Box::new(Diffusion::new(grid, self.sigma * self.sigma)))
    }
}
