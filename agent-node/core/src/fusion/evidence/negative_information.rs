//! Negative information: the log-likelihood of a run of non-detections, tile by tile.

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::Cell;
use posse_common::grid::Grid;
use posse_common::motion::MotionModel;
use posse_common::sensor::{Sensor, Vantage};
use posse_common::units::Scale;

use super::tiles::{covered_cells, mean_in_play, tiles_over, truncate_tiles};
use crate::constants::CLEARED_RADIUS;
use crate::snapshot::{Column, stored};

/// One reading counts for at most this many nats against a place.
const MAX_NATS: f32 = 14.0;
/// A tile with less than this many nats against each of its cells is forgotten.
const NEGLIGIBLE: f32 = 0.005;
/// Tiles are scored this many at a time, so that their samples fit on the stack.
const TILES_AT_ONCE: usize = 128;

/// −ln likelihood at each of a tile's four sample cells. The cells are averaged only when the patch is made: a product
/// of each tick's averages would in the end clear a tile that is only half in view.
type Nats = [f32; 4];

/// The decay exponent for negative information that is `age` ticks old, since the target may have entered the cleared
/// area since. It is exp(−age / T), where T is the time that the target takes to stray [`CLEARED_RADIUS`].
pub(in crate::fusion) fn decay(motion: &dyn MotionModel, age: u64, scale: Scale) -> f32 {
    libm::expf(-(age as f32) / motion.ticks_to_stray(scale.cells(CLEARED_RADIUS)))
}

#[derive(Clone, Debug)]
pub(super) struct NegativeInformation {
    /// The side of a tile, in cells.
    side: u16,
    /// Sorted by tile. Every tick visits all of it, and in a large squad each node of a tree would miss the cache.
    tiles: Vec<(TileId, Nats)>,
    /// The tiles of the reading that is being added. It is kept so that adding one need not allocate.
    scratch: Vec<(TileId, Nats)>,
    logarithms: Logarithms,
}

/// A direct-mapped cache of scores and their nats. Most sensors give the same few scores again and again.
#[derive(Clone, Debug)]
struct Logarithms(Box<[(f32, f32); 256]>);

impl Logarithms {
    fn new() -> Self {
        // The sign is that of −ln 1, so that a snapshot does not depend on what is in the cache.
        Self(Box::new([(1.0, -0.0); 256]))
    }

    #[inline]
    fn nats(&mut self, score: f32) -> f32 {
        let entry = &mut self.0[(score.to_bits().wrapping_mul(0x9e37_79b9) >> 24) as usize];
        if entry.0 != score {
            *entry = (score, (-libm::logf(score)).clamp(0.0, MAX_NATS));
        }
        entry.1
    }
}

impl NegativeInformation {
    pub(super) fn new(side: u16) -> Self {
        Self { side, tiles: Vec::new(), scratch: Vec::new(), logarithms: Logarithms::new() }
    }

    pub(super) fn clear(&mut self) {
        self.tiles.clear();
    }

    /// Raises the likelihood to the power `exponent`.
    pub(super) fn decay(&mut self, exponent: f32) {
        // No branch depends on a tile, since the processor could not predict it.
        let mut kept = 0;
        for index in 0..self.tiles.len() {
            let (tile, nats) = self.tiles[index];
            let nats = nats.map(|nats| nats * exponent);
            self.tiles[kept] = (tile, nats);
            kept += usize::from(nats.iter().fold(false, |any, &nats| any | (nats > NEGLIGIBLE)));
        }
        self.tiles.truncate(kept);
    }

    /// Multiplies in the likelihood of one non-detection.
    pub(super) fn add_miss(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>) {
        let mut in_view = std::mem::take(&mut self.scratch);
        in_view.clear();
        let mut tiles = tiles_over(covered_cells(sensor, vantage, &[]), self.side).peekable();
        let mut ids = [TileId(0); TILES_AT_ONCE];
        let [mut xs, mut ys, mut scores] = [[[0.0; 4]; TILES_AT_ONCE]; 3];
        while tiles.peek().is_some() {
            let mut count = 0;
            for tile in tiles.by_ref().take(TILES_AT_ONCE) {
                let samples = sample_cells(tile, self.side).map(Cell::centre);
                ids[count] = tile;
                xs[count] = samples.map(|point| point.x);
                ys[count] = samples.map(|point| point.y);
                count += 1;
            }
            let scores = &mut scores[..count];
            sensor.score(
                vantage,
                &[],
                xs[..count].as_flattened(),
                ys[..count].as_flattened(),
                scores.as_flattened_mut(),
            );
            for (&tile, scores) in ids.iter().zip(&*scores) {
                if scores.iter().fold(false, |any, &score| any | (score < 1.0)) {
                    in_view.push((tile, scores.map(|score| self.logarithms.nats(score))));
                }
            }
        }
        self.merge(&in_view);
        self.scratch = in_view;
    }

    /// The likelihood as a patch, unless it rounds to 1 everywhere.
    pub(super) fn to_patch(&self, grid: &Grid) -> Option<Patch> {
        let mut tiles = Vec::with_capacity(self.tiles.len());
        for &(tile, nats) in &self.tiles {
            let likelihoods = nats.map(|nats| libm::expf(-nats));
            let samples = sample_cells(tile, self.side).into_iter().zip(likelihoods);
            let mean = mean_in_play(grid, samples.filter(|&(cell, _)| !grid.is_hiding_place(cell)));
            if let Some(level) = mean.map(Level::of).filter(|&level| level > Level(0)) {
                tiles.push((tile, level));
            }
        }
        truncate_tiles(&mut tiles, |level| u8::MAX - level.0);
        (!tiles.is_empty()).then(|| Patch {
            age: 0,
            side: self.side,
            background: Level(0),
            tiles,
            proposals: Vec::new(),
            is_tip: false,
        })
    }

    pub(super) fn save(&self) -> stored::NegativeInformation {
        stored::NegativeInformation {
            side: self.side,
            tiles: Column(self.tiles.iter().map(|(tile, _)| tile.0).collect()),
            nats: Column::of_floats(self.tiles.iter().flat_map(|&(_, nats)| nats)),
        }
    }

    /// Returns `None` if the stored tiles are out of order or do not match their values.
    pub(super) fn restore(stored: stored::NegativeInformation) -> Option<Self> {
        let ids = stored.tiles.0;
        let nats = stored.nats.into_floats();
        let is_valid = nats.len() == 4 * ids.len() && ids.is_sorted_by(|earlier, later| earlier < later);
        let tiles = ids.into_iter().map(TileId).zip(nats.as_chunks().0.iter().copied()).collect();
        is_valid.then_some(Self { tiles, ..Self::new(stored.side) })
    }

    /// Adds `more`, which must be sorted by tile, by merging from the back.
    fn merge(&mut self, more: &[(TileId, Nats)]) {
        let mut known = self.tiles.iter().map(|&(tile, _)| tile).peekable();
        let is_new = |&&(tile, _): &&(TileId, Nats)| {
            while known.next_if(|&earlier| earlier < tile).is_some() {}
            known.peek() != Some(&tile)
        };
        let mut unmerged = self.tiles.len();
        let mut free = unmerged + more.iter().filter(is_new).count();
        self.tiles.resize(free, (TileId(0), Nats::default()));
        for &(tile, mut nats) in more.iter().rev() {
            while unmerged > 0 && self.tiles[unmerged - 1].0 >= tile {
                unmerged -= 1;
                let old = self.tiles[unmerged];
                if old.0 == tile {
                    nats = std::array::from_fn(|cell| old.1[cell] + nats[cell]);
                } else {
                    free -= 1;
                    self.tiles[free] = old;
                }
            }
            free -= 1;
            self.tiles[free] = (tile, nats);
        }
    }
}

/// One cell in each quarter of a tile. For the usual tile of side 2, these are all of its cells.
fn sample_cells(tile: TileId, side: u16) -> [Cell; 4] {
    let corner = tile.cells(side).min;
    let near = i32::from(side) / 4;
    let far = 3 * i32::from(side) / 4;
    [
        corner.shifted(near, near),
        corner.shifted(far, near),
        corner.shifted(near, far),
        corner.shifted(far, far),
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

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
            let mut negative = NegativeInformation::new(2);
            let mut expected = BTreeMap::<TileId, Nats>::new();
            for (news, exponent) in ticks {
                negative.merge(&Vec::from_iter(news.clone()));
                negative.decay(exponent);
                for (tile, more) in news {
                    let nats = expected.entry(tile).or_default();
                    *nats = std::array::from_fn(|cell| nats[cell] + more[cell]);
                }
                expected.values_mut().flatten().for_each(|nats| *nats *= exponent);
                expected.retain(|_, nats| nats.iter().any(|&nats| nats > NEGLIGIBLE));
                prop_assert_eq!(&negative.tiles, &Vec::from_iter(expected.clone()));
            }
        }
    }
}
