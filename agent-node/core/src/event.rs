//! What a guard did in one tick that is worth a line in the log.

use std::borrow::Cow;
use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, MessageId, TargetId};
use posse_common::message::{CatchUp, Message, Payload, SendReason};
use posse_common::stimulus::StimulusKind;
use posse_common::team::Alert;
use posse_common::traffic::{Discard, MessageKind};
use serde::{Deserialize, Serialize};

/// Something that a guard did or learned in one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The guard radioed a belief.
    BeliefSent {
        /// The message.
        id: MessageId,
        /// What it is about.
        target: TargetId,
        /// What triggered the message.
        reason: SendReason,
        /// What it holds.
        load: Load,
        /// The encoded size of the message, in bytes.
        bytes: usize,
    },
    /// The guard fused a peer's belief message.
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
    /// The guard took a step in the hand-over of a layer.
    Exchange(Exchange),
    /// The guard gave up a layer, because a holder record showed that another guard now holds it.
    LayerReleased {
        /// The layer's name.
        layer: String,
        /// Its new holder.
        holder: GuardId,
    },
    /// The guard took back a layer that, by a holder record, it held before it restarted.
    LayerResumed {
        /// The layer's name.
        layer: String,
    },
    /// The guard took over a `move` layer whose holder had fallen silent or could not run it.
    LayerReclaimed {
        /// The layer's name.
        layer: String,
        /// Its last holder.
        from: GuardId,
    },
    /// A peer missed its check-in, and did not answer the failure detector's probes.
    PeerSilent {
        /// The peer.
        peer: GuardId,
        /// The peer's last known position.
        at: Option<Point>,
    },
    /// A silent peer was heard again.
    PeerBack {
        /// The peer.
        peer: GuardId,
    },
    /// A source's sightings have so often proved false that the guard doubts them, or have proved true again.
    TrustChanged {
        /// The peer or the sensor.
        source: Source,
        /// The probability that its next sighting is genuine.
        reliability: f32,
        /// Whether trust has recovered. If not, it has fallen.
        is_trusted: bool,
    },
    /// The guard ignores a peer's messages about one target, because the peer insists on a place that is empty.
    PeerQuarantined {
        /// The peer.
        peer: GuardId,
        /// The length of the quarantine.
        ticks: u64,
    },
    /// The guard's alert level changed.
    AlertChanged {
        /// The new level.
        alert: Alert,
    },
    /// The guard radioed the first word of one of its own stimuli.
    AlarmRaised {
        /// The message.
        id: MessageId,
        /// What the guard perceived.
        stimulus: StimulusKind,
        /// The level that this calls for.
        alert: Alert,
        /// Where the guard takes it to have been.
        at: Point,
    },
    /// The guard became one of those that respond to a peer's stimulus.
    AlarmAnswered {
        /// The witness.
        peer: GuardId,
        /// What the witness perceived.
        stimulus: StimulusKind,
    },
    /// The guard barked a cue that a game can voice.
    Barked {
        /// The cue, such as `spotted`.
        cue: Cow<'static, str>,
        /// The guard's alert level.
        alert: Alert,
    },
    /// The guard sent a routine check-in.
    CheckedIn {
        /// The message.
        id: MessageId,
    },
    /// A message of any kind left, arrived or went no further.
    Message(MessageEvent),
}

impl Event {
    pub(crate) fn message(message: &Arc<Message>, peer: Option<&GuardId>, step: MessageStep) -> Self {
        Self::Message(MessageEvent { message: message.clone(), peer: peer.cloned(), step })
    }

    /// The event's name in the log, such as `belief.sent`.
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
            Self::TrustChanged { is_trusted: false, .. } => "trust.fell",
            Self::TrustChanged { is_trusted: true, .. } => "trust.recovered",
            Self::PeerQuarantined { .. } => "peer.quarantined",
            Self::AlertChanged { .. } => "alert.changed",
            Self::AlarmRaised { .. } => "alarm.raised",
            Self::AlarmAnswered { .. } => "alarm.answered",
            Self::Barked { .. } => "guard.barked",
            Self::CheckedIn { .. } => "check_in.sent",
            Self::Message(event) => match event.step {
                MessageStep::Sent { .. } => "message.sent",
                MessageStep::Received => "message.received",
                MessageStep::Discarded(cause) if cause.is_loss() => "message.lost",
                MessageStep::Discarded(_) => "message.dropped",
            },
        }
    }

    /// The layer that this event added to the guard's stack, and its previous holder.
    pub(crate) fn layer_gained(&self) -> Option<(&str, Option<&GuardId>)> {
        match self {
            Self::Exchange(Exchange { step: ExchangeStep::Accepted, layer: Some(layer), peer, .. })
            | Self::LayerReclaimed { layer, from: peer } => Some((layer, Some(peer))),
            Self::LayerResumed { layer } => Some((layer, None)),
            _ => None,
        }
    }
}

/// What became of one message between this guard and one peer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MessageEvent {
    /// The message.
    pub message: Arc<Message>,
    /// The guard at the other end. A broadcast that never left has none.
    pub peer: Option<GuardId>,
    /// What happened.
    pub step: MessageStep,
}

impl MessageEvent {
    /// Whether the event is of interest only to somebody who asks for every message. Beliefs are logged by default, so
    /// the fate of one that went no further is too.
    pub fn is_routine(&self) -> bool {
        self.cause().is_none() || self.message.payload.class().0 != MessageKind::Belief
    }

    /// Why the message went no further.
    pub fn cause(&self) -> Option<Discard> {
        if let MessageStep::Discarded(cause) = self.step { Some(cause) } else { None }
    }

    /// For a message that was sent, which of its receivers the peer is.
    pub fn copy(&self) -> Option<u32> {
        if let MessageStep::Sent { copy } = self.step { Some(copy) } else { None }
    }
}

/// A step in the life of a message. The first two are reported only if the observation wants `messages`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageStep {
    /// It left for the peer.
    Sent {
        /// Which of the message's receivers the peer is, counting from 1.
        copy: u32,
    },
    /// The guard let it in.
    Received,
    /// It was lost or dropped.
    Discarded(Discard),
}

/// Where a sighting came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Source {
    /// The guard's own sensor with this index in its kit.
    Sensor(usize),
    /// The peer that made the sighting, whoever passed it on.
    Peer(GuardId),
}

/// What a belief message holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// The number of particles.
    pub particles: usize,
    /// The number of tiles, if the message is evidence.
    pub tiles: Option<usize>,
    /// The guard that sensed the evidence, if the message is relayed.
    pub origin: Option<GuardId>,
    /// The tick at which the evidence began to be gathered. It is the same in every relay.
    pub since: Option<u64>,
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
                since: Some(evidence.sequence),
            },
            Payload::Field(field) => {
                let sighting_tiles = field.sighting.as_ref().map_or(0, |(_, patch)| patch.tiles.len());
                Self {
                    particles: 0,
                    tiles: Some(field.negative.tiles.len() + sighting_tiles),
                    origin: Some(field.origin.clone()),
                    since: None,
                }
            }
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
    /// Why the guard asked, refused or declined.
    pub reason: Option<String>,
    /// Whether the step belongs to a repeat of a refused request, and so is of little interest.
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
    /// The guard asked the peer for work.
    Requested,
    /// The guard offered the peer a layer.
    Offered,
    /// The guard had no layer to offer the peer.
    Refused,
    /// The guard added the peer's layer to its stack.
    Accepted,
    /// The guard could not run the peer's layer.
    Declined,
}
