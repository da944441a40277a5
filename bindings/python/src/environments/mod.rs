//! The engine of `posse.envs`: one or more worlds, each of which plays episodes for a learner.

mod episode;
mod features;
mod guards;
mod intruder;
mod route;
mod threads;

use numpy::PyReadonlyArrayDyn;
use posse_lab::Simulation;
use posse_world_core::Setup;

use pyo3::prelude::*;
use rayon::prelude::*;

use self::episode::{Episode, Side, Transition};
use self::features::{Field, length_of};
use self::guards::Guards;
use self::intruder::Intruder;
use self::threads::Threads;
use crate::arrays::{Array, shaped};
use crate::belief::RawBelief;
use crate::errors::{bad_input, guarded};
use crate::picture;
use crate::simulation::find_agent;
use crate::source::{Source, remarks};

/// The observations by world and agent, the rewards likewise, and each world's ending.
type RawStep<'py> = (Array<'py, f32>, Array<'py>, Vec<Option<&'static str>>);

#[pyclass(module = "posse._native")]
pub(crate) struct Worlds {
    episodes: Vec<Episode>,
    threads: Threads,
}

#[pymethods]
impl Worlds {
    /// `threads` is 0 for one on each core.
    #[staticmethod]
    fn of_intruder(
        source: &Source,
        target: Option<&str>,
        ticks_per_step: u32,
        count: usize,
        threads: usize,
    ) -> PyResult<Self> {
        Self::new(source, ticks_per_step, count, threads, |setup| Ok(Box::new(Intruder::new(setup, target)?)))
    }

    #[staticmethod]
    fn of_guards(
        source: &Source,
        guards: Option<Vec<String>>,
        radio_cost: f64,
        ticks_per_step: u32,
        count: usize,
        threads: usize,
    ) -> PyResult<Self> {
        Self::new(source, ticks_per_step, count, threads, |setup| {
            Ok(Box::new(Guards::new(setup, guards.as_deref(), radio_cost)?))
        })
    }

    /// Starts an episode in each world that has a seed, and steps the others.
    /// `actions` has the same number of entries for each world.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArrayDyn<'py, i64>,
        seeds: Vec<Option<u64>>,
    ) -> PyResult<RawStep<'py>> {
        let actions = check_actions(&actions, self.episodes[0].side().action_count())?;
        let count = self.episodes.len();
        let per_world = actions.len() / count;
        let advance = |(index, episode): (usize, &mut Episode)| match seeds[index] {
            Some(seed) => guarded(|| episode.reset(seed)),
            None => guarded(|| episode.step(&actions[index * per_world..][..per_world])),
        };
        let pool = self.threads.pool()?;
        let episodes = &mut self.episodes;
        // Every world takes its step even if one fails, so that the outcome does not depend on the threads.
        let outcomes: Vec<PyResult<Transition>> = py.detach(|| match pool {
            Some(pool) => {
                pool.install(|| episodes.par_iter_mut().with_max_len(1).enumerate().map(advance).collect())
            }
            None => episodes.iter_mut().enumerate().map(advance).collect(),
        });
        let mut observations = Vec::new();
        let mut rewards = Vec::new();
        let mut endings = Vec::new();
        for outcome in outcomes {
            let transition = outcome?;
            observations.extend(transition.observations);
            rewards.extend(transition.rewards);
            endings.push(transition.ending);
        }
        let agents = rewards.len() / count;
        let shape = vec![count, agents, length_of(self.episodes[0].side().fields())];
        Ok((shaped(py, shape, observations), shaped(py, vec![count, agents], rewards), endings))
    }

    fn agents(&self) -> Vec<String> {
        self.episodes[0].side().agents().to_vec()
    }

    fn action_count(&self) -> u8 {
        self.episodes[0].side().action_count()
    }

    fn fields(&self) -> Vec<Field> {
        self.episodes[0].side().fields().to_vec()
    }

    fn state<'py>(&self, py: Python<'py>) -> Array<'py, f32> {
        let states: Vec<f32> =
            self.episodes.iter().flat_map(|episode| features::state(episode.simulation())).collect();
        shaped(py, vec![self.episodes.len(), states.len() / self.episodes.len()], states)
    }

    fn belief<'py>(
        &self,
        py: Python<'py>,
        world: usize,
        guard: &str,
        target: Option<&str>,
    ) -> PyResult<RawBelief<'py>> {
        RawBelief::of(py, find_agent(self.simulation(world)?, guard)?, target)
    }

    fn summary(&self, world: usize) -> PyResult<String> {
        Ok(serde_json::to_string(&self.simulation(world)?.results()).expect("it is plain data"))
    }

    fn pixels<'py>(&self, py: Python<'py>, world: usize, size: u32) -> PyResult<Array<'py, u8>> {
        let simulation = self.simulation(world)?;
        let picture = py.detach(|| picture::draw(simulation, None, size)).map_err(bad_input)?;
        Ok(picture::pixels(py, &picture))
    }

    fn tick_seconds(&self) -> f64 {
        self.episodes[0].simulation().scenario().setup.scale().tick_seconds()
    }

    fn remarks(&self) -> Vec<String> {
        remarks(self.episodes[0].simulation().scenario())
    }
}

impl Worlds {
    fn new(
        source: &Source,
        ticks_per_step: u32,
        count: usize,
        threads: usize,
        side: impl Fn(&Setup) -> PyResult<Box<dyn Side>>,
    ) -> PyResult<Self> {
        let episodes = guarded(|| {
            let setup = source.0.load().map_err(bad_input)?.setup;
            (0..count).map(|_| Episode::new(&source.0, side(&setup)?, ticks_per_step)).collect()
        })?;
        Ok(Self { episodes, threads: Threads::new(if count == 1 { 1 } else { threads }) })
    }

    fn simulation(&self, world: usize) -> PyResult<&Simulation> {
        let missing =
            || bad_input(format!("there are {} worlds, and none has the index {world}", self.episodes.len()));
        self.episodes.get(world).map(Episode::simulation).ok_or_else(missing)
    }
}

fn check_actions(actions: &PyReadonlyArrayDyn<'_, i64>, count: u8) -> PyResult<Vec<u8>> {
    let check = |&action: &i64| {
        let checked = u8::try_from(action).ok().filter(|&action| action < count);
        checked.ok_or_else(|| bad_input(format!("{action} is no action; it must be from 0 to {}", count - 1)))
    };
    actions.as_array().iter().map(check).collect()
}
