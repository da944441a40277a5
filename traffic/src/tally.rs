//! Counts the events of one process. Every count is a sum, so the order of the lines has no effect.

use std::collections::BTreeMap;

use posse_common::traffic::{Discard, MessageKind};

use crate::entry::Entry;
use crate::topics::Topics;

/// A guard has a dozen reasons to send a belief. The bound is for logs that Posse did not write.
const MAX_REASONS: usize = 64;

/// The events that are only counted.
const COUNTED: [&str; 10] = [
    "layer.requested",
    "layer.offered",
    "layer.refused",
    "layer.accepted",
    "layer.declined",
    "layer.reclaimed",
    "alarm.raised",
    "alarm.answered",
    "guard.down",
    "log.dropped",
];

/// The messages of one kind from one guard to another. `to` is empty if the log does not say, or if there was nobody.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) kind: MessageKind,
}

/// A number of messages, and their size.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Volume {
    pub(crate) messages: u64,
    pub(crate) bytes: u64,
}

impl Volume {
    fn of(entry: &Entry) -> Self {
        Self { messages: 1, bytes: entry.bytes.unwrap_or(0) }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.messages += other.messages;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    /// Each message once, however many receivers it had.
    pub(crate) sent: Volume,
    /// Each message once for each receiver.
    pub(crate) copies: Volume,
    pub(crate) received: u64,
    pub(crate) lost: u64,
    pub(crate) dropped: u64,
    pub(crate) stale: u64,
    pub(crate) repeated: u64,
    /// The receipts that gave their delay, the sum of those delays, and the longest.
    pub(crate) timed: u64,
    pub(crate) total_delay: u64,
    pub(crate) max_delay: u64,
}

impl Counts {
    pub(crate) fn add(&mut self, other: &Self) {
        self.sent.add(other.sent);
        self.copies.add(other.copies);
        self.received += other.received;
        self.lost += other.lost;
        self.dropped += other.dropped;
        self.stale += other.stale;
        self.repeated += other.repeated;
        self.timed += other.timed;
        self.total_delay = self.total_delay.saturating_add(other.total_delay);
        self.max_delay = self.max_delay.max(other.max_delay);
    }

    fn add_receipt(&mut self, entry: &Entry) {
        let delay = entry.age.unwrap_or(0);
        let timed = entry.age.is_some().into();
        self.add(&Self { received: 1, timed, total_delay: delay, max_delay: delay, ..Self::default() });
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// The first and last tick of any event, counted or not.
    pub(crate) ticks: Option<(u64, u64)>,
    pub(crate) topics: Topics,
    /// From `message.sent` and `message.received`, which a log has only on request.
    messages: BTreeMap<Link, Counts>,
    /// From `belief.sent` and `belief.received`. They stand in for `messages` if that is empty.
    beliefs: BTreeMap<Link, Counts>,
    discards: BTreeMap<Link, Counts>,
    pub(crate) discards_by_cause: BTreeMap<Discard, u64>,
    pub(crate) beliefs_by_reason: BTreeMap<String, Volume>,
    pub(crate) events: BTreeMap<&'static str, u64>,
}

impl Tally {
    /// Notes which ticks and topics the log covers.
    pub(crate) fn note_coverage(&mut self, entry: &Entry) {
        self.topics = self.topics.union(Topics::shown_by(entry));
        let tick = entry.tick;
        // Tick 0 stands for a process that has not yet seen a tick.
        if tick > 0 {
            let (first, last) = self.ticks.unwrap_or((tick, tick));
            self.ticks = Some((first.min(tick), last.max(tick)));
        }
    }

    pub(crate) fn add(&mut self, entry: &Entry) {
        if let Some(name) = COUNTED.into_iter().find(|name| *name == entry.event && !entry.repeat) {
            *self.events.entry(name).or_default() += 1;
        }
        let Some(kind) = entry.message_kind() else { return };
        let link = || Link { from: entry.sender().to_owned(), to: entry.receiver().to_owned(), kind };
        match entry.event.as_str() {
            "belief.sent" => {
                self.beliefs.entry(link()).or_default().sent.add(Volume::of(entry));
                let has_room = self.beliefs_by_reason.len() < MAX_REASONS;
                let reason = if has_room { entry.reason.clone() } else { "other".to_owned() };
                self.beliefs_by_reason.entry(reason).or_default().add(Volume::of(entry));
            }
            "belief.received" => self.beliefs.entry(link()).or_default().add_receipt(entry),
            "message.sent" => {
                let counts = self.messages.entry(link()).or_default();
                counts.copies.add(Volume::of(entry));
                if entry.copy == Some(1) {
                    counts.sent.add(Volume::of(entry));
                }
            }
            "message.received" => self.messages.entry(link()).or_default().add_receipt(entry),
            "message.lost" | "message.dropped" => self.add_discard(link(), entry),
            _ => {}
        }
    }

    fn add_discard(&mut self, link: Link, entry: &Entry) {
        let counts = self.discards.entry(link).or_default();
        let cause = Discard::named(&entry.reason);
        match cause {
            _ if entry.event == "message.lost" => counts.lost += 1,
            Some(Discard::Stale) => counts.stale += 1,
            Some(Discard::Duplicate) => counts.repeated += 1,
            _ => counts.dropped += 1,
        }
        if let Some(cause) = cause {
            *self.discards_by_cause.entry(cause).or_default() += 1;
        }
    }

    /// Whether the process logged every message.
    pub(crate) fn is_complete(&self) -> bool {
        !self.messages.is_empty()
    }

    /// Whether the process logged beliefs, but not every message.
    pub(crate) fn is_partial(&self) -> bool {
        self.messages.is_empty() && !self.beliefs.is_empty()
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (&Link, &Counts)> {
        let delivered = if self.is_complete() { &self.messages } else { &self.beliefs };
        delivered.iter().chain(&self.discards)
    }
}
