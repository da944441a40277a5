//! A sliding anti-replay window: tells new sequence numbers from duplicates, in bounded memory.

/// The latest `CAPACITY` sequence numbers. Once it is full, any number below all of them counts as seen.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReplayWindow<const CAPACITY: usize> {
    /// Sorted.
    seen: Vec<u64>,
}

impl<const CAPACITY: usize> ReplayWindow<CAPACITY> {
    /// Returns whether `sequence` is new.
    pub(crate) fn insert(&mut self, sequence: u64) -> bool {
        let is_full = self.seen.len() >= CAPACITY;
        // Most numbers come in order, and a search would miss the cache several times.
        let is_highest = self.seen.last().is_some_and(|&last| last < sequence);
        match if is_highest { Err(self.seen.len()) } else { self.seen.binary_search(&sequence) } {
            Ok(_) => return false,
            Err(0) if is_full => return false,
            Err(index) => self.seen.insert(index, sequence),
        }
        if is_full {
            self.seen.remove(0);
        }
        true
    }

    /// In rising order.
    pub(crate) fn sequences(&self) -> &[u64] {
        &self.seen
    }
}

impl<const CAPACITY: usize> From<Vec<u64>> for ReplayWindow<CAPACITY> {
    fn from(sequences: Vec<u64>) -> Self {
        let mut window = Self::default();
        for sequence in sequences {
            window.insert(sequence);
        }
        window
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_number_is_new_twice_and_a_new_highest_always_is(sequences in prop::collection::vec(0u64..30, 0..60)) {
            let mut window = ReplayWindow::<5>::default();
            for (index, &sequence) in sequences.iter().enumerate() {
                let earlier = &sequences[..index];
                let is_new = window.insert(sequence);
                prop_assert!(!(is_new && earlier.contains(&sequence)));
                prop_assert!(is_new || earlier.iter().any(|&other| other >= sequence));
                prop_assert!(window.sequences().len() <= 5);
            }
        }
    }
}
