//! Draws doors, which are opaque while closed and translucent while open.

use std::collections::BTreeMap;

use posse_common::geometry::Cell;
use posse_common::grid::Terrain;
use posse_common::limits::MAX_CHANGED_CELLS;
use posse_proto::v1::DoorState;

use super::canvas::Canvas;
use crate::palette::PALETTE;

/// Maps each cell of each door to whether the door is open. At most `MAX_CHANGED_CELLS` cells are read.
pub(super) fn cells(doors: &[DoorState]) -> BTreeMap<Cell, bool> {
    let covered = |&DoorState { x, y, width, height, open, .. }: &DoorState| {
        (0..u64::from(width) * u64::from(height)).map(move |index| {
            let right = index % u64::from(width);
            let down = index / u64::from(width);
            (Cell::new((u64::from(x) + right) as i32, (u64::from(y) + down) as i32), open)
        })
    };
    doors.iter().flat_map(covered).take(MAX_CHANGED_CELLS).collect()
}

/// The terrain changes that turn the cells of closed doors into walls.
pub(super) fn closed(cells: &BTreeMap<Cell, bool>) -> Vec<(Cell, Terrain)> {
    cells.iter().filter(|&(_, &open)| !open).map(|(&cell, _)| (cell, Terrain::WALL)).collect()
}

pub(super) fn draw(canvas: &mut Canvas, cells: &BTreeMap<Cell, bool>) {
    canvas.shade(|point| {
        let opacity = match cells.get(&point.cell()) {
            Some(true) => 0.25,
            Some(false) => 1.0,
            None => 0.0,
        };
        (PALETTE.door, opacity)
    });
}
