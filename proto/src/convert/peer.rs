//! Wire conversions for radio messages.

use posse_common::ids::{Incarnation, MessageId, Round, TargetId, Tick};
use posse_common::layer::{HolderRecord, Stamp};
use posse_common::limits::{MAX_LAYERS, MAX_RECORDS_PER_MESSAGE};
use posse_common::map_news::MapRequest;
use posse_common::message::{Message, OpaquePayload, Payload, Request, Teaming};
use posse_common::spec::{Invalid, clipped, length_within, parse};

use super::{all, bounded, name, optional, required};
use crate::v1::{self, message::Payload as Wire};

impl From<&Message> for v1::Message {
    fn from(message: &Message) -> Self {
        let payload = match &message.payload {
            Payload::Belief(sample) => Wire::Belief(sample.into()),
            Payload::CheckIn(check_in) => Wire::CheckIn(check_in.into()),
            Payload::Claim(news) => Wire::Announcement(news.into()),
            Payload::Evidence(evidence) => Wire::Evidence(evidence.into()),
            Payload::CatchUpRequest => Wire::CatchUpRequest(v1::CatchUpRequest {}),
            Payload::CatchUp(catch_up) => Wire::CatchUp(catch_up.into()),
            Payload::Query(sample) => Wire::Query(sample.into()),
            Payload::Answer(reading) => Wire::Answer(reading.into()),
            Payload::Opaque(opaque) => Wire::Opaque(opaque.into()),
            Payload::Digest(digest) => Wire::Digest(digest.into()),
            Payload::Field(field) => Wire::Field(field.into()),
            Payload::Alarm(alarm) => Wire::Alarm(alarm.into()),
            Payload::MapNews(news) => Wire::MapNews(news.into()),
            &Payload::MapRequest(MapRequest { since, digest }) => {
                Wire::MapRequest(v1::MapRequest { since, digest })
            }
            Payload::Teaming(teaming) => teaming.into(),
        };
        let Message { from, sequence, round, tick, .. } = message;
        Self {
            sender: Some(from.into()),
            sequence: *sequence,
            round: round.0,
            tick: tick.0,
            payload: Some(payload),
        }
    }
}

impl TryFrom<v1::Message> for Message {
    type Error = Invalid;

    fn try_from(wire: v1::Message) -> Result<Self, Invalid> {
        let from = required("sender", wire.sender)?;
        let payload = required("payload", wire.payload)?;
        Ok(Self { from, sequence: wire.sequence, round: Round(wire.round), tick: Tick(wire.tick), payload })
    }
}

impl From<&OpaquePayload> for v1::OpaquePayload {
    fn from(opaque: &OpaquePayload) -> Self {
        Self { target: opaque.target.0, rule: opaque.rule.clone(), data: opaque.data.clone() }
    }
}

impl TryFrom<v1::OpaquePayload> for OpaquePayload {
    type Error = Invalid;

    fn try_from(wire: v1::OpaquePayload) -> Result<Self, Invalid> {
        Ok(Self { target: TargetId(wire.target), rule: name("rule", wire.rule)?, data: wire.data })
    }
}

impl From<&Teaming> for Wire {
    fn from(teaming: &Teaming) -> Self {
        match teaming.clone() {
            Teaming::Request(request) => Self::Request(request.into()),
            Teaming::Offer { request, layer } => {
                Self::Offer(v1::LayerOffer { request: Some(request.into()), layer: Some((&layer).into()) })
            }
            Teaming::Refuse { request, reason } => {
                Self::Refusal(v1::LayerRefusal { request: Some(request.into()), reason })
            }
            Teaming::Accept { request, layer } => {
                Self::Acceptance(v1::LayerAcceptance { request: Some(request.into()), layer })
            }
            Teaming::Decline { request, layer, reason } => {
                Self::Declination(v1::LayerDeclination { request: Some(request.into()), layer, reason })
            }
            Teaming::Records(records) => Self::Records(v1::HolderRecords { records: all(&records) }),
        }
    }
}

impl TryFrom<Wire> for Payload {
    type Error = Invalid;

    fn try_from(wire: Wire) -> Result<Self, Invalid> {
        let id = |request| required("request", request);
        Ok(Self::Teaming(match wire {
            Wire::Belief(sample) => return sample.try_into().map(Self::Belief),
            Wire::Evidence(evidence) => return evidence.try_into().map(Self::Evidence),
            Wire::CatchUpRequest(_) => return Ok(Self::CatchUpRequest),
            Wire::CatchUp(catch_up) => return catch_up.try_into().map(Self::CatchUp),
            Wire::Query(sample) => return sample.try_into().map(Self::Query),
            Wire::Answer(reading) => return reading.try_into().map(Self::Answer),
            Wire::Opaque(opaque) => return opaque.try_into().map(Self::Opaque),
            Wire::Digest(digest) => return digest.try_into().map(Self::Digest),
            Wire::Field(field) => return field.try_into().map(Self::Field),
            Wire::Alarm(alarm) => return alarm.try_into().map(Self::Alarm),
            Wire::MapNews(news) => return news.try_into().map(Self::MapNews),
            Wire::MapRequest(v1::MapRequest { since, digest }) => {
                return Ok(Self::MapRequest(MapRequest { since, digest }));
            }
            Wire::CheckIn(check_in) => return check_in.try_into().map(Self::CheckIn),
            Wire::Announcement(news) => return news.try_into().map(Self::Claim),
            Wire::Request(request) => Teaming::Request(request.try_into()?),
            Wire::Offer(offer) => {
                Teaming::Offer { request: id(offer.request)?, layer: required("layer", offer.layer)? }
            }
            Wire::Refusal(v1::LayerRefusal { request, reason }) => {
                Teaming::Refuse { request: id(request)?, reason: clipped(reason) }
            }
            Wire::Acceptance(v1::LayerAcceptance { request, layer }) => {
                Teaming::Accept { request: id(request)?, layer: name("layer", layer)? }
            }
            Wire::Declination(v1::LayerDeclination { request, layer, reason }) => Teaming::Decline {
                request: id(request)?,
                layer: name("layer", layer)?,
                reason: clipped(reason),
            },
            Wire::Records(wire) => {
                Teaming::Records(bounded("records", wire.records, MAX_RECORDS_PER_MESSAGE)?)
            }
        }))
    }
}

impl From<Request> for v1::LayerRequest {
    fn from(Request { motive, position, abilities, load, unwanted, repeat, .. }: Request) -> Self {
        let position = position.map(Into::into);
        let abilities = Some((&abilities).into());
        Self { motive: motive.to_string(), position, abilities, load, unwanted, repeat }
    }
}

impl TryFrom<v1::LayerRequest> for Request {
    type Error = Invalid;

    fn try_from(wire: v1::LayerRequest) -> Result<Self, Invalid> {
        length_within("unwanted", wire.unwanted.len(), 0..=2 * MAX_LAYERS)?;
        let mut request = Self::default();
        request.motive = parse(wire.motive.into()).unwrap_or_default();
        request.position = optional("position", wire.position)?;
        request.abilities = optional("abilities", wire.abilities)?.unwrap_or_default();
        request.unwanted =
            wire.unwanted.into_iter().map(|layer| name("unwanted", layer)).collect::<Result<_, _>>()?;
        request.load = wire.load;
        request.repeat = wire.repeat;
        Ok(request)
    }
}

impl From<MessageId> for v1::MessageId {
    fn from(id: MessageId) -> Self {
        Self { guard: id.guard.to_string(), incarnation: id.incarnation.0, sequence: id.sequence }
    }
}

impl TryFrom<v1::MessageId> for MessageId {
    type Error = Invalid;

    fn try_from(wire: v1::MessageId) -> Result<Self, Invalid> {
        Ok(Self {
            guard: wire.guard.parse()?,
            incarnation: Incarnation(wire.incarnation),
            sequence: wire.sequence,
        })
    }
}

impl From<&HolderRecord> for v1::HolderRecord {
    fn from(HolderRecord { layer, holder, stamp, vacant }: &HolderRecord) -> Self {
        Self {
            layer: Some(layer.into()),
            holder: holder.to_string(),
            tick: stamp.tick.0,
            author: stamp.author.to_string(),
            vacant: *vacant,
        }
    }
}

impl TryFrom<v1::HolderRecord> for HolderRecord {
    type Error = Invalid;

    fn try_from(wire: v1::HolderRecord) -> Result<Self, Invalid> {
        let stamp = Stamp { tick: Tick(wire.tick), author: required("author", Some(wire.author))? };
        Ok(Self {
            layer: required("layer", wire.layer)?,
            holder: required("holder", Some(wire.holder))?,
            stamp,
            vacant: wire.vacant,
        })
    }
}
