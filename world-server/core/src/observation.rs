//! Assembles each guard's [`Observation`] of one tick.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Grid, Terrain};
use posse_common::ids::{GuardId, Round, Tick};
use posse_common::observation::{Observation, Reach};

use crate::constants::BYSTANDER_RANGE;
use crate::event::Event;
use crate::intruder::Intruders;
use crate::physics::{Guard, Items, Squad};
use crate::sensing::{SpatialIndex, in_radio_reach};

/// The state of the world at one tick, apart from the guards.
pub(crate) struct Scene<'a> {
    pub(crate) tick: Tick,
    pub(crate) round: Round,
    pub(crate) is_fresh_start: bool,
    pub(crate) grid: &'a Grid,
    /// The cells in which `grid` differs from the base map.
    pub(crate) changed_cells: Vec<(Cell, Terrain)>,
    pub(crate) items: &'a Items,
    pub(crate) intruders: &'a Intruders,
}

impl Scene<'_> {
    /// One observation for each guard that is up. A guard that is knocked out perceives nothing.
    pub(crate) fn observe(&self, squad: &mut Squad, events: &mut Vec<Event>) -> Vec<(GuardId, Observation)> {
        let everyone = index_guards(squad.guards(), |_| true);
        let fallen = index_guards(squad.guards(), Guard::is_fallen);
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
                self.add_noticed(&mut observation, guard, squad.guards(), &fallen);
                observation.reach = self.reach(index, squad.guards(), &everyone);
                observation.bystanders = self.bystanders(index, squad.guards(), &everyone);
                let sensors = squad.guard_mut(index).sensors_mut();
                observation.readings = sensors.read(self.grid, observation.pose, self.tick, &targets, events);
                observation.awareness = sensors.meter_levels(&targets);
            }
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
        observation.changed_cells = self.changed_cells.clone();
        observation
    }

    /// Adds the fallen guards and the objects that `observer` notices.
    fn add_noticed(
        &self,
        observation: &mut Observation,
        observer: &Guard,
        guards: &[Guard],
        fallen: &SpatialIndex,
    ) {
        let eye = observer.position();
        let range = observer.setup().kit.body.notice;
        let noticed = fallen.noticed_from(self.grid, eye, range);
        observation.fallen = noticed.map(|(index, at)| (guards[index].id().clone(), at)).collect();
        observation.objects = self.items.noticed_from(self.grid, eye, range);
    }

    fn bystanders(
        &self,
        observer: usize,
        guards: &[Guard],
        everyone: &SpatialIndex,
    ) -> Vec<(GuardId, Point)> {
        let range = self.grid.scale().cells(BYSTANDER_RANGE);
        let near = everyone.noticed_from(self.grid, guards[observer].position(), range);
        let standing = near.filter(|&(index, _)| index != observer && guards[index].is_standing());
        standing.map(|(index, at)| (guards[index].id().clone(), at)).collect()
    }

    fn reach(&self, sender: usize, guards: &[Guard], everyone: &SpatialIndex) -> Reach {
        let radio = &guards[sender].setup().kit.settings.radio;
        let receivers = in_radio_reach(self.grid, everyone, sender, guards[sender].position(), radio);
        Reach {
            nearest: receivers.map(|index| guards[index].id().clone()).collect(),
            unlimited: radio.range.is_none(),
        }
    }
}

fn index_guards(guards: &[Guard], include: impl Fn(&Guard) -> bool) -> SpatialIndex {
    let included = guards.iter().enumerate().filter(|(_, guard)| include(guard));
    SpatialIndex::new(included.map(|(index, guard)| (index, guard.position())))
}
