//! Doors, which make the map change in play.

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use crate::event::Event;
use crate::intruder::Intruder;
use crate::setup::DoorSetup;
use crate::world::World;

/// It starts open, as the set-up's map has it, and first swings at tick 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Door {
    is_closed: bool,
    should_close: bool,
}

impl World {
    /// Each door, and whether it is open.
    pub fn doors(&self) -> impl Iterator<Item = (&DoorSetup, bool)> {
        self.setup.doors.iter().zip(&self.doors).map(|(setup, door)| (setup, !door.is_closed))
    }

    pub(crate) fn order_door(&mut self, name: &str, open: bool) -> Result<(), Invalid> {
        let index = Invalid::find("door", name, self.setup.doors.iter().map(|door| door.name.as_str()))?;
        self.standing.doors.insert(index, open);
        Ok(())
    }

    /// A door waits for whoever is in the way, so no body is ever inside a wall.
    pub(crate) fn swing_doors(&mut self) {
        let (now, mut has_swung) = (self.round_ticks(), false);
        for index in 0..self.doors.len() {
            let (setup, mut door) = (&self.setup.doors[index], self.doors[index]);
            let planned = (now == 1 || setup.swings.contains(&now)).then(|| setup.is_open_at(now));
            door.should_close =
                self.standing.doors.remove(&index).or(planned).map_or(door.should_close, |open| !open);
            let closes = door.should_close && !self.has_a_body_in(setup.cells);
            if std::mem::replace(&mut door.is_closed, closes) != closes {
                self.events.push(Event::Swung {
                    door: setup.name.clone(),
                    at: setup.middle(),
                    open: !closes,
                });
                has_swung = true;
            }
            self.doors[index] = door;
        }
        if has_swung {
            self.grid = self.setup.grid.with_changes(&self.changed_cells());
            self.targets.iter_mut().for_each(Intruder::forget_path);
        }
    }

    pub(crate) fn changed_cells(&self) -> Vec<(Cell, Terrain)> {
        let closed = self.doors().filter(|&(_, is_open)| !is_open);
        closed.flat_map(|(door, _)| door.cells.cells()).map(|cell| (cell, Terrain::WALL)).collect()
    }

    fn has_a_body_in(&self, cells: CellBox) -> bool {
        let guards = self.guards().map(|(_, pose, _)| pose.position);
        guards.chain(self.at_large().filter_map(|(_, at)| at)).any(|at| cells.contains(at.cell()))
    }
}
