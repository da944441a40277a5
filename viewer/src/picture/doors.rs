//! Doors, which are solid while closed and faint while open.

use std::collections::BTreeMap;

use posse_common::geometry::Cell;
use posse_common::grid::Terrain;
use posse_common::limits::MAX_CHANGED_CELLS;
use posse_proto::v1::DoorState;

use super::canvas::Canvas;
use crate::palette::PALETTE;

/// Each cell of each door, and whether it is open.
pub(super) fn cells(doors: &[DoorState]) -> BTreeMap<Cell, bool> {
    let covered = |&DoorState { x, y, width, height, open, .. }: &DoorState| {
        (0..u64::from(width) * u64::from(height)).map(move |index| {
            let (right, down) = (index % u64::from(width), index / u64::from(width));
            (Cell::new((u64::from(x) + right) as i32, (u64::from(y) + down) as i32), open)
        })
    };
    doors.iter().flat_map(covered).take(MAX_CHANGED_CELLS).collect()
}

pub(super) fn closed(cells: &BTreeMap<Cell, bool>) -> Vec<(Cell, Terrain)> {
    cells.iter().filter(|&(_, &open)| !open).map(|(&cell, _)| (cell, Terrain::WALL)).collect()
}

pub(super) fn draw(canvas: &mut Canvas, cells: &BTreeMap<Cell, bool>) {
    canvas.shade(|point| {
        (PALETTE.door, cells.get(&point.cell()).map_or(0.0, |&open| if open { 0.25 } else { 1.0 }))
    });
}
