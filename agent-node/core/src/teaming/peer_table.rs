//! What each peer last said of itself: its check-in, its position and its claim.

use posse_common::geometry::Point;
use posse_common::guard_map::GuardMap;
use posse_common::ids::{GuardId, Tick};
use posse_common::team::{CheckIn, Claim};

use crate::snapshot::stored;

#[derive(Debug, Default)]
pub(super) struct PeerTable {
    entries: GuardMap<Entry>,
    /// Whether any peer has ever had a duty. Until one has, idle guards would look through every check-in in every tick.
    has_heard_of_duties: bool,
}

#[derive(Debug, Default)]
struct Entry {
    /// It is boxed, since every tick passes over the statuses.
    check_in: Option<Box<CheckIn>>,
    /// When the peer made its latest announcement of a claim.
    last_announcement: Option<Tick>,
    status: Option<Status>,
}

/// Where a peer was and what it claimed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status {
    /// When the peer said so.
    pub(super) tick: Tick,
    pub(super) position: Point,
    pub(super) claim: Option<Claim>,
}

impl PeerTable {
    /// Records a check-in, unless the peer has given a later status. Returns whether it did.
    pub(super) fn record_check_in(&mut self, guard: &GuardId, check_in: &CheckIn, status: Status) -> bool {
        let entry = self.entries.entry(guard, Entry::default);
        let is_latest = entry.update_status(status);
        if is_latest {
            self.has_heard_of_duties |= !check_in.duties.is_empty();
            check_in.clone_into(entry.check_in.get_or_insert_default());
        }
        is_latest
    }

    /// Records an announcement. Returns whether it is newer than the peer's earlier ones, and so should be relayed.
    /// A check-in may have said as much already, but check-ins are not relayed.
    pub(super) fn record_announcement(&mut self, guard: &GuardId, status: Status) -> bool {
        let entry = self.entries.entry(guard, Entry::default);
        let is_new = entry.last_announcement < Some(status.tick);
        if is_new {
            entry.last_announcement = Some(status.tick);
            entry.update_status(status);
        }
        is_new
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn remove(&mut self, guard: &GuardId) {
        self.entries.remove(guard);
    }

    pub(super) fn check_in(&self, guard: &GuardId) -> Option<&CheckIn> {
        self.entries.get(guard)?.check_in.as_deref()
    }

    pub(super) fn duties(&self, guard: &GuardId) -> &[String] {
        let check_in = if self.has_heard_of_duties { self.check_in(guard) } else { None };
        check_in.map_or(&[], |check_in| &check_in.duties)
    }

    pub(super) fn status(&self, guard: &GuardId) -> Option<Status> {
        self.entries.get(guard)?.status
    }

    pub(super) fn statuses(&self) -> impl Iterator<Item = (&GuardId, Status)> {
        self.entries.iter().filter_map(|(guard, entry)| Some((guard, entry.status?)))
    }

    pub(super) fn save(&self) -> Vec<stored::PeerStatus> {
        let save = |(guard, entry): (&GuardId, &Entry)| stored::PeerStatus {
            guard: guard.clone(),
            check_in: entry.check_in.as_deref().cloned(),
            last_announcement: entry.last_announcement,
            status: entry.status.map(|Status { tick, position, claim }| (tick, position, claim)),
        };
        self.entries.iter().map(save).collect()
    }

    pub(super) fn restore(stored: Vec<stored::PeerStatus>) -> Self {
        let restore =
            |stored::PeerStatus { guard, check_in, last_announcement, status }: stored::PeerStatus| {
                let status = status.map(|(tick, position, claim)| Status { tick, position, claim });
                (guard, Entry { check_in: check_in.map(Box::new), last_announcement, status })
            };
        Self { entries: stored.into_iter().map(restore).collect(), has_heard_of_duties: true }
    }
}

impl Entry {
    fn update_status(&mut self, status: Status) -> bool {
        let is_latest = self.status.is_none_or(|known| known.tick <= status.tick);
        if is_latest {
            self.status = Some(status);
        }
        is_latest
    }
}
