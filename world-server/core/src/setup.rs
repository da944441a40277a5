//! What a world starts from. `posse-scenario` makes one from a user's files.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;

use posse_common::briefing::Kit;
use posse_common::fault::Fault;
use posse_common::geometry::{Cell, CellBox, Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId};
use posse_common::limits::MAX_SQUAD_PARTICLES;
use posse_common::motion::Motion;
use posse_common::random::Seed;
use posse_common::sensor::Sound;
use posse_common::spec::{Invalid, Spec, parse, within};
use posse_common::survey::Survey;
use serde::{Deserialize, Serialize};

/// A whole run, before its first tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The map, with every door open.
    pub grid: Arc<Grid>,
    /// Where it lies in metres, if that is known.
    pub survey: Option<Survey>,
    /// The root of all randomness.
    pub seed: Seed,
    /// The cells from which unplaced targets and recruits are drawn. It must not be empty.
    pub area: Vec<Cell>,
    /// The squad.
    pub guards: Vec<GuardSetup>,
    /// What a guard who joins from outside the squad gets.
    pub recruit: GuardSetup,
    /// Where recruits arrive, or anywhere in `area`.
    pub muster: Option<Point>,
    /// Whom they hunt.
    pub targets: Vec<TargetSetup>,
    /// Its doors.
    pub doors: Vec<DoorSetup>,
    /// The noises of every round.
    pub noises: Vec<NoiseSetup>,
    /// What lies on the floor at the start: the kind and the place of each object.
    pub objects: Vec<(String, Point)>,
    /// What goes wrong, and when. The world only carries the list: shells apply it.
    pub faults: Vec<Fault>,
    /// When rounds and the run end.
    pub limits: Limits,
}

impl Setup {
    /// Fails if `guards`, with a belief each about every target, would have too many particles together.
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

    /// An empty world on `grid`. Add guards and targets.
    pub fn new(grid: Arc<Grid>, seed: Seed) -> Self {
        let area = grid.sectors().largest_area();
        let recruit =
            GuardSetup::new("recruit".parse().expect("a valid name"), Pose::default(), Kit::default());
        Self {
            grid,
            survey: None,
            seed,
            area,
            guards: Vec::new(),
            recruit,
            muster: None,
            targets: Vec::new(),
            doors: Vec::new(),
            noises: Vec::new(),
            objects: Vec::new(),
            faults: Vec::new(),
            limits: Limits::default(),
        }
    }
}

/// One guard or fixed device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GuardSetup {
    /// His name.
    pub id: GuardId,
    /// Where he starts.
    pub pose: Pose,
    /// What he is told that he has.
    pub kit: Kit,
    /// His sensors as they really are, in the order of those in `kit`.
    pub true_sensors: Vec<Spec>,
}

impl GuardSetup {
    /// A guard who is told the truth about his sensors.
    pub fn new(id: GuardId, pose: Pose, kit: Kit) -> Self {
        Self { id, pose, true_sensors: kit.sensors.clone(), kit }
    }
}

/// One intruder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TargetSetup {
    /// Its name.
    pub name: String,
    /// Each round it starts at one of these, or anywhere if there are none.
    pub entries: Vec<Point>,
    /// What it does.
    pub plan: Plan,
    /// How it keeps out of sight, if it tries to.
    pub evasion: Option<Evasion>,
}

impl TargetSetup {
    /// A target that starts anywhere.
    pub fn new(name: &str, plan: Plan) -> Self {
        Self { name: name.to_owned(), entries: Vec::new(), plan, evasion: None }
    }
}

/// What an evading target can do. Its allowances are for each round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Evasion {
    /// It sees guards within this many cells, all round, if it has a line of sight.
    pub sight: f32,
    /// The noises that it can throw.
    pub throws: u32,
    /// The guards that it can knock out.
    pub knock_outs: u32,
    /// The ticks for which each stays out, unless he is revived.
    pub knock_out_ticks: u64,
}

impl Default for Evasion {
    fn default() -> Self {
        Self { sight: 14.0, throws: 3, knock_outs: 2, knock_out_ticks: 300 }
    }
}

impl Evasion {
    /// Checks every value.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("sight", self.sight, 0.0..=1000.0).and(within(
            "knock_out_ticks",
            self.knock_out_ticks,
            1..=1_000_000,
        ))
    }
}

/// A box of cells, which are wall while it is closed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DoorSetup {
    /// Its name.
    pub name: String,
    /// What it covers.
    pub cells: CellBox,
    /// Whether it is open as each round begins.
    pub open: bool,
    /// The ticks of each round, counting from 1, at which it goes from one state to the other.
    pub swings: BTreeSet<u64>,
}

impl DoorSetup {
    /// A door that stays closed until somebody orders it open.
    pub fn new(name: &str, cells: CellBox) -> Self {
        Self { name: name.to_owned(), cells, open: false, swings: BTreeSet::new() }
    }

    pub(crate) fn is_open_at(&self, round_tick: u64) -> bool {
        self.open == self.swings.range(..=round_tick).count().is_multiple_of(2)
    }

    pub(crate) fn middle(&self) -> Point {
        let (first, last) = (self.cells.min.centre(), self.cells.max.centre());
        Point::new(first.x.midpoint(last.x), first.y.midpoint(last.y))
    }
}

/// A noise that no target makes, such as a thrown stone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NoiseSetup {
    /// The tick of each round at which it comes, counting from 1.
    pub tick: u64,
    /// Where, and how loud.
    pub sound: Sound,
    /// The target that a listener takes it for.
    pub target: TargetId,
}

impl NoiseSetup {
    /// A noise at this tick of each round.
    pub fn new(tick: u64, sound: Sound, target: TargetId) -> Self {
        Self { tick, sound, target }
    }
}

/// How a target behaves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Plan {
    /// The guards are told of it, but it is not there.
    Absent,
    /// It moves at random until it is caught.
    Wander(Motion),
    /// It walks to an objective, stays a while, and leaves by one of its entries.
    Heist {
        /// What it has come for.
        objective: Point,
        /// Cells a tick.
        speed: f32,
        /// Ticks spent at the objective.
        linger: u64,
    },
}

/// When things end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The ticks after which a round is given up.
    pub round_ticks: u64,
    /// The run ends after this many ticks.
    pub ticks: Option<u64>,
    /// The run ends on this event.
    pub until: Option<Until>,
    /// The run ends after this many rounds.
    pub rounds: Option<u32>,
}

impl Limits {
    /// Whether neither a tick nor an event ends the run. A headless one is then a single round.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Until {
    /// A guard first senses a target.
    Detection,
    /// A guard first catches one.
    Capture,
    /// No event does.
    Never,
}

impl FromStr for Until {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        parse(name.into())
    }
}
