//! The engine of `posse.Guard`: one guard with no world, whose poses and readings come from the caller.

use std::sync::Arc;

use posse_agent_core::{Agent, Registries};
use posse_common::briefing::Briefing;
use posse_common::geometry::{Cell, Pose};
use posse_common::ids::{Round, Tick};
use posse_common::message::Message;
use posse_common::observation::{Observation, Reading};
use posse_common::sensor::{Footprint, Sensor, Vantage};
use posse_common::spec::Invalid;
use posse_common::units::Metres;
use posse_lab::Lab;
use posse_scenario::Scenario;
use posse_world_core::World;
use pyo3::prelude::*;

use crate::arrays::{RawPoint, raw_point, to_pose};
use crate::belief::{RawBelief, find_target};
use crate::errors::{bad_input, guarded, unfinished_tick};
use crate::grid::Grid;
use crate::sensor::check_values;
use crate::source::{Source, remarks};
use crate::survey::Survey;

/// A logged pose may be this far inside a wall, as a robot's estimate of its own pose can be.
const POSE_TOLERANCE: Metres = Metres(1.0);

/// A likelihood below this is over five standard deviations from the reading.
const IMPOSSIBLE: f32 = 1e-6;
/// Where a cell is sampled, along each axis.
const OFFSETS: [f32; 4] = [0.375, 0.625, 0.125, 0.875];

/// The sensor's index, the target's name, and the values.
type RawReading = (usize, Option<String>, Vec<f32>);

#[pyclass(module = "posse._native")]
pub(crate) struct Guard {
    scenario: Scenario,
    agent: Agent,
    sensors: Vec<Box<dyn Sensor>>,
    /// What peers have sent since the guard's last step.
    inbox: Vec<Arc<Message>>,
    /// An exception has cut a tick short.
    is_broken: bool,
}

#[pymethods]
impl Guard {
    /// The guard of that name in the scenario, or else its first.
    #[new]
    fn new(source: &Source, name: Option<&str>) -> PyResult<Self> {
        guarded(|| {
            let scenario = source.0.load().map_err(bad_input)?;
            scenario.check_playable_by_processes().map_err(bad_input)?;
            let registries = source.0.registries();
            let briefing = brief(&scenario, registries, name).map_err(bad_input)?;
            let sensors = registries.sensors.build_all(&briefing.kit.sensors).map_err(bad_input)?;
            let agent = Agent::new(briefing, registries.clone()).map_err(bad_input)?;
            Ok(Self { scenario, agent, sensors, inbox: Vec::new(), is_broken: false })
        })
    }

    /// Plays `tick`, and delivers what the guard radios to `peers`. Returns where it would move and face.
    fn step(
        &mut self,
        py: Python<'_>,
        tick: u64,
        pose: [f32; 3],
        readings: Vec<RawReading>,
        mut peers: Vec<PyRefMut<'_, Self>>,
    ) -> PyResult<(Option<RawPoint>, Option<f32>)> {
        if self.is_broken {
            return Err(unfinished_tick("make a new Guard"));
        }
        if tick <= self.tick() {
            return Err(bad_input(format!("ticks must rise, and {tick} is not after {}", self.tick())));
        }
        let mut observation = Observation::new(Round(1), self.on_floor(to_pose(pose)?).map_err(bad_input)?);
        observation.readings =
            guarded(|| readings.into_iter().map(|raw| self.check_reading(raw, observation.pose)).collect())?;
        observation.reach.nearest =
            peers.iter().map(|peer| peer.agent.briefing().identity.guard.clone()).collect();

        let inbox = std::mem::take(&mut self.inbox);
        let step = py.detach(|| guarded(|| Ok(self.agent.step(Tick(tick), &observation, inbox))));
        self.is_broken = step.is_err();
        let step = step?;
        for batch in step.outbox {
            if let Some(index) = observation.reach.nearest.iter().position(|peer| *peer == batch.to) {
                peers[index].inbox.extend(batch.messages);
            }
        }
        Ok((step.reply.action.move_to.map(raw_point), step.reply.action.face))
    }

    fn belief<'py>(&self, py: Python<'py>, target: Option<&str>) -> PyResult<RawBelief<'py>> {
        RawBelief::of(py, &self.agent, target)
    }

    fn tick(&self) -> u64 {
        self.agent.tick().0
    }

    fn name(&self) -> String {
        self.agent.briefing().identity.guard.to_string()
    }

    fn sensors(&self) -> Vec<String> {
        self.agent.briefing().kit.sensors.iter().map(|sensor| sensor.kind.clone()).collect()
    }

    fn alert(&self) -> String {
        self.agent.alert().to_string()
    }

    fn grid(&self) -> Grid {
        Grid(self.agent.map().grid().clone())
    }

    fn survey(&self) -> Survey {
        Survey::of(&self.scenario.setup)
    }

    fn remarks(&self) -> Vec<String> {
        remarks(&self.scenario)
    }
}

impl Guard {
    fn on_floor(&self, pose: Pose) -> Result<Pose, Invalid> {
        let grid = self.agent.grid();
        let Err(problem) = grid.check_walkable(pose.position) else { return Ok(pose) };
        let position = grid.floor_near(pose.position, grid.scale().cells(POSE_TOLERANCE));
        Ok(Pose { position: position.ok_or_else(|| problem.under("pose"))?, ..pose })
    }

    fn check_reading(&self, (sensor, target, values): RawReading, pose: Pose) -> PyResult<Reading> {
        let briefing = self.agent.briefing();
        let kind = &briefing.kit.sensors[sensor].kind;
        check_values(kind, &*self.sensors[sensor], &values)?;
        if !values.is_empty()
            && !is_possible(&*self.sensors[sensor], Vantage::new(self.agent.grid(), pose), &values)
        {
            return Err(bad_input(format!(
                "`{kind}` cannot read {values:?} from {} with the heading {}, wherever the target is; \
                 give cells and degrees, or give the sensor a `false_alarm` if it errs so",
                pose.position, pose.heading
            )));
        }
        Ok(Reading { sensor, target: find_target(&briefing.targets, target.as_deref())?, values })
    }
}

/// Whether a target anywhere would explain a detection. A filter that was given one which none does would invent a place.
fn is_possible(sensor: &dyn Sensor, vantage: Vantage<'_>, values: &[f32]) -> bool {
    let Footprint { bounds, background } = sensor.footprint(vantage, values);
    let floor =
        bounds.intersection(vantage.grid.bounds()).cells().filter(|&cell| vantage.grid.is_walkable(cell));
    let corners: Vec<Cell> = floor.collect();
    let mut scores = vec![0.0; corners.len()];
    // A precise sensor's likelihood can fall between the middles of the cells.
    let mut offsets = OFFSETS.into_iter().flat_map(|dx| OFFSETS.map(|dy| (dx, dy)));
    background > IMPOSSIBLE
        || offsets.any(|(dx, dy)| {
            let (xs, ys): (Vec<f32>, Vec<f32>) =
                corners.iter().map(|cell| (cell.x as f32 + dx, cell.y as f32 + dy)).unzip();
            sensor.score(vantage, values, &xs, &ys, &mut scores);
            scores.iter().any(|&score| score > IMPOSSIBLE)
        })
}

/// What the scenario's world would tell the guard.
fn brief(scenario: &Scenario, registries: &Registries, name: Option<&str>) -> Result<Briefing, Invalid> {
    let guards = &scenario.setup.guards;
    let index = name.map(|name| Invalid::find("guard", name, guards.iter().map(|guard| guard.id.as_str())));
    let guard =
        guards.get(index.unwrap_or(Ok(0))?).ok_or_else(|| Invalid::new("the scenario has no guard"))?;
    let mut world = World::new(scenario.setup.clone(), registries.models(), Lab::RUN)?;
    world.join(&guard.id).map_err(|refusal| Invalid::new(refusal.to_string()))
}
