//! Abilities: the actions that a guard can take and the items that it carries. Layers state their requirements in the
//! same terms.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ids::check_name;
use crate::limits::MAX_ITEM_KINDS;
use crate::spec::{Invalid, count_within};

/// An action that not every body can take.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ability {
    /// Walking. A body has this ability exactly if its speed is above 0.
    Walk,
    /// Taking an object from the floor.
    PickUp,
    /// Waking another guard that has been knocked out.
    Revive,
    /// Barking: giving a cue for a game to voice.
    Speak,
    /// Opening and closing doors, opening lockers and switching lamps.
    Open,
}

impl Ability {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Walk => "walk",
            Self::PickUp => "pick-up",
            Self::Revive => "revive",
            Self::Speak => "speak",
            Self::Open => "open",
        }
    }
}

impl fmt::Display for Ability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Actions and kinds of item: those that a guard has, or those that a layer needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Abilities {
    /// The actions.
    pub actions: BTreeSet<Ability>,
    /// The kinds of item.
    pub items: BTreeSet<String>,
}

impl Abilities {
    /// Creates abilities with `actions` and no items.
    #[doc(hidden)]
    pub fn to(actions: impl IntoIterator<Item = Ability>) -> Self {
        Self { actions: actions.into_iter().collect(), items: BTreeSet::new() }
    }

    /// Describes the first action or item of `needed` that `self` lacks, if there is one.
    #[doc(hidden)]
    pub fn shortfall(&self, needed: &Abilities) -> Option<String> {
        let action = needed.actions.difference(&self.actions).next();
        let item = || needed.items.difference(&self.items).next().map(|item| format!("he has no {item}"));
        action.map(|action| format!("he cannot {action}")).or_else(item)
    }

    /// Checks the names and the number of the items.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Invalid> {
        count_within("items", self.items.len(), 0..=MAX_ITEM_KINDS)?;
        self.items.iter().try_for_each(|item| check_name(item)).map_err(|bad| bad.under("items"))
    }
}
