//! A binary image with one flag for each cell of a map.

use posse_common::geometry::{Cell, Point};

use crate::raster::Raster;

/// A set of cells, which are addressed by their index in row-major order.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) cells: Vec<bool>,
}

impl Mask {
    pub(crate) fn filled(width: usize, height: usize, value: bool) -> Self {
        Self { width, height, cells: vec![value; width * height] }
    }

    /// The walkable cells of `raster`.
    pub(crate) fn floor_of(raster: &Raster) -> Self {
        let cells = raster.terrain.iter().map(|cell| cell.is_walkable()).collect();
        Self { width: raster.width as usize, height: raster.height as usize, cells }
    }

    /// A mask of the same size, of the indices for which `is_set` holds.
    pub(crate) fn select(&self, is_set: impl Fn(usize) -> bool) -> Self {
        let mut selected = Self::filled(self.width, self.height, false);
        for (index, cell) in selected.cells.iter_mut().enumerate() {
            *cell = is_set(index);
        }
        selected
    }

    pub(crate) fn inverted(&self) -> Self {
        self.select(|index| !self.cells[index])
    }

    pub(crate) fn count(&self) -> usize {
        self.cells.iter().filter(|&&cell| cell).count()
    }

    /// Downsamples by `factor`. A block is set if all its cells are.
    pub(crate) fn coarsened(&self, factor: usize) -> Self {
        let mut coarse = Self::filled(self.width.div_ceil(factor), self.height.div_ceil(factor), true);
        for (y, row) in self.cells.chunks(self.width).enumerate() {
            let mut x = 0;
            // Skipping to the next clear cell is much quicker than testing each block, as most cells are alike.
            while let Some(offset) = row.get(x..).and_then(|rest| rest.iter().position(|&cell| !cell)) {
                let column = (x + offset) / factor;
                coarse.cells[y / factor * coarse.width + column] = false;
                x = (column + 1) * factor;
            }
        }
        coarse
    }

    /// The index of the cell that holds `point`, or `None` if the point is off the map.
    pub(crate) fn index_at(&self, point: Point) -> Option<usize> {
        let is_on_map =
            (0.0..self.width as f32).contains(&point.x) && (0.0..self.height as f32).contains(&point.y);
        is_on_map.then(|| point.y as usize * self.width + point.x as usize)
    }

    pub(crate) fn cell_at(&self, index: usize) -> Cell {
        Cell::new((index % self.width) as i32, (index / self.width) as i32)
    }

    /// The cells that share a side with the cell at `index`, whether set or not. Beyond the map's edge the cell itself
    /// stands in, which a search has already visited.
    #[inline]
    pub(crate) fn neighbours(&self, index: usize) -> [usize; 4] {
        let x = index % self.width;
        [
            if x > 0 { index - 1 } else { index },
            if x + 1 < self.width { index + 1 } else { index },
            if index >= self.width { index - self.width } else { index },
            if index + self.width < self.cells.len() { index + self.width } else { index },
        ]
    }

    /// Calls `visit` with the set cell and the clear cell of each side that lies between one of each.
    pub(crate) fn for_each_boundary_side(&self, mut visit: impl FnMut(usize, usize)) {
        let cells = &self.cells[..];
        let mut report = |one: usize, other: usize| {
            if cells[one] { visit(one, other) } else { visit(other, one) }
        };
        for start in (0..cells.len()).step_by(self.width) {
            for index in start..start + self.width {
                if index > start && cells[index] != cells[index - 1] {
                    report(index, index - 1);
                }
                if start > 0 && cells[index] != cells[index - self.width] {
                    report(index, index - self.width);
                }
            }
        }
    }

    /// The cells along the map's four sides, clockwise from the top left. A corner appears once for each of its sides.
    pub(crate) fn edge(&self) -> Vec<usize> {
        let top = 0..self.width;
        let right = (0..self.height).map(|y| (y + 1) * self.width - 1);
        let bottom = (self.cells.len() - self.width..self.cells.len()).rev();
        let left = (0..self.height).rev().map(|y| y * self.width);
        top.chain(right).chain(bottom).chain(left).collect()
    }
}
