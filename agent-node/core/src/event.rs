//! What a guard did in one tick that is worth a line in the log.

use std::borrow::Cow;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, MessageId, TargetId};
use posse_common::message::{CatchUp, Payload, SendReason};
use posse_common::team::Alert;

/// One thing that happened in a guard's head.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// He radioed a belief.
    BeliefSent {
        /// The message.
        id: MessageId,
        /// What it is about.
        target: TargetId,
        /// What made him speak.
        reason: SendReason,
        /// What it holds.
        load: Load,
        /// Its encoded size.
        bytes: usize,
    },
    /// He used a peer's belief.
    BeliefReceived {
        /// The message, which also names the peer.
        id: MessageId,
        /// What it is about.
        target: TargetId,
        /// What it holds.
        load: Load,
        /// Ticks since it was sent.
        age: u64,
    },
    /// He took a step in handing over a layer.
    Exchange(Exchange),
    /// A holder record told him that another guard now holds one of his layers.
    LayerReleased {
        /// The layer's name.
        layer: String,
        /// Its new holder.
        holder: GuardId,
    },
    /// A holder record told him of a layer that was his before he lost his memory.
    LayerResumed {
        /// The layer's name.
        layer: String,
    },
    /// He took over a `move` layer whose holder had fallen silent or could not run it.
    LayerReclaimed {
        /// The layer's name.
        layer: String,
        /// Its last holder.
        from: GuardId,
    },
    /// A peer missed his check-in, and did not answer when called.
    PeerSilent {
        /// Who.
        peer: GuardId,
        /// Where he last was, if that is known.
        at: Option<Point>,
    },
    /// A silent peer was heard again.
    PeerBack {
        /// Who.
        peer: GuardId,
    },
    /// His alert level changed.
    AlertChanged {
        /// The new level.
        alert: Alert,
    },
    /// He said something that a game can voice.
    Barked {
        /// What, such as `spotted`.
        cue: Cow<'static, str>,
        /// His alert level.
        alert: Alert,
    },
    /// He sent a routine check-in.
    CheckedIn {
        /// The message.
        id: MessageId,
    },
}

impl Event {
    /// Its name in the log, such as `belief.sent`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::BeliefSent { .. } => "belief.sent",
            Self::BeliefReceived { .. } => "belief.received",
            Self::Exchange(exchange) => match exchange.step {
                ExchangeStep::Requested => "layer.requested",
                ExchangeStep::Offered => "layer.offered",
                ExchangeStep::Refused => "layer.refused",
                ExchangeStep::Accepted => "layer.accepted",
                ExchangeStep::Declined => "layer.declined",
            },
            Self::LayerReleased { .. } => "layer.released",
            Self::LayerResumed { .. } => "layer.resumed",
            Self::LayerReclaimed { .. } => "layer.reclaimed",
            Self::PeerSilent { .. } => "peer.silent",
            Self::PeerBack { .. } => "peer.back",
            Self::AlertChanged { .. } => "alert.changed",
            Self::Barked { .. } => "guard.barked",
            Self::CheckedIn { .. } => "check_in.sent",
        }
    }

    /// The layer that it put into his stack, and who had it before.
    pub(crate) fn layer_gained(&self) -> Option<(&str, Option<&GuardId>)> {
        match self {
            Self::Exchange(Exchange { step: ExchangeStep::Accepted, layer: Some(layer), peer, .. })
            | Self::LayerReclaimed { layer, from: peer } => Some((layer, Some(peer))),
            Self::LayerResumed { layer } => Some((layer, None)),
            _ => None,
        }
    }
}

/// What a belief message holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// How many particles.
    pub particles: usize,
    /// How many tiles, if it is evidence.
    pub tiles: Option<usize>,
    /// Whose evidence it is, if it is relayed.
    pub origin: Option<GuardId>,
}

impl Load {
    pub(crate) fn of(payload: &Payload) -> Self {
        match payload {
            Payload::Belief(sample) | Payload::Query(sample) | Payload::CatchUp(CatchUp { sample, .. }) => {
                Self { particles: sample.particles.len(), ..Self::default() }
            }
            Payload::Evidence(evidence) => Self {
                particles: evidence.particle_count(),
                tiles: Some(evidence.tile_count()),
                origin: evidence.origin.clone(),
            },
            _ => Self::default(),
        }
    }
}

/// One step of a hand-over, as the guard who took it saw it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exchange {
    /// Which step.
    pub step: ExchangeStep,
    /// The request that began the exchange. All its steps, on both sides, carry this id.
    pub request: MessageId,
    /// The other guard.
    pub peer: GuardId,
    /// The layer, once there is one.
    pub layer: Option<String>,
    /// Why he asked, refused or declined.
    pub reason: Option<String>,
    /// It repeats a refused request, and is of little interest.
    pub repeat: bool,
}

impl Exchange {
    pub(crate) fn new(step: ExchangeStep, request: &MessageId, peer: &GuardId) -> Self {
        Self { step, request: request.clone(), peer: peer.clone(), layer: None, reason: None, repeat: false }
    }

    pub(crate) fn about(self, layer: &str) -> Self {
        Self { layer: Some(layer.to_owned()), ..self }
    }
}

/// The steps of the exchange in Heckel et al.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExchangeStep {
    /// He asked the peer for work.
    Requested,
    /// He offered the peer a layer.
    Offered,
    /// He had nothing for the peer.
    Refused,
    /// The peer's layer is now in his stack.
    Accepted,
    /// He could not run the peer's layer.
    Declined,
}
