//! Paints features, which are measured in pixels, onto a grid of cells.

use std::collections::BTreeSet;
use std::ops::Range;

use posse_common::geometry::Cell;
use posse_common::grid::Terrain;
use posse_common::spec::{Invalid, count_within};

use super::feature::{Feature, Rectangle};
use super::meaning::Meaning;
use super::project::Level;
use crate::raster::{MAX_CELLS, Raster};

/// A level's cells, with their size in pixels.
pub(super) struct Canvas {
    pub(super) raster: Raster,
    cell_size: f64,
    /// The level's width and height, in pixels.
    level_size: [f64; 2],
}

/// The side of a cell, in pixels, for painting `features`: the finest grid of their IntGrid and tile layers, or else of
/// their entity layers. An entity layer's grid is only for snapping, and may be much finer than the level's.
pub(super) fn cell_size<'a>(features: impl Iterator<Item = &'a Feature<'a>>) -> Option<f64> {
    let sizes = features.map(|feature| (!feature.is_on_grid(), feature.layer.grid_size.0));
    sizes.min_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1))).map(|(_, size)| size)
}

impl Canvas {
    /// Creates a canvas of floor cells.
    pub(super) fn new(level: &Level, cell_size: f64) -> Result<Self, Invalid> {
        let level_size = [level.px_wid, level.px_hei].map(|pixels| pixels.size() as f64);
        let [width, height] = level_size.map(|pixels| (pixels / cell_size).ceil() as u64);
        Ok(Self { raster: Raster::all_floor(width, height)?, cell_size, level_size })
    }

    /// Fails if `features` together cover too many cells to visit.
    pub(super) fn check_work(&self, features: &[&Feature<'_>]) -> Result<(), Invalid> {
        let mut work = 0;
        for rectangle in features.iter().flat_map(|feature| feature.rectangles()) {
            let [columns, rows] = self.spans(rectangle);
            work += (columns.len() * rows.len()) as u64;
        }
        count_within("cells in all layers", work, 0..=MAX_CELLS)
    }

    /// Adds the walls, barriers and foliage of `features`, and then their bridges.
    pub(super) fn paint(&mut self, features: &[&Feature<'_>]) {
        for feature in features {
            let Some(terrain) = feature.meaning.terrain() else { continue };
            for rectangle in feature.rectangles() {
                for cell in self.cells(rectangle) {
                    self.raster.overlay(cell, terrain);
                }
            }
        }
        let bridges = features.iter().filter(|feature| feature.meaning == Meaning::Bridge);
        for rectangle in bridges.flat_map(|bridge| bridge.rectangles()) {
            for cell in self.cells(rectangle) {
                let index = self.index(cell);
                if self.raster.terrain[index] == Terrain::SEE_THROUGH {
                    self.raster.terrain[index] = Terrain::FLOOR;
                }
            }
        }
    }

    /// Makes walls of the cells that `features` leave unmarked. Foliage on another layer than the floor's marks
    /// nothing, since it may stand outside the building.
    pub(super) fn wall_in(&mut self, features: &[&Feature<'_>]) {
        let floors = features.iter().filter(|feature| feature.meaning == Meaning::Floor);
        let floor_layers: BTreeSet<&str> = floors.map(|feature| feature.layer.name.as_str()).collect();
        self.raster.terrain.fill(Terrain::WALL);
        for feature in features {
            let is_foliage = feature.meaning.terrain().is_some_and(Terrain::is_walkable);
            if is_foliage && !floor_layers.contains(feature.layer.name.as_str()) {
                continue;
            }
            for rectangle in feature.rectangles() {
                for cell in self.cells(rectangle) {
                    let index = self.index(cell);
                    self.raster.terrain[index] = Terrain::FLOOR;
                }
            }
        }
    }

    /// Whether any cell of `rectangle` is blocked.
    pub(super) fn blocks_part_of(&self, rectangle: Rectangle) -> bool {
        self.cells(rectangle).any(|cell| !self.raster.terrain[self.index(cell)].is_walkable())
    }

    fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.raster.width as usize + cell.x as usize
    }

    fn cells(&self, rectangle: Rectangle) -> impl Iterator<Item = Cell> + use<> {
        let [columns, rows] = self.spans(rectangle);
        rows.flat_map(move |y| columns.clone().map(move |x| Cell::new(x, y)))
    }

    /// The columns and the rows of the cells that `rectangle` covers.
    fn spans(&self, Rectangle { left, top, width, height }: Rectangle) -> [Range<i32>; 2] {
        [self.span(left, width, self.level_size[0]), self.span(top, height, self.level_size[1])]
    }

    /// The cells, along one axis, whose centres an interval contains, or else the one cell that holds its middle.
    /// Intervals that touch therefore get cells that touch, and a room of thin walls stays closed.
    fn span(&self, start: f64, length: f64, level_length: f64) -> Range<i32> {
        let end = start + length.max(0.0);
        if start >= level_length || end <= 0.0 && start < 0.0 {
            return 0..0;
        }
        let count = (level_length / self.cell_size).ceil();
        let first_centre_from = |pixel: f64| (pixel / self.cell_size - 0.5).ceil().max(0.0);
        let first = first_centre_from(start);
        // The last cell's centre may lie outside the level, and a wall that reaches the edge must still cover it.
        let past_last = if end >= level_length { count } else { first_centre_from(end) };
        if first < past_last {
            return first as i32..past_last as i32;
        }
        let middle = (start.midpoint(end) / self.cell_size).clamp(0.0, count - 1.0) as i32;
        middle..middle + 1
    }
}
