//! Coarsening: downsamples a map so that each block of `factor` by `factor` cells becomes one cell.

use posse_common::geometry::Point;

use crate::map::Map;
use crate::raster::{Raster, terrain_from};
use crate::{doorways, names};

/// Totals over the fine cells that make up one coarse cell.
#[derive(Clone, Copy, Default)]
struct Block {
    is_blocked: bool,
    /// The sum of `ln(transparency)`.
    log_transparency: f64,
    /// Less than `factor²` in a partial block at the right or bottom edge.
    cell_count: u32,
}

impl Map {
    /// Downsamples the terrain, the markers and the survey by `factor`, and warns of the doorways that this closes.
    pub(super) fn coarsen(&mut self, factor: u32) {
        let coarse = coarsened(&self.raster, factor);
        let closed = doorways::closed(&self.raster, &coarse, factor);
        if !closed.is_empty() {
            let places = names::join_truncated(closed.iter().map(Point::to_string));
            let count =
                if closed.len() == 1 { "a doorway".to_owned() } else { format!("{} doorways", closed.len()) };
            self.warnings.push(format!("coarsening by {factor} closes {count}, at {places} in the new cells; a smaller factor may keep more open"));
        }
        self.facts.push((
            "coarsened",
            format!("by {factor}, from {} x {} cells", self.raster.width, self.raster.height),
        ));
        for marker in &mut self.markers {
            marker.coarsen(factor, &self.raster);
        }
        self.raster = coarse;
        self.survey = self.survey.map(|survey| survey.coarsened(factor));
    }
}

/// Downsamples a raster. One blocked cell blocks its whole block, so that no thin wall is lost.
///
/// A block's transparency is `exp(factor * mean(ln(transparency)))`: the geometric mean over its cells, to the power
/// `factor`. A line of sight therefore loses as much over a given distance as it did before.
fn coarsened(fine: &Raster, factor: u32) -> Raster {
    let width = fine.width.div_ceil(factor);
    let height = fine.height.div_ceil(factor);
    let logarithms: [f64; 101] = std::array::from_fn(|percent| libm::log(1.0 - percent as f64 / 100.0));
    let mut blocks = vec![Block::default(); (width * height) as usize];
    for (row, y) in fine.terrain.chunks(fine.width as usize).zip(0..) {
        for (cells, block) in row.chunks(factor as usize).zip(&mut blocks[(y / factor * width) as usize..]) {
            block.is_blocked |= cells.iter().any(|cell| !cell.is_walkable());
            block.log_transparency +=
                cells.iter().map(|cell| logarithms[usize::from(cell.occlusion())]).sum::<f64>();
            block.cell_count += cells.len() as u32;
        }
    }
    let terrain = blocks.into_iter().map(|block| {
        let transparency =
            libm::exp(block.log_transparency * f64::from(factor) / f64::from(block.cell_count));
        terrain_from(block.is_blocked, (100.0 * (1.0 - transparency)).round() as u8)
    });
    Raster { width, height, terrain: terrain.collect() }
}
