//! Whom a guard talks to. The number is bounded, since all-to-all traffic collapses in a large squad.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::GuardId;
use posse_common::limits::MAX_GUARDS;
use posse_common::message::Message;
use posse_common::observation::Reach;
use serde::{Deserialize, Serialize};

/// This many of the nearest get a place before any whom he is used to.
const ALWAYS_NEAREST: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Peers {
    me: GuardId,
    max_peers: usize,
    /// Everybody else that he has heard of.
    pub(super) known: BTreeSet<GuardId>,
    /// Those who do not answer.
    pub(super) doubted: BTreeSet<GuardId>,
    /// Those who had his last broadcast.
    habitual: Vec<GuardId>,
    #[serde(skip)]
    nearby: Vec<GuardId>,
}

impl Peers {
    pub(super) fn new(briefing: &Briefing) -> Self {
        let (me, max_peers) = (briefing.identity.guard.clone(), briefing.kit.settings.radio.max_peers);
        let known = briefing.roster.iter().filter(|&guard| *guard != me).take(MAX_GUARDS).cloned().collect();
        Self { me, max_peers, known, doubted: BTreeSet::new(), habitual: Vec::new(), nearby: Vec::new() }
    }

    /// Most were near in the last tick too, and looking one up in a large squad misses the cache.
    pub(super) fn meet_nearby(&mut self, nearby: &[GuardId]) {
        let mut before = std::mem::take(&mut self.nearby);
        nearby.iter().filter(|guard| !before.contains(guard)).for_each(|guard| self.meet(guard));
        nearby.clone_into(&mut before);
        self.nearby = before;
    }

    pub(super) fn meet(&mut self, guard: &GuardId) {
        let is_new = !self.nearby.contains(guard) && !self.known.contains(guard);
        if is_new && *guard != self.me && self.known.len() < MAX_GUARDS {
            self.known.insert(guard.clone());
        }
    }

    /// When he has something for everybody, his live neighbours in name order come first, since they keep the
    /// squad connected. Then come those whom he owes a message, then the nearest, and last any who do not answer.
    /// A peer who is still fairly near keeps his place, since each new one costs a connection.
    pub(super) fn choose(
        &mut self,
        reach: &Reach,
        broadcasting: bool,
        owed: &[(GuardId, Arc<Message>)],
    ) -> Vec<GuardId> {
        let mut chosen = Vec::new();
        let answers = |guard: &&GuardId| !self.doubted.contains(guard);
        let neighbours =
            self.ring().find(answers).into_iter().chain(self.ring().rfind(answers)).filter(|_| broadcasting);
        let near = || reach.nearest.iter().filter(answers);
        let kept = near().filter(|guard| self.habitual.contains(guard));
        let by_distance = near().take(ALWAYS_NEAREST).chain(kept).chain(near()).chain(&reach.nearest);
        for guard in neighbours.chain(owed.iter().map(|(to, _)| to)).chain(by_distance) {
            if chosen.len() < self.max_peers && reach.includes(guard) && !chosen.contains(guard) {
                chosen.push(guard.clone());
            }
        }
        if broadcasting {
            self.habitual.clone_from(&chosen);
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
