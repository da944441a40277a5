//! The `return` layer: after a higher layer has led the guard away, waits and then walks back to where it left off.

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::BACK_ON_DUTY;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Return {
    /// The ticks for which the guard stands still before it walks back.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    wait: u64,
    #[serde(skip)]
    state: Option<ResumePoint>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct ResumePoint {
    /// The guard's last position while on duty.
    place: Point,
    /// The last tick in which no higher layer had the legs.
    free: Tick,
    /// The tick at which higher layers released the legs. It is unset once the guard is back, or cannot get back.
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
        let now = situation.tick;
        let here = situation.pose.position;
        if !free.contains(&Effector::Legs) {
            return Proposal::new("called away");
        }
        let resume = self.state.get_or_insert(ResumePoint { place: here, free: now, released: None });
        let is_away =
            resume.place.distance(here) > situation.cells(BACK_ON_DUTY) && situation.can_reach(resume.place);
        let was_suppressed = now.since(resume.free) > 1;
        if !is_away {
            resume.released = None;
        } else if was_suppressed {
            resume.released = Some(now);
        }
        resume.free = now;
        match resume.released.map(|released| now.since(released)) {
            None => {
                resume.place = here;
                Proposal::new("on duty")
            }
            Some(since) if since < self.wait => Proposal::new("having a last look").walk_to(here),
            Some(since) => Proposal::new("going back to where he left off")
                .walk_to(resume.place)
                .say_if(since == self.wait, "back-to-work"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
