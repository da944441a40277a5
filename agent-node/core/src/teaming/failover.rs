//! Failover of `move` layers, by an election with ranked back-off.
//!
//! Whoever notices that a holder is silent marks its records vacant, and that is flooded. Each guard who could run a
//! vacant layer then waits one round trip for every peer who is fitter for it, so as a rule one guard claims it. If two
//! do, the greater stamp wins. A holder who is cut off from a layer marks it vacant itself.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::HolderRecord;

use super::context::TeamingContext;
use super::donor::Donor;
use super::membership::Membership;
use super::ownership::OwnershipTable;
use crate::snapshot::stored;

/// A guard waits for at most this many fitter peers, any of whom may be dead or not know the layer's kind.
const MAX_RANK: usize = 4;
/// A guard on an errand would not get to the layer soon, and ranks this much lower.
const ERRAND_PENALTY: usize = 2;
/// For this many round trips, a layer that its holder cannot reach is left for an idle guard to ask for.
const ROUND_TRIPS_TO_ASK: u64 = 5;

#[derive(Debug, Default)]
pub(super) struct Failover {
    /// When the guard learnt of each vacancy, by layer.
    vacant_since: BTreeMap<String, Tick>,
    /// Since when the guard has been cut off from each layer that it holds.
    unreachable_since: BTreeMap<String, Tick>,
}

/// What an election needs to know of this guard, besides its stack.
#[derive(Clone, Copy)]
pub(super) struct Candidacy {
    /// Where the guard was at its last check-in.
    pub(super) position: Point,
    pub(super) has_errand: bool,
}

impl Failover {
    pub(super) fn restart_elections(&mut self) {
        self.vacant_since.clear();
    }

    /// Marks vacant the layers that this guard has long been cut off from. A guard who has work never asks for more, so it
    /// would not learn that it alone can reach a route. The holder keeps the layer until another claims it, and takes it
    /// up again if a way opens first.
    pub(super) fn vacate_unreachable(
        &mut self,
        context: &TeamingContext<'_>,
        ownership: &mut OwnershipTable,
        donor: &Donor,
    ) {
        let earlier = std::mem::take(&mut self.unreachable_since);
        for layer in context.unreachable_layers() {
            let since = earlier.get(&layer).copied().unwrap_or(context.tick);
            let has_waited = context.tick.since(since) >= ROUND_TRIPS_TO_ASK * context.round_trip();
            if has_waited && context.is_failover_on() && donor.has_cooled(context.tick, &layer) {
                ownership.vacate(&layer);
            }
            self.unreachable_since.insert(layer, since);
        }
    }

    /// Marks vacant the layers whose holders are silent, and starts the timer of each new vacancy.
    pub(super) fn vacate_orphans(
        &mut self,
        context: &TeamingContext<'_>,
        ownership: &mut OwnershipTable,
        membership: &Membership,
    ) {
        let orphans = ownership.iter().filter(|record| is_orphan(context, record, membership));
        for layer in orphans.map(|record| record.layer.name.clone()).collect::<Vec<_>>() {
            ownership.vacate(&layer);
        }
        let earlier = std::mem::take(&mut self.vacant_since);
        for record in ownership.iter().filter(|record| record.vacant) {
            let layer = &record.layer.name;
            self.vacant_since.insert(layer.clone(), earlier.get(layer).copied().unwrap_or(context.tick));
        }
    }

    /// A vacant record that this guard should now claim. It is one at a time, so that several go to several guards.
    pub(super) fn won_election(
        &self,
        context: &TeamingContext<'_>,
        ownership: &OwnershipTable,
        membership: &Membership,
        candidacy: Candidacy,
    ) -> Option<HolderRecord> {
        // What arrives first after an absence is old, and another guard may have the layer by now.
        if context.tick.since(membership.detector().returned()) <= context.round_trip() {
            return None;
        }
        // A record that was stamped in this tick could not be outranked by another.
        for record in ownership.iter().filter(|record| record.vacant && record.stamp.tick < context.tick) {
            let layer = &record.layer.name;
            if self.unreachable_since.contains_key(layer) {
                continue;
            }
            let waited = context.tick.since(self.vacant_since[layer]);
            let has_waited = |rank: usize| waited > rank as u64 * context.round_trip();
            if context.holds(layer)
                || rank(context, record, ownership, membership, candidacy).is_some_and(has_waited)
            {
                return Some(record.clone());
            }
        }
        None
    }

    pub(super) fn save(&self) -> stored::Failover {
        stored::Failover {
            vacant_since: self.vacant_since.clone(),
            unreachable_since: self.unreachable_since.clone(),
        }
    }

    pub(super) fn restore(stored: stored::Failover) -> Self {
        Self { vacant_since: stored.vacant_since, unreachable_since: stored.unreachable_since }
    }
}

/// The number of peers ahead of this guard in the election for a layer, or `None` if it is no candidate.
/// The fitter of two guards has fewer duties, or failing that is nearer to the layer's places.
fn rank(
    context: &TeamingContext<'_>,
    record: &HolderRecord,
    ownership: &OwnershipTable,
    membership: &Membership,
    candidacy: Candidacy,
) -> Option<usize> {
    if !context.is_failover_on() || !context.radio.is_on_air() || context.stack.check(&record.layer).is_err()
    {
        return None;
    }
    let profile = context.stack.profile(&record.layer).ok()?;
    let cost = |guard, duties: &[String], position: Point| {
        // The ownership table is fresher than a check-in, but knows only of `move` layers.
        let fixed_duties = duties.iter().filter(|duty| !ownership.knows(duty)).count() as u32;
        (ownership.load_of(guard) + fixed_duties, profile.distance(position), guard)
    };
    let own_duties: Vec<String> = context.duties().collect();
    let own_cost = cost(context.me, &own_duties, candidacy.position);
    let fitter = membership.live_peers(context.tick).filter(|&(guard, other)| {
        *guard != record.holder
            && profile
                .obstacle(
                    &context.ground_of(&other.abilities, other.pose.position),
                    &other.abilities,
                    Some(other.pose.position),
                )
                .is_none()
            && cost(guard, &other.duties, other.pose.position) < own_cost
    });
    let penalty = if candidacy.has_errand { ERRAND_PENALTY } else { 0 };
    Some((fitter.count() + penalty).min(MAX_RANK))
}

/// A holder who has lately taken a layer is alive, even if this guard's link to it is not.
fn is_orphan(context: &TeamingContext<'_>, record: &HolderRecord, membership: &Membership) -> bool {
    let is_recent = context.tick.since(record.stamp.tick) < context.settings.teaming.silent_after;
    context.is_failover_on()
        && !record.vacant
        && membership.detector().is_silent(&record.holder)
        && !is_recent
}
