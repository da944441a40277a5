//! What stays the same about an intruder in every round: its set-up, with the motion model built.

use std::collections::BTreeSet;
use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::motion::{MotionModel, MotionRegistry};
use posse_common::spec::Invalid;
use posse_scene::{Evasion, Plan, TargetSetup};

/// A [`TargetSetup`] that is ready to play.
#[derive(Debug)]
pub(super) struct Profile {
    pub(super) name: String,
    pub(super) entries: Vec<Point>,
    pub(super) behavior: Behavior,
    pub(super) evasion: Option<Evasion>,
    pub(super) items: BTreeSet<String>,
    pub(super) loot: Option<String>,
}

/// A [`Plan`] whose motion model has been built.
#[derive(Clone, Debug)]
pub(super) enum Behavior {
    Absent,
    Wander(Arc<dyn MotionModel>),
    Heist { objective: Point, speed: f32, linger: u64 },
}

impl Profile {
    pub(super) fn new(setup: &TargetSetup, motion_models: &MotionRegistry) -> Result<Self, Invalid> {
        let behavior = match &setup.plan {
            Plan::Absent => Behavior::Absent,
            Plan::Wander(motion) => {
                let model =
                    motion_models.build(motion).map_err(|bad| bad.under("motion").under(&setup.name))?;
                Behavior::Wander(model.into())
            }
            &Plan::Heist { objective, speed, linger } => Behavior::Heist { objective, speed, linger },
        };
        Ok(Self {
            name: setup.name.clone(),
            entries: setup.entries.clone(),
            behavior,
            evasion: setup.evasion,
            items: setup.items.clone(),
            loot: setup.loot.clone(),
        })
    }
}

impl Behavior {
    pub(super) fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}
