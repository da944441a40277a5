//! Player control of an intruder: steering, throwing and striking.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::sensor::Sound;
use posse_scene::Evasion;

use super::action::{RUN_FACTOR, Strike, is_behind};
use crate::commands::Refusal;
use crate::physics::{Guard, move_and_slide};

/// The speed of sneaking, as a multiple of the intruder's own speed.
const SNEAK_FACTOR: f32 = 2.0 / 3.0;
/// The path of a thrown noise is sampled at intervals of this many cells.
const FLIGHT_STEP: f32 = 0.25;

/// A player's input and allowances during one round.
#[derive(Debug)]
pub(crate) struct Player {
    /// The player's abilities, with the throws and knock-outs that remain in this round.
    kit: Evasion,
    heading: Option<f32>,
    /// The last heading given since the previous tick, so that a key tapped between two ticks still causes one move.
    buffered_heading: Option<f32>,
    wants_to_run: bool,
    /// The base speed, in cells per tick.
    speed: f32,
}

impl Player {
    pub(super) fn new(kit: Evasion, speed: f32) -> Self {
        Self { kit, heading: None, buffered_heading: None, wants_to_run: false, speed }
    }

    pub(super) fn sight(&self) -> f32 {
        self.kit.sight
    }

    pub(crate) fn throws_left(&self) -> u32 {
        self.kit.throws
    }

    pub(crate) fn knock_outs_left(&self) -> u32 {
        self.kit.knock_outs
    }

    pub(crate) fn is_running(&self) -> bool {
        self.wants_to_run && self.heading.is_some()
    }

    pub(crate) fn steer(&mut self, heading: Option<f32>, run: bool) {
        self.heading = heading;
        self.buffered_heading = heading.or(self.buffered_heading);
        self.wants_to_run = run;
    }

    /// Consumes this tick's input, and returns the intruder's new position.
    pub(super) fn step(&mut self, grid: &Grid, here: Point) -> Point {
        let buffered = self.buffered_heading.take();
        let Some(heading) = self.heading.or(buffered) else { return here };
        let speed = self.speed * if self.wants_to_run { RUN_FACTOR } else { SNEAK_FACTOR };
        move_and_slide(grid, here, here.offset(heading, speed), speed)
    }

    /// Spends one throw on a noise aimed from `here` at `aim`.
    pub(crate) fn throw(&mut self, grid: &Grid, here: Point, aim: Point) -> Result<Sound, Refusal> {
        if self.kit.throws == 0 {
            return Err(Refusal::not_now("nothing is left to throw"));
        }
        self.kit.throws -= 1;
        Ok(Sound {
            at: landing_point(grid, here, aim, self.kit.throw_range_at(grid.scale())),
            loudness: Sound::STONE,
        })
    }

    /// Spends one knock-out on the guard that [`Player::victim`] chooses.
    pub(crate) fn strike(&mut self, grid: &Grid, here: Point, guards: &[Guard]) -> Result<Strike, Refusal> {
        if self.kit.knock_outs == 0 {
            return Err(Refusal::not_now("no knock-out is left"));
        }
        let Some(victim) = self.victim(grid, here, guards) else {
            return Err(Refusal::not_now("no guard's back is within reach"));
        };
        self.kit.knock_outs -= 1;
        Ok(Strike { victim, ticks: self.kit.knock_out_ticks })
    }

    /// The index of the nearest guard that the player can strike, if a knock-out is left. The guard must have its back
    /// turned, or be busy with its radio.
    pub(crate) fn victim(&self, grid: &Grid, here: Point, guards: &[Guard]) -> Option<usize> {
        if self.kit.knock_outs == 0 {
            return None;
        }
        let can_be_struck = |guard: &Guard| {
            guard.is_standing()
                && here.distance(guard.position()) <= self.kit.strike_range_at(grid.scale())
                && (guard.is_radioing() || is_behind(guard.pose(), here))
                && grid.is_unobstructed(here, guard.position())
        };
        let candidates = (0..guards.len()).filter(|&index| can_be_struck(&guards[index]));
        candidates.min_by_key(|&index| here.distance(guards[index].position()).to_bits())
    }
}

/// A thrown stone flies over water and foliage, and lands on the last walkable point before a wall, `aim` or the end
/// of its range.
fn landing_point(grid: &Grid, here: Point, aim: Point, range: f32) -> Point {
    let mut landing = here;
    for step in 0..=(range / FLIGHT_STEP) as u32 {
        let point = here.towards(aim, step as f32 * FLIGHT_STEP);
        if grid.terrain(point.cell()).transparency() == 0.0 {
            break;
        }
        if grid.is_walkable(point.cell()) {
            landing = point;
        }
    }
    landing
}
