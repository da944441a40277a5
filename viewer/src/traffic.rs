//! The sequence diagram of the latest frames.

use std::collections::BTreeMap;

use posse_common::traffic::MessageKind;
use posse_recording::ReadError;
use posse_traffic::{Diagram, Entry, Filter, Theme};
use serde::Deserialize;

use crate::source::Source;

/// The most ticks and rows that the page shows at once.
const TICKS: u64 = 300;
const ROWS: usize = 200;
/// A large squad's older frames are left out once this many events have been gathered, which keeps a request quick.
const MAX_EVENTS: usize = 20_000;

#[derive(Deserialize)]
pub(crate) struct TrafficQuery {
    /// The last tick to show.
    tick: u64,
    /// A guard's name, or empty for the whole squad.
    #[serde(default)]
    guard: String,
    /// Kinds of message, separated by commas.
    kinds: String,
}

/// The diagram as SVG.
pub(crate) fn draw(source: &Source, query: TrafficQuery) -> Result<String, ReadError> {
    let mut filter = Filter::of_kinds(query.kinds.split(',').filter_map(MessageKind::named).collect());
    filter.guard = Some(query.guard).filter(|guard| !guard.is_empty());

    let Some(mut frame) = source.frame(query.tick)? else { return Ok(String::new()) };
    let last = frame.tick;
    let mut events: Vec<Entry> = Vec::new();
    let mut first;
    // Frames are visited from the newest, and so the events are gathered in reverse.
    loop {
        first = frame.tick;
        events.extend(
            frame.events.iter().rev().filter_map(Entry::from_event).filter(|entry| filter.may_need(entry)),
        );
        let Some(earlier) = source.frame(first.saturating_sub(1))?.filter(|earlier| earlier.tick < first)
        else {
            break;
        };
        frame = earlier;
        if last - frame.tick >= TICKS || events.len() > MAX_EVENTS {
            break;
        }
    }
    events.reverse();

    let squad: BTreeMap<String, bool> =
        frame.guards.iter().map(|guard| (guard.name.clone(), !guard.up)).collect();
    let mut diagram = Diagram::new(events, squad, &(first..=last), &filter);
    diagram.keep_last_rows(ROWS);
    Ok(diagram.to_svg(&Theme::DARK))
}
