//! The targets: how they enter, move and leave.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round};
use posse_common::particles::Particles;
use posse_common::path::{Navigator, Steering};
use posse_common::random::{Noise, Seed, Stream};
use posse_common::sensor::{Quarry, Sound};

use crate::setup::{Plan, TargetSetup};

/// A target placed at random does not appear within this many cells of a guard, if it has any choice.
const ELBOW_ROOM: f32 = 3.0;
/// One with entrances avoids those that have a guard this near.
const WARY_DISTANCE: f32 = 15.0;
/// Beyond the reach of every sensor.
const NOWHERE: Point = Point::new(-1e6, -1e6);
const ENTRY_ATTEMPTS: usize = 32;

/// One target during one round.
#[derive(Debug)]
pub(crate) struct Intruder {
    name: String,
    plan: Plan,
    quarry: Quarry,
    pub(crate) fate: Option<Fate>,
    /// A wanderer is a single particle, moved by the code that moves a guard's.
    wanderer: Particles,
    noise: Noise,
    navigator: Navigator,
    exit: Point,
    /// Ticks spent at the objective so far.
    lingered: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    CaughtBy(GuardId),
    Escaped,
}

impl Intruder {
    pub(crate) fn enter(
        setup: &TargetSetup,
        area: &[Cell],
        guards: &[Point],
        seed: Seed,
        round: Round,
    ) -> Self {
        let mut stream = seed.stream(&format!("target/{round}/{}", setup.name));
        let noise = Noise::new(stream.fork());
        let room = if setup.entries.is_empty() { ELBOW_ROOM } else { WARY_DISTANCE };
        let clear = |entry: &Point| guards.iter().all(|guard| guard.distance(*entry) > room);
        let entries: Vec<Point> = (0..ENTRY_ATTEMPTS).map(|_| draw_entry(setup, area, &mut stream)).collect();
        let entry = entries.iter().copied().find(clear).unwrap_or(entries[0]);
        Self {
            name: setup.name.clone(),
            plan: setup.plan,
            quarry: Quarry::at(if setup.plan == Plan::Absent { NOWHERE } else { entry }),
            fate: None,
            wanderer: Particles::at([entry]),
            noise,
            navigator: Navigator::default(),
            exit: stream.choose(&setup.entries).copied().unwrap_or(entry),
            lingered: 0,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn position(&self) -> Point {
        self.quarry.position
    }

    pub(crate) fn quarry(&self) -> &Quarry {
        &self.quarry
    }

    pub(crate) fn is_at_large(&self) -> bool {
        self.fate.is_none()
    }

    /// Where it is, unless it is not there at all.
    pub(crate) fn whereabouts(&self) -> Option<Point> {
        (self.plan != Plan::Absent).then_some(self.position())
    }

    pub(crate) fn be_mistaken_for(&mut self, noises: Vec<Sound>) {
        self.quarry.noises = noises;
    }

    pub(crate) fn advance(&mut self, grid: &Grid) {
        let next = self.next_position(grid);
        self.quarry.move_to(next);
    }

    fn next_position(&mut self, grid: &Grid) -> Point {
        match self.plan {
            Plan::Absent => NOWHERE,
            Plan::Wander(motion) => {
                motion.advance(grid, &mut self.wanderer, &mut self.noise);
                self.wanderer.point(0)
            }
            Plan::Heist { objective, speed, .. } if self.lingered == 0 && self.position() != objective => {
                self.walk(grid, objective, speed)
            }
            Plan::Heist { linger, .. } if self.lingered < linger.max(1) => {
                self.lingered += 1;
                self.position()
            }
            Plan::Heist { speed, .. } => {
                let next = self.walk(grid, self.exit, speed);
                self.fate = (next == self.exit).then_some(Fate::Escaped);
                next
            }
        }
    }

    fn walk(&mut self, grid: &Grid, goal: Point, speed: f32) -> Point {
        match self.navigator.steer(grid, self.position(), goal, speed) {
            Steering::MoveTo(next) => next,
            _ => self.position(),
        }
    }
}

fn draw_entry(setup: &TargetSetup, area: &[Cell], stream: &mut Stream) -> Point {
    match setup.entries.as_slice() {
        [] => area[stream.below(area.len())].centre(),
        entries => entries[stream.below(entries.len())],
    }
}
