//! What a scenario may tune in a guard. Every duration is in ticks.

mod alert;
mod teaming;

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

pub use self::alert::{AlertSettings, Leash, StimulusWeights};
pub use self::teaming::{AskWhom, Offering, Placing, TeamingSettings};
use crate::ids::{GuardId, Tick};
use crate::limits::{
    MAX_HOPS, MAX_LINGER, MAX_MESSAGE_PARTICLES, MAX_PARTICLES, MAX_REACH, MAX_TARGETS,
    MESSAGE_LIFETIME_TICKS,
};
use crate::schema;
use crate::spec::{Invalid, Spec, name_or_table, within};
use crate::units::Dimension;

/// One guard's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The guard's particle filters.
    pub belief: BeliefSettings,
    /// The guard's radio.
    pub radio: RadioSettings,
    /// How the guard trades layers and detects failed peers.
    pub teaming: TeamingSettings,
    /// What alerts the guard, and how it responds.
    #[serde(skip_serializing_if = "AlertSettings::is_default")]
    pub alert: AlertSettings,
}

impl Settings {
    /// Checks every value but the fusion rule and the motion models, which their registries check.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.belief.validate().map_err(|problem| problem.under("belief"))?;
        self.radio.validate().map_err(|problem| problem.under("radio"))?;
        self.teaming.validate().map_err(|problem| problem.under("teaming"))?;
        self.alert.validate().map_err(|problem| problem.under("alert"))
    }
}

/// The settings of a guard's particle filters, one filter for each target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BeliefSettings {
    /// The fusion rule, which decides what guards radio and how they use it.
    #[serde(with = "name_or_table")]
    #[schemars(schema_with = "fusion_schema")]
    pub fusion: Spec,
    /// Whether the guard protects its own sightings from peers, and ignores a peer whose sightings keep proving false.
    #[serde(skip_serializing_if = "is_true")]
    pub defences: bool,
    /// The most particles for each target.
    #[schemars(range(min = 1, max = MAX_PARTICLES))]
    pub particles: usize,
    /// If set, the count adapts to the belief's spread (KLD sampling), between this and `particles`.
    #[schemars(range(min = 1, max = MAX_PARTICLES))]
    pub min_particles: Option<usize>,
    /// The error, in nats, that the adaptive count allows.
    #[schemars(range(min = 0.001, max = 1))]
    pub kld_error: f32,
    /// The most particles in all of a guard's beliefs together. The targets at large share it evenly.
    #[schemars(range(min = 1, max = MAX_PARTICLES * MAX_TARGETS))]
    pub particle_budget: Option<usize>,
    /// The side of a tile of evidence, in cells.
    #[schemars(range(min = 1, max = 64), extend("dimension" = Dimension::Length))]
    pub tile: u16,
    /// The particles in a message.
    #[schemars(range(min = 1, max = MAX_MESSAGE_PARTICLES))]
    pub message_particles: usize,
    /// The guard sends when the likelihood of its readings since its last message falls below this.
    /// Each fusion rule has its own default.
    #[schemars(range(min = 0, max = 1))]
    pub tau: Option<f32>,
    /// The fewest ticks between two messages about one target.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub min_interval: u64,
    /// If set, the guard sends at this interval in ticks, and `tau` and `min_interval` do nothing.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub period: Option<u64>,
    /// A message that is older than this many ticks is dropped and counted.
    #[schemars(range(min = 1, max = MESSAGE_LIFETIME_TICKS), extend("dimension" = Dimension::Timeout))]
    pub max_age: u64,
    /// The weight of a peer's message, where the guard's own readings have weight 1.
    #[schemars(range(min = 0, max = 1))]
    pub trust: f32,
    /// Exceptions to `trust`, by peer.
    #[schemars(extend("additionalProperties" = { "type": "number", "minimum": 0, "maximum": 1 }))]
    pub trust_in: BTreeMap<GuardId, f32>,
    /// The filter resamples when the effective sample size falls below this share of the particles.
    #[schemars(range(min = 0, max = 1))]
    pub resample_below: f32,
    /// The radius in cells within which belief counts towards a peak. The default is 4 m.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.01, max = 10_000), extend("dimension" = Dimension::Length))]
    pub peak_radius: Option<f32>,
    /// The ticks for which the guard ignores a peer whose sightings keep proving false. The default is 60 s.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub quarantine: Option<u64>,
    /// How the guard assumes that targets move.
    #[schemars(with = "MotionSchema")]
    #[serde(deserialize_with = "name_or_table::deserialize")]
    pub motion: Spec,
    /// Exceptions to `motion`, by the target's name.
    #[schemars(with = "BTreeMap<String, MotionSchema>")]
    #[serde(deserialize_with = "name_or_table::by_name")]
    pub motion_of: BTreeMap<String, Spec>,
}

/// Stands for any registered motion model in a schema.
#[doc(hidden)]
pub struct MotionSchema;

impl JsonSchema for MotionSchema {
    fn schema_name() -> Cow<'static, str> {
        "Motion".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schema::reference("motion")
    }
}

fn fusion_schema(_: &mut SchemaGenerator) -> Schema {
    schema::reference("fusion")
}

/// A scenario file may also say `"unlimited"`, since TOML has no null with which a role could lift a limit.
fn range_schema(_: &mut SchemaGenerator) -> Schema {
    schemars::json_schema!({ "anyOf": [
        { "type": "number", "minimum": 0, "maximum": 10_000, "dimension": Dimension::Length },
        { "const": "unlimited" },
    ] })
}

fn is_true(value: &bool) -> bool {
    *value
}

impl Default for BeliefSettings {
    fn default() -> Self {
        Self {
            fusion: Spec::new("evidence"),
            defences: true,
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
            peak_radius: None,
            quarantine: None,
            motion: Spec::new("multiple-model"),
            motion_of: BTreeMap::new(),
        }
    }
}

impl BeliefSettings {
    /// The guard's trust in `peer`.
    pub fn trust_of(&self, peer: &GuardId) -> f32 {
        self.trust_in.get(peer).copied().unwrap_or(self.trust)
    }

    /// The motion model that the guard assumes for the target called `name`.
    pub fn motion_for(&self, name: &str) -> &Spec {
        self.motion_of.get(name).unwrap_or(&self.motion)
    }

    fn validate(&self) -> Result<(), Invalid> {
        within("particles", self.particles, 1..=MAX_PARTICLES)?;
        within("min_particles", self.min_particles.unwrap_or(1), 1..=MAX_PARTICLES)?;
        within("kld_error", self.kld_error, 0.001..=1.0)?;
        within("particle_budget", self.particle_budget.unwrap_or(1), 1..=MAX_PARTICLES * MAX_TARGETS)?;
        within("tile", self.tile, 1..=64)?;
        within("message_particles", self.message_particles, 1..=MAX_MESSAGE_PARTICLES)?;
        within("tau", self.tau.unwrap_or(0.0), 0.0..=1.0)?;
        within("min_interval", self.min_interval, 1..=1_000_000)?;
        within("period", self.period.unwrap_or(1), 1..=1_000_000)?;
        within("max_age", self.max_age, 1..=MESSAGE_LIFETIME_TICKS)?;
        within("trust", self.trust, 0.0..=1.0)?;
        for (peer, &trust) in &self.trust_in {
            within(&format!("trust_in.{peer}"), trust, 0.0..=1.0)?;
        }
        within("peak_radius", self.peak_radius.unwrap_or(1.0), 0.01..=10_000.0)?;
        within("quarantine", self.quarantine.unwrap_or(1), 1..=1_000_000)?;
        within("resample_below", self.resample_below, 0.0..=1.0)
    }
}

/// The settings of a guard's radio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RadioSettings {
    /// How far the guard can send, in cells. The default is no limit.
    #[schemars(schema_with = "range_schema")]
    pub range: Option<f32>,
    /// The cells of range that each wall cell in the way costs.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    pub wall_loss: f32,
    /// The probability that a message to the guard is lost.
    #[schemars(range(min = 0, max = 1))]
    pub loss: f32,
    /// The longest extra delay of a message to the guard, in ticks. Each delay from 0 to this is equally likely.
    #[schemars(range(min = 0, max = MESSAGE_LIFETIME_TICKS / 4), extend("dimension" = Dimension::Duration))]
    pub delay: u64,
    /// The most peers that the guard sends to in one tick.
    #[schemars(range(min = 3, max = MAX_REACH))]
    pub max_peers: usize,
    /// How many hops the guard's evidence may travel, including the guard's own transmission.
    #[schemars(range(min = 1, max = MAX_HOPS))]
    pub hops: u32,
    /// With more guards in reach than `max_peers`, routine messages wait up to this many ticks to share a batch.
    #[schemars(range(min = 0, max = MAX_LINGER), extend("dimension" = Dimension::Duration))]
    pub linger: u64,
    /// The bytes of belief messages that the guard may send per tick, on average.
    #[schemars(range(min = 0.01, max = 1e9), extend("dimension" = Dimension::DataRate))]
    pub budget: Option<f32>,
    /// When the guard's radio is on. The default is always.
    pub schedule: Option<Schedule>,
}

/// A radio duty cycle: on for `open` ticks in every `every`, from tick `offset`. While its radio is off, a guard
/// neither sends nor receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    /// The ticks in one cycle.
    #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
    every: u32,
    /// The ticks of each cycle in which the radio is on.
    #[schemars(range(min = 1), extend("dimension" = Dimension::Duration))]
    open: u32,
    /// The tick at which the first cycle starts.
    #[serde(default)]
    #[schemars(extend("dimension" = Dimension::Duration))]
    offset: u32,
}

impl Schedule {
    /// The first tick from `tick` onwards at which the radio is on.
    #[doc(hidden)]
    pub fn next_open(self, tick: Tick) -> Tick {
        if self.is_open(tick) { tick } else { tick + (u64::from(self.every) - self.phase(tick)) }
    }

    /// Whether the radio is on at `tick`.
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
    /// The most ticks that a message and its answer take, with one to spare each way.
    #[doc(hidden)]
    pub fn round_trip(&self) -> u64 {
        4 + 2 * self.delay
    }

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
            within("schedule.every", every, 1..=u32::MAX)?;
            within("schedule.open", open, 1..=every)?;
        }
        within("loss", self.loss, 0.0..=1.0)?;
        within("delay", self.delay, 0..=MESSAGE_LIFETIME_TICKS / 4)?;
        within("max_peers", self.max_peers, 3..=MAX_REACH)
    }
}
