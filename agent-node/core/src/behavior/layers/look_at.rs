//! The `look-at` layer: faces the nearest peak of a belief, and leaves the legs to lower layers.

use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::parse_params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct LookAt {
    /// The share of the belief that must be in its peak for the guard to face it.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
}

impl Default for LookAt {
    fn default() -> Self {
        Self { confidence: 0.2 }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("look-at", |params, _| Ok(Box::new(parse_params::<LookAt>(params)?)))
        .describe::<LookAt>("Faces the peak of the belief");
}

impl Layer for LookAt {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        match situation.peaks(self.confidence).first() {
            Some(peak) => Proposal::new("watching the peak of his belief")
                .face(situation.pose.position.bearing(peak.position)),
            None => Proposal::new("nothing stands out"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }
}
