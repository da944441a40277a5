//! The prior: where a guard expects a target to be at the start of a round.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, CellBox};
use crate::grid::Grid;
use crate::limits::MAX_PRIOR_REGIONS;
use crate::particles::{Particles, point_in, systematic_indices};
use crate::random::Stream;
use crate::spec::{Invalid, count_within, within};

/// The share of every prior that is spread over the whole play area, in case the rest is wrong.
const UNIFORM_SHARE: f32 = 0.05;

/// A mixture of uniform distributions over boxes of cells. The default has no box, and is uniform over the play area.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prior(Arc<[(CellBox, f32)]>);

impl Prior {
    /// Creates a prior from regions, each with a weight that is in proportion to its probability.
    pub fn new(regions: Vec<(CellBox, f32)>) -> Result<Self, Invalid> {
        count_within("regions", regions.len(), 0..=MAX_PRIOR_REGIONS)?;
        regions.iter().try_for_each(|&(_, weight)| within("weight", weight, 0.0..=1e9))?;
        Ok(Self(regions.into()))
    }

    /// The regions and their weights.
    pub fn regions(&self) -> &[(CellBox, f32)] {
        &self.0
    }

    /// The probability of each of the grid's [play cells](Grid::play_cells). Returns `None` if the prior is uniform, as
    /// it is if no region has both weight and floor.
    pub fn probabilities(&self, grid: &Grid) -> Option<Vec<f32>> {
        let mut masses = Vec::new();
        let mut total = 0.0;
        for &(region, weight) in self.regions() {
            let on_map = region.intersection(grid.bounds()).cells();
            let floor: Vec<Cell> = on_map.filter(|&cell| grid.is_in_play(cell)).collect();
            masses.resize(grid.bounds().area(), 0.0);
            for index in floor.iter().filter_map(|&cell| grid.index(cell)) {
                masses[index] += weight / floor.len() as f32;
            }
            total += if floor.is_empty() { 0.0 } else { weight };
        }
        if total == 0.0 {
            return None;
        }
        let uniform = UNIFORM_SHARE / grid.play_cells().len() as f32;
        let mass = |cell: Cell| grid.index(cell).map_or(0.0, |index| masses[index]);
        Some(
            grid.play_cells()
                .iter()
                .map(|&cell| (1.0 - UNIFORM_SHARE) * mass(cell) / total + uniform)
                .collect(),
        )
    }

    /// Draws `count` equally weighted particles.
    pub fn sample(&self, grid: &Grid, count: usize, stream: &mut Stream) -> Particles {
        let cells = grid.play_cells();
        let Some(probabilities) = self.probabilities(grid) else {
            return Particles::uniform_over(cells, count, stream);
        };
        let indices = systematic_indices(&probabilities, count, stream.uniform());
        Particles::at(indices.into_iter().map(|index| point_in(cells[index], stream)))
    }
}
