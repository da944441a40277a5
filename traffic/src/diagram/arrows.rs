//! Joins the events that share an id into one arrow, with a head at each receiver.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::traffic::{Discard, MessageKind};

use crate::entry::Entry;
use crate::words::{contents, explain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Message(MessageKind),
    /// A layer has moved from its donor to its requester.
    Transfer,
    /// A layer has been taken from a holder that fell silent. No message passed between the two.
    Takeover,
}

#[derive(Debug)]
pub(super) struct Arrow {
    pub(super) id: String,
    pub(super) from: String,
    pub(super) label: String,
    pub(super) style: Style,
    pub(super) heads: Vec<Head>,
}

#[derive(Debug)]
pub(super) struct Head {
    pub(super) to: String,
    /// When the message arrived or was given up. If that is unknown, it is the first tick at which it could arrive.
    pub(super) tick: u64,
    pub(super) fate: Fate,
}

/// In ascending order of certainty. A message may arrive and yet be dropped, if its receiver dies before confirming it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// The log does not say. The message may be on its way.
    Unknown,
    /// The text is the reason.
    Undelivered(String),
    Arrived,
}

/// The events of each message.
#[derive(Default)]
pub(super) struct Messages<'a> {
    by_id: BTreeMap<&'a str, Vec<&'a Entry>>,
    /// The guards whose every message is in the log.
    complete: BTreeSet<&'a str>,
    /// The requests that repeat a refused one.
    repeats: BTreeSet<&'a str>,
    /// The tick of each step of each hand-over, by its id and its event.
    steps: BTreeMap<(&'a str, &'a str), u64>,
}

impl<'a> Messages<'a> {
    pub(super) fn new(events: &'a [Entry]) -> Self {
        let mut messages = Self::default();
        for entry in events {
            if matches!(entry.family(), "message" | "belief") {
                messages.by_id.entry(&entry.id).or_default().push(entry);
            }
            if matches!(entry.event.as_str(), "message.sent" | "message.received") {
                messages.complete.insert(&entry.guard);
            }
            if entry.family() == "layer" {
                messages.steps.entry((&entry.id, &entry.event)).or_insert(entry.tick);
            }
            if entry.repeat {
                messages.repeats.insert(&entry.id);
            }
        }
        messages
    }

    pub(super) fn has_all_of(&self, guard: &str) -> bool {
        self.complete.contains(guard)
    }

    /// The head of a step of a hand-over, in a log without single messages. The next step shows that it arrived.
    pub(super) fn head_of_step(&self, step: &Entry) -> Head {
        let tick_of = |event: &str| self.steps.get(&(step.id.as_str(), event)).copied();
        let soonest = step.tick.saturating_add(1);
        let arrival = match step.event.as_str() {
            "layer.requested" => tick_of("layer.offered").or(tick_of("layer.refused")),
            // The requester logs its acceptance only once the donor has confirmed it.
            "layer.offered" => tick_of("layer.declined").or(tick_of("layer.accepted").map(|_| soonest)),
            _ => None,
        };
        let fate = if arrival.is_some() { Fate::Arrived } else { Fate::Unknown };
        Head { to: step.peer.clone(), tick: arrival.unwrap_or(soonest), fate }
    }

    /// Whether `entry` is about a repeated request, or about the refusal of one.
    pub(super) fn is_repeat(&self, entry: &Entry) -> bool {
        entry.repeat || entry.payload == "refuse" && self.repeats.contains(entry.request.as_str())
    }

    /// The arrow of the message that `first` is the earliest event of, with the tick at which the message was sent. Later
    /// events of the message give `None`.
    pub(super) fn take_arrow(&mut self, first: &Entry) -> Option<(u64, Arrow)> {
        let events = self.by_id.remove(first.id.as_str())?;
        let kind = first.message_kind()?;
        let departure = events.iter().find(|entry| entry.event == "message.sent").unwrap_or(&events[0]);
        // The sender's own line may be missing, as it is for a guard in another language.
        let sent_at = departure.tick.saturating_sub(departure.age.unwrap_or(0));
        let mut heads = BTreeMap::<&str, Head>::new();
        let mut label = label(&events);
        for entry in &events {
            let (tick, fate) = match entry.event.as_str() {
                "message.received" | "belief.received" => (entry.tick, Fate::Arrived),
                "message.sent" => (entry.tick.saturating_add(1), Fate::Unknown),
                "belief.sent" => continue,
                _ if entry.reason == Discard::Duplicate.name() => continue,
                _ => (entry.tick, Fate::Undelivered(explain(&entry.reason).to_owned())),
            };
            let to = entry.receiver();
            if to.is_empty() {
                label = format!("{label}: {}", explain(&entry.reason));
            } else if heads.get(to).is_none_or(|head| head.fate < fate) {
                heads.insert(to, Head { to: to.to_owned(), tick, fate });
            }
        }
        let from = first.sender().to_owned();
        let heads = heads.into_values().collect();
        Some((sent_at, Arrow { id: first.id.clone(), from, label, style: Style::Message(kind), heads }))
    }
}

fn label(events: &[&Entry]) -> String {
    let named = |event: &str| events.iter().find(|entry| entry.event == event);
    let what = match (named("belief.sent"), events.iter().find(|entry| entry.family() == "message")) {
        (Some(sent), _) if sent.origin.is_empty() || sent.origin == sent.guard => {
            format!("belief: {}", sent.reason)
        }
        (Some(sent), _) => format!("{}'s belief: {}", sent.origin, sent.reason),
        (None, Some(message)) => contents(message),
        (None, None) => "belief".to_owned(),
    };
    match events.iter().find_map(|entry| entry.bytes) {
        Some(bytes) => format!("{what}, {bytes} B"),
        None => what,
    }
}
