//! What a guard sends the world at each tick. The world acts on the action alone.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::ids::{GuardId, ObjectId};
use crate::layer::Effector;
use crate::particles::Particles;
use crate::team::{Alert, Claim};

/// A guard's answer to one observation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// What he wants his body to do.
    pub action: Action,
    /// His running totals.
    pub counters: Counters,
    /// A hash of his beliefs and stack, if one was wanted.
    pub digest: Option<u64>,
    /// Why he acted so, if that was wanted.
    pub report: Option<Report>,
}

/// A wish. The world enforces walls, speed and turn rate. The default is to stand still.
#[derive(Clone, Debug, Default, PartialEq)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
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
}
