//! The play area: the connected area in which bodies start. It is decided on the source's cells, before coarsening.

use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use crate::components::{self, BACKGROUND, Components};
use crate::format::Format;
use crate::map::Map;
use crate::margin::{self, Building};
use crate::marker::Role;
use crate::mask::Mask;

/// The fewest cells in a coarse piece that is chosen only because the user's point has fallen in it.
const MIN_CHOSEN_CELLS: usize = 16;

/// The place that the user has named as the play area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    /// The index of a walkable cell of the source.
    index: usize,
    /// The map's coarsening factor when the place was named.
    factor: usize,
}

/// The play area on the source's cells.
pub(crate) struct PlayArea {
    pub(crate) cells: Mask,
    choice: Option<Choice>,
}

/// The connected areas of a coarsened map, and the one that is played in.
pub(crate) struct CoarseAreas {
    pub(crate) factor: usize,
    pub(crate) floor: Mask,
    pub(crate) areas: Components,
    /// The label of the area that is played in, unless nothing is left of the play area.
    pub(crate) kept: Option<usize>,
    /// The number of that area's cells that are in the play area.
    pub(crate) kept_cells: usize,
}

impl Map {
    /// The centre of a walkable cell whose connected area is the play area, or `None` if no cell of it is left.
    ///
    /// By default the play area is the largest connected area, unless that is a margin round a building. If coarsening
    /// has split the play area, its largest piece is used.
    pub fn play_area(&self) -> Option<Point> {
        let play_area = self.source_play_area()?;
        let coarse = play_area.coarsened(Mask::floor_of(&self.raster), self.factor());
        let kept = coarse.kept?;
        let mut kept_cells = (0..coarse.floor.cells.len()).filter(|&block| coarse.areas.label(block) == kept);
        let block = kept_cells.find(|&block| play_area.holds_block(&coarse.floor, block, coarse.factor))?;
        Some(coarse.floor.cell_at(block).centre())
    }

    /// Whether a marker or [`Map::set_play_area`] has chosen the play area.
    pub fn is_play_area_named(&self) -> bool {
        self.choice.is_some()
    }

    /// Makes the connected area round `point`, in the map's present cells, the play area. Fails if `point` is not on
    /// walkable ground.
    pub fn set_play_area(&mut self, point: Point) -> Result<(), Invalid> {
        let point = self.uncovered(point);
        let floor = Mask::floor_of(&self.raster);
        let Some(block) = floor.index_at(point) else {
            let (width, height) = self.size();
            return Err(Invalid::new(format!(
                "{point} is outside the map, which is {width} x {height} cells"
            )));
        };
        if !floor.cells[block] {
            // The grid's error names the nearest floor.
            return self.to_grid()?.check_walkable(point);
        }
        self.choice = Some(Choice { index: self.source_index(point), factor: self.factor() });
        self.warn_of_loss();
        Ok(())
    }

    /// Whether `point`, in the map's present cells, is on the empty floor round a building.
    pub fn is_in_margin(&self, point: Point) -> bool {
        let (width, height) = self.size();
        let is_on_map = (0.0..width as f32).contains(&point.x) && (0.0..height as f32).contains(&point.y);
        is_on_map && self.building().is_some_and(|building| building.margin.cells[self.source_index(point)])
    }

    /// Closes the gaps in a scanned building's outer wall with see-through barriers, so that the inside is a connected
    /// area of its own. Returns whether there were any. Does nothing if the user's play area is not the inside.
    ///
    /// Call this before [`Map::coarsen_to_at_most`], which would otherwise count a way round the outside as a connection.
    pub fn close_margin(&mut self) -> bool {
        let Some(building) = self.building().cloned() else { return false };
        if self.choice.is_some_and(|choice| !building.inside.cells[choice.index]) {
            return false;
        }
        let source = self.source_mut();
        let mut has_gaps = false;
        building.inside.for_each_boundary_side(|_, outer| {
            if source.terrain[outer].is_walkable() {
                source.terrain[outer] = Terrain::barrier(source.terrain[outer].occlusion());
                has_gaps = true;
            }
        });
        if has_gaps {
            self.resample();
            self.warn_of_loss();
        }
        has_gaps
    }

    /// Applies and removes the marker that names the play area, if one is drawn.
    pub(crate) fn take_area_marker(&mut self) -> Result<(), Invalid> {
        let drawn: Vec<_> = self.markers.extract_if(.., |marker| marker.role == Role::Area).collect();
        let blame = |label: &str, problem: &str| Invalid::new(format!("{label}: {problem}"));
        if let Some(second) = drawn.get(1) {
            return Err(blame(&second.label, "a map can have only one `play-area`"));
        }
        let Some(marker) = drawn.first() else { return Ok(()) };
        self.set_play_area(marker.points[0]).map_err(|bad| blame(&marker.label, bad.problem()))
    }

    /// The play area on the source's cells, or `None` if the source has no floor.
    pub(crate) fn source_play_area(&self) -> Option<PlayArea> {
        let choice = self.choice;
        let building = self.building();
        if let Some(Building { inside, .. }) = building.map(Arc::as_ref)
            && choice.is_none_or(|choice| inside.cells[choice.index])
        {
            return Some(PlayArea { cells: inside.clone(), choice });
        }
        let floor = Mask::floor_of(self.source());
        let areas = Components::of(&floor);
        let area = choice.map(|choice| areas.label(choice.index)).or_else(|| areas.largest())?;
        Some(PlayArea { cells: floor.select(|index| areas.label(index) == area), choice })
    }

    fn building(&self) -> Option<&Arc<Building>> {
        let find = || {
            let floor = Mask::floor_of(self.source());
            margin::find(&floor, self.source_scale(), self.format == Format::Ros).map(Arc::new)
        };
        self.building.get_or_init(find).as_ref()
    }

    /// The index of the source's cell under `point`, which is on the map and in its present cells.
    fn source_index(&self, point: Point) -> usize {
        let source = self.source();
        // A partial block at the right or bottom edge reaches past the source.
        let x = ((f64::from(point.x) * self.factor() as f64) as u32).min(source.width - 1);
        let y = ((f64::from(point.y) * self.factor() as f64) as u32).min(source.height - 1);
        (y * source.width + x) as usize
    }
}

impl PlayArea {
    /// Finds the piece of the play area that is played in on `floor`, which is the source's coarsened by `factor`.
    pub(crate) fn coarsened(&self, floor: Mask, factor: usize) -> CoarseAreas {
        let areas = Components::of(&floor);
        let mut counts = vec![0; areas.sizes.len()];
        for block in 0..floor.cells.len() {
            if floor.cells[block] && self.holds_block(&floor, block, factor) {
                counts[areas.label(block)] += 1;
            }
        }
        let chosen = self.choice.and_then(|choice| {
            let area = areas.label(self.block_of(choice.index, &floor, factor));
            let min_cells = if choice.factor == factor { 1 } else { MIN_CHOSEN_CELLS };
            (area != BACKGROUND && counts[area] >= min_cells).then_some(area)
        });
        let kept = chosen.or_else(|| components::greatest(&counts));
        CoarseAreas { factor, floor, areas, kept, kept_cells: kept.map_or(0, |area| counts[area]) }
    }

    /// The index in `coarse` of the block that holds the source's cell at `index`.
    pub(crate) fn block_of(&self, index: usize, coarse: &Mask, factor: usize) -> usize {
        index / self.cells.width / factor * coarse.width + index % self.cells.width / factor
    }

    /// A walkable block lies within one connected area, so its first cell stands for it.
    fn holds_block(&self, coarse: &Mask, block: usize, factor: usize) -> bool {
        self.cells.cells[(block / coarse.width * self.cells.width + block % coarse.width) * factor]
    }
}
