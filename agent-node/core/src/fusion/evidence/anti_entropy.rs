//! Anti-entropy: when a guard sends a digest of its ledger, and which fields it sends in answer to a peer's.
//!
//! A squad that misses nothing sends neither. The origin of some evidence answers at once. A guard that only carries it
//! waits a little, and stays quiet if it overhears another answer.

use std::collections::BTreeMap;

use posse_common::anti_entropy::{EvidenceDigest, EvidenceField};
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_LEDGER_ORIGINS;
use posse_common::message::{Payload, SendReason};

use super::ledger::Ledger;
use crate::constants::DIGEST_INTERVAL;
use crate::fusion::{Belief, FusionContext, GuardModel};
use crate::snapshot::stored;

/// The ticks, besides the radio's delay, that a gap must last before the guard asks. Repeats may still fill it.
const GAP_PATIENCE: u64 = 4;
/// From this many unanswered requests on, the guard asks carriers as well as the origin.
const ASK_CARRIERS_AFTER: u32 = 4;
/// The most requests about one gap. The origin may be a program that sends no fields.
const MAX_REQUESTS: u32 = 12;
/// The fewest ticks between two digests.
const MIN_DIGEST_SPACING: u64 = 3;
/// A carrier waits for 2 ticks and up to this many more.
const CARRIER_JITTER: u64 = 3;
/// An answer that could not be sent for this many ticks is given up, since the asker may have left.
const ANSWER_LIFETIME: u64 = 10;
/// The most bytes that digests and fields about one target may use in a tick, on average.
const BYTES_PER_TICK: f32 = 60.0;
/// The same where more guards are in range than a broadcast reaches. Gaps are then normal, and matter less.
const CROWDED_BYTES_PER_TICK: f32 = 4.0;
/// The ticks for which those bytes can be saved up.
const BURST_TICKS: f32 = 15.0;

/// The anti-entropy state for one target.
#[derive(Clone, Debug, Default)]
pub(in crate::fusion) struct AntiEntropy {
    /// The guards in range, each with the tick since which it has been. It is empty if the range is unlimited.
    contacts: Vec<(GuardId, Tick)>,
    /// The gaps, by origin: the tick at which it begins, when it was noticed or last asked about, and the requests so far.
    gaps: BTreeMap<GuardId, (Tick, Tick, u32)>,
    last_digest: Tick,
    last_complete_digest: Tick,
    /// The origins whose fields peers lack, each with the tick at which to send it.
    owed: BTreeMap<GuardId, Tick>,
    /// A token bucket of bytes, which may go into debt.
    allowance: f32,
}

impl AntiEntropy {
    pub(in crate::fusion) fn new(start: Tick) -> Self {
        Self { last_digest: start, last_complete_digest: start, ..Self::default() }
    }

    /// Notes who is in range in this tick, and earns this tick's bytes.
    pub(in crate::fusion) fn begin_tick(&mut self, context: &FusionContext<'_>) {
        let in_range = if context.reach.unlimited { &[][..] } else { &context.reach.nearest };
        self.contacts.retain(|(guard, _)| in_range.contains(guard));
        for guard in in_range {
            if !self.contacts.iter().any(|(known, _)| known == guard) {
                self.contacts.push((guard.clone(), context.tick));
            }
        }
        let rate = if context.is_crowded() { CROWDED_BYTES_PER_TICK } else { BYTES_PER_TICK };
        self.allowance = (self.allowance + rate).min(BURST_TICKS * rate);
    }

    /// Plans the answers to a peer's digest. Returns whether the digest shows that the peer missed a message that this
    /// guard sent while the peer was in range.
    pub(in crate::fusion) fn on_digest(
        &mut self,
        ledger: &Ledger,
        sender: &GuardId,
        digest: &EvidenceDigest,
        context: &FusionContext<'_>,
    ) -> bool {
        let (me, now) = (context.guard.id, context.tick);
        let listed = |origin: &GuardId| {
            digest.lacks_from.iter().find(|(other, _)| other == origin).map(|&(_, tick)| tick)
        };
        // The sender's own entry takes one place in its ledger, and is not listed.
        let has_room = digest.is_complete && digest.lacks_from.len() + 1 < MAX_LEDGER_ORIGINS;
        let in_flight = in_flight_ticks(context.guard);
        for (origin, entry) in ledger.entries().filter(|(origin, _)| *origin != sender) {
            let Some(theirs) = listed(origin).or(has_room.then_some(Tick(0))) else { continue };
            let lag = entry.lacks_from().since(theirs);
            let has_missed_sighting =
                entry.sighting_from(theirs).is_some_and(|seen| now.since(seen) > in_flight);
            let is_owed = if digest.is_complete {
                lag > in_flight || lag > 0 && has_missed_sighting
            } else {
                lag > 0 && origin == me
            };
            if is_owed {
                let wait = if origin == me { 0 } else { 2 + jitter(me, origin) };
                self.owed.entry(origin.clone()).or_insert(now + wait);
            }
        }
        let contact = self.contacts.iter().find(|(guard, _)| guard == sender).map(|&(_, since)| since);
        let in_range_since = contact.or(context.reach.unlimited.then_some(Tick(0)));
        let has_missed = listed(me)
            .zip(in_range_since)
            .is_some_and(|(lacks_from, since)| lacks_from >= since.max(Tick(1)));
        has_missed && !digest.is_complete && !context.is_crowded()
    }

    /// Drops a planned answer if another guard has sent one that is nearly as full.
    pub(in crate::fusion) fn on_overheard(
        &mut self,
        ledger: &Ledger,
        field: &EvidenceField,
        guard: GuardModel<'_>,
    ) {
        let own = ledger.entries().find(|(origin, _)| **origin == field.origin);
        if own.is_none_or(|(_, entry)| entry.lacks_from().since(field.lacks_from) <= in_flight_ticks(guard)) {
            self.owed.remove(&field.origin);
        }
    }

    /// Sends the digest and the fields that are due, as far as the bytes allow.
    pub(in crate::fusion) fn send_due(
        &mut self,
        ledger: &mut Ledger,
        belief: &Belief,
        context: &mut FusionContext<'_>,
    ) {
        let now = context.tick;
        self.note_gaps(ledger, now);
        if self.has_bytes(context)
            && let Some(digest) = self.due_digest(ledger, belief, context)
        {
            self.send(SendReason::Digest, Payload::Digest(digest), context);
        }
        self.owed.retain(|_, due| now.since(*due) <= ANSWER_LIFETIME);
        while self.has_bytes(context)
            && let Some((origin, _)) =
                self.owed.iter().filter(|(_, due)| **due <= now).min_by_key(|(_, due)| **due)
        {
            let origin = origin.clone();
            self.owed.remove(&origin);
            if let Some(field) =
                ledger.field_message(belief.target(), &origin, belief.filter(), context.guard.grid)
            {
                self.send(SendReason::Repair, Payload::Field(field), context);
            }
        }
    }

    fn note_gaps(&mut self, ledger: &mut Ledger, now: Tick) {
        for (origin, entry) in ledger.take_changed() {
            match entry.wanted_from() {
                None => drop(self.gaps.remove(&origin)),
                Some(wanted) if self.gaps.get(&origin).is_some_and(|&(first, ..)| first == wanted) => {}
                Some(wanted) => drop(self.gaps.insert(origin, (wanted, now, 0))),
            }
        }
    }

    /// A complete digest is due on meeting a guard, and at intervals while some are out of range. A partial one is due
    /// for a lasting gap in the evidence of an origin that is in range.
    fn due_digest(
        &mut self,
        ledger: &Ledger,
        belief: &Belief,
        context: &FusionContext<'_>,
    ) -> Option<EvidenceDigest> {
        let now = context.tick;
        if now.since(self.last_digest) < MIN_DIGEST_SPACING {
            return None;
        }
        let is_split = !context.reach.unlimited && !context.reaches_everybody();
        let mut is_complete = self.contacts.iter().any(|&(_, since)| since > self.last_complete_digest)
            || is_split
                && now.since(self.last_complete_digest)
                    >= context.guard.grid.scale().timeout(DIGEST_INTERVAL);
        let patience = GAP_PATIENCE + 2 * context.guard.settings.radio.delay;
        let mut lacks_from = Vec::new();
        for (origin, (first, since, requests)) in &mut self.gaps {
            if now.since(*since) >= patience
                && *requests < MAX_REQUESTS
                && origin != context.guard.id
                && context.reach.includes(origin)
            {
                *since = now;
                *requests += 1;
                is_complete |= *requests > ASK_CARRIERS_AFTER;
                lacks_from.push((origin.clone(), *first));
            }
        }
        if is_complete {
            let others = ledger.entries().filter(|(origin, _)| *origin != context.guard.id);
            lacks_from = others.map(|(origin, entry)| (origin.clone(), entry.lacks_from())).collect();
            self.last_complete_digest = now;
        } else if lacks_from.is_empty() {
            return None;
        }
        self.last_digest = now;
        Some(EvidenceDigest { target: belief.target(), lacks_from, is_complete })
    }

    fn has_bytes(&self, context: &FusionContext<'_>) -> bool {
        self.allowance > 0.0 && context.has_spare_bytes()
    }

    fn send(&mut self, reason: SendReason, payload: Payload, context: &mut FusionContext<'_>) {
        let before = context.transmitter.counters.belief_bytes;
        context.broadcast(reason, payload);
        self.allowance -= (context.transmitter.counters.belief_bytes - before) as f32;
    }

    pub(in crate::fusion) fn save(&self) -> stored::AntiEntropy {
        let Self { contacts, gaps, last_digest, last_complete_digest, owed, allowance } = self.clone();
        stored::AntiEntropy { contacts, gaps, last_digest, last_complete_digest, owed, allowance }
    }

    pub(in crate::fusion) fn restore(stored: stored::AntiEntropy) -> Self {
        let stored::AntiEntropy { contacts, gaps, last_digest, last_complete_digest, owed, allowance } =
            stored;
        Self { contacts, gaps, last_digest, last_complete_digest, owed, allowance }
    }
}

/// The ticks by which a peer may lag only because messages are still on their way.
fn in_flight_ticks(guard: GuardModel<'_>) -> u64 {
    2 * (guard.settings.belief.min_interval + guard.settings.radio.delay + 2)
}

/// A wait that differs between carriers, so that one of them answers first.
fn jitter(me: &GuardId, origin: &GuardId) -> u64 {
    let seed = xxhash_rust::xxh3::xxh3_64(origin.as_str().as_bytes());
    xxhash_rust::xxh3::xxh3_64_with_seed(me.as_str().as_bytes(), seed) % (CARRIER_JITTER + 1)
}
