//! The evidence of having sensed nothing, tile by tile.

use std::collections::BTreeMap;

use posse_common::evidence::TileId;
use serde::{Deserialize, Serialize};

/// Evidence weaker than this many nats is forgotten.
const FAINT: f32 = 0.005;

/// The evidence against each of a tile's four sample cells. The mean is taken last, since the mean of each tick would in
/// the end clear a tile that is only half in view.
pub(super) type Nats = [f32; 4];

/// A sorted list rather than a tree: every tick fades all of it, and in a large squad each node would miss the cache.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "BTreeMap<TileId, Nats>", into = "BTreeMap<TileId, Nats>")]
pub(super) struct Quiet(Vec<(TileId, Nats)>);

impl Quiet {
    /// Raises the evidence to the power `freshness`.
    pub(super) fn fade(&mut self, freshness: f32) {
        self.0.retain_mut(|(_, nats)| {
            *nats = nats.map(|nats| nats * freshness);
            nats.iter().any(|&nats| nats > FAINT)
        });
    }

    /// No tile may come twice in `news`.
    pub(super) fn add(&mut self, news: impl IntoIterator<Item = (TileId, Nats)>) {
        let known = self.0.len();
        for (tile, more) in news {
            match self.0[..known].binary_search_by_key(&tile, |&(tile, _)| tile) {
                Ok(place) => self.0[place].1.iter_mut().zip(more).for_each(|(nats, more)| *nats += more),
                Err(_) => self.0.push((tile, more)),
            }
        }
        if self.0.len() > known {
            // The stable sort finds the part that is in order already, and merges into it.
            self.0.sort_by_key(|&(tile, _)| tile);
        }
    }

    /// In rising order.
    pub(super) fn tiles(&self) -> &[(TileId, Nats)] {
        &self.0
    }
}

impl From<BTreeMap<TileId, Nats>> for Quiet {
    fn from(tiles: BTreeMap<TileId, Nats>) -> Self {
        Self(tiles.into_iter().collect())
    }
}

impl From<Quiet> for BTreeMap<TileId, Nats> {
    fn from(quiet: Quiet) -> Self {
        quiet.0.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform4;
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_holds_what_a_map_would(
            ticks in vec((btree_map((0..40u32).prop_map(TileId), uniform4(0.0..2.0f32), 0..12), 0.0..1.0f32), 1..20)
        ) {
            let (mut quiet, mut expected) = (Quiet::default(), BTreeMap::<TileId, Nats>::new());
            for (news, freshness) in ticks {
                quiet.add(news.clone());
                quiet.fade(freshness);
                for (tile, more) in news {
                    let nats = expected.entry(tile).or_default();
                    *nats = std::array::from_fn(|cell| nats[cell] + more[cell]);
                }
                expected.values_mut().flatten().for_each(|nats| *nats *= freshness);
                expected.retain(|_, nats| nats.iter().any(|&nats| nats > FAINT));
                prop_assert_eq!(quiet.tiles(), Vec::from_iter(expected.clone()));
            }
        }
    }
}
