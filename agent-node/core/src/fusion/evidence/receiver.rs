//! Receiving evidence: fusing each piece once, within a quota for each sender, and relaying it by flooding.

use std::collections::BTreeMap;

use posse_common::anti_entropy::EvidenceField;
use posse_common::evidence::Evidence;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::limits::MAX_PATCHES_PER_TICK;
use posse_common::message::{Message, Payload, SendReason};
use posse_common::spec::Invalid;

use super::fused_set::FusedSet;
use super::ledger::{Ledger, Merged};
use super::remote::{RemoteEvidence, apply_field};
use crate::audit::{Audit, Fused};
use crate::fusion::{Belief, FusionContext, Receipt};
use crate::snapshot::{SavedState, stored};

#[derive(Debug, Default)]
pub(in crate::fusion) struct EvidenceReceiver {
    /// By target.
    fused: Vec<FusedSet>,
    /// By target. There are none if the guard does not make up missed evidence.
    ledgers: Vec<Ledger>,
    /// The patches of each sender about each target that have been fused in this tick.
    patches_this_tick: BTreeMap<(TargetId, GuardId), usize>,
    /// What has been fused in this tick, for the checker.
    fused_this_tick: Vec<(TargetId, Fused)>,
}

impl EvidenceReceiver {
    pub(in crate::fusion) fn new(target_count: usize) -> Self {
        Self { fused: vec![FusedSet::default(); target_count], ..Self::default() }
    }

    /// Keeps a ledger for each target, from the round's first tick.
    pub(in crate::fusion) fn with_ledgers(self, me: &GuardId, start: Tick) -> Self {
        Self { ledgers: vec![Ledger::new(me, start); self.fused.len()], ..self }
    }

    pub(in crate::fusion) fn ledger(&mut self, target: TargetId) -> Option<&mut Ledger> {
        self.ledgers.get_mut(target.index())
    }

    pub(in crate::fusion) fn begin_tick(&mut self, target: TargetId) {
        self.patches_this_tick.retain(|(about, _), _| *about != target);
        self.fused_this_tick.retain(|(about, _)| *about != target);
    }

    /// Fuses the evidence of `message` if it is new, and relays it if it has hops left.
    pub(in crate::fusion) fn receive(
        &mut self,
        belief: &mut Belief,
        message: &Message,
        evidence: &Evidence,
        context: &mut FusionContext<'_>,
    ) -> Receipt {
        let sender = &message.from.guard;
        let quota_key = (evidence.target, sender.clone());
        if self.is_over_quota(&quota_key) {
            return Receipt::Dropped;
        }
        let settings = &context.guard.settings.belief;
        let remote = RemoteEvidence {
            origin: message.origin().clone(),
            sequence: evidence.sequence,
            tick: Tick(message.tick.0.saturating_sub(evidence.age.into())),
            // Relayed evidence is only as good as the less trusted of its origin and its sender.
            trust: settings.trust_of(message.origin()).min(settings.trust_of(sender)),
            patches: evidence.patches.clone(),
        };
        let is_wanted = remote.trust > 0.0 && remote.origin != *context.guard.id;
        if !is_wanted || !self.fuse_once(belief, &remote, context) {
            // Relays and retransmissions of what is known already would fill the log.
            return if evidence.age == 0 { Receipt::Used } else { Receipt::Ignored };
        }
        *self.patches_this_tick.entry(quota_key).or_default() += evidence.patches.len();
        relay(evidence, &remote, sender, context);
        if remote.has_sighting() { Receipt::Located } else { Receipt::Used }
    }

    /// Fuses whatever is new in a field, and the sighting that comes with it.
    pub(in crate::fusion) fn receive_field(
        &mut self,
        belief: &mut Belief,
        message: &Message,
        field: &EvidenceField,
        context: &mut FusionContext<'_>,
    ) -> Receipt {
        let (sender, grid) = (&message.from.guard, context.guard.grid);
        let quota_key = (field.target, sender.clone());
        if self.is_over_quota(&quota_key) {
            return Receipt::Dropped;
        }
        let settings = &context.guard.settings.belief;
        let trust = settings.trust_of(&field.origin).min(settings.trust_of(sender));
        let ledger = self.ledger(field.target).filter(|_| trust > 0.0 && field.origin != *context.guard.id);
        let Some(ledger) = ledger else { return Receipt::Ignored };
        let Some(Merged { news, gained_nats }) = ledger.merge(message, field, belief.filter(), grid) else {
            return Receipt::Ignored;
        };
        let sighting = field.sighting.as_ref().filter(|(_, patch)| {
            !ledger.has_sharp_sighting_after(Tick(message.tick.0.saturating_sub(patch.age.into())), grid)
        });
        *self.patches_this_tick.entry(quota_key).or_default() += 2;
        let applied_nats = news.tiles.iter().map(|(_, level)| level.nats()).sum();
        let fused = Fused::Field { origin: field.origin.clone(), end: field.end, applied_nats, gained_nats };
        self.fused_this_tick.push((field.target, fused));
        apply_field(belief.filter_mut(), context.guard.grid, &news, trust);

        if let Some((sequence, patch)) = sighting {
            let patches = [patch.clone()].into();
            let sighting = RemoteEvidence {
                origin: field.origin.clone(),
                sequence: *sequence,
                tick: message.tick,
                trust,
                patches,
            };
            if self.mark_fused(field.target, sighting.clone()) {
                self.apply(belief, &sighting, context);
                return Receipt::Located;
            }
        }
        Receipt::Used
    }

    fn is_over_quota(&self, key: &(TargetId, GuardId)) -> bool {
        self.patches_this_tick.get(key).is_some_and(|&count| count >= MAX_PATCHES_PER_TICK)
    }

    /// Multiplies `evidence` into the belief, unless the belief includes it already. Returns whether it was new.
    pub(in crate::fusion) fn fuse_once(
        &mut self,
        belief: &mut Belief,
        evidence: &RemoteEvidence,
        context: &mut FusionContext<'_>,
    ) -> bool {
        let is_new = self.mark_fused(belief.target(), evidence.clone());
        if is_new {
            let applied = self.apply(belief, evidence, context);
            if let Some(ledger) = self.ledger(belief.target()) {
                ledger.record(&applied, false, belief.filter(), context.guard.grid);
            }
        }
        is_new
    }

    /// Records the evidence that the guard is about to send, which its belief includes already.
    pub(in crate::fusion) fn record_own(
        &mut self,
        belief: &Belief,
        own: RemoteEvidence,
        context: &FusionContext<'_>,
    ) {
        if let Some(ledger) = self.ledger(belief.target()) {
            ledger.record(&own, true, belief.filter(), context.guard.grid);
        }
        self.mark_fused(belief.target(), own);
    }

    /// Records that the belief about `target` includes `evidence`. Returns whether that is new.
    fn mark_fused(&mut self, target: TargetId, evidence: RemoteEvidence) -> bool {
        self.fused[target.index()].insert(evidence)
    }

    /// Starts or ends the wait for a catch-up about every target.
    pub(in crate::fusion) fn await_catch_up(&mut self, is_waiting: bool) {
        for fused in &mut self.fused {
            fused.set_retaining(is_waiting);
        }
    }

    pub(in crate::fusion) fn awaits_catch_up(&self, target: TargetId) -> bool {
        self.fused[target.index()].is_retaining()
    }

    /// Multiplies `evidence` into the belief, whether or not it has been fused before. Non-detections that may have come
    /// in a field are left out. Returns what was applied.
    pub(super) fn apply(
        &mut self,
        belief: &mut Belief,
        evidence: &RemoteEvidence,
        context: &mut FusionContext<'_>,
    ) -> RemoteEvidence {
        let RemoteEvidence { origin, sequence, .. } = evidence;
        let is_covered =
            self.ledger(belief.target()).is_some_and(|ledger| ledger.is_covered_by_field(origin, *sequence));
        let applied = if is_covered { evidence.sightings() } else { evidence.clone() };
        let fused = if applied.has_negative_information() { Fused::Evidence } else { Fused::Sightings };
        self.fused_this_tick.push((belief.target(), fused(origin.clone(), *sequence)));
        applied.apply(belief, context);
        applied
    }

    /// Ends the wait for a catch-up about `target`, and returns the evidence that was fused during the wait.
    pub(super) fn accept_catch_up(&mut self, target: TargetId) -> Vec<RemoteEvidence> {
        self.fused_this_tick.push((target, Fused::CatchUp));
        self.fused[target.index()].take_retained()
    }

    pub(super) fn mark_sequence(&mut self, target: TargetId, origin: &GuardId, sequence: u64) {
        self.fused[target.index()].insert_sequence(origin, sequence);
    }

    /// Each origin, with the recent sequences that the belief about `target` includes.
    pub(super) fn sequences(&self, target: TargetId) -> Vec<(GuardId, Vec<u64>)> {
        self.fused[target.index()].sequences()
    }

    pub(super) fn field_ends(&self, target: TargetId) -> Vec<(GuardId, Tick)> {
        self.ledgers.get(target.index()).map(Ledger::field_ends).unwrap_or_default()
    }

    /// Adds the ledgers to a snapshot.
    pub(in crate::fusion) fn save_ledgers(&self, state: &mut SavedState) {
        state.put_per_target(stored::LEDGERS, &self.ledgers, Ledger::save);
    }

    /// A snapshot with no ledgers holds beliefs whose contents are unknown.
    pub(in crate::fusion) fn restore_ledgers(
        &mut self,
        state: &SavedState,
        grid: &Grid,
    ) -> Result<(), Invalid> {
        for ledger in &mut self.ledgers {
            ledger.forget_past(ledger.start(), &[]);
        }
        state.get_per_target(stored::LEDGERS, &mut self.ledgers, |stored| Ledger::restore(stored, grid))
    }

    pub(in crate::fusion) fn save(&self, state: &mut SavedState) {
        state.put_per_target(stored::FUSED_SETS, &self.fused, FusedSet::save);
    }

    pub(in crate::fusion) fn restore(&mut self, state: &SavedState) -> Result<(), Invalid> {
        state.get_per_target(stored::FUSED_SETS, &mut self.fused, FusedSet::restore)
    }

    pub(in crate::fusion) fn audit(&self, audit: &mut Audit) {
        audit.fused.extend_from_slice(&self.fused_this_tick);
        for fused in &self.fused {
            fused.audit(audit);
        }
    }
}

fn relay(evidence: &Evidence, remote: &RemoteEvidence, sender: &GuardId, context: &mut FusionContext<'_>) {
    let has_other_peers =
        context.reach.nearest.iter().any(|guard| *guard != remote.origin && guard != sender);
    if evidence.hops_left > 0 && has_other_peers && context.has_bytes() {
        let relayed = Evidence {
            origin: Some(remote.origin.clone()),
            age: context.tick.since(remote.tick) as u32,
            hops_left: evidence.hops_left - 1,
            ..evidence.clone()
        };
        context.broadcast(SendReason::Relay, Payload::Evidence(relayed));
    }
}
