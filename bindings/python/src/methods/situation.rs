//! A [`Situation`], as the fields of `posse.Situation`.

use posse_agent_core::behavior::Situation;
use posse_common::geometry::Point;
use posse_common::team::Comrade;
use posse_common::units::Metres;
use pyo3::prelude::*;
use serde_json::json;

use super::grid_cache::GridCache;
use crate::arrays::{RawPoint, RawPose, raw_point, raw_pose};
use crate::belief::RawBelief;
use crate::grid::Grid;

/// A goal in a wall, as the middle of a block may be, is moved to floor within this distance.
const GOAL_TOLERANCE: Metres = Metres(4.0);

#[derive(IntoPyObject)]
pub(super) struct RawSituation<'py> {
    guard: String,
    tick: u64,
    pose: RawPose,
    speed: f32,
    /// The angle and the range.
    view: Option<(f32, f32)>,
    grid: Bound<'py, Grid>,
    ground: Bound<'py, Grid>,
    beliefs: Vec<RawBelief<'py>>,
    /// Each one's name, position and claimed goal.
    peers: Vec<(String, RawPoint, Option<RawPoint>)>,
    alert: String,
    /// The kind and the place.
    stimulus: Option<(String, RawPoint)>,
    is_responding: bool,
    has_target_in_sight: bool,
}

#[derive(Debug, Default)]
pub(super) struct SituationConverter {
    grids: GridCache,
    grounds: GridCache,
}

impl SituationConverter {
    pub(super) fn convert<'py>(
        &self,
        py: Python<'py>,
        situation: &Situation<'_>,
    ) -> PyResult<RawSituation<'py>> {
        let grid = self.grids.get(py, situation.grid)?;
        let belief = |outlook| RawBelief::new(grid.clone(), situation.me, situation.tick, outlook);
        let peer = |peer: &Comrade<'_>| {
            (peer.id.to_string(), raw_point(peer.position), peer.claim.map(|claim| raw_point(claim.goal)))
        };
        let stimulus = situation.stimulus.map(|stimulus| {
            (json!(stimulus.kind).as_str().unwrap_or_default().to_owned(), raw_point(stimulus.at))
        });
        Ok(RawSituation {
            guard: situation.me.to_string(),
            tick: situation.tick.0,
            pose: raw_pose(situation.pose),
            speed: situation.body.speed,
            view: situation.view.map(|view| (view.angle, view.range)),
            beliefs: situation.outlooks.iter().map(belief).collect(),
            ground: self.grounds.get(py, situation.ground())?,
            grid,
            peers: situation.comrades.iter().map(peer).collect(),
            alert: situation.alert.to_string(),
            stimulus,
            is_responding: situation.is_responding,
            has_target_in_sight: situation.has_target_in_sight,
        })
    }
}

/// The place nearest to `goal` that the guard can walk to, if there is one.
pub(super) fn reachable_near(situation: &Situation<'_>, goal: [f32; 2]) -> Option<Point> {
    let goal = Point::from(goal);
    if situation.grid.is_walkable(goal.cell()) {
        return situation.approach(goal);
    }
    situation.approach(situation.ground().floor_near(goal, situation.cells(GOAL_TOLERANCE))?)
}
