//! Where the guards looked and where the intruder went, counted in ticks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Grid;
use posse_common::sensor::{Outline, Sensor, SensorRegistry, Vantage};
use posse_common::spec::Invalid;
use posse_world_core::{Setup, World};

/// Only this many seeds of each cell are counted, which keeps the journal of a long sweep small.
pub(crate) const HEAT_SEEDS: u64 = 100;
/// A larger map is counted in blocks of several cells.
const MOST_BLOCKS_A_SIDE: u32 = 128;

/// A map in square blocks.
pub(crate) struct Blocks {
    /// In cells.
    pub(crate) side: u32,
    pub(crate) columns: u32,
    pub(crate) rows: u32,
    /// Row by row, the floor nearest to the middle of each block that has any. It stands for the block.
    pub(crate) spots: Vec<Option<Point>>,
}

impl Blocks {
    pub(crate) fn of(grid: &Grid) -> Self {
        let side = grid.width().max(grid.height()).div_ceil(MOST_BLOCKS_A_SIDE);
        let (columns, rows, span) = (grid.width().div_ceil(side), grid.height().div_ceil(side), side as i32);
        let spot = |index: u32| {
            let min = Cell::new((index % columns) as i32 * span, (index / columns) as i32 * span);
            let (block, middle) =
                (CellBox { min, max: min.shifted(span - 1, span - 1) }, min.shifted(span / 2, span / 2));
            let floor = block.cells().filter(|&cell| grid.is_walkable(cell)).map(Cell::centre);
            floor.min_by_key(|point| point.distance_squared(middle.centre()).to_bits())
        };
        Self { side, columns, rows, spots: (0..columns * rows).map(spot).collect() }
    }

    fn index(&self, cell: Cell) -> usize {
        (cell.y as u32 / self.side * self.columns + cell.x as u32 / self.side) as usize
    }

    /// The spots of the blocks that meet `area`, which must be on the map.
    fn spots_in(&self, area: CellBox) -> impl Iterator<Item = Point> {
        let shrink = |cell: Cell| Cell::new(cell.x / self.side as i32, cell.y / self.side as i32);
        let blocks =
            CellBox { min: shrink(area.min), max: shrink(area.max) }.cells().filter(move |_| area.area() > 0);
        blocks.filter_map(|block| self.spots[(block.y as u32 * self.columns + block.x as u32) as usize])
    }
}

/// Ticks, by block.
pub(crate) struct Tally {
    /// In some guard's sight.
    pub(crate) seen: Vec<u32>,
    /// In the sight of two or more.
    pub(crate) seen_twice: Vec<u32>,
    /// With an intruder in it, and in nobody's sight.
    pub(crate) crossed: Vec<u32>,
}

impl Tally {
    pub(crate) fn pack(&self) -> String {
        let counts = self.seen.iter().chain(&self.seen_twice).chain(&self.crossed);
        let bytes: Vec<u8> = counts.flat_map(|count| count.to_le_bytes()).collect();
        STANDARD.encode(zstd::bulk::compress(&bytes, 3).expect("it is all in memory"))
    }

    pub(crate) fn unpack(text: &str, blocks: &Blocks) -> Option<Self> {
        let (length, size) = (blocks.spots.len(), 3 * size_of::<u32>() * blocks.spots.len());
        let bytes = zstd::bulk::decompress(&STANDARD.decode(text).ok()?, size)
            .ok()
            .filter(|bytes| bytes.len() == size)?;
        let mut counts = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let [seen, seen_twice, crossed] = [(); 3].map(|()| counts.by_ref().take(length).collect());
        Some(Self { seen, seen_twice, crossed })
    }
}

/// Keeps the tally of one run.
pub(crate) struct Surveyor {
    pub(crate) tally: Tally,
    blocks: Blocks,
    /// Each guard's sensors that need a line of sight, in the world's order.
    eyes: Vec<Vec<Box<dyn Sensor>>>,
}

impl Surveyor {
    pub(crate) fn new(setup: &Setup) -> Result<Self, Invalid> {
        let (blocks, registry) = (Blocks::of(&setup.grid), SensorRegistry::default());
        let mut eyes = setup
            .guards
            .iter()
            .map(|guard| registry.build_all(&guard.true_sensors))
            .collect::<Result<Vec<_>, _>>()?;
        for sensors in &mut eyes {
            sensors.retain(|sensor| matches!(sensor.outline(), Some(Outline::Sight { .. })));
        }
        let [seen, seen_twice, crossed] = [(); 3].map(|()| vec![0; blocks.spots.len()]);
        Ok(Self { tally: Tally { seen, seen_twice, crossed }, blocks, eyes })
    }

    pub(crate) fn note(&mut self, world: &World) {
        let awake = world.guard_views().zip(&self.eyes).filter(|(guard, _)| guard.up && !guard.knocked_out);
        let looks: Vec<_> =
            awake.map(|(guard, eyes)| (Vantage::new(world.grid(), guard.pose), eyes)).collect();
        let mut onlookers = vec![0_u16; self.blocks.spots.len()];
        for &(vantage, eyes) in &looks {
            let covered = eyes.iter().map(|eye| eye.footprint(vantage, &[]).bounds).reduce(CellBox::union);
            let Some(area) = covered.map(|area| area.intersection(vantage.grid.bounds())) else { continue };
            for spot in in_sight(vantage, eyes, self.blocks.spots_in(area)) {
                let block = self.blocks.index(spot.cell());
                onlookers[block] += 1;
                self.tally.seen[block] += u32::from(onlookers[block] == 1);
                self.tally.seen_twice[block] += u32::from(onlookers[block] == 2);
            }
        }
        for place in world.at_large().filter_map(|(_, place)| place) {
            let is_hidden = looks.iter().all(|&(vantage, eyes)| in_sight(vantage, eyes, [place]).is_empty());
            self.tally.crossed[self.blocks.index(place.cell())] += u32::from(is_hidden);
        }
    }
}

/// Those of `points` that sensing nothing would speak against.
fn in_sight(
    vantage: Vantage<'_>,
    eyes: &[Box<dyn Sensor>],
    points: impl IntoIterator<Item = Point>,
) -> Vec<Point> {
    let (xs, ys): (Vec<f32>, Vec<f32>) = points.into_iter().map(|point| (point.x, point.y)).unzip();
    let (mut scores, mut is_seen) = (vec![0.0; xs.len()], vec![false; xs.len()]);
    for eye in eyes {
        eye.score(vantage, &[], &xs, &ys, &mut scores);
        is_seen.iter_mut().zip(&scores).for_each(|(is_seen, &score)| *is_seen |= score < 1.0);
    }
    (0..xs.len()).filter(|&index| is_seen[index]).map(|index| Point::new(xs[index], ys[index])).collect()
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
        let mut surveyor = Surveyor::new(&setup).unwrap();
        let mut lab = Lab::new(setup, Default::default(), Default::default()).unwrap();
        for _ in 0..5 {
            lab.step();
            surveyor.note(lab.referee().world());
        }
        let tally = Tally::unpack(&surveyor.tally.pack(), &surveyor.blocks).unwrap();
        assert_eq!(tally.seen, [5, 5, 5, 5, 5, 0, 0]);
        assert_eq!(tally.seen_twice, [0, 5, 5, 5, 0, 0, 0]);
        assert_eq!(tally.crossed, [0, 0, 0, 0, 0, 0, 5]);
    }
}
