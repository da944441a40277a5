//! One world's episode, which is the first round of a run.

use posse_lab::{Actions, Simulation, SimulationBuilder};
use posse_scenario::ScenarioSource;
use posse_world_core::{Limits, Until, World};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::features::Field;
use crate::errors::from_simulation;

/// The part that a learner plays.
pub(super) trait Side: Send + Sync {
    fn agents(&self) -> &[String];

    /// The parts of one agent's observation, in order.
    fn fields(&self) -> &'static [Field];

    /// The number of actions that an agent chooses from.
    fn action_count(&self) -> u8;

    fn take_control(&self, builder: SimulationBuilder) -> SimulationBuilder;

    /// An episode begins.
    fn start(&mut self) {}

    /// What the agents do in one tick of a step. `choices` is the action of each.
    fn actions(&mut self, simulation: &Simulation, choices: &[u8], is_first_tick: bool) -> Actions;

    /// Every agent's observation, one after the other.
    fn observe(&mut self, simulation: &Simulation) -> Vec<f32>;

    /// Each agent's total reward so far.
    fn returns(&mut self, simulation: &Simulation) -> Vec<f64>;

    /// `capture` or `escape`, if that has ended the agents' part in the round.
    fn ending(&self, world: &World) -> Option<&'static str>;
}

pub(super) struct Transition {
    pub(super) observations: Vec<f32>,
    pub(super) rewards: Vec<f64>,
    pub(super) ending: Option<&'static str>,
}

pub(super) struct Episode {
    simulation: Simulation,
    side: Box<dyn Side>,
    ticks_per_step: u32,
    /// Each agent's rewards so far. It is `None` unless an episode is under way.
    paid: Option<Vec<f64>>,
}

impl Episode {
    pub(super) fn new(source: &ScenarioSource, side: Box<dyn Side>, ticks_per_step: u32) -> PyResult<Self> {
        let builder = side.take_control(SimulationBuilder::new(source.clone()).without_limits());
        let simulation = Simulation::new(builder).map_err(from_simulation)?;
        Ok(Self { simulation, side, ticks_per_step, paid: None })
    }

    pub(super) fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(super) fn side(&self) -> &dyn Side {
        &*self.side
    }

    /// An episode that is decided in its first tick ends with its first step.
    pub(super) fn reset(&mut self, seed: u64) -> PyResult<Transition> {
        self.paid = None;
        self.simulation.reset(seed).map_err(from_simulation)?;
        self.simulation.open_tick();
        self.side.start();
        let rewards = vec![0.0; self.side.agents().len()];
        self.paid = Some(rewards.clone());
        Ok(Transition { observations: self.side.observe(&self.simulation), rewards, ending: None })
    }

    pub(super) fn step(&mut self, choices: &[u8]) -> PyResult<Transition> {
        // Taking it also ends the episode if a user's method raises an exception.
        let paid = self
            .paid
            .take()
            .ok_or_else(|| PyRuntimeError::new_err("no episode is under way; call reset()"))?;
        for tick in 0..self.ticks_per_step {
            if self.ending().is_some() {
                break;
            }
            let actions = self.side.actions(&self.simulation, choices, tick == 0);
            self.simulation.step(&actions).map_err(from_simulation)?;
            self.simulation.open_tick();
        }
        let returns = self.side.returns(&self.simulation);
        let rewards = returns.iter().zip(paid).map(|(total, paid)| total - paid).collect();
        let ending = self.ending();
        let observations = self.side.observe(&self.simulation);
        if ending.is_some() {
            // Closing the last tick moves nobody, and completes the summary.
            self.simulation.step(&Actions::default()).map_err(from_simulation)?;
        } else {
            self.paid = Some(returns);
        }
        Ok(Transition { observations, rewards, ending })
    }

    fn ending(&self) -> Option<&'static str> {
        let referee = self.simulation.lab().referee();
        let world = referee.world();
        let limits = world.setup().limits;
        let mut until = Limits::default();
        until.until = limits.until;
        let is_out_of_time =
            world.outcome().is_some() || limits.ticks.is_some_and(|last| world.tick().0 >= last);
        self.side.ending(world).or_else(|| match limits.until {
            Some(Until::Detection) if referee.has_reached(until) => Some("detection"),
            Some(Until::Capture) if referee.has_reached(until) => Some("capture"),
            _ => is_out_of_time.then_some("timeout"),
        })
    }
}
