//! The `wander` layer: walks from one random nearby place to the next.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Wander {
    /// Roughly the longest walk to the next place, in cells.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    radius: f32,
    /// The place that the guard is walking to.
    #[serde(skip)]
    state: Option<Point>,
}

impl Default for Wander {
    fn default() -> Self {
        Self { radius: 16.0, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("wander", |params, _| Ok(Box::new(parse_params::<Wander>(params)?)))
        .describe::<Wander>("Strolls between nearby places");
}

impl Wander {
    /// Draws a sector within `radius` uniformly, and then one of its cells.
    fn pick(&self, situation: &Situation<'_>, stream: &mut Stream) -> Option<Point> {
        let sectors = situation.grid.sectors();
        let here = situation.grid.sector_at(situation.pose.position.cell())?;
        let near = sectors.nearest_first(&[here]).take_while(|&(_, distance)| distance <= self.radius);
        let &(sector, _) = stream.choose(&near.collect::<Vec<_>>())?;
        stream
            .choose(sectors.cells(sector))
            .map(|cell| cell.centre())
            .filter(|&place| situation.can_reach(place))
    }
}

impl Layer for Wander {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], stream: &mut Stream) -> Proposal {
        let unfinished = self.state.filter(|&goal| !situation.is_at(goal) && situation.can_reach(goal));
        self.state = unfinished.or_else(|| self.pick(situation, stream));
        self.state.map_or(Proposal::new("nowhere to go"), |goal| Proposal::new("strolling").walk_to(goal))
    }

    fn on_suppressed(&mut self) {
        self.state = None;
    }

    fn purpose(&self) -> Purpose {
        Purpose::Pastime
    }

    saves_its_state!();
}
