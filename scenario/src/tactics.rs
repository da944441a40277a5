//! Simpler ways of hunting, to compare the squad's own with.

use posse_common::briefing::Kit;
use posse_common::spec::Spec;
use serde::Deserialize;

/// Further than any two places are apart.
const ANYWHERE: u32 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tactics {
    /// The layers as they are written.
    #[default]
    Search,
    /// He walks to random places where he would have searched.
    Wander,
    /// As that, and he goes to the last known position where he would have pursued.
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
