//! What a level's doors mean for its routes and its intruders.

use std::collections::BTreeSet;

use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Access, Fixture, FixtureKind, Grid, MapView};
use posse_common::units::Metres;
use posse_scene::{Plan, Setup};

use crate::fixtures::flood;

/// A door that can be walked round within this distance of it closes nothing.
const WAY_ROUND: Metres = Metres(2.0);

/// The kinds of key without which a guard cannot walk from one of `places` to all the others.
pub(crate) fn keys_between(places: &[Point], map: &MapView) -> BTreeSet<String> {
    let key_of = |fixture: &Fixture| match &fixture.kind {
        FixtureKind::Door { key, .. } => key.clone(),
        _ => None,
    };
    let all: BTreeSet<String> = map.grid().fixtures().iter().filter_map(key_of).collect();
    let connects_without = |missing: Option<&String>| {
        let mut abilities = Abilities::to([Ability::Open]);
        abilities.items.extend(all.iter().filter(|&key| Some(key) != missing).cloned());
        let ground = map.ground(&Access::of_guard(&abilities).lasting());
        places.windows(2).all(|pair| ground.connects(pair[0].cell(), pair[1].cell()))
    };
    all.iter().filter(|&key| connects_without(None) && !connects_without(Some(key))).cloned().collect()
}

/// What is allowed, but probably a mistake.
pub fn warnings(setup: &Setup) -> Vec<String> {
    let mut warnings = Vec::new();
    let doors = setup.grid.fixtures().iter().filter(|fixture| fixture.is_door());
    for door in doors.filter(|door| can_be_walked_round(door, &setup.grid)) {
        warnings.push(format!(
            "the door `{}` can be walked round; make `at` and `to` span a gap in a wall",
            door.name
        ));
    }
    let map = MapView::new(setup.grid.clone());
    for target in &setup.targets {
        let Plan::Heist { objective, .. } = target.plan else { continue };
        let ground = map.ground(&Access::of_intruder(&target.items));
        let starts = if target.entries.is_empty() { &[setup.area[0].centre()][..] } else { &target.entries };
        if starts.iter().any(|start| !ground.connects(start.cell(), objective.cell())) {
            warnings.push(format!(
                "`{}` can reach its objective only with a key taken from a guard, which the bot does not set out to get",
                target.name
            ));
        }
    }
    warnings
}

fn can_be_walked_round(door: &Fixture, grid: &Grid) -> bool {
    let near = door.cells.expanded(grid.scale().cells(WAY_ROUND).clamp(1.0, 64.0) as i32);
    let is_floor =
        |cell: Cell| near.contains(cell) && grid.is_walkable(cell) && grid.fixture_at(cell).is_none();
    let sides: Vec<Cell> = door.cells.cells().flat_map(Cell::sides).filter(|&cell| is_floor(cell)).collect();
    let has_floor_at = |dx, dy| door.cells.cells().any(|cell| is_floor(cell.shifted(dx, dy)));
    // A door with floor on one side alone leads into another fixture.
    let is_a_passage =
        [(1, 0), (0, 1)].into_iter().any(|(dx, dy)| has_floor_at(dx, dy) && has_floor_at(-dx, -dy));
    is_a_passage && {
        let reached = flood(sides[0], is_floor);
        sides.iter().all(|side| reached.contains(side))
    }
}
