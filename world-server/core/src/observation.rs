//! Assembles each guard's [`Observation`] of one tick.

use posse_common::geometry::Cell;
use posse_common::grid::{Grid, Terrain};
use posse_common::ids::{GuardId, Round, Tick};
use posse_common::observation::Observation;
use posse_scene::{Figure, Observer, Surroundings};

use crate::event::Event;
use crate::intruder::Intruders;
use crate::physics::{Fixtures, Guard, Items, Squad};

/// The state of the world at one tick, apart from the guards.
pub(crate) struct Scene<'a> {
    pub(crate) tick: Tick,
    pub(crate) round: Round,
    pub(crate) is_fresh_start: bool,
    pub(crate) grid: &'a Grid,
    pub(crate) fixtures: &'a Fixtures,
    pub(crate) is_map_unknown: bool,
    pub(crate) items: &'a Items,
    pub(crate) intruders: &'a Intruders,
}

impl Scene<'_> {
    /// One observation for each guard that is up. A guard that is knocked out perceives nothing.
    pub(crate) fn observe(&self, squad: &mut Squad, events: &mut Vec<Event>) -> Vec<(GuardId, Observation)> {
        let surroundings =
            Surroundings::new(squad.guards().iter().map(figure).collect(), self.is_map_unknown);
        let mut views = Vec::new();
        let targets = self.intruders.sensed_targets();
        let mut observations = Vec::new();
        for index in 0..squad.guards().len() {
            let guard = &squad.guards()[index];
            if !guard.is_up() {
                continue;
            }
            let id = guard.id().clone();
            let mut observation = self.status(squad, guard);
            if guard.is_conscious() {
                let kit = &guard.setup().kit;
                views.clear();
                views.extend(guard.sensors().views());
                let observer = Observer { index, pose: guard.pose(), kit, sensor_views: &views };
                observation.objects = self.items.noticed_from(self.grid, guard.position(), kit.body.notice);
                for fixture in surroundings.add_to(&mut observation, observer, self.grid, self.fixtures) {
                    squad.guard_mut(index).note_seen(fixture, self.grid.is_on(fixture));
                }
                let sensors = squad.guard_mut(index).sensors_mut();
                observation.readings = sensors.read(self.grid, observation.pose, self.tick, &targets, events);
                observation.awareness = sensors.meter_levels(&targets);
            }
            observation.changed_cells = self.barred_cells(&squad.guards()[index]);
            observations.push((id, observation));
        }
        observations
    }

    /// The part of an observation that a guard receives whether conscious or not.
    fn status(&self, squad: &Squad, guard: &Guard) -> Observation {
        let mut observation = Observation::new(self.round, guard.pose());
        observation.settled = self.intruders.caught_or_escaped();
        observation.is_fresh_start = self.is_fresh_start;
        observation.knocked_out = !guard.is_conscious();
        observation.inventory = guard.inventory().clone();
        observation.tuning = squad.tuning_of(guard);

        observation
    }

    /// The cells of the fixtures that bar `guard`, as far as it has been told or has seen for itself.
    fn barred_cells(&self, guard: &Guard) -> Vec<(Cell, Terrain)> {
        let mut cells = Vec::new();
        for (id, fixture) in self.grid.fixtures().iter().enumerate() {
            let briefed = (!self.is_map_unknown).then(|| fixture.usual_state());
            if guard
                .last_seen(id)
                .or(briefed)
                .is_some_and(|is_on| guard.access().is_barred_by(fixture, is_on))
            {
                cells.extend(fixture.cells.cells().map(|cell| (cell, Terrain::WALL)));
            }
        }
        cells
    }
}

fn figure(guard: &Guard) -> Figure {
    Figure {
        id: guard.id().clone(),
        position: guard.position(),
        is_standing: guard.is_standing(),
        is_fallen: guard.is_fallen(),
    }
}
