//! Clues among the fixtures. A guard waits one round trip before it takes a change for a clue, in case a comrade's word
//! is on its way.

use posse_common::geometry::Point;
use posse_common::grid::{Fixture, FixtureId, FixtureKind, Grid};
use posse_common::ids::Tick;
use posse_common::map_news::FixtureNews;
use posse_common::stimulus::StimulusKind;

use crate::snapshot::stored::PendingClue;

/// A sign that a target has been at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Clue {
    pub(crate) kind: StimulusKind,
    pub(crate) at: Point,
    /// When the place was last known to be in order.
    pub(crate) since: Tick,
}

#[derive(Debug, Default)]
pub(super) struct PendingClues(pub(super) Vec<PendingClue>);

impl PendingClues {
    /// Notes a change that the guard cannot explain, if it is of a fixture that an intruder could have worked.
    pub(super) fn add(&mut self, clue: PendingClue, grid: &Grid) {
        let is_known = self.0.iter().any(|pending| pending.fixture == clue.fixture);
        if !is_known && kind_of(&grid.fixtures()[clue.fixture]).is_some() {
            self.0.push(clue);
        }
    }

    /// Drops the clue that a peer's `news` explains, or that the peer found first and will radio itself.
    /// `wins_ties` says whether the guard keeps a clue that both found in one tick.
    pub(super) fn hear(&mut self, id: FixtureId, news: &FixtureNews, grid: &Grid, wins_ties: bool) {
        let is_the_same_change = |clue: &PendingClue| {
            clue.fixture == id && news.is_on != grid.fixtures()[id].usual_state() && news.tick > clue.since
        };
        let was_first =
            |clue: &PendingClue| news.tick < clue.noticed || (news.tick == clue.noticed && !wins_ties);
        self.0.retain(|clue| !(is_the_same_change(clue) && (news.is_explained || was_first(clue))));
    }

    /// Removes and returns the clues that have waited `ticks`.
    pub(super) fn take_due(&mut self, now: Tick, ticks: u64, grid: &Grid) -> Vec<Clue> {
        let due = self.0.extract_if(.., |clue| now.since(clue.noticed) >= ticks);
        let describe = |clue: PendingClue| {
            let fixture = &grid.fixtures()[clue.fixture];
            Some(Clue { kind: kind_of(fixture)?, at: fixture.centre(), since: clue.since })
        };
        due.filter_map(describe).collect()
    }
}

fn kind_of(fixture: &Fixture) -> Option<StimulusKind> {
    match fixture.kind {
        FixtureKind::Door { .. } => Some(StimulusKind::Door),
        FixtureKind::Lamp { has_switch: true, .. } => Some(StimulusKind::Lamp),
        FixtureKind::Loot => Some(StimulusKind::Theft),
        FixtureKind::Lamp { .. } | FixtureKind::RemoteDoor | FixtureKind::Locker | FixtureKind::Vent => None,
    }
}
