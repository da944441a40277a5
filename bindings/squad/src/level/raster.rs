//! The cells of a level while they are made from geometry.

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::{Grid, Terrain};

use super::faces::Face;
use crate::error::Error;
use crate::frame::Frame;
use crate::pose::Vec2;

/// The most tests of a cell against an edge or a triangle. That many take a few seconds.
const MAX_WORK: usize = 400_000_000;
/// A level that overshoots a whole number of cells by less than this share of one gets no further cell.
const SLACK: f64 = 1e-3;

pub(super) struct Raster {
    pub(super) frame: Frame,
    pub(super) bounds: CellBox,
    pub(super) faces: Vec<Face>,
    is_wall: Vec<bool>,
    work: usize,
}

impl Raster {
    /// Floor from one corner to the other.
    pub(super) fn covering(min: Vec2, max: Vec2, cell_metres: f64) -> Result<Self, Error> {
        if min[0] >= max[0] || min[1] >= max[1] {
            return Err(Error::invalid(format!("a level from {min:?} to {max:?} has no area")));
        }
        let count =
            |axis: usize| ((f64::from(max[axis]) - f64::from(min[axis])) / cell_metres - SLACK).ceil() as u64;
        Grid::check_size(count(0), count(1))
            .map_err(|problem| Error::invalid(format!("{problem}; use larger cells")))?;
        let bounds =
            CellBox { min: Cell::new(0, 0), max: Cell::new(count(0) as i32 - 1, count(1) as i32 - 1) };
        let frame = Frame { origin: min.map(f64::from), cell_metres, rows: count(1) as u32, is_y_up: false };
        Ok(Self { frame, bounds, faces: Vec::new(), is_wall: vec![false; bounds.area()], work: 0 })
    }

    /// The cells within `margin` cells of the box around `points`.
    pub(super) fn cells_around(&self, points: &[Point], margin: f32) -> CellBox {
        let boxes = points.iter().map(|&point| CellBox::around(point, margin));
        boxes.reduce(CellBox::union).unwrap_or(self.bounds).intersection(self.bounds)
    }

    /// Counts work that is about to be done, and refuses geometry that needs too much.
    pub(super) fn spend(&mut self, tests: usize) -> Result<(), Error> {
        self.work = self.work.saturating_add(tests);
        if self.work > MAX_WORK {
            return Err(Error::invalid(
                "the geometry is too detailed for its cells; simplify it, or use larger cells",
            ));
        }
        Ok(())
    }

    pub(super) fn is_floor(&self, cell: Cell) -> bool {
        self.bounds.contains(cell) && !self.is_wall[self.bounds.offset_of(cell)]
    }

    pub(super) fn set_wall(&mut self, cell: Cell) {
        self.is_wall[self.bounds.offset_of(cell)] = true;
    }

    pub(super) fn to_grid(&self) -> Result<Grid, Error> {
        grid_of_walls(self.bounds.max.x as u32 + 1, self.frame.rows, &self.is_wall)
    }
}

/// A grid of wall and floor, from one flag for each cell, row by row.
pub(super) fn grid_of_walls(columns: u32, rows: u32, is_wall: &[bool]) -> Result<Grid, Error> {
    let terrain = is_wall.iter().map(|&is_wall| if is_wall { Terrain::WALL } else { Terrain::FLOOR });
    Ok(Grid::new(columns, rows, terrain.collect())?)
}

/// `grid` with its rows in the opposite order.
pub(super) fn flipped(grid: &Grid) -> Grid {
    let bounds = grid.bounds();
    let terrain = bounds.cells().map(|cell| grid.terrain(Cell::new(cell.x, bounds.max.y - cell.y)));
    Grid::new(grid.width(), grid.height(), terrain.collect()).expect("it has the cells of a grid")
}
