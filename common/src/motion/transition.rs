//! Motion as a Markov chain over the walkable cells, for the exact filter.

use std::fmt::Debug;

use crate::geometry::Cell;
use crate::grid::Grid;

/// The largest share of a state's probability that passes to one neighbour in one round of diffusion.
/// One round with this flow is exactly the `step` model.
pub(super) const MAX_FLOW: f32 = 0.2;

/// One tick of a motion model, applied to a probability for every state.
pub trait TransitionKernel: Debug + Send + Sync {
    /// The states that each cell has, such as one for each of several headings.
    fn states_per_cell(&self) -> usize {
        1
    }

    /// Advances `probabilities` by one tick. They go cell by cell in the order of `grid.sectors().walkable()`, and
    /// state by state within a cell.
    fn apply(&self, probabilities: &mut Vec<f64>);
}

/// The transition kernel of a random walk: discrete diffusion between the four neighbours of each cell.
#[derive(Debug)]
pub struct Diffusion {
    variance: f32,
    /// For each cell, the indices of the four beside it, with its own index in place of a wall.
    neighbours: Vec<[u32; 4]>,
}

impl Diffusion {
    /// Creates a diffusion that adds `variance`, in cells², along each axis in a tick.
    pub fn new(grid: &Grid, variance: f32) -> Self {
        let index_of = walkable_indices(grid);
        let neighbours_of = |&cell: &Cell| {
            cell.sides().map(|side| index_of(if grid.is_walkable(side) { side } else { cell }))
        };
        Self { variance, neighbours: grid.sectors().walkable().iter().map(neighbours_of).collect() }
    }
}

impl TransitionKernel for Diffusion {
    fn apply(&self, probabilities: &mut Vec<f64>) {
        let (rounds, flow) = diffusion_rounds(self.variance);
        for _ in 0..rounds {
            let next = |(&own, neighbours): (&f64, &[u32; 4])| {
                own + flow * neighbours.iter().map(|&other| probabilities[other as usize] - own).sum::<f64>()
            };
            *probabilities = probabilities.iter().zip(&self.neighbours).map(next).collect();
        }
    }
}

/// A function from a walkable cell to its index in `grid.sectors().walkable()`.
pub(super) fn walkable_indices(grid: &Grid) -> impl Fn(Cell) -> u32 {
    let mut indices = vec![0; grid.bounds().area()];
    for (&cell, index) in grid.sectors().walkable().iter().zip(0..) {
        indices[grid.index(cell).unwrap_or(0)] = index;
    }
    move |cell| grid.index(cell).map_or(0, |place| indices[place])
}

/// The rounds of diffusion that add `variance` along each axis, and the flow in each, which is within [`MAX_FLOW`].
pub(super) fn diffusion_rounds(variance: f32) -> (usize, f64) {
    let rounds = (variance / (2.0 * MAX_FLOW) - 1e-4).ceil();
    (rounds as usize, f64::from(variance / rounds / 2.0))
}
