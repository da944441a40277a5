//! The exact filter: a probability for every cell, with no sampling. It is the yardstick for beliefs.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Grid;
use posse_common::motion::{Motion, runner_stride};
use posse_common::sensor::{Sensor, Vantage};

/// A runner's state is a cell and one of this many headings.
const HEADINGS: usize = 24;
/// The places within a cell from which a runner's stride is tried. No two share a row or a column.
const STARTS: [(f32, f32); 8] =
    [(1., 7.), (3., 13.), (5., 3.), (7., 9.), (9., 15.), (11., 5.), (13., 11.), (15., 1.)];
/// The share that may pass to each neighbour in one round of diffusion, which is that of the `step` model.
const MAX_FLOW: f32 = 0.2;

/// Bayes' rule on the grid, from a uniform prior. It is exact for the `step` model. A walk becomes a
/// diffusion of the same variance, and a runner is followed on a lattice of cells and headings.
#[derive(Clone, Debug)]
pub struct ExactFilter {
    motion: Motion,
    revision: u64,
    cells: Vec<Cell>,
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// For each cell, the four beside it, with itself in place of a wall.
    sides: Vec<[u32; 4]>,
    /// For each state of a runner, the states that it leads to, all equally likely.
    strides: Vec<[u32; STARTS.len()]>,
    /// Cell by cell, and within a cell heading by heading.
    masses: Vec<f64>,
}

impl ExactFilter {
    /// A target that could be anywhere.
    pub fn new(grid: &Grid, motion: Motion) -> Self {
        let cells = grid.sectors().walkable().to_vec();
        let mut places = vec![0; grid.bounds().area()];
        cells.iter().zip(0..).for_each(|(&cell, place)| places[grid.index(cell).unwrap_or(0)] = place);
        let place = |cell: Cell| grid.index(cell).map_or(0, |index| places[index]);
        let sides = cells
            .iter()
            .map(|&cell| cell.sides().map(|side| place(if grid.is_walkable(side) { side } else { cell })))
            .collect();
        let strides = match motion {
            Motion::Runner { speed, .. } => stride_table(grid, &cells, speed, place),
            _ => Vec::new(),
        };
        let (xs, ys) = cells.iter().map(|cell| (cell.centre().x, cell.centre().y)).unzip();
        let states = cells.len().max(strides.len());
        Self {
            motion,
            revision: grid.revision(),
            cells,
            xs,
            ys,
            sides,
            strides,
            masses: vec![1.0 / states as f64; states],
        }
    }

    /// Carries the belief over to `grid`, if that has changed. What is now inside a wall is dropped.
    pub fn follow_map(&mut self, grid: &Grid) {
        if self.revision == grid.revision() {
            return;
        }
        let (mut next, per_cell) = (Self::new(grid, self.motion), self.masses.len() / self.cells.len());
        let (known, nothing) = (
            self.cells.iter().zip(self.masses.chunks(per_cell)).collect::<BTreeMap<_, _>>(),
            vec![0.0; per_cell],
        );
        let kept: Vec<f64> = next
            .cells
            .iter()
            .flat_map(|cell| known.get(cell).copied().unwrap_or(&nothing))
            .copied()
            .collect();
        let total: f64 = kept.iter().sum();
        if total > 0.0 {
            next.masses = kept.into_iter().map(|mass| mass / total).collect();
        }
        *self = next;
    }

    /// Lets one tick pass.
    pub fn predict(&mut self) {
        match self.motion {
            Motion::Runner { turn, .. } => {
                let ring = |state: usize| {
                    [1, HEADINGS - 1].map(|by| state - state % HEADINGS + (state + by) % HEADINGS)
                };
                diffuse(&mut self.masses, (turn * HEADINGS as f32 / 360.0).powi(2), ring);
                self.stride();
            }
            Motion::Walk { sigma } => {
                diffuse(&mut self.masses, sigma * sigma, |cell| self.sides[cell].map(|side| side as usize))
            }
            _ => diffuse(&mut self.masses, 2.0 * MAX_FLOW, |cell| self.sides[cell].map(|side| side as usize)),
        }
    }

    /// Takes in one reading. If that rules out everything that was possible, it starts again from the reading.
    pub fn weigh(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) {
        let (mut scores, per_cell) = (vec![0.0; self.cells.len()], self.masses.len() / self.cells.len());
        sensor.score(vantage, reading, &self.xs, &self.ys, &mut scores);
        let score = |state: usize| f64::from(scores[state / per_cell]);
        let mut posterior: Vec<f64> =
            self.masses.iter().enumerate().map(|(state, mass)| mass * score(state)).collect();
        if !posterior.iter().any(|&mass| mass > 0.0) {
            posterior = (0..self.masses.len()).map(score).collect();
        }
        let total: f64 = posterior.iter().sum();
        if total > 0.0 {
            self.masses = posterior.into_iter().map(|mass| mass / total).collect();
        }
    }

    /// The middle of each walkable cell, with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (Point, f32)> {
        let by_cell = self.masses.chunks(self.masses.len() / self.cells.len());
        self.cells
            .iter()
            .zip(by_cell)
            .map(|(cell, masses)| (cell.centre(), masses.iter().sum::<f64>() as f32))
    }

    fn stride(&mut self) {
        let mut next = vec![0.0; self.masses.len()];
        for (mass, ends) in self.masses.iter().zip(&self.strides) {
            ends.iter().for_each(|&end| next[end as usize] += mass / STARTS.len() as f64);
        }
        self.masses = next;
    }
}

/// Adds `variance` along each axis, in as many rounds as keep every flow small.
fn diffuse<const N: usize>(masses: &mut Vec<f64>, variance: f32, neighbours: impl Fn(usize) -> [usize; N]) {
    let rounds = (variance / (2.0 * MAX_FLOW) - 1e-4).ceil();
    for _ in 0..rounds as usize {
        let flow = f64::from(variance / rounds / 2.0);
        let exchange =
            |state: usize| neighbours(state).iter().map(|&other| masses[other] - masses[state]).sum::<f64>();
        *masses = (0..masses.len()).map(|state| masses[state] + flow * exchange(state)).collect();
    }
}

fn stride_table(
    grid: &Grid,
    cells: &[Cell],
    speed: f32,
    place: impl Fn(Cell) -> u32,
) -> Vec<[u32; STARTS.len()]> {
    let degrees = 360.0 / HEADINGS as f32;
    let ends = |(cell, heading): (&Cell, usize)| {
        std::array::from_fn(|start| {
            let position =
                Point::new(cell.x as f32 + STARTS[start].0 / 16.0, cell.y as f32 + STARTS[start].1 / 16.0);
            let to = runner_stride(
                grid,
                Pose { position, heading: heading as f32 * degrees },
                speed,
                start % 2 == 0,
            );
            place(to.position.cell()) * HEADINGS as u32
                + (to.heading / degrees).round() as u32 % HEADINGS as u32
        })
    };
    cells.iter().flat_map(|cell| (0..HEADINGS).map(move |heading| (cell, heading))).map(ends).collect()
}
