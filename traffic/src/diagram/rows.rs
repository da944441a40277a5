//! Turns events into the rows of a diagram.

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
    /// Stands for several rows that were left out.
    Folded(String),
}

#[derive(Debug)]
pub(super) struct Note {
    pub(super) guard: String,
    pub(super) text: String,
    pub(super) tone: Tone,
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

    fn is_belief(&self) -> bool {
        matches!(self.content, Content::Arrow(Arrow { style: Style::Message(MessageKind::Belief), .. }))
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
        } else if let Some(content) = content(entry, messages.has_all_of(&entry.guard)) {
            rows.push(Row { tick: entry.tick, content });
        }
    }
    rows.sort_by_key(|row| row.tick);
    share_rows(rows)
}

/// What the diagram shows of an event that is not about one message. If the log has `every_message` of the guard, those
/// have their own arrows, and the events that only report them are left out.
fn content(entry: &Entry, every_message: bool) -> Option<Content> {
    let Entry { guard, peer, layer, reason, .. } = entry;
    let note = |tone: Tone| Content::Notes(vec![Note { guard: guard.clone(), text: describe(entry), tone }]);
    let step = |label: String| {
        let head = Head { to: peer.clone(), tick: entry.tick.saturating_add(1), fate: Fate::Unknown };
        arrow(entry, guard, label, Style::Message(MessageKind::Layer), head)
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
        "layer.declined" => step(format!("a no to {layer}")),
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

fn arrow(entry: &Entry, from: &str, label: String, style: Style, head: Head) -> Content {
    // A holder that is not known has no lifeline for an arrow to leave.
    if from.is_empty() || head.to.is_empty() || from == head.to {
        return Content::Notes(vec![Note {
            guard: entry.guard.clone(),
            text: describe(entry),
            tone: Tone::Plain,
        }]);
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
                Content::Banner(_) | Content::Folded(_) => false,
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

/// Keeps the first of each unbroken series of beliefs, and puts one row in place of the rest.
pub(super) fn fold_beliefs(rows: Vec<Row>) -> Vec<Row> {
    let mut folded = Vec::new();
    let mut rows = rows.into_iter().peekable();
    while let Some(row) = rows.next() {
        let is_belief = row.is_belief();
        folded.push(row);
        let rest: Vec<Row> =
            std::iter::from_fn(|| rows.next_if(|next| is_belief && next.is_belief())).collect();
        if let [first, .., last] = rest.as_slice() {
            let text = format!("{}, up to tick {}", counted(rest.len() as u64, "more belief"), last.tick);
            folded.push(Row { tick: first.tick, content: Content::Folded(text) });
        } else {
            folded.extend(rest);
        }
    }
    folded
}
