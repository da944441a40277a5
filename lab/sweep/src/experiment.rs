//! What a user asks for, with flags or in a file.

use std::path::Path;

use posse_scenario::{Assignment, ScenarioSource, full_key};
use serde::Deserialize;

use crate::axis::{Axis, Variant};
use crate::error::SweepError;

const VERSION: u32 = 1;
/// A file with any of these is an experiment, since a scenario has none of them.
const OWN_KEYS: [&str; 3] = ["scenario", "vary", "seeds"];

/// A scenario, what to vary in it, and how often to play each combination.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The heading of the report.
    pub title: String,
    /// The scenario, with what is the same in every run. Its seed is the first.
    pub base: ScenarioSource,
    /// Every combination of their values is played.
    pub axes: Vec<Axis>,
    /// How many seeds each combination gets.
    pub seeds: u64,
    /// Whether beliefs are scored against the exact filter.
    pub score: bool,
    /// The columns of the table, of which the first decides what won. If there are none, they suit the results.
    pub metrics: Vec<String>,
}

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Vary {
    key: String,
    values: Option<Vec<toml::Value>>,
    variants: Option<Vec<Named>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
    #[serde(default)]
    set: Vec<String>,
}

impl Experiment {
    /// The experiment in the file that `args` names, with their flags on top. If they name a scenario, it is an
    /// experiment that varies nothing yet.
    pub fn new(args: ScenarioSource) -> Result<Self, SweepError> {
        let path = Path::new(args.name()).to_owned();
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let plain = Self { title, base: args, axes: Vec::new(), seeds: 20, score: true, metrics: Vec::new() };
        let is_experiment = |text: &String| {
            text.parse::<toml::Table>().is_ok_and(|table| OWN_KEYS.iter().any(|&key| table.contains_key(key)))
        };
        // Whatever else is wrong with the file, the scenario's loader will say.
        let is_file = posse_scenario::builtin_text(plain.base.name()).is_err();
        match is_file.then(|| plain.base.inputs().read_text(&path).ok()).flatten().filter(is_experiment) {
            Some(text) => plain
                .with_file(&text, path.parent().unwrap_or(Path::new("")))
                .map_err(|problem| SweepError::in_file(&path, problem)),
            None => Ok(plain),
        }
    }

    /// Adds `axes`, each in place of any that has its key.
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
        let variants = axes.iter_mut().flat_map(|axis| &mut axis.variants);
        for assignment in variants.flat_map(|variant| &mut variant.assignments).chain(&mut defaults) {
            if let Some(map) = Assignment::parse(assignment).ok().and_then(Assignment::map_file) {
                *assignment = format!("map={}", folder.join(map).display());
            }
        }
        for key in self.base.keys_given() {
            if let Some(axis) = axes.iter().find(|axis| axis.touches(&key)) {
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
        })
    }
}

impl Vary {
    fn into_axis(self) -> Result<Axis, String> {
        let word = |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variant = |Named { name, set }| Variant { name, assignments: set };
        match (self.values, self.variants) {
            (Some(values), None) => Axis::of_values(&self.key, values.into_iter().map(word)),
            (None, Some(named)) => Axis::new(&self.key, named.into_iter().map(variant).collect()),
            _ => Err(format!("`{}` needs either `values` or `variants`", self.key)),
        }
    }
}
