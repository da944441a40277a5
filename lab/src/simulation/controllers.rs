//! Outside controllers: which guards and intruders a program controls, what it sees of them and what it tells them.

use posse_agent_core::Directive;
use std::collections::{BTreeMap, BTreeSet};

use posse_common::ids::{GuardId, Tick};
use posse_common::observation::Observation;
use posse_common::reply::Action;
use posse_common::spec::Invalid;
use posse_world_core::{IntruderCommand, IntruderObservation, Setup};

use crate::lab::Lab;

/// What the controlled guards and intruders perceive at one tick, by name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Observations {
    /// The tick.
    pub tick: Tick,
    /// Each controlled guard that is up.
    pub guards: BTreeMap<String, Observation>,
    /// Each controlled intruder.
    pub intruders: BTreeMap<String, IntruderObservation>,
}

/// What the controlled guards and intruders do in one tick, by name. One that is left out stands still.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Actions {
    /// The guards' actions.
    pub guards: BTreeMap<String, Action>,
    /// What the directed guards are told.
    pub directives: BTreeMap<String, Directive>,
    /// The intruders' commands.
    pub intruders: BTreeMap<String, IntruderCommand>,
}

impl Actions {
    /// Adds a guard's action.
    pub fn guard(mut self, name: &str, action: Action) -> Self {
        self.guards.insert(name.to_owned(), action);
        self
    }

    /// Adds what a directed guard is told.
    pub fn direct(mut self, name: &str, directive: Directive) -> Self {
        self.directives.insert(name.to_owned(), directive);
        self
    }

    /// Adds an intruder's command.
    pub fn intruder(mut self, name: &str, command: IntruderCommand) -> Self {
        self.intruders.insert(name.to_owned(), command);
        self
    }
}

/// The names of the guards and intruders that a program controls.
#[derive(Clone, Debug, Default)]
pub(super) struct Controlled {
    pub(super) guards: BTreeSet<String>,
    pub(super) directed: BTreeSet<String>,
    pub(super) intruders: BTreeSet<String>,
}

impl Controlled {
    /// Empties the stack of each controlled guard, and stops it taking layers. It would otherwise claim goals and hold
    /// duties that its controller knows nothing about.
    pub(super) fn remove_stacks(&self, setup: &mut Setup) -> Result<(), Invalid> {
        for name in self.guards.union(&self.directed) {
            let index = Invalid::find("guard", name, setup.guards.iter().map(|guard| guard.id.as_str()))?;
            let kit = &mut setup.guards[index].kit;
            kit.layers.clear();
            kit.settings.teaming.ask_when.clear();
            kit.settings.teaming.takeover = Some(false);
        }
        Ok(())
    }

    pub(super) fn observe(&self, lab: &Lab) -> Observations {
        let world = lab.referee().world();
        let mut observations = Observations { tick: world.tick(), ..Observations::default() };
        for guard in guard_ids(&self.guards).chain(guard_ids(&self.directed)) {
            if let Some(observation) = lab.observation(&guard) {
                observations.guards.insert(guard.to_string(), observation.clone());
            }
        }
        for name in &self.intruders {
            if let Some(observation) = world.intruder_observation(name) {
                observations.intruders.insert(name.clone(), observation);
            }
        }
        observations
    }

    /// Fails if `actions` names anyone who is not controlled, or has a number that is out of range.
    pub(super) fn check(&self, actions: &Actions) -> Result<(), Invalid> {
        for (name, action) in &actions.guards {
            check_controlled(&self.guards, name, "control_guard")?;
            check_finite(action).map_err(|problem| problem.under(name))?;
        }
        for (name, directive) in &actions.directives {
            check_controlled(&self.directed, name, "direct_guard")?;
            directive.validate().map_err(|problem| problem.under(name))?;
        }
        for (name, command) in &actions.intruders {
            check_controlled(&self.intruders, name, "control_intruder")?;
            command.validate().map_err(|problem| problem.under(name))?;
        }
        Ok(())
    }

    pub(super) fn command_intruders(&self, actions: &Actions, lab: &mut Lab) -> Result<(), Invalid> {
        for name in &self.intruders {
            let command = actions.intruders.get(name).copied().unwrap_or_default();
            lab.referee_mut().command_intruder(name, command)?;
        }
        Ok(())
    }

    /// An action for every controlled guard.
    pub(super) fn guard_actions(&self, actions: &Actions) -> BTreeMap<GuardId, Action> {
        let action_of = |guard: &GuardId| actions.guards.get(guard.as_str()).cloned().unwrap_or_default();
        guard_ids(&self.guards).map(|guard| (guard.clone(), action_of(&guard))).collect()
    }
}

/// Every name parses, since [`Controlled::remove_stacks`] found it in the squad.
fn guard_ids(names: &BTreeSet<String>) -> impl Iterator<Item = GuardId> {
    names.iter().filter_map(|name| name.parse().ok())
}

fn check_controlled(controlled: &BTreeSet<String>, name: &str, method: &str) -> Result<(), Invalid> {
    if controlled.contains(name) {
        return Ok(());
    }
    Err(Invalid::new(format!(
        "`{}` is not controlled; name it in `SimulationBuilder::{method}`",
        name.escape_debug()
    )))
}

fn check_finite(action: &Action) -> Result<(), Invalid> {
    if let Some(point) = action.move_to
        && !(point.x.is_finite() && point.y.is_finite())
    {
        return Err(Invalid::new(format!("{point} is not a position")).under("move_to"));
    }
    if let Some(heading) = action.face
        && !heading.is_finite()
    {
        return Err(Invalid::new(format!("{heading} is not a heading")).under("face"));
    }
    Ok(())
}
