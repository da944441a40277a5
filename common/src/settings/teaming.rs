//! The policies of the meta-layer, which Heckel et al. leave as future work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::MESSAGE_LIFETIME_TICKS;
use crate::message::Motive;
use crate::spec::{Invalid, within};

/// The settings of the meta-layer, which trades layers and keeps track of peers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TeamingSettings {
    /// When he asks for a layer.
    pub ask_when: Vec<Motive>,
    /// Whom he asks.
    pub ask_whom: AskWhom,
    /// What he offers when asked.
    pub offer: Offering,
    /// Where he puts a layer that he takes.
    pub place: Placing,
    /// How long he waits for an answer, on top of the radio's delay, before he asks somebody else.
    #[schemars(range(min = 2, max = MESSAGE_LIFETIME_TICKS))]
    pub patience: u64,
    /// How long he leaves a peer alone after a refusal. Further ones make it up to 16 times as long, or twice
    /// as long if that peer holds more than his share.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub retry_after: u64,
    /// The time between check-ins.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub check_in_interval: u64,
    /// How long he calls a peer whose check-in is overdue before he takes him for silent.
    #[schemars(range(min = 5, max = 1_000_000))]
    pub silent_after: u64,
    /// How many times likelier a silence makes it that a target is near where the peer last was.
    #[schemars(range(min = 1, max = 1000))]
    pub silence_odds: f32,
    /// Whether a silent peer's `move` layers are taken over. By default they are if radio range is unlimited.
    pub takeover: Option<bool>,
    /// Whether he announces his goals and heeds those of others.
    pub claims: bool,
}

/// Whom a guard asks for a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AskWhom {
    /// Whoever is known to have the most to spare.
    #[default]
    Busiest,
    /// The nearest who has not lately refused.
    Nearest,
    /// Anybody in reach, as in the paper.
    Random,
}

/// Which of his layers a guard offers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Offering {
    /// One that the requester can run, and is best placed for.
    #[default]
    Suited,
    /// The highest that can go, as in the paper.
    Highest,
}

/// Where in his stack a guard puts a layer that he takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Placing {
    /// By its normalised priority, as in the paper, or by its sort if it has none.
    #[default]
    Priority,
    /// By its sort: duties above pastimes, and reflexes above duties.
    BySort,
    /// Above everything.
    Top,
}

impl Default for TeamingSettings {
    fn default() -> Self {
        Self {
            ask_when: vec![Motive::Idle, Motive::Failing, Motive::Underloaded],
            ask_whom: AskWhom::default(),
            offer: Offering::default(),
            place: Placing::default(),
            patience: 8,
            retry_after: 10,
            check_in_interval: 10,
            silent_after: 25,
            silence_odds: 5.0,
            takeover: None,
            claims: true,
        }
    }
}

impl TeamingSettings {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("patience", self.patience, 2..=MESSAGE_LIFETIME_TICKS)?;
        within("retry_after", self.retry_after, 1..=1_000_000)?;
        within("check_in_interval", self.check_in_interval, 1..=1_000_000)?;
        within("silent_after", self.silent_after, 5..=1_000_000)?;
        within("silence_odds", self.silence_odds, 1.0..=1000.0)
    }
}
