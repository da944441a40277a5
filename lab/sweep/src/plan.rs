//! Expands an experiment into its arms, and checks that the scenario of every arm loads.

use std::collections::{BTreeMap, BTreeSet};

use posse_scenario::{MapReport, Scenario, ScenarioSource};
use posse_world_core::{Plan as TargetPlan, Until};

use crate::axis::Axis;
use crate::error::SweepError;
use crate::experiment::Experiment;
use crate::manifest::{Arm, CENSORING_TICK, MAX_RUNS, Manifest, Varied};
use crate::metric;
use crate::shard::Shard;

const MAX_ARMS: usize = 10_000;

/// A validated experiment that is ready to be played.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) manifest: Manifest,
    /// Each arm's scenario. The sources share a cache of the files read, so no run sees a later edit to a file.
    pub(crate) arguments: Vec<ScenarioSource>,
    /// The index in the manifest's `maps` of each `[map]` table.
    map_indices: BTreeMap<String, usize>,
    remarks: BTreeSet<String>,
    /// Whether the defaults are in metres, for the first arm in which that makes a difference.
    has_defaults_in_metres: Option<bool>,
}

impl Plan {
    /// Loads the scenario of every arm, so that a mistake is reported before the first run.
    pub fn new(experiment: &Experiment, shard: Shard) -> Result<Self, SweepError> {
        check_experiment(experiment).map_err(SweepError::bad)?;
        let mut plan = Self {
            manifest: manifest_without_arms(experiment, shard),
            arguments: Vec::new(),
            map_indices: BTreeMap::new(),
            remarks: BTreeSet::new(),
            has_defaults_in_metres: None,
        };
        for arm in 0..arm_count(&experiment.axes) {
            let source = arm_source(experiment, &plan.manifest, arm);
            if let Err(problem) = plan.add_arm(source, experiment) {
                let values = plan.describe(arm);
                let message = if values.is_empty() { problem } else { format!("with {values}: {problem}") };
                return Err(SweepError::bad(message));
            }
        }
        if plan.manifest.first_seed.checked_add(experiment.seeds - 1).is_none() {
            return Err(SweepError::bad("--seeds goes past the last seed"));
        }
        Ok(plan)
    }

    /// Remarks for the user, such as the map importers' warnings, without duplicates.
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.remarks.iter()
    }

    /// The varied keys' values in `arm`, as in `fusion=silent, belief.tau=0.5`.
    pub fn describe(&self, arm: usize) -> String {
        self.manifest.describe(arm, |_| true)
    }

    fn add_arm(&mut self, mut source: ScenarioSource, experiment: &Experiment) -> Result<(), String> {
        let scenario = source.load().map_err(|error| error.to_string())?;
        check_terminates(&scenario)?;
        let limits = scenario.setup.limits;
        if limits.until.is_some() && limits.ticks.is_none() {
            source = source.with(&format!("ticks={CENSORING_TICK}"));
        }
        let mut resolved: toml::Table = scenario.to_toml().parse().expect("a scenario writes TOML");
        let map_table = toml::Table::from_iter(resolved.remove_entry("map"));
        let map = self.intern_map(map_table.to_string());
        let resolved = resolved.to_string();
        let mut fingerprints = experiment.fingerprints.clone();
        fingerprints.retain(|kind, _| resolved.contains(&format!("\"{kind}\"")));
        self.manifest.arms.push(Arm {
            arguments: run_arguments(&source, experiment.score),
            scenario: resolved,
            fingerprints,
            map,
            round_ticks: limits.is_open_ended().then_some(limits.round_ticks),
            stops_at_detection: limits.until == Some(Until::Detection),
            is_oracle: scenario.check_playable_by_processes().is_err(),
            scale: scenario.setup.shows_units.then(|| scenario.setup.scale()),
        });
        if self.arguments.is_empty() {
            self.manifest.first_seed = scenario.setup.seed.0;
        }
        self.remarks.extend(scenario.map.iter().flat_map(MapReport::remarks));
        self.note_unit_of_defaults(&scenario);
        self.arguments.push(source);
        Ok(())
    }

    /// Arms whose defaults are in different units differ in more than the varied key.
    fn note_unit_of_defaults(&mut self, Scenario { setup, .. }: &Scenario) {
        if setup.scale().cell_metres() == 1.0 {
            return;
        }
        let is_in_metres = setup.grid.scale() == setup.scale();
        if *self.has_defaults_in_metres.get_or_insert(is_in_metres) != is_in_metres {
            let warning = "warning: the defaults are in metres in some combinations and in cells in others; \
                set run.defaults to make them agree";
            self.remarks.insert(warning.to_owned());
        }
    }

    /// Returns the index of `map` in the manifest's `maps`, adding the map if it is new.
    fn intern_map(&mut self, map: String) -> usize {
        if let Some(&index) = self.map_indices.get(&map) {
            return index;
        }
        let index = self.manifest.maps.len();
        self.manifest.maps.push(map.clone());
        self.map_indices.insert(map, index);
        index
    }
}

/// The number of combinations of the axes' values, saturating at `usize::MAX`.
fn arm_count(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.variants.len()).fold(1, usize::saturating_mul)
}

/// The experiment's base scenario, with the assignments of `arm` applied.
fn arm_source(experiment: &Experiment, manifest: &Manifest, arm: usize) -> ScenarioSource {
    let mut source = experiment.base.clone();
    for (key, axis) in experiment.axes.iter().enumerate() {
        let variant = &axis.variants[manifest.value_index(arm, key)];
        for assignment in &variant.assignments {
            source = source.with(assignment);
        }
    }
    source
}

/// The arguments that follow `posse run --seed N` to play `source`.
fn run_arguments(source: &ScenarioSource, score: bool) -> Vec<String> {
    let mut arguments = Vec::new();
    if score {
        arguments.push("--score".to_owned());
    }
    for argument in source.without_seed().to_args() {
        arguments.push(argument.to_string_lossy().into_owned());
    }
    arguments
}

fn check_experiment(Experiment { axes, seeds, metrics, score, .. }: &Experiment) -> Result<(), String> {
    for (index, axis) in axes.iter().enumerate() {
        check_axis(axis, &axes[..index])?;
    }
    if *seeds == 0 {
        return Err("an experiment needs at least one seed".to_owned());
    }
    let arms = arm_count(axes);
    if arms > MAX_ARMS || seeds.saturating_mul(arms as u64) > MAX_RUNS {
        return Err(format!(
            "{arms} combinations of {seeds} seeds are too many; the limits are {MAX_ARMS} combinations and {MAX_RUNS} runs"
        ));
    }
    for name in metrics {
        metric::check_name(name, *score)?;
    }
    Ok(())
}

fn check_axis(axis: &Axis, earlier_axes: &[Axis]) -> Result<(), String> {
    if axis.key == "seed" || axis.assigned_keys().any(|key| key == "seed") {
        return Err("`seed` cannot be varied; use --seeds, and --seed for the first".to_owned());
    }
    let is_metric = axis.key != "ticks" && metric::check_name(&axis.key, true).is_ok();
    if is_metric || axis.key == "error" {
        return Err(format!("`{}` is the name of a result, and cannot be varied", axis.key));
    }
    // An axis's name is only a column heading, so names are compared exactly: an axis called `guards` sets a
    // number, and not the scenario's table of that name.
    if earlier_axes.iter().any(|earlier| earlier.key == axis.key) {
        return Err(format!("`{}` is varied twice", axis.key));
    }
    for key in axis.assigned_keys() {
        if earlier_axes.iter().any(|earlier| earlier.overlaps(key)) {
            return Err(format!("`{key}` is varied twice"));
        }
    }
    Ok(())
}

/// Rejects a scenario that has no tick limit and whose `until` event cannot happen. Every run of it would be
/// censored, after a long wait.
fn check_terminates(Scenario { setup, .. }: &Scenario) -> Result<(), String> {
    let lacks_a_side =
        setup.guards.is_empty() || setup.targets.iter().all(|target| target.plan == TargetPlan::Absent);
    let is_unreachable = setup.limits.until.is_some_and(|until| until == Until::Never || lacks_a_side);
    if is_unreachable && setup.limits.ticks.is_none() {
        return Err("a run would never end; give it --ticks".to_owned());
    }
    Ok(())
}

fn manifest_without_arms(experiment: &Experiment, shard: Shard) -> Manifest {
    let varied = |axis: &Axis| Varied {
        // The summary already has a column called `ticks`.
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
        arms: Vec::new(),
        maps: Vec::new(),
    }
}
