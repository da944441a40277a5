//! Hiding in lockers, which is added to every motion model on a map that has any.
//!
//! A target near a locker slips into it at a steady rate, and leaves it by the front at another. Its own motion never
//! takes it inside.

use smallvec::SmallVec;

use super::transition::{TransitionKernel, walkable_indices};
use crate::geometry::{Cell, Point};
use crate::grid::{BATCH, FixtureId, Grid};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::units::Seconds;

/// The mean time that a target spends near a locker before it hides there.
const TIME_TO_HIDE: Seconds = Seconds(4.0);
/// The mean time for which it then stays inside.
const HIDING_TIME: Seconds = Seconds(12.0);

/// The particles in or near a locker, each with where it was before this tick's move. Usually they fit on the stack.
#[derive(Default)]
pub(super) struct NearLockers(SmallVec<[(u32, u32, Point); 512]>);

impl NearLockers {
    pub(super) fn find(&mut self, grid: &Grid, particles: &Particles) {
        grid.for_each_near_a_locker(particles.xs(), particles.ys(), |index, locker| {
            self.0.push((index as u32, locker as u32, particles.point(index)));
        });
    }

    /// Corrects the moves that the model has made.
    pub(super) fn apply(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let mut draws = [0.0; BATCH];
        let (hide, leave) = (chance(grid, TIME_TO_HIDE), chance(grid, HIDING_TIME));
        let Columns { xs, ys, .. } = particles.columns_mut(0);
        for (rank, &(index, locker, before)) in self.0.iter().enumerate() {
            if rank % BATCH == 0 {
                rng.fill_uniform(&mut draws[..BATCH.min(self.0.len() - rank)]);
            }
            let (index, locker, draw) = (index as usize, locker as FixtureId, draws[rank % BATCH]);
            let after = Point::new(xs[index], ys[index]);
            let cells = grid.fixtures()[locker].cells;
            let end = if cells.contains(before.cell()) {
                (draw < leave).then(|| grid.locker_front(locker)).flatten().map_or(before, Cell::centre)
            } else if let Some(inside) = (draw < hide).then(|| way_in(grid, locker, before)).flatten() {
                inside
            } else if is_in_locker(grid, after.cell()) {
                before
            } else {
                after
            };
            (xs[index], ys[index]) = (end.x, end.y);
        }
    }
}

fn chance(grid: &Grid, Seconds(mean): Seconds) -> f32 {
    1.0 - libm::exp(-grid.scale().per_tick(1.0 / mean)) as f32
}

/// Where a target at `from` ends up if it hides, unless something is in the way.
fn way_in(grid: &Grid, locker: FixtureId, from: Point) -> Option<Point> {
    let inside = grid.fixtures()[locker].nearest_point(from);
    let is_open_floor = |cell: Cell| cell == inside.cell() || grid.fixture_at(cell).is_none();
    let is_clear = grid.is_clear(from, inside) && from.cell().line_to(inside.cell()).all(is_open_floor);
    is_clear.then_some(inside)
}

fn is_in_locker(grid: &Grid, cell: Cell) -> bool {
    grid.locker_near(cell).is_some_and(|locker| grid.fixtures()[locker].cells.contains(cell))
}

/// The same hiding for the exact filter. What the model moves into a locker goes back to the cells beside it, in proportion
/// to what they held, which is exact for the `step` model.
#[derive(Debug)]
pub(super) struct HidingKernel {
    motion: Box<dyn TransitionKernel>,
    /// From a cell near a locker into it, by index among the walkable cells.
    ways_in: Vec<(usize, usize)>,
    /// From each cell of a locker to its front.
    ways_out: Vec<(usize, usize)>,
    /// Each cell of a locker, with the open cells beside it.
    sides: Vec<(usize, Vec<usize>)>,
    hide: f64,
    leave: f64,
}

impl HidingKernel {
    pub(super) fn new(grid: &Grid, motion: Box<dyn TransitionKernel>) -> Self {
        let index_of = walkable_indices(grid);
        let pair = |from: Cell, to: Cell| (index_of(from) as usize, index_of(to) as usize);
        let (mut ways_in, mut ways_out, mut sides) = (Vec::new(), Vec::new(), Vec::new());
        for &cell in grid.sectors().walkable() {
            let Some(locker) = grid.locker_near(cell) else { continue };
            if is_in_locker(grid, cell) {
                ways_out.push(pair(cell, grid.locker_front(locker).unwrap_or(cell)));
                let open = cell
                    .sides()
                    .into_iter()
                    .filter(|&side| grid.is_walkable(side) && !is_in_locker(grid, side));
                sides.push((index_of(cell) as usize, open.map(|side| index_of(side) as usize).collect()));
            } else if let Some(inside) = way_in(grid, locker, cell.centre()) {
                ways_in.push(pair(cell, inside.cell()));
            }
        }
        let [hide, leave] = [TIME_TO_HIDE, HIDING_TIME].map(|time| chance(grid, time).into());
        Self { motion, ways_in, ways_out, sides, hide, leave }
    }

    /// Each state in a locker and each beside it, with the share that the second takes back from the first.
    fn returns(&self, probabilities: &[f64]) -> Vec<(usize, usize, f64)> {
        let count = self.motion.states_per_cell();
        let mut returns = Vec::new();
        for (inside, sides) in &self.sides {
            for state in 0..count {
                let held = |side: &usize| probabilities[side * count + state] + f64::MIN_POSITIVE;
                let total: f64 = sides.iter().map(held).sum();
                returns.extend(
                    sides
                        .iter()
                        .map(|side| (inside * count + state, side * count + state, held(side) / total)),
                );
            }
        }
        returns
    }

    /// The pairs of states that go with pairs of cells.
    fn states<'a>(&self, ways: &'a [(usize, usize)]) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let count = self.motion.states_per_cell();
        ways.iter().flat_map(move |&(from, to)| {
            (0..count).map(move |state| (from * count + state, to * count + state))
        })
    }
}

impl TransitionKernel for HidingKernel {
    fn states_per_cell(&self) -> usize {
        self.motion.states_per_cell()
    }

    fn apply(&self, probabilities: &mut Vec<f64>) {
        // The probability that hides, stays or leaves is set aside, since the model does not move it.
        let mut set_aside = Vec::new();
        for (inside, front) in self.states(&self.ways_out) {
            let mass = std::mem::take(&mut probabilities[inside]);
            set_aside.extend([(inside, mass * (1.0 - self.leave)), (front, mass * self.leave)]);
        }
        for (near, inside) in self.states(&self.ways_in) {
            set_aside.push((inside, probabilities[near] * self.hide));
            probabilities[near] *= 1.0 - self.hide;
        }
        let returns = self.returns(probabilities);
        self.motion.apply(probabilities);
        set_aside.extend(returns.iter().map(|&(inside, side, share)| (side, probabilities[inside] * share)));
        for (inside, ..) in returns {
            probabilities[inside] = 0.0;
        }
        for (state, mass) in set_aside {
            probabilities[state] += mass;
        }
    }
}
