//! The traffic of the query rule. Its authors do not say when or whom to ask, so he asks his peers in turn.

use std::collections::BTreeMap;

use posse_common::ids::GuardId;
use posse_common::limits::MAX_PATCHES_PER_TICK;
use posse_common::message::{BeliefSample, Message, PastReading, Payload, SendReason};

use crate::belief::Heard;
use crate::gossip::Gossip;

impl Gossip<'_> {
    /// Somebody must be in reach.
    pub(crate) fn next_to_ask(&self) -> GuardId {
        let settings = self.model.settings;
        let mut peers: Vec<&GuardId> = self.reach.nearest.iter().take(settings.radio.max_peers).collect();
        peers.sort();
        let turn = self.memory.tick.0 / settings.belief.period().unwrap_or(1);
        peers[(turn % peers.len() as u64) as usize].clone()
    }

    pub(crate) fn hear_query(&mut self, message: &Message, sample: &BeliefSample) {
        self.log_receipt(message, sample.target);
        let query = Heard { peer: &message.from.guard, tick: message.tick, sample };
        if self.memory.radio.has_bytes()
            && let Some(reading) = self.memory.beliefs[sample.target.index()].answer(self.model, &query)
        {
            self.send(Some(query.peer), sample.target, SendReason::Answer, Payload::Answer(reading));
        }
    }

    pub(crate) fn hear_answer(&mut self, message: &Message, reading: &PastReading) {
        self.log_receipt(message, reading.target);
        self.memory.beliefs[reading.target.index()].hear_answer(self.model, &message.from.guard, reading);
    }
}

/// Counts a query or an answer against its sender, who may cause no more work in a tick than with evidence.
pub(crate) fn has_turn<'a>(counts: &mut BTreeMap<&'a GuardId, usize>, message: &'a Message) -> bool {
    let count = counts.entry(&message.from.guard).or_default();
    *count += 1;
    *count <= MAX_PATCHES_PER_TICK
}
