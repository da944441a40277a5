//! One detection that has yet to be sent, and rasterising its likelihood into a patch.

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::{CellBox, PackedPoint, Point, Pose};
use posse_common::ids::Tick;
use posse_common::limits::MAX_TILES;
use posse_common::sensor::{Sensor, Vantage};

use super::tiles::{covered_cells, mean_in_play, side_for, tiles_over, truncate_tiles};
use crate::constants::SHARP_SIGHTING;
use crate::fusion::GuardModel;
use crate::snapshot::stored;

/// The most tiles that cover a sharp sighting. At the default scale each tile is then one cell.
const SHARP_TILES: usize = 256;
/// The tiles of a broader sighting grow until about this many cover it.
const BROAD_TILES: usize = 1024;
/// Tiles whose likelihood is below this share of the best tile's are left to the background.
const TAIL: f32 = 1e-5;

#[derive(Clone, Debug)]
pub(super) struct Sighting {
    pub(super) tick: Tick,
    /// The sensor's index in the guard's kit.
    pub(super) sensor: usize,
    pub(super) pose: Pose,
    pub(super) reading: Vec<f32>,
    /// A sample of the guard's belief just after the sighting.
    pub(super) proposals: Vec<PackedPoint>,
}

impl Sighting {
    /// The likelihood as a patch, scaled so that the best tile has 1. It is `None` if no tile is above the background.
    pub(super) fn to_patch(&self, guard: GuardModel<'_>, now: Tick) -> Option<Patch> {
        let sensor = guard.sensors.get(self.sensor)?.as_ref();
        let vantage = Vantage::new(guard.grid, self.pose);
        let bounds = covered_cells(sensor, vantage, &self.reading);
        let side = if bounds.area() <= guard.grid.scale().area(SHARP_SIGHTING) {
            side_for(bounds.area(), SHARP_TILES)
        } else {
            side_for(bounds.area(), BROAD_TILES).max(guard.settings.belief.tile)
        };
        let means = self.tile_means(sensor, vantage, bounds, side);
        let best = means.iter().map(|&(_, mean)| mean).fold(0.0, f32::max);
        let background = Level::of(sensor.footprint(vantage, &self.reading).background / best);

        let mut tiles = Vec::new();
        for (tile, mean) in means.into_iter().filter(|&(_, mean)| mean > TAIL * best) {
            let level = Level::of(mean / best);
            if level < background {
                tiles.push((tile, level));
            }
        }
        truncate_tiles(&mut tiles, |level| level.0);
        let is_in_a_tile = |point: &PackedPoint| {
            let tile = TileId::of(Point::from(*point).cell(), side);
            tiles.binary_search_by_key(&tile, |&(tile, _)| tile).is_ok()
        };
        let proposals = self.proposals.iter().copied().filter(is_in_a_tile).collect();
        let age = now.since(self.tick).try_into().ok()?;
        (!tiles.is_empty()).then_some(Patch {
            age,
            side,
            background,
            tiles,
            proposals,
            is_tip: guard.is_taken_on_trust(self.sensor),
        })
    }

    /// The mean likelihood over the floor of each tile, on a square lattice of points. When there are few tiles the
    /// lattice is finer than the cells, since a precise reading can fall between their centres.
    fn tile_means(
        &self,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        bounds: CellBox,
        side: u16,
    ) -> Vec<(TileId, f32)> {
        let tiles: Vec<TileId> = tiles_over(bounds, side).collect();
        let across = (MAX_TILES / tiles.len().max(1)).isqrt().max(side.into()).clamp(2, 8);
        let spacing = f32::from(side) / across as f32;
        let lattice = |tile: TileId| {
            let corner = tile.cells(side).min;
            let along = move |start: i32, step: usize| start as f32 + (step as f32 + 0.5) * spacing;
            (0..across * across).map(move |index| {
                Point::new(along(corner.x, index % across), along(corner.y, index / across))
            })
        };
        let points = tiles.iter().flat_map(|&tile| lattice(tile));
        let (xs, ys): (Vec<f32>, Vec<f32>) = points.map(|point| (point.x, point.y)).unzip();
        let mut scores = vec![0.0; xs.len()];
        sensor.score(vantage, &self.reading, &xs, &ys, &mut scores);

        let mut means = Vec::new();
        for (&tile, scores) in tiles.iter().zip(scores.chunks_exact(across * across)) {
            let samples = lattice(tile).map(Point::cell).zip(scores.iter().copied());
            if let Some(mean) = mean_in_play(vantage.grid, samples) {
                means.push((tile, mean));
            }
        }
        means
    }

    pub(super) fn save(&self) -> stored::Sighting {
        let Self { tick, sensor, pose, reading, proposals } = self.clone();
        stored::Sighting { tick, sensor, pose, reading, proposals }
    }

    pub(super) fn restore(stored: stored::Sighting) -> Self {
        let stored::Sighting { tick, sensor, pose, reading, proposals } = stored;
        Self { tick, sensor, pose, reading, proposals }
    }
}
