//! The `look-at` layer: faces the cause of a recent stimulus, and leaves the legs to lower layers.

use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::parse_params;
use posse_common::team::Alert;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

/// The guard keeps watching its own ground unless the stimulus is within this many times its range of sight.
const WATCHED_RANGES: f32 = 1.25;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct LookAt {
    /// The share of the belief that must be in its peak for the guard to face that, and not the stimulus itself.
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
        .describe::<LookAt>("Faces the cause of a recent stimulus");
}

impl Layer for LookAt {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        if situation.alert == Alert::Calm {
            return Proposal::new("nothing has happened");
        }
        let here = situation.pose.position;
        let range = situation.view.map_or(f32::INFINITY, |view| WATCHED_RANGES * view.range);
        match situation.focus(self.confidence).filter(|&focus| here.distance(focus) <= range) {
            Some(focus) => {
                Proposal::new("watching where the target may be").glance(situation.steady_bearing(focus))
            }
            None => Proposal::new("it is too far off to see"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }
}
