//! What a guard sends the world at each tick. The world acts on the action alone.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::ids::{GuardId, ObjectId, TargetId, Tick};
use crate::layer::Effector;
use crate::particles::Particles;
use crate::sketch::Sketch;
use crate::team::{Alert, Claim};

/// A guard's answer to one observation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// What he wants his body to do.
    pub action: Action,
    /// His running totals.
    pub counters: Counters,
    /// A hash of his beliefs and stack, if one was wanted.
    pub digest: Option<u64>,
    /// Why he acted so, if that was wanted.
    pub report: Option<Report>,
    /// What he sent, received and handed over, if that was wanted.
    pub notes: Vec<Note>,
}

impl Reply {
    /// A reply with nothing in it but the action.
    pub fn new(action: Action) -> Self {
        Self { action, ..Self::default() }
    }
}

/// A wish. The world enforces walls, speed and turn rate. The default is to stand still.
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
}

/// An action of the hands. It happens after the move, if he is then within an arm's length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Deed {
    /// Puts an object into his inventory.
    PickUp(ObjectId),
    /// Wakes a comrade who has been knocked out.
    Revive(GuardId),
}

impl Action {
    /// An action of the legs and the gaze.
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
    /// Their encoded size.
    pub belief_bytes: u64,
    /// Layers taken over from other guards.
    pub transfers: u64,
    /// Messages dropped for being too old, or from another round, run or incarnation.
    pub stale_messages: u64,
    /// Messages that the simulated radio lost.
    pub lost_messages: u64,
    /// Messages dropped because a queue was full or the receiver could not be reached.
    pub dropped_messages: u64,
    /// Messages ignored because they had come before.
    pub repeated_messages: u64,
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
    }
}

/// Why a guard did what he did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// His stack, lowest layer first.
    pub layers: Vec<LayerReport>,
    /// Where he is going.
    pub goal: Option<Point>,
    /// What he has claimed.
    pub claim: Option<Claim>,
    /// How alarmed he is.
    pub alert: Alert,
    /// His belief about the first target, if it was wanted.
    pub particles: Option<Particles>,
    /// His belief about each target at large, if that was wanted.
    pub beliefs: Vec<BeliefReport>,
    /// His tau.
    pub tau: f32,
    /// His trust in a peer.
    pub trust: f32,
}

/// One belief, for those who watch.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BeliefReport {
    /// What it is about.
    pub target: TargetId,
    /// Minus the logarithm of the likelihood of all that he has sensed since he last spoke before this tick.
    pub surprise: f32,
    /// Where he thinks that it is.
    #[doc(hidden)]
    pub sketch: Sketch,
}

/// One of a guard's log events, for those who watch. What does not apply is left empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// Its name in the log, such as `belief.sent`.
    pub event: String,
    /// The other guard.
    pub peer: Option<GuardId>,
    /// The id of the message or the exchange, which is the same on both sides.
    pub id: String,
    /// The name of the layer or the target.
    pub subject: String,
    /// The rest, in words.
    pub detail: String,
}

/// How a guard came by a layer that he was not briefed with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The log event that told of it, such as `layer.accepted`.
    pub event: String,
    /// Who had it before, if he knows.
    pub peer: Option<GuardId>,
    /// When.
    pub tick: Tick,
}

impl Origin {
    /// It came with `event` at `tick`.
    pub fn new(event: String, peer: Option<GuardId>, tick: Tick) -> Self {
        Self { event, peer, tick }
    }
}

/// How one layer fared in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerReport {
    /// The layer's name.
    pub name: String,
    /// The effectors that it controlled.
    pub won: Vec<Effector>,
    /// What it was doing, why it was idle, or which layer subsumed it.
    pub reason: String,
    /// The behaviours inside a hierarchical layer, lowest first. They have no parts of their own.
    pub parts: Vec<LayerReport>,
    /// Its route or post.
    pub places: Vec<Point>,
    /// Where it came from, unless he started with it.
    pub origin: Option<Origin>,
}
