//! The headless run.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_agent_core::{Agent, Registries, Snapshot};
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::message::{Batch, Message};
use posse_common::observation::Wanted;
use posse_common::spec::Invalid;
use posse_world_core::{Referee, Setup, Summary, World};

/// A world and its whole squad.
#[derive(Debug)]
pub struct Lab {
    referee: Referee,
    registries: Registries,
    /// The guards who are up.
    agents: BTreeMap<GuardId, Agent>,
    /// What was sent in the last tick.
    in_flight: Vec<Batch>,
}

/// What is worth logging from one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Happenings {
    /// In the world, each with its tick.
    pub world: Vec<(Tick, posse_world_core::Event)>,
    /// In the guards' heads.
    pub guards: Vec<(GuardId, posse_agent_core::Event)>,
}

impl Lab {
    /// A world at tick 0 that every guard has joined. `wanted` is what they add to their actions.
    pub fn new(setup: Setup, registries: Registries, wanted: Wanted) -> Result<Self, Invalid> {
        let squad: Vec<GuardId> = setup.guards.iter().map(|guard| guard.id.clone()).collect();
        let world = World::new(setup, registries.sensors.clone(), RunId(1))?;
        let mut lab = Self {
            referee: Referee::new(world, wanted),
            registries,
            agents: BTreeMap::new(),
            in_flight: Vec::new(),
        };
        squad.iter().try_for_each(|guard| lab.revive(guard, None))?;
        Ok(lab)
    }

    /// Plays one tick.
    pub fn step(&mut self) -> Happenings {
        let mut inboxes: BTreeMap<GuardId, Vec<Arc<Message>>> = BTreeMap::new();
        self.in_flight
            .drain(..)
            .for_each(|batch| inboxes.entry(batch.to).or_default().extend(batch.messages));
        let observations = self.referee.open_tick();
        let (tick, mut guards) = (self.referee.world().tick(), Vec::new());
        for (guard, observation) in observations {
            let agent = self.agents.get_mut(&guard).expect("a guard who is up has an agent");
            let step = agent.step(tick, &observation, inboxes.remove(&guard).unwrap_or_default());
            self.in_flight.extend(step.outbox);
            guards.extend(step.events.into_iter().map(|event| (guard.clone(), event)));
            self.referee.reply(&guard, tick, step.reply);
        }
        self.referee.close_tick();
        Happenings { world: self.referee.take_events(), guards }
    }

    /// Plays until a limit of the set-up is reached, which is for ever if it has none.
    pub fn run(&mut self) -> Summary {
        while !self.referee.is_over() {
            self.step();
        }
        self.referee.summary()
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
        self.agents.insert(guard.clone(), agent);
        Ok(())
    }
}
