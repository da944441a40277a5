//! The radio messages between guards. Every message is safe to deliver twice, and expires.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ability::Abilities;
use crate::anti_entropy::{EvidenceDigest, EvidenceField};
use crate::evidence::Evidence;
use crate::geometry::{PackedPoint, Point, Pose};
use crate::ids::{GuardId, Identity, MessageId, Round, TargetId, Tick};
use crate::layer::{HolderRecord, LayerSpec};
use crate::map_news::{MapNews, MapRequest};
use crate::stimulus::Alarm;
use crate::team::{Announcement, CheckIn};

/// One radio message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The sender.
    pub from: Identity,
    /// Counts from 1 within the sender's incarnation.
    pub sequence: u64,
    /// The round in which the message was sent.
    pub round: Round,
    /// The tick at which the message was sent. The receiver may use it from the next tick.
    pub tick: Tick,
    /// The message's contents.
    pub payload: Payload,
}

impl Message {
    /// The id under which the sender and the receiver log the message.
    pub fn id(&self) -> MessageId {
        MessageId {
            guard: self.from.guard.clone(),
            incarnation: self.from.incarnation,
            sequence: self.sequence,
        }
    }

    /// The guard whose readings the message reports: the sender, unless the message is relayed evidence.
    pub fn origin(&self) -> &GuardId {
        match &self.payload {
            Payload::Evidence(Evidence { origin: Some(origin), .. }) => origin,
            Payload::Field(field) => &field.origin,
            _ => &self.from.guard,
        }
    }
}

/// All that one guard sends to one peer in one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The receiver.
    pub to: GuardId,
    /// The messages, which are shared because a broadcast is in several batches.
    pub messages: Vec<Arc<Message>>,
}

/// The contents of a message. Later releases may add kinds, so match it with a wildcard.
// It is not `non_exhaustive`, so that a new kind breaks the conversion to the protocol's `oneof`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Payload {
    /// A sample of the sender's belief about a target.
    Belief(BeliefSample),
    /// What the sender has sensed, or another guard's evidence that the sender relays.
    Evidence(Evidence),
    /// A guard that has just joined asks for the receiver's beliefs.
    CatchUpRequest,
    /// The answer to a [`CatchUpRequest`](Self::CatchUpRequest).
    CatchUp(CatchUp),
    /// A sample of the sender's belief. It asks for the receiver's reading that is most surprising under that belief.
    Query(BeliefSample),
    /// The answer to a [`Query`](Self::Query).
    Answer(PastReading),
    /// A step in handing over a layer.
    Teaming(Teaming),
    /// A periodic heartbeat, with the sender's state.
    CheckIn(CheckIn),
    /// A changed claim.
    Claim(Announcement),
    /// Bytes that only one fusion rule can read.
    Opaque(OpaquePayload),
    /// How much evidence the sender has, so that peers can send what it lacks.
    Digest(EvidenceDigest),
    /// The answer to a [`Digest`](Self::Digest).
    Field(EvidenceField),
    /// A stimulus, and whether the sender responds to it.
    Alarm(Alarm),
    /// Part of what the sender knows of the map.
    MapNews(MapNews),
    /// Asks for [`MapNews`](Self::MapNews).
    MapRequest(MapRequest),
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
            Self::Digest(digest) => Some(digest.target),
            Self::Field(field) => Some(field.target),
            Self::CatchUpRequest
            | Self::Teaming(_)
            | Self::CheckIn(_)
            | Self::Claim(_)
            | Self::Alarm(_)
            | Self::MapNews(_)
            | Self::MapRequest(_) => None,
        }
    }
}

/// The message of a fusion rule that has a format of its own. A guard with another rule ignores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpaquePayload {
    /// The target that the payload is about.
    pub target: TargetId,
    /// The kind under which the sender's rule is registered.
    pub rule: String,
    /// At most 1 MiB. The rule must check these bytes, since they come from a peer.
    pub data: Vec<u8>,
}

/// A whole belief, for a guard that has joined late.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct CatchUp {
    /// The sender's belief.
    pub sample: BeliefSample,
    /// For each origin, the sequence numbers of the recent evidence that the belief already includes.
    pub includes: Vec<(GuardId, Vec<u64>)>,
    /// For each origin of which the belief includes a field, the [`end`](EvidenceField::end) of that field.
    #[serde(default)]
    pub field_ends: Vec<(GuardId, Tick)>,
}

/// The message of Klaas et al.: a few particles drawn in proportion to weight, and so unweighted.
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
    /// The tick at which the reading was taken.
    pub tick: Tick,
    /// The sensor's index in the briefing's list.
    pub sensor: u32,
    /// The pose of the guard that took the reading.
    pub pose: Pose,
    /// The numbers that the sensor returned.
    pub values: Vec<f32>,
}

/// The layer exchange of Heckel et al., and the gossip that makes it safe on a lossy link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub enum Teaming {
    /// The requester asks a peer, the giver, for a layer.
    Request(Request),
    /// The giver offers a layer.
    Offer {
        /// The request that this answers.
        request: MessageId,
        /// The layer.
        layer: LayerSpec,
    },
    /// The giver has no layer to offer.
    Refuse {
        /// The request that this answers.
        request: MessageId,
        /// Why, for the log.
        reason: String,
    },
    /// The requester accepts the offer. For a `move` layer, the giver answers with a new holder record.
    Accept {
        /// The request that began the exchange.
        request: MessageId,
        /// The layer's name.
        layer: String,
    },
    /// The requester declines the offer.
    Decline {
        /// The request that began the exchange.
        request: MessageId,
        /// The layer's name.
        layer: String,
        /// Why, for the log.
        reason: String,
    },
    /// The holders of `move` layers, as far as the sender knows.
    Records(Vec<HolderRecord>),
}

/// A request for a layer, with what the giver needs to choose an offer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Request {
    /// Why the requester asks.
    pub motive: Motive,
    /// The requester's position, if it gives one.
    pub position: Option<Point>,
    /// The requester's actions and items.
    pub abilities: Abilities,
    /// How many `move` layers the requester holds and can run.
    pub load: u32,
    /// The names of the layers that the requester has, or has recently declined.
    pub unwanted: Vec<String>,
    /// Whether the requester has been refused before. Both sides then log this request at a lower level.
    pub repeat: bool,
}

/// Why a guard asks for a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Motive {
    /// The guard has no duty.
    #[default]
    Idle,
    /// The guard has duties, but can do none of them.
    Failing,
    /// The guard is chasing a target, or has just lost one.
    Alarm,
    /// A peer holds at least two more `move` layers than the guard does.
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
    /// The likelihood of the readings since the last message fell below tau, with no detection.
    Surprise,
    /// That likelihood fell below tau after a detection.
    Sighting,
    /// The guard has rejoined after being down, and sends what it knew.
    Rejoined,
    /// The guard relays another guard's evidence.
    Relay,
    /// The guard retransmits, since peers have been missing its messages.
    Repeat,
    /// A peer that joined late has asked for the guard's belief.
    CatchUp,
    /// The guard's sending period has elapsed.
    Period,
    /// The guard asks a peer for a reading.
    Query,
    /// The guard answers a query.
    Answer,
    /// The guard says what evidence it has, because it has met a peer or noticed a gap.
    Digest,
    /// A peer's digest showed that the peer lacks this.
    Repair,
    /// More guards are in range than one broadcast reaches, and the guard sends its evidence to the rest.
    Overflow,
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
            Self::Digest => "digest",
            Self::Repair => "repair",
            Self::Overflow => "overflow",
        })
    }
}
