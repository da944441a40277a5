//! Converts the doors, lamps, lockers, vents and regions of light that are drawn on a map into tables.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Grid;
use posse_common::ids::check_name;
use posse_common::limits::MAX_CHANGED_CELLS;
use posse_common::spec::{Invalid, count_within};
use posse_config::fixtures::{check_dead_end, default_name, doorway};
use posse_maps::{Marker, Role};
use serde_json::json;

use super::table::DrawnTable;

/// A lamp that is drawn on a wall hangs over the floor within this many cells.
const BRACKET: f32 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Scenery {
    pub(super) doors: Vec<DrawnTable>,
    pub(super) lamps: Vec<DrawnTable>,
    pub(super) lockers: Vec<DrawnTable>,
    pub(super) vents: Vec<DrawnTable>,
    pub(super) light_regions: Vec<DrawnTable>,
    names: BTreeSet<String>,
    /// The cells of the doors, lockers and vents.
    covered: BTreeMap<Cell, Role>,
}

impl Scenery {
    /// Whether a locker or a vent is drawn over `cell`.
    pub(super) fn encloses(&self, cell: Cell) -> bool {
        self.covered.get(&cell).is_some_and(|&role| role != Role::Door)
    }

    /// Completes the table of a marker between two `corners`, adds it, and returns its cells.
    pub(super) fn add(
        &mut self,
        marker: &Marker,
        mut drawn: DrawnTable,
        corners: [Point; 2],
        grid: &Grid,
    ) -> Result<CellBox, Invalid> {
        let cells =
            self.fit(marker.role, CellBox { min: corners[0].cell(), max: corners[1].cell() }, grid)?;
        let name = self.free_name(marker, cells.min)?;
        let table = &mut drawn.table;
        table.insert("name".to_owned(), name.into());
        table.insert("at".to_owned(), json!(cells.min.centre()));
        if marker.role != Role::Lamp {
            table.insert("to".to_owned(), json!(cells.max.centre()));
        }
        // An editor writes an unset text property as an empty one.
        table.retain(|_, value| *value != "");
        let list = match marker.role {
            Role::Door => {
                table.entry("by_hand").or_insert(true.into());
                &mut self.doors
            }
            Role::Lamp => &mut self.lamps,
            Role::Locker => &mut self.lockers,
            Role::Vent => &mut self.vents,
            _ => &mut self.light_regions,
        };
        list.push(drawn);
        if !matches!(marker.role, Role::Lamp | Role::LightRegion) {
            self.covered.extend(cells.cells().map(|cell| (cell, marker.role)));
        }
        Ok(cells)
    }

    /// The cells that a marker which is drawn over `drawn` takes.
    fn fit(&self, role: Role, drawn: CellBox, grid: &Grid) -> Result<CellBox, Invalid> {
        let cells = drawn.intersection(grid.bounds());
        if cells.area() == 0 {
            return Err(Invalid::new("it is outside the map"));
        }
        let cells = match role {
            Role::LightRegion => return Ok(cells),
            Role::Lamp if grid.terrain(cells.min).transparency() > 0.0 => return Ok(cells),
            Role::Lamp => {
                let floor = grid.floor_near(cells.min.centre(), BRACKET);
                return Ok(CellBox::around(floor.ok_or_else(|| Invalid::new("it is inside a wall"))?, 0.0));
            }
            Role::Door => doorway(cells, grid, true).map_err(|bad| Invalid::new(bad.problem()))?,
            _ => cells,
        };
        count_within(
            "cells in all doors, lockers and vents",
            self.covered.len() + cells.area(),
            0..=MAX_CHANGED_CELLS,
        )?;
        // Two lengths of a vent overlap at a bend.
        let overlapped = cells.cells().find_map(|cell| {
            self.covered.get(&cell).filter(|&&other| (other, role) != (Role::Vent, Role::Vent))
        });
        if let Some(other) = overlapped {
            return Err(Invalid::new(format!("it overlaps a {}", other.name())));
        }
        if role == Role::Locker
            && !cells
                .cells()
                .flat_map(Cell::sides)
                .any(|cell| !cells.contains(cell) && grid.is_walkable(cell))
        {
            return Err(Invalid::new("it has no open floor beside it"));
        }
        if role == Role::Locker {
            let is_locker = |cell| self.covered.get(&cell) == Some(&Role::Locker);
            check_dead_end(cells, is_locker, |cell| {
                grid.is_walkable(cell) && !self.covered.contains_key(&cell)
            })?;
        }
        Ok(cells)
    }

    /// The marker's own name, or one made from its position if it has none or a copy has taken it.
    fn free_name(&mut self, marker: &Marker, corner: Cell) -> Result<String, Invalid> {
        let stem = if marker.name.is_empty() { marker.role.name() } else { &marker.name };
        let placed = default_name(stem, corner);
        let numbered = (2..).map(|number| format!("{placed}-{number}"));
        let mut names = [marker.name.clone(), placed.clone()].into_iter().chain(numbered);
        let name = names
            .find(|name| !name.is_empty() && !self.names.contains(name))
            .expect("the names never run out");
        check_name(&name)?;
        self.names.insert(name.clone());
        Ok(name)
    }
}
