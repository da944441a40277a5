//! Larger cells for a fine map.

use posse_common::geometry::Point;

use super::raster::made_of;
use super::{Map, Raster, doorways, names};

impl Map {
    pub(super) fn coarsen(&mut self, factor: u32) {
        let coarse = coarsened(&self.raster, factor);
        let closed = doorways::closed(&self.raster, &coarse, factor);
        if !closed.is_empty() {
            let places = names::listed(closed.iter().map(Point::to_string));
            let count =
                if closed.len() == 1 { "a doorway".to_owned() } else { format!("{} doorways", closed.len()) };
            self.warnings.push(format!("coarsening by {factor} closes {count}, at {places} in the new cells; a smaller factor may keep more open"));
        }
        self.facts.push((
            "coarsened",
            format!("by {factor}, from {} x {} cells", self.raster.width, self.raster.height),
        ));
        self.markers.iter_mut().for_each(|marker| marker.shrink(factor, &self.raster));
        (self.raster, self.survey) = (coarse, self.survey.map(|survey| survey.coarsened(factor)));
    }
}

/// One wall cell makes its block a wall, so no thin wall is lost. Otherwise a block passes as much sight as a line
/// of `factor` of its cells does, going by their geometric mean.
fn coarsened(fine: &Raster, factor: u32) -> Raster {
    let (width, height) = (fine.width.div_ceil(factor), fine.height.div_ceil(factor));
    let logarithms: [f64; 101] = std::array::from_fn(|percent| libm::log(1.0 - percent as f64 / 100.0));
    // For each block: whether any cell is blocked, the sum of the logarithms, and the number of cells.
    let mut blocks = vec![(false, 0.0, 0_u32); (width * height) as usize];
    for (row, y) in fine.terrain.chunks(fine.width as usize).zip(0..) {
        for (cells, block) in row.chunks(factor as usize).zip(&mut blocks[(y / factor * width) as usize..]) {
            block.0 |= cells.iter().any(|cell| !cell.is_walkable());
            block.1 += cells.iter().map(|cell| logarithms[usize::from(cell.occlusion())]).sum::<f64>();
            block.2 += cells.len() as u32;
        }
    }
    let terrain = blocks.into_iter().map(|(is_blocked, sum, cells)| {
        let transparency = libm::exp(sum * f64::from(factor) / f64::from(cells));
        made_of(is_blocked, (100.0 * (1.0 - transparency)).round() as u8)
    });
    Raster { width, height, terrain: terrain.collect() }
}
