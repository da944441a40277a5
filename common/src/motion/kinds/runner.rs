//! A correlated random walk. The target keeps its heading, and turns no more than it must at a wall, so that it
//! follows corridors. Each particle's heading, in degrees, is its one extra column.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, Point, Pose, normal_angle};
use crate::grid::{BATCH, Grid};
use crate::limits::MAX_SPEED;
use crate::motion::transition::{diffuse, walkable_indices};
use crate::motion::wall_following::move_ahead;
use crate::motion::{MotionModel, MotionRegistry, TransitionKernel};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::spec::parse_params;
use crate::units::Dimension;

/// In the transition kernel, a state is a cell and one of this many headings.
const HEADINGS: usize = 24;
/// The points within a cell, in sixteenths, from which the kernel tries a move. No two share a row or a column.
const STARTS: [(f32, f32); 8] =
    [(1., 7.), (3., 13.), (5., 3.), (7., 9.), (9., 15.), (11., 5.), (13., 11.), (15., 1.)];

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Runner {
    /// The speed, in cells per tick.
    #[schemars(range(min = 0, max = MAX_SPEED), extend("dimension" = Dimension::Speed))]
    speed: f32,
    /// The standard deviation of one tick's change of heading, in degrees.
    #[schemars(range(min = 0, max = 180), extend("dimension" = Dimension::StepAngle))]
    turn: f32,
}

impl Default for Runner {
    fn default() -> Self {
        Self { speed: 0.7, turn: 15.0 }
    }
}

pub(super) fn register(registry: &mut MotionRegistry) {
    registry
        .register("runner", |params| Ok(Box::new(parse_params::<Runner>(params)?)))
        .describe::<Runner>("Keeps its heading, and follows corridors");
}

impl MotionModel for Runner {
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let Columns { xs, ys, extra } = particles.columns_mut(1);
        let headings = &mut extra[0];
        let mut draws = [[0.0; BATCH]; 2];
        for start in (0..xs.len()).step_by(BATCH) {
            let count = BATCH.min(xs.len() - start);
            let [turn_draws, sides] = draws.each_mut().map(|column| &mut column[..count]);
            rng.fill_normal(turn_draws, sides);
            for (index, (turn_draw, side)) in (start..).zip(turn_draws.iter().zip(&*sides)) {
                let heading = normal_angle(headings[index] + self.turn * turn_draw);
                let from = Pose { position: Point::new(xs[index], ys[index]), heading };
                let to = move_ahead(grid, from, self.speed, *side > 0.0);
                xs[index] = to.position.x;
                ys[index] = to.position.y;
                headings[index] = to.heading;
            }
        }
    }

    fn pace(&self) -> f32 {
        self.speed
    }

    fn initialize(&self, particles: &mut Particles, rng: &mut SimdRng) {
        let headings = &mut particles.columns_mut(1).extra[0];
        let mut draws = vec![0.0; headings.iter().filter(|&&heading| heading == Particles::UNSET).count()];
        rng.fill_uniform(&mut draws);
        let unset = headings.iter_mut().filter(|heading| **heading == Particles::UNSET);
        for (heading, draw) in unset.zip(draws) {
            *heading = draw * 360.0;
        }
    }

    fn reverse(&self, particles: &mut Particles) {
        for heading in &mut particles.columns_mut(1).extra[0] {
            *heading = normal_angle(*heading + 180.0);
        }
    }

    fn transition_kernel(&self, grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        let index_of = walkable_indices(grid);
        let degrees = 360.0 / HEADINGS as f32;
        let successor = |cell: Cell, heading: usize, start: usize| {
            let (dx, dy) = STARTS[start];
            let position = Point::new(cell.x as f32 + dx / 16.0, cell.y as f32 + dy / 16.0);
            let from = Pose { position, heading: heading as f32 * degrees };
            let to = move_ahead(grid, from, self.speed, start.is_multiple_of(2));
            index_of(to.position.cell()) * HEADINGS as u32
                + (to.heading / degrees).round() as u32 % HEADINGS as u32
        };
        let mut successors = Vec::new();
        for &cell in grid.sectors().walkable() {
            for heading in 0..HEADINGS {
                successors.push(std::array::from_fn(|start| successor(cell, heading, start)));
            }
        }
        let heading_variance = (self.turn * HEADINGS as f32 / 360.0).powi(2);
        Some(Box::new(HeadingLattice { heading_variance, successors }))
    }
}

/// The runner's transition kernel, on a lattice of cells and headings.
#[derive(Debug)]
struct HeadingLattice {
    /// The variance of one tick's change of heading, in lattice steps².
    heading_variance: f32,
    /// For each state, its successor states, which are equally likely.
    successors: Vec<[u32; STARTS.len()]>,
}

impl TransitionKernel for HeadingLattice {
    fn states_per_cell(&self) -> usize {
        HEADINGS
    }

    fn apply(&self, probabilities: &mut Vec<f64>) {
        let adjacent_headings =
            |state: usize| [1, HEADINGS - 1].map(|by| state - state % HEADINGS + (state + by) % HEADINGS);
        diffuse(probabilities, self.heading_variance, adjacent_headings);
        let mut next = vec![0.0; probabilities.len()];
        for (probability, successors) in probabilities.iter().zip(&self.successors) {
            for &successor in successors {
                next[successor as usize] += probability / STARTS.len() as f64;
            }
        }
        *probabilities = next;
    }
}
