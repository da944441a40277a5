//! One guard's table of who holds each `move` layer. Merging in any order gives the same table.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::ids::{GuardId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp, Transfer};
use posse_common::limits::MAX_RECORDS;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Records {
    by_layer: BTreeMap<String, HolderRecord>,
    /// The exclusive or of every record's hash.
    digest: u64,
    /// The layers whose records have changed since he last passed any on.
    news: BTreeSet<String>,
}

impl Records {
    pub(super) fn of_starting_stack(me: &GuardId, stack: &[LayerSpec]) -> Self {
        let mut records = Self::default();
        for layer in stack {
            records.merge(&first(layer.clone(), me), Tick(0));
        }
        records
    }

    /// Whether `record` was news. A stamp from the future is ignored, since nothing could ever outrank it.
    /// A layer keeps the definition that he first learnt, so no later record can turn it into one that nobody can run.
    pub(super) fn merge(&mut self, record: &HolderRecord, now: Tick) -> bool {
        let is_news = match self.by_layer.get(&record.layer.name) {
            Some(known) => {
                (&record.stamp, &record.holder, record.vacant) > (&known.stamp, &known.holder, known.vacant)
            }
            None => self.by_layer.len() < MAX_RECORDS,
        };
        if !is_news || record.stamp.tick > now || record.layer.transfer != Transfer::Move {
            return false;
        }
        let layer = self.definition(&record.layer.name).unwrap_or(&record.layer).clone();
        let replaced = self.by_layer.insert(layer.name.clone(), HolderRecord { layer, ..record.clone() });
        self.digest ^= hash(record) ^ replaced.as_ref().map_or(0, hash);
        self.news.insert(record.layer.name.clone());
        true
    }

    /// The stamp stays, so that this cannot undo a later hand-over that he has not heard of.
    pub(super) fn vacate(&mut self, layer: &str) {
        if let Some(known) = self.by_layer.get(layer).cloned() {
            self.merge(&HolderRecord { vacant: true, ..known.clone() }, known.stamp.tick);
        }
    }

    pub(super) fn take_news(&mut self) -> Vec<HolderRecord> {
        std::mem::take(&mut self.news).iter().map(|layer| self.by_layer[layer].clone()).collect()
    }

    pub(super) fn knows(&self, layer: &str) -> bool {
        self.by_layer.contains_key(layer)
    }

    pub(super) fn definition(&self, layer: &str) -> Option<&LayerSpec> {
        self.by_layer.get(layer).map(|record| &record.layer)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &HolderRecord> {
        self.by_layer.values()
    }

    pub(super) fn digest(&self) -> u64 {
        self.digest
    }

    pub(super) fn all(&self) -> Vec<HolderRecord> {
        self.by_layer.values().cloned().collect()
    }

    /// How many layers each holder has.
    pub(super) fn loads(&self) -> BTreeMap<&GuardId, u32> {
        let mut loads = BTreeMap::new();
        self.iter()
            .filter(|record| !record.vacant)
            .for_each(|record| *loads.entry(&record.holder).or_default() += 1);
        loads
    }
}

/// Stamped with tick 0, so that whatever has happened since wins over a guard who restarts blank.
pub(super) fn first(layer: LayerSpec, holder: &GuardId) -> HolderRecord {
    HolderRecord {
        layer,
        holder: holder.clone(),
        stamp: Stamp { tick: Tick(0), author: holder.clone() },
        vacant: false,
    }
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
        (spec.name, spec.transfer) = (format!("layer-{layer}"), Transfer::Move);
        HolderRecord {
            layer: spec,
            holder: guard(holder / 2),
            vacant: holder % 2 == 1,
            stamp: Stamp { tick: Tick(tick), author: guard(author) },
        }
    }

    fn merged(entries: &[(u8, u8, u64, u8)]) -> (Vec<HolderRecord>, u64) {
        let mut records = Records::default();
        for &entry in entries {
            records.merge(&record(entry), Tick(10));
        }
        (records.all(), records.digest())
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
        let records = Records::of_starting_stack(&"sergeant".parse().unwrap(), &stack);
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
    }
}
