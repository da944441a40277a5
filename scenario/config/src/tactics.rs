//! Baseline tactics, which replace the `search` and `pursue` layers with simpler ones for comparison.

use posse_common::briefing::Kit;
use posse_common::spec::Spec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A radius, in cells, that covers any map.
const ANYWHERE: u32 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tactics {
    /// The layers as they are written.
    #[default]
    Search,
    /// Guards walk to random places instead of searching.
    Wander,
    /// As `wander`, and guards go to the last known position instead of pursuing.
    LastKnown,
}

impl Tactics {
    pub(crate) fn apply(self, kit: &mut Kit) {
        for layer in &mut kit.layers {
            let (name, stand_in) = match (&*layer.behavior.kind, self) {
                ("search", Self::Wander | Self::LastKnown) => {
                    ("roam", Spec::new("wander").with("radius", ANYWHERE))
                }
                ("pursue", Self::LastKnown) => ("last-known", Spec::new("last-known")),
                _ => continue,
            };
            if layer.name == layer.behavior.kind {
                name.clone_into(&mut layer.name);
            }
            layer.behavior = stand_in;
        }
    }
}
