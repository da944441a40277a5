//! The headless run.

use std::collections::BTreeMap;

use posse_agent_core::{Agent, Glimpse, Registries, Snapshot};
use posse_common::fault::Fault;
use posse_common::fault_injector::Delivery;
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::message::Batch;
use posse_common::observation::{Observation, Wanted};
use posse_common::reply::Note;
use posse_common::sensor::Sensor;
use posse_common::settings::Fusion;
use posse_common::spec::Invalid;
use posse_world_core::{Order, Referee, Refusal, Setup, Summary, World};

use crate::check::{Checker, Findings, Record, Turn};
use crate::process::Process;
use crate::sabotage::forgery;
use crate::score::{Score, Scorer};

/// A world and its whole squad.
#[derive(Debug)]
pub struct Lab {
    pub(crate) referee: Referee,
    registries: Registries,
    pub(crate) processes: BTreeMap<GuardId, Process>,
    /// The latest checkpoint of each guard whom a fault will restart.
    pub(crate) checkpoints: BTreeMap<GuardId, Snapshot>,
    /// What was sent in the last tick.
    in_flight: Vec<Batch>,
    /// Each guard's sensors as he assumes them to be, for those who are given everybody's readings.
    sensors: BTreeMap<GuardId, Vec<Box<dyn Sensor>>>,
    scorer: Option<Scorer>,
    pub(crate) checker: Option<Checker>,
}

/// What is worth logging from one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Happenings {
    /// In the world, each with its tick.
    pub world: Vec<(Tick, posse_world_core::Event)>,
    /// In the guards' heads.
    pub guards: Vec<(GuardId, posse_agent_core::Event)>,
    /// What they told the world of that, if notes were wanted.
    pub notes: Vec<(Tick, GuardId, Note)>,
    /// The faults that began.
    pub faults: Vec<Fault>,
}

impl Lab {
    /// The id of every headless run.
    pub const RUN: RunId = RunId(1);

    /// A world at tick 0 that every guard has joined. `wanted` is what they add to their actions.
    pub fn new(setup: Setup, registries: Registries, wanted: Wanted) -> Result<Self, Invalid> {
        let squad: Vec<GuardId> = setup.guards.iter().map(|guard| guard.id.clone()).collect();
        let world = World::new(setup, registries.sensors.clone(), Self::RUN)?;
        let mut lab = Self {
            referee: Referee::new(world, wanted),
            registries,
            processes: BTreeMap::new(),
            checkpoints: BTreeMap::new(),
            in_flight: Vec::new(),
            sensors: BTreeMap::new(),
            scorer: None,
            checker: None,
        };
        squad.iter().try_for_each(|guard| lab.revive(guard, None))?;
        Ok(lab)
    }

    /// Also runs the exact filter, and scores every belief at every tick. Call it before the first.
    pub fn scored(self) -> Self {
        Self { scorer: Some(Scorer::default()), ..self }
    }

    /// The score so far, if it is being kept.
    pub fn score(&self) -> Option<Score> {
        self.scorer.as_ref().map(Scorer::score)
    }

    /// Also checks every tick against the rules of `docs/faults.md`. Call it before the first.
    pub fn checked(self) -> Self {
        Self { checker: Some(Checker::new(self.referee.world())), ..self }
    }

    /// What the checker has found so far, if there is one.
    pub fn findings(&self) -> Option<Findings> {
        self.checker.as_ref().map(Checker::findings)
    }

    /// Plays one tick.
    pub fn step(&mut self) -> Happenings {
        self.deliver();
        let observations = self.referee.open_tick();
        let mut happenings = Happenings::default();
        self.note(Record::Opened);
        for (guard, observation) in &observations {
            self.haunt(guard, observation);
            self.step_guard(guard, observation, &observations, &mut happenings);
        }
        if let Some(scorer) = &mut self.scorer {
            let agents = self.processes.values().map(|process| &process.agent);
            scorer.note(self.referee.world(), &glimpses(&self.sensors, &observations, None), agents);
        }
        self.referee.close_tick();
        self.note(Record::Closed);
        happenings.faults = self.sabotage();
        Happenings { world: self.referee.take_events(), notes: self.referee.take_notes(), ..happenings }
    }

    /// A batch that finds nobody to take it counts against its sender, as a failed call does.
    fn deliver(&mut self) {
        for Batch { to, messages } in self.in_flight.drain(..) {
            if let Some(receiver) = self.processes.get_mut(&to).filter(|receiver| receiver.has_room()) {
                receiver.mailbox.push(messages);
            } else if let Some(sender) =
                messages.first().and_then(|first| self.processes.get_mut(&first.from.guard))
            {
                sender.agent.count_dropped(messages.len() as u64);
            }
        }
    }

    fn step_guard(
        &mut self,
        guard: &GuardId,
        observation: &Observation,
        everybody: &[(GuardId, Observation)],
        happenings: &mut Happenings,
    ) {
        let Some(process) = self.processes.get_mut(guard).filter(|process| process.frozen.is_none()) else {
            return;
        };
        let tick = self.referee.world().tick();
        let (Delivery { delivered, struck, .. }, agent) = (process.open_mailbox(tick), &mut process.agent);
        let cheats = agent.briefing().kit.settings.belief.fusion == Fusion::Shared;
        let others = if cheats { glimpses(&self.sensors, everybody, Some(guard)) } else { Vec::new() };
        let (arrived, counted) = (delivered.len(), agent.counters());
        let step = agent.step_with(tick, observation, delivered, &others);
        let (identity, mut second) = (&agent.briefing().identity, None);
        if let Some(checker) = &mut self.checker {
            let audit = &agent.audit();
            let turn = Turn { agent, observation, arrived, counted, struck: &struck, step: &step, audit };
            checker.note(self.referee.world(), &Record::Stepped(turn));
            second.insert(forgery(observation)).counters = step.reply.counters;
        }
        self.in_flight.extend(step.outbox);
        happenings.guards.extend(step.events.into_iter().map(|event| (guard.clone(), event)));
        [step.reply].into_iter().chain(second).for_each(|reply| self.referee.reply(identity, tick, reply));
    }

    pub(crate) fn note(&mut self, record: Record<'_>) {
        self.checker.iter_mut().for_each(|checker| checker.note(self.referee.world(), &record));
    }

    /// Plays until a limit of the set-up is reached, which is for ever if it has none.
    pub fn run(&mut self) -> Summary {
        while !self.referee.is_over() {
            self.step();
        }
        self.referee.summary()
    }

    /// See [`World::obey`].
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        self.referee.obey(order)
    }

    /// The score and the truth.
    pub fn referee(&self) -> &Referee {
        &self.referee
    }

    /// The guards who have a process, in name order.
    pub fn agents(&self) -> impl Iterator<Item = (&GuardId, &Agent)> {
        self.processes.iter().map(|(guard, process)| (guard, &process.agent))
    }

    /// One guard, if he has one.
    pub fn agent(&self, guard: &GuardId) -> Option<&Agent> {
        self.processes.get(guard).map(|process| &process.agent)
    }

    /// The batches on their way, which a test may drop, repeat or hold back.
    pub fn in_flight(&mut self) -> &mut Vec<Batch> {
        &mut self.in_flight
    }

    /// Ends a guard's process. Returns his state, as a checkpoint would have it, if he was up.
    pub fn kill(&mut self, guard: &GuardId) -> Option<Snapshot> {
        self.note(Record::Saved(guard));
        self.end_process(guard).map(|process| process.agent.snapshot())
    }

    pub(crate) fn end_process(&mut self, guard: &GuardId) -> Option<Process> {
        self.referee.leave(guard);
        self.note(Record::Halted(guard));
        self.processes.remove(guard)
    }

    /// Starts a guard who is down, from a checkpoint or blank.
    pub fn revive(&mut self, guard: &GuardId, checkpoint: Option<Snapshot>) -> Result<(), Invalid> {
        let remembers = checkpoint.is_some();
        let briefing = self.referee.join(guard).map_err(|refusal| Invalid::new(refusal.to_string()))?;
        let started = Agent::new(briefing, self.registries.clone()).and_then(|mut agent| {
            checkpoint.map_or(Ok(()), |snapshot| agent.restore(snapshot))?;
            Ok(agent)
        });
        let agent = started.inspect_err(|_| self.referee.leave(guard)).map_err(|bad| bad.under(guard))?;
        self.sensors.insert(guard.clone(), self.registries.sensors.build_all(&agent.briefing().kit.sensors)?);
        self.note(Record::Started { guard, remembers });
        self.processes.insert(guard.clone(), Process::new(agent, &self.referee.world().setup().faults));
        Ok(())
    }
}

/// One tick's readings, of every guard but `except`.
fn glimpses<'a>(
    sensors: &'a BTreeMap<GuardId, Vec<Box<dyn Sensor>>>,
    observations: &'a [(GuardId, Observation)],
    except: Option<&GuardId>,
) -> Vec<Glimpse<'a>> {
    let of_one = |(guard, observation): &'a (GuardId, Observation)| {
        let own = &sensors[guard];
        observation.readings.iter().map(move |reading| Glimpse {
            sensor: own[reading.sensor].as_ref(),
            pose: observation.pose,
            reading,
        })
    };
    observations.iter().filter(|(guard, _)| Some(guard) != except).flat_map(of_one).collect()
}
