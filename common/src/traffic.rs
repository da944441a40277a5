//! How radio messages are classed and accounted for in logs and recordings.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ids::{GuardId, MessageId};
use crate::message::{Payload, Teaming};
use crate::reply::Counters;

/// What a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MessageKind {
    /// Anything that a fusion rule sends about a target. These are the summary's `belief_messages`.
    Belief,
    /// A step in the hand-over of a layer.
    Layer,
    /// A stimulus, and whether the sender responds to it.
    Alarm,
    /// A heartbeat.
    CheckIn,
    /// Where the sender is searching.
    Claim,
    /// Who holds which `move` layer.
    Holders,
    /// News of the map, or a request for it.
    Map,
    /// A latecomer's request for beliefs.
    CatchUp,
}

impl MessageKind {
    /// Every kind.
    pub const ALL: [Self; 8] = [
        Self::Belief,
        Self::Layer,
        Self::Alarm,
        Self::CheckIn,
        Self::Claim,
        Self::Holders,
        Self::Map,
        Self::CatchUp,
    ];

    /// The kind's name in the log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Belief => "belief",
            Self::Layer => "layer",
            Self::Alarm => "alarm",
            Self::CheckIn => "check-in",
            Self::Claim => "claim",
            Self::Holders => "holders",
            Self::Map => "map",
            Self::CatchUp => "catch-up",
        }
    }

    /// The kind that has this name in the log.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl fmt::Display for MessageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Payload {
    /// The payload's kind, and its own name in the log.
    #[doc(hidden)]
    pub fn class(&self) -> (MessageKind, &'static str) {
        match self {
            Self::Belief(_) => (MessageKind::Belief, "sample"),
            Self::Evidence(_) => (MessageKind::Belief, "evidence"),
            Self::CatchUp(_) => (MessageKind::Belief, "catch-up"),
            Self::Query(_) => (MessageKind::Belief, "query"),
            Self::Answer(_) => (MessageKind::Belief, "answer"),
            Self::Opaque(_) => (MessageKind::Belief, "opaque"),
            Self::Digest(_) => (MessageKind::Belief, "digest"),
            Self::Field(_) => (MessageKind::Belief, "repair"),
            Self::Teaming(Teaming::Request(_)) => (MessageKind::Layer, "request"),
            Self::Teaming(Teaming::Offer { .. }) => (MessageKind::Layer, "offer"),
            Self::Teaming(Teaming::Refuse { .. }) => (MessageKind::Layer, "refuse"),
            Self::Teaming(Teaming::Accept { .. }) => (MessageKind::Layer, "accept"),
            Self::Teaming(Teaming::Decline { .. }) => (MessageKind::Layer, "decline"),
            Self::Teaming(Teaming::Records(_)) => (MessageKind::Holders, "records"),
            Self::Alarm(_) => (MessageKind::Alarm, "alarm"),
            Self::CheckIn(_) => (MessageKind::CheckIn, "check-in"),
            Self::Claim(_) => (MessageKind::Claim, "claim"),
            Self::MapNews(_) => (MessageKind::Map, "news"),
            Self::MapRequest(_) => (MessageKind::Map, "request"),
            Self::CatchUpRequest => (MessageKind::CatchUp, "request"),
        }
    }

    /// What ties the payload to other messages.
    #[doc(hidden)]
    pub fn references(&self) -> References<'_> {
        let none = References::default();
        match self {
            Self::Evidence(evidence) => {
                References { origin: evidence.origin.as_ref(), since: Some(evidence.sequence), ..none }
            }
            Self::Field(field) => References { origin: Some(&field.origin), ..none },
            Self::Teaming(Teaming::Request(request)) => References { is_repeat: request.repeat, ..none },
            Self::Teaming(Teaming::Refuse { request, .. }) => References { request: Some(request), ..none },
            Self::Teaming(Teaming::Offer { request, layer }) => {
                References { request: Some(request), layer: Some(&layer.name), ..none }
            }
            Self::Teaming(Teaming::Accept { request, layer } | Teaming::Decline { request, layer, .. }) => {
                References { request: Some(request), layer: Some(layer), ..none }
            }
            _ => none,
        }
    }
}

/// What ties a message to the other messages of its hand-over, or to other copies of its evidence.
#[derive(Clone, Copy, Debug, Default)]
pub struct References<'a> {
    /// The request that began the hand-over, unless this message is that request.
    pub request: Option<&'a MessageId>,
    /// The layer that is being handed over.
    pub layer: Option<&'a str>,
    /// Whether the message repeats a request that was refused.
    pub is_repeat: bool,
    /// The guard whose readings the message holds, unless that is the sender.
    pub origin: Option<&'a GuardId>,
    /// The tick at which the origin began to gather the evidence. It is the same in every relay.
    pub since: Option<u64>,
}

/// Why a message went no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Discard {
    /// The simulated radio lost it.
    Radio,
    /// A scheduled fault lost it.
    Fault,
    /// The receiver's radio was off, or the receiver was unconscious.
    OffAir,
    /// It was too old or too far in the future, or from another round, run or incarnation.
    Stale,
    /// The receiver already had it.
    Duplicate,
    /// A queue, a batch or a table was full.
    Full,
    /// The receiver was out of range, or nobody was in range.
    OutOfRange,
    /// The receiver did not confirm it.
    Unanswered,
    /// It broke a rule of the protocol.
    Invalid,
    /// It was for another fusion rule.
    OtherRule,
    /// The fusion rule refused it, as it does if the sender is quarantined or over its quota.
    Refused,
}

impl Discard {
    const ALL: [Self; 11] = [
        Self::Radio,
        Self::Fault,
        Self::OffAir,
        Self::Stale,
        Self::Duplicate,
        Self::Full,
        Self::OutOfRange,
        Self::Unanswered,
        Self::Invalid,
        Self::OtherRule,
        Self::Refused,
    ];

    /// The `reason` in the log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Radio => "radio",
            Self::Fault => "fault",
            Self::OffAir => "off-air",
            Self::Stale => "stale",
            Self::Duplicate => "duplicate",
            Self::Full => "full",
            Self::OutOfRange => "out-of-range",
            Self::Unanswered => "unanswered",
            Self::Invalid => "invalid",
            Self::OtherRule => "other-rule",
            Self::Refused => "refused",
        }
    }

    /// The cause that has this name in the log.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.name() == name)
    }

    /// Whether the message was lost on the way, and not dropped by a guard.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Radio | Self::Fault | Self::OffAir)
    }

    /// Adds one message to the total that this cause belongs to.
    #[doc(hidden)]
    pub fn count(self, counters: &mut Counters) {
        match self {
            Self::Radio | Self::Fault | Self::OffAir => counters.lost_messages += 1,
            Self::Stale => counters.stale_messages += 1,
            Self::Duplicate => counters.repeated_messages += 1,
            Self::Full
            | Self::OutOfRange
            | Self::Unanswered
            | Self::Invalid
            | Self::OtherRule
            | Self::Refused => counters.dropped_messages += 1,
        }
    }
}
