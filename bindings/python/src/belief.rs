//! A guard's belief, as the fields of `posse.Belief`.

use posse_agent_core::Agent;
use posse_agent_core::behavior::Outlook;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::spec::Invalid;
use pyo3::prelude::*;

use crate::arrays::{Matrix, Vector, from_columns, vector};
use crate::errors::bad_input;
use crate::grid::Grid;

#[derive(IntoPyObject)]
pub(crate) struct RawBelief<'py> {
    positions: Matrix<'py>,
    weights: Vector<'py>,
    grid: Bound<'py, Grid>,
    guard: String,
    tick: u64,
    peak: Vector<'py>,
    peak_mass: f32,
}

impl<'py> RawBelief<'py> {
    pub(crate) fn new(grid: Bound<'py, Grid>, guard: &GuardId, tick: Tick, outlook: &Outlook<'_>) -> Self {
        let py = grid.py();
        let particles = outlook.particles();
        let (peak, peak_mass) =
            outlook.peak().map_or((particles.point(0), 0.0), |peak| (peak.position, peak.mass));
        Self {
            positions: from_columns(py, particles.len(), &[particles.xs(), particles.ys()]),
            weights: vector(py, particles.weights()),
            grid,
            guard: guard.to_string(),
            tick: tick.0,
            peak: vector(py, &[peak.x, peak.y]),
            peak_mass,
        }
    }

    /// The belief of `agent` about the target of that name, or about the first.
    pub(crate) fn of(py: Python<'py>, agent: &Agent, target: Option<&str>) -> PyResult<Self> {
        let briefing = agent.briefing();
        let guard = &briefing.identity.guard;
        let Some(outlook) = agent.outlook(find_target(&briefing.targets, target)?) else {
            return Err(bad_input(format!("{guard} has no belief before its first tick")));
        };
        Ok(Self::new(Bound::new(py, Grid(agent.map().grid().clone()))?, guard, agent.tick(), &outlook))
    }
}

/// The target called `name`, or else the first.
pub(crate) fn find_target(targets: &[String], name: Option<&str>) -> PyResult<TargetId> {
    let Some(name) = name.or(targets.first().map(String::as_str)) else {
        return Err(bad_input("the scenario has no target"));
    };
    let index = Invalid::find("target", name, targets.iter().map(String::as_str)).map_err(bad_input)?;
    Ok(TargetId(index as u32))
}
