//! What a scenario may tune in a guard. Every duration is in ticks.

mod teaming;

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::teaming::{AskWhom, Offering, Placing, TeamingSettings};
use crate::ids::{GuardId, Tick};
use crate::limits::{
    MAX_HOPS, MAX_LINGER, MAX_MESSAGE_PARTICLES, MAX_PARTICLES, MAX_REACH, MAX_TARGETS,
    MESSAGE_LIFETIME_TICKS,
};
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
    /// How he trades layers and looks out for his peers.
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
    /// Guards radio what they themselves sensed, as a likelihood for each tile, and multiply it in.
    #[default]
    Evidence,
    /// The rule of Klaas et al.: predict from a mixture of one's own particles and those received.
    Mixture,
    /// The baseline of Rosencrantz et al.: ask a peer with a sample, and get the reading that it least expects.
    Query,
    /// No radio at all.
    Silent,
    /// Every guard is handed every reading. It cheats, and serves as a reference in headless runs.
    Shared,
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
    /// With this, the count adapts to the belief's spread (KLD sampling), between it and `particles`.
    pub min_particles: Option<usize>,
    /// The error, in nats, that the adaptive count allows.
    pub kld_error: f32,
    /// The most particles in all his beliefs together. The targets at large share it evenly.
    pub particle_budget: Option<usize>,
    /// The side of a tile of evidence, in cells.
    pub tile: u16,
    /// The paper's R: particles in a message.
    pub message_particles: usize,
    /// He speaks when the likelihood of all that he has sensed since he last spoke falls below this.
    /// Without one, each fusion rule has its own.
    pub tau: Option<f32>,
    /// The shortest time between two messages about one target.
    pub min_interval: u64,
    /// With this, he speaks at this interval whatever he senses, and `tau` and `min_interval` do nothing.
    pub period: Option<u64>,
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
    /// Exceptions to `motion`, by the target's name.
    pub motion_of: BTreeMap<String, Motion>,
}

impl Default for BeliefSettings {
    fn default() -> Self {
        Self {
            fusion: Fusion::default(),
            particles: 2000,
            message_particles: 100,
            min_particles: None,
            kld_error: 0.05,
            particle_budget: None,
            tile: 2,
            tau: None,
            min_interval: 3,
            period: None,
            max_age: 30,
            trust: 1.0,
            trust_in: BTreeMap::new(),
            resample_below: 0.8,
            motion: Motion::default(),
            motion_of: BTreeMap::new(),
        }
    }
}

impl BeliefSettings {
    /// His trust in `peer`.
    pub fn trust_of(&self, peer: &GuardId) -> f32 {
        self.trust_in.get(peer).copied().unwrap_or(self.trust)
    }

    /// His tau. Each message of the mixture adds sampling noise, so that rule does better with fewer.
    pub fn tau(&self) -> f32 {
        self.tau.unwrap_or(if self.fusion == Fusion::Mixture { 0.5 } else { 0.995 })
    }

    /// His period, if he speaks by the clock. One who queries always does.
    pub fn period(&self) -> Option<u64> {
        self.period.or((self.fusion == Fusion::Query).then_some(self.min_interval))
    }

    /// How he assumes that the target called `name` moves.
    pub fn motion_for(&self, name: &str) -> Motion {
        self.motion_of.get(name).copied().unwrap_or(self.motion)
    }

    fn validate(&self) -> Result<(), Invalid> {
        within("particles", self.particles, 1..=MAX_PARTICLES)?;
        within("min_particles", self.min_particles.unwrap_or(1), 1..=MAX_PARTICLES)?;
        within("kld_error", self.kld_error, 0.001..=1.0)?;
        within("particle_budget", self.particle_budget.unwrap_or(1), 1..=MAX_PARTICLES * MAX_TARGETS)?;
        within("tile", self.tile, 1..=64)?;
        for (name, motion) in &self.motion_of {
            motion.validate().map_err(|problem| problem.under(format!("motion_of.{name}")))?;
        }
        within("message_particles", self.message_particles, 1..=MAX_MESSAGE_PARTICLES)?;
        within("tau", self.tau(), 0.0..=1.0)?;
        within("min_interval", self.min_interval, 1..=1_000_000)?;
        within("period", self.period.unwrap_or(1), 1..=1_000_000)?;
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
    /// The cells of range that each wall cell in the way costs.
    pub wall_loss: f32,
    /// The chance that a message to him is lost.
    pub loss: f32,
    /// A message to him is held for up to this many extra ticks, each number being equally likely.
    pub delay: u64,
    /// The most guards that he sends to in one tick.
    pub max_peers: usize,
    /// How many times his evidence may be sent on its way, his own sending included.
    pub hops: u32,
    /// With more guards in reach than `max_peers`, routine messages wait up to this long to share a batch.
    pub linger: u64,
    /// The bytes of belief that he may send in a tick, on average.
    pub budget: Option<f32>,
    /// When he is on the air, if not always.
    pub schedule: Option<Schedule>,
}

/// On the air for `open` ticks in `every`, from tick `offset`. Off it, he neither sends nor hears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    every: u32,
    open: u32,
    #[serde(default)]
    offset: u32,
}

impl Schedule {
    /// The first tick from `tick` onwards at which he is on the air.
    #[doc(hidden)]
    pub fn next_open(self, tick: Tick) -> Tick {
        if self.is_open(tick) { tick } else { tick + (u64::from(self.every) - self.phase(tick)) }
    }

    /// Whether he is on the air at `tick`.
    pub fn is_open(self, tick: Tick) -> bool {
        self.phase(tick) < self.open.into()
    }

    fn phase(self, tick: Tick) -> u64 {
        let every = u64::from(self.every.max(1));
        (tick.0 % every + every - u64::from(self.offset) % every) % every
    }
}

impl Default for RadioSettings {
    fn default() -> Self {
        Self {
            range: None,
            wall_loss: 0.0,
            loss: 0.0,
            delay: 0,
            max_peers: 8,
            hops: 2,
            linger: 3,
            budget: None,
            schedule: None,
        }
    }
}

impl RadioSettings {
    fn validate(&self) -> Result<(), Invalid> {
        within("range", self.range.unwrap_or(0.0), 0.0..=10_000.0)?;
        within("wall_loss", self.wall_loss, 0.0..=10_000.0)?;
        if self.wall_loss > 0.0 && self.range.is_none() {
            return Err(Invalid::new("walls can shorten only a limited `range`").under("wall_loss"));
        }
        within("hops", self.hops, 1..=MAX_HOPS)?;
        within("linger", self.linger, 0..=MAX_LINGER)?;
        within("budget", self.budget.unwrap_or(1.0), 0.01..=1e9)?;
        if let Some(Schedule { every, open, .. }) = self.schedule {
            within("schedule.every", every, 1..=u32::MAX).and(within("schedule.open", open, 1..=every))?;
        }
        within("loss", self.loss, 0.0..=1.0)?;
        within("delay", self.delay, 0..=MESSAGE_LIFETIME_TICKS / 4)?;
        within("max_peers", self.max_peers, 3..=MAX_REACH)
    }
}
