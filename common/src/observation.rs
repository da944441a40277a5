//! What the world tells a guard at each tick.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, Point, Pose};
use crate::grid::Terrain;
use crate::ids::{GuardId, ObjectId, Round, TargetId};
use crate::spec::{Invalid, within};

/// One tick, as one guard perceives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// A new round means that beliefs start afresh.
    pub round: Round,
    /// His own pose.
    pub pose: Pose,
    /// One for each sensor and each target still at large.
    pub readings: Vec<Reading>,
    /// The targets that are out of this round, because they were caught or got away.
    pub settled: Vec<TargetId>,
    /// Whom his radio reaches.
    pub reach: Reach,
    /// He is unconscious: he senses nothing, his radio is dead and his action is ignored.
    pub knocked_out: bool,
    /// How many he has of each kind of item.
    pub inventory: BTreeMap<String, u32>,
    /// The objects that he notices, nearest first.
    pub objects: Vec<Object>,
    /// The comrades whom he notices lying on the ground, nearest first. They may or may not be beyond help.
    pub fallen: Vec<(GuardId, Point)>,
    /// What he should send besides his action.
    pub wanted: Wanted,
    /// The settings that somebody has changed since his briefing.
    pub tuning: Tuning,
    /// Every cell that is not at present as his briefing has it, such as a door. Each observation lists them all.
    pub changed_cells: Vec<(Cell, Terrain)>,
}

impl Observation {
    /// An observation with nothing in it but the round and the pose.
    pub fn new(round: Round, pose: Pose) -> Self {
        Self { round, pose, ..Self::default() }
    }
}

/// What one sensor returned about one target. Nothing marks a false alarm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The sensor's place in the briefing's list.
    pub sensor: usize,
    /// The target.
    pub target: TargetId,
    /// What the numbers mean depends on the sensor. None means that nothing was sensed.
    pub values: Vec<f32>,
}

/// Something on the floor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// Names it to the hands.
    pub id: ObjectId,
    /// The kind of item that it is once picked up.
    pub kind: String,
    /// Where it lies.
    pub position: Point,
}

/// The guards within radio range, alive or not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Nearest first, and no more than 16.
    pub nearest: Vec<GuardId>,
    /// Whether every guard is in reach, listed or not.
    pub unlimited: bool,
}

impl Reach {
    /// Whether a message would get to `guard`.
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
    /// A report of why he acted.
    pub report: bool,
    /// His particles, in that report.
    pub particles: bool,
    /// A sketch of each belief, in that report.
    pub beliefs: bool,
    /// Notes of what he sent, received and handed over.
    pub notes: bool,
}

/// Settings that can be changed while a guard runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuning {
    /// His tau.
    pub tau: Option<f32>,
    /// His trust in those peers for whom he has no exception.
    pub trust: Option<f32>,
}

impl Tuning {
    /// Both values must be from 0 to 1.
    pub fn new(tau: Option<f32>, trust: Option<f32>) -> Result<Self, Invalid> {
        within("tau", tau.unwrap_or_default(), 0.0..=1.0)?;
        within("trust", trust.unwrap_or_default(), 0.0..=1.0).map(|()| Self { tau, trust })
    }

    /// These values, and those of `earlier` where there are none.
    pub fn or(self, earlier: Self) -> Self {
        Self { tau: self.tau.or(earlier.tau), trust: self.trust.or(earlier.trust) }
    }
}
