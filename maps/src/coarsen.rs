//! Coarsening: downsamples a map so that each block of `factor` by `factor` cells becomes one cell.

use std::collections::{BTreeSet, VecDeque};

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Terrain;

use crate::floor_graph::FloorGraph;
use crate::loss::Loss;
use crate::map::Map;
use crate::mask::Mask;
use crate::raster::{Raster, terrain_from};
use crate::scale::Scale;
use crate::{doorways, names};

/// The fewest cells that automatic coarsening leaves in the play area.
const MIN_PLAYABLE_CELLS: usize = 100;
/// The longest walk, in coarse cells, by which a point leaves a wall that coarsening has put on it.
const MAX_SHIFT: i32 = 4;
/// The most doorways that are reported. This bounds the work on a map of random noise.
const MAX_DOORWAYS: usize = 1000;

/// How a map has been coarsened.
#[derive(Clone, Debug)]
pub(crate) struct Coarsening {
    /// The terrain before coarsening, on which the play area is decided.
    source: Raster,
    factor: u32,
    /// The entry of the map's warnings that tells what was lost.
    warning: Option<String>,
}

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
    /// Coarsens by the largest whole factor that gives cells no larger than `metres`, keeps the play area's rooms
    /// connected without long detours, and leaves enough cells to play on.
    ///
    /// Returns the factor, which is 1 if the map has no resolution or no factor suits.
    pub fn coarsen_to_at_most(&mut self, metres: f64) -> u32 {
        let Some(survey) = self.survey else { return 1 };
        let (width, height) = self.size();
        // The addend keeps 0.3 / 0.1 from rounding down to 2.
        let largest = ((metres / survey.resolution + 1e-6) as u32).min(width.max(height));
        if largest < 2 {
            return 1;
        }
        let Some(play_area) = self.source_play_area() else { return 1 };
        let scale = self.source_scale();
        let graph = FloorGraph::new(&play_area.cells, scale);
        let floor = Mask::floor_of(&self.raster);
        let area = play_area.cells.count();
        let suits = |&factor: &u32| {
            let total = self.factor() * factor as usize;
            if area < MIN_PLAYABLE_CELLS * total * total {
                return false;
            }
            let coarse = play_area.coarsened(floor.coarsened(factor as usize), total);
            let loss = Loss::new(&play_area, &graph, &coarse, scale);
            coarse.kept_cells >= MIN_PLAYABLE_CELLS
                && loss.cut_off_area == 0
                && doorways::closed(&play_area, &graph, &coarse, &loss, scale, 1).is_empty()
        };
        // Whether a doorway stays open depends on where the blocks fall, so a factor may suit when a smaller one does not.
        let Some(factor) = (2..=largest).rev().find(suits) else { return 1 };
        self.coarsen(factor);
        self.set_loss_warning(None);
        factor
    }

    /// Moves `point`, in the present cells, out of any wall that coarsening has put on it. The point goes to the nearest
    /// walkable cell that a short walk on the source's cells reaches, so it never crosses a wall.
    pub fn uncovered(&self, point: Point) -> Point {
        let factor = self.factor() as i32;
        let is_floor = |raster: &Raster, cell: Cell| raster.at(cell).is_some_and(Terrain::is_walkable);
        if factor == 1 || is_floor(&self.raster, point.cell()) {
            return point;
        }
        let start = Point::new(point.x * factor as f32, point.y * factor as f32).cell();
        let mut seen = BTreeSet::from([start]);
        let mut frontier = VecDeque::from([(start, 0)]);
        while let Some((cell, steps)) = frontier.pop_front() {
            if !is_floor(self.source(), cell) || steps > MAX_SHIFT * factor {
                continue;
            }
            let block = Cell::new(cell.x / factor, cell.y / factor);
            if is_floor(&self.raster, block) {
                return block.centre();
            }
            frontier.extend(
                cell.sides().into_iter().filter(|&next| seen.insert(next)).map(|next| (next, steps + 1)),
            );
        }
        point
    }

    /// Downsamples the terrain, the markers and the survey by `factor`.
    pub(crate) fn coarsen(&mut self, factor: u32) {
        for marker in &mut self.markers {
            marker.coarsen(factor);
        }
        self.survey = self.survey.map(|survey| survey.coarsened(factor));
        let coarsening = self.coarsening.get_or_insert_with(|| Coarsening {
            source: self.raster.clone(),
            factor: 1,
            warning: None,
        });
        coarsening.factor *= factor;
        let Coarsening { source, factor, .. } = coarsening;
        self.facts.retain(|&(name, _)| name != "coarsened");
        self.facts
            .push(("coarsened", format!("by {factor}, from {} x {} cells", source.width, source.height)));
        self.resample();
    }

    /// Brings the terrain of a coarsened map up to date with its source.
    pub(crate) fn resample(&mut self) {
        if let Some(Coarsening { source, factor, .. }) = &self.coarsening {
            self.raster = coarsened(source, *factor);
        }
    }

    /// Warns of what coarsening does to the present play area, in place of any earlier such warning.
    pub(crate) fn warn_of_loss(&mut self) {
        if self.coarsening.is_some() {
            self.set_loss_warning(self.describe_loss());
        }
    }

    fn describe_loss(&self) -> Option<String> {
        let factor = self.factor();
        let scale = self.source_scale();
        let play_area = self.source_play_area()?;
        let graph = FloorGraph::new(&play_area.cells, scale);
        let coarse = play_area.coarsened(Mask::floor_of(&self.raster), factor);
        let loss = Loss::new(&play_area, &graph, &coarse, scale);
        let closed = doorways::closed(&play_area, &graph, &coarse, &loss, scale, MAX_DOORWAYS);

        let mut effects = Vec::new();
        if !closed.is_empty() {
            let count = match closed.len() {
                1 => "a doorway".to_owned(),
                MAX_DOORWAYS => format!("{MAX_DOORWAYS} or more doorways"),
                count => format!("{count} doorways"),
            };
            let places = names::join_truncated(closed.iter().map(Point::to_string));
            effects.push(format!("closes {count}, at {places} in the new cells"));
        }
        if loss.cut_off_area > 0 {
            let percent = (100 * loss.cut_off_area).div_ceil(graph.area());
            let area = scale.describe_area(loss.cut_off_area);
            effects.push(format!("cuts off {percent}% of the play area ({area})"));
        }
        if effects.is_empty() {
            return None;
        }
        Some(format!(
            "coarsening by {factor} {}; a smaller factor may keep more open",
            effects.join(", and ")
        ))
    }

    fn set_loss_warning(&mut self, warning: Option<String>) {
        let Some(coarsening) = &mut self.coarsening else { return };
        self.warnings.retain(|known| Some(known) != coarsening.warning.as_ref());
        self.warnings.extend(warning.clone());
        coarsening.warning = warning;
    }

    /// How many of the source's cells lie along the side of a present cell.
    pub(crate) fn factor(&self) -> usize {
        self.coarsening.as_ref().map_or(1, |coarsening| coarsening.factor as usize)
    }

    /// The terrain before any coarsening.
    pub(crate) fn source(&self) -> &Raster {
        self.coarsening.as_ref().map_or(&self.raster, |coarsening| &coarsening.source)
    }

    /// Call [`Map::resample`] after changing the terrain.
    pub(crate) fn source_mut(&mut self) -> &mut Raster {
        self.coarsening.as_mut().map_or(&mut self.raster, |coarsening| &mut coarsening.source)
    }

    pub(crate) fn source_scale(&self) -> Scale {
        Scale { resolution: self.survey.map(|survey| survey.resolution / self.factor() as f64) }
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
