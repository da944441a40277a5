//! The meta-layer's tick, and the transfer protocol's message handling.
//!
//! On a lossy link two guards can never both know that a transfer has finished. So a `move` layer changes hands at one
//! instant, when the donor writes a holder record, and the ownership table alone decides who runs the layer.

use std::sync::Arc;

use posse_common::ability::Ability;
use posse_common::briefing::Briefing;
use posse_common::geometry::Point;
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec};
use posse_common::limits::MAX_RECORDS_PER_MESSAGE;
use posse_common::message::{Message, Payload, Teaming};
use posse_common::team::{CheckIn, Claim, Comrade};

use super::context::TeamingContext;
use super::donor::Donor;
use super::errands::Errands;
use super::failover::{Candidacy, Failover};
use super::heartbeat::Heartbeat;
use super::membership::Membership;
use super::ownership::{OwnershipTable, initial_record};
use super::requester::Requester;
use crate::PerPeer;
use crate::audit::{Audit, Table};
use crate::event::Event;
use crate::snapshot::stored;

#[derive(Debug)]
pub(crate) struct MetaLayer {
    membership: Membership,
    heartbeat: Heartbeat,
    errands: Errands,
    ownership: OwnershipTable,
    requester: Requester,
    donor: Donor,
    failover: Failover,
}

impl MetaLayer {
    pub(crate) fn new(briefing: &Briefing) -> Self {
        Self {
            membership: Membership::new(&briefing.kit.settings, briefing.grid.scale()),
            heartbeat: Heartbeat::default(),
            errands: Errands::default(),
            ownership: OwnershipTable::of_starting_stack(&briefing.identity.guard, &briefing.kit.layers),
            requester: Requester::default(),
            donor: Donor::default(),
            failover: Failover::default(),
        }
    }

    /// Everything that comes before the guard's decision. Returns the last positions of peers who have just fallen silent.
    pub(crate) fn step(&mut self, context: &mut TeamingContext<'_>, heard: &[Arc<Message>]) -> Vec<Point> {
        let returned = self.membership.receive(context, heard);
        self.errands.cancel(|peer| returned.contains(peer));
        for message in heard {
            self.handle(context, message);
        }
        let silent = self.membership.detect_failures(context, &self.ownership);
        self.errands.update(context, &silent, &self.membership, self.heartbeat.checked_in_at());
        self.fail_over(context);
        self.requester.step(context, &self.ownership, &self.membership);
        self.flood_changed_records(context);
        silent.into_iter().map(|(_, position)| position).collect()
    }

    /// Everything that follows the guard's decision: check-ins, probes, and the announcement of a changed `claim`.
    pub(crate) fn announce(&mut self, context: &mut TeamingContext<'_>, claim: Option<Claim>) {
        // Peers would refuse a claim that is off the map.
        let is_sendable = |claim: &Claim| {
            context.settings.teaming.claims && context.grid.index(claim.goal.cell()).is_some()
        };
        let claim = claim.filter(is_sendable);
        self.heartbeat.step(context, claim, &self.ownership, &mut self.membership);
    }

    /// A door may bring a vacant layer within everybody's reach at once, so its election starts afresh. A door also
    /// changes who has spare work, so earlier refusals say nothing.
    pub(crate) fn on_map_changed(&mut self) {
        self.failover.restart_elections();
        self.requester.forget_refusals();
    }

    /// The peer counts as silent from now on, with no report and no errand, and its layers are vacant at once.
    pub(crate) fn note_departure(&mut self, peer: &GuardId, now: Tick) {
        self.membership.note_departure(peer, now);
        self.errands.cancel(|missing| missing == peer);
        let held = self.ownership.iter().filter(|record| record.holder == *peer);
        for layer in held.map(|record| record.layer.name.clone()).collect::<Vec<_>>() {
            self.ownership.vacate(&layer);
        }
    }

    pub(crate) fn comrades(&self, now: Tick) -> PerPeer<Comrade<'_>> {
        self.membership.comrades(now)
    }

    /// The live peers that can walk, each where it last checked in.
    pub(crate) fn walking_peers(&self, now: Tick) -> PerPeer<(&GuardId, Point)> {
        let walkers = self
            .membership
            .live_peers(now)
            .filter(|(_, check_in)| check_in.abilities.actions.contains(&Ability::Walk));
        walkers.map(|(guard, check_in)| (guard, check_in.pose.position)).collect()
    }

    /// The latest check-in of each live peer.
    pub(crate) fn live_peers(&self, now: Tick) -> impl Iterator<Item = (&GuardId, &CheckIn)> {
        self.membership.live_peers(now)
    }

    pub(crate) fn last_heard(&self, peer: &GuardId) -> Option<Tick> {
        self.membership.detector().last_heard(peer)
    }

    /// Where this guard was at its last check-in.
    pub(crate) fn checked_in_at(&self) -> Point {
        self.heartbeat.checked_in_at()
    }

    /// Whether `peer` has said that it radios its stimuli as alarms.
    pub(crate) fn raises_alarms(&self, peer: &GuardId) -> bool {
        self.membership.raises_alarms(peer)
    }

    /// Ends the errands for the peers that need no more looking for.
    pub(crate) fn end_errands(&mut self, is_accounted_for: impl Fn(&GuardId) -> bool) {
        self.errands.cancel(is_accounted_for);
    }

    /// Where a peer fell silent, if this guard was elected to go and look.
    pub(crate) fn errand(&self) -> Option<Point> {
        self.errands.next_place()
    }

    pub(crate) fn audit(&self, audit: &mut Audit) {
        audit.note(Table::Records, self.ownership.iter().len());
        audit.note(Table::Guards, self.errands.count());
        self.membership.audit(audit);
        self.requester.audit(audit);
        self.donor.audit(audit);
    }

    pub(crate) fn save(&self) -> stored::Teaming {
        stored::Teaming {
            membership: self.membership.save(),
            heartbeat: self.heartbeat.save(),
            errands: self.errands.save(),
            ownership: self.ownership.save(),
            requester: self.requester.save(),
            donor: self.donor.save(),
            failover: self.failover.save(),
        }
    }

    pub(crate) fn restore(stored: stored::Teaming, briefing: &Briefing) -> Self {
        Self {
            membership: Membership::restore(stored.membership, &briefing.kit.settings, briefing.grid.scale()),
            heartbeat: Heartbeat::restore(stored.heartbeat),
            errands: Errands::restore(stored.errands),
            ownership: OwnershipTable::restore(stored.ownership),
            requester: Requester::restore(stored.requester),
            donor: Donor::restore(stored.donor),
            failover: Failover::restore(stored.failover),
        }
    }

    fn handle(&mut self, context: &mut TeamingContext<'_>, message: &Message) {
        let peer = &message.from.guard;
        match &message.payload {
            Payload::Teaming(Teaming::Request(request)) => {
                self.donor.on_request(context, &message.id(), request)
            }
            Payload::Teaming(Teaming::Offer { request, layer }) => {
                self.on_offer(context, peer, request, layer)
            }
            Payload::Teaming(Teaming::Refuse { request, .. }) => self.requester.on_refusal(context, request),
            Payload::Teaming(Teaming::Accept { request, .. }) if request.guard == *peer => {
                self.on_accept(context, request)
            }
            Payload::Teaming(Teaming::Decline { request, .. }) => self.donor.on_decline(request),
            Payload::Teaming(Teaming::Records(records)) => {
                for record in records {
                    self.apply_record(context, record);
                }
            }
            // Anti-entropy: a peer whose table differs is sent the whole of this one.
            Payload::CheckIn(check_in) if check_in.records_digest != self.ownership.digest() => {
                let all: Vec<HolderRecord> = self.ownership.iter().cloned().collect();
                for records in all.chunks(MAX_RECORDS_PER_MESSAGE) {
                    context.send(peer, Teaming::Records(records.to_vec()));
                }
            }
            _ => {}
        }
    }

    fn on_offer(
        &mut self,
        context: &mut TeamingContext<'_>,
        peer: &GuardId,
        request: &MessageId,
        layer: &LayerSpec,
    ) {
        // Should the donor die now, this offer may be all that is left of the layer. Any later record beats this one.
        if !self.ownership.knows(&layer.name) && !context.holds(&layer.name) {
            self.ownership.merge(&initial_record(layer.clone(), peer), context.tick);
        }
        if self.requester.on_offer(context, peer, request, layer) {
            self.donor.on_layer_gained(context.tick, layer);
        }
    }

    fn on_accept(&mut self, context: &mut TeamingContext<'_>, request: &MessageId) {
        let Some(record) = self.donor.on_accept(context, request) else { return };
        // Unless it is blocked, a layer that fails for everybody would go round for ever. One that is merely out of
        // reach would not, since no guard takes a layer that it cannot reach.
        let name = &record.layer.name;
        if context
            .stack
            .layers()
            .iter()
            .any(|layer| layer.spec.name == *name && layer.is_failing && !layer.is_unreachable)
        {
            self.requester.block(name);
        }
        self.apply_record(context, &record);
        context.send(&request.guard, Teaming::Records(vec![record]));
    }

    /// Merges a record into the ownership table, and makes the stack agree with the table.
    fn apply_record(&mut self, context: &mut TeamingContext<'_>, record: &HolderRecord) {
        if !self.ownership.merge(record, context.tick) {
            return;
        }
        let layer = record.layer.name.clone();
        let Some(definition) = self.ownership.definition(&layer).cloned() else { return };
        let is_holder = record.holder == *context.me;
        if is_holder == context.holds(&layer) {
            return;
        }
        if !is_holder {
            context.stack.remove(&layer);
            context.events.push(Event::LayerReleased { layer, holder: record.holder.clone() });
        } else if context.stack.insert(definition.clone()).is_ok() {
            self.donor.on_layer_gained(context.tick, &definition);
            self.requester.on_granted(context, layer);
        } else {
            self.ownership.vacate(&layer);
        }
    }

    fn fail_over(&mut self, context: &mut TeamingContext<'_>) {
        self.failover.vacate_unreachable(context, &mut self.ownership, &self.donor);
        self.failover.vacate_orphans(context, &mut self.ownership, &self.membership);
        let candidacy =
            Candidacy { position: self.heartbeat.checked_in_at(), has_errand: self.errand().is_some() };
        if let Some(vacant) =
            self.failover.won_election(context, &self.ownership, &self.membership, candidacy)
        {
            self.claim_vacant(context, vacant);
        }
    }

    /// Takes on a vacant layer, or records that this guard still has it.
    fn claim_vacant(&mut self, context: &mut TeamingContext<'_>, vacant: HolderRecord) {
        let is_new = !context.holds(&vacant.layer.name);
        if is_new && context.stack.insert(vacant.layer.clone()).is_err() {
            return;
        }
        self.ownership.merge(&context.new_record(vacant.layer.clone(), context.me), context.tick);
        if is_new {
            self.donor.on_layer_gained(context.tick, &vacant.layer);
            context.events.push(Event::LayerReclaimed { layer: vacant.layer.name, from: vacant.holder });
        }
    }

    /// A changed record is passed on at once. If that message is lost, the next check-in repairs the difference.
    fn flood_changed_records(&mut self, context: &mut TeamingContext<'_>) {
        let changed = self.ownership.take_changed();
        if context.reach.nearest.is_empty() {
            return;
        }
        for records in changed.chunks(MAX_RECORDS_PER_MESSAGE) {
            context.radio.broadcast(Payload::Teaming(Teaming::Records(records.to_vec())));
        }
    }
}
