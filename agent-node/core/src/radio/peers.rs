//! Whom a guard talks to. The number is bounded, since all-to-all traffic collapses in a large squad.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use posse_common::briefing::Briefing;
use posse_common::ids::GuardId;
use posse_common::limits::MAX_GUARDS;
use posse_common::observation::Reach;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Peers {
    me: GuardId,
    max_peers: usize,
    /// Everybody else that he has heard of.
    pub(super) known: BTreeSet<GuardId>,
    /// Those who do not answer.
    pub(super) doubted: BTreeSet<GuardId>,
}

impl Peers {
    pub(super) fn new(briefing: &Briefing) -> Self {
        let (me, max_peers) = (briefing.identity.guard.clone(), briefing.kit.settings.radio.max_peers);
        let mut peers = Self { me, max_peers, known: BTreeSet::new(), doubted: BTreeSet::new() };
        briefing.roster.iter().for_each(|guard| peers.meet(guard));
        peers
    }

    pub(super) fn meet(&mut self, guard: &GuardId) {
        if *guard != self.me && self.known.len() < MAX_GUARDS && !self.known.contains(guard) {
            self.known.insert(guard.clone());
        }
    }

    /// When he has something for everybody, his live neighbours in name order come first, since they keep the
    /// squad connected. Then come those whom he owes a message, then the nearest, and last any who do not answer.
    pub(super) fn choose<'a>(
        &'a self,
        reach: &'a Reach,
        broadcasting: bool,
        owed: impl Iterator<Item = &'a GuardId>,
    ) -> Vec<GuardId> {
        let mut chosen = Vec::new();
        let answers = |guard: &&GuardId| !self.doubted.contains(guard);
        let neighbours =
            self.ring().find(answers).into_iter().chain(self.ring().rfind(answers)).filter(|_| broadcasting);
        for guard in neighbours.chain(owed).chain(reach.nearest.iter().filter(answers)).chain(&reach.nearest)
        {
            if chosen.len() < self.max_peers && reach.includes(guard) && !chosen.contains(guard) {
                chosen.push(guard.clone());
            }
        }
        chosen
    }

    pub(super) fn are_everybody(&self, reach: &Reach) -> bool {
        self.known.len() <= self.max_peers && self.known.iter().all(|guard| reach.includes(guard))
    }

    /// Whether more guards are in reach than he can talk to at once.
    pub(super) fn are_a_crowd(&self, reach: &Reach) -> bool {
        let in_reach = if reach.unlimited { self.known.len() } else { reach.nearest.len() };
        in_reach > self.max_peers
    }

    /// Both ways round the ring, as far as the first guard who answers.
    pub(super) fn ring_up_to_the_living(&self) -> impl Iterator<Item = &GuardId> {
        let is_doubted = |guard: &&GuardId| self.doubted.contains(guard);
        let (ahead, behind) =
            (self.ring().take_while(is_doubted).count(), self.ring().rev().take_while(is_doubted).count());
        self.ring().take(ahead + 1).chain(self.ring().rev().take(behind + 1))
    }

    /// Everybody else in name order, starting after him.
    fn ring(&self) -> impl DoubleEndedIterator<Item = &GuardId> {
        self.known.range((Excluded(&self.me), Unbounded)).chain(self.known.range(..&self.me))
    }
}
