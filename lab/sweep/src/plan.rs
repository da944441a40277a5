//! From an experiment to its cells, each of which is known to load.

use std::collections::{BTreeMap, BTreeSet};

use posse_scenario::{MapReport, Scenario, ScenarioSource};
use posse_world_core::{Plan as TargetPlan, Until};

use crate::axis::Axis;
use crate::error::SweepError;
use crate::experiment::Experiment;
use crate::manifest::{Cell, Manifest, Varied};
use crate::measure;
use crate::shard::Shard;

const MAX_CELLS: usize = 10_000;
pub(crate) const MAX_RUNS: u64 = 10_000_000;
/// A run that has only `until` to end it is censored at this tick, so that one seed cannot hold up a sweep.
pub(crate) const CENSORING_TICK: u64 = 100_000;

/// An experiment that is ready to be played.
#[derive(Debug)]
pub struct Plan {
    pub(crate) manifest: Manifest,
    /// By cell. They share the files that have been read, so no run sees a later edit.
    pub(crate) arguments: Vec<ScenarioSource>,
    /// The place of each of the manifest's maps.
    map_places: BTreeMap<String, usize>,
    remarks: BTreeSet<String>,
}

impl Plan {
    /// Loads every combination, so that a mistake shows before the first run.
    pub fn new(experiment: &Experiment, shard: Shard) -> Result<Self, SweepError> {
        check(experiment).map_err(SweepError::bad)?;
        let mut plan = Self {
            manifest: outline(experiment, shard),
            arguments: Vec::new(),
            map_places: BTreeMap::new(),
            remarks: BTreeSet::new(),
        };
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

    /// What a user should be told of the maps.
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.remarks.iter()
    }

    fn add(&mut self, args: ScenarioSource, score: bool) -> Result<(), String> {
        let scenario = args.load().map_err(|error| error.to_string())?;
        check_ends(&scenario)?;
        let (limits, manifest) = (scenario.setup.limits, &mut self.manifest);
        let mut resolved: toml::Table = scenario.to_toml().parse().expect("a scenario writes TOML");
        let map = resolved.remove_entry("map").into_iter().collect::<toml::Table>().to_string();
        let map = *self.map_places.entry(map).or_insert_with_key(|map| {
            manifest.maps.push(map.clone());
            manifest.maps.len() - 1
        });
        let is_unbounded = limits.until.is_some() && limits.ticks.is_none();
        let args = if is_unbounded { args.with(&format!("ticks={CENSORING_TICK}")) } else { args };
        let words = args.without_seed().to_args().into_iter().map(|word| word.to_string_lossy().into_owned());
        manifest.cells.push(Cell {
            arguments: score.then(|| "--score".to_owned()).into_iter().chain(words).collect(),
            scenario: resolved.to_string(),
            map,
            round_ticks: limits.is_open_ended().then_some(limits.round_ticks),
            stops_at_detection: limits.until == Some(Until::Detection),
            cheats: scenario.check_playable_by_processes().is_err(),
        });
        if self.arguments.is_empty() {
            manifest.first_seed = scenario.setup.seed.0;
        }
        self.remarks.extend(scenario.map.iter().flat_map(MapReport::remarks));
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

/// Every run would be censored, after a long wait.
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
