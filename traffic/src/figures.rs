//! The figures of a run's traffic. `docs/traffic.md` describes each.

use std::collections::BTreeMap;

use posse_common::traffic::MessageKind;
use serde::Serialize;

use crate::tally::{Counts, Link, Tally, Volume};

/// What `posse traffic --json` prints. Its `Display` is the same as tables.
#[derive(Debug, Default, Serialize)]
pub struct Figures {
    #[serde(skip)]
    pub(crate) is_recording: bool,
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
    pub(crate) received: u64,
    pub(crate) lost: u64,
    pub(crate) dropped: u64,
    pub(crate) stale: u64,
    pub(crate) repeated: u64,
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

impl Flow {
    /// Counts a broadcast once.
    fn from_senders(counts: &Counts) -> Self {
        Self::new(Some(counts.sent), counts)
    }

    /// Counts a broadcast once for each receiver, which only a log of every message allows.
    fn to_receivers(counts: &Counts, has_every_message: bool) -> Self {
        Self::new(has_every_message.then_some(counts.copies), counts)
    }

    fn new(sent: Option<Volume>, counts: &Counts) -> Self {
        let &Counts { received, lost, dropped, stale, repeated, timed, total_delay, max_delay, .. } = counts;
        Self {
            sent: sent.map(|sent| sent.messages),
            bytes: sent.map(|sent| sent.bytes),
            received,
            lost,
            dropped,
            stale,
            repeated,
            mean_delay: (timed > 0).then(|| total_delay as f64 / timed as f64),
            max_delay: (timed > 0).then_some(max_delay),
        }
    }
}

impl Figures {
    pub(crate) fn of<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Self {
        let tallies: Vec<&Tally> = tallies.collect();
        let every_message = tallies.iter().any(|tally| tally.is_complete())
            && !tallies.iter().any(|tally| tally.is_partial());
        let mut figures = Self { every_message, ..Self::default() };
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
                let flow = Flow::to_receivers(counts, self.every_message);
                self.links.push(LinkFlow { from: from.clone(), to: to.clone(), kind: *kind, flow });
            }
        }
        for (kind, counts) in kinds {
            self.by_kind.insert(kind, Flow::from_senders(&counts));
        }
        for (guard, counts) in senders {
            self.by_sender.insert(guard.clone(), Flow::from_senders(&counts));
        }
        for (guard, counts) in receivers {
            self.by_receiver.insert(guard.clone(), Flow::to_receivers(&counts, self.every_message));
        }
        if self.every_message {
            self.radio_bytes = Some(total.sent.bytes);
            self.lost_messages = Some(total.lost);
            self.dropped_messages = Some(total.dropped);
            self.stale_messages = Some(total.stale);
            self.repeated_messages = Some(total.repeated);
        }
    }

    /// Sets the summary's three totals. A total is unknown, and not 0, if messages of its kind were sent and the log's
    /// filter left out its topic.
    fn add_beliefs(&mut self, reasons: &BTreeMap<&String, Volume>) {
        let mut total = Volume::default();
        for (&reason, &volume) in reasons {
            total.add(volume);
            self.beliefs_by_reason
                .insert(reason.clone(), Sent { sent: volume.messages, bytes: volume.bytes });
        }
        if total.messages > 0 || !self.by_kind.contains_key(&MessageKind::Belief) {
            self.belief_messages = Some(total.messages);
            self.belief_bytes = Some(total.bytes);
        }
        let has_layer_topic = self.events.keys().any(|event| event.starts_with("layer."));
        if has_layer_topic || !self.by_kind.contains_key(&MessageKind::Layer) {
            self.transfers = Some(self.count("layer.accepted"));
        }
    }

    pub(crate) fn count(&self, event: &str) -> u64 {
        self.events.get(event).copied().unwrap_or(0)
    }
}
