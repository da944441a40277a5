//! The policies of the meta-layer, which Heckel et al. leave as future work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::MESSAGE_LIFETIME_TICKS;
use crate::message::Motive;
use crate::spec::{Invalid, within};
use crate::units::Dimension;

/// The settings of the meta-layer, which trades layers and keeps track of peers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TeamingSettings {
    /// The conditions in which the guard asks for a layer.
    pub ask_when: Vec<Motive>,
    /// Which peer the guard asks.
    pub ask_whom: AskWhom,
    /// Which layer the guard offers when asked.
    pub offer: Offering,
    /// Where in its stack the guard puts a layer that it takes.
    pub place: Placing,
    /// The ticks that the guard waits for an answer, on top of the radio's delay, before it asks another peer.
    #[schemars(range(min = 2, max = MESSAGE_LIFETIME_TICKS), extend("dimension" = Dimension::Timeout))]
    pub patience: u64,
    /// The ticks before the guard asks a peer again after a refusal. Each further refusal doubles the wait, up to 16
    /// times this value, or 2 times if the peer holds more than its share of layers.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Timeout))]
    pub retry_after: u64,
    /// The ticks between check-ins.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Timeout))]
    pub check_in_interval: u64,
    /// The ticks for which the guard probes a peer whose check-in is overdue, before it declares the peer silent.
    #[schemars(range(min = 5, max = 1_000_000), extend("dimension" = Dimension::Timeout))]
    pub silent_after: u64,
    /// The likelihood ratio by which a peer's silence favours a target near that peer's last position.
    #[schemars(range(min = 1, max = 1000))]
    pub silence_odds: f32,
    /// The ticks after which the guard gives up walking to where a peer fell silent. The default is 60 s.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub errand_timeout: Option<u64>,
    /// Whether a silent peer's `move` layers are taken over. By default they are if radio range is unlimited.
    pub takeover: Option<bool>,
    /// Whether the guard announces its goals and respects those of its peers.
    pub claims: bool,
}

/// Which peer a guard asks for a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AskWhom {
    /// The peer that is known to have the most layers to spare.
    #[default]
    Busiest,
    /// The nearest peer that has not recently refused.
    Nearest,
    /// Any peer in reach, as in Heckel et al.
    Random,
}

/// Which of its layers a guard offers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Offering {
    /// A layer that the requester can run, and is best placed for.
    #[default]
    Suited,
    /// The highest transferable layer, as in Heckel et al.
    Highest,
}

/// Where in its stack a guard puts a layer that it takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Placing {
    /// By the layer's normalised priority, as in Heckel et al., or by its purpose if it has no priority.
    #[default]
    Priority,
    /// By the layer's purpose: duties go above idle behaviours, and reflexes above duties.
    BySort,
    /// Above every other layer.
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
            errand_timeout: None,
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
        within("errand_timeout", self.errand_timeout.unwrap_or(1), 1..=1_000_000)?;
        within("silence_odds", self.silence_odds, 1.0..=1000.0)
    }
}
