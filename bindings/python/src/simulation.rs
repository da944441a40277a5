//! The engine of `posse.Simulation`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use numpy::IntoPyArray;
use numpy::ndarray::Array2;
use posse_agent_core::Agent;
use posse_common::spec::{Invalid, parse};
use posse_lab::{Actions, Directive, Scorer, SimulationBuilder, TickEvents};
use posse_scenario::ScenarioSource;
use posse_world_core::{Event, Plan, Until, World};
use pyo3::prelude::*;
use serde_json::Value;

use crate::arrays::{Array, Matrix};
use crate::belief::{RawBelief, find_target};
use crate::errors::{bad_input, from_output, from_simulation, guarded, unfinished_tick};
use crate::grid::Grid;
use crate::picture;
use crate::recording::Recording;
use crate::source::{Source, remarks};
use crate::survey::Survey;
use crate::views::{RawEvent, RawGuardObservation, RawIntruderObservation, RawTruth, raw_events};

/// A long run lets Python handle signals this often. Each time it may have to wait for the interpreter's lock.
pub(crate) const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

type RawObservations<'py> = (Vec<(String, RawGuardObservation<'py>)>, Vec<(String, RawIntruderObservation)>);

#[pyclass(module = "posse._native")]
pub(crate) struct Simulation {
    source: ScenarioSource,
    /// It plays on past the scenario's limits, so that a caller can too.
    engine: posse_lab::Simulation,
    controlled: Vec<String>,
    is_scored: bool,
    /// A tick has been played after the run was over.
    has_played_on: bool,
    /// An exception has cut a tick short.
    is_broken: bool,
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, source: &Source, controlled: Vec<String>, is_scored: bool) -> PyResult<Self> {
        let source = source.0.clone();
        let start = || {
            let builder = builder_for(&source, &controlled)?;
            let engine = posse_lab::Simulation::new(builder).map_err(from_simulation)?;
            let mut simulation =
                Self { source, engine, controlled, is_scored, has_played_on: false, is_broken: false };
            simulation.attach_scorer()?;
            Ok(simulation)
        };
        py.detach(|| guarded(start))
    }

    fn reset(&mut self, py: Python<'_>, seed: u64) -> PyResult<()> {
        py.detach(|| guarded(|| self.engine.reset(seed).map_err(from_simulation)))?;
        self.is_broken = false;
        self.has_played_on = false;
        self.attach_scorer()
    }

    /// Plays one tick. `actions` is a JSON object with a key for each controlled name.
    fn step(&mut self, py: Python<'_>, actions: Option<&str>) -> PyResult<Vec<RawEvent>> {
        let actions = actions.map(|json| self.parse_actions(json)).transpose().map_err(bad_input)?;
        self.has_played_on = self.is_over();
        let events = self.advance(py, |engine| engine.step(&actions.unwrap_or_default()))?;
        Ok(raw_events(&events.map_err(from_simulation)?.world))
    }

    /// Plays `ticks` more ticks or to the next `until`. Where one is `None`, the scenario's own limit holds.
    fn run(&mut self, py: Python<'_>, ticks: Option<u64>, until: Option<&str>) -> PyResult<()> {
        let until =
            until.map(str::parse::<Until>).transpose().map_err(|bad| bad_input(bad.under("until")))?;
        let mut limits = self.engine.scenario().setup.limits;
        let mut awaited = None;
        if ticks.is_some() || until.is_some() {
            let played = self.engine.results().summary.ticks;
            limits.ticks = ticks.map(|ticks| played.saturating_add(ticks)).or(limits.ticks);
            // The summary has only the first event of a kind, and this run waits for the next.
            awaited = until.or(limits.until);
            limits.until = Some(Until::Never);
        }
        let is_empty = self.world().setup().targets.iter().all(|target| target.plan == Plan::Absent);
        if is_empty && limits.ticks.is_none() && matches!(awaited, Some(Until::Capture | Until::Detection)) {
            return Err(bad_input("the run would never end, since no target is on the map; give `ticks`"));
        }
        let was_over = self.is_over();
        let before = self.ticks();
        let play_a_while = |engine: &mut posse_lab::Simulation| {
            let start = Instant::now();
            while !engine.lab().has_reached(limits) {
                if start.elapsed() >= SIGNAL_INTERVAL {
                    return Ok(false);
                }
                if has_happened(awaited, &engine.step(&Actions::default())?) {
                    break;
                }
            }
            Ok(true)
        };
        while !self.advance(py, play_a_while)?.map_err(from_simulation)? {
            py.check_signals()?;
        }
        self.has_played_on |= was_over && self.ticks() > before;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.has_played_on || self.engine.lab().is_over()
    }

    fn ticks(&self) -> u64 {
        self.engine.lab().referee().summary().ticks
    }

    fn summary(&self) -> String {
        serde_json::to_string(&self.engine.results()).expect("it is plain data")
    }

    fn name(&self) -> &str {
        &self.engine.scenario().name
    }

    fn seed(&self) -> u64 {
        self.engine.scenario().setup.seed.0
    }

    fn guards(&self) -> Vec<String> {
        self.world().guards().map(|(guard, ..)| guard.to_string()).collect()
    }

    fn targets(&self) -> Vec<String> {
        self.world().setup().targets.iter().map(|target| target.name.clone()).collect()
    }

    fn remarks(&self) -> Vec<String> {
        remarks(self.engine.scenario())
    }

    fn survey(&self) -> Survey {
        Survey::of(self.world().setup())
    }

    fn grid(&mut self, py: Python<'_>) -> PyResult<Grid> {
        self.catch_up(py)?;
        Ok(Grid(self.world().grid().clone()))
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<RawObservations<'py>> {
        self.catch_up(py)?;
        let lab = self.engine.lab();
        let guards = lab.agents().filter_map(|(guard, agent)| {
            let observation =
                RawGuardObservation::new(py, lab.observation(guard)?, agent.briefing(), agent.alert());
            Some((guard.to_string(), observation))
        });
        let intruder = |name: &String| Some((name.clone(), self.world().intruder_observation(name)?.into()));
        Ok((guards.collect(), self.controlled.iter().filter_map(intruder).collect()))
    }

    fn truth(&mut self, py: Python<'_>) -> PyResult<RawTruth> {
        self.catch_up(py)?;
        Ok(RawTruth::of(self.world()))
    }

    fn belief<'py>(
        &mut self,
        py: Python<'py>,
        guard: &str,
        target: Option<&str>,
    ) -> PyResult<RawBelief<'py>> {
        self.catch_up(py)?;
        RawBelief::of(py, find_agent(&self.engine, guard)?, target)
    }

    fn exact<'py>(&mut self, py: Python<'py>, target: Option<&str>) -> PyResult<Matrix<'py>> {
        self.catch_up(py)?;
        let target = find_target(&self.targets(), target)?;
        let Some(scorer) = self.engine.observer::<Scorer>() else {
            return Err(bad_input(
                "the exact filter runs only in a simulation that was made with score=True",
            ));
        };
        let reference = scorer
            .reference(target)
            .ok_or_else(|| bad_input("the exact filter starts with the first tick"))?;
        let grid = self.world().grid();
        let mut masses = Array2::zeros((grid.height() as usize, grid.width() as usize));
        for (point, mass) in reference {
            masses[(point.y as usize, point.x as usize)] += f64::from(mass);
        }
        Ok(masses.into_pyarray(py))
    }

    fn png(&mut self, py: Python<'_>, guard: Option<&str>, size: u32) -> PyResult<Vec<u8>> {
        self.catch_up(py)?;
        py.detach(|| picture::draw(&self.engine, guard, size)?.png()).map_err(bad_input)
    }

    fn pixels<'py>(&mut self, py: Python<'py>, guard: Option<&str>, size: u32) -> PyResult<Array<'py, u8>> {
        self.catch_up(py)?;
        let picture = py.detach(|| picture::draw(&self.engine, guard, size)).map_err(bad_input)?;
        Ok(picture::pixels(py, &picture))
    }

    fn start_recording(&mut self, path: PathBuf) -> PyResult<()> {
        if self.is_recording() {
            return Err(bad_input("the simulation is being recorded already"));
        }
        let recording = Recording::new(&path, &self.source, self.engine.scenario()).map_err(from_output)?;
        self.engine.attach(recording).map_err(from_simulation)
    }

    fn is_recording(&self) -> bool {
        self.engine.observer::<Recording>().is_some()
    }

    fn stop_recording(&mut self) -> PyResult<()> {
        self.engine.detach::<Recording>().map_err(from_simulation)
    }
}

impl Simulation {
    fn world(&self) -> &World {
        self.engine.lab().referee().world()
    }

    fn attach_scorer(&mut self) -> PyResult<()> {
        if self.is_scored { self.engine.attach(Scorer::default()).map_err(from_simulation) } else { Ok(()) }
    }

    /// Lets `play` move the engine on, without the interpreter's lock.
    fn advance<T: Send>(
        &mut self,
        py: Python<'_>,
        play: impl FnOnce(&mut posse_lab::Simulation) -> T + Send,
    ) -> PyResult<T> {
        if self.is_broken {
            return Err(unfinished_tick("call reset()"));
        }
        let outcome = py.detach(|| guarded(|| Ok(play(&mut self.engine))));
        self.is_broken = outcome.is_err();
        outcome
    }

    /// A controller must see the tick that its next step decides. Anyone else sees the last tick that was played, and so
    /// does a controller whose run has just ended.
    fn catch_up(&mut self, py: Python<'_>) -> PyResult<()> {
        if self.controlled.is_empty() || (self.is_over() && !self.has_played_on) {
            return Ok(());
        }
        self.advance(py, posse_lab::Simulation::open_tick)
    }

    fn parse_actions(&self, json: &str) -> Result<Actions, Invalid> {
        let by_name: BTreeMap<String, Value> =
            serde_json::from_str(json).map_err(|error| Invalid::new(error.to_string()))?;
        let mut actions = Actions::default();
        for (name, action) in by_name {
            let blame = |problem: Invalid| problem.under(&name);
            actions = if self.targets().contains(&name) {
                actions.intruder(&name, parse(action).map_err(blame)?)
            } else {
                let directive: Directive = parse(action).map_err(blame)?;
                if let Some(goal) = directive.goal {
                    self.world().grid().check_inside(goal).map_err(|problem| blame(problem.under("goal")))?;
                }
                actions.direct(&name, directive)
            };
        }
        Ok(actions)
    }
}

fn builder_for(source: &ScenarioSource, controlled: &[String]) -> PyResult<SimulationBuilder> {
    let mut builder = SimulationBuilder::new(source.clone()).without_limits();
    if controlled.is_empty() {
        return Ok(builder);
    }
    let setup = source.load().map_err(bad_input)?.setup;
    let targets = setup.targets.iter().map(|target| target.name.as_str());
    let names = targets.chain(setup.guards.iter().map(|guard| guard.id.as_str()));
    for name in controlled {
        let index = Invalid::find("guard or target", name, names.clone())
            .map_err(|bad| bad_input(bad.under("control")))?;
        builder = if index < setup.targets.len() {
            builder.control_intruder(name)
        } else {
            builder.direct_guard(name)
        };
    }
    Ok(builder)
}

fn has_happened(awaited: Option<Until>, events: &TickEvents) -> bool {
    events.world.iter().any(|(_, event)| {
        matches!(
            (awaited, event),
            (Some(Until::Detection), Event::Detected { .. }) | (Some(Until::Capture), Event::Captured { .. })
        )
    })
}

pub(crate) fn find_agent<'a>(engine: &'a posse_lab::Simulation, name: &str) -> PyResult<&'a Agent> {
    let guards = &engine.scenario().setup.guards;
    Invalid::find("guard", name, guards.iter().map(|guard| guard.id.as_str())).map_err(bad_input)?;
    engine.agent(name).ok_or_else(|| bad_input(format!("{name} is down")))
}
