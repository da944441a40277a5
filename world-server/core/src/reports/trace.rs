//! The trace format: `--trace` writes one [`TraceLine`] for each tick.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, Round, Tick};
use posse_common::observation::{Object, Reading};
use posse_common::reply::Report;
use posse_common::stimulus::StimulusKind;
use posse_common::survey::Survey;
use posse_common::team::Alert;
use posse_scene::TargetSetup;
use serde::Serialize;

use crate::intruder::Intruder;
use crate::physics::Guard;

/// The world and its guards at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TraceLine {
    /// The version of this format.
    pub version: u32,
    /// The tick.
    pub tick: Tick,
    /// The round.
    pub round: Round,
    /// The true state of each target that is not absent.
    pub targets: Vec<TargetTrace>,
    /// Every guard, up or down.
    pub guards: Vec<GuardTrace>,
    /// The objects still on the floor.
    pub objects: Vec<ObjectTrace>,
}

/// One object at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ObjectTrace {
    /// The object's kind.
    pub kind: String,
    /// Cells from the left edge.
    pub x: f32,
    /// Cells from the top edge.
    pub y: f32,
}

/// One target at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TargetTrace {
    /// The target's name.
    pub id: String,
    /// Cells from the left edge.
    pub x: f32,
    /// Cells from the top edge.
    pub y: f32,
    /// The position in metres, if the map has a resolution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metres: Option<[f64; 2]>,
    /// Whether the target has neither been caught nor escaped.
    pub at_large: bool,
}

/// One guard at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GuardTrace {
    /// The guard's name.
    pub id: GuardId,
    /// Cells from the left edge.
    pub x: f32,
    /// Cells from the top edge.
    pub y: f32,
    /// The position in metres, if the map has a resolution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metres: Option<[f64; 2]>,
    /// Degrees from +x towards +y.
    pub heading: f32,
    /// Whether the guard's process is connected.
    pub up: bool,
    /// The names of the layers in the guard's stack, lowest first, from the guard's latest report.
    pub layers: Vec<String>,
    /// The names of the layers that controlled an effector.
    pub active: Vec<String>,
    /// What each layer was doing, why it was idle, or what subsumed it, in the order of `layers`.
    pub reasons: Vec<String>,
    /// Whether the guard is knocked out.
    pub knocked_out: bool,
    /// The guard's alert level.
    pub alert: Alert,
    /// The guard's fullest awareness meter, from 0 to 1.
    pub awareness: f32,
    /// The kind of stimulus that the guard is attending to, unless it is calm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stimulus: Option<StimulusKind>,
    /// Whether the guard is one of those that respond to that stimulus.
    pub responding: bool,
    /// How much of a radio call the guard has made, from 0 to 1, while it makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<f32>,
    /// The bark of the action that led to this tick.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bark: Option<String>,
    /// The number of items of each kind that the guard carries.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inventory: BTreeMap<String, u32>,
    /// `[x, y, weight]` of each particle in the guard's belief about the first target, if particles were requested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particles: Option<Vec<[f32; 3]>>,
    /// What the guard's sensors returned in this tick, if readings were requested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readings: Option<Vec<ReadingTrace>>,
}

/// What one sensor returned about one target, as the guard received it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReadingTrace {
    /// The sensor's index in the guard's kit.
    pub sensor: usize,
    /// The sensor's kind, which decides what the values mean.
    pub kind: String,
    /// The target's name.
    pub target: String,
    /// The reading's numbers. The list is empty for a non-detection.
    pub values: Vec<f32>,
}

impl ReadingTrace {
    pub(crate) fn new(reading: &Reading, guard: &Guard, targets: &[TargetSetup]) -> Self {
        Self {
            sensor: reading.sensor,
            kind: guard.setup().kit.sensors[reading.sensor].kind.clone(),
            target: targets[reading.target.index()].name.clone(),
            values: reading.values.clone(),
        }
    }
}

impl TraceLine {
    pub(crate) const VERSION: u32 = 1;
}

impl ObjectTrace {
    pub(crate) fn new(object: &Object) -> Self {
        Self { kind: object.kind.clone(), x: object.position.x, y: object.position.y }
    }
}

impl TargetTrace {
    /// Returns `None` for an absent intruder.
    pub(crate) fn new(intruder: &Intruder, survey: Option<Survey>) -> Option<Self> {
        let position = intruder.position_if_present()?;
        Some(Self {
            id: intruder.name().to_owned(),
            x: position.x,
            y: position.y,
            metres: survey.map(|survey| survey.to_metres(position)),
            at_large: intruder.is_at_large(),
        })
    }
}

impl GuardTrace {
    pub(crate) fn new(
        guard: &Guard,
        survey: Option<Survey>,
        report: Option<&Report>,
        with_particles: bool,
    ) -> Self {
        let pose = guard.pose();
        let layers = report.map_or(&[][..], |report| &report.layers);
        // The last report of a guard that is down is stale, so it gives no active layers or particles.
        let live_report = if guard.is_up() { report } else { None };
        Self {
            id: guard.id().clone(),
            x: pose.position.x,
            y: pose.position.y,
            metres: survey.map(|survey| survey.to_metres(pose.position)),
            heading: pose.heading,
            up: guard.is_up(),
            layers: layers.iter().map(|layer| layer.name.clone()).collect(),
            active: live_report.map(active_layers).unwrap_or_default(),
            reasons: layers.iter().map(|layer| layer.reason.clone()).collect(),
            knocked_out: guard.is_knocked_out(),
            alert: report.map(|report| report.alert).unwrap_or_default(),
            awareness: live_report.map_or(0.0, |report| report.awareness),
            stimulus: live_report.and_then(|report| report.stimulus),
            responding: live_report.is_some_and(|report| report.is_responding),
            call: live_report.and_then(|report| report.call),
            bark: guard.bark().map(str::to_owned),
            inventory: guard.inventory().clone(),
            particles: with_particles.then(|| live_report.map(particles).unwrap_or_default()),
            readings: None,
        }
    }
}

fn active_layers(report: &Report) -> Vec<String> {
    report.layers.iter().filter(|layer| !layer.won.is_empty()).map(|layer| layer.name.clone()).collect()
}

fn particles(report: &Report) -> Vec<[f32; 3]> {
    let Some(particles) = &report.particles else { return Vec::new() };
    particles.iter().map(|(point, weight)| [point.x, point.y, weight]).collect()
}
