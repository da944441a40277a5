//! Builds and checks the doors that a scenario file lists.

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Grid;
use posse_common::ids::check_name;
use posse_common::limits::MAX_CHANGED_CELLS;
use posse_common::spec::{Invalid, count_within};
use posse_world_core::DoorSetup;

use crate::file::Door;
use crate::roles::each;

/// Builds the doors. Names must be unique, and each door's `swings` must be strictly increasing ticks from 1.
///
/// On a map that `has_resolution`, the cell size decides which cells are wall, so a door may overlap its frame.
pub(crate) fn build_doors(
    listed: &[Door],
    grid: &Grid,
    has_resolution: bool,
) -> Result<Vec<DoorSetup>, Invalid> {
    let mut doors = Vec::<DoorSetup>::new();
    let mut covered = 0;
    each("doors", listed, |door| {
        check_name(&door.name).map_err(|bad| bad.under("name"))?;
        if doors.iter().any(|earlier| earlier.name == door.name) {
            return Err(Invalid::new(format!("two doors are called `{}`", door.name)).under("name"));
        }
        if door.swings.contains(&0) || !door.swings.is_sorted_by(|earlier, later| earlier < later) {
            return Err(Invalid::new("the ticks must rise, from 1").under("swings"));
        }
        let mut setup = DoorSetup::new(&door.name, doorway(door, grid, has_resolution)?);
        setup.open = door.open;
        setup.swings = door.swings.iter().copied().collect();
        covered += setup.cells.area();
        count_within("cells in all doors", covered, 0..=MAX_CHANGED_CELLS)?;
        doors.push(setup);
        Ok(())
    })?;
    Ok(doors)
}

/// The box of cells from a door's `at` to its `to`. Every cell must be walkable on the map, once any that
/// `may_overlap` the frame are left out.
fn doorway(door: &Door, grid: &Grid, may_overlap: bool) -> Result<CellBox, Invalid> {
    let end = |key, point| -> Result<CellBox, Invalid> {
        grid.check_inside(point).map_err(|bad| bad.under(key))?;
        Ok(CellBox::around(point, 0.0))
    };
    let mut cells = end("at", door.at)?.union(end("to", door.to.unwrap_or(door.at))?);
    if may_overlap {
        let closed = || {
            Invalid::new("it covers no gap in a wall; draw the door open, or use smaller cells").under("at")
        };
        cells = without_frame(cells, grid).ok_or_else(closed)?;
    }
    match cells.cells().find(|&cell| !grid.is_walkable(cell)) {
        Some(cell) => Err(Invalid::new(format!(
            "{} is not on walkable ground; draw the map with the door open",
            cell.centre()
        ))
        .under("at")),
        None => Ok(cells),
    }
}

/// Shortens a door at both ends until its first and last cross-sections have no wall. Returns `None` if none is left.
fn without_frame(door: CellBox, grid: &Grid) -> Option<CellBox> {
    let CellBox { min, max } = door;
    let sections: Vec<CellBox> = if max.x - min.x >= max.y - min.y {
        (min.x..=max.x).map(|x| CellBox { min: Cell::new(x, min.y), max: Cell::new(x, max.y) }).collect()
    } else {
        (min.y..=max.y).map(|y| CellBox { min: Cell::new(min.x, y), max: Cell::new(max.x, y) }).collect()
    };
    sections
        .into_iter()
        .filter(|section| section.cells().all(|cell| grid.is_walkable(cell)))
        .reduce(CellBox::union)
}
