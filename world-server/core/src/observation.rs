//! Assembles each guard's [`Observation`] of one tick.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::{FixtureId, FixtureKind, Grid, Terrain};
use posse_common::ids::{GuardId, Round, Tick};
use posse_common::observation::{Observation, Reach, SeenFixture};
use posse_common::sensor::{FieldOfView, Outline};

use crate::constants::{ATTENDING_RANGE, BYSTANDER_RANGE, MIN_MAPPING_RANGE};
use crate::event::Event;
use crate::intruder::{Intruders, off_axis};
use crate::physics::{Fixtures, Guard, Items, Squad};
use crate::sensing::{MapSight, SpatialIndex, in_radio_reach};

/// A fallen guard that is less conspicuous than this goes unnoticed.
const DIMMEST_BODY: f32 = 0.15;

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
                for fixture in self.add_map(&mut observation, guard, squad.guards(), &everyone) {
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
        let is_made_out = |&(_, at): &(usize, Point)| {
            let is_in_beam = observer.sensors().torch().is_some_and(|beam| {
                off_axis(observer.pose(), at) <= beam.angle / 2.0 && eye.distance(at) <= beam.range
            });
            is_in_beam || self.grid.conspicuity(eye, at) >= DIMMEST_BODY
        };
        let noticed = fallen.noticed_from(self.grid, eye, range).filter(is_made_out);
        observation.fallen = noticed.map(|(index, at)| (guards[index].id().clone(), at)).collect();
        observation.objects = self.items.noticed_from(self.grid, eye, range);
    }

    /// Adds what `observer` sees of the map, and returns the fixtures among that.
    fn add_map(
        &self,
        observation: &mut Observation,
        observer: &Guard,
        guards: &[Guard],
        everyone: &SpatialIndex,
    ) -> Vec<FixtureId> {
        if !self.is_map_unknown && self.grid.fixtures().is_empty() {
            return Vec::new();
        }
        let sight = MapSight::new(self.grid, observer.pose(), self.views(observer).into_iter());
        let seen;
        if self.is_map_unknown {
            (observation.blocks, seen, observation.discovered) = sight.ground();
            observation.discovered.extend(seen.iter().map(|&id| self.grid.fixtures()[id].clone()));
        } else {
            seen = sight.fixtures();
        }
        for &id in seen.iter().filter(|&&id| self.grid.fixtures()[id].kind != FixtureKind::Vent) {
            observation.fixtures.push(SeenFixture {
                name: self.grid.fixtures()[id].name.clone(),
                is_on: self.grid.is_on(id),
                is_attended: self.is_attended(id, observer, guards, everyone),
            });
        }
        seen
    }

    /// The wedges within which a guard sees the map. A fixed device with no eyes has none.
    fn views(&self, observer: &Guard) -> Vec<FieldOfView> {
        let mut views = Vec::new();
        for outline in observer.sensors().outlines() {
            if let Outline::Sight { view, .. } | Outline::Torch(view) = outline {
                views.push(view);
            }
        }
        let body = observer.setup().kit.body;
        if body.has_legs() || !views.is_empty() {
            // A guard must see whatever stops its next step.
            let least = self.grid.scale().cells(MIN_MAPPING_RANGE).max(body.top_speed() + 1.0);
            views.push(FieldOfView { angle: 360.0, range: body.notice.max(least) });
        }
        views
    }

    fn is_attended(
        &self,
        id: FixtureId,
        observer: &Guard,
        guards: &[Guard],
        everyone: &SpatialIndex,
    ) -> bool {
        let fixture = &self.grid.fixtures()[id];
        if self.grid.is_on(id) == fixture.usual_state() {
            return false;
        }
        if self.fixtures.is_held_over(id) {
            return true;
        }
        let range = self
            .grid
            .scale()
            .cells(ATTENDING_RANGE)
            .max(observer.reach() + observer.setup().kit.body.top_speed());
        let half_diagonal = fixture.centre().distance(fixture.cells.min.centre()) + 1.0;
        let near = everyone.within(fixture.centre(), half_diagonal + range).map(|(index, _)| &guards[index]);
        near.filter(|guard| guard.is_standing() && fixture.is_within(range, guard.position())).any(|guard| {
            let is_in_sight = self.grid.visibility(observer.position().cell(), guard.position().cell()) > 0.0;
            is_in_sight && self.fixtures.was_worked_by(id, guard.id())
        })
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
