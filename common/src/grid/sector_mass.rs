//! A weighted histogram of points over the sectors of a map.

use super::Grid;
use super::batch_collision::{BATCH, cell_indices};
use crate::simd::dispatch;

impl Grid {
    /// The total weight of the points in each sector. Points that are in no sector are ignored.
    pub(crate) fn mass_by_sector(&self, xs: &[f32], ys: &[f32], weights: &[f32]) -> Vec<f32> {
        let sectors = self.sectors();
        let sector_by_cell = sectors.sector_by_cell();
        let mut masses = vec![0.0; sectors.count()];
        let mut indices = [0; BATCH];
        for ((xs, ys), weights) in xs.chunks(BATCH).zip(ys.chunks(BATCH)).zip(weights.chunks(BATCH)) {
            dispatch!(cell_indices(self, xs, ys, &mut indices));
            let indices = &mut indices[..weights.len()];
            // Cell indices become sector ids in place, in a pass apart from the data-dependent stores below.
            for index in indices.iter_mut() {
                *index = sector_by_cell.get(*index as usize).map_or(-1, |&sector| sector as i32);
            }
            for (&sector, weight) in indices.iter().zip(weights) {
                if let Some(mass) = masses.get_mut(sector as usize) {
                    *mass += weight;
                }
            }
        }
        masses
    }
}
