//! What a guard sends the world at each tick. The world acts on the action alone.

use serde::{Deserialize, Serialize};

use crate::geometry::{Cell, Point};
use crate::ids::{GuardId, ObjectId, TargetId, Tick};
use crate::layer::Effector;
use crate::particles::Particles;
use crate::sketch::Sketch;
use crate::stimulus::StimulusKind;
use crate::team::{Alert, Claim};

/// A guard's answer to one observation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// What the guard wants its body to do.
    pub action: Action,
    /// The guard's running totals.
    pub counters: Counters,
    /// A hash of the guard's beliefs and stack, if the observation asked for one.
    pub digest: Option<u64>,
    /// Why the guard chose the action, if the observation asked for a report.
    pub report: Option<Report>,
    /// What the guard sent, received and handed over, if the observation asked for notes.
    pub notes: Vec<Note>,
}

impl Reply {
    /// A reply with nothing in it but the action.
    pub fn new(action: Action) -> Self {
        Self { action, ..Self::default() }
    }
}

/// What a guard asks its body to do. The world enforces walls, speed and turn rate. The default is to stand still.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// The point to walk straight towards.
    pub move_to: Option<Point>,
    /// The heading to turn towards, in degrees.
    pub face: Option<f32>,
    /// What to do with the hands.
    pub deed: Option<Deed>,
    /// A cue for a game to voice, such as `spotted`.
    pub bark: Option<String>,
    /// Whether the guard's torch, if it has one, should be lit.
    #[serde(default)]
    pub is_torch_lit: bool,
}

/// An action of the hands. It happens after the move, if the guard is then within arm's length (one cell).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Deed {
    /// Puts an object into the guard's inventory.
    PickUp(ObjectId),
    /// Wakes another guard that has been knocked out.
    Revive(GuardId),
    /// Radios an alarm. A guard that does so catches nobody, and can be struck from any side.
    Radio,
    /// Opens or closes the door, opens the locker or switches the lamp that has this name. The flag is the wanted state.
    Operate(String, bool),
}

impl Action {
    /// Creates an action that only moves and turns.
    pub fn new(move_to: Option<Point>, face: Option<f32>) -> Self {
        Self { move_to, face, ..Self::default() }
    }
}

/// Totals since the guard last joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counters {
    /// Belief messages sent, each counted once whatever the number of receivers.
    pub belief_messages: u64,
    /// The encoded size of those messages, in bytes.
    pub belief_bytes: u64,
    /// Layers taken over from other guards.
    pub transfers: u64,
    /// Messages dropped for being too old, or from another round, run or incarnation.
    pub stale_messages: u64,
    /// Messages that the simulated radio lost.
    pub lost_messages: u64,
    /// Messages dropped because a queue was full, the receiver was unreachable, or the fusion rule refused them (as it
    /// does when the sender is quarantined or over its quota).
    pub dropped_messages: u64,
    /// Messages ignored as duplicates.
    pub repeated_messages: u64,
    /// The encoded size of all messages that left the radio, in bytes. Each counts once, whatever the number of receivers.
    #[serde(default)]
    pub radio_bytes: u64,
}

impl std::ops::AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        // A guard in another language can claim any total, so the sums must not overflow.
        self.belief_messages = self.belief_messages.saturating_add(other.belief_messages);
        self.belief_bytes = self.belief_bytes.saturating_add(other.belief_bytes);
        self.transfers = self.transfers.saturating_add(other.transfers);
        self.stale_messages = self.stale_messages.saturating_add(other.stale_messages);
        self.lost_messages = self.lost_messages.saturating_add(other.lost_messages);
        self.dropped_messages = self.dropped_messages.saturating_add(other.dropped_messages);
        self.repeated_messages = self.repeated_messages.saturating_add(other.repeated_messages);
        self.radio_bytes = self.radio_bytes.saturating_add(other.radio_bytes);
    }
}

/// A guard's explanation of one tick's action.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The guard's behaviour stack, lowest layer first.
    pub layers: Vec<LayerReport>,
    /// The point that the guard is going to.
    pub goal: Option<Point>,
    /// The guard's current claim.
    pub claim: Option<Claim>,
    /// The guard's alert level.
    pub alert: Alert,
    /// The guard's fullest awareness meter, from 0 to 1.
    pub awareness: f32,
    /// The kind of stimulus that the guard is attending to, unless it is calm.
    pub stimulus: Option<StimulusKind>,
    /// Whether the guard is one of those that respond to that stimulus.
    pub is_responding: bool,
    /// How much of a radio call the guard has made, from 0 to 1, while it makes one.
    pub call: Option<f32>,
    /// The guard's belief about the first target, if the observation asked for particles.
    pub particles: Option<Particles>,
    /// The guard's belief about each target at large, if the observation asked for beliefs.
    pub beliefs: Vec<BeliefReport>,
    /// The guard's send threshold, `belief.tau`.
    pub tau: f32,
    /// The guard's default trust in a peer, `belief.trust`.
    pub trust: f32,
    /// The guard's idea of the map, if the observation asked for beliefs.
    pub map: MapReport,
}

/// How a guard's idea of the map differs from the floor plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapReport {
    /// The names of the fixtures that the guard takes to be out of their usual state.
    pub unusual: Vec<String>,
    /// On an unknown map, the corner and the mask of each [block](crate::observation::MapBlock) that has been seen.
    pub seen: Vec<(Cell, u64)>,
}

/// A summary of one belief, for observers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BeliefReport {
    /// The target that the belief is about.
    pub target: TargetId,
    /// The negative log-likelihood, in nats, of all that the guard has sensed since its last message before this tick.
    pub surprise: f32,
    /// The belief as quantised particles.
    #[doc(hidden)]
    pub sketch: Sketch,
}

/// One of a guard's log events, for observers. Fields that do not apply are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The event's name in the log, such as `belief.sent`.
    pub event: String,
    /// The other guard.
    pub peer: Option<GuardId>,
    /// The id of the message or the exchange, which is the same on both sides.
    pub id: String,
    /// The name of the layer or the target.
    pub subject: String,
    /// Any further detail, as text.
    pub detail: String,
    /// The message, if the event is one of `message.*`.
    pub message: Option<Box<MessageNote>>,
}

/// The fields of a `message.*` event that a [`Note`] has no other place for. `docs/logs.md` describes them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageNote {
    /// What the message is for, such as `belief`.
    pub kind: String,
    /// What it holds, such as `evidence`.
    pub payload: String,
    /// Its encoded size.
    pub bytes: u64,
    /// Ticks since it was sent.
    pub age: u64,
    /// For `message.sent`, which of the message's receivers this is, counting from 1.
    pub copy: u32,
    /// The id of the request that began the hand-over.
    pub request: String,
    /// Whether the message repeats a request that was refused.
    pub repeat: bool,
    /// The guard whose readings the message holds, unless that is the sender.
    pub origin: Option<GuardId>,
    /// The tick at which the origin began to gather the evidence.
    pub since: Option<u64>,
}

/// How a guard acquired a layer that was not in its briefing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The log event that reported the transfer, such as `layer.accepted`.
    pub event: String,
    /// The layer's previous holder, if the guard knows it.
    pub peer: Option<GuardId>,
    /// The tick at which the guard acquired the layer.
    pub tick: Tick,
}

impl Origin {
    /// Creates the origin of a layer that was acquired with `event` at `tick`.
    pub fn new(event: String, peer: Option<GuardId>, tick: Tick) -> Self {
        Self { event, peer, tick }
    }
}

/// What one layer did in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerReport {
    /// The layer's name.
    pub name: String,
    /// The effectors that the layer controlled.
    pub won: Vec<Effector>,
    /// What the layer was doing, why it was idle, or which layer subsumed it.
    pub reason: String,
    /// The behaviours inside a hierarchical layer, lowest first. They have no parts of their own.
    pub parts: Vec<LayerReport>,
    /// The layer's route or post.
    pub places: Vec<Point>,
    /// How the guard acquired the layer, unless the layer was in its briefing.
    pub origin: Option<Origin>,
}
