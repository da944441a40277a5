//! The durations of a guard's alert levels and barks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spec::{Invalid, within};
use crate::units::Dimension;

/// How long a guard stays alert, and how often it barks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AlertSettings {
    /// The fewest ticks for which the guard is suspicious or chasing before it steps down. The default is 1.5 s.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub dwell: Option<u64>,
    /// The fewest ticks for which the guard searches for a target that it has lost. The default is 8 s.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub search_dwell: Option<u64>,
    /// The ticks before the guard barks the same cue again. The default is 5 s.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub bark_cooldown: Option<u64>,
}

impl AlertSettings {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("dwell", self.dwell.unwrap_or(0), 0..=1_000_000)?;
        within("search_dwell", self.search_dwell.unwrap_or(0), 0..=1_000_000)?;
        within("bark_cooldown", self.bark_cooldown.unwrap_or(0), 0..=1_000_000)
    }
}
