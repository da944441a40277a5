//! The `patrol` layer: walks a closed route. A guard with several routes walks a lap of each in turn.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::limits::MAX_WAYPOINTS;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, length_within, parse_params};
use posse_common::units::Dimension;
use posse_common::waypoint::Waypoint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::ON_THE_SPOT;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PatrolParams {
    /// The waypoints, in order. The last leads back to the first.
    route: Vec<Waypoint>,
    /// The ticks for which the guard stands at each waypoint that has no `wait` of its own.
    #[serde(default)]
    #[schemars(extend("dimension" = Dimension::Duration))]
    wait: u32,
}

#[derive(Debug)]
struct Patrol {
    params: PatrolParams,
    /// The positions of the waypoints.
    route: Vec<Point>,
    state: Lap,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Lap {
    /// The index of the waypoint that the guard is walking to. While it is unset, the guard joins at the nearest one.
    next: Option<usize>,
    /// The arrivals at a waypoint in this lap.
    visited: usize,
    /// The ticks that the guard has stood at the waypoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    waited: Option<u32>,
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry.register("patrol", build).describe::<PatrolParams>("Walks a closed route");
}

fn build(params: &Params, grid: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let params: PatrolParams = parse_params(params)?;
    length_within("route", params.route.len(), 1..=MAX_WAYPOINTS)?;
    for (index, Waypoint(stop)) in params.route.iter().enumerate() {
        let key = format!("route[{index}]");
        grid.check_walkable(stop.at).map_err(|bad| bad.under(&key))?;
        if stop.heading.is_some() && stop.wait.unwrap_or(params.wait) == 0 {
            return Err(Invalid::new("a guard takes up a `heading` only if it has a `wait` there").under(key));
        }
    }
    let route = params.route.iter().map(|Waypoint(stop)| stop.at).collect();
    Ok(Box::new(Patrol { params, route, state: Lap::default() }))
}

impl Patrol {
    /// Proposes to stand at the waypoint `index`, until its wait is over.
    fn try_wait(&mut self, index: usize, situation: &Situation<'_>) -> Option<Proposal> {
        let Waypoint(stop) = self.params.route[index];
        let waited = self.state.waited.take().unwrap_or(0);
        if waited >= stop.wait.unwrap_or(self.params.wait) {
            return None;
        }
        self.state.waited = Some(waited + 1);
        let is_glance = situation.pose.position.distance(stop.at) > situation.cells(ON_THE_SPOT);
        Some(Proposal {
            gaze: stop.heading,
            is_glance,
            ..Proposal::new("waiting at a waypoint").walk_to(stop.at)
        })
    }

    fn nearest(&self, position: Point) -> usize {
        (0..self.route.len())
            .min_by_key(|&index| self.route[index].distance_squared(position).to_bits())
            .unwrap_or(0)
    }

    /// The index of the first waypoint, from `start` onwards, that the guard can walk to.
    fn reachable_from(&self, start: usize, situation: &Situation<'_>) -> Option<usize> {
        let mut onwards = (0..self.route.len()).map(|ahead| (start + ahead) % self.route.len());
        onwards.find(|&index| situation.can_reach(self.route[index]))
    }
}

impl Layer for Patrol {
    fn effectors(&self) -> &[Effector] {
        let has_headings = self.params.route.iter().any(|Waypoint(stop)| stop.heading.is_some());
        if has_headings { &[Effector::Legs, Effector::Gaze] } else { &[Effector::Legs] }
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let start = self.state.next.unwrap_or_else(|| self.nearest(situation.pose.position));
        let Some(mut next) = self.reachable_from(start, situation) else {
            return Proposal::failure("the route is out of reach");
        };
        if situation.is_at(self.route[next]) {
            self.state.next = Some(next);
            if let Some(waiting) = self.try_wait(next, situation) {
                return waiting;
            }
            next = self.reachable_from(next + 1, situation).unwrap_or(next);
            self.state.visited += 1;
        }
        self.state.next = Some(next);
        let mut proposal = Proposal::new("walking the route").walk_to(self.route[next]);
        // A lap is closed on coming back to the waypoint where it began.
        if self.state.visited > self.route.len() {
            self.state.visited = 0;
            proposal.turn_over = true;
        }
        proposal
    }

    fn purpose(&self) -> Purpose {
        Purpose::Round
    }

    fn places(&self) -> &[Point] {
        &self.route
    }

    saves_its_state!();
}
