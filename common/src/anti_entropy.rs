//! The messages by which guards make up the evidence that they missed. This is anti-entropy, as in gossip protocols:
//! one guard says what it has, and another sends what that guard lacks.

use serde::{Deserialize, Serialize};

use crate::evidence::Patch;
use crate::ids::{GuardId, TargetId, Tick};

/// How much of each origin's evidence the sender's belief includes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvidenceDigest {
    /// The target.
    pub target: TargetId,
    /// Each origin, with the first tick of its evidence that the sender lacks.
    pub lacks_from: Vec<(GuardId, Tick)>,
    /// Whether the sender has nothing from any other origin. If not, it lists only the origins that it asks for repair.
    pub is_complete: bool,
}

/// All that the sender has of one origin's evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvidenceField {
    /// The target.
    pub target: TargetId,
    /// The guard that sensed the evidence.
    pub origin: GuardId,
    /// The field holds all of the origin's non-detections before this tick.
    pub lacks_from: Tick,
    /// The field holds none of them from this tick on.
    pub end: Tick,
    /// The likelihood of those non-detections, for the target's position at the tick of the message.
    pub negative: Patch,
    /// The origin's latest sighting, if it is recent, with the sequence number of the evidence that held it.
    /// The patch's age counts from the tick of this message.
    pub sighting: Option<(u64, Patch)>,
}
