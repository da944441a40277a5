//! Doors: boxes of cells that become wall while closed, on a schedule or on command.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use crate::event::Event;
use crate::setup::DoorSetup;

/// The state of every door.
#[derive(Debug)]
pub(crate) struct Doors(Vec<Door>);

#[derive(Debug)]
struct Door {
    setup: DoorSetup,
    is_open: bool,
    /// The state last scheduled or commanded. An obstructed door stays open while this is false.
    should_be_open: bool,
}

impl Doors {
    /// Every door starts open, as on the base map, and takes its scheduled state at tick 1.
    pub(crate) fn new(setups: &[DoorSetup]) -> Self {
        let open = |setup: &DoorSetup| Door { setup: setup.clone(), is_open: true, should_be_open: true };
        Self(setups.iter().map(open).collect())
    }

    /// Each door, and whether it is open.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&DoorSetup, bool)> {
        self.0.iter().map(|door| (&door.setup, door.is_open))
    }

    /// The index of the door called `name`.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Invalid> {
        Invalid::find("door", name, self.0.iter().map(|door| door.setup.name.as_str()))
    }

    /// Opens and closes doors, and returns whether any moved.
    ///
    /// `commands` says, by index, whether a door should be open, and overrides the schedule. A door does not close
    /// while its cells are occupied, so no body is ever inside a wall.
    pub(crate) fn update(
        &mut self,
        round_tick: u64,
        commands: &BTreeMap<usize, bool>,
        is_occupied: impl Fn(CellBox) -> bool,
        events: &mut Vec<Event>,
    ) -> bool {
        let mut has_moved = false;
        for (index, door) in self.0.iter_mut().enumerate() {
            if let Some(&open) = commands.get(&index) {
                door.should_be_open = open;
            } else if round_tick == 1 || door.setup.swings.contains(&round_tick) {
                door.should_be_open = door.setup.is_open_at(round_tick);
            }
            let open = door.should_be_open || is_occupied(door.setup.cells);
            if door.is_open != open {
                door.is_open = open;
                has_moved = true;
                events.push(Event::Swung { door: door.setup.name.clone(), at: door.setup.centre(), open });
            }
        }
        has_moved
    }

    /// The cells in which the current map differs from the base map: those of the closed doors.
    pub(crate) fn changed_cells(&self) -> Vec<(Cell, Terrain)> {
        let closed = self.0.iter().filter(|door| !door.is_open);
        closed.flat_map(|door| door.setup.cells.cells()).map(|cell| (cell, Terrain::WALL)).collect()
    }
}
