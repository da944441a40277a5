//! Behaviour layers as data, which is how they travel between guards.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ability::Abilities;
use crate::ids::{GuardId, Tick, check_name};
use crate::spec::{Invalid, Spec, within};

/// The definition of one layer of a behaviour stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LayerSpec {
    /// Unique within a stack, and for a `move` layer within the squad.
    pub name: String,
    /// What it does.
    pub behavior: Spec,
    /// Whether it may pass to another guard.
    pub transfer: Transfer,
    /// Where it belongs in a receiver's stack: 0 is the bottom and 1 the top. Without one, it goes
    /// above the layers of its own sort.
    pub priority: Option<f32>,
    /// What a guard needs to run it, besides whatever its kind needs.
    pub requires: Abilities,
    /// The ticks for which a guard keeps it to himself after he has given or taken it.
    pub cooldown: u32,
    /// How many more copies may come of this one, if there is a limit.
    pub copies: Option<u32>,
}

impl LayerSpec {
    /// A layer that stays where it is, named after its kind.
    pub fn new(behavior: Spec) -> Self {
        Self {
            name: behavior.kind.clone(),
            behavior,
            transfer: Transfer::Never,
            priority: None,
            requires: Abilities::default(),
            cooldown: 0,
            copies: None,
        }
    }

    /// Checks everything but the behaviour, which only its builder can judge.
    pub fn validate(&self) -> Result<(), Invalid> {
        check_name(&self.name).map_err(|problem| problem.under("name"))?;
        check_name(&self.behavior.kind).map_err(|problem| problem.under("kind"))?;
        self.requires.validate().map_err(|problem| problem.under("requires"))?;
        if self.copies.is_some() && self.transfer != Transfer::Copy {
            return Err(Invalid::new("only a layer with `transfer = \"copy\"` has copies").under("copies"));
        }
        within("priority", self.priority.unwrap_or(0.0), 0.0..=1.0)
    }
}

/// What happens to a layer when another guard takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Transfer {
    /// It is not on offer.
    #[default]
    Never,
    /// Both guards run it.
    Copy,
    /// It has one holder, so the giver stops.
    Move,
}

/// A part of the body that one layer at a time controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Effector {
    /// Where he walks.
    Legs,
    /// Where he looks.
    Gaze,
    /// What he picks up or whom he revives.
    Hands,
    /// What he says.
    Voice,
}

impl fmt::Display for Effector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Legs => "legs",
            Self::Gaze => "gaze",
            Self::Hands => "hands",
            Self::Voice => "voice",
        })
    }
}

/// Orders the records of one layer. The later tick wins, and the author's name breaks a tie.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Stamp {
    /// When it was written. A starting stack has tick 0.
    pub tick: Tick,
    /// Who wrote it.
    pub author: GuardId,
}

/// Says who may run a `move` layer. Records are gossiped, and of two the greater stamp wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct HolderRecord {
    /// The whole definition, so that it outlives any one guard.
    pub layer: LayerSpec,
    /// The guard who runs it.
    pub holder: GuardId,
    /// When and by whom that was decided.
    pub stamp: Stamp,
    /// The holder has fallen silent or cannot run it, so another may take it. This beats the same record without.
    pub vacant: bool,
}
