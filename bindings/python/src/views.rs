//! Observations, events and the truth, as the fields of the Python classes of the same names.

use posse_common::briefing::Briefing;
use posse_common::ids::Tick;
use posse_common::observation::{Observation, Reading};
use posse_common::team::Alert;
use posse_recording::frame;
use posse_world_core::{Event, IntruderObservation, SeenGuard, World};
use pyo3::prelude::*;

use crate::arrays::{RawPoint, RawPose, Vector, raw_point, raw_pose, vector};

#[derive(IntoPyObject)]
pub(crate) struct RawGuardObservation<'py> {
    pose: RawPose,
    /// The sensor's kind and index, the target and the values.
    readings: Vec<(String, usize, String, Option<Vector<'py>>)>,
    peers: Vec<String>,
    knocked_out: bool,
    alert: String,
}

impl<'py> RawGuardObservation<'py> {
    pub(crate) fn new(py: Python<'py>, observation: &Observation, briefing: &Briefing, alert: Alert) -> Self {
        let readings = observation.readings.iter().map(|Reading { sensor, target, values }| {
            let kind = briefing.kit.sensors[*sensor].kind.clone();
            (kind, *sensor, briefing.targets[target.index()].clone(), raw_reading(py, values))
        });
        Self {
            pose: raw_pose(observation.pose),
            readings: readings.collect(),
            peers: observation.reach.nearest.iter().map(ToString::to_string).collect(),
            knocked_out: observation.knocked_out,
            alert: alert.to_string(),
        }
    }
}

/// A non-detection is `None`.
pub(crate) fn raw_reading<'py>(py: Python<'py>, values: &[f32]) -> Option<Vector<'py>> {
    (!values.is_empty()).then(|| vector(py, values))
}

#[derive(IntoPyObject)]
pub(crate) struct RawIntruderObservation {
    position: RawPoint,
    at_large: bool,
    objective: Option<RawPoint>,
    loot: f32,
    exits: Vec<RawPoint>,
    throws: u32,
    knock_outs: u32,
    victim: Option<String>,
    operable: Option<String>,
    light: f32,
    items: Vec<String>,
    /// Each one's name and pose, and whether it is conscious.
    guards: Vec<(String, RawPose, bool)>,
}

impl From<IntruderObservation> for RawIntruderObservation {
    fn from(observation: IntruderObservation) -> Self {
        let seen = |guard: &SeenGuard| (guard.id.to_string(), raw_pose(guard.pose), guard.conscious);
        Self {
            position: raw_point(observation.position),
            at_large: observation.at_large,
            objective: observation.objective.map(raw_point),
            loot: observation.loot,
            exits: observation.exits.into_iter().map(raw_point).collect(),
            throws: observation.throws,
            knock_outs: observation.knock_outs,
            victim: observation.victim.map(|guard| guard.to_string()),
            operable: observation.operable,
            light: observation.light,
            items: observation.items.into_iter().collect(),
            guards: observation.guards.iter().map(seen).collect(),
        }
    }
}

#[derive(IntoPyObject)]
pub(crate) struct RawEvent {
    tick: u64,
    name: String,
    guard: Option<String>,
    subject: Option<String>,
    detail: Option<String>,
    position: Option<RawPoint>,
}

/// The world's events, with the fields that a recording gives them.
pub(crate) fn raw_events(events: &[(Tick, Event)]) -> Vec<RawEvent> {
    let given = |text: String| (!text.is_empty()).then_some(text);
    let mut converted = Vec::new();
    for event in frame::events(events, &[]) {
        let note = event.note.unwrap_or_default();
        converted.push(RawEvent {
            tick: event.tick,
            name: note.event,
            guard: given(event.guard),
            subject: given(note.subject),
            detail: given(note.detail),
            position: event.position.map(|point| (point.x, point.y)),
        });
    }
    converted
}

#[derive(IntoPyObject)]
pub(crate) struct RawTruth {
    guards: Vec<(String, RawPose)>,
    targets: Vec<(String, RawPoint)>,
    at_large: Vec<String>,
}

impl RawTruth {
    pub(crate) fn of(world: &World) -> Self {
        let targets =
            || world.setup().targets.iter().map(|target| target.name.clone()).zip(world.target_views());
        Self {
            guards: world.guards().map(|(guard, pose, _)| (guard.to_string(), raw_pose(pose))).collect(),
            targets: targets().filter_map(|(name, view)| Some((name, raw_point(view.position?)))).collect(),
            at_large: targets().filter(|(_, view)| view.at_large).map(|(name, _)| name).collect(),
        }
    }
}
