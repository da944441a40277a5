//! The targets: how they enter, move and leave.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Round};
use posse_common::particles::Particles;
use posse_common::path::{Navigator, Steering};
use posse_common::random::{Noise, Seed, Stream};
use posse_common::sensor::{Quarry, Sound};

use crate::body::{Guard, can_touch};
use crate::evasion::Evader;
use crate::player::Player;
use crate::setup::{Plan, TargetSetup};
use crate::tricks::Ploy;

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
    evader: Option<Evader>,
    /// While there is one, he decides instead of the plan.
    pub(crate) player: Option<Player>,
    /// The way out that its plan takes, followed by the others that a player may.
    exits: Vec<Point>,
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
            player: None,
            exits: [&[stream.choose(&setup.entries).copied().unwrap_or(entry)], &setup.entries[..]].concat(),
            lingered: 0,
            evader: setup.evasion.map(|kit| Evader::new(kit, stream.fork())),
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

    pub(crate) fn be_mistaken_for(&mut self, noise: Sound) {
        self.quarry.noises.push(noise);
    }

    /// How much of the objective it has taken, from 0 to 1.
    pub(crate) fn loot(&self) -> f32 {
        match self.plan {
            Plan::Heist { linger, .. } => (self.lingered as f32 / linger.max(1) as f32).min(1.0),
            _ => 0.0,
        }
    }

    /// Where it can get out with the objective.
    pub(crate) fn exits(&self) -> &[Point] {
        match self.plan {
            Plan::Heist { .. } => &self.exits[usize::from(self.exits.len() > 1)..],
            _ => &[],
        }
    }

    pub(crate) fn hand_to_player(&mut self, setup: &TargetSetup) {
        let speed = match self.plan {
            Plan::Heist { speed, .. } => speed,
            Plan::Wander(motion) => motion.pace(),
            Plan::Absent => 0.0,
        };
        self.player.get_or_insert(Player::new(setup.evasion.unwrap_or_default(), speed));
    }

    /// Its plan carries on from wherever the player left it.
    pub(crate) fn take_from_player(&mut self) {
        if self.player.take().is_some() {
            self.wanderer = Particles::at([self.position()]);
            self.forget_path();
        }
    }

    pub(crate) fn forget_path(&mut self) {
        self.navigator = Navigator::default();
        self.evader.iter_mut().for_each(Evader::forget_path);
    }

    /// Makes this tick's move. What else it does is for the world to carry out.
    pub(crate) fn advance(&mut self, grid: &Grid, guards: &[Guard]) -> Ploy {
        let here = self.position();
        let is_wary = self.evader.as_mut().is_some_and(|evader| evader.look(grid, here, guards));
        let played = self.player.as_mut().map(|player| player.act(grid, here));
        let ploy = played
            .inspect(|ploy| self.burgle_at(grid, ploy.position))
            .unwrap_or_else(|| self.follow_plan(grid, is_wary));
        self.quarry.noises.clear();
        self.quarry.footfall = self.player.as_ref().map_or(0.0, Player::footfall);
        self.quarry.move_to(ploy.position);
        ploy
    }

    fn follow_plan(&mut self, grid: &Grid, is_wary: bool) -> Ploy {
        let here = self.position();
        match (self.plan, &mut self.evader) {
            (Plan::Absent, _) => Ploy { position: NOWHERE, ..Ploy::default() },
            (Plan::Wander(motion), Some(evader)) if is_wary => {
                let ploy = evader.act(grid, here, None, motion.pace());
                self.wanderer = Particles::at([ploy.position]);
                ploy
            }
            (Plan::Wander(motion), _) => {
                motion.advance(grid, &mut self.wanderer, &mut self.noise);
                Ploy { position: self.wanderer.point(0), ..Ploy::default() }
            }
            (Plan::Heist { objective, speed, linger }, _) => {
                self.burgle(grid, objective, speed, linger.max(1))
            }
        }
    }

    /// A player need only come within an arm's length of the objective, and then of any exit.
    fn burgle_at(&mut self, grid: &Grid, here: Point) {
        let Plan::Heist { objective, .. } = self.plan else { return };
        let is_at = |&place: &Point| can_touch(grid, here, place);
        self.lingered += u64::from(is_at(&objective));
        self.fate = (self.loot() == 1.0 && self.exits.iter().any(is_at)).then_some(Fate::Escaped);
    }

    fn burgle(&mut self, grid: &Grid, objective: Point, speed: f32, linger: u64) -> Ploy {
        let (here, has_loot) = (self.position(), self.lingered >= linger);
        self.lingered += u64::from(here == objective);
        let goal = if has_loot { self.exits[0] } else { objective };
        let ploy = match &mut self.evader {
            Some(evader) => evader.act(grid, here, Some(goal), speed),
            None => Ploy { position: self.walk(grid, goal, speed), ..Ploy::default() },
        };
        self.fate = (has_loot && ploy.position == goal).then_some(Fate::Escaped);
        ploy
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
