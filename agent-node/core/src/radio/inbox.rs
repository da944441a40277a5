//! Incoming messages: simulated loss and delay, expiry, and the removal of repeats.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Identity, Incarnation, Tick};
use posse_common::limits::{
    MAX_GUARDS, MAX_INBOX, MAX_INBOX_PER_SENDER, MAX_REMEMBERED_MESSAGES, MESSAGE_LIFETIME_TICKS,
};
use posse_common::message::Message;
use posse_common::random::Seed;
use posse_common::reply::Counters;
use serde::{Deserialize, Serialize};

use crate::audit::{Audit, Table};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Inbox {
    seed: Seed,
    loss: f32,
    delay: u64,
    /// Each with the tick at which it is due. A lost one keeps its place until then, so that when it is
    /// counted does not depend on when it arrived.
    held: Vec<(Tick, Option<Arc<Message>>)>,
    senders: BTreeMap<GuardId, Sender>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Sender {
    incarnation: Incarnation,
    /// When the latest that he let in was sent.
    latest: Tick,
    /// Sorted.
    seen: Vec<u64>,
}

impl Inbox {
    pub(super) fn new(briefing: &Briefing) -> Self {
        let (seed, radio) = (briefing.radio_seed, &briefing.kit.settings.radio);
        Self { seed, loss: radio.loss, delay: radio.delay, held: Vec::new(), senders: BTreeMap::new() }
    }

    /// One who floods it fills only his own share.
    pub(super) fn hold(
        &mut self,
        me: &Identity,
        now: Tick,
        arrived: Vec<Arc<Message>>,
        counters: &mut Counters,
    ) {
        let mut shares = BTreeMap::<GuardId, usize>::new();
        let may_be_flooded = self.held.len() + arrived.len() > MAX_INBOX_PER_SENDER;
        for message in self.held.iter().filter(|_| may_be_flooded).filter_map(|(_, message)| message.as_ref())
        {
            *shares.entry(message.from.guard.clone()).or_default() += 1;
        }
        for message in arrived {
            let is_over_his_share = may_be_flooded && {
                let share = shares.entry(message.from.guard.clone()).or_default();
                *share += 1;
                *share > MAX_INBOX_PER_SENDER
            };
            let far_ahead = message.tick.since(now) > MESSAGE_LIFETIME_TICKS;
            if message.from.run != me.run || message.from.guard == me.guard || far_ahead {
                counters.stale_messages += 1;
            } else if self.held.len() >= MAX_INBOX || is_over_his_share {
                counters.dropped_messages += 1;
            } else if let Some(delay) = self.fate(&message, &me.guard) {
                self.held.push((message.tick + 1 + delay, Some(message)));
            } else {
                self.held.push((message.tick + 1, None));
            }
        }
    }

    pub(super) fn measure(&self, audit: &mut Audit) {
        audit.held = self.held.len();
        audit.note(Table::Guards, self.senders.len());
        self.senders.values().for_each(|sender| audit.note(Table::MessageSequences, sender.seen.len()));
    }

    pub(super) fn take_due(&mut self, now: Tick, counters: &mut Counters) -> Vec<Arc<Message>> {
        let expected = self.held.extract_if(.., |(at, _)| *at <= now).map(|(_, message)| message);
        let mut due: Vec<_> = expected
            .inspect(|message| counters.lost_messages += u64::from(message.is_none()))
            .flatten()
            .collect();
        due.sort_by(|a, b| (&a.from, a.sequence).cmp(&(&b.from, b.sequence)));
        due.retain(|message| self.is_news(message, now, counters));
        due
    }

    /// The extra delay, or `None` if the message is lost. It depends on nothing but the seed, the two
    /// guards and the sequence number, so real processes and a headless run lose the same messages.
    fn fate(&self, message: &Message, receiver: &GuardId) -> Option<u64> {
        if self.loss == 0.0 && self.delay == 0 {
            return Some(0);
        }
        let mut stream = self.seed.stream(&format!("{}\n{receiver}", message.id()));
        (!stream.chance(self.loss)).then(|| stream.below(self.delay as usize + 1) as u64)
    }

    fn is_news(&mut self, message: &Message, now: Tick, counters: &mut Counters) -> bool {
        let Identity { guard, incarnation, .. } = &message.from;
        if self.senders.len() >= MAX_GUARDS && !self.senders.contains_key(guard) {
            counters.dropped_messages += 1;
            return false;
        }
        let sender = self.senders.entry(guard.clone()).or_default();
        // All that he remembers of the sender is void by now, including any number that was forged.
        if *incarnation > sender.incarnation || now.since(sender.latest) > MESSAGE_LIFETIME_TICKS {
            *sender = Sender { incarnation: *incarnation, latest: sender.latest, seen: Vec::new() };
        }
        if *incarnation < sender.incarnation || now.since(message.tick) > MESSAGE_LIFETIME_TICKS {
            counters.stale_messages += 1;
            return false;
        }
        let is_new = crate::recent::note(&mut sender.seen, message.sequence, MAX_REMEMBERED_MESSAGES);
        if is_new {
            sender.latest = sender.latest.max(message.tick);
        }
        counters.repeated_messages += u64::from(!is_new);
        is_new
    }
}
