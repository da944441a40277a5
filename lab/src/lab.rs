//! The headless run.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_agent_core::{Agent, Glimpse, Registries, Snapshot};
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::message::{Batch, Message};
use posse_common::observation::{Observation, Wanted};
use posse_common::reply::Note;
use posse_common::sensor::Sensor;
use posse_common::settings::Fusion;
use posse_common::spec::Invalid;
use posse_world_core::{Order, Referee, Refusal, Setup, Summary, World};

use crate::score::{Score, Scorer};

/// A world and its whole squad.
#[derive(Debug)]
pub struct Lab {
    referee: Referee,
    registries: Registries,
    /// The guards who are up.
    agents: BTreeMap<GuardId, Agent>,
    /// What was sent in the last tick.
    in_flight: Vec<Batch>,
    /// Each guard's sensors as he assumes them to be, for those who are given everybody's readings.
    sensors: BTreeMap<GuardId, Vec<Box<dyn Sensor>>>,
    scorer: Option<Scorer>,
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
            agents: BTreeMap::new(),
            in_flight: Vec::new(),
            sensors: BTreeMap::new(),
            scorer: None,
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

    /// Plays one tick.
    pub fn step(&mut self) -> Happenings {
        let mut inboxes: BTreeMap<GuardId, Vec<Arc<Message>>> = BTreeMap::new();
        self.in_flight
            .drain(..)
            .for_each(|batch| inboxes.entry(batch.to).or_default().extend(batch.messages));
        let observations = self.referee.open_tick();
        let (tick, mut guards) = (self.referee.world().tick(), Vec::new());
        let glimpses = |except: Option<&GuardId>| glimpses(&self.sensors, &observations, except);
        for (guard, observation) in &observations {
            let agent = self.agents.get_mut(guard).expect("a guard who is up has an agent");
            let cheats = agent.briefing().kit.settings.belief.fusion == Fusion::Shared;
            let others = if cheats { glimpses(Some(guard)) } else { Vec::new() };
            let step = agent.step_with(tick, observation, inboxes.remove(guard).unwrap_or_default(), &others);
            self.in_flight.extend(step.outbox);
            guards.extend(step.events.into_iter().map(|event| (guard.clone(), event)));
            self.referee.reply(guard, tick, step.reply);
        }
        if let Some(scorer) = &mut self.scorer {
            scorer.note(self.referee.world(), &glimpses(None), self.agents.values());
        }
        self.referee.close_tick();
        Happenings { world: self.referee.take_events(), guards, notes: self.referee.take_notes() }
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

    /// The guards who are up, in name order.
    pub fn agents(&self) -> impl Iterator<Item = (&GuardId, &Agent)> {
        self.agents.iter()
    }

    /// One guard, if he is up.
    pub fn agent(&self, guard: &GuardId) -> Option<&Agent> {
        self.agents.get(guard)
    }

    /// The batches on their way, which a test may drop, repeat or hold back.
    pub fn in_flight(&mut self) -> &mut Vec<Batch> {
        &mut self.in_flight
    }

    /// Ends a guard's process. Returns his state, as a checkpoint would have it, if he was up.
    pub fn kill(&mut self, guard: &GuardId) -> Option<Snapshot> {
        self.referee.leave(guard);
        self.agents.remove(guard).map(|agent| agent.snapshot())
    }

    /// Starts a guard who is down, from a checkpoint or blank.
    pub fn revive(&mut self, guard: &GuardId, checkpoint: Option<Snapshot>) -> Result<(), Invalid> {
        let briefing = self.referee.join(guard).map_err(|refusal| Invalid::new(refusal.to_string()))?;
        let started = Agent::new(briefing, self.registries.clone()).and_then(|mut agent| {
            checkpoint.map_or(Ok(()), |snapshot| agent.restore(snapshot))?;
            Ok(agent)
        });
        let agent = started.inspect_err(|_| self.referee.leave(guard)).map_err(|bad| bad.under(guard))?;
        self.sensors.insert(guard.clone(), self.registries.sensors.build_all(&agent.briefing().kit.sensors)?);
        self.agents.insert(guard.clone(), agent);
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
