//! Collects a run's heatmaps: for how many ticks each part of the map was watched, or held an unseen intruder.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Grid;
use posse_common::sensor::{Outline, Sensor, SensorRegistry, Vantage};
use posse_common::spec::Invalid;
use posse_lab::{Lab, Observer, ObserverError, TickEvents};
use posse_world_core::{Setup, World};

/// Heatmaps are collected for only this many seeds of each arm, which keeps the journal of a long sweep small.
pub(crate) const HEATMAP_SEEDS: u64 = 100;
/// A map with more cells than this along a side is counted in blocks of several cells.
const MAX_BLOCKS_PER_SIDE: u32 = 128;

/// A division of the map into square blocks, which are the bins of a heatmap. Blocks are indexed row by row.
pub(crate) struct Blocks {
    /// The side of a block, in cells.
    pub(crate) side: u32,
    pub(crate) columns: u32,
    pub(crate) rows: u32,
    /// The point at which each block's visibility is tested. `None` for a block with no walkable cell.
    sample_points: Vec<Option<Point>>,
}

impl Blocks {
    pub(crate) fn new(grid: &Grid) -> Self {
        let side = grid.width().max(grid.height()).div_ceil(MAX_BLOCKS_PER_SIDE);
        let columns = grid.width().div_ceil(side);
        let rows = grid.height().div_ceil(side);
        let mut sample_points = Vec::new();
        for row in 0..rows {
            for column in 0..columns {
                let corner = Cell::new((column * side) as i32, (row * side) as i32);
                sample_points.push(sample_point(grid, corner, side as i32));
            }
        }
        Self { side, columns, rows, sample_points }
    }

    pub(crate) fn count(&self) -> usize {
        self.sample_points.len()
    }

    pub(crate) fn has_floor(&self, block: usize) -> bool {
        self.sample_points[block].is_some()
    }

    fn index(&self, cell: Cell) -> usize {
        (cell.y as u32 / self.side * self.columns + cell.x as u32 / self.side) as usize
    }

    /// The sample points of the blocks that overlap `area`, which must lie on the map.
    fn sample_points_in(&self, area: CellBox) -> Vec<Point> {
        if area.area() == 0 {
            return Vec::new();
        }
        let to_block = |cell: Cell| Cell::new(cell.x / self.side as i32, cell.y / self.side as i32);
        let blocks = CellBox { min: to_block(area.min), max: to_block(area.max) };
        let indices = blocks.cells().map(|block| block.y as u32 * self.columns + block.x as u32);
        indices.filter_map(|index| self.sample_points[index as usize]).collect()
    }
}

/// The centre of the walkable cell nearest to the middle of the block whose least cell is `corner`.
fn sample_point(grid: &Grid, corner: Cell, side: i32) -> Option<Point> {
    let block = CellBox { min: corner, max: corner.shifted(side - 1, side - 1) };
    let middle = corner.shifted(side / 2, side / 2).centre();
    let floor = block.cells().filter(|&cell| grid.is_walkable(cell)).map(Cell::centre);
    floor.min_by_key(|point| point.distance_squared(middle).to_bits())
}

/// The heatmaps of one run. Each holds a number of ticks for each block.
pub(crate) struct HeatmapCounts {
    /// Ticks in which at least one guard saw the block.
    pub(crate) seen: Vec<u32>,
    /// Ticks in which at least two guards saw the block.
    pub(crate) seen_twice: Vec<u32>,
    /// Ticks that intruders spent in the block while no guard saw them.
    pub(crate) intruder_unseen: Vec<u32>,
}

impl HeatmapCounts {
    /// Encodes the three heatmaps for the journal: little-endian `u32`s, compressed with zstd, in base64.
    pub(crate) fn encode(&self) -> String {
        let counts = self.seen.iter().chain(&self.seen_twice).chain(&self.intruder_unseen);
        let bytes: Vec<u8> = counts.flat_map(|count| count.to_le_bytes()).collect();
        STANDARD.encode(zstd::bulk::compress(&bytes, 3).expect("it is all in memory"))
    }

    /// Reverses [`Self::encode`]. Returns `None` if `text` is corrupt or has another number of blocks.
    pub(crate) fn decode(text: &str, blocks: &Blocks) -> Option<Self> {
        let size = 3 * size_of::<u32>() * blocks.count();
        let compressed = STANDARD.decode(text).ok()?;
        let bytes = zstd::bulk::decompress(&compressed, size).ok()?;
        if bytes.len() != size {
            return None;
        }
        let (words, _) = bytes.as_chunks();
        let counts: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (seen, rest) = counts.split_at(blocks.count());
        let (seen_twice, intruder_unseen) = rest.split_at(blocks.count());
        Some(Self {
            seen: seen.to_vec(),
            seen_twice: seen_twice.to_vec(),
            intruder_unseen: intruder_unseen.to_vec(),
        })
    }
}

/// Accumulates the heatmaps of one run, tick by tick.
pub(crate) struct HeatmapCollector {
    counts: HeatmapCounts,
    blocks: Blocks,
    /// Each guard's line-of-sight sensors, in the world's order of guards.
    sight_sensors: Vec<Vec<Box<dyn Sensor>>>,
}

impl Observer for HeatmapCollector {
    fn after_tick(&mut self, lab: &Lab, _: &TickEvents) -> Result<(), ObserverError> {
        self.record(lab.referee().world());
        Ok(())
    }
}

impl HeatmapCollector {
    pub(crate) fn new(setup: &Setup, registry: &SensorRegistry) -> Result<Self, Invalid> {
        let mut sight_sensors = Vec::new();
        for guard in &setup.guards {
            let mut sensors = registry.build_all(&guard.true_sensors)?;
            sensors.retain(|sensor| matches!(sensor.outline(), Some(Outline::Sight { .. })));
            sight_sensors.push(sensors);
        }
        let blocks = Blocks::new(&setup.grid);
        let zeros = vec![0; blocks.count()];
        let counts = HeatmapCounts { seen: zeros.clone(), seen_twice: zeros.clone(), intruder_unseen: zeros };
        Ok(Self { counts, blocks, sight_sensors })
    }

    pub(crate) fn counts(&self) -> &HeatmapCounts {
        &self.counts
    }

    /// Adds the world's current tick to the counts.
    pub(crate) fn record(&mut self, world: &World) {
        let mut views = Vec::new();
        for (guard, sensors) in world.guard_views().zip(&self.sight_sensors) {
            if guard.up && !guard.knocked_out {
                views.push((Vantage::new(world.grid(), guard.pose), sensors));
            }
        }
        let mut guards_seeing = vec![0_u16; self.blocks.count()];
        for &(vantage, sensors) in &views {
            let footprints = sensors.iter().map(|sensor| sensor.footprint(vantage, &[]).bounds);
            let Some(bounds) = footprints.reduce(CellBox::union) else { continue };
            let candidates = self.blocks.sample_points_in(bounds.intersection(vantage.grid.bounds()));
            for point in visible_points(vantage, sensors, &candidates) {
                let block = self.blocks.index(point.cell());
                guards_seeing[block] += 1;
                match guards_seeing[block] {
                    1 => self.counts.seen[block] += 1,
                    2 => self.counts.seen_twice[block] += 1,
                    _ => {}
                }
            }
        }
        for position in world.at_large().filter_map(|(_, position)| position) {
            let is_unseen = views
                .iter()
                .all(|&(vantage, sensors)| visible_points(vantage, sensors, &[position]).is_empty());
            if is_unseen {
                self.counts.intruder_unseen[self.blocks.index(position.cell())] += 1;
            }
        }
    }
}

/// The `points` that some sensor can see, which are those where an empty reading has a likelihood below 1.
fn visible_points(vantage: Vantage<'_>, sensors: &[Box<dyn Sensor>], points: &[Point]) -> Vec<Point> {
    let (xs, ys): (Vec<f32>, Vec<f32>) = points.iter().map(|point| (point.x, point.y)).unzip();
    let mut likelihoods = vec![0.0; points.len()];
    let mut is_visible = vec![false; points.len()];
    for sensor in sensors {
        sensor.score(vantage, &[], &xs, &ys, &mut likelihoods);
        for (is_visible, &likelihood) in is_visible.iter_mut().zip(&likelihoods) {
            *is_visible |= likelihood < 1.0;
        }
    }
    (0..points.len()).filter(|&index| is_visible[index]).map(|index| points[index]).collect()
}

#[cfg(test)]
mod tests {
    use posse_lab::Lab;
    use posse_scenario::Scenario;

    use super::*;

    #[test]
    fn two_guards_face_each_other_and_an_intruder_hides_behind_a_wall() {
        let text = "version = 1
            map.text = '.....#.'
            roles.blank = { layers = [], sensors = [{ kind = 'cone', range = 3 }] }
            guards = [{ at = [0.5, 0.5], heading = 0 }, { at = [4.5, 0.5], heading = 180 }]
            targets = [{ entries = [[6.5, 0.5]], motion.kind = 'step' }]";
        let setup = Scenario::from_toml(text, "s.toml".as_ref(), &Default::default(), &Default::default())
            .unwrap()
            .setup;
        let mut collector = HeatmapCollector::new(&setup, &posse_common::sensor::builtin_sensors()).unwrap();
        let mut lab = Lab::new(setup, Default::default(), Default::default()).unwrap();
        for _ in 0..5 {
            lab.step();
            collector.record(lab.referee().world());
        }
        let counts = HeatmapCounts::decode(&collector.counts().encode(), &collector.blocks).unwrap();
        assert_eq!(counts.seen, [5, 5, 5, 5, 5, 0, 0]);
        assert_eq!(counts.seen_twice, [0, 5, 5, 5, 0, 0, 0]);
        assert_eq!(counts.intruder_unseen, [0, 0, 0, 0, 0, 0, 5]);
    }
}
