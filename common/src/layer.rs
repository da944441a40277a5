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
    /// The layer's name. It is unique within a stack, and for a `move` layer within the squad.
    pub name: String,
    /// The layer's kind and parameters.
    pub behavior: Spec,
    /// Whether the layer may pass to another guard.
    pub transfer: Transfer,
    /// The layer's position in a receiver's stack, from 0 (bottom) to 1 (top). By default the layer goes above the
    /// others that have the same purpose.
    pub priority: Option<f32>,
    /// What a guard needs to run the layer, besides what the layer's kind needs.
    pub requires: Abilities,
    /// The ticks for which a guard does not offer the layer after giving or taking it.
    pub cooldown: u32,
    /// How many more copies may be made of this layer, if there is a limit.
    pub copies: Option<u32>,
}

impl LayerSpec {
    /// Creates a layer that is never transferred, named after its kind.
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

    /// Checks everything but the behaviour's parameters, which its builder checks.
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
    /// The layer is never offered.
    #[default]
    Never,
    /// The giver and the receiver both run the layer.
    Copy,
    /// The layer has one holder, so the giver stops running it.
    Move,
}

/// A part of the body that one layer at a time controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Effector {
    /// Controls where the guard walks.
    Legs,
    /// Controls where the guard looks.
    Gaze,
    /// Picks up objects and revives other guards.
    Hands,
    /// Controls the guard's barks.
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

/// A last-writer-wins timestamp for the holder records of one layer. The later tick wins, and the author's name breaks
/// a tie.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Stamp {
    /// The tick at which the record was written. A starting stack has tick 0.
    pub tick: Tick,
    /// The guard that wrote the record.
    pub author: GuardId,
}

/// Names the guard that may run a `move` layer. Guards gossip these records, and the greater stamp wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct HolderRecord {
    /// The layer's whole definition, so that the layer outlives any one guard.
    pub layer: LayerSpec,
    /// The guard that runs the layer.
    pub holder: GuardId,
    /// When the holder was decided, and by which guard.
    pub stamp: Stamp,
    /// Whether the holder is silent or cannot run the layer, so that another guard may take it. A vacant record beats
    /// an otherwise equal one.
    pub vacant: bool,
}
