//! The guard's tick. It passes values between belief, behaviour and teaming, which do not know one another.

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::ids::{Round, TargetId, Tick};
use posse_common::layer::LayerSpec;
use posse_common::message::{Batch, Message, Payload};
use posse_common::observation::Observation;
use posse_common::particles::Particles;
use posse_common::reply::{Action, Counters, Reply, Report};
use posse_common::sensor::{Sensor, SensorRegistry, Vantage};
use posse_common::settings::Fusion;
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::behavior::{Decision, LayerRegistry, Outlook, Situation, Stack};
use crate::belief::{Belief, Heard, Model};
use crate::event::Event;
use crate::legs::Legs;
use crate::radio::Radio;
use crate::repertoire::StackAccess;
use crate::teaming::{MetaLayer, Turn};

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

/// One guard.
#[derive(Debug)]
pub struct Agent {
    pub(crate) briefing: Briefing,
    pub(crate) registries: Registries,
    sensors: Vec<Box<dyn Sensor>>,
    pub(crate) stack: Stack,
    pub(crate) memory: Memory,
}

/// Everything that changes, apart from the stack, whose layers save themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub(crate) tick: Tick,
    /// The round that `beliefs` are about.
    pub(crate) round: Round,
    pub(crate) beliefs: Vec<Belief>,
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
            beliefs: Vec::new(),
            legs: Legs::default(),
            radio: Radio::new(&briefing),
            meta_layer: MetaLayer::new(&briefing.identity.guard, &briefing.kit.layers),
            counters: Counters::default(),
        };
        Ok(Self { briefing, registries, sensors, stack, memory })
    }

    /// Lives through `tick`. Ticks must rise, and may skip. `inbox` is whatever has arrived since the last
    /// call, in any order; a message is held until the tick after it was sent.
    pub fn step(&mut self, tick: Tick, observation: &Observation, inbox: Vec<Arc<Message>>) -> Step {
        let mut events = Vec::new();
        self.begin(tick, observation);
        let heard = self.memory.radio.receive(inbox, &mut self.memory.counters);
        self.predict(&heard, &mut events);
        self.weigh(observation);
        if self.briefing.kit.settings.belief.fusion != Fusion::Silent {
            self.share_beliefs(observation, &mut events);
            self.trade_layers(observation, &heard, &mut events);
        }
        let decision = self.decide(observation);
        let action = self.memory.legs.act(&self.briefing, observation.pose, decision.goal, decision.gaze);
        let outbox = self.memory.radio.flush(&observation.reach, &mut self.memory.counters);
        Step { reply: self.reply(observation, action, decision), outbox, events }
    }

    /// What he was told on joining.
    pub fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    /// His belief about `target`, once he has taken a step.
    pub fn belief(&self, target: TargetId) -> Option<&Particles> {
        self.memory.beliefs.get(target.index()).map(Belief::particles)
    }

    /// His stack, lowest layer first.
    pub fn layers(&self) -> impl Iterator<Item = &LayerSpec> {
        self.stack.specs()
    }

    /// Adds to his count of dropped messages those that the transport could not carry.
    pub fn count_dropped(&mut self, messages: u64) {
        self.memory.counters.dropped_messages += messages;
    }

    fn begin(&mut self, tick: Tick, observation: &Observation) {
        let (memory, briefing) = (&mut self.memory, &self.briefing);
        if memory.round != observation.round || memory.beliefs.is_empty() {
            let fresh = |target| {
                let seed = briefing.seed.derive(&format!("belief/{}/{target}", observation.round));
                Belief::uniform(model(briefing), TargetId(target), tick, seed)
            };
            memory.beliefs = (0..briefing.targets.len() as u32).map(fresh).collect();
        }
        (memory.tick, memory.round) = (tick, observation.round);
        memory.radio.begin(tick, observation.round, &observation.reach);
    }

    fn predict(&mut self, heard: &[Arc<Message>], events: &mut Vec<Event>) {
        let (memory, model) = (&mut self.memory, model(&self.briefing));
        let mut usable = Vec::new();
        for message in heard {
            let Payload::Belief(sample) = &message.payload else { continue };
            let (target, age) = (sample.target, memory.tick.since(message.tick));
            if message.round != memory.round || age > model.settings.max_age {
                memory.counters.stale_messages += 1;
                continue;
            }
            events.push(Event::BeliefReceived {
                id: message.id(),
                target,
                particles: sample.particles.len(),
                age,
            });
            usable.push(Heard { peer: &message.from.guard, tick: message.tick, sample });
        }
        memory.beliefs.iter_mut().for_each(|belief| belief.predict(model, memory.tick, &usable));
    }

    fn weigh(&mut self, observation: &Observation) {
        let (model, vantage) = (model(&self.briefing), Vantage::new(&self.briefing.grid, observation.pose));
        for reading in &observation.readings {
            let belief = self.memory.beliefs.get_mut(reading.target.index());
            if let (Some(belief), Some(sensor)) = (belief, self.sensors.get(reading.sensor)) {
                belief.weigh(model, sensor.as_ref(), vantage, &reading.values);
            }
        }
        self.memory.beliefs.iter_mut().for_each(|belief| belief.settle(model));
    }

    fn share_beliefs(&mut self, observation: &Observation, events: &mut Vec<Event>) {
        let Memory { beliefs, radio, counters, .. } = &mut self.memory;
        // With nobody in reach the surprise keeps, and he speaks when somebody comes near.
        if observation.reach.nearest.is_empty() {
            return;
        }
        for belief in beliefs.iter_mut().filter(|belief| !observation.settled.contains(&belief.target())) {
            let Some((reason, sample)) = belief.speak(model(&self.briefing)) else { continue };
            let (target, particles) = (sample.target, sample.particles.len());
            let message = radio.broadcast(Payload::Belief(sample));
            let bytes = message.belief_bytes().unwrap_or_default();
            counters.belief_messages += 1;
            counters.belief_bytes += bytes as u64;
            events.push(Event::BeliefSent { id: message.id(), target, reason, particles, bytes });
        }
    }

    fn trade_layers(&mut self, observation: &Observation, heard: &[Arc<Message>], events: &mut Vec<Event>) {
        let mut turn = Turn {
            tick: self.memory.tick,
            me: &self.briefing.identity.guard,
            settings: &self.briefing.kit.settings,
            reach: &observation.reach,
            radio: &mut self.memory.radio,
            stack: &mut StackAccess::new(&mut self.stack, &self.briefing, &self.registries.layers),
            counters: &mut self.memory.counters,
            events,
        };
        self.memory.meta_layer.step(&mut turn, heard);
    }

    fn decide(&mut self, observation: &Observation) -> Decision {
        let grid = &*self.briefing.grid;
        let at_large =
            self.memory.beliefs.iter().filter(|belief| !observation.settled.contains(&belief.target()));
        let outlooks: Vec<_> = at_large.map(|belief| Outlook::new(grid, belief.particles())).collect();
        let situation = Situation {
            tick: self.memory.tick,
            grid,
            pose: observation.pose,
            body: self.briefing.kit.body,
            view: self.sensors.iter().find_map(|sensor| sensor.field_of_view()),
            outlooks: &outlooks,
        };
        self.stack.arbitrate(&situation, observation.wanted.report)
    }

    fn reply(&self, observation: &Observation, action: Action, decision: Decision) -> Reply {
        let wanted = observation.wanted;
        let report = wanted.report.then(|| {
            let mut report = Report::default();
            (report.layers, report.goal) = (decision.layers, decision.goal);
            report.particles = self.belief(TargetId(0)).filter(|_| wanted.particles).cloned();
            report
        });
        Reply { action, counters: self.memory.counters, digest: wanted.digest.then(|| self.digest()), report }
    }

    fn digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for particles in self.memory.beliefs.iter().map(Belief::particles) {
            for column in [particles.xs(), particles.ys(), particles.weights()] {
                hasher.update(bytemuck::cast_slice(column));
            }
        }
        for layer in self.layers() {
            hasher.update(layer.name.as_bytes());
            hasher.update(&[0]);
        }
        hasher.digest()
    }
}

fn model(briefing: &Briefing) -> Model<'_> {
    Model { grid: &briefing.grid, settings: &briefing.kit.settings.belief }
}
