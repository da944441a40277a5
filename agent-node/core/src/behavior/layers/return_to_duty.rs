//! After a higher layer has led him off, he stands a moment and then walks back to where he left off.

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

/// Within this many cells of the place, he is back.
const NEAR: f32 = 2.0;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Return {
    /// The ticks that he stands and looks about before he turns back.
    #[schemars(range(min = 0, max = 1_000_000))]
    wait: u64,
    #[serde(skip)]
    state: Option<ResumePoint>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct ResumePoint {
    /// Where he last was while on duty.
    place: Point,
    /// The last tick in which no higher layer had the legs.
    free: Tick,
    /// When they let go of them, if he has not been back since.
    released: Option<Tick>,
}

impl Default for Return {
    fn default() -> Self {
        Self { wait: 10, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("return", |params, _| Ok(Box::new(parse_params::<Return>(params)?)))
        .describe::<Return>("Walks back to where the guard left off");
}

impl Layer for Return {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let (now, here) = (situation.tick, situation.pose.position);
        if !free.contains(&Effector::Legs) {
            return Proposal::new("called away");
        }
        let mark = self.state.get_or_insert(ResumePoint { place: here, free: now, released: None });
        let is_astray = mark.place.distance(here) > NEAR && situation.can_reach(mark.place);
        mark.released =
            if now.since(mark.free) > 1 { Some(now) } else { mark.released }.filter(|_| is_astray);
        mark.free = now;
        match mark.released.map(|released| now.since(released)) {
            None => {
                mark.place = here;
                Proposal::new("on duty")
            }
            Some(since) if since < self.wait => Proposal::new("having a last look").walk_to(here),
            Some(since) => Proposal::new("going back to where he left off")
                .walk_to(mark.place)
                .say_if(since == self.wait, "back-to-work"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
