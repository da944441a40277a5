//! The definition of an experiment, from command-line flags or a TOML file.

use std::collections::BTreeMap;
use std::path::Path;

use posse_scenario::{Assignment, ScenarioSource, full_key};
use serde::Deserialize;

use crate::axis::{Axis, Variant};
use crate::error::SweepError;

const VERSION: u32 = 1;
const DEFAULT_SEEDS: u64 = 20;
/// A file with any of these keys is an experiment, since a scenario has none of them.
const EXPERIMENT_KEYS: [&str; 3] = ["scenario", "vary", "seeds"];

/// A scenario, the keys to vary in it, and the number of seeds for each combination of their values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The heading of the report.
    pub title: String,
    /// The scenario, with the settings that all runs share. Its seed is the experiment's first seed.
    pub base: ScenarioSource,
    /// The varied keys. Every combination of their values is played.
    pub axes: Vec<Axis>,
    /// The number of seeds that each combination is played on.
    pub seeds: u64,
    /// Whether beliefs are scored against the exact filter.
    pub score: bool,
    /// The metrics in the table. The ranking uses the first. If the list is empty, metrics are chosen from the results.
    pub metrics: Vec<String>,
    /// A hash of the code of each kind that may be edited between two starts of a sweep, by its name.
    pub fingerprints: BTreeMap<String, String>,
}

/// The schema of an experiment file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    title: Option<String>,
    scenario: String,
    seeds: Option<u64>,
    score: Option<bool>,
    #[serde(default)]
    metrics: Vec<String>,
    #[serde(default)]
    set: Vec<String>,
    #[serde(default)]
    vary: Vec<Vary>,
}

/// One `[[vary]]` table of an experiment file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Vary {
    key: String,
    values: Option<Vec<toml::Value>>,
    variants: Option<Vec<Named>>,
}

/// One named variant in a `[[vary]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
    #[serde(default)]
    set: Vec<String>,
}

impl Experiment {
    /// Reads the experiment file that `args` names, and applies the flags in `args` on top.
    /// If `args` names a scenario instead, the experiment has no axes yet.
    pub fn new(args: ScenarioSource) -> Result<Self, SweepError> {
        let path = Path::new(args.name()).to_owned();
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let text = read_experiment_file(&args, &path);
        let defaults = Self {
            title,
            base: args,
            axes: Vec::new(),
            seeds: DEFAULT_SEEDS,
            score: true,
            metrics: Vec::new(),
            fingerprints: BTreeMap::new(),
        };
        let Some(text) = text else { return Ok(defaults) };
        let folder = path.parent().unwrap_or(Path::new(""));
        defaults.with_file(&text, folder).map_err(|problem| SweepError::in_file(&path, problem))
    }

    /// Adds `axes`, and removes any existing axis that has the same key as one of them.
    pub fn vary(&mut self, axes: Vec<Axis>) {
        let is_replaced = |old: &Axis| axes.iter().any(|new| full_key(&new.key) == full_key(&old.key));
        self.axes.retain(|old| !is_replaced(old));
        self.axes.extend(axes);
    }

    fn with_file(self, text: &str, folder: &Path) -> Result<Self, String> {
        let file: File = toml::from_str(text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].split('\n').count();
            format!("line {line}: {}", error.message())
        })?;
        if file.version != VERSION {
            return Err(format!("it has version {}, and this build reads version {VERSION}", file.version));
        }
        let scenario = match posse_scenario::builtin_text(&file.scenario) {
            Ok(_) => file.scenario,
            Err(_) => folder.join(file.scenario).to_string_lossy().into_owned(),
        };
        let mut axes = file.vary.into_iter().map(Vary::into_axis).collect::<Result<Vec<_>, _>>()?;
        let mut defaults = file.set;
        resolve_map_paths(&mut defaults, folder);
        for variant in axes.iter_mut().flat_map(|axis| &mut axis.variants) {
            resolve_map_paths(&mut variant.assignments, folder);
        }
        for key in self.base.keys_given() {
            if let Some(axis) = axes.iter().find(|axis| axis.overlaps(&key)) {
                return Err(format!(
                    "it varies `{key}`, so a flag cannot set that; --vary {}=... replaces its values",
                    axis.key
                ));
            }
        }
        Ok(Self {
            title: file.title.unwrap_or(self.title),
            base: self.base.on(&scenario, &defaults),
            axes,
            seeds: file.seeds.unwrap_or(self.seeds),
            score: file.score.unwrap_or(self.score),
            metrics: file.metrics,
            fingerprints: self.fingerprints,
        })
    }
}

/// Returns the text at `path` if it is an experiment, and `None` for a built-in scenario or any other file.
/// A file that cannot be read or parsed is left for the scenario loader to report.
fn read_experiment_file(args: &ScenarioSource, path: &Path) -> Option<String> {
    if posse_scenario::builtin_text(args.name()).is_ok() {
        return None;
    }
    let text = args.inputs().read_text(path).ok()?;
    let table: toml::Table = text.parse().ok()?;
    let is_experiment = EXPERIMENT_KEYS.iter().any(|&key| table.contains_key(key));
    is_experiment.then_some(text)
}

/// Resolves the path in each `map=FILE` assignment against `folder`, which holds the experiment file.
fn resolve_map_paths(assignments: &mut [String], folder: &Path) {
    for assignment in assignments {
        if let Some(map) = Assignment::parse(assignment).ok().and_then(Assignment::map_file) {
            *assignment = format!("map={}", folder.join(map).display());
        }
    }
}

impl Vary {
    fn into_axis(self) -> Result<Axis, String> {
        let to_text = |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variant = |Named { name, set }| Variant { name, assignments: set };
        match (self.values, self.variants) {
            (Some(values), None) => Axis::from_values(&self.key, values.into_iter().map(to_text)),
            (None, Some(named)) => Axis::new(&self.key, named.into_iter().map(variant).collect()),
            _ => Err(format!("`{}` needs either `values` or `variants`", self.key)),
        }
    }
}
