//! The true state of the doors, lamps, lockers and loot. Schedules, commands and bodies all change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::geometry::{CellBox, Point};
use posse_common::grid::{Access, FixtureId, FixtureKind, Grid, LOCKER_STAYS_OPEN, MapView};
use posse_common::ids::{GuardId, Tick};
use posse_common::spec::Invalid;
use posse_scene::{FixtureHistory, FixtureSchedule};

use crate::event::Event;

/// Who works a fixture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Guard(GuardId),
    Intruder(String),
}

/// The true map.
#[derive(Debug)]
pub(crate) struct Fixtures {
    view: MapView,
    /// By fixture.
    controls: Vec<Control>,
    /// What has been asked of each fixture since the last update, and by whom. The latest request wins.
    requests: BTreeMap<FixtureId, (bool, Option<Operator>)>,
}

#[derive(Debug)]
struct Control {
    schedule: FixtureSchedule,
    /// The state last asked for. An obstructed door stays open while this is false.
    should_be_on: bool,
    /// Who asked for that, and when.
    last_request: (Option<Operator>, Tick),
    /// The round's start should have shut this door, and it stands open for a guard from the last round.
    is_held_over: bool,
}

impl Fixtures {
    /// Every fixture starts as the floor plan has it, and takes its scheduled state at tick 1.
    pub(crate) fn new(plan: &Arc<Grid>, schedules: &[FixtureSchedule]) -> Result<Self, Invalid> {
        let mut controls = Vec::new();
        for fixture in plan.fixtures() {
            let schedule = FixtureSchedule::new(&fixture.name, fixture.usual_state());
            controls.push(Control {
                schedule,
                should_be_on: fixture.usual_state(),
                last_request: (None, Tick(0)),
                is_held_over: false,
            });
        }
        for schedule in schedules {
            let unknown =
                || Invalid::new(format!("a schedule names `{}`, which is not on the map", schedule.fixture));
            controls[plan.fixture_named(&schedule.fixture).ok_or_else(unknown)?].schedule = schedule.clone();
        }
        Ok(Self { view: MapView::new(plan.clone()), controls, requests: BTreeMap::new() })
    }

    pub(crate) fn view(&self) -> &MapView {
        &self.view
    }

    pub(crate) fn grid(&self) -> &Arc<Grid> {
        self.view.grid()
    }

    /// The door called `name`.
    pub(crate) fn find_door(&self, name: &str) -> Result<FixtureId, Invalid> {
        self.find("door", name, |kind| matches!(kind, FixtureKind::Door { .. } | FixtureKind::RemoteDoor))
    }

    /// The lamp called `name`.
    pub(crate) fn find_lamp(&self, name: &str) -> Result<FixtureId, Invalid> {
        self.find("lamp", name, |kind| matches!(kind, FixtureKind::Lamp { .. }))
    }

    /// Asks for a state at the next update.
    pub(crate) fn request(&mut self, fixture: FixtureId, is_on: bool, operator: Option<Operator>) {
        self.requests.insert(fixture, (is_on, operator));
    }

    /// As [`Self::request`], if a body at `from` is near enough and able.
    pub(crate) fn operate(
        &mut self,
        (fixture, is_on): (FixtureId, bool),
        (from, reach): (Point, f32),
        access: &Access,
        operator: Operator,
    ) {
        let grid = self.grid();
        if access.can_operate(&grid.fixtures()[fixture]) && grid.can_get_at(fixture, from, reach) {
            self.request(fixture, is_on, Some(operator));
        }
    }

    /// Opens the closed doors that a body has walked into or through.
    pub(crate) fn push_doors(&mut self, from: Point, to: Point, operator: impl Fn() -> Operator) {
        for cell in from.cell().line_to(to.cell()).chain([to.cell()]) {
            if let Some(door) = self.grid().fixture_at(cell)
                && self.grid().is_enclosed(cell)
                && self.grid().fixtures()[door].is_door()
            {
                self.request(door, true, Some(operator()));
            }
        }
    }

    /// Applies the schedules and then the requests. A door does not close while its cells are occupied, so no body is
    /// ever inside a closed one. Nor does the start of a round shut a door while `would_lock_in` a guard.
    pub(crate) fn update(
        &mut self,
        (now, round_tick): (Tick, u64),
        is_occupied: impl Fn(CellBox) -> bool,
        would_lock_in: impl Fn(&MapView, FixtureId) -> bool,
        events: &mut Vec<Event>,
    ) {
        let locker_time = self.grid().scale().ticks(LOCKER_STAYS_OPEN);
        for (id, control) in self.controls.iter_mut().enumerate() {
            let grid = self.view.grid();
            let fixture = &grid.fixtures()[id];
            // What a body did in the last round must not undo the start of this one.
            let requested =
                self.requests.remove(&id).filter(|(_, operator)| round_tick > 1 || operator.is_none());
            let scheduled = control.schedule.change_at(round_tick).map(|is_on| (is_on, None));
            if let Some((is_on, operator)) = requested.or(scheduled) {
                control.should_be_on = is_on;
                control.last_request = (operator, now);
                control.is_held_over = round_tick == 1 && matches!(fixture.kind, FixtureKind::Door { .. });
            } else if fixture.kind == FixtureKind::Locker && now.since(control.last_request.1) >= locker_time
            {
                control.should_be_on = false;
            }
            let is_obstructed = fixture.is_door() && is_occupied(fixture.cells);
            control.is_held_over = control.is_held_over
                && !control.should_be_on
                && (is_obstructed || would_lock_in(&self.view, id));
            let is_on = control.should_be_on || is_obstructed || control.is_held_over;
            if is_on != grid.is_on(id) {
                events.extend(Event::of_switch(
                    fixture,
                    is_on,
                    control.last_request.0.as_ref().map(Operator::names),
                ));
                self.view.switch(id, is_on);
            }
        }
    }

    fn find(
        &self,
        what: &str,
        name: &str,
        is_kind: impl Fn(&FixtureKind) -> bool,
    ) -> Result<FixtureId, Invalid> {
        let fixtures = self.grid().fixtures();
        let found = self.grid().fixture_named(name).filter(|&id| is_kind(&fixtures[id].kind));
        let names =
            fixtures.iter().filter(|fixture| is_kind(&fixture.kind)).map(|fixture| fixture.name.as_str());
        found.ok_or_else(|| Invalid::unknown(what, name, names))
    }
}

impl FixtureHistory for Fixtures {
    fn was_worked_by(&self, fixture: FixtureId, guard: &GuardId) -> bool {
        matches!(&self.controls[fixture].last_request.0, Some(Operator::Guard(last)) if last == guard)
    }

    /// A door that is still open from the last round is no intruder's doing.
    fn is_explained(&self, fixture: FixtureId) -> bool {
        self.controls[fixture].is_held_over
    }
}

impl Operator {
    /// The guard's name or the target's.
    fn names(&self) -> (Option<GuardId>, Option<String>) {
        match self {
            Self::Guard(guard) => (Some(guard.clone()), None),
            Self::Intruder(target) => (None, Some(target.clone())),
        }
    }
}
