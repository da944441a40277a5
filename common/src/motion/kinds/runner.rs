//! A correlated random walk. The target keeps its heading, and turns no more than it must at a wall, so that it
//! follows corridors. Each particle's heading, in degrees, is its one extra column.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, Point, Pose, normal_angle};
use crate::grid::{BATCH, BatchMask, Grid};
use crate::limits::MAX_SPEED;
use crate::motion::transition::{diffusion_rounds, walkable_indices};
use crate::motion::wall_following::{move_ahead, move_and_turn, straight_ahead};
use crate::motion::{MotionModel, MotionRegistry, TransitionKernel};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::simd::{Floats, Simd, dispatch, update_columns};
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
        let [mut turns, mut sides, mut dxs, mut dys] = [[0.0; BATCH]; 4];
        let batches = xs.chunks_mut(BATCH).zip(ys.chunks_mut(BATCH)).zip(extra[0].chunks_mut(BATCH));
        for ((xs, ys), headings) in batches {
            let count = xs.len();
            rng.fill_normal(&mut turns[..count], &mut sides[..count]);
            dispatch!(turn_and_aim(self, &turns, [&mut *headings, &mut dxs, &mut dys]));
            let gait = |slot: usize| (self.speed, sides[slot] > 0.0);
            move_and_turn(grid, [xs, ys, headings], (&dxs, &dys), BatchMask::ALL, gait);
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

    fn has_large_kernel(&self) -> bool {
        true
    }

    fn transition_kernel(&self, grid: &Grid) -> Option<Box<dyn TransitionKernel>> {
        let index_of = walkable_indices(grid);
        let degrees = 360.0 / HEADINGS as f32;
        let successor = |cell: Cell, heading: usize, start: usize| {
            let (dx, dy) = STARTS[start];
            let position = Point::new(cell.x as f32 + dx / 16.0, cell.y as f32 + dy / 16.0);
            let from = Pose { position, heading: heading as f32 * degrees };
            let ((across, down), heading) = move_ahead(grid, from, self.speed, start.is_multiple_of(2));
            index_of(Point::new(position.x + across, position.y + down).cell()) * HEADINGS as u32
                + (heading / degrees).round() as u32 % HEADINGS as u32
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

/// Turns each heading by its draw, and writes the offset of a move straight ahead.
#[inline(always)]
fn turn_and_aim<S: Simd>(simd: S, runner: &Runner, draws: &[f32], columns: [&mut [f32]; 3]) {
    update_columns!(simd, [draws], columns, |[draw], [heading, dx, dy]| {
        [*dx, *dy, *heading] =
            straight_ahead(*heading + draw * runner.turn, Floats::splat(simd, runner.speed));
    });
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
        let (rounds, flow) = diffusion_rounds(self.heading_variance);
        let mut next = vec![0.0; probabilities.len()];
        for (&cell, successors) in
            probabilities.as_chunks::<HEADINGS>().0.iter().zip(self.successors.chunks(HEADINGS))
        {
            let turned = (0..rounds).fold(cell, |shares, _| turn_once(shares, flow));
            for (probability, successors) in turned.iter().zip(successors) {
                let share = probability / STARTS.len() as f64;
                for &successor in successors {
                    next[successor as usize] += share;
                }
            }
        }
        *probabilities = next;
    }
}

/// One round of diffusion between adjacent headings.
fn turn_once(shares: [f64; HEADINGS], flow: f64) -> [f64; HEADINGS] {
    let mut ring = [shares[HEADINGS - 1]; HEADINGS + 2];
    ring[1..=HEADINGS].copy_from_slice(&shares);
    ring[HEADINGS + 1] = shares[0];
    std::array::from_fn(|heading| {
        let own = ring[heading + 1];
        own + flow * ((ring[heading + 2] - own) + (ring[heading] - own))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::random::Seed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_batch_runs_as_its_particles_do_one_by_one(count in 1..=BATCH, speed in 0.0..3.0_f32, turn in 0.0..180.0_f32) {
            let grid: Grid = ["............", "..####.##...", "..#.....#.#.", "............"].join("\n").parse().unwrap();
            let (runner, mut stream) = (Runner { speed, turn }, Seed(count as u64).stream("test"));
            let mut particles = Particles::uniform_over(grid.play_cells(), count, &mut stream);
            let mut rng = SimdRng::new(stream.fork());
            runner.initialize(&mut particles, &mut rng);
            for _ in 0..20 {
                let (mut turns, mut sides) = (vec![0.0; count], vec![0.0; count]);
                rng.clone().fill_normal(&mut turns, &mut sides);
                let before = particles.clone();
                runner.advance(&grid, &mut particles, &mut rng);
                for slot in 0..count {
                    let (position, heading) = (before.point(slot), before.extra_columns()[0][slot] + turns[slot] * turn);
                    let ((dx, dy), heading) = move_ahead(&grid, Pose { position, heading }, speed, sides[slot] > 0.0);
                    let expected = (Point::new(position.x + dx, position.y + dy), heading);
                    prop_assert_eq!((particles.point(slot), particles.extra_columns()[0][slot]), expected);
                }
            }
        }
    }
}
