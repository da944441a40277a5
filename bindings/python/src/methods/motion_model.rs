//! A Python class as a [`MotionModel`].

use posse_common::grid::Grid;
use posse_common::motion::{MotionModel, move_by};
use posse_common::particles::Particles;
use posse_common::random::SimdRng;
use pyo3::prelude::*;

use super::adapter::Adapter;
use super::grid_cache::GridCache;
use crate::arrays::{ArrayLike, Points, floats, from_columns};

#[derive(Debug)]
struct PythonMotion {
    adapter: Adapter,
    pace: f32,
    /// The number of extra columns.
    state_size: usize,
    grids: GridCache,
}

pub(super) fn build(adapter: Adapter) -> Box<dyn MotionModel> {
    let (pace, state_size) = adapter.with(|adapter| adapter.call_method0("properties")?.extract());
    Box::new(PythonMotion { adapter, pace, state_size, grids: GridCache::default() })
}

impl PythonMotion {
    /// Gives the particle at each of `indices` one row of `state`.
    fn store(&self, particles: &mut Particles, indices: impl Iterator<Item = usize>, state: &ArrayLike<'_>) {
        let extra = particles.columns_mut(self.state_size).extra;
        for (index, row) in indices.zip(floats(state).chunks(self.state_size.max(1))) {
            for (column, &value) in extra.iter_mut().zip(row) {
                column[index] = value;
            }
        }
    }
}

impl MotionModel for PythonMotion {
    fn pace(&self) -> f32 {
        self.pace
    }

    fn initialize(&self, particles: &mut Particles, rng: &mut SimdRng) {
        let Some(first) = particles.columns_mut(self.state_size).extra[..self.state_size].first() else {
            return;
        };
        let unset: Vec<usize> = (0..first.len()).filter(|&index| first[index] == Particles::UNSET).collect();
        if !unset.is_empty() {
            self.adapter.with(|adapter| {
                let state =
                    adapter.call_method1("initial_state", (unset.len(), draw_seed(rng)))?.extract()?;
                self.store(particles, unset.into_iter(), &state);
                Ok(())
            });
        }
    }

    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let count = particles.len();
        if count == 0 {
            return;
        }
        let (dxs, dys) = self.adapter.with(|adapter| {
            let py = adapter.py();
            let positions = from_columns(py, count, &[particles.xs(), particles.ys()]);
            let state = from_columns(py, count, &particles.extra_columns()[..self.state_size]);
            let arguments = (self.grids.get(py, grid)?, positions, state, draw_seed(rng));
            let (moves, state) = adapter.call_method1("sample", arguments)?.extract()?;
            self.store(particles, 0..count, &state);
            Ok(Points::new(&moves)?.columns())
        });
        let columns = particles.columns_mut(0);
        move_by(grid, (columns.xs, columns.ys), (&dxs, &dys), 1.0);
    }

    fn reverse(&self, particles: &mut Particles) {
        let count = particles.len();
        if count > 0 && self.state_size > 0 {
            self.adapter.with(|adapter| {
                let state = from_columns(adapter.py(), count, &particles.extra_columns()[..self.state_size]);
                let state = adapter.call_method1("reverse", (state,))?.extract()?;
                self.store(particles, 0..count, &state);
                Ok(())
            });
        }
    }
}

/// Each draw has 24 random bits.
fn draw_seed(rng: &mut SimdRng) -> [u32; 3] {
    let mut draws = [0.0; 3];
    rng.fill_uniform(&mut draws);
    draws.map(f32::to_bits)
}
