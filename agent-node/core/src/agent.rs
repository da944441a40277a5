//! The guard's tick. It passes values between belief, behaviour and teaming, which do not know one another.

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::geometry::{Cell, Pose};
use posse_common::grid::{Grid, Terrain};
use posse_common::ids::{Round, TargetId, Tick};
use posse_common::layer::LayerSpec;
use posse_common::message::{Batch, Message};
use posse_common::motion::Motion;
use posse_common::observation::{Observation, Reach, Reading};
use posse_common::particles::Particles;
use posse_common::reply::{Counters, Reply};
use posse_common::sensor::{Sensor, SensorRegistry, Vantage};
use posse_common::settings::Fusion;
use posse_common::spec::Invalid;
use posse_common::team::Alert;
use serde::{Deserialize, Serialize};

use crate::behavior::{LayerRegistry, Nerves, Stack};
use crate::belief::{Belief, Model};
use crate::conduct::Moment;
use crate::event::Event;
use crate::gossip::{Gossip, Latecomer, Repeat};
use crate::legs::Legs;
use crate::radio::Radio;
use crate::teaming::MetaLayer;

/// The kinds of sensor and layer that a guard knows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Registries {
    /// Sensor builders.
    pub sensors: SensorRegistry,
    /// Layer builders.
    pub layers: LayerRegistry,
}

/// All that comes of one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// For the world: the action, with the report of why.
    pub reply: Reply,
    /// For his peers: at most one batch each.
    pub outbox: Vec<Batch>,
    /// For the log.
    pub events: Vec<Event>,
}

/// Another guard's reading, which only the cheating `shared` reference is given.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Glimpse<'a> {
    /// His sensor.
    pub sensor: &'a dyn Sensor,
    /// Where he was.
    pub pose: Pose,
    /// What it returned.
    pub reading: &'a Reading,
}

/// One guard.
#[derive(Debug)]
pub struct Agent {
    pub(crate) briefing: Briefing,
    /// The map as it is now.
    pub(crate) grid: Arc<Grid>,
    pub(crate) registries: Registries,
    pub(crate) sensors: Vec<Box<dyn Sensor>>,
    pub(crate) stack: Stack,
    pub(crate) memory: Memory,
    /// What his radio let through in the last step.
    pub(crate) heard: Vec<Arc<Message>>,
}

/// Everything that changes, apart from the stack, whose layers save themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub(crate) tick: Tick,
    /// The round that `beliefs` are about.
    pub(crate) round: Round,
    /// How the map differs from his briefing's.
    pub(crate) changed_cells: Vec<(Cell, Terrain)>,
    pub(crate) beliefs: Vec<Belief>,
    pub(crate) latecomer: Option<Latecomer>,
    pub(crate) repeats: Vec<Repeat>,
    particle_budget: Option<usize>,
    knocked_out: bool,
    pub(crate) nerves: Nerves,
    pub(crate) legs: Legs,
    pub(crate) radio: Radio,
    pub(crate) meta_layer: MetaLayer,
    pub(crate) counters: Counters,
}

impl Agent {
    /// A guard who knows nothing but his briefing.
    pub fn new(briefing: Briefing, registries: Registries) -> Result<Self, Invalid> {
        briefing.kit.validate()?;
        let sensors =
            registries.sensors.build_all(&briefing.kit.sensors).map_err(|bad| bad.under("sensors"))?;
        let stack = Stack::new(&briefing.kit.layers, &registries.layers, &briefing.grid, briefing.seed)?;
        let memory = Memory {
            tick: Tick::default(),
            round: Round::default(),
            changed_cells: Vec::new(),
            beliefs: Vec::new(),
            latecomer: None,
            repeats: Vec::new(),
            particle_budget: briefing.kit.settings.belief.particle_budget,
            knocked_out: false,
            nerves: Nerves::default(),
            legs: Legs::default(),
            radio: Radio::new(&briefing),
            meta_layer: MetaLayer::new(&briefing.identity.guard, &briefing.kit.layers),
            counters: Counters::default(),
        };
        Ok(Self {
            grid: briefing.grid.clone(),
            briefing,
            registries,
            sensors,
            stack,
            memory,
            heard: Vec::new(),
        })
    }

    /// Lives through `tick`. Ticks must rise, and may skip. `inbox` is whatever has arrived since the last
    /// call, in any order; a message is held until the tick after it was sent.
    pub fn step(&mut self, tick: Tick, observation: &Observation, inbox: Vec<Arc<Message>>) -> Step {
        self.step_with(tick, observation, inbox, &[])
    }

    /// As [`Agent::step`], and he also weighs `glimpses` as if they were his own readings.
    #[doc(hidden)]
    pub fn step_with(
        &mut self,
        tick: Tick,
        observation: &Observation,
        inbox: Vec<Arc<Message>>,
        glimpses: &[Glimpse<'_>],
    ) -> Step {
        let (mut events, nobody) = (Vec::new(), Reach::default());
        self.follow_map(&observation.changed_cells);
        self.begin(tick, observation);
        let reach = if self.memory.radio.is_on_air() { &observation.reach } else { &nobody };
        let heard = self.memory.radio.receive(inbox, &mut self.memory.counters);
        self.gossip(observation, reach, &mut events).predict_and_listen(&heard);
        self.weigh(observation, glimpses);
        self.gossip(observation, reach, &mut events).speak(&heard);
        let decision = if observation.knocked_out {
            self.stack.suspend()
        } else {
            self.conduct_himself(
                &mut Moment::new(&self.briefing.kit, observation, reach, &mut events),
                &heard,
            )
        };
        let mut action =
            self.memory.legs.act(&self.grid, self.briefing.kit.body, observation.pose, &decision);
        (action.deed, action.bark) = (decision.deed.clone(), decision.bark.map(str::to_owned));
        let outbox = self.memory.radio.flush(reach, &mut self.memory.counters);
        self.heard = heard;
        Step { reply: self.reply(observation, action, decision, &events), outbox, events }
    }

    /// Limits the particles of all his beliefs together, from the end of his next tick. A game can call it
    /// every frame with what it can afford.
    ///
    /// ```
    /// # use posse_agent_core::prelude::*;
    /// # let identity = Identity { run: RunId(1), guard: "ada".parse()?, incarnation: Incarnation(1) };
    /// # let briefing = Briefing::new(identity, std::sync::Arc::new("........".parse()?), Kit::default());
    /// # let mut agent = Agent::new(briefing.clone(), Registries::default())?;
    /// # let observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    /// agent.set_particle_budget(Some(100));
    /// agent.step(Tick(1), &observation, Vec::new());
    /// assert_eq!(agent.belief(TargetId(0)).map(|belief| belief.len()), Some(100));
    /// # Ok::<(), Invalid>(())
    /// ```
    pub fn set_particle_budget(&mut self, budget: Option<usize>) {
        self.memory.particle_budget = budget;
    }

    /// What he was told on joining, with any settings that have been tuned since.
    pub fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    /// The map as he last observed it: that of his briefing, with the changed cells.
    ///
    /// ```
    /// # use posse_agent_core::prelude::*;
    /// # let identity = Identity { run: RunId(1), guard: "ada".parse()?, incarnation: Incarnation(1) };
    /// # let briefing = Briefing::new(identity, std::sync::Arc::new("........".parse()?), Kit::default());
    /// # let mut agent = Agent::new(briefing.clone(), Registries::default())?;
    /// # let observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    /// let (mut observation, door) = (observation, Cell::new(4, 0));
    /// observation.changed_cells.push((door, Terrain::WALL));
    /// agent.step(Tick(1), &observation, Vec::new());
    /// assert!(!agent.grid().is_walkable(door));
    /// # Ok::<(), Invalid>(())
    /// ```
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// His belief about `target`, once he has taken a step.
    pub fn belief(&self, target: TargetId) -> Option<&Particles> {
        self.memory.beliefs.get(target.index()).map(Belief::particles)
    }

    /// How alarmed he is.
    pub fn alert(&self) -> Alert {
        self.memory.nerves.alert()
    }

    /// His stack, lowest layer first.
    pub fn layers(&self) -> impl Iterator<Item = &LayerSpec> {
        self.stack.slots().iter().map(|slot| &slot.spec)
    }

    /// His running totals.
    pub fn counters(&self) -> Counters {
        self.memory.counters
    }

    /// Adds to his count of dropped messages those that the transport could not carry.
    pub fn count_dropped(&mut self, messages: u64) {
        self.memory.counters.dropped_messages += messages;
    }

    /// Adds to his count of lost messages those that faults kept from him.
    #[doc(hidden)]
    pub fn count_lost(&mut self, messages: u64) {
        self.memory.counters.lost_messages += messages;
    }

    fn follow_map(&mut self, changed_cells: &[(Cell, Terrain)]) {
        if self.memory.changed_cells != changed_cells {
            self.grid = self.briefing.grid.with_changes(changed_cells);
            (self.memory.changed_cells, self.memory.legs) = (changed_cells.to_vec(), Legs::default());
            self.memory.meta_layer.on_map_changed();
            self.stack.on_map_changed();
            let model = model(&self.briefing, &self.grid, &self.sensors);
            self.memory.beliefs.iter_mut().for_each(|belief| belief.keep_to_the_floor(model));
        }
    }

    fn begin(&mut self, tick: Tick, observation: &Observation) {
        let (settings, tuning) = (&mut self.briefing.kit.settings.belief, observation.tuning);
        (settings.tau, settings.trust) =
            (tuning.tau.or(settings.tau), tuning.trust.unwrap_or(settings.trust));
        let (memory, model) = (&mut self.memory, model(&self.briefing, &self.grid, &self.sensors));
        if memory.round != observation.round || memory.beliefs.is_empty() {
            let fresh = |(target, motion): (TargetId, Motion)| {
                let seed = self.briefing.seed.derive(&format!("belief/{}/{}", observation.round, target.0));
                Belief::uniform(model, target, motion, tick, seed)
            };
            memory.beliefs = assumed_motions(&self.briefing).map(fresh).collect();
            memory.repeats.clear();
            memory.nerves.reset();
            // If he missed the tick before this one, the others may have been hunting for a while.
            memory.expect_catch_up(
                tick.since(memory.tick) > 1 && model.settings.belief.fusion == Fusion::Evidence,
            );
        }
        if std::mem::replace(&mut memory.knocked_out, observation.knocked_out) && !observation.knocked_out {
            memory.expect_catch_up(model.settings.belief.fusion == Fusion::Evidence);
        }
        (memory.tick, memory.round) = (tick, observation.round);
        memory.radio.begin(tick, observation);
    }

    fn gossip<'a>(
        &'a mut self,
        observation: &'a Observation,
        reach: &'a Reach,
        events: &'a mut Vec<Event>,
    ) -> Gossip<'a> {
        Gossip {
            model: model(&self.briefing, &self.grid, &self.sensors),
            memory: &mut self.memory,
            observation,
            reach,
            events,
        }
    }

    fn weigh(&mut self, observation: &Observation, glimpses: &[Glimpse<'_>]) {
        let (model, beliefs) = (model(&self.briefing, &self.grid, &self.sensors), &mut self.memory.beliefs);
        let at_large = beliefs.len().saturating_sub(observation.settled.len()).max(1);
        let share = self.memory.particle_budget.map_or(usize::MAX, |budget| (budget / at_large).max(1));
        for belief in beliefs {
            let target = belief.target();
            for reading in observation.readings.iter().filter(|reading| reading.target == target) {
                belief.sense(
                    model,
                    reading.sensor,
                    Vantage::new(model.grid, observation.pose),
                    &reading.values,
                );
            }
            for Glimpse { sensor, pose, reading } in
                glimpses.iter().filter(|glimpse| glimpse.reading.target == target)
            {
                belief.weigh(model, *sensor, Vantage::new(model.grid, *pose), &reading.values);
            }
            let is_idle = self.memory.particle_budget.is_some() && observation.settled.contains(&target);
            belief.settle(model, if is_idle { 1 } else { share.min(model.settings.belief.particles) });
        }
    }
}

pub(crate) fn model<'a>(briefing: &'a Briefing, grid: &'a Grid, sensors: &'a [Box<dyn Sensor>]) -> Model<'a> {
    let settings = &briefing.kit.settings;
    let is_crowded = briefing.roster.len() > settings.radio.max_peers + 1;
    Model { me: &briefing.identity.guard, grid, settings, sensors, is_crowded }
}

/// Each target, with how he assumes that it moves.
pub(crate) fn assumed_motions(briefing: &Briefing) -> impl Iterator<Item = (TargetId, Motion)> {
    let motions = briefing.targets.iter().map(|name| briefing.kit.settings.belief.motion_for(name));
    (0..).map(TargetId).zip(motions)
}
