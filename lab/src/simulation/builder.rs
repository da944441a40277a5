//! The choices that hold for every run of a simulation.

use posse_common::observation::Wanted;
use posse_scenario::{Scenario, ScenarioSource};

use super::controllers::Controlled;
use super::error::SimulationError;
use crate::faults::chaos;
use crate::lab::Lab;

/// A scenario, with who is controlled from outside and whether runs are checked.
/// [`Simulation::new`](crate::Simulation::new) takes one.
#[derive(Clone, Debug)]
pub struct SimulationBuilder {
    pub(super) source: ScenarioSource,
    pub(super) controlled: Controlled,
    is_checked: bool,
    has_chaos: bool,
    is_parallel: bool,
    pub(super) has_limits: bool,
}

impl From<ScenarioSource> for SimulationBuilder {
    fn from(source: ScenarioSource) -> Self {
        Self::new(source)
    }
}

impl SimulationBuilder {
    /// Starts with nobody controlled and no checker.
    pub fn new(source: ScenarioSource) -> Self {
        Self {
            source,
            controlled: Controlled::default(),
            is_checked: false,
            has_chaos: false,
            is_parallel: false,
            has_limits: true,
        }
    }

    /// Replaces a guard's behaviour stack by the actions that each step is given. The guard still filters its
    /// readings and radios its beliefs.
    pub fn control_guard(mut self, name: &str) -> Self {
        self.controlled.guards.insert(name.to_owned());
        self
    }

    /// Replaces a guard's behaviour stack by the [`Directive`](crate::Directive)s that each step is given. The guard
    /// finds its own path and opens doors. It radios its beliefs when it is told to, and raises no alarms.
    pub fn direct_guard(mut self, name: &str) -> Self {
        self.controlled.directed.insert(name.to_owned());
        self
    }

    /// Replaces an intruder's plan by the commands that each step is given.
    pub fn control_intruder(mut self, name: &str) -> Self {
        self.controlled.intruders.insert(name.to_owned());
        self
    }

    /// Lets a run go on past the scenario's limits, so that it is never over.
    pub fn without_limits(self) -> Self {
        Self { has_limits: false, ..self }
    }

    /// Steps a large squad on every core, as `posse run` does. The run is the same as on one.
    pub fn parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    /// Checks every tick against the rules of `docs/faults.md`, as `posse run --check` does.
    pub fn checked(self) -> Self {
        Self { is_checked: true, ..self }
    }

    /// Adds the faults that each run's seed chooses, and checks the run, as `posse run --chaos` does.
    pub fn with_chaos(self) -> Self {
        Self { has_chaos: true, ..self.checked() }
    }

    /// Loads the scenario, and creates its world and guards at tick 0.
    pub(super) fn start(&self) -> Result<(Scenario, Lab), SimulationError> {
        let mut scenario = self.source.load()?;
        self.controlled.remove_stacks(&mut scenario.setup)?;
        if self.has_chaos {
            scenario.setup.faults.extend(chaos(&scenario.setup));
        }
        let mut lab = Lab::new(scenario.setup.clone(), self.source.registries().clone(), Wanted::default())?;
        if self.is_parallel {
            lab = lab.parallel();
        }
        for name in &self.controlled.directed {
            lab.direct(name.parse()?);
        }
        for name in &self.controlled.intruders {
            lab.referee_mut().control_intruder(name)?;
        }
        Ok((scenario, if self.is_checked { lab.checked() } else { lab }))
    }
}
