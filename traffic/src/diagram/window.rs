//! Chooses a diagram's ticks, and gathers their events from a whole log.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use posse_common::ids::GuardId;
use posse_common::limits::MESSAGE_LIFETIME_TICKS;
use posse_common::traffic::MessageKind;

use super::{Diagram, Filter, MAX_ROWS, rows};
use crate::analysis::{Analysis, Error};
use crate::entry::Entry;

/// The most ticks and rows that are drawn of a log with no takeover.
const LAST_TICKS: u64 = 100;
const LAST_ROWS: usize = 60;
/// The ticks that are shown before a death, and after a takeover or a return.
const TICKS_BEFORE: u64 = 5;
const TICKS_AFTER: u64 = 15;
/// A guard that returns later than this after the takeover is left to a diagram of its own.
const MAX_TICKS_TO_RETURN: u64 = 600;

/// The diagram of `ticks`, with every message that the filter allows.
pub(crate) fn of_ticks(
    analysis: &mut Analysis,
    ticks: RangeInclusive<u64>,
    filter: &Filter,
) -> Result<Diagram, Error> {
    let diagram = gather(analysis, &ticks, filter)?;
    match diagram.rows.get(MAX_ROWS) {
        Some(beyond) if beyond.tick > *ticks.start() => {
            Err(Error::TooManyRows(*ticks.start()..=beyond.tick - 1))
        }
        Some(_) => Err(Error::TooManyEvents),
        None => Ok(diagram),
    }
}

/// The diagram of the latest takeover from a guard that had died, with the hunt left out so that the takeover stands
/// out. Without one, it is the diagram of the last of `covered`.
pub(crate) fn of_latest_takeover(
    analysis: &mut Analysis,
    covered: RangeInclusive<u64>,
    filter: &Filter,
) -> Result<Diagram, Error> {
    let (first, last) = covered.into_inner();
    let takeover = latest_takeover(analysis, filter)?;
    let (start, end) = takeover.unwrap_or((last.saturating_sub(LAST_TICKS), last));
    let mut diagram = gather(analysis, &(start.max(first)..=end.min(last)), filter)?;
    if takeover.is_some() && filter.shows(MessageKind::Layer) {
        rows::leave_out_hunt(&mut diagram.rows, &diagram.ticks);
    }
    match takeover {
        Some(_) => diagram.rows.truncate(MAX_ROWS),
        None => diagram.keep_last_rows(LAST_ROWS),
    }
    Ok(diagram)
}

/// The first and last tick to show of it.
fn latest_takeover(analysis: &mut Analysis, filter: &Filter) -> Result<Option<(u64, u64)>, Error> {
    let events = analysis.select(&mut |entry| entry.is_life_change() || entry.event == "layer.reclaimed")?;
    let mut lives = BTreeMap::<(&str, u64), Vec<&Entry>>::new();
    for entry in events.iter().filter(|entry| entry.is_life_change()) {
        lives.entry((&entry.guard, entry.tick)).or_default().push(entry);
    }
    let span = |takeover: &Entry| {
        let dead = takeover.peer.as_str();
        let death = *lives.range((dead, 0)..=(dead, takeover.tick)).next_back()?.1.last()?;
        let soon = (dead, takeover.tick)..=(dead, takeover.tick.saturating_add(MAX_TICKS_TO_RETURN));
        let comeback =
            lives.range(soon).flat_map(|(_, changes)| changes).find(|entry| entry.event == "guard.joined");
        let end = comeback.map_or(takeover.tick, |entry| entry.tick);
        (death.event == "guard.down")
            .then(|| (death.tick.saturating_sub(TICKS_BEFORE), end.saturating_add(TICKS_AFTER)))
    };
    let is_wanted = |entry: &&Entry| {
        let is_party = |guard: &String| entry.guard == *guard || entry.peer == *guard;
        entry.event == "layer.reclaimed" && filter.guard.as_ref().is_none_or(is_party)
    };
    Ok(events.iter().filter(is_wanted).filter_map(span).max())
}

fn gather(analysis: &mut Analysis, ticks: &RangeInclusive<u64>, filter: &Filter) -> Result<Diagram, Error> {
    let mut squad = BTreeMap::new();
    let events = analysis.select(&mut |entry| {
        // The world logs both changes, so they come in order.
        if entry.tick < *ticks.start() && entry.is_life_change() {
            squad.insert(entry.guard.clone(), entry.event == "guard.down");
        } else if entry.process() != GuardId::WORLD && ticks.contains(&entry.tick) {
            squad.entry(entry.guard.clone()).or_default();
        }
        let sent_at = entry.tick.saturating_sub(entry.age.unwrap_or(0).min(MESSAGE_LIFETIME_TICKS));
        (ticks.contains(&entry.tick) || ticks.contains(&sent_at)) && filter.may_need(entry)
    })?;
    Ok(Diagram::new(events, squad, ticks, filter))
}
