//! What a scenario may tune in a guard. Every duration is in ticks.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ids::GuardId;
use crate::limits::{MAX_MESSAGE_PARTICLES, MAX_PARTICLES, MAX_REACH, MESSAGE_LIFETIME_TICKS};
use crate::motion::Motion;
use crate::spec::{Invalid, parse, within};

/// One guard's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// His particle filters.
    pub belief: BeliefSettings,
    /// His radio.
    pub radio: RadioSettings,
    /// How he asks for work.
    pub teaming: TeamingSettings,
}

impl Settings {
    /// Checks every value.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.belief.validate().map_err(|problem| problem.under("belief"))?;
        self.radio.validate().map_err(|problem| problem.under("radio"))?;
        self.teaming.validate().map_err(|problem| problem.under("teaming"))
    }
}

/// How a guard uses what his peers know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fusion {
    /// The rule of Klaas et al.: predict from a mixture of one's own particles and those received.
    #[default]
    Mixture,
    /// No radio at all.
    Silent,
}

impl FromStr for Fusion {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        parse(name.into())
    }
}

/// The settings of a guard's particle filters, one filter for each target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BeliefSettings {
    /// How peers' messages are used.
    pub fusion: Fusion,
    /// The paper's N.
    pub particles: usize,
    /// The paper's R: particles in a message.
    pub message_particles: usize,
    /// He speaks when the likelihood of all that he has sensed since he last spoke falls below this.
    pub tau: f32,
    /// The shortest time between two messages about one target.
    pub min_interval: u64,
    /// Older messages are dropped and counted.
    pub max_age: u64,
    /// His trust in a peer, where his trust in himself is 1.
    pub trust: f32,
    /// Exceptions to `trust`, by peer.
    pub trust_in: BTreeMap<GuardId, f32>,
    /// He resamples when the effective share of his particles falls below this.
    pub resample_below: f32,
    /// How he assumes that targets move.
    pub motion: Motion,
}

impl Default for BeliefSettings {
    fn default() -> Self {
        Self {
            fusion: Fusion::default(),
            particles: 2000,
            message_particles: 100,
            tau: 0.5,
            min_interval: 5,
            max_age: 30,
            trust: 1.0,
            trust_in: BTreeMap::new(),
            resample_below: 0.8,
            motion: Motion::default(),
        }
    }
}

impl BeliefSettings {
    /// His trust in `peer`.
    pub fn trust_of(&self, peer: &GuardId) -> f32 {
        self.trust_in.get(peer).copied().unwrap_or(self.trust)
    }

    fn validate(&self) -> Result<(), Invalid> {
        within("particles", self.particles, 1..=MAX_PARTICLES)?;
        within("message_particles", self.message_particles, 1..=MAX_MESSAGE_PARTICLES)?;
        within("tau", self.tau, 0.0..=1.0)?;
        within("min_interval", self.min_interval, 1..=1_000_000)?;
        within("max_age", self.max_age, 1..=MESSAGE_LIFETIME_TICKS)?;
        within("trust", self.trust, 0.0..=1.0)?;
        for (peer, &trust) in &self.trust_in {
            within(&format!("trust_in.{peer}"), trust, 0.0..=1.0)?;
        }
        within("resample_below", self.resample_below, 0.0..=1.0)?;
        self.motion.validate().map_err(|problem| problem.under("motion"))
    }
}

/// The settings of a guard's radio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RadioSettings {
    /// How far he can send, in cells, or no limit.
    pub range: Option<f32>,
    /// The chance that a message to him is lost.
    pub loss: f32,
    /// A message to him is held for up to this many extra ticks, each number being equally likely.
    pub delay: u64,
    /// The most guards that he sends to in one tick.
    pub max_peers: usize,
}

impl Default for RadioSettings {
    fn default() -> Self {
        Self { range: None, loss: 0.0, delay: 0, max_peers: 8 }
    }
}

impl RadioSettings {
    fn validate(&self) -> Result<(), Invalid> {
        within("range", self.range.unwrap_or(0.0), 0.0..=10_000.0)?;
        within("loss", self.loss, 0.0..=1.0)?;
        within("delay", self.delay, 0..=MESSAGE_LIFETIME_TICKS / 4)?;
        within("max_peers", self.max_peers, 2..=MAX_REACH)
    }
}

/// The settings of the meta-layer, which asks for layers and hands them out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TeamingSettings {
    /// How long he waits for an answer, on top of the radio's delay, before he asks somebody else.
    pub patience: u64,
    /// How long he leaves a peer alone after a refusal. It doubles with each further one, up to 16 times.
    pub retry_after: u64,
    /// The time between check-ins.
    pub check_in_interval: u64,
}

impl Default for TeamingSettings {
    fn default() -> Self {
        Self { patience: 8, retry_after: 10, check_in_interval: 10 }
    }
}

impl TeamingSettings {
    fn validate(&self) -> Result<(), Invalid> {
        within("patience", self.patience, 2..=MESSAGE_LIFETIME_TICKS)?;
        within("retry_after", self.retry_after, 1..=1_000_000)?;
        within("check_in_interval", self.check_in_interval, 1..=1_000_000)
    }
}
