//! Furnishes a map with the doors, light, lamps, lockers, vents and loot that a scenario file lists, and checks them.

use std::collections::BTreeSet;
use std::sync::Arc;

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::{Fixture, FixtureKind, Grid, Lighting, MapView};
use posse_common::limits::MAX_LAMP_RADIUS;
use posse_common::spec::{Invalid, within};
use posse_common::units::Metres;
use posse_scene::{FixtureSchedule, Plan, Setup};

use crate::file::File;
use crate::fixture_tables::{Door, Enclosure, Lamp};
use crate::lists::each;

/// The default of a lamp's `radius`.
const LAMP_RADIUS: Metres = Metres(6.0);
/// The open sides of a locker must connect within this many cells of it.
const WAY_ROUND: i32 = 3;

/// Puts everything but the loot on the map of `setup`.
pub fn furnish(file: &File, setup: &mut Setup, has_resolution: bool) -> Result<(), Invalid> {
    let bare = setup.grid.clone();
    // Each is tried on a view first, so that an error can name its table.
    let mut view = MapView::new(bare.clone());
    let mut add = |fixture: Fixture| view.add_fixture(fixture).map(drop);
    let mut schedules = each("doors", &file.doors, |door| {
        add(door_fixture(door, file.is_by_hand(door), &bare, has_resolution)?)?;
        schedule(&door.name, door.open, &door.swings).map_err(|bad| bad.under("swings"))
    })?;
    each("lockers", &file.lockers, |locker| add(enclosure(locker, FixtureKind::Locker, &bare)?))?;
    each("vents", &file.vents, |vent| add(enclosure(vent, FixtureKind::Vent, &bare)?))?;
    schedules.extend(each("lamps", &file.lamps, |lamp| {
        let fixture = lamp_fixture(lamp, &bare)?;
        let schedule = schedule(&fixture.name, fixture.usual_state(), &lamp.switches);
        add(fixture)?;
        schedule.map_err(|bad| bad.under("switches"))
    })?);
    check_ways_in(file, view.grid())?;
    let lighting = lighting(file, &bare)?;
    if !view.grid().fixtures().is_empty() || !lighting.is_daylight() {
        let furnished = Grid::clone(&bare).with_fixtures(view.grid().fixtures().to_vec())?;
        setup.grid = Arc::new(furnished.with_lighting(lighting).map_err(|bad| bad.under("light_regions"))?);
    }
    setup.schedules = schedules;
    Ok(())
}

/// Puts each target's loot at its objective. Targets with one objective may share their loot.
pub(crate) fn place_loot(setup: &mut Setup) -> Result<(), Invalid> {
    for (index, target) in setup.targets.iter().enumerate() {
        let Some(name) = &target.loot else { continue };
        let blame = |bad: Invalid| Invalid::new(bad.problem()).under(format!("targets[{index}].loot"));
        let Plan::Heist { objective, .. } = target.plan else {
            return Err(blame(Invalid::new("it needs an `objective` to lie at")));
        };
        let loot =
            Fixture { name: name.clone(), cells: CellBox::around(objective, 0.0), kind: FixtureKind::Loot };
        if !setup.grid.fixtures().contains(&loot) {
            setup.grid = Arc::new(Grid::clone(&setup.grid).with_fixtures([loot]).map_err(blame)?);
        }
    }
    Ok(())
}

/// The name of a fixture that is given none. A serial number would tell a guard with no map how many it has not seen.
pub fn default_name(kind: &str, cell: Cell) -> String {
    format!("{kind}-{}-{}", cell.x, cell.y)
}

fn schedule(name: &str, starts_on: bool, toggles: &[u64]) -> Result<FixtureSchedule, Invalid> {
    if toggles.contains(&0) || !toggles.is_sorted_by(|earlier, later| earlier < later) {
        return Err(Invalid::new("the ticks must rise, from 1"));
    }
    let mut schedule = FixtureSchedule::new(name, starts_on);
    schedule.toggles = toggles.iter().copied().collect();
    Ok(schedule)
}

/// On a map that `has_resolution`, the cell size decides which cells are wall, so a door may overlap its frame.
fn door_fixture(
    door: &Door,
    is_by_hand: bool,
    grid: &Grid,
    has_resolution: bool,
) -> Result<Fixture, Invalid> {
    let kind = match (is_by_hand, &door.key) {
        (true, key) => FixtureKind::Door { key: key.clone(), is_kept_open: door.open },
        (false, None) => FixtureKind::RemoteDoor,
        (false, Some(_)) => return Err(Invalid::new("only a door that opens by hand has one").under("key")),
    };
    Ok(Fixture {
        name: door.name.clone(),
        cells: doorway(cell_box(door.at, door.to, grid)?, grid, has_resolution)?,
        kind,
    })
}

fn enclosure(table: &Enclosure, kind: FixtureKind, grid: &Grid) -> Result<Fixture, Invalid> {
    let cells = cell_box(table.at, table.to, grid)?;
    Ok(Fixture {
        name: table.name.clone().unwrap_or_else(|| default_name(kind.name(), cells.min)),
        cells,
        kind,
    })
}

fn lamp_fixture(lamp: &Lamp, grid: &Grid) -> Result<Fixture, Invalid> {
    let cells = cell_box(lamp.at, None, grid)?;
    if grid.terrain(cells.min).transparency() == 0.0 {
        grid.check_walkable(lamp.at).map_err(|bad| bad.under("at"))?;
    }
    let kind = FixtureKind::Lamp {
        radius: lamp.radius.unwrap_or(grid.scale().cells(LAMP_RADIUS).clamp(0.5, MAX_LAMP_RADIUS)),
        brightness: lamp.brightness.unwrap_or(1.0),
        has_switch: lamp.by_hand.unwrap_or(true),
        is_kept_on: lamp.on.unwrap_or(true),
    };
    Ok(Fixture { name: lamp.name.clone().unwrap_or_else(|| default_name("lamp", cells.min)), cells, kind })
}

fn lighting(file: &File, grid: &Grid) -> Result<Lighting, Invalid> {
    let ambient = file.light.ambient.unwrap_or(1.0);
    within("light.ambient", ambient, 0.0..=1.0)?;
    let regions = each("light_regions", &file.light_regions, |region| {
        within("level", region.level, 0.0..=1.0)?;
        Ok((cell_box(region.at, region.to, grid)?, region.level))
    })?;
    Ok(Lighting { ambient, regions })
}

/// Refuses a locker or a vent that is walled in. `grid` has the doors, then the lockers, and then the vents.
fn check_ways_in(file: &File, grid: &Grid) -> Result<(), Invalid> {
    let mut id = file.doors.len();
    each("lockers", &file.lockers, |_| {
        id += 1;
        grid.locker_front(id - 1)
            .ok_or_else(|| Invalid::new("it has no open floor beside it").under("at"))?;
        let is_locker =
            |cell| grid.fixture_at(cell).is_some_and(|id| grid.fixtures()[id].kind == FixtureKind::Locker);
        let is_floor = |cell| grid.is_walkable(cell) && grid.fixture_at(cell).is_none();
        check_dead_end(grid.fixtures()[id - 1].cells, is_locker, is_floor).map_err(|bad| bad.under("at"))
    })?;
    each("vents", &file.vents, |_| {
        id += 1;
        let cells = grid.fixtures()[id - 1].cells;
        let mut beside = cells.cells().flat_map(Cell::sides).filter(|&cell| !cells.contains(cell));
        beside
            .find(|&cell| grid.is_walkable(cell))
            .ok_or_else(|| Invalid::new("it leads nowhere").under("at"))
    })?;
    Ok(())
}

/// Refuses a locker that an intruder could enter on one side of a wall and leave on the other.
/// Lockers that touch count as one.
pub fn check_dead_end(
    locker: CellBox,
    is_locker: impl Fn(Cell) -> bool,
    is_floor: impl Fn(Cell) -> bool,
) -> Result<(), Invalid> {
    let group = flood(locker.min, |cell| locker.contains(cell) || is_locker(cell));
    let bounds = group.iter().fold(locker, |bounds, &cell| bounds.union(CellBox { min: cell, max: cell }));
    let is_way_round =
        |cell: Cell| bounds.expanded(WAY_ROUND).contains(cell) && !group.contains(&cell) && is_floor(cell);
    let mut sides = group.iter().flat_map(|cell| cell.sides()).filter(|&cell| is_way_round(cell));
    let reached = sides.next().map(|first| flood(first, is_way_round)).unwrap_or_default();
    if sides.all(|side| reached.contains(&side)) {
        return Ok(());
    }
    Err(Invalid::new(
        "it would be a way through a wall; put it on the floor beside the wall, or make it a vent",
    ))
}

/// The cells that can be walked to from `start`.
pub(crate) fn flood(start: Cell, can_enter: impl Fn(Cell) -> bool) -> BTreeSet<Cell> {
    let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(cell) = open.pop() {
        if can_enter(cell) && reached.insert(cell) {
            open.extend(cell.sides());
        }
    }
    reached
}

/// The box of cells from `at` to `to`.
fn cell_box(at: Point, to: Option<Point>, grid: &Grid) -> Result<CellBox, Invalid> {
    let end = |key, point| -> Result<CellBox, Invalid> {
        grid.check_inside(point).map_err(|bad| bad.under(key))?;
        Ok(CellBox::around(point, 0.0))
    };
    Ok(end("at", at)?.union(end("to", to.unwrap_or(at))?))
}

/// A door's cells. Every one must be walkable on the map, once any that `may_overlap` the frame are left out.
pub fn doorway(mut cells: CellBox, grid: &Grid, may_overlap: bool) -> Result<CellBox, Invalid> {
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
