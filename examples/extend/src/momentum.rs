//! A motion model: each particle keeps a velocity, which drifts as a first-order autoregressive process.

use posse_agent_core::common::motion::{MotionModel, move_by};
use posse_agent_core::common::particles::Particles;
use posse_agent_core::common::random::SimdRng;
use posse_agent_core::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The velocity along x and along y, in units of `sigma`.
const COLUMNS: usize = 2;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Momentum {
    /// The standard deviation of the velocity along each axis, in cells a tick.
    #[schemars(range(min = 0, max = 10))]
    sigma: f32,
    /// The correlation between the velocities of two consecutive ticks.
    #[schemars(range(min = 0, max = 1))]
    persistence: f32,
}

impl Default for Momentum {
    fn default() -> Self {
        Self { sigma: 0.3, persistence: 0.9 }
    }
}

pub(crate) fn register(registries: &mut Registries) {
    registries
        .motion_models
        .register("momentum", |params| Ok(Box::new(parse_params::<Momentum>(params)?)))
        .describe::<Momentum>("Keeps a velocity that drifts");
}

/// One standard normal draw for each particle and column.
fn noise(count: usize, rng: &mut SimdRng) -> [Vec<f32>; COLUMNS] {
    let mut along_x = vec![0.0; count];
    let mut along_y = vec![0.0; count];
    rng.fill_normal(&mut along_x, &mut along_y);
    [along_x, along_y]
}

impl MotionModel for Momentum {
    fn initialize(&self, particles: &mut Particles, rng: &mut SimdRng) {
        let columns = particles.columns_mut(COLUMNS);
        if !columns.extra[0].contains(&Particles::UNSET) {
            return;
        }
        for (velocities, draws) in columns.extra.iter_mut().zip(noise(columns.xs.len(), rng)) {
            for (velocity, draw) in velocities.iter_mut().zip(draws) {
                if *velocity == Particles::UNSET {
                    *velocity = draw;
                }
            }
        }
    }

    /// v′ = ρv + √(1 − ρ²)ε, which keeps the variance of v at 1.
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let columns = particles.columns_mut(COLUMNS);
        let innovation = (1.0 - self.persistence * self.persistence).sqrt();
        for (velocities, draws) in columns.extra.iter_mut().zip(noise(columns.xs.len(), rng)) {
            for (velocity, draw) in velocities.iter_mut().zip(draws) {
                *velocity = self.persistence * *velocity + innovation * draw;
            }
        }
        move_by(grid, (columns.xs, columns.ys), (&columns.extra[0], &columns.extra[1]), self.sigma);
    }

    fn reverse(&self, particles: &mut Particles) {
        for velocity in particles.columns_mut(COLUMNS).extra.iter_mut().flatten() {
            *velocity = -*velocity;
        }
    }

    fn pace(&self) -> f32 {
        self.sigma * std::f32::consts::SQRT_2
    }
}
