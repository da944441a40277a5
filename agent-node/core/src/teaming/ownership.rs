//! The ownership table: which guard holds each `move` layer.
//!
//! It is a last-writer-wins map, so merging records in any order gives the same table. Changed records are flooded, and
//! a digest in each check-in triggers anti-entropy, which repairs any that were lost.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::guard_map::GuardMap;
use posse_common::ids::{GuardId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp, Transfer};
use posse_common::limits::MAX_RECORDS;
use sha2::{Digest, Sha256};

use crate::snapshot::stored;

#[derive(Debug, Default)]
pub(super) struct OwnershipTable {
    by_layer: BTreeMap<String, HolderRecord>,
    /// How many layers that are not vacant each holder has. None has 0.
    loads: GuardMap<u32>,
    /// The exclusive or of every record's hash.
    digest: u64,
    /// The layers whose records have changed and have not been passed on.
    changed: BTreeSet<String>,
}

impl OwnershipTable {
    pub(super) fn of_starting_stack(me: &GuardId, stack: &[LayerSpec]) -> Self {
        let mut table = Self::default();
        for layer in stack {
            table.merge(&initial_record(layer.clone(), me), Tick(0));
        }
        table
    }

    /// Returns whether `record` won. A stamp from the future is ignored, since nothing could ever outrank it.
    /// A layer keeps its first definition, so no later record can turn it into one that nobody can run.
    pub(super) fn merge(&mut self, record: &HolderRecord, now: Tick) -> bool {
        let wins = match self.by_layer.get(&record.layer.name) {
            Some(known) => {
                (&record.stamp, &record.holder, record.vacant) > (&known.stamp, &known.holder, known.vacant)
            }
            None => self.by_layer.len() < MAX_RECORDS,
        };
        if !wins || record.stamp.tick > now || record.layer.transfer != Transfer::Move {
            return false;
        }
        let layer = self.definition(&record.layer.name).unwrap_or(&record.layer).clone();
        let replaced = self.by_layer.insert(layer.name.clone(), HolderRecord { layer, ..record.clone() });
        self.digest ^= hash(record) ^ replaced.as_ref().map_or(0, hash);
        if !record.vacant {
            *self.loads.entry(&record.holder, || 0) += 1;
        }
        if let Some(HolderRecord { holder, vacant: false, .. }) = &replaced {
            match self.loads.get_mut(holder) {
                Some(load @ 2..) => *load -= 1,
                _ => self.loads.remove(holder),
            }
        }
        self.changed.insert(record.layer.name.clone());
        true
    }

    /// Marks a layer vacant. The stamp stays, so this cannot undo a later transfer that the guard has not heard of.
    pub(super) fn vacate(&mut self, layer: &str) {
        if let Some(known) = self.by_layer.get(layer).cloned() {
            self.merge(&HolderRecord { vacant: true, ..known.clone() }, known.stamp.tick);
        }
    }

    /// The records that have changed since the last call.
    pub(super) fn take_changed(&mut self) -> Vec<HolderRecord> {
        std::mem::take(&mut self.changed).iter().map(|layer| self.by_layer[layer].clone()).collect()
    }

    pub(super) fn knows(&self, layer: &str) -> bool {
        self.by_layer.contains_key(layer)
    }

    pub(super) fn definition(&self, layer: &str) -> Option<&LayerSpec> {
        self.by_layer.get(layer).map(|record| &record.layer)
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &HolderRecord> {
        self.by_layer.values()
    }

    pub(super) fn digest(&self) -> u64 {
        self.digest
    }

    /// How many layers `holder` has.
    pub(super) fn load_of(&self, holder: &GuardId) -> u32 {
        self.loads.get(holder).copied().unwrap_or(0)
    }

    /// The guards that hold a layer, in the order of their names.
    pub(super) fn holders(&self) -> impl Iterator<Item = &GuardId> {
        self.loads.guards()
    }

    pub(super) fn save(&self) -> stored::Ownership {
        stored::Ownership { records: self.iter().cloned().collect(), changed: self.changed.clone() }
    }

    pub(super) fn restore(stored: stored::Ownership) -> Self {
        let mut table = Self::default();
        for record in &stored.records {
            table.merge(record, record.stamp.tick);
        }
        table.changed.retain(|layer| stored.changed.contains(layer));
        table
    }
}

/// A record with tick 0, so that whatever has happened since wins over a guard who restarts blank.
pub(super) fn initial_record(layer: LayerSpec, holder: &GuardId) -> HolderRecord {
    let stamp = Stamp { tick: Tick(0), author: holder.clone() };
    HolderRecord { layer, holder: holder.clone(), stamp, vacant: false }
}

/// Part of the protocol: `docs/protocol.md` gives it for guards in other languages.
fn hash(record: &HolderRecord) -> u64 {
    let HolderRecord { layer, holder, stamp, vacant } = record;
    let hash =
        Sha256::digest(format!("{}\n{holder}\n{}\n{}\n{vacant}", layer.name, stamp.tick, stamp.author));
    u64::from_be_bytes(std::array::from_fn(|index| hash[index]))
}

#[cfg(test)]
mod tests {
    use posse_common::spec::Spec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn record((layer, holder, tick, author): (u8, u8, u64, u8)) -> HolderRecord {
        let guard = |number: u8| format!("guard-{number}").parse().unwrap();
        let mut spec = LayerSpec::new(Spec::new("wander"));
        spec.name = format!("layer-{layer}");
        spec.transfer = Transfer::Move;
        HolderRecord {
            layer: spec,
            holder: guard(holder / 2),
            vacant: holder % 2 == 1,
            stamp: Stamp { tick: Tick(tick), author: guard(author) },
        }
    }

    fn merged(entries: &[(u8, u8, u64, u8)]) -> (Vec<HolderRecord>, u64) {
        let mut records = OwnershipTable::default();
        for &entry in entries {
            records.merge(&record(entry), Tick(10));
        }
        (records.iter().cloned().collect(), records.digest())
    }

    #[test]
    fn a_stamp_from_the_future_is_ignored() {
        assert_eq!(merged(&[(0, 1, 10, 1), (0, 2, 11, 2)]), merged(&[(0, 1, 10, 1)]));
    }

    /// `examples/python` holds its guard to the same number.
    #[test]
    fn the_digest_is_the_protocols() {
        let stack = ["drive", "east-wing", "pond", "terrace", "west-wing"].map(|name| {
            let mut layer = LayerSpec::new(posse_common::spec::Spec::new(name));
            layer.transfer = Transfer::Move;
            layer
        });
        let records = OwnershipTable::of_starting_stack(&"sergeant".parse().unwrap(), &stack);
        assert_eq!(records.digest(), 1_222_435_400_979_415_163);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn order_and_repeats_do_not_matter(
            (entries, shuffled) in prop::collection::vec((0u8..3, 0u8..6, 0u64..4, 0u8..3), 0..12)
                .prop_flat_map(|entries| (Just(entries.clone()), Just(entries.repeat(2)).prop_shuffle())),
        ) {
            prop_assert_eq!(merged(&entries), merged(&shuffled));
        }

        #[test]
        fn the_loads_are_those_of_the_records(
            changes in prop::collection::vec(((0u8..4, 0u8..3, 0u64..4, 0u8..3), any::<bool>()), 0..20),
        ) {
            let mut table = OwnershipTable::default();
            for (entry, vacant) in changes {
                table.merge(&HolderRecord { vacant, ..record(entry) }, Tick(9));
            }
            let mut loads = BTreeMap::new();
            for record in table.iter().filter(|record| !record.vacant) {
                *loads.entry(&record.holder).or_insert(0) += 1;
            }
            prop_assert!(table.holders().map(|holder| (holder, table.load_of(holder))).eq(loads));
        }
    }
}
