//! A jump Markov motion model: each particle has a mode, an aim and a speed, and moves as its mode says.
//!
//! The filter weighs these with the position, so the readings decide which habit and which goal are likely.

use std::sync::{Arc, Mutex, PoisonError};

use super::goals::{BriefedGoals, GoalKind, Goals};
use super::mode_switching::{Habits, Mode, ModeChain};
use super::model::{Course, MotionModel, move_by};
use super::wall_following::move_ahead;
use crate::geometry::{Cell, Point, Pose, normal_angle};
use crate::grid::{BATCH, Grid};
use crate::particles::{Columns, Particles};
use crate::random::SimdRng;
use crate::units::Scale;

/// The standard deviation of a running target's turn in a tick of the default length, in degrees.
const TURN: f32 = 15.0;
/// The standard deviation of a travelling target's step along each axis, as a share of its speed.
const SWAY: f32 = 0.3;
/// The same for a target that stands still. It keeps copies of one particle from coinciding.
const FIDGET: f32 = 0.15;
/// A fleeing target moves at this multiple of its speed.
const FLIGHT_FACTOR: f32 = 1.5;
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
    step: f32,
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

    /// A particle's mode and speed, unless it is new or its columns are those of another model.
    #[inline]
    fn read(&self, code: f32, aim: f32, speed: f32) -> Option<(Mode, f32)> {
        let is_possible = (0.0..=self.habits.max_speed * 1.001).contains(&speed);
        Some((Mode::from_columns(code, aim).filter(|_| is_possible)?, speed))
    }
}

/// Works out each particle's move in one tick.
struct Mover<'a> {
    grid: &'a Grid,
    goals: &'a Goals,
    chain: ModeChain<'a>,
    /// √(the tick's length over the default length), since a random walk's deviation grows with the root of time.
    root_time: f32,
}

impl Mover<'_> {
    /// Whether the floor plan's way from `from` to `next` has been walled up, or the plan has no floor at `from`.
    #[inline]
    fn is_thwarted(&self, from: Cell, next: Option<Cell>) -> bool {
        let plan = self.grid.floor_plan();
        self.grid.layout_revision() != plan.layout_revision()
            && next.map_or(!plan.is_walkable(from), |next| {
                !self.grid.is_clear(from.centre(), next.centre())
                    && plan.is_clear(from.centre(), next.centre())
            })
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
            let deviation = share * speed / self.root_time;
            (deviation * first, deviation * second)
        };
        match mode {
            Mode::Walking => (noise(1.0), mode),
            Mode::Hiding(_) | Mode::Lingering(_) => (noise(FIDGET), mode),
            Mode::Running(heading) => {
                let heading = normal_angle(heading + TURN * self.root_time * first);
                let to = move_ahead(self.grid, Pose { position: from, heading }, speed, second > 0.0);
                ((to.position.x - from.x, to.position.y - from.y), Mode::Running(to.heading))
            }
            Mode::Travelling(goal) | Mode::Fleeing(goal) => {
                let stride = if mode == Mode::Fleeing(goal) { FLIGHT_FACTOR * speed } else { speed };
                let step = |&cell: &Cell| self.goals.field(goal)?.random_step(cell, draws.step);
                // A stride of several cells aims that far along the path, and stops at the goal.
                let ahead =
                    std::iter::successors(step(&from.cell()), step).take((stride.ceil() as usize).max(1));
                let next = ahead.last();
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
        let root_time = (grid.scale().tick_seconds() / Scale::DEFAULT.tick_seconds()).sqrt() as f32;
        let mover = Mover {
            grid,
            goals: &goals,
            chain: ModeChain::new(self.habits, &goals, grid.scale()),
            root_time,
        };
        let Columns { xs, ys, extra: [codes, aims, speeds, ..] } = particles.columns_mut(3) else {
            unreachable!("three columns were asked for")
        };
        let mut buffers = [[0.0; BATCH]; 4];
        for start in (0..xs.len()).step_by(BATCH) {
            let batch = start..xs.len().min(start + BATCH);
            let [dxs, dys, switches, steps] = buffers.each_mut().map(|buffer| &mut buffer[..batch.len()]);
            rng.fill_normal(dxs, dys);
            rng.fill_uniform(switches);
            rng.fill_uniform(steps);
            for (slot, index) in batch.clone().enumerate() {
                let kept = self
                    .read(codes[index], aims[index], speeds[index])
                    .and_then(|(mode, speed)| Some((mover.chain.next(mode, switches[slot], rng)?, speed)));
                let state = kept.unwrap_or_else(|| mover.chain.draw(rng));
                let draws = Draws { normal: (dxs[slot], dys[slot]), step: steps[slot] };
                let (offset, mode) = mover.offset(Point::new(xs[index], ys[index]), state, &draws, rng);
                (dxs[slot], dys[slot]) = offset;
                (codes[index], aims[index]) = mode.to_columns();
                speeds[index] = state.1;
            }
            move_by(grid, (&mut xs[batch.clone()], &mut ys[batch]), (dxs, dys), 1.0);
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
