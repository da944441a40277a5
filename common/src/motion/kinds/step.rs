//! A lazy random walk on the lattice: to the middle of one of the four neighbouring cells or of the same cell,
//! with equal chances.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::grid::{BATCH, Grid};
use crate::motion::transition::MAX_FLOW;
use crate::motion::{Diffusion, MotionModel, MotionRegistry, TransitionKernel};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::spec::parse_params;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {}

pub(super) fn register(registry: &mut MotionRegistry) {
    registry
        .register("step", |params| Ok(Box::new(parse_params::<Step>(params)?)))
        .describe::<Step>("Steps to a neighbouring cell or stays");
}

impl MotionModel for Step {
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let Columns { xs, ys, .. } = particles.columns_mut(0);
        let mut draws = [0.0; BATCH];
        for (xs, ys) in xs.chunks_mut(BATCH).zip(ys.chunks_mut(BATCH)) {
            let draws = &mut draws[..xs.len()];
            rng.fill_uniform(draws);
            grid.step_all(xs, ys, draws);
        }
    }

    fn pace(&self) -> f32 {
        1.0
    }

    /// Four steps in five move one cell, so after t ticks the mean squared distance is 0.8t.
    fn ticks_to_stray(&self, distance: f32) -> f32 {
        distance * distance / 0.8
    }

    fn transition_kernel(&self, grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        Some(Box::new(Diffusion::new(grid, 2.0 * MAX_FLOW)))
    }
}
