//! What the world tells a guard at each tick.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::detection::Detection;
use crate::geometry::{Cell, Point, Pose};
use crate::grid::{Fixture, Terrain};
use crate::ids::{GuardId, ObjectId, Round, TargetId};
pub use crate::map_news::MapBlock;
use crate::spec::{Invalid, within};
use crate::tip::Tip;

/// One tick, as one guard perceives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// The current round. A guard resets its beliefs when the round changes.
    pub round: Round,
    /// The guard's own pose.
    pub pose: Pose,
    /// One reading for each sensor and each target still at large.
    pub readings: Vec<Reading>,
    /// The awareness meters that have reached a glimpse, of the sensors that take time to notice a target.
    #[serde(default)]
    pub awareness: Vec<MeterLevel>,
    /// What a game says that the guard saw or heard, apart from its readings. Posse's world gives none.
    #[serde(default)]
    pub detections: Vec<Detection>,
    /// The tip-offs that the guard gets in this tick.
    #[serde(default)]
    pub tips: Vec<Tip>,
    /// The targets that are out of this round, because they were caught or got away.
    pub settled: Vec<TargetId>,
    /// The guards that this guard's radio reaches.
    pub reach: Reach,
    /// Whether the guard is unconscious: it senses nothing, its radio is off and its action is ignored.
    pub knocked_out: bool,
    /// How many items of each kind the guard carries.
    pub inventory: BTreeMap<String, u32>,
    /// The objects that the guard notices, nearest first.
    pub objects: Vec<Object>,
    /// The guards that this guard notices lying on the ground, nearest first. Not all of them can be revived.
    pub fallen: Vec<(GuardId, Point)>,
    /// The positions of the other guards that stand within 3 m, nearest first.
    #[serde(default)]
    pub bystanders: Vec<(GuardId, Point)>,
    /// Whether this round began with every guard back at its starting pose.
    #[serde(default)]
    pub is_fresh_start: bool,
    /// The optional parts that the guard's reply should include.
    pub wanted: Wanted,
    /// The settings that an observer has changed since the briefing.
    pub tuning: Tuning,
    /// Every cell that the guard knows to differ from the briefing's map. Each observation lists them all. Posse's world
    /// lists as wall the fixtures that barred the guard when it last saw them, which is all that a simple guard needs.
    pub changed_cells: Vec<(Cell, Terrain)>,
    /// The doors, lamps, lockers and loot that the guard sees.
    #[serde(default)]
    pub fixtures: Vec<SeenFixture>,
    /// On an unknown map, what those fixtures are, and the vents that the guard sees.
    #[serde(default)]
    pub discovered: Vec<Fixture>,
    /// On an unknown map, the ground that the guard sees.
    #[serde(default)]
    pub blocks: Vec<MapBlock>,
}

impl Observation {
    /// An observation with nothing in it but the round and the pose.
    pub fn new(round: Round, pose: Pose) -> Self {
        Self { round, pose, ..Self::default() }
    }
}

/// What one sensor returned about one target. A false alarm looks like any other reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The sensor's index in the briefing's list.
    pub sensor: usize,
    /// The target.
    pub target: TargetId,
    /// The reading's numbers, whose meaning depends on the sensor. An empty list means that nothing was sensed.
    pub values: Vec<f32>,
}

/// How far one sensor has got with noticing one target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeterLevel {
    /// The sensor's index in the briefing's list.
    pub sensor: usize,
    /// The target.
    pub target: TargetId,
    /// From 0 to 1. Below 1, the sensor's reading is only a glimpse.
    pub level: f32,
}

/// A fixture that a guard sees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenFixture {
    /// The fixture's name.
    pub name: String,
    /// Whether it is open, lit or in its place.
    pub is_on: bool,
    /// Whether it is out of its usual state, and the guard or a comrade in its sight is still at it after working it.
    pub is_attended: bool,
}

/// An object on the floor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// The id by which a guard picks the object up.
    pub id: ObjectId,
    /// The kind of item that the object becomes when it is picked up.
    pub kind: String,
    /// The object's position.
    pub position: Point,
}

/// The guards within radio range, alive or not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Up to 16 guards in range, nearest first.
    pub nearest: Vec<GuardId>,
    /// Whether every guard is in reach, listed or not.
    pub unlimited: bool,
}

impl Reach {
    /// Whether `guard` is in radio range.
    pub fn includes(&self, guard: &GuardId) -> bool {
        self.unlimited || self.nearest.contains(guard)
    }
}

/// The optional parts of a reply, which cost time and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wanted {
    /// A digest of belief and stack, for the state hash.
    pub digest: bool,
    /// A report of why the guard acted.
    pub report: bool,
    /// The guard's particles, in that report.
    pub particles: bool,
    /// A sketch of each belief, in that report.
    pub beliefs: bool,
    /// Notes of what the guard sent, received and handed over.
    pub notes: bool,
    /// The guard's readings, in the trace. The world keeps those itself, so this adds nothing to a reply.
    #[serde(default)]
    pub readings: bool,
    /// An event for every message that the guard sends or receives, of whatever kind, and a note of it if notes are wanted.
    #[serde(default)]
    pub messages: bool,
}

impl Wanted {
    /// Adds what a recording holds.
    #[doc(hidden)]
    pub fn add_for_recording(&mut self) {
        self.report = true;
        self.beliefs = true;
        self.notes = true;
        self.messages = true;
    }
}

/// Settings that can be changed while a guard runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The guard's send threshold, `belief.tau`.
    pub tau: Option<f32>,
    /// The guard's trust in peers that `belief.trust_in` does not list.
    pub trust: Option<f32>,
}

impl Tuning {
    /// Creates a tuning. Both values must be from 0 to 1.
    pub fn new(tau: Option<f32>, trust: Option<f32>) -> Result<Self, Invalid> {
        within("tau", tau.unwrap_or_default(), 0.0..=1.0)?;
        within("trust", trust.unwrap_or_default(), 0.0..=1.0)?;
        Ok(Self { tau, trust })
    }

    /// This tuning, with each unset value taken from `earlier`.
    pub fn or(self, earlier: Self) -> Self {
        Self { tau: self.tau.or(earlier.tau), trust: self.trust.or(earlier.trust) }
    }
}
