//! A jump Markov motion model: each particle has a mode, an aim and a speed, and moves as its mode says.
//!
//! The filter weighs these with the position, so the readings decide which habit and which goal are likely.

use std::sync::{Arc, Mutex, PoisonError};

use super::batch_moves::{Batch, FIDGET, FLIGHT_FACTOR, Groups, Rates, SWAY, TURN, classify, offsets};
use super::goals::{BriefedGoals, GoalKind, Goals};
use super::mode_switching::{Habits, Mode, ModeChain};
use super::model::{Course, MotionModel};
use super::wall_following::{move_ahead, move_and_turn};
use crate::geometry::{Cell, Point, Pose};
use crate::grid::{BATCH, Grid};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::simd::dispatch;
use crate::units::Scale;

/// A course is forecast once this share of the belief around a place has one goal.
const AGREEMENT: f32 = 0.5;
/// The net speed of a target away from where it was, as a share of the top speed, over all modes.
const DRIFT: f32 = 0.3;

#[derive(Debug)]
pub(super) struct JumpMarkovModel {
    habits: Habits,
    briefed: BriefedGoals,
    /// The goals on the map that was last used.
    goals: Mutex<Option<Arc<Goals>>>,
}

/// One tick's random numbers for one particle.
struct Draws {
    normal: (f32, f32),
    switch: f32,
    step: f32,
}

/// The same for a batch.
struct BatchDraws {
    normal: [[f32; BATCH]; 2],
    switches: [f32; BATCH],
    steps: [f32; BATCH],
}

impl BatchDraws {
    fn new() -> Self {
        Self { normal: [[0.0; BATCH]; 2], switches: [0.0; BATCH], steps: [0.0; BATCH] }
    }

    fn fill(&mut self, count: usize, rng: &mut SimdRng) {
        let [first, second] = &mut self.normal;
        rng.fill_normal(&mut first[..count], &mut second[..count]);
        rng.fill_uniform(&mut self.switches[..count]);
        rng.fill_uniform(&mut self.steps[..count]);
    }

    #[inline]
    fn of(&self, slot: usize) -> Draws {
        Draws {
            normal: (self.normal[0][slot], self.normal[1][slot]),
            switch: self.switches[slot],
            step: self.steps[slot],
        }
    }
}

impl JumpMarkovModel {
    pub(super) fn boxed(habits: Habits, briefed: BriefedGoals) -> Box<dyn MotionModel> {
        Box::new(Self { habits, briefed, goals: Mutex::default() })
    }

    fn goals(&self, grid: &Grid) -> Arc<Goals> {
        let grid = grid.floor_plan();
        let mut goals = self.goals.lock().unwrap_or_else(PoisonError::into_inner);
        goals.take_if(|goals| !goals.is_for(grid));
        goals.get_or_insert_with(|| Arc::new(Goals::new(grid, &self.briefed))).clone()
    }

    fn mover<'a>(&self, grid: &'a Grid, goals: &'a Goals) -> Mover<'a> {
        let chain = ModeChain::new(self.habits, goals, grid.scale());
        let rates = Rates {
            redraw: chain.redraw(),
            switches: chain.switches(),
            goals: goals.count(),
            max_speed: self.max_speed(),
            root_time: (grid.scale().tick_seconds() / Scale::DEFAULT.tick_seconds()).sqrt() as f32,
        };
        let has_layout_changed = grid.layout_revision() != grid.floor_plan().layout_revision();
        Mover { grid, goals, chain, rates, has_layout_changed }
    }

    /// The greatest speed that a particle can have, with room for rounding.
    fn max_speed(&self) -> f32 {
        self.habits.max_speed * 1.001
    }

    /// A particle's mode and speed, unless it is new or its columns are those of another model.
    #[inline]
    fn read(&self, code: f32, aim: f32, speed: f32) -> Option<(Mode, f32)> {
        let is_possible = (0.0..=self.max_speed()).contains(&speed);
        Some((Mode::from_columns(code, aim).filter(|_| is_possible)?, speed))
    }

    /// The scalar form of one particle's tick. It updates the particle's columns, and returns its offset.
    fn step(
        &self,
        mover: &Mover<'_>,
        from: Point,
        [code, aim, speed]: [&mut f32; 3],
        draws: &Draws,
        rng: &mut SimdRng,
    ) -> (f32, f32) {
        let kept = self
            .read(*code, *aim, *speed)
            .and_then(|(mode, speed)| Some((mover.chain.next(mode, draws.switch, rng)?, speed)));
        let state = kept.unwrap_or_else(|| mover.chain.draw(rng));
        let (offset, mode) = mover.offset(from, state, draws, rng);
        (*code, *aim) = mode.to_columns();
        *speed = state.1;
        offset
    }
}

/// Works out each particle's move in one tick.
struct Mover<'a> {
    grid: &'a Grid,
    goals: &'a Goals,
    chain: ModeChain<'a>,
    rates: Rates,
    /// Whether walls have come or gone since the floor plan.
    has_layout_changed: bool,
}

impl Mover<'_> {
    /// Whether the floor plan's way from `from` to `next` has been walled up, or the plan has no floor at `from`.
    #[inline]
    fn is_thwarted(&self, from: Cell, next: Option<Cell>) -> bool {
        let plan = self.grid.floor_plan();
        self.has_layout_changed
            && next.map_or(!plan.is_walkable(from), |next| {
                !self.grid.is_clear(from.centre(), next.centre())
                    && plan.is_clear(from.centre(), next.centre())
            })
    }

    /// The cell that a stride towards `goal` aims at. A stride of several cells aims that far along the path, and stops at
    /// the goal.
    #[inline(always)]
    fn cell_ahead(&self, from: Cell, goal: usize, stride: f32, draw: f32) -> Option<Cell> {
        let field = self.goals.field(goal)?;
        let mut cell = field.random_step(from, draw)?;
        let mut covered = 1.0;
        while covered < stride
            && let Some(next) = field.random_step(cell, draw)
        {
            cell = next;
            covered += 1.0;
        }
        Some(cell)
    }

    /// The offset of a particle that runs, and its heading afterwards.
    #[inline]
    fn run(&self, from: Point, heading: f32, speed: f32, (first, second): (f32, f32)) -> ((f32, f32), f32) {
        let heading = heading + TURN * self.rates.root_time * first;
        move_ahead(self.grid, Pose { position: from, heading }, speed, second > 0.0)
    }

    /// Writes the offset of each regular particle, and its heading if it runs. One that arrives or is thwarted becomes irregular.
    fn common_offsets(&self, batch: Batch<'_>, draws: &BatchDraws, out: &mut [[f32; BATCH]; 3]) -> Groups {
        let mut strides = [0.0; BATCH];
        let mut groups =
            dispatch!(classify(batch, &self.rates, &draws.switches[..batch.xs.len()], &mut strides));
        let mut ahead = [[0.0; BATCH]; 2];
        groups.travelling.for_each(|slot| {
            let from = Point::new(batch.xs[slot], batch.ys[slot]).cell();
            let next =
                self.cell_ahead(from, batch.aims[slot] as u32 as usize, strides[slot], draws.steps[slot]);
            match next.filter(|_| !self.is_thwarted(from, next)).map(Cell::centre) {
                Some(next) => (ahead[0][slot], ahead[1][slot]) = (next.x, next.y),
                None => groups.irregular.insert(slot),
            }
        });
        dispatch!(offsets(batch, &self.rates, (&draws.normal, &ahead, &strides), out));
        groups
    }

    /// The offset by which a particle tries to move, and its mode afterwards.
    #[inline]
    fn offset(
        &self,
        from: Point,
        (mode, speed): (Mode, f32),
        draws: &Draws,
        rng: &mut SimdRng,
    ) -> ((f32, f32), Mode) {
        let (first, second) = draws.normal;
        let noise = |share: f32| {
            let deviation = share * speed / self.rates.root_time;
            (deviation * first, deviation * second)
        };
        match mode {
            Mode::Walking => (noise(1.0), mode),
            Mode::Hiding(_) | Mode::Lingering(_) => (noise(FIDGET), mode),
            Mode::Running(heading) => {
                let (offset, heading) = self.run(from, heading, speed, draws.normal);
                (offset, Mode::Running(heading))
            }
            Mode::Travelling(goal) | Mode::Fleeing(goal) => {
                let stride = if mode == Mode::Fleeing(goal) { FLIGHT_FACTOR * speed } else { speed };
                let next = self.cell_ahead(from.cell(), goal, stride, draws.step);
                if self.is_thwarted(from.cell(), next) {
                    return (noise(1.0), self.chain.set_off(rng));
                }
                let Some(next) = next.map(Cell::centre) else {
                    return ((0.0, 0.0), self.chain.on_arrival(goal, rng));
                };
                let share = (stride / from.distance(next)).min(1.0);
                let (sway_x, sway_y) = noise(SWAY);
                ((share * (next.x - from.x) + sway_x, share * (next.y - from.y) + sway_y), mode)
            }
        }
    }
}

impl MotionModel for JumpMarkovModel {
    fn advance(&self, grid: &Grid, particles: &mut Particles, rng: &mut SimdRng) {
        let goals = self.goals(grid);
        let mover = self.mover(grid, &goals);
        let Columns { xs, ys, extra: [codes, aims, speeds, ..] } = particles.columns_mut(3) else {
            unreachable!("three columns were asked for")
        };
        let mut draws = BatchDraws::new();
        let mut offsets = [[0.0; BATCH]; 3];
        for start in (0..xs.len()).step_by(BATCH) {
            let count = BATCH.min(xs.len() - start);
            let [xs, ys, codes, aims, speeds] =
                [&mut *xs, ys, codes, aims, speeds].map(|column| &mut column[start..][..count]);
            draws.fill(count, rng);
            let groups = mover.common_offsets(Batch { xs, ys, codes, aims, speeds }, &draws, &mut offsets);
            let [dxs, dys, headings] = &mut offsets;
            groups.running.for_each(|slot| aims[slot] = headings[slot]);
            groups.irregular.for_each(|slot| {
                let columns = [&mut codes[slot], &mut aims[slot], &mut speeds[slot]];
                (dxs[slot], dys[slot]) =
                    self.step(&mover, Point::new(xs[slot], ys[slot]), columns, &draws.of(slot), rng);
            });
            let gait = |slot: usize| (speeds[slot], draws.of(slot).normal.1 > 0.0);
            move_and_turn(grid, [xs, ys, aims], (dxs, dys), groups.running, gait);
        }
    }

    fn pace(&self) -> f32 {
        self.habits.max_speed
    }

    fn ticks_to_stray(&self, distance: f32) -> f32 {
        distance / (DRIFT * self.habits.max_speed).max(self.habits.min_speed)
    }

    /// Where a new particle came from is unknown, so its past is a random walk.
    fn reverse(&self, particles: &mut Particles) {
        let (code, aim) = Mode::Walking.to_columns();
        let speed = (self.habits.min_speed * self.habits.max_speed).sqrt();
        for (column, value) in particles.columns_mut(3).extra.iter_mut().zip([code, aim, speed]) {
            column.fill(value);
        }
    }

    fn forecast(&self, grid: &Grid, particles: &Particles, place: Point, radius: f32) -> Option<Course> {
        let [codes, aims, speeds, ..] = particles.extra_columns() else { return None };
        let goals = self.goals(grid);
        // For each goal, the mass that heads there and the sum of its weighted speeds.
        let mut by_goal = vec![(0.0, 0.0); goals.count()];
        let mut total = 0.0;
        for (index, (point, weight)) in particles.iter().enumerate() {
            if point.distance(place) > radius {
                continue;
            }
            total += weight;
            if let Some((mode, speed)) = self.read(codes[index], aims[index], speeds[index])
                && let Some((mass, momentum)) = mode.destination().and_then(|goal| by_goal.get_mut(goal))
            {
                *mass += weight;
                *momentum += weight * speed;
            }
        }
        let goal = by_goal.iter().position(|&(mass, _)| mass > AGREEMENT * total)?;
        let (mass, momentum) = by_goal[goal];
        let field = goals.field(goal).filter(|_| goals.kind(goal) != GoalKind::Waypoint)?;
        let cells: Vec<_> = field.path_from(place.cell()).collect();
        let arrives = cells.last() == Some(&field.goal());
        arrives.then(|| Course::new(cells.into_iter().map(|cell| cell.centre()).collect(), momentum / mass))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::motion::move_by;
    use crate::random::Seed;

    fn advance_one_by_one(
        model: &JumpMarkovModel,
        grid: &Grid,
        particles: &mut Particles,
        rng: &mut SimdRng,
    ) {
        let goals = model.goals(grid);
        let mover = model.mover(grid, &goals);
        let Columns { xs, ys, extra: [codes, aims, speeds, ..] } = particles.columns_mut(3) else {
            unreachable!()
        };
        let mut draws = BatchDraws::new();
        for index in 0..xs.len() {
            if index % BATCH == 0 {
                draws.fill(BATCH.min(xs.len() - index), rng);
            }
            let columns = [&mut codes[index], &mut aims[index], &mut speeds[index]];
            let (dx, dy) =
                model.step(&mover, Point::new(xs[index], ys[index]), columns, &draws.of(index % BATCH), rng);
            move_by(grid, (&mut xs[index..=index], &mut ys[index..=index]), (&[dx], &[dy]), 1.0);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_batch_moves_as_its_particles_do_one_by_one(
            count in 1..600_usize,
            max_speed in 0.0..3.0_f32,
            strange in prop::collection::vec((0..3_usize, prop_oneof![-2.0..20.0_f32, Just(f32::NAN), Just(2.0)]), 0..20),
        ) {
            let grid: Grid = ["............", "..####.##...", "..#.....#.#.", "............"].join("\n").parse().unwrap();
            let briefed = BriefedGoals::new(Some(vec![Point::new(4.5, 2.5)]), Some(vec![Point::new(0.5, 0.5)])).unwrap();
            let habits = Habits { walking: 0.2, running: 0.2, min_speed: 0.2 * max_speed, max_speed };
            let model = JumpMarkovModel { habits, briefed, goals: Mutex::default() };
            let mut stream = Seed(count as u64).stream("test");
            let mut particles = Particles::uniform_over(grid.play_cells(), count, &mut stream);
            let mut rng = SimdRng::new(stream.fork());
            for _ in 0..40 {
                for &(column, value) in &strange {
                    particles.columns_mut(3).extra[column][stream.below(count)] = value;
                }
                let (mut expected, mut expected_rng) = (particles.clone(), rng.clone());
                advance_one_by_one(&model, &grid, &mut expected, &mut expected_rng);
                model.advance(&grid, &mut particles, &mut rng);
                prop_assert_eq!(format!("{:?}", (&particles, &rng)), format!("{:?}", (expected, expected_rng)));
            }
        }
    }
}
