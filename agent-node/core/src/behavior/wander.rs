//! Strolls from one nearby place to the next.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use serde::Deserialize;

use super::{Layer, Proposal, Purpose, Situation, saves_its_state};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Wander {
    /// Roughly how far each stroll may take him, in cells.
    radius: f32,
    /// Where he is going.
    #[serde(skip)]
    state: Option<Point>,
}

impl Default for Wander {
    fn default() -> Self {
        Self { radius: 16.0, state: None }
    }
}

pub(super) fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let wander: Wander = parse_params(params)?;
    within("radius", wander.radius, 0.0..=10_000.0)?;
    Ok(Box::new(wander))
}

impl Wander {
    fn pick(&self, situation: &Situation<'_>, stream: &mut Stream) -> Option<Point> {
        let sectors = situation.grid.sectors();
        let here = situation.grid.sector_at(situation.pose.position.cell())?;
        let near = sectors.nearest_first(&[here]).take_while(|&(_, distance)| distance <= self.radius);
        let &(sector, _) = stream.choose(&near.collect::<Vec<_>>())?;
        stream.choose(sectors.cells(sector)).map(|cell| cell.centre())
    }
}

impl Layer for Wander {
    fn effectors(&self) -> &'static [Effector] {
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
