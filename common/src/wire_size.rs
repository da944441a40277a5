//! The protobuf size of a message, worked out without protobuf so that the cores stay free of it.
//! A property test in `posse-proto` holds it equal to the real encoding.

use serde_json::Value;

use crate::ability::Abilities;
use crate::anti_entropy::EvidenceField;
use crate::evidence::{Evidence, Patch};
use crate::geometry::{Cell, CellBox, PackedPoint, Point};
use crate::grid::{Fixture, FixtureKind};
use crate::ids::{GuardId, MessageId, Tick};
use crate::layer::{HolderRecord, LayerSpec};
use crate::map_news::{FixtureNews, MapBlock, MapNews};
use crate::message::{BeliefSample, CatchUp, Message, OpaquePayload, PastReading, Payload, Request, Teaming};
use crate::spec::Params;
use crate::stimulus::{Alarm, Responder};
use crate::team::{Announcement, CheckIn, Claim};

/// The size in bytes of the tag of a field whose number is below 16.
const TAG: usize = 1;
const LONG_TAG: usize = 2;
/// An enum field whose value is not the unspecified one.
const ENUM: usize = TAG + 1;

impl Message {
    /// The encoded size in bytes.
    #[doc(hidden)]
    pub fn encoded_size(&self) -> usize {
        let (tag, payload) = match &self.payload {
            Payload::Belief(sample) => (TAG, sample_bytes(sample)),
            Payload::Evidence(evidence) => (TAG, evidence_bytes(evidence)),
            Payload::CatchUpRequest => (TAG, 0),
            Payload::CatchUp(catch_up) => (TAG, catch_up_bytes(catch_up)),
            Payload::Query(sample) => (LONG_TAG, sample_bytes(sample)),
            Payload::Answer(reading) => (LONG_TAG, reading_bytes(reading)),
            Payload::Opaque(opaque) => (LONG_TAG, opaque_bytes(opaque)),
            Payload::Digest(digest) => (
                LONG_TAG,
                scalar(digest.target.0) + guard_ticks(&digest.lacks_from) + scalar(digest.is_complete),
            ),
            Payload::Field(field) => (LONG_TAG, field_bytes(field)),
            Payload::Teaming(teaming) => (TAG, teaming_bytes(teaming)),
            Payload::CheckIn(check_in) => (TAG, check_in_bytes(check_in)),
            Payload::Claim(announcement) => (LONG_TAG, announcement_bytes(announcement)),
            Payload::Alarm(alarm) => (LONG_TAG, alarm_bytes(alarm)),
            Payload::MapNews(news) => (LONG_TAG, map_news_bytes(news)),
            Payload::MapRequest(request) => (LONG_TAG, scalar(request.since) + fixed64(request.digest)),
        };
        // The run is always written, at a fixed width, so that sizes do not vary between runs of one seed.
        let identity = TAG + 8 + name(&self.from.guard) + scalar(self.from.incarnation.0);
        let header = nested(identity) + scalar(self.sequence) + scalar(self.round.0) + scalar(self.tick.0);
        header + tag + varint(payload as u64) + payload
    }
}

fn sample_bytes(sample: &BeliefSample) -> usize {
    scalar(sample.target.0) + points(&sample.particles)
}

fn evidence_bytes(evidence: &Evidence) -> usize {
    let Evidence { target, origin, sequence, age, hops_left, patches } = evidence;
    let header = scalar(target.0) + scalar(*sequence) + scalar(*age) + scalar(*hops_left);
    let origin = origin.as_ref().map_or(0, name);
    header + origin + patches.iter().map(|patch| nested(patch_bytes(patch))).sum::<usize>()
}

fn field_bytes(field: &EvidenceField) -> usize {
    let header =
        scalar(field.target.0) + name(&field.origin) + scalar(field.lacks_from.0) + scalar(field.end.0);
    let sighting =
        field.sighting.as_ref().map_or(0, |(sequence, patch)| scalar(*sequence) + nested(patch_bytes(patch)));
    header + nested(patch_bytes(&field.negative)) + sighting
}

fn guard_ticks(entries: &[(GuardId, Tick)]) -> usize {
    entries.iter().map(|(guard, tick)| nested(name(guard) + scalar(tick.0))).sum()
}

fn patch_bytes(patch: &Patch) -> usize {
    let tiles = packed(patch.runs().map(varint).sum()) + packed(patch.tiles.len());
    scalar(patch.age)
        + scalar(patch.side)
        + scalar(patch.background.0)
        + tiles
        + points(&patch.proposals)
        + scalar(patch.is_tip)
}

fn catch_up_bytes(catch_up: &CatchUp) -> usize {
    let includes = catch_up.includes.iter().map(|(origin, sequences)| {
        nested(name(origin) + packed(sequences.iter().copied().map(varint).sum()))
    });
    nested(sample_bytes(&catch_up.sample)) + includes.sum::<usize>() + guard_ticks(&catch_up.field_ends)
}

fn reading_bytes(PastReading { target, tick, sensor, pose, values }: &PastReading) -> usize {
    let pose = point(pose.position) + float(pose.heading);
    scalar(target.0) + scalar(tick.0) + scalar(*sensor) + pose + packed(size_of_val(&values[..]))
}

fn opaque_bytes(opaque: &OpaquePayload) -> usize {
    scalar(opaque.target.0) + packed(opaque.rule.len()) + packed(opaque.data.len())
}

fn check_in_bytes(check_in: &CheckIn) -> usize {
    let digest = fixed64(check_in.records_digest);
    let state = point(check_in.pose.position) + float(check_in.pose.heading) + claim(check_in.claim);
    let flags =
        scalar(check_in.answers_silence) + scalar(check_in.wants_answer) + scalar(check_in.raises_alarms);
    let vouches = guard_ticks(&check_in.vouches);
    digest
        + state
        + strings(&check_in.duties)
        + abilities(&check_in.abilities)
        + flags
        + scalar(check_in.next.0)
        + vouches
}

fn announcement_bytes(announcement: &Announcement) -> usize {
    let header = announcement.origin.as_ref().map_or(0, name)
        + scalar(announcement.age)
        + scalar(announcement.hops_left);
    header + point(announcement.position) + claim(announcement.claim)
}

fn alarm_bytes(Alarm { stimulus, responders, hops_left }: &Alarm) -> usize {
    let what = packed(stimulus.kind.to_string().len()) + packed(stimulus.alert.to_string().len());
    let who = name(&stimulus.witness) + stimulus.fallen.as_ref().map_or(0, name);
    let responder = |one: &Responder| nested(name(&one.guard) + point(one.position) + scalar(one.tick.0));
    let response = responders.iter().map(responder).sum::<usize>() + scalar(*hops_left);
    what + point(stimulus.at) + scalar(stimulus.tick.0) + who + response
}

fn map_news_bytes(MapNews { fixtures, discovered, blocks, through }: &MapNews) -> usize {
    let state = |news: &FixtureNews| {
        nested(packed(news.name.len()) + scalar(news.is_on) + scalar(news.tick.0) + scalar(news.is_explained))
    };
    let block = |block: &MapBlock| {
        nested(
            cell(block.corner)
                + fixed64(block.seen)
                + packed(block.terrain.len())
                + packed(block.light.len()),
        )
    };
    let definitions: usize = discovered.iter().map(|fixture| nested(fixture_bytes(fixture))).sum();
    fixtures.iter().map(state).sum::<usize>()
        + definitions
        + blocks.iter().map(block).sum::<usize>()
        + scalar(*through)
}

fn fixture_bytes(fixture: &Fixture) -> usize {
    let CellBox { min, max } = fixture.cells;
    let size = Cell::new(max.x - min.x + 1, max.y - min.y + 1);
    let own = match &fixture.kind {
        FixtureKind::Door { key, .. } => packed(key.as_ref().map_or(0, String::len)),
        FixtureKind::Lamp { radius, brightness, has_switch, .. } => {
            float(*radius) + float(*brightness) + scalar(*has_switch)
        }
        _ => 0,
    };
    let header = packed(fixture.name.len()) + packed(fixture.kind.name().len());
    header + cell(min) + cell(size) + scalar(fixture.usual_state()) + own
}

fn cell(cell: Cell) -> usize {
    scalar(cell.x as u32) + scalar(cell.y as u32)
}

fn fixed64(value: u64) -> usize {
    if value == 0 { 0 } else { TAG + 8 }
}

fn teaming_bytes(teaming: &Teaming) -> usize {
    let id = |id: &MessageId| nested(name(&id.guard) + scalar(id.incarnation.0) + scalar(id.sequence));
    match teaming {
        Teaming::Request(request) => request_bytes(request),
        Teaming::Offer { request, layer } => id(request) + nested(layer_bytes(layer)),
        Teaming::Refuse { request, reason } => id(request) + packed(reason.len()),
        Teaming::Accept { request, layer } => id(request) + packed(layer.len()),
        Teaming::Decline { request, layer, reason } => {
            id(request) + packed(layer.len()) + packed(reason.len())
        }
        Teaming::Records(records) => records.iter().map(|record| nested(record_bytes(record))).sum(),
    }
}

fn request_bytes(request: &Request) -> usize {
    let state = request.position.map_or(0, point) + abilities(&request.abilities) + scalar(request.load);
    state + strings(&request.unwanted) + scalar(request.repeat) + packed(request.motive.to_string().len())
}

fn record_bytes(HolderRecord { layer, holder, stamp, vacant }: &HolderRecord) -> usize {
    nested(layer_bytes(layer)) + name(holder) + scalar(stamp.tick.0) + name(&stamp.author) + scalar(*vacant)
}

fn layer_bytes(layer: &LayerSpec) -> usize {
    let behavior = packed(layer.behavior.kind.len()) + nested(params_bytes(&layer.behavior.params));
    let priority = layer.priority.map_or(0, |_| TAG + size_of::<f32>());
    let copies = layer.copies.map_or(0, |copies| TAG + varint(copies));
    let transfer = ENUM + priority + scalar(layer.cooldown) + copies;
    packed(layer.name.len()) + nested(behavior) + abilities(&layer.requires) + transfer
}

/// As a `google.protobuf.Struct`.
fn params_bytes(params: &Params) -> usize {
    params.iter().map(|(key, value)| nested(packed(key.len()) + nested(value_bytes(value)))).sum()
}

fn value_bytes(value: &Value) -> usize {
    match value {
        Value::Null | Value::Bool(_) => TAG + 1,
        Value::Number(_) => TAG + size_of::<f64>(),
        Value::String(text) => nested(text.len()),
        Value::Array(items) => nested(items.iter().map(|item| nested(value_bytes(item))).sum()),
        Value::Object(params) => nested(params_bytes(params)),
    }
}

fn abilities(abilities: &Abilities) -> usize {
    let actions: usize = abilities.actions.iter().map(|action| nested(action.name().len())).sum();
    nested(actions + strings(&abilities.items))
}

fn claim(claim: Option<Claim>) -> usize {
    claim.map_or(0, |claim| nested(ENUM + point(claim.goal)))
}

fn name(guard: &GuardId) -> usize {
    nested(guard.as_str().len())
}

fn strings<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts.into_iter().map(|text| nested(text.len())).sum()
}

fn point(point: Point) -> usize {
    nested(float(point.x) + float(point.y))
}

fn float(value: f32) -> usize {
    if value == 0.0 { 0 } else { TAG + size_of::<f32>() }
}

fn points(points: &[PackedPoint]) -> usize {
    packed(points.iter().map(|point| varint(point.0) + varint(point.1)).sum())
}

fn varint(value: impl Into<u64>) -> usize {
    (64 - (value.into() | 1).leading_zeros() as usize).div_ceil(7)
}

fn scalar(value: impl Into<u64>) -> usize {
    match value.into() {
        0 => 0,
        value => TAG + varint(value),
    }
}

fn nested(length: usize) -> usize {
    TAG + varint(length as u64) + length
}

fn packed(length: usize) -> usize {
    if length == 0 { 0 } else { nested(length) }
}
