//! The doors that a file hangs on its map.

use posse_common::geometry::CellBox;
use posse_common::grid::Grid;
use posse_common::ids::check_name;
use posse_common::limits::MAX_CHANGED_CELLS;
use posse_common::spec::{Invalid, count_within};
use posse_world_core::DoorSetup;

use crate::file::Door;
use crate::roles::each;

pub(crate) fn hang(listed: &[Door], grid: &Grid) -> Result<Vec<DoorSetup>, Invalid> {
    let (mut doors, mut covered) = (Vec::<DoorSetup>::new(), 0);
    each("doors", listed, |door| {
        check_name(&door.name).map_err(|bad| bad.under("name"))?;
        if doors.iter().any(|earlier| earlier.name == door.name) {
            return Err(Invalid::new(format!("two doors are called `{}`", door.name)).under("name"));
        }
        if door.swings.contains(&0) || !door.swings.is_sorted_by(|earlier, later| earlier < later) {
            return Err(Invalid::new("the ticks must rise, from 1").under("swings"));
        }
        let mut hung = DoorSetup::new(&door.name, doorway(door, grid)?);
        (hung.open, hung.swings) = (door.open, door.swings.iter().copied().collect());
        covered += hung.cells.area();
        count_within("cells in all doors", covered, 0..=MAX_CHANGED_CELLS)?;
        doors.push(hung);
        Ok(())
    })?;
    Ok(doors)
}

fn doorway(door: &Door, grid: &Grid) -> Result<CellBox, Invalid> {
    let end = |key, point| {
        grid.check_inside(point).map(|()| CellBox::around(point, 0.0)).map_err(|bad| bad.under(key))
    };
    let cells = end("at", door.at)?.union(end("to", door.to.unwrap_or(door.at))?);
    match cells.cells().find(|&cell| !grid.is_walkable(cell)) {
        Some(cell) => Err(Invalid::new(format!(
            "{} is not on walkable ground; draw the map with the door open",
            cell.centre()
        ))
        .under("at")),
        None => Ok(cells),
    }
}
