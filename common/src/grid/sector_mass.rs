//! A weighted histogram of points over the sectors of a map.

use std::ops::Index;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{BATCH, Grid, SectorId};
use crate::simd::{Simd, dispatch, update_columns};

const EMPTY: u32 = u32::MAX;

/// The total weight in each sector. Only the sectors that hold a point take space or time.
#[derive(Clone, Debug)]
pub struct SectorMasses {
    /// In the order of each sector's first point.
    entries: Vec<(u32, f32)>,
    /// A hash table of indices into `entries`, with linear probing. Its length is a power of two.
    slots: Vec<u32>,
}

impl SectorMasses {
    /// Each sector that holds a point, with its mass.
    pub fn iter(&self) -> impl Iterator<Item = (SectorId, f32)> + Clone {
        self.entries.iter().map(|&(sector, mass)| (sector as SectorId, mass))
    }

    /// The sector with the most mass. Of equal ones, it is the last.
    pub fn heaviest(&self) -> Option<(SectorId, f32)> {
        // The bits of masses, which are not negative, sort as the masses do.
        let keys =
            self.entries.iter().map(|&(sector, mass)| u64::from(mass.to_bits()) << 32 | u64::from(sector));
        keys.max().map(|key| (key as u32 as SectorId, f32::from_bits((key >> 32) as u32)))
    }

    /// The slot that holds `sector`, or else the empty one that would.
    #[inline]
    fn slot(&self, sector: u32) -> usize {
        let mask = self.slots.len() - 1;
        // An odd factor permutes the slots, so sectors do not collide if there is a slot for each.
        let mut slot = sector.wrapping_mul(0x9e37_79b9) as usize & mask;
        while self.entries.get(self.slots[slot] as usize).is_some_and(|&(other, _)| other != sector) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline]
    fn add(&mut self, sector: u32, weight: f32) {
        let slot = self.slot(sector);
        match self.entries.get_mut(self.slots[slot] as usize) {
            Some((_, mass)) => *mass += weight,
            None => {
                self.slots[slot] = self.entries.len() as u32;
                // The sum turns a weight of -0 into 0, whose bits sort as they should.
                self.entries.push((sector, weight + 0.0));
            }
        }
    }
}

impl Index<SectorId> for SectorMasses {
    type Output = f32;

    #[inline]
    fn index(&self, sector: SectorId) -> &f32 {
        self.entries.get(self.slots[self.slot(sector as u32)] as usize).map_or(&0.0, |(_, mass)| mass)
    }
}

impl Grid {
    /// The total weight of the points in each sector. The points must be on walkable ground.
    #[doc(hidden)]
    pub fn mass_by_sector(&self, xs: &[f32], ys: &[f32], weights: &[f32]) -> SectorMasses {
        let sectors = self.sectors();
        let slot_count = (sectors.count() + 1).min(4 * weights.len()).next_power_of_two();
        let mut masses = SectorMasses {
            entries: Vec::with_capacity(sectors.count().min(weights.len())),
            slots: vec![EMPTY; slot_count],
        };
        let [mut blocks, mut cells] = [[0.0; BATCH]; 2];
        for ((xs, ys), weights) in xs.chunks(BATCH).zip(ys.chunks(BATCH)).zip(weights.chunks(BATCH)) {
            let (blocks, cells) = (&mut blocks[..xs.len()], &mut cells[..xs.len()]);
            dispatch!(locate(self, [xs, ys], [&mut *blocks, &mut *cells]));
            let (indices, cells) = (cast_slice_mut::<_, u32>(blocks), cast_slice::<_, u32>(cells));
            // The indices become sector ids in place, in a pass apart from the data-dependent stores below.
            for (index, &cell) in indices.iter_mut().zip(cells) {
                *index = sectors.of_walkable(*index as usize, cell as usize).unwrap_or(EMPTY);
            }
            for (&sector, &weight) in indices.iter().zip(weights).filter(|&(&sector, _)| sector != EMPTY) {
                masses.add(sector, weight);
            }
        }
        masses
    }
}

/// Writes the bits of the row-major indices of each point's block and cell.
#[inline(always)]
fn locate<S: Simd>(simd: S, grid: &Grid, points: [&[f32]; 2], indices: [&mut [f32]; 2]) {
    let (side, blocks_across) = grid.sectors().block_layout();
    let per_cell = 1.0 / side as f32;
    update_columns!(simd, points, indices, |[x, y], [block, cell]| {
        let (column, row) = (x.truncate(), y.truncate());
        // A cell's centre is too far from a block's edge for rounding to carry it across.
        let (across, down) = ((column.to_floats() + 0.5) * per_cell, (row.to_floats() + 0.5) * per_cell);
        *block = (down.truncate() * blocks_across + across.truncate()).as_floats();
        *cell = (row * grid.width as i32 + column).as_floats();
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::geometry::Point;
    use crate::grid::{Grid, Terrain};
    use crate::particles::Particles;

    #[test]
    fn a_weight_of_minus_zero_is_not_the_heaviest() {
        let grid = Grid::new(20, 1, vec![Terrain::FLOOR; 20]).unwrap();
        assert_eq!(grid.mass_by_sector(&[0.5, 19.5], &[0.5, 0.5], &[1.0, -0.0]).heaviest(), Some((0, 1.0)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn masses_equal_a_dense_histogram_with_fewer_points_than_sectors_or_more(
            points in prop::collection::vec((0.0..200.0_f32, 0.0..120.0_f32, 0.01..1.0_f32), 0..400),
        ) {
            let terrain = (0..200 * 120).map(|index| if index % 7 == 0 { Terrain::WALL } else { Terrain::FLOOR });
            let grid = Grid::new(200, 120, terrain.collect()).unwrap();
            let weighted = points.iter().map(|&(x, y, weight)| (Point::new(x, y), weight));
            let particles: Particles = weighted.filter(|(point, _)| grid.is_walkable(point.cell())).collect();
            let mut dense = vec![0.0_f32; grid.sectors().count()];
            for (point, weight) in particles.iter() {
                dense[grid.sector_at(point.cell()).unwrap()] += weight;
            }
            let masses = particles.mass_by_sector(&grid);
            prop_assert!((0..dense.len()).all(|sector| masses[sector] == dense[sector]));
            let occupied = dense.iter().copied().enumerate().filter(|&(_, mass)| mass > 0.0);
            prop_assert_eq!(masses.iter().count(), occupied.clone().count());
            prop_assert_eq!(masses.heaviest(), occupied.max_by(|a, b| a.1.total_cmp(&b.1)));
        }
    }
}
