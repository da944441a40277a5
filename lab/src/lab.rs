//! The engine of a headless run: a world, one [`Process`] for each guard, and the messages between them.

mod process_faults;
mod thinking;

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::{Agent, Directive, Perceived, Registries, RemoteMeasurement, Snapshot, Step};
use posse_common::fault::Fault;
use posse_common::ids::{GuardId, Identity, Round, RunId, Tick};
use posse_common::message::Batch;
use posse_common::observation::{Observation, Wanted};
use posse_common::reply::{Action, Note, Reply};
use posse_common::spec::Invalid;
use posse_common::traffic::Discard;
use posse_world_core::{Limits, Order, Referee, Refusal, Setup, Summary, World};

use self::thinking::{Arrivals, Progress, Sensors, Thinking, measurements};
use crate::check::{Checker, Findings, GuardStep, Record, forged_reply, stale_identities};
use crate::process::Process;

/// A world and its whole squad, for one run of one [`Setup`].
///
/// A tick is [`Lab::open_tick`] followed by [`Lab::close_tick`], and [`Lab::step`] does both.
#[derive(Debug)]
pub struct Lab {
    referee: Referee,
    registries: Registries,
    processes: BTreeMap<GuardId, Process>,
    /// The latest checkpoint of each guard that a fault will restart.
    checkpoints: BTreeMap<GuardId, Snapshot>,
    /// The batches that were sent in the last tick.
    in_flight: Vec<Batch>,
    /// Oracle rules and the exact filter score readings with these.
    sensors: Sensors,
    /// The observations of the latest tick.
    observations: Vec<(GuardId, Observation)>,
    /// What the guards have produced in the open tick. It is `None` between ticks.
    open_tick: Option<OpenTick>,
    /// The guards that wait in each tick for a directive.
    directed: BTreeSet<GuardId>,
    is_parallel: bool,
    checker: Option<Checker>,
}

#[derive(Debug, Default)]
struct OpenTick {
    replies: Vec<(Identity, Reply)>,
    events: Vec<(GuardId, posse_agent_core::Event)>,
    /// The steps of the directed guards.
    waiting: Vec<HalfStep>,
}

/// A guard's step, between perceiving and responding.
#[derive(Debug)]
struct HalfStep {
    /// An index into the tick's observations.
    index: usize,
    perceived: Perceived,
    arrivals: Arrivals,
}

/// The events of one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickEvents {
    /// The world's events, each with its tick.
    pub world: Vec<(Tick, posse_world_core::Event)>,
    /// The guards' events.
    pub guards: Vec<(GuardId, posse_agent_core::Event)>,
    /// The guards' events as they told them to the world, if notes were wanted.
    pub notes: Vec<(Tick, GuardId, Note)>,
    /// The faults that began.
    pub faults: Vec<Fault>,
}

impl Lab {
    /// The id of every headless run.
    pub const RUN: RunId = RunId(1);

    /// Creates a world at tick 0 that every guard has joined. `wanted` is what the guards add to their actions.
    pub fn new(setup: Setup, registries: Registries, wanted: Wanted) -> Result<Self, Invalid> {
        let squad: Vec<GuardId> = setup.guards.iter().map(|guard| guard.id.clone()).collect();
        let world = World::new(setup, registries.models(), Self::RUN)?;
        let mut lab = Self {
            referee: Referee::new(world, wanted),
            registries,
            processes: BTreeMap::new(),
            checkpoints: BTreeMap::new(),
            in_flight: Vec::new(),
            sensors: BTreeMap::new(),
            observations: Vec::new(),
            open_tick: None,
            directed: BTreeSet::new(),
            is_parallel: false,
            checker: None,
        };
        for guard in &squad {
            lab.revive(guard, None)?;
        }
        Ok(lab)
    }

    /// Also checks every tick against the rules of `docs/faults.md`. Call it before the first tick.
    pub fn checked(self) -> Self {
        Self { checker: Some(Checker::new(self.referee.world().setup(), &self.registries)), ..self }
    }

    /// Steps a large squad on rayon's threads. The run is the same as on one thread.
    pub fn parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    /// Makes `guard` wait in each tick for [`Lab::follow`], and raise no alarm of its own accord.
    pub(crate) fn direct(&mut self, guard: GuardId) {
        if let Some(process) = self.processes.get_mut(&guard) {
            process.agent.set_directed();
        }
        self.directed.insert(guard);
    }

    /// What the checker has found so far, if there is one.
    pub fn findings(&self) -> Option<Findings> {
        self.checker.as_ref().map(Checker::findings)
    }

    /// Plays until the run [is over](Self::is_over).
    pub fn run(&mut self) -> Summary {
        while !self.is_over() {
            self.step();
        }
        self.referee.summary()
    }

    /// Whether the run has reached one of its limits, or has broken a rule of the checker.
    ///
    /// A run that has no limit is one round long. Under the checker it lasts until the recovery has been watched.
    pub fn is_over(&self) -> bool {
        self.has_reached(self.referee.world().setup().limits)
    }

    /// Whether the run would be [over](Self::is_over) if it had these limits.
    pub fn has_reached(&self, limits: Limits) -> bool {
        if self.open_tick.is_some() {
            return false;
        }
        let world = self.referee.world();

        let has_no_limit = limits.is_open_ended() && limits.rounds.is_none();
        let has_ended_early = match self.findings() {
            Some(findings) => findings.violation.is_some() || has_no_limit && findings.is_final,
            None => has_no_limit && (world.outcome().is_some() || world.round() > Round(1)),
        };
        has_ended_early || self.referee.has_reached(limits)
    }

    /// Plays one tick.
    pub fn step(&mut self) -> TickEvents {
        self.close_tick(&BTreeMap::new())
    }

    /// Whether a tick has been opened and not yet closed.
    pub(crate) fn is_tick_open(&self) -> bool {
        self.open_tick.is_some()
    }

    /// Moves the world on by one tick, and lets every guard think. It does nothing if a tick is already open.
    pub fn open_tick(&mut self) {
        if self.open_tick.is_some() {
            return;
        }
        self.deliver();
        let observations = self.referee.open_tick();
        self.record(Record::Opened);
        let mut open_tick = OpenTick::default();
        let thinking = Thinking {
            tick: self.referee.world().tick(),
            observations: &observations,
            sensors: &self.sensors,
            directed: &self.directed,
            is_parallel: self.is_parallel,
        };
        for (index, outcome) in thinking.run(&mut self.processes).into_iter().enumerate() {
            let (guard, observation) = &observations[index];
            self.inject_stale_replies(guard, observation);
            match outcome {
                Some((Progress::Perceived(perceived), arrivals)) => {
                    open_tick.waiting.push(HalfStep { index, perceived, arrivals })
                }
                Some((Progress::Responded(step), arrivals)) => {
                    self.collect_step(&observations[index], step, arrivals, &mut open_tick)
                }
                None => {}
            }
        }
        self.observations = observations;
        self.open_tick = Some(open_tick);
    }

    /// Lets each directed guard that is waiting in the open tick finish its step.
    pub(crate) fn follow(&mut self, directive_for: impl Fn(&GuardId) -> Directive) {
        let Some(mut open_tick) = self.open_tick.take() else { return };
        let observations = std::mem::take(&mut self.observations);
        for HalfStep { index, perceived, arrivals } in std::mem::take(&mut open_tick.waiting) {
            let (guard, observation) = &observations[index];
            if let Some(Process { agent, .. }) = self.processes.get_mut(guard) {
                let step = agent.respond(perceived, observation, Some(directive_for(guard)));
                self.collect_step(&observations[index], step, arrivals, &mut open_tick);
            }
        }
        self.observations = observations;
        self.open_tick = Some(open_tick);
    }

    /// Hands the guards' actions to the world, and applies the faults that are due. It opens a tick if none is open.
    /// A guard that is named in `overrides` takes that action in place of its own.
    pub fn close_tick(&mut self, overrides: &BTreeMap<GuardId, Action>) -> TickEvents {
        self.open_tick();
        let OpenTick { replies, events, .. } = self.open_tick.take().unwrap_or_default();
        for (identity, mut reply) in replies {
            if let Some(action) = overrides.get(&identity.guard) {
                reply.action = action.clone();
            }
            self.submit(&identity, reply);
        }
        self.referee.close_tick();
        self.record(Record::Closed);
        let faults = self.apply_process_faults();
        TickEvents {
            world: self.referee.take_events(),
            guards: events,
            notes: self.referee.take_notes(),
            faults,
        }
    }

    /// A batch that finds no receiver counts against its sender, as a failed call does.
    fn deliver(&mut self) {
        for batch in self.in_flight.drain(..) {
            if let Some(receiver) = self.processes.get_mut(&batch.to).filter(|receiver| receiver.has_room()) {
                receiver.mailbox.push(batch.messages);
            } else if let Some(first) = batch.messages.first()
                && let Some(sender) = self.processes.get_mut(&first.from.guard)
            {
                sender.agent.report_undelivered(&batch, Discard::Unanswered);
            }
        }
    }

    fn collect_step(
        &mut self,
        (guard, observation): &(GuardId, Observation),
        step: Step,
        Arrivals { count: arrived, counted, struck }: Arrivals,
        open_tick: &mut OpenTick,
    ) {
        let agent = &self.processes[guard].agent;
        if let Some(checker) = &mut self.checker {
            let audit = &agent.audit();
            let record =
                GuardStep { agent, observation, arrived, counted, struck: &struck, step: &step, audit };
            checker.note(self.referee.world(), &Record::Stepped(record));
        }
        self.in_flight.extend(step.outbox);
        open_tick.events.extend(step.events.into_iter().map(|event| (guard.clone(), event)));
        open_tick.replies.push((agent.briefing().identity.clone(), step.reply));
    }

    /// Under the checker, a process of another run and a dead one of this run reply before the guard does.
    fn inject_stale_replies(&mut self, guard: &GuardId, observation: &Observation) {
        if self.checker.is_some()
            && let Some(process) = self.processes.get(guard)
        {
            let tick = self.referee.world().tick();
            for identity in stale_identities(&process.agent.briefing().identity) {
                self.referee.reply(&identity, tick, forged_reply(observation));
            }
        }
    }

    /// Under the checker, a second reply follows the real one.
    fn submit(&mut self, identity: &Identity, reply: Reply) {
        let tick = self.referee.world().tick();
        let counters = reply.counters;
        self.record(Record::Acted { guard: &identity.guard, action: &reply.action });
        self.referee.reply(identity, tick, reply);
        if self.checker.is_some()
            && let Some(observation) = self.observation(&identity.guard)
        {
            let mut second = forged_reply(observation);
            second.counters = counters;
            self.referee.reply(identity, tick, second);
        }
    }

    fn record(&mut self, record: Record<'_>) {
        if let Some(checker) = &mut self.checker {
            checker.note(self.referee.world(), &record);
        }
    }

    /// Carries out a command. See [`World::obey`].
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        self.referee.obey(order)
    }

    /// The world, with the run's statistics.
    pub fn referee(&self) -> &Referee {
        &self.referee
    }

    pub(crate) fn referee_mut(&mut self) -> &mut Referee {
        &mut self.referee
    }

    /// The kinds that the run may use.
    pub fn registries(&self) -> &Registries {
        &self.registries
    }

    /// The guards that have a process, in name order.
    pub fn agents(&self) -> impl Iterator<Item = (&GuardId, &Agent)> {
        self.processes.iter().map(|(guard, process)| (guard, &process.agent))
    }

    /// One guard, if it has a process.
    pub fn agent(&self, guard: &GuardId) -> Option<&Agent> {
        self.processes.get(guard).map(|process| &process.agent)
    }

    /// What `guard` was sent in the latest tick, if it was up.
    pub fn observation(&self, guard: &GuardId) -> Option<&Observation> {
        self.observations.iter().find(|(name, _)| name == guard).map(|(_, observation)| observation)
    }

    /// Every guard's readings of the latest tick.
    pub(crate) fn measurements(&self) -> Vec<RemoteMeasurement<'_>> {
        measurements(&self.sensors, &self.observations, None)
    }

    /// The batches on their way, which a test may drop, repeat or hold back.
    pub fn in_flight(&mut self) -> &mut Vec<Batch> {
        &mut self.in_flight
    }

    /// Ends a guard's process. Returns its state, as a checkpoint would have it, if the guard was up.
    pub fn kill(&mut self, guard: &GuardId) -> Option<Snapshot> {
        self.record(Record::Saved(guard));
        self.end_process(guard).map(|process| process.agent.snapshot())
    }

    fn end_process(&mut self, guard: &GuardId) -> Option<Process> {
        self.referee.leave(guard);
        self.record(Record::Halted(guard));
        self.processes.remove(guard)
    }

    /// Starts a process for a guard that is down, from a checkpoint or blank.
    pub fn revive(&mut self, guard: &GuardId, checkpoint: Option<Snapshot>) -> Result<(), Invalid> {
        let remembers = checkpoint.is_some();
        let briefing = self.referee.join(guard).map_err(|refusal| Invalid::new(refusal.to_string()))?;
        let started = Agent::new(briefing, self.registries.clone()).and_then(|mut agent| {
            if let Some(snapshot) = checkpoint {
                agent.restore(snapshot)?;
            }
            if self.directed.contains(guard) {
                agent.set_directed();
            }
            Ok(agent)
        });
        let agent = match started {
            Ok(agent) => agent,
            Err(problem) => {
                self.referee.leave(guard);
                return Err(problem.under(guard));
            }
        };
        self.sensors.insert(guard.clone(), self.registries.sensors.build_all(&agent.briefing().kit.sensors)?);
        self.record(Record::Started { guard, remembers });
        self.processes.insert(guard.clone(), Process::new(agent, &self.referee.world().setup().faults));
        Ok(())
    }
}
