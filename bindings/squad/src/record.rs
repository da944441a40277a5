//! What a recorder gets of each tick, in cells.

use std::collections::BTreeMap;

use posse_common::geometry::{Point, Pose};
use posse_common::ids::{GuardId, Round, Tick};
use posse_common::observation::Object;
use posse_common::reply::{Note, Report};
use posse_common::sensor::Outline;

/// One tick.
#[derive(Clone, Debug, Default)]
pub struct TickRecord {
    pub tick: Tick,
    pub round: Round,
    pub round_start: Tick,
    pub guards: Vec<GuardRecord>,
    /// Each intruder's position if it has one, and whether it is at large.
    pub intruders: Vec<(Option<Point>, bool)>,
    /// Whether each fixture is on.
    pub fixtures: Vec<bool>,
    pub objects: Vec<Object>,
    pub events: Vec<EventRecord>,
}

#[derive(Clone, Debug)]
pub struct GuardRecord {
    pub id: GuardId,
    pub pose: Pose,
    pub is_down: bool,
    pub has_legs: bool,
    pub outlines: Vec<Outline>,
    pub inventory: BTreeMap<String, u32>,
    pub report: Option<Report>,
}

/// An event, under the name that Posse's world or a guard would log it by.
#[derive(Clone, Debug)]
pub struct EventRecord {
    pub guard: Option<GuardId>,
    pub at: Option<Point>,
    pub note: Note,
}

impl EventRecord {
    pub(crate) fn new(event: &str, guard: Option<&GuardId>, subject: &str, at: Option<Point>) -> Self {
        let mut note = Note::default();
        event.clone_into(&mut note.event);
        subject.clone_into(&mut note.subject);
        Self { guard: guard.cloned(), at, note }
    }
}
