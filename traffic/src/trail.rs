//! Follows one message or hand-over across processes.

use std::collections::BTreeSet;
use std::fmt;

use posse_common::ids::GuardId;
use serde::Serialize;

use crate::analysis::{Analysis, Error};
use crate::entry::Entry;
use crate::table::{Table, printable};
use crate::words::describe;

/// The ticks after a hand-over's last step within which the donor's release of the layer belongs to it.
const RELEASE_TICKS: u64 = 20;

/// The events of a message and of its relays and retransmissions, or those of a hand-over.
#[derive(Debug, Serialize)]
pub struct Trail {
    pub(crate) id: String,
    /// In the order in which they happened.
    pub(crate) events: Vec<Entry>,
}

/// What all copies of one piece of evidence share: the guard that sensed it, the target, and when gathering began.
fn evidence_of(entry: &Entry) -> Option<(&str, &str, u64)> {
    let origin = if entry.origin.is_empty() { entry.sender() } else { &entry.origin };
    Some((origin, &entry.target, entry.since?))
}

impl Trail {
    pub(crate) fn follow(analysis: &mut Analysis, id: &str) -> Result<Self, Error> {
        let own = analysis.select(&mut |entry| entry.id == id || entry.request == id)?;
        if own.is_empty() || id.is_empty() {
            return Err(Error::UnknownId(id.to_owned()));
        }
        let mut ids = BTreeSet::from([id.to_owned()]);
        ids.extend(own.iter().map(|entry| entry.request.clone()).find(|request| !request.is_empty()));
        if let Some(evidence) = own.iter().find_map(evidence_of) {
            let copies = analysis.select(&mut |entry| evidence_of(entry) == Some(evidence))?;
            ids.extend(copies.into_iter().map(|entry| entry.id));
        }
        let mut events =
            analysis.select(&mut |entry| ids.contains(&entry.id) || ids.contains(&entry.request))?;
        events.extend(release(analysis, &events)?);
        sort(&mut events);
        Ok(Self { id: id.to_owned(), events })
    }
}

/// The donor's `layer.released`, which has no id because a holder record causes it.
fn release(analysis: &mut Analysis, events: &[Entry]) -> Result<Option<Entry>, Error> {
    let Some(offer) = events.iter().find(|entry| entry.event == "layer.offered") else { return Ok(None) };
    let last = events.iter().map(|entry| entry.tick).max().unwrap_or(0);
    let releases = analysis.select(&mut |entry| {
        entry.event == "layer.released"
            && (&entry.guard, &entry.peer, &entry.layer) == (&offer.guard, &offer.peer, &offer.layer)
            && (offer.tick..=last.saturating_add(RELEASE_TICKS)).contains(&entry.tick)
    })?;
    Ok(releases.into_iter().next())
}

/// Puts events in the order in which they happened, however the processes' lines were interleaved. Within a tick the
/// world acts, then the guards do, and then processes end and start. Each process's events keep their order.
pub(crate) fn sort(events: &mut [Entry]) {
    fn place(entry: &Entry) -> (u64, bool, bool, &str) {
        let ends_tick = entry.is_life_change()
            || entry.event == "fault.began" && matches!(&*entry.kind, "kill" | "restart");
        (entry.tick, ends_tick, entry.process() != GuardId::WORLD, entry.process())
    }
    events.sort_by(|a, b| place(a).cmp(&place(b)));
}

impl fmt::Display for Trail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["tick", "id", "guard", "what happened"], &[1, 2, 3]);
        for entry in &self.events {
            table.push(vec![entry.tick.to_string(), entry.id.clone(), entry.guard.clone(), describe(entry)]);
        }
        writeln!(f, "The events of {}", printable(&self.id))?;
        write!(f, "{table}")
    }
}
