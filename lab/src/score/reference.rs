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

use super::exact_filter::ExactFilter;

#[derive(Debug)]
pub(super) enum Reference {
    Exact(ExactFilter),
    /// For a motion model that has no transition kernel.
    Sampled(Box<ReferenceFilter>),
}

impl Reference {
    pub(super) fn new(grid: &Grid, prior: &Prior, motion: Arc<dyn MotionModel>, seed: Seed) -> Self {
        match ExactFilter::new(grid, motion.clone()) {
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

    pub(super) fn update(
        &mut self,
        grid: &Grid,
        RemoteMeasurement { sensor, pose, reading }: &RemoteMeasurement<'_>,
    ) {
        let vantage = Vantage::new(grid, *pose);
        match self {
            Self::Exact(filter) => filter.update(*sensor, vantage, &reading.values),
            Self::Sampled(filter) => filter.update(*sensor, vantage, &reading.values),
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
