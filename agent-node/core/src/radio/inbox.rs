//! Incoming messages: validation, and a bounded queue that holds each until it is due.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_INBOX, MAX_INBOX_PER_SENDER, MESSAGE_LIFETIME_TICKS};
use posse_common::message::Message;
use posse_common::traffic::Discard;

use super::accounts::Accounts;
use super::simulated_channel::SimulatedChannel;
use crate::snapshot::stored::HeldMessage;

#[derive(Debug)]
pub(super) struct Inbox {
    channel: SimulatedChannel,
    held: Vec<HeldMessage>,
    /// A lost message keeps its place until it would have been usable, so that the tick in which it is counted does not
    /// depend on when it arrived.
    lost: Vec<HeldMessage>,
}

impl Inbox {
    pub(super) fn new(briefing: &Briefing, held: Vec<HeldMessage>) -> Self {
        Self {
            channel: SimulatedChannel::new(briefing.radio_seed, &briefing.kit.settings.radio),
            held,
            lost: Vec::new(),
        }
    }

    /// Queues the messages that have arrived, and counts those that it refuses. A sender who floods fills only its own share.
    pub(super) fn accept(
        &mut self,
        arrived: Vec<Arc<Message>>,
        now: Tick,
        briefing: &Briefing,
        accounts: &mut Accounts<'_>,
    ) {
        let me = &briefing.identity;
        let may_be_flooded = self.held.len() + arrived.len() > MAX_INBOX_PER_SENDER;
        let mut counts = may_be_flooded.then(|| self.count_by_sender());
        for message in arrived {
            let mut is_over_share = false;
            if let Some(counts) = &mut counts {
                let count = counts.entry(message.from.guard.clone()).or_default();
                *count += 1;
                is_over_share = *count > MAX_INBOX_PER_SENDER;
            }
            let is_far_ahead = message.tick.since(now) > MESSAGE_LIFETIME_TICKS;
            if message.from.run != me.run || message.from.guard == me.guard || is_far_ahead {
                accounts.discard_incoming(&message, Discard::Stale);
            } else if self.len() >= MAX_INBOX || is_over_share {
                accounts.discard_incoming(&message, Discard::Full);
            } else if !is_valid(&message, briefing) {
                accounts.discard_incoming(&message, Discard::Invalid);
            } else if let Some(delay) = self.channel.sample_delay(&message, &me.guard) {
                self.held.push((message.tick + 1 + delay, message));
            } else {
                self.lost.push((message.tick + 1, message));
            }
        }
    }

    /// The messages that are due, sorted by sender and sequence so that the order of arrival has no effect.
    pub(super) fn take_due(&mut self, now: Tick, accounts: &mut Accounts<'_>) -> Vec<Arc<Message>> {
        for message in extract_due(&mut self.lost, now) {
            accounts.discard_incoming(&message, Discard::Radio);
        }
        extract_due(&mut self.held, now)
    }

    pub(super) fn len(&self) -> usize {
        self.held.len() + self.lost.len()
    }

    pub(super) fn held(&self) -> &[HeldMessage] {
        &self.held
    }

    fn count_by_sender(&self) -> BTreeMap<GuardId, usize> {
        let mut counts = BTreeMap::new();
        for (_, message) in &self.held {
            *counts.entry(message.from.guard.clone()).or_default() += 1;
        }
        counts
    }
}

fn extract_due(messages: &mut Vec<HeldMessage>, now: Tick) -> Vec<Arc<Message>> {
    let mut due: Vec<_> =
        messages.extract_if(.., |(due, _)| *due <= now).map(|(_, message)| message).collect();
    due.sort_by(|a, b| (&a.from, a.sequence).cmp(&(&b.from, b.sequence)));
    due
}

pub(super) fn is_valid(message: &Message, briefing: &Briefing) -> bool {
    message.validate(&briefing.grid, briefing.targets.len()).is_ok()
}
