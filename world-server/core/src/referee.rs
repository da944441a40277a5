//! A run from first tick to last: collects replies, keeps score and knows when to stop.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Identity, Tick};
use posse_common::observation::{Observation, Wanted};
use posse_common::reply::{Note, Reply, Report};

use crate::event::Event;
use crate::joining::JoinError;
use crate::ledger::{Ledger, Summary};
use crate::meddling::{Order, Refusal};
use crate::setup::Until;
use crate::trace::TraceLine;
use crate::world::World;

/// Each tick is [`Referee::open_tick`], any number of [`Referee::reply`], then [`Referee::close_tick`].
/// Guards may join and leave at any point.
#[derive(Debug)]
pub struct Referee {
    world: World,
    wanted: Wanted,
    ledger: Ledger,
    /// Those who were sent this tick's observation and have not answered.
    awaited: BTreeSet<GuardId>,
    replies: BTreeMap<GuardId, Reply>,
    reports: BTreeMap<GuardId, Report>,
    events: Vec<(Tick, Event)>,
    notes: Vec<(Tick, GuardId, Note)>,
}

impl Referee {
    /// `wanted` is what guards are asked to send with their actions.
    pub fn new(world: World, wanted: Wanted) -> Self {
        let (mut ledger, (awaited, replies, reports, events, notes)) =
            (Ledger::default(), Default::default());
        ledger.summary.layers_specified =
            world.setup().guards.iter().map(|guard| guard.kit.layers.len()).sum();
        Self { world, wanted, ledger, awaited, replies, reports, events, notes }
    }

    /// Changes what guards are asked for, from the next tick.
    pub fn want(&mut self, wanted: Wanted) {
        self.wanted = wanted;
    }

    /// The latest report of `guard`'s.
    pub fn report(&self, guard: &GuardId) -> Option<&Report> {
        self.reports.get(guard)
    }

    /// Drops the reports, which go stale once nobody asks for new ones.
    #[doc(hidden)]
    pub fn forget_reports(&mut self) {
        self.reports.clear();
    }

    /// See [`World::obey`].
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        let outcome = self.world.obey(order);
        self.collect_events();
        outcome
    }

    /// The truth.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// See [`World::join`].
    pub fn join(&mut self, guard: &GuardId) -> Result<Briefing, JoinError> {
        let briefing = self.world.join(guard);
        self.collect_events();
        briefing
    }

    /// See [`World::leave`]. An action that he has already sent dies with him.
    pub fn leave(&mut self, guard: &GuardId) {
        self.world.leave(guard);
        self.awaited.remove(guard);
        if let Some(reply) = self.replies.get_mut(guard) {
            reply.action = Default::default();
        }
        self.collect_events();
    }

    /// Steps the world, and returns what each guard who is up observes.
    pub fn open_tick(&mut self) -> Vec<(GuardId, Observation)> {
        let replies = std::mem::take(&mut self.replies);
        let mut observations =
            self.world.step(&replies.into_iter().map(|(guard, reply)| (guard, reply.action)).collect());
        observations.iter_mut().for_each(|(_, observation)| observation.wanted = self.wanted);
        self.awaited = observations.iter().map(|(guard, _)| guard.clone()).collect();
        self.collect_events();
        observations
    }

    /// Takes a guard's answer to `tick`. Only his first answer to the open tick moves his body, and one from
    /// another run or incarnation is ignored altogether.
    pub fn reply(&mut self, from: &Identity, tick: Tick, mut reply: Reply) {
        if !self.world.is_current(from) {
            return;
        }
        let guard = &from.guard;
        self.ledger.note_counters(self.world.tick(), guard, reply.counters);
        let (notes, noted_at) = (reply.notes.drain(..), tick.min(self.world.tick()));
        self.notes.extend(notes.filter(|_| self.wanted.notes).map(|note| (noted_at, guard.clone(), note)));
        if let Some(report) = reply.report.take() {
            self.reports.insert(guard.clone(), report);
        }
        if tick == self.world.tick() && self.awaited.remove(guard) {
            self.replies.insert(guard.clone(), reply);
        }
    }

    /// Whether any guard who is up has yet to answer.
    pub fn is_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Ends the tick. Whoever has not answered is late, and it returns how many are.
    pub fn close_tick(&mut self) -> u64 {
        let late = std::mem::take(&mut self.awaited).len() as u64;
        self.ledger.summary.actions += late + self.replies.len() as u64;
        self.ledger.summary.late_actions += late;
        self.ledger.note_tick(&self.world, &self.replies);
        late
    }

    /// Whether a limit of the run has been reached.
    pub fn is_over(&self) -> bool {
        let (limits, summary) = (self.world.setup().limits, &self.ledger.summary);
        let happened = match limits.until {
            Some(Until::Detection) => summary.first_detection_tick.is_some(),
            Some(Until::Capture) => summary.capture_tick.is_some(),
            Some(Until::Never) | None => false,
        };
        happened
            || limits.ticks.is_some_and(|ticks| summary.ticks >= ticks)
            || limits.rounds.is_some_and(|rounds| summary.rounds >= rounds)
    }

    /// What has happened since the last call, and when.
    pub fn take_events(&mut self) -> Vec<(Tick, Event)> {
        std::mem::take(&mut self.events)
    }

    /// What guards have noted since the last call, and when. Whoever asks for notes must take them.
    pub fn take_notes(&mut self) -> Vec<(Tick, GuardId, Note)> {
        std::mem::take(&mut self.notes)
    }

    /// The present tick, with each guard's latest report.
    pub fn trace_line(&self) -> TraceLine {
        TraceLine::new(&self.world, self.wanted.particles, |guard| self.reports.get(guard))
    }

    /// The score so far.
    pub fn summary(&self) -> Summary {
        self.ledger.summary(self.world.setup().seed.0)
    }

    fn collect_events(&mut self) {
        for event in self.world.take_events() {
            self.ledger.note_event(self.world.tick(), &event);
            self.events.push((self.world.tick(), event));
        }
    }
}
