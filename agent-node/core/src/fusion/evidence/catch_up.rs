//! State transfer to a guard who has missed evidence. The latecomer takes a peer's whole belief, and fuses into it
//! whatever evidence it has that the peer lacked.

use posse_common::ids::Tick;
use posse_common::limits::MAX_MESSAGE_PARTICLES;
use posse_common::message::{CatchUp, Message, Payload, SendReason};
use posse_common::particles::Particles;

use super::accumulator::EvidenceAccumulator;
use super::receiver::EvidenceReceiver;
use super::remote::RemoteEvidence;
use crate::fusion::{Belief, FusionContext, Receipt};
use crate::snapshot::stored;

/// The ticks, besides the radio's delay, that a latecomer waits for a catch-up before it asks another peer.
const TIMEOUT: u64 = 10;
const MAX_ATTEMPTS: usize = 5;

/// A latecomer's requests, which go to the peers in range in turn.
#[derive(Debug, Default)]
pub(in crate::fusion) struct CatchUpRequests {
    attempts: usize,
    next_attempt: Tick,
}

impl CatchUpRequests {
    pub(in crate::fusion) fn has_given_up(&self, now: Tick) -> bool {
        now >= self.next_attempt && self.attempts >= MAX_ATTEMPTS
    }

    /// Some peer must be in range.
    pub(in crate::fusion) fn send_if_due(&mut self, context: &mut FusionContext<'_>) {
        if context.tick < self.next_attempt {
            return;
        }
        let peers = &context.reach.nearest;
        context.send_to(&peers[self.attempts % peers.len()], SendReason::CatchUp, Payload::CatchUpRequest);
        self.attempts += 1;
        self.next_attempt = context.tick + TIMEOUT + 2 * context.guard.settings.radio.delay;
    }

    pub(in crate::fusion) fn save(&self) -> stored::CatchUpRequests {
        stored::CatchUpRequests { attempts: self.attempts, next_attempt: self.next_attempt }
    }

    pub(in crate::fusion) fn restore(stored: stored::CatchUpRequests) -> Self {
        Self { attempts: stored.attempts, next_attempt: stored.next_attempt }
    }
}

/// The whole belief for a latecomer. The guard must have no unsent evidence, since that has no sequence to list.
pub(in crate::fusion) fn make_catch_up(belief: &mut Belief, receiver: &EvidenceReceiver) -> CatchUp {
    let count = belief.filter().particles().len().min(MAX_MESSAGE_PARTICLES);
    CatchUp {
        sample: belief.subsample(count),
        includes: receiver.sequences(belief.target()),
        field_ends: receiver.field_ends(belief.target()),
    }
}

/// Replaces the belief by trust · (the peer's belief, with the missing evidence) + (1 − trust) · (the guard's own).
pub(in crate::fusion) fn adopt_catch_up(
    belief: &mut Belief,
    message: &Message,
    catch_up: &CatchUp,
    unsent: &EvidenceAccumulator,
    receiver: &mut EvidenceReceiver,
    context: &mut FusionContext<'_>,
) -> Receipt {
    let guard = context.guard;
    let trust = guard.settings.belief.trust_of(&message.from.guard);
    if trust <= 0.0 || !receiver.awaits_catch_up(belief.target()) {
        return Receipt::Ignored;
    }
    let theirs = belief.propagate_sample(guard.grid, &catch_up.sample, message.tick);
    if theirs.is_empty() {
        return Receipt::Ignored;
    }
    let own = std::mem::replace(belief.filter_mut().particles_mut(), theirs);
    fuse_missing(belief, catch_up, unsent, receiver, context);
    let mut blend = Particles::default();
    blend.append_scaled(belief.filter().particles(), trust);
    blend.append_scaled(&own, 1.0 - trust);
    belief.filter_mut().resample_from_unchecked(&blend);
    Receipt::Used
}

fn fuse_missing(
    belief: &mut Belief,
    catch_up: &CatchUp,
    unsent: &EvidenceAccumulator,
    receiver: &mut EvidenceReceiver,
    context: &mut FusionContext<'_>,
) {
    let guard = context.guard;
    let target = belief.target();
    let now = belief.filter().tick();
    if let Some(ledger) = receiver.ledger(target) {
        ledger.forget_past(now, &catch_up.field_ends);
    }
    let mut known = receiver.accept_catch_up(target);
    known.push(RemoteEvidence::own(guard.id, unsent.sequence(), now, unsent.patches(guard, now).into()));
    for evidence in &known {
        let mut includes = catch_up.includes.iter();
        if !includes
            .any(|(origin, sequences)| *origin == evidence.origin && sequences.contains(&evidence.sequence))
        {
            receiver.apply(belief, evidence, context);
        }
    }
    for (origin, sequences) in &catch_up.includes {
        // A sequence from the future would make all real ones look old.
        for &sequence in sequences.iter().filter(|&&sequence| sequence <= now.0) {
            receiver.mark_sequence(target, origin, sequence);
        }
    }
}
