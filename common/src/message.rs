//! What guards say to one another. Every message is safe to deliver twice, and expires.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::evidence::{CatchUp, Evidence};
use crate::geometry::PackedPoint;
use crate::ids::{GuardId, Identity, MessageId, Round, TargetId, Tick};
use crate::layer::{HolderRecord, LayerSpec};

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
}

/// All that one guard sends to one peer in one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// The receiver.
    pub to: GuardId,
    /// Shared, since a broadcast is in several batches.
    pub messages: Vec<Arc<Message>>,
}

/// The kinds of message. It mirrors the `oneof` of the protocol, so that adding one breaks the conversion.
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
    /// A step in handing over a layer.
    Teaming(Teaming),
    /// A routine sign of life.
    CheckIn(CheckIn),
}

/// The paper's message: a few particles drawn in proportion to weight, and so unweighted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeliefSample {
    /// The target.
    pub target: TargetId,
    /// The positions.
    pub particles: Vec<PackedPoint>,
}

/// The exchange of Heckel et al., and the gossip that makes it safe on a lossy link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Teaming {
    /// "Have you work for me?"
    Request(Request),
    /// "Take this."
    Offer {
        /// The request that this answers.
        request: MessageId,
        /// The layer, with its priority filled in.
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
pub struct Request {
    /// How many `move` layers the requester holds.
    pub load: u32,
    /// The names of the layers that he has, or has lately declined.
    pub unwanted: Vec<String>,
    /// He has been refused before, so both sides log this one quietly.
    pub repeat: bool,
}

/// Lets peers find out that their holder records differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckIn {
    /// A hash of the sender's holder records.
    pub records_digest: u64,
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
        })
    }
}
