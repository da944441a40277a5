//! The phases of a guard's tick that keep its map: taking in what it hears and sees, and passing that on.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Fixture, FixtureKind, Grid, LayoutChange, MapView};
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_GUARDS;
use posse_common::map_news::MapNews;
use posse_common::message::{Message, Payload};
use posse_common::observation::{Observation, Reach, SeenFixture};
use posse_common::reply::MapReport;
use posse_common::spec::Invalid;

use super::clues::{Clue, PendingClues};
use super::exchange::MapExchange;
use super::knowledge::Knowledge;
use crate::radio::Radio;
use crate::snapshot::stored::{self, MapEntry, PendingClue};

#[derive(Debug)]
pub(crate) struct Mapper {
    knowledge: Knowledge,
    pending: PendingClues,
    exchange: MapExchange,
    /// On a level with fixtures, where each peer was when the guard first heard it check in.
    homes: BTreeMap<GuardId, Point>,
}

impl Mapper {
    pub(crate) fn new(briefing: &Briefing) -> Self {
        Self {
            knowledge: Knowledge::new(briefing),
            pending: PendingClues::default(),
            exchange: MapExchange::default(),
            homes: BTreeMap::new(),
        }
    }

    pub(crate) fn view(&self) -> &MapView {
        self.knowledge.view()
    }

    pub(crate) fn grid(&self) -> &Grid {
        self.knowledge.grid()
    }

    /// On an unknown map, a test of whether a cell may be part of the level. Ground is not if it is walled off from the guard
    /// at `here`, and from all the floor that anybody has seen.
    pub(crate) fn extent_of_level(&self, here: Cell) -> Option<impl Fn(Cell) -> bool> {
        let grid = self.grid();
        // Behind a closed door the level goes on.
        let is_shut =
            |(id, fixture): (usize, &Fixture)| fixture.kind == FixtureKind::RemoteDoor && !grid.is_on(id);
        let is_bounded = self.knowledge.is_map_unknown() && !grid.fixtures().iter().enumerate().any(is_shut);
        is_bounded.then_some(move |cell| grid.connects(here, cell) || self.knowledge.adjoins_seen_floor(cell))
    }

    /// The side of any locked door on which `peer` belongs.
    pub(crate) fn home_of(&self, peer: &GuardId) -> Option<Point> {
        self.homes.get(peer).copied()
    }

    /// `in_order_at` is when the fixtures were last known to be in their usual states.
    pub(crate) fn start_round(&mut self, in_order_at: Tick) {
        self.knowledge.start_round(in_order_at);
        self.pending = PendingClues::default();
    }

    /// Takes in the peers' news, and then what the guard sees, which is newer.
    pub(crate) fn update(
        &mut self,
        now: Tick,
        observation: &Observation,
        heard: &[Arc<Message>],
        briefing: &Briefing,
    ) -> LayoutChange {
        self.knowledge.begin_tick(now);
        for message in heard.iter().filter(|message| message.round == observation.round) {
            if let Payload::MapNews(news) = &message.payload
                && briefing.kit.settings.belief.trust_of(&message.from.guard) > 0.0
            {
                self.hear(news, briefing.identity.guard < message.from.guard);
                self.exchange.note_answer(&message.from.guard, news.through);
            }
        }
        self.note_homes(heard);
        self.see(now, observation);
        self.knowledge.take_change()
    }

    /// The clues that nobody has explained within `grace` ticks. A guard that is knocked out forgets them.
    pub(crate) fn take_clues(&mut self, now: Tick, grace: u64, is_knocked_out: bool) -> Vec<Clue> {
        if is_knocked_out {
            self.pending = PendingClues::default();
        }
        self.pending.take_due(now, grace, self.knowledge.grid())
    }

    /// Answers the peers' requests, and sends the guard's own news and request.
    pub(crate) fn send(&mut self, now: Tick, heard: &[Arc<Message>], reach: &Reach, radio: &mut Radio) {
        if reach.nearest.is_empty() || !self.knowledge.can_learn() {
            return;
        }
        // One answer for each peer in a tick, however often it has asked.
        for from_one_peer in heard.chunk_by(|one, other| one.from == other.from) {
            let request = |message: &Arc<Message>| match message.payload {
                Payload::MapRequest(request) => Some(request),
                _ => None,
            };
            if let Some(request) = from_one_peer.iter().rev().find_map(request) {
                MapExchange::answer(&from_one_peer[0].from.guard, request, &self.knowledge, radio);
            }
        }
        self.exchange.send(now, &self.knowledge, reach, radio);
    }

    pub(crate) fn report(&self) -> MapReport {
        self.knowledge.report()
    }

    pub(crate) fn save(&self) -> stored::Map {
        stored::Map {
            knowledge: self.knowledge.save(),
            clues: self.pending.0.clone(),
            exchange: self.exchange.save(),
            homes: self.homes.clone(),
        }
    }

    pub(crate) fn restore(mut stored: stored::Map, briefing: &Briefing) -> Result<Self, Invalid> {
        let knowledge = Knowledge::restore(stored.knowledge, briefing)?;
        stored.clues.retain(|clue| knowledge.has_entry(MapEntry::Fixture(clue.fixture)));
        let exchange = MapExchange::restore(stored.exchange, &knowledge);
        Ok(Self { knowledge, pending: PendingClues(stored.clues), exchange, homes: stored.homes })
    }

    fn note_homes(&mut self, heard: &[Arc<Message>]) {
        for message in heard.iter().filter(|_| self.knowledge.can_learn()) {
            if let Payload::CheckIn(check_in) = &message.payload
                && self.homes.len() < MAX_GUARDS
                && !self.homes.contains_key(&message.from.guard)
            {
                self.homes.insert(message.from.guard.clone(), check_in.pose.position);
            }
        }
    }

    fn hear(&mut self, news: &MapNews, wins_ties: bool) {
        for fixture in &news.discovered {
            self.knowledge.discover(fixture);
        }
        for block in &news.blocks {
            self.knowledge.merge_block(block, false);
        }
        for fixture in &news.fixtures {
            if let Some(id) = self.grid().fixture_named(&fixture.name) {
                self.pending.hear(id, fixture, self.knowledge.grid(), wins_ties);
                self.knowledge.merge_fixture(id, fixture.is_on, fixture.tick, fixture.is_explained);
            }
        }
    }

    fn see(&mut self, now: Tick, observation: &Observation) {
        for fixture in &observation.discovered {
            if let Some(id) = self.knowledge.discover(fixture) {
                self.exchange.note_seen(MapEntry::Fixture(id));
            }
        }
        self.knowledge.set_changed_cells(&observation.changed_cells);
        for block in &observation.blocks {
            if self.knowledge.merge_block(block, true) {
                self.exchange.note_seen(MapEntry::Block(block.corner));
            }
        }
        for SeenFixture { name, is_on, is_attended } in &observation.fixtures {
            let Some(id) = self.grid().fixture_named(name) else { continue };
            let since = self.knowledge.record(id).tick;
            if self.knowledge.merge_fixture(id, *is_on, now, *is_attended) {
                self.exchange.note_seen(MapEntry::Fixture(id));
                if self.knowledge.is_unusual(id) && !is_attended {
                    self.pending.add(PendingClue { fixture: id, since, noticed: now }, self.knowledge.grid());
                }
            }
        }
    }
}
