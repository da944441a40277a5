//! The protobuf size of a belief message, worked out without protobuf so that the cores stay free of it.
//! A property test in `posse-proto` holds it equal to the real encoding.

use crate::message::{BeliefSample, Message, Payload};

/// Every field number is below 16, so every tag is one byte.
const TAG: usize = 1;

impl Message {
    /// The encoded size in bytes, if this is a belief message.
    pub fn belief_bytes(&self) -> Option<usize> {
        let Payload::Belief(sample) = &self.payload else { return None };
        // The run is always written, at a fixed width, so that sizes do not vary between runs of one seed.
        let identity =
            TAG + 8 + nested(self.from.guard.as_str().len()) + scalar(self.from.incarnation.0.into());
        let header = scalar(self.sequence) + scalar(self.round.0.into()) + scalar(self.tick.0);
        Some(nested(identity) + header + nested(sample_bytes(sample)))
    }
}

fn sample_bytes(sample: &BeliefSample) -> usize {
    let coordinates = sample.particles.iter().map(|point| varint(point.0.into()) + varint(point.1.into()));
    scalar(sample.target.0.into()) + packed(coordinates.sum())
}

fn varint(value: u64) -> usize {
    (64 - (value | 1).leading_zeros() as usize).div_ceil(7)
}

fn scalar(value: u64) -> usize {
    if value == 0 { 0 } else { TAG + varint(value) }
}

fn nested(length: usize) -> usize {
    TAG + varint(length as u64) + length
}

fn packed(length: usize) -> usize {
    if length == 0 { 0 } else { nested(length) }
}
