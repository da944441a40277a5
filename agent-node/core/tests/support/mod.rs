//! One guard on a small map, fed by hand.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::sync::Arc;

use posse_agent_core::{Agent, Registries, Step};
use posse_common::briefing::{Briefing, Kit};
use posse_common::geometry::{Point, Pose};
use posse_common::ids::{Identity, Incarnation, Round, RunId, TargetId, Tick};
use posse_common::message::{BeliefSample, Message, Payload};
use posse_common::observation::{Observation, Reading};
use posse_common::particles::Particles;
use posse_common::spec::{Spec, parse};
use serde_json::Value;

pub(crate) fn open_map(width: usize, height: usize) -> String {
    format!("{}\n", ".".repeat(width)).repeat(height)
}

pub(crate) fn identity(name: &str) -> Identity {
    Identity { run: RunId(1), guard: name.parse().unwrap(), incarnation: Incarnation(1) }
}

pub(crate) fn kit(settings: Value, sensors: &[Spec]) -> Kit {
    let mut kit = Kit::default();
    (kit.settings, kit.sensors) = (parse(settings).unwrap(), sensors.to_vec());
    kit
}

pub(crate) fn message(from: &str, tick: u64, payload: Payload) -> Arc<Message> {
    Arc::new(Message { from: identity(from), sequence: tick + 1, round: Round(1), tick: Tick(tick), payload })
}

/// A peer's belief that is all at `points`.
pub(crate) fn belief_at(from: &str, tick: u64, points: &[[f32; 2]]) -> Arc<Message> {
    let particles = points.iter().map(|&point| Point::from(point).into()).collect();
    message(from, tick, Payload::Belief(BeliefSample { target: TargetId(0), particles }))
}

pub(crate) struct Bench {
    pub(crate) agent: Agent,
    pub(crate) tick: u64,
    pub(crate) observation: Observation,
}

impl Bench {
    /// The guard `ada` at `at`, facing +x, with `bob` in reach.
    pub(crate) fn new(map: &str, at: [f32; 2], kit: Kit) -> Self {
        Self::with_registries(map, at, kit, Registries::default())
    }

    pub(crate) fn with_registries(map: &str, at: [f32; 2], kit: Kit, registries: Registries) -> Self {
        let mut briefing = Briefing::new(identity("ada"), Arc::new(map.parse().unwrap()), kit);
        // Another seed shows whether a test passes only by luck.
        if let Ok(seed) = std::env::var("POSSE_TEST_SEED") {
            briefing.seed = posse_common::random::Seed(seed.parse().unwrap());
        }
        let mut observation = Observation::new(Round(1), Pose { position: at.into(), heading: 0.0 });
        (observation.reach.nearest, observation.reach.unlimited) = (vec!["bob".parse().unwrap()], true);
        observation.wanted.report = true;
        Self { agent: Agent::new(briefing, registries).unwrap(), tick: 0, observation }
    }

    /// One tick in which his first sensor, if he has one, returns `values`. His body then does as he asks.
    pub(crate) fn step(&mut self, values: &[f32], inbox: &[Arc<Message>]) -> Step {
        self.tick += 1;
        let reading = Reading { sensor: 0, target: TargetId(0), values: values.to_vec() };
        self.observation.readings =
            if self.agent.briefing().kit.sensors.is_empty() { Vec::new() } else { vec![reading] };
        let step = self.agent.step(Tick(self.tick), &self.observation, inbox.to_vec());
        let pose = &mut self.observation.pose;
        pose.position = step.reply.action.move_to.unwrap_or(pose.position);
        pose.heading = step.reply.action.face.unwrap_or(pose.heading);
        self.assert_valid_belief();
        step
    }

    pub(crate) fn idle(&mut self, ticks: usize) -> Vec<Step> {
        (0..ticks).map(|_| self.step(&[], &[])).collect()
    }

    pub(crate) fn belief(&self) -> &Particles {
        self.agent.belief(TargetId(0)).unwrap()
    }

    pub(crate) fn mass_near(&self, at: [f32; 2], radius: f32) -> f32 {
        self.belief().mass_where(|point| point.distance(at.into()) <= radius)
    }

    fn assert_valid_belief(&self) {
        let grid = &self.agent.briefing().grid;
        assert!((self.belief().total() - 1.0).abs() < 1e-3, "the weights sum to {}", self.belief().total());
        assert!(self.belief().iter().all(|(point, weight)| weight >= 0.0 && grid.is_walkable(point.cell())));
    }
}
