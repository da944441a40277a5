//! Resetting, observing and stepping a simulation.

use std::any::Any;

use posse_agent_core::Agent;
use posse_common::observation::Wanted;
use posse_common::spec::Params;
use posse_scenario::Scenario;
use posse_world_core::{Order, Refusal};
use serde_json::json;

use super::builder::SimulationBuilder;
use super::controllers::{Actions, Observations};
use super::error::SimulationError;
use crate::lab::{Lab, TickEvents};
use crate::observer::{Observer, ObserverError, Results};

/// A scenario that is played in this process, tick by tick. With nobody controlled it is exactly `posse run`.
///
/// ```
/// use posse_lab::{Actions, IntruderCommand, ScenarioSource, Simulation, SimulationBuilder};
///
/// let source = ScenarioSource::new("search").with("ticks=20");
/// let mut simulation = Simulation::new(SimulationBuilder::new(source).control_intruder("intruder"))?;
/// simulation.reset(7)?;
/// while !simulation.is_over() {
///     let me = &simulation.observe().intruders["intruder"];
///     let command = match me.guards.first() {
///         Some(guard) => IntruderCommand::run(guard.pose.position.bearing(me.position)),
///         None => IntruderCommand::default(),
///     };
///     simulation.step(&Actions::default().intruder("intruder", command))?;
/// }
/// assert_eq!(simulation.finish()?.summary.ticks, 20);
/// # Ok::<(), posse_lab::SimulationError>(())
/// ```
pub struct Simulation {
    builder: SimulationBuilder,
    scenario: Scenario,
    lab: Lab,
    observers: Vec<Box<dyn Observer>>,
}

impl Simulation {
    /// Starts a run with the scenario's own seed. `scenario` is a [`ScenarioSource`](crate::ScenarioSource) or a
    /// [`SimulationBuilder`].
    pub fn new(scenario: impl Into<SimulationBuilder>) -> Result<Self, SimulationError> {
        let builder = scenario.into();
        let (scenario, lab) = builder.start()?;
        let mut simulation = Self { builder, scenario, lab, observers: Vec::new() };
        simulation.update_wanted();
        Ok(simulation)
    }

    /// [Finishes](Self::finish) the present run, and starts one with `seed`. No file is read again.
    pub fn reset(&mut self, seed: u64) -> Result<(), SimulationError> {
        self.finish()?;
        let mut builder = self.builder.clone();
        builder.source = builder.source.with_seed(seed);
        *self = Self::new(builder)?;
        Ok(())
    }

    /// Lets `observer` watch the present run, which must not have started unless the observer
    /// [can join late](Observer::can_join_late). The next run starts with no observers.
    pub fn attach(&mut self, observer: impl Observer) -> Result<(), SimulationError> {
        if self.lab.referee().world().tick().0 > 0 && !observer.can_join_late() {
            return Err(SimulationError::Started);
        }
        self.observers.push(Box::new(observer));
        self.update_wanted();
        Ok(())
    }

    /// The first attached observer of type `T`.
    pub fn observer<T: Observer>(&self) -> Option<&T> {
        self.observers.iter().find_map(|observer| (&**observer as &dyn Any).downcast_ref())
    }

    /// Lets each observer of type `T` complete its output, and detaches it. The run goes on.
    pub fn detach<T: Observer>(&mut self) -> Result<(), SimulationError> {
        let results = self.results();
        let mut leaving: Vec<_> =
            self.observers.extract_if(.., |observer| (&**observer as &dyn Any).is::<T>()).collect();
        self.update_wanted();
        tell_all(&mut leaving, |observer| observer.finish(&results))
    }

    /// Moves the world on to the tick that the next step decides, and lets the guards update their beliefs.
    /// It does nothing if that has been done, or if the run is over.
    pub fn open_tick(&mut self) {
        if self.is_over() || self.lab.is_tick_open() {
            return;
        }
        self.lab.open_tick();
        for observer in &mut self.observers {
            observer.after_guards(&self.lab);
        }
    }

    /// What the controlled guards and intruders perceive at the tick that the next step decides. The guards' beliefs
    /// then include that tick's readings. Once the run is over, this returns the observations of its last tick.
    pub fn observe(&mut self) -> Observations {
        self.open_tick();
        self.builder.controlled.observe(&self.lab)
    }

    /// Plays one tick, in which the controlled guards and intruders take `actions`, and returns its events.
    ///
    /// The world makes the moves at the start of the next tick, so the next [`observe`](Self::observe) is the first
    /// to show their outcome, and the next step returns the events of any capture.
    pub fn step(&mut self, actions: &Actions) -> Result<TickEvents, SimulationError> {
        if self.is_over() {
            return Err(SimulationError::Over);
        }
        self.builder.controlled.check(actions)?;
        self.open_tick();
        self.lab.follow(|guard| actions.directives.get(guard.as_str()).copied().unwrap_or_default());
        let controlled = &self.builder.controlled;
        controlled.command_intruders(actions, &mut self.lab)?;
        let events = self.lab.close_tick(&controlled.guard_actions(actions));
        tell_all(&mut self.observers, |observer| observer.after_tick(&self.lab, &events))?;
        Ok(events)
    }

    /// Plays to the end with any controlled guards and intruders standing still, and [finishes](Self::finish) the run.
    pub fn run(&mut self) -> Result<Results, SimulationError> {
        while !self.is_over() {
            self.step(&Actions::default())?;
        }
        self.finish()
    }

    /// Whether the run has reached one of its limits. A run that has no limit is one round long.
    pub fn is_over(&self) -> bool {
        self.builder.has_limits && self.lab.is_over()
    }

    /// The results so far.
    pub fn results(&self) -> Results {
        let mut extra = Params::new();
        for observer in &self.observers {
            observer.add_results(&mut extra);
        }
        if let Some(findings) = self.lab.findings() {
            let entries = [
                ("faults", json!(self.scenario.setup.faults.len())),
                ("hand_overs", json!(findings.hand_overs)),
                ("hand_overs_hit", json!(findings.hand_overs_hit)),
                ("recovered", json!(findings.has_recovered)),
                ("violation", json!(findings.violation.map(|violation| violation.rule))),
            ];
            extra.extend(entries.map(|(key, value)| (key.to_owned(), value)));
        }
        Results { summary: self.lab.referee().summary(), extra }
    }

    /// Lets each observer complete its output, detaches them all, and returns the results.
    /// Dropping a simulation does the same, but cannot report an error.
    pub fn finish(&mut self) -> Result<Results, SimulationError> {
        let results = self.results();
        let mut observers = std::mem::take(&mut self.observers);
        self.update_wanted();
        tell_all(&mut observers, |observer| observer.finish(&results))?;
        Ok(results)
    }

    /// Carries out a command of `posse ctl`, such as a noise or the opening of a door.
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        self.lab.obey(order)
    }

    /// The guard called `name`, with its beliefs and its stack, if it has a process.
    pub fn agent(&self, name: &str) -> Option<&Agent> {
        self.lab.agent(&name.parse().ok()?)
    }

    /// The scenario of the present run.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The truth and every guard. A controller that reads the truth is cheating.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// The digest is always wanted, so that `state_hash` is that of `posse run`.
    fn update_wanted(&mut self) {
        let mut wanted = Wanted::default();
        wanted.digest = true;
        for observer in &self.observers {
            observer.request(&mut wanted);
        }
        self.lab.referee_mut().want(wanted);
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = self.finish();
        }
    }
}

/// Calls every observer even if one fails, so that a full disk under one output does not cut another short.
/// Returns the first error.
fn tell_all(
    observers: &mut [Box<dyn Observer>],
    mut tell: impl FnMut(&mut dyn Observer) -> Result<(), ObserverError>,
) -> Result<(), SimulationError> {
    let mut outcome = Ok(());
    for observer in observers {
        let told = tell(&mut **observer);
        outcome = outcome.and(told);
    }
    outcome.map_err(SimulationError::Observer)
}
