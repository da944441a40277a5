//! The guard's radio: what it lets in and when, and whom it sends to.

mod inbox;
mod linger;
mod peers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Identity, Round, Tick};
use posse_common::limits::MAX_BATCH;
use posse_common::message::{Batch, Message, Payload};
use posse_common::observation::{Observation, Reach};
use posse_common::reply::Counters;
use posse_common::settings::{Fusion, RadioSettings, Schedule};
use serde::{Deserialize, Serialize};

use self::inbox::Inbox;
use self::peers::Peers;
use crate::audit::{Audit, Table};

/// The ticks that a message waits for a place among his peers.
const MAX_WAIT: u64 = 20;
/// The ticks of budget that he can save up.
const SAVINGS_TICKS: f32 = 20.0;
/// Those that he keeps for news.
const RESERVE_TICKS: f32 = 5.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Radio {
    me: Identity,
    switched_on: bool,
    /// Its bearer is knocked out.
    unattended: bool,
    schedule: Option<Schedule>,
    /// Bytes of belief a tick, and what he has saved up. He may overdraw, and is then silent until it is repaid.
    budget: Option<(f32, f32)>,
    tick: Tick,
    round: Round,
    sequence: u64,
    inbox: Inbox,
    peers: Peers,
    linger: u64,
    /// Oldest first.
    broadcasts: Vec<Arc<Message>>,
    /// Oldest first. A message waits here while every place among his peers is taken.
    addressed: Vec<(GuardId, Arc<Message>)>,
}

impl Radio {
    pub(crate) fn new(briefing: &Briefing) -> Self {
        Self {
            me: briefing.identity.clone(),
            switched_on: briefing.kit.settings.belief.fusion != Fusion::Silent,
            unattended: false,
            schedule: briefing.kit.settings.radio.schedule,
            budget: briefing.kit.settings.radio.budget.map(|rate| (rate, 0.0)),
            tick: Tick::default(),
            round: Round::default(),
            sequence: 0,
            inbox: Inbox::new(briefing),
            peers: Peers::new(briefing),
            linger: briefing.kit.settings.radio.linger,
            broadcasts: Vec::new(),
            addressed: Vec::new(),
        }
    }

    pub(crate) fn begin(&mut self, tick: Tick, observation: &Observation) {
        if let Some((rate, savings)) = &mut self.budget {
            let elapsed = if self.tick == Tick::default() { 1 } else { tick.since(self.tick) };
            *savings = (*savings + *rate * elapsed as f32).min(*rate * SAVINGS_TICKS);
        }
        (self.tick, self.round, self.unattended) = (tick, observation.round, observation.knocked_out);
        self.peers.meet_nearby(&observation.reach.nearest);
    }

    pub(crate) fn is_on_air(&self) -> bool {
        self.switched_on
            && !self.unattended
            && self.schedule.is_none_or(|schedule| schedule.is_open(self.tick))
    }

    pub(crate) fn has_bytes(&self) -> bool {
        self.budget.is_none_or(|(_, savings)| savings > 0.0)
    }

    pub(crate) fn has_spare_bytes(&self) -> bool {
        self.budget.is_none_or(|(rate, savings)| savings > rate * RESERVE_TICKS)
    }

    pub(crate) fn spend(&mut self, bytes: usize) {
        self.budget.iter_mut().for_each(|(_, savings)| *savings -= bytes as f32);
    }

    /// Whether a broadcast goes straight to every guard that he knows of, so that nobody need relay it.
    pub(crate) fn reaches_everybody(&self, reach: &Reach) -> bool {
        self.peers.are_everybody(reach)
    }

    /// How many times what he broadcasts now should be relayed.
    pub(crate) fn hops_left(&self, reach: &Reach, settings: &RadioSettings) -> u32 {
        if self.reaches_everybody(reach) { 0 } else { settings.hops - 1 }
    }

    pub(crate) fn acquaintances(&self) -> &BTreeSet<GuardId> {
        &self.peers.known
    }

    pub(crate) fn ring_up_to_the_living(&self) -> impl Iterator<Item = &GuardId> {
        self.peers.ring_up_to_the_living()
    }

    /// These guards do not answer, so their places among his peers go to others.
    pub(crate) fn pass_over(&mut self, guards: BTreeSet<GuardId>) {
        self.peers.doubted = guards;
    }

    /// Takes in what has arrived, and returns what is due now, in an order that arrival does not affect.
    pub(crate) fn receive(
        &mut self,
        arrived: Vec<Arc<Message>>,
        counters: &mut Counters,
    ) -> Vec<Arc<Message>> {
        if !self.switched_on {
            counters.lost_messages += arrived.len() as u64;
            return Vec::new();
        }
        self.inbox.hold(&self.me, self.tick, arrived, counters);
        let due = self.inbox.take_due(self.tick, counters);
        if !self.is_on_air() {
            counters.lost_messages += due.len() as u64;
            return Vec::new();
        }
        due.chunk_by(|a, b| a.from == b.from).for_each(|messages| self.peers.meet(&messages[0].from.guard));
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

    /// This tick's batches.
    pub(crate) fn flush(&mut self, reach: &Reach, counters: &mut Counters) -> Vec<Batch> {
        let mut broadcasts = self.take_broadcasts(reach);
        if broadcasts.is_empty() && self.addressed.is_empty() {
            return Vec::new();
        }
        let peers = self.peers.choose(reach, !broadcasts.is_empty(), &self.addressed);
        let room = if peers.is_empty() { 0 } else { MAX_BATCH };
        counters.dropped_messages += broadcasts.len().saturating_sub(room) as u64;
        broadcasts.truncate(room);
        let mut batches: BTreeMap<_, _> = peers.into_iter().map(|to| (to, broadcasts.clone())).collect();
        for (to, mut message) in std::mem::take(&mut self.addressed) {
            let may_wait = self.tick.since(message.tick) < MAX_WAIT && self.addressed.len() < MAX_BATCH;
            match batches.get_mut(&to) {
                Some(messages) if messages.len() < MAX_BATCH => {
                    // With its old tick it would be due at once, and its effect would depend on who steps first.
                    Arc::make_mut(&mut message).tick = self.tick;
                    messages.push(message);
                }
                _ if may_wait && reach.includes(&to) => self.addressed.push((to, message)),
                _ => counters.dropped_messages += 1,
            }
        }
        let filled = batches.into_iter().filter(|(_, messages)| !messages.is_empty());
        filled.map(|(to, messages)| Batch { to, messages }).collect()
    }

    pub(crate) fn measure(&self, audit: &mut Audit) {
        (audit.written, audit.waiting) = (self.sequence, self.addressed.len() + self.broadcasts.len());
        audit.note(Table::Guards, self.peers.known.len());
        self.inbox.measure(audit);
    }

    fn stamp(&mut self, payload: Payload) -> Arc<Message> {
        self.sequence += 1;
        let (from, sequence) = (self.me.clone(), self.sequence);
        Arc::new(Message { from, sequence, round: self.round, tick: self.tick, payload })
    }
}
