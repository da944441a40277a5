//! The `patrol` layer: walks a closed route. A guard with several routes walks a lap of each in turn.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::limits::MAX_WAYPOINTS;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, length_within, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Patrol {
    /// The waypoints, in order. The last leads back to the first.
    route: Vec<Point>,
    #[serde(skip)]
    state: Lap,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Lap {
    /// The index of the waypoint that the guard is walking to. While it is unset, the guard joins at the nearest one.
    next: Option<usize>,
    /// The arrivals at a waypoint in this lap.
    visited: usize,
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry.register("patrol", build).describe::<Patrol>("Walks a closed route");
}

fn build(params: &Params, grid: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let patrol: Patrol = parse_params(params)?;
    length_within("route", patrol.route.len(), 1..=MAX_WAYPOINTS)?;
    for (index, &waypoint) in patrol.route.iter().enumerate() {
        grid.check_walkable(waypoint).map_err(|bad| bad.under(format!("route[{index}]")))?;
    }
    Ok(Box::new(patrol))
}

impl Patrol {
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
        &[Effector::Legs]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let start = self.state.next.unwrap_or_else(|| self.nearest(situation.pose.position));
        let Some(mut next) = self.reachable_from(start, situation) else {
            return Proposal::failure("the route is out of reach");
        };
        if situation.is_at(self.route[next]) {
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
