//! Duties outlive their holder. Whoever notices his silence marks his records vacant, and gossip spreads that.
//! Each guard who could run one then waits the longer the more peers are fitter for it than he is, so that as
//! a rule one claims it. If two do, the greater stamp wins. A holder who is cut off from a layer marks it vacant himself.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::HolderRecord;
use serde::{Deserialize, Serialize};

use super::Turn;
use super::giving::Giver;
use super::records::Records;
use super::roll::Roll;

/// He waits for no more than this many fitter peers, any of whom may be dead or not know the kind.
const LONGEST_QUEUE: usize = 4;
/// For this many round trips, a layer that he cannot reach is left for an idle guard to ask for.
const ROUND_TRIPS_TO_ASK: u64 = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Succession {
    /// When he learnt of each vacancy, by layer.
    noticed: BTreeMap<String, Tick>,
    /// Since when he has been cut off from each layer that he holds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    unreachable: BTreeMap<String, Tick>,
}

impl Succession {
    pub(super) fn forget_queues(&mut self) {
        self.noticed.clear();
    }

    /// A guard who has work never asks for more, so he would not learn that he alone can reach a route. The holder
    /// keeps the layer until somebody claims it, and takes it up again if a way opens first.
    pub(super) fn vacate_unreachable(&mut self, turn: &Turn<'_>, records: &mut Records, giver: &Giver) {
        let earlier = std::mem::take(&mut self.unreachable);
        for layer in turn.unreachable_layers() {
            let since = earlier.get(&layer).copied().unwrap_or(turn.tick);
            let has_waited = turn.tick.since(since) >= ROUND_TRIPS_TO_ASK * turn.round_trip();
            if has_waited && turn.takes_over() && giver.has_cooled(turn.tick, &layer) {
                records.vacate(&layer);
            }
            self.unreachable.insert(layer, since);
        }
    }

    /// A vacant record that he should now make his own: one in a tick, so that several go to several guards.
    pub(super) fn step(
        &mut self,
        turn: &Turn<'_>,
        records: &mut Records,
        roll: &Roll,
    ) -> Option<HolderRecord> {
        let orphans: Vec<String> = records
            .iter()
            .filter(|record| is_orphan(turn, record, roll))
            .map(|record| record.layer.name.clone())
            .collect();
        orphans.iter().for_each(|layer| records.vacate(layer));
        let since = |layer: &String| (layer.clone(), self.noticed.get(layer).copied().unwrap_or(turn.tick));
        self.noticed =
            records.iter().filter(|record| record.vacant).map(|record| since(&record.layer.name)).collect();
        // A record stamped now could not be outranked by another.
        let mut vacant = records.iter().filter(|record| record.vacant && record.stamp.tick < turn.tick);
        // What reaches him first after an absence is old, and an heir may have the layer by now.
        let is_up_to_date = turn.tick.since(roll.returned) > turn.round_trip();
        vacant
            .find(|record| {
                is_up_to_date
                    && !self.unreachable.contains_key(&record.layer.name)
                    && (turn.holds(&record.layer.name) || self.is_his_turn(turn, record, records, roll))
            })
            .cloned()
    }

    fn is_his_turn(&self, turn: &Turn<'_>, record: &HolderRecord, records: &Records, roll: &Roll) -> bool {
        let may = turn.takes_over() && turn.radio.is_on_air() && turn.stack.check(&record.layer).is_ok();
        let Some(profile) = may.then(|| turn.stack.profile(&record.layer).ok()).flatten() else {
            return false;
        };
        let loads = records.loads();
        // The records are fresher than a check-in, but know only of `move` layers.
        let unfitness = |guard, duties: &[String], position: Point| {
            let fixed = duties.iter().filter(|duty| !records.knows(duty)).count() as u32;
            (loads.get(guard).unwrap_or(&0) + fixed, profile.distance(position), guard)
        };
        let duties: Vec<String> = turn.duties().collect();
        let mine = unfitness(turn.me, &duties, roll.announced);
        let fitter = roll.present(turn.tick).filter(|&(guard, other)| {
            *guard != record.holder
                && profile.obstacle(turn.grid, &other.abilities, Some(other.pose.position)).is_none()
                && unfitness(guard, &other.duties, other.pose.position) < mine
        });
        // One on an errand would not get to it soon.
        let queue = fitter.count() + usize::from(roll.errand().is_some()) * 2;
        turn.tick.since(self.noticed[&record.layer.name])
            > queue.min(LONGEST_QUEUE) as u64 * turn.round_trip()
    }
}

/// A holder who has lately taken a layer is alive, even if the link between the two is not.
fn is_orphan(turn: &Turn<'_>, record: &HolderRecord, roll: &Roll) -> bool {
    let has_just_spoken = turn.tick.since(record.stamp.tick) < turn.settings.teaming.silent_after;
    turn.takes_over() && !record.vacant && roll.is_silent(&record.holder) && !has_just_spoken
}
