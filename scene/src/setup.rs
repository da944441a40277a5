//! The initial conditions of a run. `posse-scenario` builds them from a user's files.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;

use posse_common::briefing::Kit;
use posse_common::fault::Fault;
use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId};
use posse_common::limits::MAX_SQUAD_PARTICLES;
use posse_common::prior::Prior;
use posse_common::random::Seed;
use posse_common::sensor::Sound;
use posse_common::spec::{Invalid, Spec, parse, within};
use posse_common::survey::Survey;
use posse_common::tip::Tip;
use posse_common::units::{Dimension, Metres, Scale};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The default of `evasion.throw_range`.
const THROW_RANGE: Metres = Metres(14.0);
/// The default of `evasion.strike_range`. It exceeds a guard's reach, or the intruder would be caught first.
const STRIKE_RANGE: Metres = Metres(2.0);

/// Everything that defines a run, before its first tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The floor plan, with its fixtures in their usual states.
    pub grid: Arc<Grid>,
    /// Whether guards are briefed with the map's size alone.
    pub is_map_unknown: bool,
    /// The map's position and scale in metres, if known.
    pub survey: Option<Survey>,
    /// Whether results should be shown in metres and seconds, because the scenario is written in them.
    pub shows_units: bool,
    /// The seed from which every random stream derives.
    pub seed: Seed,
    /// The cells in which targets and recruits with no given position are placed. The list must not be empty.
    pub area: Vec<Cell>,
    /// The squad.
    pub guards: Vec<GuardSetup>,
    /// The template for a recruit: a guard that joins from outside the squad.
    pub recruit: GuardSetup,
    /// The point at which recruits arrive, or `None` for a random cell of `area`.
    pub muster: Option<Point>,
    /// The intruders that the squad hunts.
    pub targets: Vec<TargetSetup>,
    /// When doors and lamps change by themselves. One that is not listed starts each round in its usual state.
    pub schedules: Vec<FixtureSchedule>,
    /// The noises scheduled in every round.
    pub noises: Vec<NoiseSetup>,
    /// The tip-offs scheduled in every round.
    pub tips: Vec<TipSetup>,
    /// The kind and position of each object on the floor at the start.
    pub objects: Vec<(String, Point)>,
    /// The schedule of injected faults. The world only stores the list, and the shells apply it.
    pub faults: Vec<Fault>,
    /// When rounds and the run end.
    pub limits: Limits,
}

impl Setup {
    /// The true size of a cell and length of a tick. The grid's own scale differs if the defaults are in cells.
    pub fn scale(&self) -> Scale {
        let scale = self.grid.scale();
        let cell_metres = self.survey.map_or(scale.cell_metres(), |survey| survey.resolution);
        Scale::new(cell_metres, scale.tick_seconds()).unwrap_or(scale)
    }

    /// Fails if the total number of particles in `guards`, with one belief for each target, exceeds the limit.
    #[doc(hidden)]
    pub fn check_particle_total<'a>(
        &self,
        guards: impl IntoIterator<Item = &'a GuardSetup>,
    ) -> Result<(), Invalid> {
        let per_target = guards.into_iter().map(|guard| guard.kit.settings.belief.particles as u64);
        let total = per_target.fold(0, u64::saturating_add).saturating_mul(self.targets.len() as u64);
        if total <= MAX_SQUAD_PARTICLES {
            return Ok(());
        }
        Err(Invalid::new(format!(
            "guards x targets x particles comes to {total}, and the limit is {MAX_SQUAD_PARTICLES}"
        )))
    }

    /// Creates a set-up on `grid` with no guards or targets.
    pub fn new(grid: Arc<Grid>, seed: Seed) -> Self {
        let area = grid.sectors().largest_area();
        let recruit =
            GuardSetup::new("recruit".parse().expect("a valid name"), Pose::default(), Kit::default());
        Self {
            grid,
            survey: None,
            shows_units: false,
            seed,
            area,
            guards: Vec::new(),
            recruit,
            muster: None,
            targets: Vec::new(),
            schedules: Vec::new(),
            is_map_unknown: false,
            noises: Vec::new(),
            tips: Vec::new(),
            objects: Vec::new(),
            faults: Vec::new(),
            limits: Limits::default(),
        }
    }
}

/// The set-up of one guard or fixed device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GuardSetup {
    /// The guard's name.
    pub id: GuardId,
    /// The guard's initial pose.
    pub pose: Pose,
    /// The equipment and settings that the guard is briefed with.
    pub kit: Kit,
    /// The true parameters of the guard's sensors, in the order of those in `kit`.
    pub true_sensors: Vec<Spec>,
}

impl GuardSetup {
    /// Creates a guard whose true sensors are those in `kit`.
    pub fn new(id: GuardId, pose: Pose, kit: Kit) -> Self {
        Self { id, pose, true_sensors: kit.sensors.clone(), kit }
    }
}

/// The set-up of one intruder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TargetSetup {
    /// The intruder's name.
    pub name: String,
    /// The entrances. The intruder starts each round at one of them, or anywhere if there are none.
    pub entries: Vec<Point>,
    /// The intruder's behaviour.
    pub plan: Plan,
    /// The intruder's abilities to evade guards, or `None` if it ignores them.
    pub evasion: Option<Evasion>,
    /// Where guards expect the intruder to start. It has no effect on where the intruder does start.
    pub prior: Prior,
    /// The kinds of item that the intruder starts each round with, such as keys.
    pub items: BTreeSet<String>,
    /// The name of the loot fixture that is gone once the intruder has taken its objective.
    pub loot: Option<String>,
}

impl TargetSetup {
    /// Creates an intruder that starts anywhere and does not evade.
    pub fn new(name: &str, plan: Plan) -> Self {
        Self {
            name: name.to_owned(),
            entries: Vec::new(),
            plan,
            evasion: None,
            prior: Prior::default(),
            items: BTreeSet::new(),
            loot: None,
        }
    }
}

/// The abilities of an evading intruder. The allowances are renewed in each round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Evasion {
    /// The intruder sees guards within this many cells in any direction, given a line of sight.
    #[schemars(range(min = 0, max = 1000), extend("dimension" = Dimension::Length))]
    pub sight: f32,
    /// The number of noises that the intruder can throw.
    pub throws: u32,
    /// The number of guards that the intruder can knock out.
    pub knock_outs: u32,
    /// The number of ticks for which a struck guard stays unconscious, unless revived.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub knock_out_ticks: u64,
    /// How far the intruder can throw a noise, in cells. The default is 14 m.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    pub throw_range: Option<f32>,
    /// How far a strike reaches, in cells. The default is 2 m.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    pub strike_range: Option<f32>,
}

impl Default for Evasion {
    fn default() -> Self {
        Self {
            sight: 14.0,
            throws: 3,
            knock_outs: 2,
            knock_out_ticks: 300,
            throw_range: None,
            strike_range: None,
        }
    }
}

impl Evasion {
    /// Checks that every value is in range.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("sight", self.sight, 0.0..=1000.0)?;
        within("throw_range", self.throw_range.unwrap_or(0.0), 0.0..=10_000.0)?;
        within("strike_range", self.strike_range.unwrap_or(0.0), 0.0..=10_000.0)?;
        within("knock_out_ticks", self.knock_out_ticks, 1..=1_000_000)
    }

    /// The default abilities, which are physically the same at any `scale`.
    pub fn default_at(scale: Scale) -> Self {
        let default = Self::default();
        let sight = Dimension::Length.rescale(default.sight.into(), scale).min(1000.0) as f32;
        let knock_out_ticks = Dimension::Duration.rescale(default.knock_out_ticks as f64, scale);
        Self { sight, knock_out_ticks: knock_out_ticks.round().max(1.0) as u64, ..default }
    }

    /// How far the intruder can throw, in cells.
    #[doc(hidden)]
    pub fn throw_range_at(&self, scale: Scale) -> f32 {
        self.throw_range.unwrap_or(scale.cells(THROW_RANGE))
    }

    /// How far a strike reaches, in cells.
    #[doc(hidden)]
    pub fn strike_range_at(&self, scale: Scale) -> f32 {
        self.strike_range.unwrap_or(scale.cells(STRIKE_RANGE))
    }
}

/// When a door or a lamp changes by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FixtureSchedule {
    /// The fixture's name.
    pub fixture: String,
    /// Whether it is open or lit at the start of each round.
    pub starts_on: bool,
    /// The ticks of each round, counting from 1, at which it toggles.
    pub toggles: BTreeSet<u64>,
}

impl FixtureSchedule {
    /// Creates a schedule with no toggles.
    pub fn new(fixture: &str, starts_on: bool) -> Self {
        Self { fixture: fixture.to_owned(), starts_on, toggles: BTreeSet::new() }
    }

    /// The state that the schedule sets at `round_tick`, if it sets one: the initial state, toggled once for each toggle so far.
    #[doc(hidden)]
    pub fn change_at(&self, round_tick: u64) -> Option<bool> {
        let is_due = round_tick == 1 || self.toggles.contains(&round_tick);
        is_due.then(|| self.starts_on == self.toggles.range(..=round_tick).count().is_multiple_of(2))
    }
}

/// A scheduled noise that no target makes, such as a thrown stone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NoiseSetup {
    /// The tick of each round at which the noise occurs, counting from 1.
    pub tick: u64,
    /// The noise's position and loudness.
    pub sound: Sound,
    /// The target that listeners attribute the noise to.
    pub target: TargetId,
}

impl NoiseSetup {
    /// Creates a noise that occurs at `tick` of each round.
    pub fn new(tick: u64, sound: Sound, target: TargetId) -> Self {
        Self { tick, sound, target }
    }
}

/// A scheduled tip-off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TipSetup {
    /// The tick of each round at which the guard gets the tip, counting from 1.
    pub tick: u64,
    /// The guard that gets it.
    pub guard: GuardId,
    /// What the guard is told.
    pub tip: Tip,
}

impl TipSetup {
    /// Creates a tip-off that `guard` gets at `tick` of each round.
    pub fn new(tick: u64, guard: GuardId, tip: Tip) -> Self {
        Self { tick, guard, tip }
    }
}

/// How a target behaves.
#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    /// The guards are briefed about the target, but the target is not on the map.
    Absent,
    /// The target moves by this registered motion model until it is caught.
    Wander(Spec),
    /// The target walks to an objective, stays there for a time, and leaves by one of its entrances.
    Heist {
        /// The position of the objective.
        objective: Point,
        /// The walking speed, in cells per tick.
        speed: f32,
        /// Ticks spent at the objective.
        linger: u64,
    },
}

/// The conditions that end a round and a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// A round times out after this many ticks.
    pub round_ticks: u64,
    /// The run ends after this many ticks.
    pub ticks: Option<u64>,
    /// The run ends on this event.
    pub until: Option<Until>,
    /// The run ends after this many rounds.
    pub rounds: Option<u32>,
}

impl Limits {
    /// Whether neither a tick count nor an event ends the run. A headless run is then a single round.
    #[doc(hidden)]
    pub fn is_open_ended(self) -> bool {
        self.ticks.is_none() && self.until.is_none()
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { round_ticks: 2000, ticks: None, until: None, rounds: None }
    }
}

/// The event that ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Until {
    /// The first genuine detection of a target.
    Detection,
    /// The first capture of a target.
    Capture,
    /// No event ends the run.
    Never,
}

impl FromStr for Until {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        parse(name.into())
    }
}
