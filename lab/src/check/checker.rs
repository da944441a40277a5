//! Passes each record to every rule, and keeps the first violation.

use posse_agent_core::Registries;
use posse_common::ids::Tick;
use posse_world_core::{Setup, World};

use super::beliefs::Beliefs;
use super::bodies::Bodies;
use super::fault_coverage::FaultCoverage;
use super::findings::{Findings, Violation};
use super::layers::Layers;
use super::messages::Messages;
use super::record::Record;
use super::recovery::Recovery;

#[derive(Debug)]
pub(crate) struct Checker {
    beliefs: Beliefs,
    bodies: Bodies,
    layers: Layers,
    messages: Messages,
    coverage: FaultCoverage,
    tick: Tick,
    violation: Option<Violation>,
}

impl Checker {
    pub(crate) fn new(setup: &Setup, registries: &Registries) -> Self {
        Self {
            beliefs: Beliefs::default(),
            bodies: Bodies::default(),
            layers: Layers::new(setup, Recovery::new(setup, registries)),
            messages: Messages::default(),
            coverage: FaultCoverage::default(),
            tick: Tick::default(),
            violation: None,
        }
    }

    pub(crate) fn note(&mut self, world: &World, record: &Record<'_>) {
        self.tick = world.tick();
        self.coverage.note(self.tick, record);
        let verdicts = [
            self.beliefs.note(record),
            self.messages.note(self.tick, record),
            self.bodies.note(world, record),
            self.layers.note(world, record),
        ];
        if let Some((rule, detail)) = verdicts.into_iter().find_map(Result::err) {
            self.violation.get_or_insert(Violation { rule, tick: self.tick, detail });
        }
    }

    pub(crate) fn findings(&self) -> Findings {
        let recovery = &self.layers.recovery;
        Findings {
            tick: self.tick,
            violation: self.violation.clone(),
            hand_overs: self.coverage.begun,
            hand_overs_hit: self.coverage.hit,
            must_recover: recovery.is_promised(),
            has_recovered: self.violation.is_none() && recovery.is_complete(self.tick),
            is_final: self.violation.is_some() || recovery.is_over(self.tick),
        }
    }
}
