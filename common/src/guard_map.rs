//! A table with one entry for each of some guards.
//!
//! In a large squad a guard's tables are out of the cache at the start of each tick. So the entries are one dense list,
//! with a hash table from names to their indices, and not a tree, each node of which would be a miss.

use std::hash::BuildHasherDefault;

use indexmap::IndexMap;

use crate::hashing::FibonacciHasher;
use crate::ids::GuardId;

/// A map that is sorted by name. Adding or removing a guard moves the later entries.
#[derive(Clone, Debug)]
pub struct GuardMap<V>(IndexMap<GuardId, V, BuildHasherDefault<FibonacciHasher>>);

impl<V> Default for GuardMap<V> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<V> GuardMap<V> {
    /// The number of guards.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no guard.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value of `guard`.
    #[inline]
    pub fn get(&self, guard: &GuardId) -> Option<&V> {
        self.0.get(guard)
    }

    /// The value of `guard`, to change.
    #[inline]
    pub fn get_mut(&mut self, guard: &GuardId) -> Option<&mut V> {
        self.0.get_mut(guard)
    }

    /// The value of `guard`, which is `new()` if it had none.
    pub fn entry(&mut self, guard: &GuardId, new: impl FnOnce() -> V) -> &mut V {
        self.entry_within(usize::MAX, guard, new).expect("the map is not that long")
    }

    /// As [`entry`](Self::entry), except that no guard is added to a map that has `capacity` already.
    #[inline]
    pub fn entry_within(
        &mut self,
        capacity: usize,
        guard: &GuardId,
        new: impl FnOnce() -> V,
    ) -> Option<&mut V> {
        let index = match self.0.get_index_of(guard) {
            Some(index) => index,
            None if self.len() >= capacity => return None,
            None => self.0.insert_sorted(guard.clone(), new()).0,
        };
        Some(&mut self.0[index])
    }

    /// Removes `guard`, if it is there.
    pub fn remove(&mut self, guard: &GuardId) {
        self.0.shift_remove(guard);
    }

    /// Removes every guard.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The guards, in the order of their names.
    pub fn guards(&self) -> impl Iterator<Item = &GuardId> {
        self.0.keys()
    }

    /// The values, in the order of their guards.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.values()
    }

    /// The values, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.values_mut()
    }

    /// Each guard with its value, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&GuardId, &V)> {
        self.0.iter()
    }
}

/// Of two entries for one guard, the later stays.
impl<V> FromIterator<(GuardId, V)> for GuardMap<V> {
    fn from_iter<I: IntoIterator<Item = (GuardId, V)>>(entries: I) -> Self {
        let mut map = Self(entries.into_iter().collect());
        map.0.sort_unstable_keys();
        map
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_holds_what_a_bounded_tree_would(changes in prop::collection::vec(("[a-h]", any::<Option<u8>>()), 0..60)) {
            let (mut map, mut tree) = (GuardMap::default(), BTreeMap::new());
            for (name, value) in changes {
                let guard: GuardId = name.parse().unwrap();
                match value {
                    Some(value) => {
                        let has_room = tree.len() < 5 || tree.contains_key(&guard);
                        let expected = has_room.then(|| tree.entry(guard.clone()).or_insert(value));
                        prop_assert_eq!(map.entry_within(5, &guard, || value), expected);
                    }
                    None => {
                        map.remove(&guard);
                        tree.remove(&guard);
                    }
                }
                prop_assert_eq!(map.get(&guard), tree.get(&guard));
                prop_assert!(map.iter().eq(&tree));
            }
        }
    }
}
