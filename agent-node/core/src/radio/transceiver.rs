//! The radio as the rest of the guard uses it: receiving, queueing, and forming one batch for each peer in a tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Identity, Round, Tick};
use posse_common::limits::{MAX_BATCH, MAX_OPAQUE_BYTES, MAX_OPAQUE_BYTES_PER_TICK};
use posse_common::message::{Batch, Message, Payload, SendReason};
use posse_common::observation::{Observation, Reach};
use posse_common::settings::RadioSettings;
use posse_common::traffic::Discard;

use super::accounts::Accounts;
use super::batching;
use super::duplicate_filter::DuplicateFilter;
use super::inbox::{Inbox, is_valid};
use super::overflow::Overflow;
use super::peer_selection::PeerSelector;
use super::token_bucket::TokenBucket;
use crate::audit::{Audit, Table};
use crate::event::{Event, Load};
use crate::snapshot::stored;

/// The ticks that an addressed message waits for its receiver to be among the peers.
const MAX_WAIT: u64 = 20;

static NOBODY: Reach = Reach { nearest: Vec::new(), unlimited: false };

#[derive(Debug)]
pub(crate) struct Radio {
    me: Identity,
    settings: RadioSettings,
    is_switched_on: bool,
    is_bearer_conscious: bool,
    tick: Tick,
    round: Round,
    /// That of the last message written.
    sequence: u64,
    budget: Option<TokenBucket>,
    inbox: Inbox,
    duplicates: DuplicateFilter,
    peers: PeerSelector,
    /// Oldest first.
    broadcasts: Vec<Arc<Message>>,
    /// Oldest first. A message waits here while every place among the peers is taken.
    addressed: Vec<(GuardId, Arc<Message>)>,
    overflow: Overflow,
}

impl Radio {
    pub(crate) fn new(briefing: &Briefing, is_switched_on: bool) -> Self {
        let settings = &briefing.kit.settings.radio;
        Self {
            me: briefing.identity.clone(),
            settings: settings.clone(),
            is_switched_on,
            is_bearer_conscious: true,
            tick: Tick::default(),
            round: Round::default(),
            sequence: 0,
            budget: settings
                .budget
                .map(|bytes_per_tick| TokenBucket::new(bytes_per_tick, 0.0, briefing.grid.scale())),
            inbox: Inbox::new(briefing, Vec::new()),
            duplicates: DuplicateFilter::default(),
            peers: PeerSelector::new(briefing),
            broadcasts: Vec::new(),
            addressed: Vec::new(),
            overflow: Overflow::default(),
        }
    }

    pub(crate) fn begin_tick(&mut self, tick: Tick, observation: &Observation) {
        if let Some(budget) = &mut self.budget {
            let is_first_tick = self.tick == Tick::default();
            budget.refill(if is_first_tick { 1 } else { tick.since(self.tick) });
        }
        self.tick = tick;
        self.round = observation.round;
        self.is_bearer_conscious = !observation.knocked_out;
        self.peers.learn_of_nearby(&observation.reach.nearest);
    }

    /// Takes in the messages that have arrived, and returns those that are due, valid and new.
    pub(crate) fn receive(
        &mut self,
        arrived: Vec<Arc<Message>>,
        briefing: &Briefing,
        accounts: &mut Accounts<'_>,
    ) -> Vec<Arc<Message>> {
        if !self.is_switched_on {
            arrived.iter().for_each(|message| accounts.discard_incoming(message, Discard::OffAir));
            return Vec::new();
        }
        self.inbox.accept(arrived, self.tick, briefing, accounts);
        let mut due = self.inbox.take_due(self.tick, accounts);
        due.retain(|message| {
            let verdict = self.duplicates.admit(message, self.tick);
            verdict.map_err(|cause| accounts.discard_incoming(message, cause)).is_ok()
        });
        if !self.is_on_air() {
            due.iter().for_each(|message| accounts.discard_incoming(message, Discard::OffAir));
            return Vec::new();
        }
        for from_one_sender in due.chunk_by(|a, b| a.from == b.from) {
            self.peers.learn_of(&from_one_sender[0].from.guard);
        }
        due
    }

    /// Queues a message for all of this tick's peers.
    pub(crate) fn broadcast(&mut self, payload: Payload) -> Arc<Message> {
        let message = self.stamp(payload);
        self.broadcasts.push(message.clone());
        message
    }

    /// Queues a message for one guard.
    pub(crate) fn send(&mut self, to: &GuardId, payload: Payload) -> Arc<Message> {
        let message = self.stamp(payload);
        self.addressed.push((to.clone(), message.clone()));
        message
    }

    /// This tick's batches. A message that can neither leave nor wait is counted as dropped.
    pub(crate) fn flush(&mut self, reach: &Reach, accounts: &mut Accounts<'_>) -> Vec<Batch> {
        self.overflow.expire(self.tick);
        let mut batches = self.batch_queued(reach, accounts);
        self.batch_overflow(&mut batches, reach, accounts);
        batches.into_iter().map(|(to, messages)| Batch { to, messages }).collect()
    }

    fn batch_queued(
        &mut self,
        reach: &Reach,
        accounts: &mut Accounts<'_>,
    ) -> BTreeMap<GuardId, Vec<Arc<Message>>> {
        self.drop_excess_opaque(accounts);
        let mut broadcasts = self.take_broadcasts(reach);
        if broadcasts.is_empty() && self.addressed.is_empty() {
            return BTreeMap::new();
        }
        let addressees = self.addressed.iter().map(|(to, _)| to);
        let peers = self.peers.choose(reach, !broadcasts.is_empty(), addressees);
        let (capacity, cause) =
            if peers.is_empty() { (0, Discard::OutOfRange) } else { (MAX_BATCH, Discard::Full) };
        for message in broadcasts.drain(capacity.min(broadcasts.len())..) {
            accounts.discard(&message, None, cause);
        }
        accounts.counters.radio_bytes +=
            broadcasts.iter().map(|message| message.encoded_size() as u64).sum::<u64>();
        if self.settings.hops > 1 && self.is_crowded(reach) {
            self.overflow.add(&broadcasts, &self.peers.unreached(reach, &peers));
        }

        let mut batches: BTreeMap<_, _> = peers.into_iter().map(|to| (to, broadcasts.clone())).collect();
        for (to, mut message) in std::mem::take(&mut self.addressed) {
            let may_wait = self.tick.since(message.tick) < MAX_WAIT && self.addressed.len() < MAX_BATCH;
            match batches.get_mut(&to) {
                Some(messages) if messages.len() < MAX_BATCH => {
                    // With its old tick it would be due at once, and its effect would depend on which guard steps first.
                    Arc::make_mut(&mut message).tick = self.tick;
                    accounts.counters.radio_bytes += message.encoded_size() as u64;
                    messages.push(message);
                }
                _ if !reach.includes(&to) => accounts.discard(&message, Some(&to), Discard::OutOfRange),
                _ if may_wait => self.addressed.push((to, message)),
                _ => accounts.discard(&message, Some(&to), Discard::Full),
            }
        }
        batches.retain(|_, messages| !messages.is_empty());
        batches
    }

    /// Adds each waiting broadcast to `batches` as a new message, if this tick has places for all of its receivers.
    fn batch_overflow(
        &mut self,
        batches: &mut BTreeMap<GuardId, Vec<Arc<Message>>>,
        reach: &Reach,
        accounts: &mut Accounts<'_>,
    ) {
        for (original, mut receivers) in std::mem::take(&mut self.overflow.waiting) {
            receivers.retain(|guard| reach.includes(guard));
            if receivers.is_empty() || original.round != self.round {
                continue;
            }
            let new_peers = receivers.iter().filter(|guard| !batches.contains_key(guard)).count();
            let has_room = batches.len() + new_peers <= self.settings.max_peers
                && batches.values().all(|messages| messages.len() < MAX_BATCH);
            if !has_room || !self.has_spare_bytes() {
                self.overflow.waiting.push((original, receivers));
                continue;
            }
            let mut aged = Message::clone(&original);
            batching::restamp(&mut aged, self.tick);
            let message = self.stamp(aged.payload);
            accounts.counters.radio_bytes += message.encoded_size() as u64;
            self.record_belief(&message, SendReason::Overflow, accounts);
            for guard in receivers {
                batches.entry(guard).or_default().push(message.clone());
            }
        }
    }

    pub(crate) fn is_on_air(&self) -> bool {
        self.is_switched_on
            && self.is_bearer_conscious
            && self.settings.schedule.is_none_or(|schedule| schedule.is_open(self.tick))
    }

    /// The guards that the radio reaches in this tick: those in range, or nobody while it is off the air.
    pub(crate) fn reach<'a>(&self, observation: &'a Observation) -> &'a Reach {
        if self.is_on_air() { &observation.reach } else { &NOBODY }
    }

    /// Whether the byte budget allows another message, and the largest opaque payload would still fit in this tick.
    pub(crate) fn has_bytes(&self) -> bool {
        let queued = self.broadcasts.iter().chain(self.addressed.iter().map(|(_, message)| message));
        let opaque: usize = queued.map(|message| opaque_bytes(message)).sum();
        opaque + MAX_OPAQUE_BYTES <= MAX_OPAQUE_BYTES_PER_TICK
            && self.budget.is_none_or(|budget| budget.balance() > 0.0)
    }

    /// Drops what a rule has queued in spite of [`Self::has_bytes`], so that a headless run loses what a real one would.
    fn drop_excess_opaque(&mut self, accounts: &mut Accounts<'_>) {
        let mut room = MAX_OPAQUE_BYTES_PER_TICK;
        let mut fits =
            |message: &Arc<Message>, to: Option<&GuardId>| match room.checked_sub(opaque_bytes(message)) {
                Some(left) => {
                    room = left;
                    true
                }
                None => {
                    accounts.discard(message, to, Discard::Full);
                    false
                }
            };
        self.broadcasts.retain(|message| fits(message, None));
        self.addressed.retain(|(to, message)| fits(message, Some(to)));
    }

    pub(crate) fn has_spare_bytes(&self) -> bool {
        self.budget.is_none_or(TokenBucket::is_above_reserve)
    }

    /// Charges a message to the byte budget, counts it and logs it. One that is about no target is not belief traffic.
    pub(crate) fn record_belief(
        &mut self,
        message: &Message,
        reason: SendReason,
        accounts: &mut Accounts<'_>,
    ) {
        let Some(target) = message.payload.target() else { return };
        let bytes = message.encoded_size();
        if let Some(budget) = &mut self.budget {
            budget.spend(bytes);
        }
        accounts.counters.belief_messages += 1;
        accounts.counters.belief_bytes += bytes as u64;
        accounts.events.push(Event::BeliefSent {
            id: message.id(),
            target,
            reason,
            load: Load::of(&message.payload),
            bytes,
        });
    }

    /// Whether more guards are in range than one broadcast reaches.
    pub(crate) fn is_crowded(&self, reach: &Reach) -> bool {
        self.peers.is_oversubscribed(reach)
    }

    /// Whether a broadcast goes straight to every known guard, so that nobody need relay it.
    pub(crate) fn reaches_everybody(&self, reach: &Reach) -> bool {
        self.peers.covers_everybody(reach)
    }

    /// How many times a broadcast should be relayed.
    pub(crate) fn relays_needed(&self, reach: &Reach) -> u32 {
        if self.reaches_everybody(reach) { 0 } else { self.settings.hops - 1 }
    }

    /// Every other guard that this one has heard of, in the order of their names.
    pub(crate) fn known_peers(&self) -> &[GuardId] {
        self.peers.known()
    }

    /// The guards both ways round the ring of names, up to and including the first who is not suspected.
    pub(crate) fn ring_until_live(&self) -> impl Iterator<Item = &GuardId> {
        self.peers.ring_until_live()
    }

    /// These guards do not answer, so their places among the peers go to others.
    pub(crate) fn set_suspected<'a>(&mut self, guards: impl Iterator<Item = &'a GuardId>) {
        self.peers.set_suspected(guards);
    }

    pub(crate) fn audit(&self, audit: &mut Audit) {
        audit.written = self.sequence;
        audit.waiting = self.addressed.len() + self.broadcasts.len();
        audit.held = self.inbox.len();
        audit.note(Table::Guards, self.peers.known().len());
        self.duplicates.audit(audit);
    }

    pub(crate) fn save(&self) -> stored::Radio {
        stored::Radio {
            tick: self.tick,
            sequence: self.sequence,
            balance: self.budget.map(TokenBucket::balance),
            held: self.inbox.held().to_vec(),
            senders: self.duplicates.save(),
            peers: self.peers.save(),
            broadcasts: self.broadcasts.clone(),
            addressed: self.addressed.clone(),
            overflow: self.overflow.waiting.clone(),
        }
    }

    pub(crate) fn restore(&mut self, mut stored: stored::Radio, briefing: &Briefing) {
        // A snapshot is outside data, as a message is.
        stored.held.retain(|(_, message)| is_valid(message, briefing));
        let balance = stored.balance.unwrap_or(0.0);
        self.tick = stored.tick;
        self.sequence = stored.sequence;
        self.budget = self
            .settings
            .budget
            .map(|bytes_per_tick| TokenBucket::new(bytes_per_tick, balance, briefing.grid.scale()));
        self.inbox = Inbox::new(briefing, stored.held);
        self.duplicates = DuplicateFilter::restore(stored.senders);
        self.peers = PeerSelector::restore(briefing, stored.peers);
        self.broadcasts = stored.broadcasts;
        self.addressed = stored.addressed;
        self.overflow = Overflow { waiting: stored.overflow };
    }

    /// The broadcasts that leave in this tick: all of them, or none while they wait to share a batch.
    fn take_broadcasts(&mut self, reach: &Reach) -> Vec<Arc<Message>> {
        let has_room = self.broadcasts.len() + self.addressed.len() < MAX_BATCH / 2;
        let can_wait = |message: &Arc<Message>| batching::can_wait(message, self.tick, self.settings.linger);
        // On a schedule, the radio might be off the air by the time that they were due.
        if self.peers.is_oversubscribed(reach)
            && self.settings.schedule.is_none()
            && has_room
            && self.broadcasts.iter().all(can_wait)
        {
            return Vec::new();
        }
        let mut leaving = std::mem::take(&mut self.broadcasts);
        for message in leaving.iter_mut().filter(|message| message.tick < self.tick) {
            batching::restamp(Arc::make_mut(message), self.tick);
        }
        leaving
    }

    fn stamp(&mut self, payload: Payload) -> Arc<Message> {
        self.sequence += 1;
        Arc::new(Message {
            from: self.me.clone(),
            sequence: self.sequence,
            round: self.round,
            tick: self.tick,
            payload,
        })
    }
}

fn opaque_bytes(message: &Message) -> usize {
    if let Payload::Opaque(opaque) = &message.payload { opaque.data.len() } else { 0 }
}
