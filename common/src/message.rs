//! What guards say to one another. Every message is safe to deliver twice, and expires.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ability::Abilities;
use crate::evidence::Evidence;
use crate::geometry::{PackedPoint, Point, Pose};
use crate::ids::{GuardId, Identity, MessageId, Round, TargetId, Tick};
use crate::layer::{HolderRecord, LayerSpec};
use crate::team::{Announcement, CheckIn};

/// One radio message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The sender.
    pub from: Identity,
    /// Counts from 1 within the sender's incarnation.
    pub sequence: u64,
    /// The round in which it was sent.
    pub round: Round,
    /// The tick at which it was sent. It is usable from the next.
    pub tick: Tick,
    /// What it says.
    pub payload: Payload,
}

impl Message {
    /// The id under which both sides log it.
    pub fn id(&self) -> MessageId {
        MessageId {
            guard: self.from.guard.clone(),
            incarnation: self.from.incarnation,
            sequence: self.sequence,
        }
    }

    /// The guard whose readings it reports. That is the sender, unless the message is relayed evidence.
    pub fn origin(&self) -> &GuardId {
        match &self.payload {
            Payload::Evidence(Evidence { origin: Some(origin), .. }) => origin,
            _ => &self.from.guard,
        }
    }
}

/// All that one guard sends to one peer in one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The receiver.
    pub to: GuardId,
    /// Shared, since a broadcast is in several batches.
    pub messages: Vec<Arc<Message>>,
}

/// What a message says. Later releases may add kinds, so match it with a wildcard.
// It is not `non_exhaustive`, so that a new kind breaks the conversion to the protocol's `oneof`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Payload {
    /// Where the sender thinks a target is.
    Belief(BeliefSample),
    /// What the sender, or somebody whom he relays, has sensed.
    Evidence(Evidence),
    /// "I have just joined. What do you believe?"
    CatchUpRequest,
    /// The answer to that.
    CatchUp(CatchUp),
    /// "I believe this. Which of your readings would surprise me most?"
    Query(BeliefSample),
    /// The answer to that.
    Answer(PastReading),
    /// A step in handing over a layer.
    Teaming(Teaming),
    /// A routine sign of life.
    CheckIn(CheckIn),
    /// A changed claim.
    Claim(Announcement),
    /// Bytes that only one fusion rule can read.
    Opaque(OpaquePayload),
}

impl Payload {
    /// The target that the payload is about, if it is for a fusion rule.
    pub fn target(&self) -> Option<TargetId> {
        match self {
            Self::Belief(sample) | Self::Query(sample) => Some(sample.target),
            Self::Evidence(evidence) => Some(evidence.target),
            Self::CatchUp(catch_up) => Some(catch_up.sample.target),
            Self::Answer(reading) => Some(reading.target),
            Self::Opaque(opaque) => Some(opaque.target),
            Self::CatchUpRequest | Self::Teaming(_) | Self::CheckIn(_) | Self::Claim(_) => None,
        }
    }
}

/// The message of a fusion rule that has a format of its own. A guard with another rule ignores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpaquePayload {
    /// The target that it is about.
    pub target: TargetId,
    /// The kind under which the sender's rule is registered.
    pub rule: String,
    /// At most 1 MiB. The rule must check these bytes, since they come from a peer.
    pub data: Vec<u8>,
}

/// A whole belief, for a guard who has joined late.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct CatchUp {
    /// The sender's belief.
    pub sample: BeliefSample,
    /// By origin, the sequences of the recent evidence that it already includes.
    pub includes: Vec<(GuardId, Vec<u64>)>,
}

/// The paper's message: a few particles drawn in proportion to weight, and so unweighted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeliefSample {
    /// The target.
    pub target: TargetId,
    /// The positions.
    pub particles: Vec<PackedPoint>,
}

/// A raw reading, which only a guard with the same sensors can use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct PastReading {
    /// The target.
    pub target: TargetId,
    /// When it was taken.
    pub tick: Tick,
    /// The sensor's place in the briefing's list.
    pub sensor: u32,
    /// Where its bearer was.
    pub pose: Pose,
    /// What it returned.
    pub values: Vec<f32>,
}

/// The exchange of Heckel et al., and the gossip that makes it safe on a lossy link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub enum Teaming {
    /// "Have you work for me?"
    Request(Request),
    /// "Take this."
    Offer {
        /// The request that this answers.
        request: MessageId,
        /// The layer.
        layer: LayerSpec,
    },
    /// "I have nothing for you."
    Refuse {
        /// The request that this answers.
        request: MessageId,
        /// Why, for the log.
        reason: String,
    },
    /// "I will." For a `move` layer, the giver answers with a new holder record.
    Accept {
        /// The request that began the exchange.
        request: MessageId,
        /// The layer's name.
        layer: String,
    },
    /// "I cannot."
    Decline {
        /// The request that began the exchange.
        request: MessageId,
        /// The layer's name.
        layer: String,
        /// Why, for the log.
        reason: String,
    },
    /// Who holds which `move` layers, as far as the sender knows.
    Records(Vec<HolderRecord>),
}

/// What a giver needs to know to choose an offer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Request {
    /// Why he asks.
    pub motive: Motive,
    /// Where he is, if he says.
    pub position: Option<Point>,
    /// What he can do and has with him.
    pub abilities: Abilities,
    /// How many `move` layers the requester holds and can run.
    pub load: u32,
    /// The names of the layers that he has, or has lately declined.
    pub unwanted: Vec<String>,
    /// He has been refused before, so both sides log this one quietly.
    pub repeat: bool,
}

/// Why a guard asks for a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Motive {
    /// He has no duty.
    #[default]
    Idle,
    /// He has duties, and can do none of them.
    Failing,
    /// He is on a chase, or has just lost one.
    Alarm,
    /// A peer holds at least two `move` layers more than he does.
    Underloaded,
}

impl fmt::Display for Motive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Idle => "idle",
            Self::Failing => "failing",
            Self::Alarm => "alarm",
            Self::Underloaded => "underloaded",
        })
    }
}

/// Why a belief was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SendReason {
    /// The running likelihood fell below tau, with nothing sensed.
    Surprise,
    /// It fell below tau after a sensor picked something up.
    Sighting,
    /// He is back after being down, and passes on what he knew.
    Rejoined,
    /// He passes on another guard's evidence.
    Relay,
    /// He says it again, since the radio loses messages.
    Repeat,
    /// A guard who joined late has asked what he believes.
    CatchUp,
    /// His period is up.
    Period,
    /// He asks a peer for a reading.
    Query,
    /// He answers a query.
    Answer,
}

impl fmt::Display for SendReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Surprise => "surprise",
            Self::Sighting => "sighting",
            Self::Rejoined => "rejoined",
            Self::Relay => "relay",
            Self::Repeat => "repeat",
            Self::CatchUp => "catch-up",
            Self::Period => "period",
            Self::Query => "query",
            Self::Answer => "answer",
        })
    }
}
