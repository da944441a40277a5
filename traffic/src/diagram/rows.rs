//! Turns events into the rows of a diagram.

use std::ops::RangeInclusive;

use posse_common::traffic::MessageKind;

use super::Filter;
use super::arrows::{Arrow, Fate, Head, Messages, Style};
use crate::entry::Entry;
use crate::words::{counted, describe};

#[derive(Debug)]
pub(super) struct Row {
    pub(super) tick: u64,
    pub(super) content: Content,
}

#[derive(Debug)]
pub(super) enum Content {
    Arrow(Arrow),
    /// At most one for each guard.
    Notes(Vec<Note>),
    /// Something that concerns the whole squad.
    Banner(String),
    /// A remark on the diagram itself.
    Remark(String),
}

#[derive(Debug)]
pub(super) struct Note {
    pub(super) guard: String,
    pub(super) text: String,
    pub(super) tone: Tone,
    /// Whether it is about the hunt, and not about the squad and its work.
    is_of_hunt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tone {
    Plain,
    Warning,
    Death,
    Start,
}

impl Row {
    /// Each guard whose process ends or starts in this row, and whether it is then down.
    pub(super) fn life_changes(&self) -> impl Iterator<Item = (&str, bool)> {
        let notes = if let Content::Notes(notes) = &self.content { notes.as_slice() } else { &[] };
        let changes = notes.iter().filter(|note| matches!(note.tone, Tone::Death | Tone::Start));
        changes.map(|note| (note.guard.as_str(), note.tone == Tone::Death))
    }

    fn is_of_hunt(&self) -> bool {
        match &self.content {
            Content::Arrow(arrow) => {
                matches!(arrow.style, Style::Message(MessageKind::Belief | MessageKind::Alarm))
            }
            Content::Notes(notes) => notes.iter().all(|note| note.is_of_hunt),
            Content::Banner(_) | Content::Remark(_) => false,
        }
    }
}

/// The rows of `events`, which are in the order in which they happened.
pub(super) fn build(events: &[Entry], filter: &Filter) -> Vec<Row> {
    let mut messages = Messages::new(events);
    let mut rows = Vec::new();
    for entry in events {
        if messages.is_repeat(entry) && !filter.shows_repeats {
            continue;
        }
        if matches!(entry.family(), "message" | "belief") {
            let concerns_guard = |arrow: &Arrow| {
                let is_party =
                    |guard: &String| arrow.from == *guard || arrow.heads.iter().any(|head| head.to == *guard);
                filter.guard.as_ref().is_none_or(is_party)
            };
            if let Some((tick, arrow)) = messages.take_arrow(entry).filter(|(_, arrow)| concerns_guard(arrow))
            {
                rows.push(Row { tick, content: Content::Arrow(arrow) });
            }
        } else if let Some(content) = content(entry, &messages) {
            rows.push(Row { tick: entry.tick, content });
        }
    }
    rows.sort_by_key(|row| row.tick);
    share_rows(rows)
}

/// What the diagram shows of an event that is not about one message. If the log has every message of the guard, those
/// have their own arrows, and the events that only report them are left out.
fn content(entry: &Entry, messages: &Messages<'_>) -> Option<Content> {
    let every_message = messages.has_all_of(&entry.guard);
    let Entry { guard, peer, layer, reason, .. } = entry;
    let note = |tone: Tone| note(entry, tone);
    let step = |label: String| {
        arrow(entry, guard, label, Style::Message(MessageKind::Layer), messages.head_of_step(entry))
    };
    let gain = |label: String, style: Style| {
        arrow(entry, peer, label, style, Head { to: guard.clone(), tick: entry.tick, fate: Fate::Arrived })
    };
    Some(match entry.event.as_str() {
        "layer.requested" | "layer.offered" | "layer.refused" | "layer.declined" | "alarm.raised"
            if every_message =>
        {
            return None;
        }
        "layer.requested" => step("a request for work".to_owned()),
        "layer.offered" => step(format!("an offer of {layer}")),
        "layer.refused" => step("a refusal".to_owned()),
        "layer.declined" => step(format!("a rejection of {layer}")),
        "layer.accepted" => gain(format!("{guard} takes {layer}"), Style::Transfer),
        "layer.reclaimed" => gain(format!("{guard} takes over {layer}"), Style::Takeover),
        "guard.down" => note(Tone::Death),
        "guard.joined" => note(Tone::Start),
        "guard.knocked_out" | "peer.silent" | "peer.quarantined" | "alarm.raised" => note(Tone::Warning),
        "guard.restored" | "guard.woke" | "peer.back" | "layer.released" | "layer.resumed"
        | "alarm.answered" | "target.detected" | "target.captured" => note(Tone::Plain),
        "round.started" => Content::Banner("A round begins".to_owned()),
        "round.ended" => Content::Banner(format!("The round ends: {reason}")),
        "fault.began" => Content::Banner(format!("A scheduled fault begins: {}", entry.kind)),
        _ => return None,
    })
}

fn note(entry: &Entry, tone: Tone) -> Content {
    let is_of_hunt = matches!(entry.family(), "alarm" | "target");
    Content::Notes(vec![Note { guard: entry.guard.clone(), text: describe(entry), tone, is_of_hunt }])
}

fn arrow(entry: &Entry, from: &str, label: String, style: Style, head: Head) -> Content {
    // A holder that is not known has no lifeline for an arrow to leave.
    if from.is_empty() || head.to.is_empty() || from == head.to {
        return note(entry, Tone::Plain);
    }
    Content::Arrow(Arrow { id: entry.id.clone(), from: from.to_owned(), label, style, heads: vec![head] })
}

/// Puts the notes of one tick side by side, wherever that keeps each guard's own events in order.
fn share_rows(rows: Vec<Row>) -> Vec<Row> {
    let mut shared: Vec<Row> = Vec::new();
    for row in rows {
        let Content::Notes(notes) = row.content else {
            shared.push(row);
            continue;
        };
        for note in notes {
            let same_tick = shared.iter_mut().rev().take_while(|earlier| earlier.tick == row.tick);
            let before_own_event = same_tick.take_while(|earlier| match &earlier.content {
                Content::Notes(others) => others.iter().all(|other| other.guard != note.guard),
                Content::Arrow(arrow) => arrow.from != note.guard && matches!(arrow.style, Style::Message(_)),
                Content::Banner(_) | Content::Remark(_) => false,
            });
            let places = before_own_event.filter_map(|earlier| match &mut earlier.content {
                Content::Notes(others) => Some(others),
                _ => None,
            });
            match places.last() {
                Some(others) => others.push(note),
                None => shared.push(Row { tick: row.tick, content: Content::Notes(vec![note]) }),
            }
        }
    }
    shared
}

/// Leaves out the beliefs, alarms and detections of `ticks`, and says so in a last row. The first broadcast after each
/// death or restart is kept, to show whom it reaches.
pub(super) fn leave_out_hunt(rows: &mut Vec<Row>, ticks: &RangeInclusive<u64>) {
    let count = rows.len();
    let mut wants_broadcast = false;
    rows.retain(|row| {
        wants_broadcast |= row.life_changes().next().is_some();
        let is_broadcast = matches!(&row.content, Content::Arrow(arrow) if arrow.heads.len() > 1);
        !row.is_of_hunt() || is_broadcast && std::mem::take(&mut wants_broadcast)
    });
    if let Some(last) = rows.last().filter(|_| rows.len() < count) {
        let left_out = counted((count - rows.len()) as u64, "row");
        let text = format!(
            "Not shown: {left_out} of beliefs, alarms and detections. --ticks {}..{} shows all",
            ticks.start(),
            ticks.end()
        );
        rows.push(Row { tick: last.tick, content: Content::Remark(text) });
    }
}
