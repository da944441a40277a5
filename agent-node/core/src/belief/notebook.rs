//! What a guard has sensed at first hand since he last spoke, and turning that into tiles.

use std::sync::Arc;

use posse_common::evidence::{Level, Patch, TileId};
use posse_common::geometry::{Cell, CellBox, PackedPoint, Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::limits::{MAX_MAP_SIDE, MAX_SIGHTINGS, MAX_TILES};
use posse_common::sensor::{Sensor, Vantage};
use serde::{Deserialize, Serialize};

use super::Model;
use super::quiet::{Nats, Quiet};

/// One reading counts for no more than this many nats against a place.
const CERTAIN: f32 = 14.0;
/// A sighting that false alarms explain less than this well outdates its sensor's earlier ones.
const CLEAR_SIGHTING: f32 = 0.01;
/// A sighting whose footprint has no more cells than this is sent cell by cell.
pub(super) const SHARP_CELLS: usize = 256;
/// The tiles of a broader one grow until about this many cover it.
const SIGHTING_TILES: usize = 1024;
/// Tiles of a sighting that score less than this share of its best are left to the background.
const TAIL: f32 = 1e-5;
/// Tiles are scored this many at a time, so that their samples fit on the stack.
const TILES_AT_ONCE: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Notebook {
    /// When he began this page, which is the sequence that it will go out under.
    pub(super) begun: Tick,
    side: u16,
    quiet: Quiet,
    /// Oldest first.
    sightings: Vec<Sighting>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sighting {
    tick: Tick,
    sensor: usize,
    pose: Pose,
    reading: Vec<f32>,
    proposals: Vec<PackedPoint>,
}

impl Notebook {
    /// A sensor that covers a huge area gets larger tiles, which bounds both the work and the message.
    pub(super) fn new(model: Model<'_>, tick: Tick) -> Self {
        let middle = Point::new(model.grid.width() as f32 / 2.0, model.grid.height() as f32 / 2.0);
        let vantages = [0.0, 90.0, 180.0, 270.0]
            .map(|heading| Vantage::new(model.grid, Pose { position: middle, heading }));
        let all_round = |sensor: &dyn Sensor| {
            vantages.iter().map(|&vantage| covered(sensor, vantage, &[])).reduce(CellBox::union)
        };
        let widest =
            model.sensors.iter().filter_map(|sensor| all_round(sensor.as_ref())).map(CellBox::area).max();
        let side = side_for(widest.unwrap_or(0), MAX_TILES).max(model.settings.belief.tile);
        Self { begun: tick, side, quiet: Quiet::default(), sightings: Vec::new() }
    }

    pub(super) fn has_tiles_for(&self, model: Model<'_>) -> bool {
        (model.settings.belief.tile..=MAX_MAP_SIDE as u16).contains(&self.side)
    }

    /// Raises the evidence of having sensed nothing to the power `freshness`.
    pub(super) fn fade(&mut self, freshness: f32) {
        self.quiet.fade(freshness);
    }

    pub(super) fn note_nothing(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>) {
        let mut tiles = tiles_over(covered(sensor, vantage, &[]), self.side).peekable();
        let (mut ids, mut xs, mut ys, mut scores) = (
            [TileId(0); TILES_AT_ONCE],
            [[0.0; 4]; TILES_AT_ONCE],
            [[0.0; 4]; TILES_AT_ONCE],
            [[0.0; 4]; TILES_AT_ONCE],
        );
        let mut news = Vec::new();
        while tiles.peek().is_some() {
            let mut count = 0;
            for tile in tiles.by_ref().take(TILES_AT_ONCE) {
                let samples = sample_cells(tile, self.side).map(Cell::centre);
                (ids[count], xs[count], ys[count]) =
                    (tile, samples.map(|point| point.x), samples.map(|point| point.y));
                count += 1;
            }
            sensor.score(
                vantage,
                &[],
                xs[..count].as_flattened(),
                ys[..count].as_flattened(),
                scores[..count].as_flattened_mut(),
            );
            let in_view = ids
                .iter()
                .zip(&scores[..count])
                .filter(|(_, scores)| scores.iter().any(|&score| score < 1.0));
            let nats = |score| (-libm::logf(score)).clamp(0.0, CERTAIN);
            news.extend(in_view.map(|(&tile, scores)| (tile, scores.map(nats))));
        }
        self.quiet.add(news);
    }

    pub(super) fn note_sighting(
        &mut self,
        model: Model<'_>,
        tick: Tick,
        (sensor, pose): (usize, Pose),
        reading: &[f32],
        proposals: Vec<PackedPoint>,
    ) {
        let footprint = model.sensors[sensor].footprint(Vantage::new(model.grid, pose), reading);
        if footprint.background < CLEAR_SIGHTING {
            self.sightings.retain(|earlier| earlier.sensor != sensor);
            // Where the target is not stops mattering only once he knows where it is.
            if footprint.bounds.area() <= SHARP_CELLS {
                self.quiet = Quiet::default();
            }
        }
        if self.sightings.len() == MAX_SIGHTINGS {
            self.sightings.remove(0);
        }
        self.sightings.push(Sighting { tick, sensor, pose, reading: reading.to_vec(), proposals });
    }

    /// The page's sequence and patches. The next page begins with the next tick.
    pub(super) fn tear_off(&mut self, model: Model<'_>, now: Tick) -> (u64, Arc<[Patch]>) {
        let page = (self.begun.0, self.patches(model, now).into());
        *self = Self { begun: now + 1, side: self.side, quiet: Quiet::default(), sightings: Vec::new() };
        page
    }

    pub(super) fn patches(&self, model: Model<'_>, now: Tick) -> Vec<Patch> {
        self.sightings
            .iter()
            .filter_map(|sighting| sighting.patch(model, now))
            .chain(self.quiet_patch(model.grid))
            .collect()
    }

    fn quiet_patch(&self, grid: &Grid) -> Option<Patch> {
        let level = |&(tile, nats): &(TileId, Nats)| {
            let samples = sample_cells(tile, self.side).into_iter().zip(nats.map(|nats| libm::expf(-nats)));
            Some((tile, Level::of(walkable_mean(grid, samples)?))).filter(|&(_, level)| level > Level(0))
        };
        let mut tiles: Vec<_> = self.quiet.tiles().iter().filter_map(level).collect();
        keep_best(&mut tiles, |level| u8::MAX - level.0);
        (!tiles.is_empty()).then(|| Patch {
            age: 0,
            side: self.side,
            background: Level(0),
            tiles,
            proposals: Vec::new(),
        })
    }
}

impl Sighting {
    fn patch(&self, model: Model<'_>, now: Tick) -> Option<Patch> {
        let (sensor, vantage) =
            (model.sensors.get(self.sensor)?.as_ref(), Vantage::new(model.grid, self.pose));
        let bounds = covered(sensor, vantage, &self.reading);
        let side = if bounds.area() <= SHARP_CELLS {
            1
        } else {
            side_for(bounds.area(), SIGHTING_TILES).max(model.settings.belief.tile)
        };
        let means = self.tile_means(sensor, vantage, bounds, side);
        let best = means.iter().map(|&(_, mean)| mean).fold(0.0, f32::max);
        let background = Level::of(sensor.footprint(vantage, &self.reading).background / best);
        let levels = means
            .into_iter()
            .filter(|&(_, mean)| mean > TAIL * best)
            .map(|(tile, mean)| (tile, Level::of(mean / best)));
        let mut tiles: Vec<_> = levels.filter(|&(_, level)| level < background).collect();
        keep_best(&mut tiles, |level| level.0);
        let in_a_tile = |point: &PackedPoint| {
            tiles.binary_search_by_key(&TileId::of(Point::from(*point).cell(), side), |tile| tile.0).is_ok()
        };
        let proposals = self.proposals.iter().copied().filter(in_a_tile).collect();
        let age = now.since(self.tick).try_into().ok()?;
        (!tiles.is_empty()).then_some(Patch { age, side, background, tiles, proposals })
    }

    /// A few tiles are sampled finely, since a precise reading can fall between the centres of cells.
    fn tile_means(
        &self,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        bounds: CellBox,
        side: u16,
    ) -> Vec<(TileId, f32)> {
        let tiles: Vec<TileId> = tiles_over(bounds, side).collect();
        let across = (MAX_TILES / tiles.len().max(1)).isqrt().max(side.into()).clamp(2, 8);
        let lattice = |tile: TileId| {
            let (corner, spacing) = (tile.cells(side).min, f32::from(side) / across as f32);
            let along = move |start: i32, step: usize| start as f32 + (step as f32 + 0.5) * spacing;
            (0..across * across).map(move |index| {
                Point::new(along(corner.x, index % across), along(corner.y, index / across))
            })
        };
        let scores = score_at(sensor, vantage, &self.reading, tiles.iter().flat_map(|&tile| lattice(tile)));
        let mean = |(&tile, scores): (&TileId, &[f32])| {
            walkable_mean(vantage.grid, lattice(tile).map(Point::cell).zip(scores.iter().copied()))
                .map(|mean| (tile, mean))
        };
        tiles.iter().zip(scores.chunks_exact(across * across)).filter_map(mean).collect()
    }
}

fn covered(sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) -> CellBox {
    sensor.footprint(vantage, reading).bounds.intersection(vantage.grid.bounds())
}

fn side_for(cells: usize, tiles: usize) -> u16 {
    (cells as f32 / tiles as f32).sqrt().ceil().max(1.0) as u16
}

/// In rising order.
fn tiles_over(bounds: CellBox, side: u16) -> impl Iterator<Item = TileId> {
    let scale = i32::from(side);
    let shrink = |cell: Cell| Cell::new(cell.x.div_euclid(scale), cell.y.div_euclid(scale));
    let tiles = CellBox { min: shrink(bounds.min), max: shrink(bounds.max) }.cells();
    tiles.filter(move |_| bounds.area() > 0).map(|tile| TileId::of(tile, 1))
}

/// One cell in each quarter of a tile. For the usual tile of side 2, these are all its cells.
fn sample_cells(tile: TileId, side: u16) -> [Cell; 4] {
    let (corner, near, far) = (tile.cells(side).min, i32::from(side) / 4, 3 * i32::from(side) / 4);
    [
        corner.shifted(near, near),
        corner.shifted(far, near),
        corner.shifted(near, far),
        corner.shifted(far, far),
    ]
}

fn score_at(
    sensor: &dyn Sensor,
    vantage: Vantage<'_>,
    reading: &[f32],
    points: impl Iterator<Item = Point>,
) -> Vec<f32> {
    let (xs, ys): (Vec<f32>, Vec<f32>) = points.map(|point| (point.x, point.y)).unzip();
    let mut scores = vec![0.0; xs.len()];
    sensor.score(vantage, reading, &xs, &ys, &mut scores);
    scores
}

fn walkable_mean(grid: &Grid, samples: impl Iterator<Item = (Cell, f32)>) -> Option<f32> {
    let (count, sum) = samples
        .filter(|&(cell, _)| grid.is_walkable(cell))
        .fold((0, 0.0), |(count, sum), (_, value)| (count + 1, sum + value));
    (count > 0).then(|| sum / count as f32)
}

/// Cuts a patch down to the limit, keeping the tiles of lowest `rank`.
fn keep_best(tiles: &mut Vec<(TileId, Level)>, rank: impl Fn(Level) -> u8) {
    if tiles.len() > MAX_TILES {
        tiles.sort_by_key(|&(_, level)| rank(level));
        tiles.truncate(MAX_TILES);
        tiles.sort_unstable();
    }
}
