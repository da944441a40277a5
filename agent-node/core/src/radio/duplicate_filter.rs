//! Duplicate suppression for messages: each is let in once, and only from its sender's latest incarnation.

use posse_common::guard_map::GuardMap;
use posse_common::ids::{GuardId, Identity, Incarnation, Tick};
use posse_common::limits::{MAX_GUARDS, MAX_REMEMBERED_MESSAGES, MESSAGE_LIFETIME_TICKS};
use posse_common::message::Message;
use posse_common::traffic::Discard;

use super::replay_window::ReplayWindow;
use crate::audit::{Audit, Table};
use crate::snapshot::stored;

#[derive(Debug, Default)]
pub(super) struct DuplicateFilter {
    senders: GuardMap<Sender>,
}

#[derive(Debug, Default)]
struct Sender {
    incarnation: Incarnation,
    /// When the latest message that was let in was sent.
    latest: Tick,
    window: ReplayWindow<MAX_REMEMBERED_MESSAGES>,
}

impl DuplicateFilter {
    /// Lets `message` in if it is new and current.
    pub(super) fn admit(&mut self, message: &Message, now: Tick) -> Result<(), Discard> {
        let Identity { guard, incarnation, .. } = &message.from;
        let sender = self.senders.entry_within(MAX_GUARDS, guard, Sender::default).ok_or(Discard::Full)?;
        // After a message's lifetime, all that is known of the sender has expired, including any number that was forged.
        if *incarnation > sender.incarnation || now.since(sender.latest) > MESSAGE_LIFETIME_TICKS {
            sender.incarnation = *incarnation;
            sender.window = ReplayWindow::default();
        }
        if *incarnation < sender.incarnation || now.since(message.tick) > MESSAGE_LIFETIME_TICKS {
            return Err(Discard::Stale);
        }
        if !sender.window.insert(message.sequence) {
            return Err(Discard::Duplicate);
        }
        sender.latest = sender.latest.max(message.tick);
        Ok(())
    }

    pub(super) fn audit(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.senders.len());
        for sender in self.senders.values() {
            audit.note(Table::MessageSequences, sender.window.sequences().len());
        }
    }

    pub(super) fn save(&self) -> Vec<stored::Sender> {
        let save = |(guard, sender): (&GuardId, &Sender)| stored::Sender {
            guard: guard.clone(),
            incarnation: sender.incarnation,
            latest: sender.latest,
            sequences: sender.window.sequences().to_vec(),
        };
        self.senders.iter().map(save).collect()
    }

    pub(super) fn restore(stored: Vec<stored::Sender>) -> Self {
        let restore = |stored::Sender { guard, incarnation, latest, sequences }| {
            (guard, Sender { incarnation, latest, window: sequences.into() })
        };
        Self { senders: stored.into_iter().map(restore).collect() }
    }
}
