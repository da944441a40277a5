//! One intruder during one round: how it enters, follows its plan and escapes.

use std::collections::BTreeSet;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Access, FixtureId, Grid};
use posse_common::ids::{GuardId, Round, TargetId};
use posse_common::motion::MotionModel;
use posse_common::particles::Particles;
use posse_common::path::{Navigator, Steering};
use posse_common::random::{SimdRng, Stream};
use posse_common::sensor::{Quarry, Sound};
use posse_common::units::Scale;
use posse_scene::{Evasion, Setup};

use super::action::{IntruderAction, Surroundings};
use super::evasion::Evader;
use super::player::Player;
use super::profile::{Behavior, Profile};
use crate::commands::Refusal;
use crate::constants::{ENTRANCE_CLEARANCE, MIN_PLAYED_SPEED, PLAYER_REACH, SPAWN_CLEARANCE};
use crate::physics::{Fixtures, Guard, Operator, can_touch};
use crate::sensors::SensedTarget;

/// The number of starting points drawn in search of one with enough clearance.
const ENTRY_ATTEMPTS: usize = 32;
/// The position of an absent intruder, which is beyond the range of every sensor.
const ABSENT_POSITION: Point = Point::new(-1e6, -1e6);

/// The state of one intruder during one round.
#[derive(Debug)]
pub(crate) struct Intruder {
    name: String,
    behavior: Behavior,
    scale: Scale,
    /// The least base speed under a player, in cells per tick.
    min_played_speed: f32,
    /// The position, trail and noises that sensors read.
    quarry: Quarry,
    status: Status,
    /// A wandering intruder is a single particle, moved by the same motion model code as a guard's particles.
    particle: Particles,
    motion_rng: SimdRng,
    navigator: Navigator,
    evader: Option<Evader>,
    /// A player, who overrides the plan.
    player: Option<Player>,
    /// The exit that the plan takes, followed by all the entrances, which a player may also leave by.
    exits: Vec<Point>,
    ticks_at_objective: u64,
    items: BTreeSet<String>,
    /// Which fixtures the intruder can pass and work. It follows `items`.
    access: Access,
    /// The fixture that is gone once the intruder has taken its objective.
    loot_fixture: Option<FixtureId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Status {
    AtLarge,
    CaughtBy(GuardId),
    Escaped,
}

impl Intruder {
    /// Places the intruder at an entrance, or anywhere in the set-up's area if it has none, and away from `guards` if possible.
    pub(super) fn enter(profile: &Profile, setup: &Setup, guards: &[Guard], round: Round) -> Self {
        let mut stream = setup.seed.stream(&format!("target/{round}/{}", profile.name));
        let motion_rng = SimdRng::new(stream.fork());
        let entry = choose_entry(profile, setup, guards, &mut stream);
        let planned_exit = stream.choose(&profile.entries).copied().unwrap_or(entry);
        let evader = profile.evasion.map(|kit| Evader::new(kit, setup.grid.scale(), stream.fork()));
        Self {
            name: profile.name.clone(),
            behavior: profile.behavior.clone(),
            scale: setup.grid.scale(),
            min_played_speed: min_played_speed(setup),
            quarry: Quarry::at(if profile.behavior.is_absent() { ABSENT_POSITION } else { entry }),
            status: Status::AtLarge,
            particle: Particles::at([entry]),
            motion_rng,
            navigator: Navigator::default(),
            evader,
            player: None,
            exits: [&[planned_exit], &profile.entries[..]].concat(),
            ticks_at_objective: 0,
            items: profile.items.clone(),
            access: Access::of_intruder(&profile.items),
            loot_fixture: profile.loot.as_ref().and_then(|name| setup.grid.fixture_named(name)),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn position(&self) -> Point {
        self.quarry.position
    }

    /// The intruder's position, unless it is absent.
    pub(crate) fn position_if_present(&self) -> Option<Point> {
        (!self.behavior.is_absent()).then_some(self.position())
    }

    pub(super) fn as_sensed(&self, id: TargetId) -> SensedTarget<'_> {
        SensedTarget { id, name: &self.name, quarry: &self.quarry }
    }

    pub(crate) fn is_at_large(&self) -> bool {
        self.status == Status::AtLarge
    }

    pub(super) fn has_escaped(&self) -> bool {
        self.status == Status::Escaped
    }

    pub(crate) fn captor(&self) -> Option<&GuardId> {
        match &self.status {
            Status::CaughtBy(guard) => Some(guard),
            Status::AtLarge | Status::Escaped => None,
        }
    }

    pub(super) fn capture(&mut self, captor: GuardId) {
        self.status = Status::CaughtBy(captor);
    }

    /// Adds a noise that listeners attribute to this intruder during this tick.
    pub(super) fn attribute_noise(&mut self, noise: Sound) {
        self.quarry.noises.push(noise);
    }

    /// The fraction of the objective taken so far: `min(1, ticks at the objective / linger)`.
    pub(crate) fn loot(&self) -> f32 {
        match self.behavior {
            Behavior::Heist { linger, .. } => {
                (self.ticks_at_objective as f32 / linger.max(1) as f32).min(1.0)
            }
            Behavior::Absent | Behavior::Wander(_) => 0.0,
        }
    }

    /// The points at which the intruder can escape with the objective, without the repeat of the planned exit.
    pub(crate) fn exits(&self) -> &[Point] {
        match self.behavior {
            Behavior::Heist { .. } if self.exits.len() > 1 => &self.exits[1..],
            Behavior::Heist { .. } => &self.exits,
            Behavior::Absent | Behavior::Wander(_) => &[],
        }
    }

    pub(super) fn objective(&self) -> Option<Point> {
        match self.behavior {
            Behavior::Heist { objective, .. } => Some(objective),
            Behavior::Absent | Behavior::Wander(_) => None,
        }
    }

    pub(super) fn access(&self) -> &Access {
        &self.access
    }

    pub(crate) fn items(&self) -> &BTreeSet<String> {
        &self.items
    }

    pub(super) fn take_items<'a>(&mut self, items: impl Iterator<Item = &'a String>) {
        let before = self.items.len();
        self.items.extend(items.cloned());
        if self.items.len() > before {
            self.access = Access::of_intruder(&self.items);
            self.forget_path();
        }
    }

    /// The nearest door or lamp that the intruder could work from where it is. A door that it stands in is not one.
    pub(crate) fn operable(&self, grid: &Grid) -> Option<FixtureId> {
        let (here, fixtures) = (self.position(), grid.fixtures());
        let is_operable = |&id: &FixtureId| {
            self.access.can_operate(&fixtures[id])
                && grid.fixture_at(here.cell()) != Some(id)
                && grid.can_get_at(id, here, self.arm())
        };
        (0..fixtures.len())
            .filter(is_operable)
            .min_by_key(|&id| fixtures[id].nearest_point(here).distance(here).to_bits())
    }

    /// Toggles the fixture that [`Self::operable`] chooses.
    pub(crate) fn operate(&self, fixtures: &mut Fixtures) -> Result<(), Refusal> {
        let chosen = self.operable(fixtures.grid());
        let fixture =
            chosen.ok_or_else(|| Refusal::not_now("no door or lamp that it can work is within reach"))?;
        fixtures.request(fixture, !fixtures.grid().is_on(fixture), Some(self.as_operator()));
        Ok(())
    }

    fn arm(&self) -> f32 {
        self.scale.cells(PLAYER_REACH)
    }

    fn as_operator(&self) -> Operator {
        Operator::Intruder(self.name.clone())
    }

    pub(crate) fn player(&self) -> Option<&Player> {
        self.player.as_ref()
    }

    pub(super) fn player_mut(&mut self) -> Option<&mut Player> {
        self.player.as_mut()
    }

    /// Puts the intruder under a player's control, unless it already is.
    pub(super) fn attach_player(&mut self, profile: &Profile) {
        let speed = match self.behavior {
            Behavior::Heist { speed, .. } => speed,
            Behavior::Wander(ref motion) => motion.pace(),
            Behavior::Absent => 0.0,
        };
        self.player.get_or_insert(Player::new(
            profile.evasion.unwrap_or(Evasion::default_at(self.scale)),
            speed.max(self.min_played_speed),
        ));
    }

    /// Ends a player's control. The plan resumes from the intruder's current position.
    pub(super) fn detach_player(&mut self) {
        if self.player.take().is_some() {
            self.particle = Particles::at([self.position()]);
            self.forget_path();
        }
    }

    pub(super) fn forget_path(&mut self) {
        self.navigator = Navigator::default();
        if let Some(evader) = &mut self.evader {
            evader.forget_path();
        }
    }

    /// Makes this tick's move, and works the fixtures on the way. The caller carries out the returned noise and strike.
    pub(super) fn advance(&mut self, fixtures: &mut Fixtures, guards: &[Guard]) -> IntruderAction {
        let (from, had_loot) = (self.position(), self.loot() == 1.0);
        let ground = fixtures.view().ground(&self.access);
        let action = self.make_move(Surroundings { grid: fixtures.grid(), ground: &ground }, guards);
        fixtures.push_doors(from, action.position, || self.as_operator());
        if let Some(loot) = self.loot_fixture.filter(|_| !had_loot && self.loot() == 1.0) {
            fixtures.request(loot, false, Some(self.as_operator()));
        }
        if let Some(evader) = self.evader.as_ref().filter(|_| self.player.is_none())
            && let Some(fixture) = self.operable(fixtures.grid())
            && evader.would_turn_off(fixtures.grid(), fixture, action.position)
        {
            fixtures.request(fixture, false, Some(self.as_operator()));
        }
        action
    }

    fn make_move(&mut self, map: Surroundings<'_>, guards: &[Guard]) -> IntruderAction {
        let here = self.position();
        if let Some(evader) = &mut self.evader {
            evader.observe(map.grid, here, guards);
        }
        let action = if let Some(player) = &mut self.player {
            let position = player.step(map.ground, here);
            self.update_played_heist(map.grid, position);
            IntruderAction::move_to(position)
        } else {
            self.follow_plan(map)
        };
        self.quarry.noises.clear();
        let is_running = match &self.player {
            Some(player) => player.is_running(),
            None => self.evader.as_ref().is_some_and(Evader::is_fleeing),
        };
        self.quarry.footfall =
            if is_running { self.scale.chance_from(Scale::DEFAULT, Sound::RUNNING) as f32 } else { 0.0 };
        self.quarry.move_to(action.position);
        action
    }

    fn follow_plan(&mut self, map: Surroundings<'_>) -> IntruderAction {
        match self.behavior {
            Behavior::Absent => IntruderAction::move_to(ABSENT_POSITION),
            Behavior::Wander(ref motion) => self.wander(map, &*motion.clone()),
            Behavior::Heist { objective, speed, linger } => {
                self.follow_heist(map, objective, speed, linger.max(1))
            }
        }
    }

    /// Samples the motion model. An evading intruder that knows of a guard hides instead.
    fn wander(&mut self, map: Surroundings<'_>, motion: &(dyn MotionModel + 'static)) -> IntruderAction {
        let here = self.position();
        if let Some(evader) = &mut self.evader
            && evader.is_threatened()
        {
            let action = evader.act(map, here, None, motion.pace());
            self.particle = Particles::at([action.position]);
            return action;
        }
        motion.step(map.ground, &mut self.particle, &mut self.motion_rng);
        IntruderAction::move_to(self.particle.point(0))
    }

    /// Walks to the objective, stays for `linger` ticks, and then walks to the planned exit.
    fn follow_heist(
        &mut self,
        map: Surroundings<'_>,
        objective: Point,
        speed: f32,
        linger: u64,
    ) -> IntruderAction {
        let here = self.position();
        let has_loot = self.ticks_at_objective >= linger;
        if here == objective {
            self.ticks_at_objective += 1;
        }
        let goal = if has_loot { self.exits[0] } else { objective };
        let action = match &mut self.evader {
            Some(evader) => evader.act(map, here, Some(goal), speed),
            None => IntruderAction::move_to(self.walk(map.ground, goal, speed)),
        };
        if has_loot && action.position == goal {
            self.status = Status::Escaped;
        }
        action
    }

    /// Scores a player's heist. A player need only come within touching range of the objective, and then of any exit.
    fn update_played_heist(&mut self, grid: &Grid, here: Point) {
        let Behavior::Heist { objective, .. } = self.behavior else { return };
        let reach = self.arm();
        if can_touch(grid, here, objective, reach) {
            self.ticks_at_objective += 1;
        }
        if self.loot() == 1.0 && self.exits.iter().any(|&exit| can_touch(grid, here, exit, reach)) {
            self.status = Status::Escaped;
        }
    }

    fn walk(&mut self, grid: &Grid, goal: Point, speed: f32) -> Point {
        match self.navigator.steer(grid, self.position(), goal, speed) {
            Steering::MoveTo(next) => next,
            _ => self.position(),
        }
    }
}

/// In a scenario with a scale of its own, such as one of slow robots, the minimum is no faster than the guards.
fn min_played_speed(setup: &Setup) -> f32 {
    let scale = setup.grid.scale();
    let minimum = (scale.per_tick(MIN_PLAYED_SPEED) / scale.cell_metres()) as f32;
    let fastest_guard = setup.guards.iter().map(|guard| guard.kit.body.speed).fold(0.0, f32::max);
    if scale.is_default() || fastest_guard == 0.0 { minimum } else { minimum.min(fastest_guard) }
}

/// The first candidate that is clear of every guard, or else the first candidate.
fn choose_entry(profile: &Profile, setup: &Setup, guards: &[Guard], stream: &mut Stream) -> Point {
    let clearance = if profile.entries.is_empty() { SPAWN_CLEARANCE } else { ENTRANCE_CLEARANCE };
    let clearance = setup.grid.scale().cells(clearance);
    let is_clear = |entry: &Point| guards.iter().all(|guard| guard.position().distance(*entry) > clearance);
    // All candidates are drawn first, so that later draws do not depend on where the guards stand.
    let candidates: Vec<Point> =
        (0..ENTRY_ATTEMPTS).map(|_| draw_entry(profile, &setup.area, stream)).collect();
    candidates.iter().copied().find(is_clear).unwrap_or(candidates[0])
}

fn draw_entry(profile: &Profile, area: &[Cell], stream: &mut Stream) -> Point {
    match profile.entries.as_slice() {
        [] => area[stream.below(area.len())].centre(),
        entries => entries[stream.below(entries.len())],
    }
}
