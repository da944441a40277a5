//! One line of `--trace`.

use posse_common::geometry::Pose;
use posse_common::ids::{GuardId, Round, Tick};
use posse_common::reply::Report;
use serde::Serialize;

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
    /// Degrees from +x towards +y.
    pub heading: f32,
    /// Whether his process is connected.
    pub up: bool,
    /// The names in his stack, lowest first, as he last reported them.
    pub layers: Vec<String>,
    /// Those that controlled an effector.
    pub active: Vec<String>,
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
        let targets =
            world.targets.iter().filter(|target| target.whereabouts().is_some()).map(|target| TargetTrace {
                id: target.name().to_owned(),
                x: target.position().x,
                y: target.position().y,
                at_large: target.is_at_large(),
            });
        let guards =
            world.guards().map(|(id, pose, up)| GuardTrace::new(id, pose, up, with_particles, report(id)));
        Self {
            version: 1,
            tick: world.tick(),
            round: world.round(),
            targets: targets.collect(),
            guards: guards.collect(),
        }
    }
}

impl GuardTrace {
    fn new(id: &GuardId, pose: Pose, up: bool, with_particles: bool, report: Option<&Report>) -> Self {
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
            heading: pose.heading,
            up,
            layers: layers.iter().map(|layer| layer.name.clone()).collect(),
            active: layers
                .iter()
                .filter(|layer| up && !layer.won.is_empty())
                .map(|layer| layer.name.clone())
                .collect(),
            particles: with_particles.then(|| particles.collect()),
        }
    }
}
