//! One line of `--trace`.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, Round, Tick};
use posse_common::reply::Report;
use posse_common::team::Alert;
use serde::Serialize;

use crate::body::Guard;
use crate::world::World;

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
    /// Where the targets really are.
    pub targets: Vec<TargetTrace>,
    /// Every guard, up or down.
    pub guards: Vec<GuardTrace>,
    /// What is still on the floor.
    pub objects: Vec<ObjectTrace>,
}

/// One object at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ObjectTrace {
    /// Its kind.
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
    /// Its name.
    pub id: String,
    /// Cells from the left edge.
    pub x: f32,
    /// Cells from the top edge.
    pub y: f32,
    /// The same place in metres, if the map has a resolution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metres: Option<[f64; 2]>,
    /// Whether it has been neither caught nor let out.
    pub at_large: bool,
}

/// One guard at one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GuardTrace {
    /// His name.
    pub id: GuardId,
    /// Cells from the left edge.
    pub x: f32,
    /// Cells from the top edge.
    pub y: f32,
    /// The same place in metres, if the map has a resolution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metres: Option<[f64; 2]>,
    /// Degrees from +x towards +y.
    pub heading: f32,
    /// Whether his process is connected.
    pub up: bool,
    /// The names in his stack, lowest first, as he last reported them.
    pub layers: Vec<String>,
    /// Those that controlled an effector.
    pub active: Vec<String>,
    /// What each layer was doing, why it was idle, or what subsumed it, in the order of `layers`.
    pub reasons: Vec<String>,
    /// Whether he is unconscious.
    pub knocked_out: bool,
    /// How alarmed he is.
    pub alert: Alert,
    /// What he said as he came into this tick.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bark: Option<String>,
    /// How many he has of each kind of item.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inventory: BTreeMap<String, u32>,
    /// `[x, y, weight]` for his first target, if particles were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particles: Option<Vec<[f32; 3]>>,
}

impl TraceLine {
    pub(crate) fn new<'a>(
        world: &World,
        with_particles: bool,
        report: impl Fn(&GuardId) -> Option<&'a Report>,
    ) -> Self {
        let metres = |place| world.setup.survey.map(|survey| survey.to_metres(place));
        let targets =
            world.targets.iter().filter(|target| target.whereabouts().is_some()).map(|target| TargetTrace {
                id: target.name().to_owned(),
                x: target.position().x,
                y: target.position().y,
                metres: metres(target.position()),
                at_large: target.is_at_large(),
            });
        let guards = world.guards.iter().map(|guard| GuardTrace {
            metres: metres(guard.pose.position),
            ..GuardTrace::new(guard, with_particles, report(&guard.setup.id))
        });
        let objects = world.objects().map(|object| ObjectTrace {
            kind: object.kind.clone(),
            x: object.position.x,
            y: object.position.y,
        });
        Self {
            version: 1,
            tick: world.tick(),
            round: world.round(),
            targets: targets.collect(),
            guards: guards.collect(),
            objects: objects.collect(),
        }
    }
}

impl GuardTrace {
    fn new(guard: &Guard, with_particles: bool, report: Option<&Report>) -> Self {
        let (id, pose, up) = (&guard.setup.id, guard.pose, guard.up);
        let layers = report.map_or(&[][..], |report| &report.layers);
        let cloud = report.and_then(|report| report.particles.as_ref()).filter(|_| up);
        let particles = cloud
            .into_iter()
            .flat_map(|cloud| cloud.iter())
            .map(|(point, weight)| [point.x, point.y, weight]);
        Self {
            id: id.clone(),
            x: pose.position.x,
            y: pose.position.y,
            metres: None,
            heading: pose.heading,
            up,
            layers: layers.iter().map(|layer| layer.name.clone()).collect(),
            active: layers
                .iter()
                .filter(|layer| up && !layer.won.is_empty())
                .map(|layer| layer.name.clone())
                .collect(),
            reasons: layers.iter().map(|layer| layer.reason.clone()).collect(),
            knocked_out: guard.out_until.is_some(),
            alert: report.map(|report| report.alert).unwrap_or_default(),
            bark: guard.bark.clone(),
            inventory: guard.inventory.clone(),
            particles: with_particles.then(|| particles.collect()),
        }
    }
}
