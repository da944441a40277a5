//! The belief that `belief_error` is measured against: that of a filter which is given every guard's readings.

use std::sync::Arc;

use posse_agent_core::RemoteMeasurement;
use posse_agent_core::filter::ReferenceFilter;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::motion::MotionModel;
use posse_common::prior::Prior;
use posse_common::random::Seed;
use posse_common::sensor::Vantage;

use super::blocks::by_block;
use super::exact_filter::ExactFilter;

/// With several states for each cell, an exact filter on more cells than this would cost many times what a squad does.
const MAX_LATTICE_CELLS: usize = 4096;

#[derive(Debug)]
pub(super) enum Reference {
    Exact(ExactFilter),
    /// For a motion model that has no transition kernel, or too large a one.
    Sampled(Box<ReferenceFilter>),
}

impl Reference {
    pub(super) fn new(grid: &Grid, prior: &Prior, motion: Arc<dyn MotionModel>, seed: Seed) -> Self {
        let is_affordable =
            grid.sectors().walkable().len() <= MAX_LATTICE_CELLS || !motion.has_large_kernel();
        match is_affordable.then(|| ExactFilter::new(grid, motion.clone())).flatten() {
            Some(exact) => Self::Exact(exact.with_prior(grid, prior)),
            None => Self::Sampled(Box::new(ReferenceFilter::new(grid, prior, motion, seed))),
        }
    }

    pub(super) fn predict(&mut self, grid: &Grid) {
        match self {
            Self::Exact(filter) => {
                filter.follow_map(grid);
                filter.predict();
            }
            Self::Sampled(filter) => filter.predict(grid),
        }
    }

    pub(super) fn update<'a>(
        &mut self,
        grid: &'a Grid,
        measurements: impl Iterator<Item = &'a RemoteMeasurement<'a>> + Clone,
    ) {
        let readings = measurements.map(|RemoteMeasurement { sensor, pose, reading }| {
            (*sensor, Vantage::new(grid, *pose), &reading.values[..])
        });
        match self {
            Self::Exact(filter) => filter.update_all(readings),
            Self::Sampled(filter) => {
                readings.for_each(|(sensor, vantage, values)| filter.update(sensor, vantage, values))
            }
        }
    }

    /// The mass in each block of `grid`.
    pub(super) fn by_block(&self, grid: &Grid) -> Vec<f32> {
        match self {
            Self::Exact(filter) => by_block(grid, filter.iter()),
            Self::Sampled(filter) => by_block(grid, filter.particles().iter()),
        }
    }

    /// Positions with their probabilities.
    pub(super) fn iter(&self) -> Box<dyn Iterator<Item = (Point, f32)> + '_> {
        match self {
            Self::Exact(filter) => Box::new(filter.iter()),
            Self::Sampled(filter) => Box::new(filter.particles().iter()),
        }
    }
}
