//! Elects the nearest capable guard to investigate each peer who falls silent. No messages are needed: every guard ranks
//! the same candidates by the positions in their last check-ins.

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};

use super::context::TeamingContext;
use super::membership::Membership;
use crate::constants::{ERRAND_ARRIVAL, ERRAND_TIMEOUT};
use crate::snapshot::stored;

/// The silent peers that this guard was elected to look for, oldest first.
#[derive(Debug, Default)]
pub(super) struct Errands(Vec<Errand>);

#[derive(Clone, Debug)]
struct Errand {
    peer: GuardId,
    place: Point,
    since: Tick,
}

impl Errands {
    /// Takes on the errands for `silent` peers that this guard wins, and ends those that are done.
    /// `checked_in_at` is where this guard was at its own last check-in.
    pub(super) fn update(
        &mut self,
        context: &TeamingContext<'_>,
        silent: &[(GuardId, Point)],
        membership: &Membership,
        checked_in_at: Point,
    ) {
        for (peer, place) in silent {
            if is_elected(context, *place, membership, checked_in_at) {
                self.0.push(Errand { peer: peer.clone(), place: *place, since: context.tick });
            }
        }
        let scale = context.grid.scale();
        let timeout = context.settings.teaming.errand_timeout.unwrap_or(scale.ticks(ERRAND_TIMEOUT));
        self.0.retain(|errand| {
            context.pose.position.distance(errand.place) > scale.cells(ERRAND_ARRIVAL)
                && context.tick.since(errand.since) < timeout
        });
    }

    pub(super) fn cancel(&mut self, is_accounted_for: impl Fn(&GuardId) -> bool) {
        self.0.retain(|errand| !is_accounted_for(&errand.peer));
    }

    /// Where the guard should go first.
    pub(super) fn next_place(&self) -> Option<Point> {
        self.0.first().map(|errand| errand.place)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn save(&self) -> Vec<stored::Errand> {
        self.0.iter().map(|errand| (errand.peer.clone(), errand.place, errand.since)).collect()
    }

    pub(super) fn restore(stored: Vec<stored::Errand>) -> Self {
        Self(stored.into_iter().map(|(peer, place, since)| Errand { peer, place, since }).collect())
    }
}

fn is_elected(
    context: &TeamingContext<'_>,
    place: Point,
    membership: &Membership,
    checked_in_at: Point,
) -> bool {
    let can_go =
        |abilities, from: Point| context.ground_of(abilities, from).connects(from.cell(), place.cell());
    if !context.stack.answers_silence() || !can_go(context.abilities, context.pose.position) {
        return false;
    }
    let own_rank = (checked_in_at.distance(place), context.me);
    let mut rivals = membership
        .live_peers(context.tick)
        .filter(|(_, other)| other.answers_silence && can_go(&other.abilities, other.pose.position));
    rivals.all(|(rival, other)| own_rank < (other.pose.position.distance(place), rival))
}
