//! Drives a run from first tick to last: collects the guards' replies, keeps statistics and checks the limits.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, Identity, Tick};
use posse_common::observation::{Observation, Reading, Wanted};
use posse_common::reply::{Note, Reply, Report};
use posse_common::spec::Invalid;
use posse_scene::Limits;

use crate::commands::{Order, Refusal};
use crate::event::Event;
use crate::intruder::IntruderCommand;
use crate::physics::JoinError;
use crate::reports::{RunStats, Summary, TraceLine};
use crate::world::World;

/// A [`World`] with the bookkeeping of a run.
///
/// Each tick is [`Referee::open_tick`], any number of [`Referee::reply`], then [`Referee::close_tick`].
/// Guards may join and leave at any point.
#[derive(Debug)]
pub struct Referee {
    world: World,
    wanted: Wanted,
    stats: RunStats,
    /// The guards that were sent this tick's observation and have not replied.
    awaited: BTreeSet<GuardId>,
    replies: BTreeMap<GuardId, Reply>,
    reports: BTreeMap<GuardId, Report>,
    /// This tick's readings, if the trace is to have them.
    readings: BTreeMap<GuardId, Vec<Reading>>,
    events: Vec<(Tick, Event)>,
    notes: Vec<(Tick, GuardId, Note)>,
}

impl Referee {
    /// Starts a run of `world`. `wanted` is what the guards are asked to send with their actions.
    pub fn new(world: World, wanted: Wanted) -> Self {
        Self {
            stats: RunStats::new(world.setup()),
            world,
            wanted,
            awaited: BTreeSet::new(),
            replies: BTreeMap::new(),
            reports: BTreeMap::new(),
            readings: BTreeMap::new(),
            events: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Changes what the guards are asked to send, from the next tick.
    pub fn want(&mut self, wanted: Wanted) {
        self.wanted = wanted;
    }

    /// The latest report from `guard`.
    pub fn report(&self, guard: &GuardId) -> Option<&Report> {
        self.reports.get(guard)
    }

    /// Drops the stored reports, which go stale once reports are no longer requested.
    #[doc(hidden)]
    pub fn forget_reports(&mut self) {
        self.reports.clear();
    }

    /// Carries out a command. See [`World::obey`].
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        let outcome = self.world.obey(order);
        self.collect_events();
        outcome
    }

    /// Hands a target to a program. See [`World::control_intruder`].
    pub fn control_intruder(&mut self, name: &str) -> Result<(), Invalid> {
        self.world.control_intruder(name)
    }

    /// Commands a controlled target. See [`World::command_intruder`].
    pub fn command_intruder(&mut self, name: &str, command: IntruderCommand) -> Result<(), Invalid> {
        let outcome = self.world.command_intruder(name, command);
        self.collect_events();
        outcome
    }

    /// The world being run.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Brings a guard up. See [`World::join`].
    pub fn join(&mut self, guard: &GuardId) -> Result<Briefing, JoinError> {
        let briefing = self.world.join(guard);
        self.collect_events();
        briefing
    }

    /// Marks a guard as down, and discards any action that the guard has sent for this tick. See [`World::leave`].
    pub fn leave(&mut self, guard: &GuardId) {
        self.world.leave(guard);
        self.awaited.remove(guard);
        if let Some(reply) = self.replies.get_mut(guard) {
            reply.action = Default::default();
        }
        self.collect_events();
    }

    /// Steps the world, and returns an observation for each guard that is up.
    pub fn open_tick(&mut self) -> Vec<(GuardId, Observation)> {
        let replies = std::mem::take(&mut self.replies);
        let actions = replies.into_iter().map(|(guard, reply)| (guard, reply.action)).collect();
        let mut observations = self.world.step(&actions);
        self.readings.clear();
        for (guard, observation) in &mut observations {
            observation.wanted = self.wanted;
            if self.wanted.readings {
                self.readings.insert(guard.clone(), observation.readings.clone());
            }
        }
        self.awaited = observations.iter().map(|(guard, _)| guard.clone()).collect();
        self.collect_events();
        observations
    }

    /// Accepts a guard's reply to `tick`. Only the first reply to the open tick moves the guard's body. A reply from
    /// another run or incarnation is ignored altogether.
    pub fn reply(&mut self, from: &Identity, tick: Tick, mut reply: Reply) {
        if !self.world.is_current(from) {
            return;
        }
        let guard = &from.guard;
        self.stats.record_counters(self.world.tick(), guard, reply.counters);
        let notes = std::mem::take(&mut reply.notes);
        if self.wanted.notes {
            let noted_at = tick.min(self.world.tick());
            self.notes.extend(notes.into_iter().map(|note| (noted_at, guard.clone(), note)));
        }
        if let Some(mut report) = reply.report.take() {
            // A guard knows its meters only roughly, and an observer should see them fill.
            report.awareness = report.awareness.max(self.world.awareness(guard));
            self.reports.insert(guard.clone(), report);
        }
        if tick == self.world.tick() && self.awaited.remove(guard) {
            self.replies.insert(guard.clone(), reply);
        }
    }

    /// Whether any guard that is up has yet to reply.
    pub fn is_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Ends the tick, and returns the number of guards that are late because they have not replied.
    pub fn close_tick(&mut self) -> u64 {
        let late = std::mem::take(&mut self.awaited).len() as u64;
        self.stats.record_actions(self.replies.len() as u64, late);
        self.stats.record_tick(self.world.tick(), self.world.objects().len());
        let poses = self.world.guards().map(|(_, pose, _)| pose);
        self.stats.hash_state(poses, self.world.target_positions(), &self.replies);
        late
    }

    /// Whether a limit of the run has been reached.
    pub fn is_over(&self) -> bool {
        self.has_reached(self.world.setup().limits)
    }

    /// Whether the run has reached one of `limits`.
    pub fn has_reached(&self, limits: Limits) -> bool {
        self.stats.has_reached(limits)
    }

    /// Removes and returns the events since the last call, each with its tick.
    pub fn take_events(&mut self) -> Vec<(Tick, Event)> {
        std::mem::take(&mut self.events)
    }

    /// Removes and returns the guards' notes since the last call, each with its tick. A caller that requests notes
    /// must call this, or they accumulate.
    pub fn take_notes(&mut self) -> Vec<(Tick, GuardId, Note)> {
        std::mem::take(&mut self.notes)
    }

    /// The trace of the current tick, with each guard's latest report.
    pub fn trace_line(&self) -> TraceLine {
        let readings = self.wanted.readings.then_some(&self.readings);
        self.world.trace_line(&self.reports, readings, self.wanted.particles)
    }

    /// The results of the run so far.
    pub fn summary(&self) -> Summary {
        self.stats.summary()
    }

    fn collect_events(&mut self) {
        for event in self.world.take_events() {
            self.stats.record_event(self.world.tick(), &event);
            self.events.push((self.world.tick(), event));
        }
    }
}
