//! [`Squad`]: its creation, its frame, and what the game reads from it.

mod bodies;
mod happenings;

use std::collections::{BTreeMap, VecDeque};

use posse_agent_core::Registries;
use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::spec::{Invalid, Spec};
use posse_common::units::Seconds;
use posse_config::game::{GameConfig, GameLevel};
use posse_scene::Setup;
use serde::{Deserialize, Serialize};

use crate::clock::Clock;
use crate::error::{Error, ErrorKind};
use crate::handles::{Guard, Intruder};
use crate::input::{Input, Sample};
use crate::level::Level;
use crate::orders::{Event, Orders};
use crate::pose::{Vec2, check_point};
use crate::record::TickRecord;
use crate::tick::{DoorLines, HALVES, Outcome, Stride, Ticker};

/// The most of the game's time that can wait to be thought about. The squad skips any more.
const MAX_BACKLOG: Seconds = Seconds(5.0);

/// The guards of one level.
///
/// In each frame, tell the squad where the bodies are and what has happened, call [`Squad::update`], and read each guard's
/// [`Orders`]. The squad has no I/O, threads or clock, and the same calls always give the same orders.
#[derive(Debug)]
pub struct Squad {
    pub(crate) level: Level,
    pub(crate) roles: String,
    config: GameConfig,
    registries: Registries,
    pub(crate) ticker: Ticker,
    pub(crate) state: State,
}

/// The game's side of the squad, which changes at once where the ticker's changes tick by tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    clock: Clock,
    input: Input,
    /// The samples whose ticks have yet to open.
    backlog: VecDeque<Sample>,
    guards: BTreeMap<Guard, Entry>,
    last_handle: u32,
    /// Whether each fixture is on.
    fixtures: Vec<bool>,
    events: Vec<Event>,
    /// The most guards that think in one update.
    budget: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    name: GuardId,
    sensors: Vec<Spec>,
    particles: usize,
    orders: Orders,
    /// It is `None` while the game moves the body.
    stride: Option<Stride>,
    /// A stride of an earlier tick is from before the game last moved the body.
    walks_from: u64,
}

impl Squad {
    /// The loudness of a thrown stone, for [`Squad::noise`].
    pub const STONE: f32 = posse_common::sensor::Sound::STONE;

    /// Creates a squad on `level`. `roles` is TOML in the words of a scenario file, and may be empty.
    pub fn new(level: Level, roles: &str) -> Result<Self, Error> {
        Self::with_registries(level, roles, Registries::default())
    }

    /// As [`Squad::new`], with your own kinds of sensor, layer and so on.
    pub fn with_registries(level: Level, roles: &str, registries: Registries) -> Result<Self, Error> {
        let game_level = GameLevel {
            grid: level.grid.clone(),
            cell_metres: level.frame.cell_metres,
            frame: &level.frame,
            is_rasterized: level.is_rasterized,
        };
        let config = GameConfig::read(roles, game_level, &registries)?;
        let doors = DoorLines(if level.is_rasterized { config.door_lines() } else { Vec::new() });
        let ticker = Ticker::new(config.setup.clone(), level.frame, doors, registries.clone());
        let grid = ticker.grid();
        let state = State {
            clock: Clock::new(grid.scale().tick_seconds()),
            input: Input::new(config.setup.targets.len()),
            backlog: VecDeque::new(),
            guards: BTreeMap::new(),
            last_handle: 0,
            fixtures: (0..grid.fixtures().len()).map(|id| grid.is_on(id)).collect(),
            events: Vec::new(),
            budget: None,
        };
        let mut squad = Self { level, roles: roles.to_owned(), config, registries, ticker, state };
        for guard in squad.config.setup.guards.clone() {
            squad.add(guard)?;
        }
        Ok(squad)
    }

    /// Moves the squad on by a frame of `seconds`. Each guard thinks once in a tick, and the frames of a tick share that work.
    pub fn update(&mut self, seconds: impl Into<f64>) -> Result<(), Error> {
        let seconds = seconds.into();
        if !(seconds >= 0.0 && seconds.is_finite()) {
            return Err(Error::invalid(format!("a frame cannot last {seconds} s")));
        }
        let state = &mut self.state;
        state.events.clear();
        for entry in state.guards.values_mut() {
            entry.orders.bark = None;
        }
        let room = self.ticker.grid().scale().ticks(MAX_BACKLOG).saturating_sub(state.backlog.len() as u64);
        for share in state.clock.advance(seconds, room) {
            let locate = |pose| self.level.locate_pose(pose, &self.config.setup.grid);
            state.backlog.push_back(state.input.sample(share, seconds, locate));
        }
        state.input.end_frame();
        self.think();
        self.show_strides();
        Ok(())
    }

    fn think(&mut self) {
        let mut budget = self.state.budget.map_or(usize::MAX, |guards| guards.saturating_mul(HALVES));
        loop {
            self.ticker.work(self.state.clock.progress(self.ticker.tick().0), &mut budget);
            if self.ticker.has_work() {
                return;
            }
            let Some(sample) = self.state.backlog.pop_front() else { return };
            let outcome = self.ticker.open(sample);
            self.publish(outcome);
        }
    }

    fn publish(&mut self, outcome: Outcome) {
        for (guard, mut orders, stride) in outcome.orders {
            let Some(entry) = self.state.guards.get_mut(&guard) else { continue };
            orders.bark = orders.bark.or(entry.orders.bark.take());
            self.level.keep_clear_of_walls(orders.pose.position, &mut orders.path);
            match &mut entry.stride {
                Some(shown) if orders.tick >= entry.walks_from => *shown = stride,
                _ => orders.pose = entry.orders.pose,
            }
            entry.orders = orders;
        }
        for event in outcome.events {
            if let Event::Switched { fixture, is_on, .. } = &event
                && let Some(id) = self.ticker.grid().fixture_named(fixture)
            {
                self.state.fixtures[id] = *is_on;
            }
            self.state.events.push(event);
        }
    }

    fn show_strides(&mut self) {
        let progress = self.state.clock.progress(self.ticker.tick().0);
        for entry in self.state.guards.values_mut() {
            if let Some(Stride { from, to }) = entry.stride {
                entry.orders.pose = from.towards(to, progress);
                entry.orders.pose.position = self.level.clear_of_walls(entry.orders.pose.position);
            }
        }
    }

    /// Lets at most this many guards think in one update, or any number if it is `None`. If the budget is too small for the
    /// frame rate, the orders are the same but come late: see [`Squad::lag`].
    pub fn set_budget(&mut self, guards: Option<usize>) -> Result<(), Error> {
        if guards == Some(0) {
            return Err(Error::invalid("the budget must let at least 1 guard think"));
        }
        self.state.budget = guards;
        Ok(())
    }

    /// How many seconds the guards are behind the game, because of the budget.
    pub fn lag(&self) -> f64 {
        self.ticker.grid().scale().seconds(self.state.backlog.len() as f64)
    }

    /// The seconds until the squad next samples the game. A game that ends a frame there needs no interpolation.
    pub fn seconds_to_next_tick(&self) -> f64 {
        self.state.clock.seconds_to_next_sample()
    }

    /// What `guard` wants its body to do.
    pub fn orders(&self, guard: Guard) -> Result<&Orders, Error> {
        Ok(&self.entry(guard)?.orders)
    }

    /// What the guards did to the level and to one another in the last update.
    pub fn events(&self) -> &[Event] {
        &self.state.events
    }

    /// Every guard, in the order in which they joined.
    pub fn guards(&self) -> impl ExactSizeIterator<Item = Guard> {
        self.state.guards.keys().copied()
    }

    /// The guard called `name`.
    pub fn guard(&self, name: &str) -> Result<Guard, Error> {
        let names = self.state.guards.values().map(|entry| entry.name.as_str());
        let found = self.state.guards.iter().find(|(_, entry)| entry.name.as_str() == name);
        Ok(found.map(|(&guard, _)| guard).ok_or_else(|| Invalid::unknown("guard", name, names))?)
    }

    /// The name of `guard`.
    pub fn name(&self, guard: Guard) -> Result<&str, Error> {
        Ok(self.entry(guard)?.name.as_str())
    }

    /// The intruder that is called `name` in `[[targets]]`.
    pub fn intruder(&self, name: &str) -> Result<Intruder, Error> {
        let names = self.config.setup.targets.iter().map(|target| target.name.as_str());
        Ok(Intruder(Invalid::find("intruder", name, names)? as u32))
    }

    /// The level as it was given.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Starts or stops keeping a record of each tick. That changes no orders.
    #[doc(hidden)]
    pub fn set_recorded(&mut self, is_recorded: bool) {
        self.ticker.records = is_recorded.then(VecDeque::new);
    }

    /// Whether a record of each tick is kept.
    #[doc(hidden)]
    pub fn is_recorded(&self) -> bool {
        self.ticker.records.is_some()
    }

    /// The oldest record that has not been taken.
    #[doc(hidden)]
    pub fn take_record(&mut self) -> Option<TickRecord> {
        self.ticker.records.as_mut()?.pop_front()
    }

    /// The level and the intruders in cells, for a recording's scene.
    #[doc(hidden)]
    pub fn setup(&self) -> Setup {
        let mut setup = self.config.setup.clone();
        setup.survey = Some(self.level.frame.survey());
        setup
    }

    /// Checks the point that the game gave as `key`, and puts it into cells.
    fn locate(&self, key: &str, point: Vec2) -> Result<Point, Error> {
        Ok(self.level.locate(check_point(key, point)?, &self.config.setup.grid))
    }

    fn entry(&self, guard: Guard) -> Result<&Entry, Error> {
        self.state.guards.get(&guard).ok_or_else(|| {
            let has_left = (1..=self.state.last_handle).contains(&guard.0);
            let why = if has_left { "has despawned" } else { "never was in this squad" };
            Error::new(ErrorKind::StaleHandle, format!("guard {} {why}", guard.0))
        })
    }

    pub(crate) fn check_intruder(&self, intruder: Intruder) -> Result<(), Error> {
        let count = self.state.input.intruders.len();
        if intruder.index() < count {
            return Ok(());
        }
        let message =
            format!("there is no intruder {}; `[[targets]]` has {count}, numbered from 0", intruder.0);
        Err(Error::new(ErrorKind::StaleHandle, message))
    }
}
