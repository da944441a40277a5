//! An intruder in a player's hands.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::sensor::Sound;

use crate::body::{Guard, stride};
use crate::setup::Evasion;
use crate::tricks::{BLOW_RANGE, Ploy, THROW_RANGE, is_behind};

/// Speeds, as multiples of the target's own.
const SNEAK: f32 = 2.0 / 3.0;
const RUN: f32 = 4.0 / 3.0;
/// A target that is slower than this, in cells a tick, would be no fun to play.
const SLOWEST: f32 = 0.3;
/// The loudness of running.
const FOOTFALL: f32 = 0.5;
/// A thrown noise is followed in steps of this many cells.
const FLIGHT_STEP: f32 = 0.25;

#[derive(Debug)]
pub(crate) struct Player {
    /// What is left of this round's allowances.
    pub(crate) kit: Evasion,
    heading: Option<f32>,
    /// A key that is tapped between two ticks still moves him once.
    tapped: Option<f32>,
    wants_to_run: bool,
    speed: f32,
}

impl Player {
    pub(crate) fn new(kit: Evasion, speed: f32) -> Self {
        Self { kit, heading: None, tapped: None, wants_to_run: false, speed: speed.max(SLOWEST) }
    }

    pub(crate) fn steer(&mut self, heading: Option<f32>, run: bool) {
        (self.heading, self.tapped, self.wants_to_run) = (heading, heading.or(self.tapped), run);
    }

    pub(crate) fn is_running(&self) -> bool {
        self.wants_to_run && self.heading.is_some()
    }

    pub(crate) fn footfall(&self) -> f32 {
        if self.is_running() { FOOTFALL } else { 0.0 }
    }

    pub(crate) fn act(&mut self, grid: &Grid, here: Point) -> Ploy {
        let speed = self.speed * if self.wants_to_run { RUN } else { SNEAK };
        let step = |heading| stride(grid, here, here.offset(heading, speed), speed);
        Ploy { position: self.heading.or(self.tapped.take()).map_or(here, step), ..Ploy::default() }
    }

    /// The place in `guards` of the nearest whose back is within reach.
    pub(crate) fn victim(&self, grid: &Grid, here: Point, guards: &[Guard]) -> Option<usize> {
        let distance = |index: usize| here.distance(guards[index].pose.position);
        let is_ripe = |&index: &usize| {
            let guard = &guards[index];
            guard.is_alert()
                && guard.setup.kit.body.has_legs()
                && distance(index) <= BLOW_RANGE
                && is_behind(guard.pose, here)
                && grid.is_clear(here, guard.pose.position)
        };
        let ripe = (0..guards.len()).filter(|_| self.kit.knock_outs > 0).filter(is_ripe);
        ripe.min_by_key(|&index| distance(index).to_bits())
    }
}

/// A stone flies over water and foliage, and lands on the last ground before a wall or the end of its range.
pub(crate) fn throw(grid: &Grid, here: Point, aim: Point) -> Sound {
    let flight =
        (0..=(THROW_RANGE / FLIGHT_STEP) as u32).map(|step| here.towards(aim, step as f32 * FLIGHT_STEP));
    let in_the_air = flight.take_while(|point| grid.terrain(point.cell()).transparency() > 0.0);
    Sound {
        at: in_the_air.filter(|point| grid.is_walkable(point.cell())).last().unwrap_or(here),
        loudness: Sound::STONE,
    }
}
