//! Peer selection: a partial view of the squad, since all-to-all traffic collapses in a large one.
//!
//! A guard sends to its two neighbours on a ring of all names, which keeps the squad connected, and to the nearest guards.

use std::collections::BTreeSet;

use posse_common::briefing::Briefing;
use posse_common::ids::GuardId;
use posse_common::limits::MAX_GUARDS;
use posse_common::observation::Reach;

use crate::snapshot::stored;

/// This many of the nearest guards are chosen ahead of any sticky peer.
const ALWAYS_NEAREST: usize = 2;

#[derive(Debug)]
pub(super) struct PeerSelector {
    me: GuardId,
    max_peers: usize,
    /// Every other guard that this one has heard of, in the order of their names.
    known: Vec<GuardId>,
    /// Those who do not answer.
    suspected: Vec<GuardId>,
    /// Those who had the last broadcast. Each keeps its place while it is near, since a new peer costs a connection.
    sticky: Vec<GuardId>,
    /// The nearest guards of the last tick, who are known already.
    nearby: Vec<GuardId>,
}

impl PeerSelector {
    pub(super) fn new(briefing: &Briefing) -> Self {
        let others = briefing.roster.iter().filter(|&guard| *guard != briefing.identity.guard);
        Self::knowing(briefing, others.take(MAX_GUARDS).cloned().collect())
    }

    fn knowing(briefing: &Briefing, known: BTreeSet<GuardId>) -> Self {
        Self {
            me: briefing.identity.guard.clone(),
            known: Vec::from_iter(known),
            max_peers: briefing.kit.settings.radio.max_peers,
            suspected: Vec::new(),
            sticky: Vec::new(),
            nearby: Vec::new(),
        }
    }

    /// Most of `nearby` were near in the last tick too, and are skipped: a look-up in a large squad misses the cache.
    pub(super) fn learn_of_nearby(&mut self, nearby: &[GuardId]) {
        for guard in nearby {
            self.learn_of(guard);
        }
        nearby.clone_into(&mut self.nearby);
    }

    pub(super) fn learn_of(&mut self, guard: &GuardId) {
        if !self.nearby.contains(guard)
            && *guard != self.me
            && self.known.len() < MAX_GUARDS
            && let Err(place) = self.known.binary_search(guard)
        {
            self.known.insert(place, guard.clone());
        }
    }

    pub(super) fn known(&self) -> &[GuardId] {
        &self.known
    }

    pub(super) fn set_suspected<'a>(&mut self, guards: impl Iterator<Item = &'a GuardId>) {
        self.suspected.clear();
        self.suspected.extend(guards.cloned());
    }

    /// This tick's peers, at most `max_peers`. The order of preference is: for a broadcast, the live neighbours on the
    /// ring; the `addressees` of waiting messages; the nearest live guards and the sticky ones; and last the suspected.
    pub(super) fn choose<'a>(
        &mut self,
        reach: &Reach,
        is_broadcasting: bool,
        addressees: impl Iterator<Item = &'a GuardId>,
    ) -> Vec<GuardId> {
        let mut chosen = Vec::with_capacity(self.max_peers.min(self.known.len()));
        let mut offer = |guard: &GuardId| {
            if chosen.len() < self.max_peers && reach.includes(guard) && !chosen.contains(guard) {
                chosen.push(guard.clone());
            }
        };
        let is_live = |guard: &&GuardId| !self.suspected.contains(guard);
        if is_broadcasting {
            for neighbour in [self.ring().find(is_live), self.ring().rfind(is_live)].into_iter().flatten() {
                offer(neighbour);
            }
        }
        for addressee in addressees {
            offer(addressee);
        }
        let near = || reach.nearest.iter().filter(is_live);
        let sticky = near().filter(|guard| self.sticky.contains(guard));
        for guard in near().take(ALWAYS_NEAREST).chain(sticky).chain(near()).chain(&reach.nearest) {
            offer(guard);
        }
        if is_broadcasting {
            self.sticky.clone_from(&chosen);
        }
        chosen
    }

    /// Up to `max_peers` of the nearest live guards that are not among `chosen`.
    pub(super) fn unreached(&self, reach: &Reach, chosen: &[GuardId]) -> Vec<GuardId> {
        let rest =
            reach.nearest.iter().filter(|guard| !chosen.contains(guard) && !self.suspected.contains(guard));
        rest.take(self.max_peers).cloned().collect()
    }

    /// Whether a broadcast goes straight to every known guard.
    pub(super) fn covers_everybody(&self, reach: &Reach) -> bool {
        self.known.len() <= self.max_peers && self.known.iter().all(|guard| reach.includes(guard))
    }

    /// Whether more guards are in range than can be sent to at once.
    pub(super) fn is_oversubscribed(&self, reach: &Reach) -> bool {
        let in_range = if reach.unlimited { self.known.len() } else { reach.nearest.len() };
        in_range > self.max_peers
    }

    /// The guards both ways round the ring, up to and including the first who is not suspected.
    pub(super) fn ring_until_live(&self) -> impl Iterator<Item = &GuardId> {
        let is_suspected = |guard: &&GuardId| self.suspected.contains(guard);
        let ahead = self.ring().take_while(is_suspected).count();
        let behind = self.ring().rev().take_while(is_suspected).count();
        self.ring().take(ahead + 1).chain(self.ring().rev().take(behind + 1))
    }

    pub(super) fn save(&self) -> stored::Peers {
        stored::Peers {
            known: self.known.iter().cloned().collect(),
            suspected: self.suspected.iter().cloned().collect(),
            sticky: self.sticky.clone(),
        }
    }

    pub(super) fn restore(briefing: &Briefing, mut stored: stored::Peers) -> Self {
        stored.known.remove(&briefing.identity.guard);
        Self {
            suspected: stored.suspected.into_iter().collect(),
            sticky: stored.sticky,
            ..Self::knowing(briefing, stored.known)
        }
    }

    /// Every other guard in the order of their names, starting after this one.
    fn ring(&self) -> impl DoubleEndedIterator<Item = &GuardId> {
        let (before, after) = self.known.split_at(self.known.partition_point(|guard| *guard < self.me));
        after.iter().chain(before)
    }
}
