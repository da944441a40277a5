//! The protobuf size of a belief message, worked out without protobuf so that the cores stay free of it.
//! A property test in `posse-proto` holds it equal to the real encoding.

use crate::evidence::{Evidence, Patch};
use crate::geometry::PackedPoint;
use crate::message::{BeliefSample, CatchUp, Message, OpaquePayload, PastReading, Payload};

/// The size in bytes of the tag of a field whose number is below 16.
const TAG: usize = 1;
const LONG_TAG: usize = 2;

impl Message {
    /// The encoded size in bytes, if this message carries a belief or evidence.
    #[doc(hidden)]
    pub fn belief_bytes(&self) -> Option<usize> {
        let (tag, payload) = match &self.payload {
            Payload::Belief(sample) => (TAG, sample_bytes(sample)),
            Payload::Evidence(evidence) => (TAG, evidence_bytes(evidence)),
            Payload::CatchUp(catch_up) => (TAG, catch_up_bytes(catch_up)),
            Payload::Query(sample) => (LONG_TAG, sample_bytes(sample)),
            Payload::Answer(reading) => (LONG_TAG, reading_bytes(reading)),
            Payload::Opaque(opaque) => (LONG_TAG, opaque_bytes(opaque)),
            Payload::CatchUpRequest | Payload::Teaming(_) | Payload::CheckIn(_) | Payload::Claim(_) => {
                return None;
            }
        };
        // The run is always written, at a fixed width, so that sizes do not vary between runs of one seed.
        let identity = TAG + 8 + nested(self.from.guard.as_str().len()) + scalar(self.from.incarnation.0);
        Some(
            nested(identity)
                + scalar(self.sequence)
                + scalar(self.round.0)
                + scalar(self.tick.0)
                + tag
                + varint(payload as u64)
                + payload,
        )
    }
}

fn sample_bytes(sample: &BeliefSample) -> usize {
    scalar(sample.target.0) + points(&sample.particles)
}

fn evidence_bytes(evidence: &Evidence) -> usize {
    let Evidence { target, origin, sequence, age, hops_left, patches } = evidence;
    let header = scalar(target.0) + scalar(*sequence) + scalar(*age) + scalar(*hops_left);
    let origin = origin.as_ref().map_or(0, |origin| nested(origin.as_str().len()));
    header + origin + patches.iter().map(|patch| nested(patch_bytes(patch))).sum::<usize>()
}

fn patch_bytes(patch: &Patch) -> usize {
    let tiles = packed(patch.runs().into_iter().map(varint).sum()) + packed(patch.tiles.len());
    scalar(patch.age) + scalar(patch.side) + scalar(patch.background.0) + tiles + points(&patch.proposals)
}

fn catch_up_bytes(catch_up: &CatchUp) -> usize {
    let includes = catch_up.includes.iter().map(|(origin, sequences)| {
        nested(nested(origin.as_str().len()) + packed(sequences.iter().copied().map(varint).sum()))
    });
    nested(sample_bytes(&catch_up.sample)) + includes.sum::<usize>()
}

fn reading_bytes(PastReading { target, tick, sensor, pose, values }: &PastReading) -> usize {
    let float = |value: f32| if value == 0.0 { 0 } else { TAG + size_of::<f32>() };
    let pose = nested(float(pose.position.x) + float(pose.position.y)) + float(pose.heading);
    scalar(target.0) + scalar(tick.0) + scalar(*sensor) + pose + packed(size_of_val(&values[..]))
}

fn opaque_bytes(opaque: &OpaquePayload) -> usize {
    scalar(opaque.target.0) + packed(opaque.rule.len()) + packed(opaque.data.len())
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
