//! The `hold` layer: stands at a post. After `watch` ticks there, the guard's other posts and patrols get their turn.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::ON_THE_SPOT;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Hold {
    /// The position of the post.
    at: Point,
    /// The heading to face, in degrees. Without one, the gaze is left to lower layers.
    #[schemars(extend("dimension" = Dimension::Angle))]
    heading: Option<f32>,
    /// The ticks that the guard stays at the post before its other posts and patrols get their turn.
    #[serde(default = "default_watch")]
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    watch: u64,
    /// The ticks spent at the post in this turn.
    #[serde(skip)]
    state: u64,
}

fn default_watch() -> u64 {
    100
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry.register("hold", build).describe::<Hold>("Stands at a post");
}

fn build(params: &Params, grid: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let hold: Hold = parse_params(params)?;
    grid.check_walkable(hold.at).map_err(|bad| bad.under("at"))?;
    Ok(Box::new(hold))
}

impl Layer for Hold {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        if !situation.can_reach(self.at) {
            return Proposal::failure("the post is out of reach");
        }
        if !situation.is_at(self.at) {
            let reason =
                if free.contains(&Effector::Legs) { "going to the post" } else { "away from the post" };
            return Proposal::new(reason).walk_to(self.at);
        }
        self.state = (self.state + 1) % self.watch;
        // A guard that turned before its last step would take that step backwards.
        let is_on_the_spot = situation.pose.position.distance(self.at) <= situation.cells(ON_THE_SPOT);
        Proposal {
            is_glance: !is_on_the_spot,
            gaze: self.heading,
            turn_over: self.state == 0,
            ..Proposal::new("holding the post").walk_to(self.at)
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Round
    }

    fn places(&self) -> &[Point] {
        std::slice::from_ref(&self.at)
    }

    saves_its_state!();
}
