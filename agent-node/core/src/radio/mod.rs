//! The guard's radio: what it lets in and when, and whom it sends to.

mod inbox;
mod peers;

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Identity, MessageId, Round, Tick};
use posse_common::limits::MAX_BATCH;
use posse_common::message::{Batch, Message, Payload};
use posse_common::observation::Reach;
use posse_common::reply::Counters;
use posse_common::settings::Fusion;
use serde::{Deserialize, Serialize};

use self::inbox::Inbox;
use self::peers::Peers;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Radio {
    me: Identity,
    switched_on: bool,
    tick: Tick,
    round: Round,
    sequence: u64,
    inbox: Inbox,
    peers: Peers,
    broadcasts: Vec<Arc<Message>>,
    /// Oldest first. A message waits here while every place among his peers is taken.
    addressed: Vec<(GuardId, Arc<Message>)>,
}

impl Radio {
    pub(crate) fn new(briefing: &Briefing) -> Self {
        Self {
            me: briefing.identity.clone(),
            switched_on: briefing.kit.settings.belief.fusion != Fusion::Silent,
            tick: Tick::default(),
            round: Round::default(),
            sequence: 0,
            inbox: Inbox::new(briefing),
            peers: Peers::new(briefing),
            broadcasts: Vec::new(),
            addressed: Vec::new(),
        }
    }

    pub(crate) fn begin(&mut self, tick: Tick, round: Round, reach: &Reach) {
        (self.tick, self.round) = (tick, round);
        reach.nearest.iter().for_each(|guard| self.peers.meet(guard));
    }

    /// Takes in what has arrived, and returns what is due now, in an order that arrival does not affect.
    pub(crate) fn receive(
        &mut self,
        arrived: Vec<Arc<Message>>,
        counters: &mut Counters,
    ) -> Vec<Arc<Message>> {
        if !self.switched_on {
            return Vec::new();
        }
        arrived.into_iter().for_each(|message| self.inbox.hold(&self.me, self.tick, message, counters));
        let due = self.inbox.take_due(self.tick, counters);
        due.iter().for_each(|message| self.peers.meet(&message.from.guard));
        due
    }

    /// Queues a message for all of this tick's peers.
    pub(crate) fn broadcast(&mut self, payload: Payload) -> Arc<Message> {
        let message = self.stamp(payload);
        self.broadcasts.push(message.clone());
        message
    }

    /// Queues a message for one guard.
    pub(crate) fn send(&mut self, to: &GuardId, payload: Payload) -> MessageId {
        let message = self.stamp(payload);
        self.addressed.push((to.clone(), message.clone()));
        message.id()
    }

    /// This tick's batches.
    pub(crate) fn flush(&mut self, reach: &Reach, counters: &mut Counters) -> Vec<Batch> {
        if self.broadcasts.is_empty() && self.addressed.is_empty() {
            return Vec::new();
        }
        let peers = self.peers.choose(reach, self.addressed.iter().map(|(to, _)| to));
        let mut batches: BTreeMap<_, _> = peers.into_iter().map(|to| (to, self.broadcasts.clone())).collect();
        self.broadcasts.clear();
        for (to, message) in std::mem::take(&mut self.addressed) {
            match batches.get_mut(&to) {
                Some(messages) if messages.len() < MAX_BATCH => messages.push(message),
                _ if reach.includes(&to) && self.addressed.len() < MAX_BATCH => {
                    self.addressed.push((to, message))
                }
                _ => counters.dropped_messages += 1,
            }
        }
        let filled = batches.into_iter().filter(|(_, messages)| !messages.is_empty());
        filled.map(|(to, messages)| Batch { to, messages }).collect()
    }

    fn stamp(&mut self, payload: Payload) -> Arc<Message> {
        self.sequence += 1;
        let (from, sequence) = (self.me.clone(), self.sequence);
        Arc::new(Message { from, sequence, round: self.round, tick: self.tick, payload })
    }
}
