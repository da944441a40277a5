//! The state of the doors, lamps, lockers and loot, and who last changed each.

use std::sync::Arc;

use posse_common::grid::{FixtureId, FixtureKind, Grid, LOCKER_STAYS_OPEN, MapView};
use posse_common::ids::{GuardId, Tick};
use posse_scene::FixtureHistory;
use serde::{Deserialize, Serialize};

use crate::input::Cause;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Operator {
    Game(Cause),
    Guard(GuardId),
}

/// A fixture's last change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    is_on: bool,
    operator: Operator,
    tick: Tick,
}

#[derive(Debug)]
pub(super) struct Fixtures {
    pub(super) view: MapView,
    /// By fixture.
    changes: Vec<Change>,
}

impl Fixtures {
    pub(super) fn new(plan: Arc<Grid>) -> Self {
        let usual = |is_on| Change { is_on, operator: Operator::Game(Cause::Routine), tick: Tick(0) };
        let changes = plan.fixtures().iter().map(|fixture| usual(fixture.usual_state())).collect();
        Self { view: MapView::new(plan), changes }
    }

    pub(super) fn grid(&self) -> &Grid {
        self.view.grid()
    }

    /// Returns whether that changes anything. If not, the last operator stands, since a game may echo a guard's deed.
    pub(super) fn switch(&mut self, id: FixtureId, is_on: bool, operator: Operator, tick: Tick) -> bool {
        let is_news = self.grid().is_on(id) != is_on;
        if is_news {
            self.view.switch(id, is_on);
            self.changes[id] = Change { is_on, operator, tick };
        }
        is_news
    }

    /// The lockers that guards opened long enough ago to have swung shut.
    pub(super) fn lockers_to_shut(&self, now: Tick) -> Vec<FixtureId> {
        let is_due = |&id: &FixtureId| {
            let Change { is_on, operator, tick } = &self.changes[id];
            self.grid().fixtures()[id].kind == FixtureKind::Locker
                && *is_on
                && matches!(operator, Operator::Guard(_))
                && now.since(*tick) >= self.grid().scale().ticks(LOCKER_STAYS_OPEN)
        };
        (0..self.changes.len()).filter(is_due).collect()
    }

    /// What an intruder did in the last round is no clue in this one.
    pub(super) fn start_round(&mut self) {
        for change in
            self.changes.iter_mut().filter(|change| change.operator == Operator::Game(Cause::Intruder))
        {
            change.operator = Operator::Game(Cause::Routine);
        }
    }

    pub(super) fn save(&self) -> Vec<Change> {
        self.changes.clone()
    }

    pub(super) fn restore(&mut self, changes: Vec<Change>) {
        for (id, change) in changes.into_iter().take(self.changes.len()).enumerate() {
            self.view.switch(id, change.is_on);
            self.changes[id] = change;
        }
    }
}

impl FixtureHistory for Fixtures {
    fn was_worked_by(&self, fixture: FixtureId, guard: &GuardId) -> bool {
        matches!(&self.changes[fixture].operator, Operator::Guard(last) if last == guard)
    }

    fn is_explained(&self, fixture: FixtureId) -> bool {
        self.changes[fixture].operator == Operator::Game(Cause::Routine)
    }
}
