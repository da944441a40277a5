//! The figures of a run's traffic. `docs/traffic.md` describes each.

use std::collections::BTreeMap;

use posse_common::traffic::MessageKind;
use serde::Serialize;

use crate::tally::{Counts, Link, Tally, Volume};
use crate::topics::Topics;

/// What `posse traffic --json` prints. Its `Display` is the same as tables.
#[derive(Debug, Default, Serialize)]
pub struct Figures {
    #[serde(skip)]
    pub(crate) is_recording: bool,
    #[serde(skip)]
    topics: Topics,
    pub(crate) lines: u64,
    pub(crate) skipped_lines: u64,
    pub(crate) earlier_run_lines: u64,
    pub(crate) first_tick: u64,
    pub(crate) last_tick: u64,
    /// Whether the log has every message, and not only the beliefs.
    pub(crate) every_message: bool,
    pub(crate) belief_messages: Option<u64>,
    pub(crate) belief_bytes: Option<u64>,
    pub(crate) transfers: Option<u64>,
    pub(crate) radio_bytes: Option<u64>,
    pub(crate) lost_messages: Option<u64>,
    pub(crate) dropped_messages: Option<u64>,
    pub(crate) stale_messages: Option<u64>,
    pub(crate) repeated_messages: Option<u64>,
    pub(crate) events: BTreeMap<&'static str, u64>,
    pub(crate) by_kind: BTreeMap<MessageKind, Flow>,
    pub(crate) by_sender: BTreeMap<String, Flow>,
    pub(crate) by_receiver: BTreeMap<String, Flow>,
    pub(crate) beliefs_by_reason: BTreeMap<String, Sent>,
    pub(crate) discards_by_reason: BTreeMap<&'static str, u64>,
    pub(crate) links: Vec<LinkFlow>,
}

/// Some messages, and what became of them. A figure that the log does not give is `None`.
#[derive(Debug, Serialize)]
pub(crate) struct Flow {
    pub(crate) sent: Option<u64>,
    pub(crate) bytes: Option<u64>,
    pub(crate) received: Option<u64>,
    pub(crate) lost: Option<u64>,
    pub(crate) dropped: Option<u64>,
    pub(crate) stale: Option<u64>,
    pub(crate) repeated: Option<u64>,
    pub(crate) mean_delay: Option<f64>,
    pub(crate) max_delay: Option<u64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Sent {
    pub(crate) sent: u64,
    pub(crate) bytes: u64,
}

#[derive(Debug, Serialize)]
pub(crate) struct LinkFlow {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) kind: MessageKind,
    #[serde(flatten)]
    pub(crate) flow: Flow,
}

impl Figures {
    pub(crate) fn of(tallies: Vec<&Tally>, is_recording: bool) -> Self {
        let every_message = tallies.iter().any(|tally| tally.is_complete())
            && !tallies.iter().any(|tally| tally.is_partial());
        let given = if is_recording { Topics::RECORDED } else { Topics::default() };
        let topics = tallies.iter().fold(given, |topics, tally| topics.union(tally.topics));
        let mut figures = Self { every_message, is_recording, topics, ..Self::default() };
        let mut links = BTreeMap::<&Link, Counts>::new();
        let mut reasons = BTreeMap::<&String, Volume>::new();
        for tally in tallies {
            for (link, counts) in tally.links() {
                links.entry(link).or_default().add(counts);
            }
            for (reason, volume) in &tally.beliefs_by_reason {
                reasons.entry(reason).or_default().add(*volume);
            }
            for (cause, count) in &tally.discards_by_cause {
                *figures.discards_by_reason.entry(cause.name()).or_default() += count;
            }
            for (event, count) in &tally.events {
                *figures.events.entry(event).or_default() += count;
            }
        }
        figures.add_links(&links);
        figures.add_beliefs(&reasons);
        figures
    }

    /// Counts a broadcast once.
    fn flow_from_senders(&self, counts: &Counts) -> Flow {
        self.flow((self.every_message || self.topics.sent_beliefs).then_some(counts.sent), counts)
    }

    /// Counts a broadcast once for each receiver, which only a log of every message allows.
    fn flow_to_receivers(&self, counts: &Counts) -> Flow {
        self.flow(self.every_message.then_some(counts.copies), counts)
    }

    fn flow(&self, sent: Option<Volume>, counts: &Counts) -> Flow {
        let &Counts { received, lost, dropped, stale, repeated, timed, total_delay, max_delay, .. } = counts;
        let [lost, dropped, stale, repeated] =
            [lost, dropped, stale, repeated].map(|count| self.topics.discards.then_some(count));
        Flow {
            sent: sent.map(|sent| sent.messages),
            bytes: sent.map(|sent| sent.bytes),
            received: (self.every_message || self.topics.received_beliefs).then_some(received),
            lost,
            dropped,
            stale,
            repeated,
            mean_delay: (timed > 0).then(|| total_delay as f64 / timed as f64),
            max_delay: (timed > 0).then_some(max_delay),
        }
    }

    fn add_links(&mut self, links: &BTreeMap<&Link, Counts>) {
        let mut total = Counts::default();
        let mut kinds = BTreeMap::<MessageKind, Counts>::new();
        let mut senders = BTreeMap::<&String, Counts>::new();
        let mut receivers = BTreeMap::<&String, Counts>::new();
        for (&Link { from, to, kind }, counts) in links {
            total.add(counts);
            kinds.entry(*kind).or_default().add(counts);
            senders.entry(from).or_default().add(counts);
            if !to.is_empty() {
                receivers.entry(to).or_default().add(counts);
                let flow = self.flow_to_receivers(counts);
                self.links.push(LinkFlow { from: from.clone(), to: to.clone(), kind: *kind, flow });
            }
        }
        for (kind, counts) in kinds {
            self.by_kind.insert(kind, self.flow_from_senders(&counts));
        }
        for (guard, counts) in senders {
            self.by_sender.insert(guard.clone(), self.flow_from_senders(&counts));
        }
        for (guard, counts) in receivers {
            self.by_receiver.insert(guard.clone(), self.flow_to_receivers(&counts));
        }
        if self.every_message {
            self.radio_bytes = Some(total.sent.bytes);
            self.lost_messages = Some(total.lost);
            self.dropped_messages = Some(total.dropped);
            self.stale_messages = Some(total.stale);
            self.repeated_messages = Some(total.repeated);
        }
    }

    /// Sets the summary's three totals.
    fn add_beliefs(&mut self, reasons: &BTreeMap<&String, Volume>) {
        let mut total = Volume::default();
        for (&reason, &volume) in reasons {
            total.add(volume);
            self.beliefs_by_reason
                .insert(reason.clone(), Sent { sent: volume.messages, bytes: volume.bytes });
        }
        if self.topics.sent_beliefs {
            self.belief_messages = Some(total.messages);
            self.belief_bytes = Some(total.bytes);
        }
        if self.topics.layers {
            self.transfers = Some(self.count("layer.accepted"));
        }
    }

    pub(crate) fn count(&self, event: &str) -> u64 {
        self.events.get(event).copied().unwrap_or(0)
    }
}
