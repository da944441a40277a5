//! The exact filter: a histogram (grid) Bayes filter with a probability for every walkable cell, and no sampling.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::motion::{MotionModel, TransitionKernel};
use posse_common::prior::Prior;
use posse_common::sensor::{Sensor, Vantage};

/// Bayes' rule on the grid. It is the reference against which beliefs are scored.
///
/// It is exact for the `step` model. A `walk` becomes a diffusion of the same variance, and a `runner` is followed on
/// a lattice of cells and headings.
#[derive(Clone, Debug)]
pub struct ExactFilter {
    motion: Arc<dyn MotionModel>,
    kernel: Arc<dyn TransitionKernel>,
    grid_revision: u64,
    cells: Vec<Cell>,
    /// The coordinates of the cells' centres.
    xs: Vec<f32>,
    ys: Vec<f32>,
    is_in_play: Vec<bool>,
    /// Cell by cell, and within a cell state by state.
    probabilities: Vec<f64>,
}

impl ExactFilter {
    /// Creates a uniform prior over the play area. Returns `None` if `motion` has no transition kernel.
    pub fn new(grid: &Grid, motion: Arc<dyn MotionModel>) -> Option<Self> {
        let kernel = motion.step_kernel(grid)?;
        let cells = grid.sectors().walkable().to_vec();
        let (xs, ys) = cells.iter().map(|cell| (cell.centre().x, cell.centre().y)).unzip();
        let per_cell = kernel.states_per_cell();
        let is_in_play: Vec<bool> = cells.iter().map(|&cell| grid.is_in_play(cell)).collect();
        let prior = 1.0 / (grid.play_cells().len() * per_cell) as f64;
        let states = 0..cells.len() * per_cell;
        let probabilities = states.map(|state| f64::from(is_in_play[state / per_cell]) * prior).collect();
        Some(Self {
            motion,
            kernel: kernel.into(),
            grid_revision: grid.layout_revision(),
            cells,
            xs,
            ys,
            is_in_play,
            probabilities,
        })
    }

    /// Replaces the belief by `prior`, unless that is uniform.
    pub fn with_prior(mut self, grid: &Grid, prior: &Prior) -> Self {
        if let Some(probabilities) = prior.probabilities(grid) {
            let by_cell: BTreeMap<&Cell, f32> = grid.play_cells().iter().zip(probabilities).collect();
            let masses = self.cells.iter().map(|cell| by_cell.get(cell).copied().map_or(0.0, f64::from));
            let per_cell = self.kernel.states_per_cell();
            self.set_normalized(masses.flat_map(|mass| std::iter::repeat_n(mass, per_cell)).collect());
        }
        self
    }

    /// Carries the belief over to `grid`, if the map has changed. Probability that is now inside a wall is dropped.
    pub fn follow_map(&mut self, grid: &Grid) {
        if self.grid_revision == grid.layout_revision() {
            return;
        }
        let mut next =
            Self::new(grid, self.motion.clone()).expect("a model with a kernel has one for every map");
        let per_cell = self.kernel.states_per_cell();
        let known: BTreeMap<&Cell, &[f64]> =
            self.cells.iter().zip(self.probabilities.chunks(per_cell)).collect();
        let zeros = vec![0.0; per_cell];
        let kept =
            next.cells.iter().flat_map(|cell| known.get(cell).copied().unwrap_or(&zeros)).copied().collect();
        next.set_normalized(kept);
        *self = next;
    }

    /// Advances the belief by one tick.
    pub fn predict(&mut self) {
        self.kernel.apply(&mut self.probabilities);
    }

    /// Multiplies in the likelihood of one reading. If that rules out every state, the filter restarts from the reading.
    pub fn update(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) {
        let mut likelihoods = vec![0.0; self.cells.len()];
        sensor.score(vantage, reading, &self.xs, &self.ys, &mut likelihoods);
        self.reweigh(&likelihoods);
    }

    /// As an [`update`](Self::update) for each reading, in one pass over the states.
    pub(super) fn update_all<'a>(
        &mut self,
        readings: impl Iterator<Item = (&'a dyn Sensor, Vantage<'a>, &'a [f32])> + Clone,
    ) {
        let mut product: Vec<f64> = self.is_in_play.iter().map(|&is_in_play| is_in_play.into()).collect();
        let mut likelihoods = vec![0.0; self.cells.len()];
        for (sensor, vantage, reading) in readings.clone() {
            sensor.score(vantage, reading, &self.xs, &self.ys, &mut likelihoods);
            product
                .iter_mut()
                .zip(&likelihoods)
                .for_each(|(product, &likelihood)| *product *= f64::from(likelihood));
        }
        if !self.multiply(&product) {
            readings.for_each(|(sensor, vantage, reading)| self.update(sensor, vantage, reading));
        }
    }

    /// Bayes' rule with one likelihood for each cell. Returns false, and changes nothing, if they rule out every state.
    fn multiply(&mut self, likelihoods: &[f64]) -> bool {
        let total: f64 = self.masses().zip(likelihoods).map(|(mass, likelihood)| mass * likelihood).sum();
        if !total.is_normal() {
            return false;
        }
        let scale = 1.0 / total;
        for (states, likelihood) in
            self.probabilities.chunks_mut(self.kernel.states_per_cell()).zip(likelihoods)
        {
            states.iter_mut().for_each(|state| *state = *state * likelihood * scale);
        }
        true
    }

    fn masses(&self) -> impl Iterator<Item = f64> {
        self.probabilities.chunks(self.kernel.states_per_cell()).map(|states| states.iter().sum())
    }

    /// As [`update`](Self::update), with one likelihood for each cell, in the order of [`iter`](Self::iter).
    pub fn reweigh(&mut self, likelihoods: &[f32]) {
        let in_play = likelihoods.iter().zip(&self.is_in_play);
        let likelihoods: Vec<f64> =
            in_play.map(|(&likelihood, &is_in_play)| f64::from(likelihood) * f64::from(is_in_play)).collect();
        if !self.multiply(&likelihoods) {
            let per_cell = self.kernel.states_per_cell();
            self.set_normalized(
                likelihoods.iter().flat_map(|&mass| std::iter::repeat_n(mass, per_cell)).collect(),
            );
        }
    }

    /// The centre of each walkable cell, with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (Point, f32)> {
        self.cells.iter().zip(self.masses()).map(|(cell, mass)| (cell.centre(), mass as f32))
    }

    /// Keeps the present belief if `masses` are all 0.
    fn set_normalized(&mut self, masses: Vec<f64>) {
        let total: f64 = masses.iter().sum();
        if total > 0.0 {
            self.probabilities = masses.into_iter().map(|mass| mass / total).collect();
        }
    }
}
