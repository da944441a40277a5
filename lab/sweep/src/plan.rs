//! From an experiment to its cells, each of which is known to load.

use std::path::PathBuf;
use std::time::SystemTime;

use posse_scenario::{Scenario, ScenarioArgs};
use posse_world_core::{Plan as TargetPlan, Until};

use crate::axis::Axis;
use crate::error::SweepError;
use crate::experiment::Experiment;
use crate::manifest::{Cell, Manifest, Varied};
use crate::measure;
use crate::shard::Shard;

const MAX_CELLS: usize = 10_000;
pub(crate) const MAX_RUNS: u64 = 10_000_000;

/// An experiment that is ready to be played.
#[derive(Debug)]
pub struct Plan {
    pub(crate) manifest: Manifest,
    /// By cell.
    pub(crate) arguments: Vec<ScenarioArgs>,
    /// The scenario and map files, and when each was last changed.
    sources: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Plan {
    /// Loads every combination, so that a mistake shows before the first run.
    pub fn new(experiment: &Experiment, shard: Shard) -> Result<Self, SweepError> {
        check(experiment).map_err(SweepError::bad)?;
        let mut plan =
            Self { manifest: outline(experiment, shard), arguments: Vec::new(), sources: Vec::new() };
        for cell in 0..experiment.axes.iter().map(|axis| axis.variants.len()).product() {
            let chosen = |(key, axis): (usize, &Axis)| {
                axis.variants[plan.manifest.value_index(cell, key)].assignments.clone()
            };
            let assignments = experiment.axes.iter().enumerate().flat_map(chosen);
            let args = assignments.fold(experiment.base.clone(), |args, assignment| args.with(&assignment));
            plan.add(args, experiment.score).map_err(|problem| {
                match plan.manifest.describe(cell, |_| true) {
                    values if values.is_empty() => SweepError::bad(problem),
                    values => SweepError::bad(format!("with {values}: {problem}")),
                }
            })?;
        }
        let last_seed = plan.manifest.first_seed.checked_add(experiment.seeds - 1);
        last_seed.map(|_| plan).ok_or_else(|| SweepError::bad("--seeds goes past the last seed"))
    }

    /// Each run reads its files afresh, so one that is edited would mix two experiments.
    pub(crate) fn check_unchanged(&self) -> Result<(), SweepError> {
        match self.sources.iter().find(|(file, then)| modified(file) != *then) {
            Some((file, _)) => Err(SweepError::in_file(
                file,
                "it has changed during the sweep; the runs before that are kept",
            )),
            None => Ok(()),
        }
    }

    fn add(&mut self, args: ScenarioArgs, score: bool) -> Result<(), String> {
        let scenario = args.load().map_err(|error| error.to_string())?;
        check_ends(&scenario)?;
        let (limits, manifest) = (scenario.setup.limits, &mut self.manifest);
        let mut resolved: toml::Table = scenario.to_toml().parse().expect("a scenario writes TOML");
        let map = resolved.remove_entry("map").into_iter().collect::<toml::Table>().to_string();
        if !manifest.maps.contains(&map) {
            manifest.maps.push(map.clone());
        }
        let words = args.without_seed().to_args().into_iter().map(|word| word.to_string_lossy().into_owned());
        manifest.cells.push(Cell {
            arguments: score.then(|| "--score".to_owned()).into_iter().chain(words).collect(),
            scenario: resolved.to_string(),
            map: manifest.maps.iter().position(|known| *known == map).unwrap_or_default(),
            round_ticks: limits.is_open_ended().then_some(limits.round_ticks),
            stops_at_detection: limits.until == Some(Until::Detection),
            cheats: scenario.check_playable_by_processes().is_err(),
        });
        if self.arguments.is_empty() {
            manifest.first_seed = scenario.setup.seed.0;
        }
        let own_file = posse_scenario::builtin_text(args.scenario()).is_err().then(|| args.scenario().into());
        for file in own_file.into_iter().chain(scenario.map.map(|map| map.file)) {
            if self.sources.iter().all(|(known, _)| *known != file) {
                self.sources.push((file.clone(), modified(&file)));
            }
        }
        self.arguments.push(args);
        Ok(())
    }
}

fn check(Experiment { axes, seeds, metrics, score, .. }: &Experiment) -> Result<(), String> {
    for (index, axis) in axes.iter().enumerate() {
        if axis.keys_set().any(|key| key == "seed") || axis.key == "seed" {
            return Err("`seed` cannot be varied; use --seeds, and --seed for the first".to_owned());
        }
        // An axis's own name is only a column's: `guards` there is a number, and not the table of that name.
        let namesake = axes[..index].iter().map(|earlier| &*earlier.key).find(|&key| key == axis.key);
        let is_taken = |key: &&str| axes[..index].iter().any(|earlier| earlier.touches(key));
        if axis.key == "error" || axis.key != "ticks" && measure::check_name(&axis.key, true).is_ok() {
            return Err(format!("`{}` is the name of a result, and cannot be varied", axis.key));
        }
        if let Some(key) = namesake.or_else(|| axis.keys_set().find(is_taken)) {
            return Err(format!("`{key}` is varied twice"));
        }
    }
    let cells = axes.iter().fold(1_usize, |cells, axis| cells.saturating_mul(axis.variants.len()));
    if *seeds == 0 {
        Err("an experiment needs at least one seed".to_owned())
    } else if cells > MAX_CELLS || seeds.saturating_mul(cells as u64) > MAX_RUNS {
        Err(format!(
            "{cells} combinations of {seeds} seeds are too many; the limits are {MAX_CELLS} combinations and {MAX_RUNS} runs"
        ))
    } else {
        metrics.iter().try_for_each(|name| measure::check_name(name, *score))
    }
}

/// `posse run` can be stopped by hand, but a sweep would wait for ever.
fn check_ends(Scenario { setup, .. }: &Scenario) -> Result<(), String> {
    let is_hopeless =
        setup.guards.is_empty() || setup.targets.iter().all(|target| target.plan == TargetPlan::Absent);
    match (setup.limits.ticks, setup.limits.until) {
        (None, Some(until)) if until == Until::Never || is_hopeless => {
            Err("a run would never end; give it --ticks".to_owned())
        }
        _ => Ok(()),
    }
}

/// A manifest with no cells yet.
fn outline(experiment: &Experiment, shard: Shard) -> Manifest {
    let varied = |axis: &Axis| Varied {
        // The summary has a `ticks` of its own.
        key: if axis.key == "ticks" { "run.ticks" } else { &axis.key }.to_owned(),
        values: axis.variants.iter().map(|variant| variant.name.clone()).collect(),
    };
    Manifest {
        version: Manifest::VERSION,
        posse_version: env!("CARGO_PKG_VERSION").to_owned(),
        title: experiment.title.clone(),
        first_seed: 0,
        seeds: experiment.seeds,
        score: experiment.score,
        metrics: experiment.metrics.clone(),
        shard,
        varied: experiment.axes.iter().map(varied).collect(),
        cells: Vec::new(),
        maps: Vec::new(),
    }
}

fn modified(file: &std::path::Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}
