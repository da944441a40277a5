//! A scenario that can be loaded again and again, as a sweep or a simulation does for each seed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use posse_agent_core::Registries;
use posse_common::fault::Fault;
use posse_config::error::LoadError;
use posse_maps::Inputs;
use serde_json::Value;

use crate::export::faults_assignment;
use crate::keys::{Assignment, SHORTHANDS};
use crate::load::Scenario;
use crate::overrides::Overrides;

/// A scenario's name or path, the keys that override it, and the kinds that it may use.
///
/// Each file is read once. Clones share what was read, so every load sees the same level.
///
/// ```
/// use posse_scenario::ScenarioSource;
///
/// let source = ScenarioSource::new("search").with("guards=6").with("radio.loss=0.2");
/// assert_eq!(source.with_seed(7).load()?.setup.guards.len(), 6);
/// # Ok::<(), posse_scenario::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScenarioSource {
    name: String,
    /// A map file to play on in place of the scenario's own.
    pub(crate) map: Option<PathBuf>,
    /// Each is `KEY=VALUE`, and a later one wins.
    pub(crate) assignments: Vec<String>,
    /// The values of the flags in [`SHORTHANDS`], by flag. They win over the assignments.
    pub(crate) flags: BTreeMap<&'static str, Value>,
    inputs: Inputs,
    registries: Registries,
}

impl ScenarioSource {
    /// A built-in scenario's name, or the path of a scenario or map file.
    pub fn new(name_or_path: &str) -> Self {
        Self {
            name: name_or_path.to_owned(),
            map: None,
            assignments: Vec::new(),
            flags: BTreeMap::new(),
            inputs: Inputs::default(),
            registries: Registries::default(),
        }
    }

    /// Reads the scenario, applies the overrides and checks the result.
    pub fn load(&self) -> Result<Scenario, LoadError> {
        let mut overrides = Overrides::default();
        for assignment in &self.assignments {
            let origin = format!("--set {}", assignment.escape_debug());
            overrides = overrides.assign(assignment).map_err(|problem| LoadError::new(origin, problem))?;
        }
        for (_, key, value) in self.flags_given() {
            overrides = overrides.set(key, value.clone());
        }
        if let Some(map) = &self.map {
            overrides = overrides.on_map(map);
        }
        Scenario::load_from(&self.inputs, &self.name, &overrides, &self.registries)
    }

    /// The name or path of the scenario.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kinds that the scenario may use.
    pub fn registries(&self) -> &Registries {
        &self.registries
    }

    /// The files that have been read so far.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// A copy in which `KEY=VALUE` wins over every earlier override. The syntax is that of `--set`.
    pub fn with(&self, text: &str) -> Self {
        let mut source = self.clone();
        let Ok(assignment) = Assignment::parse(text) else {
            // Loading will say what is wrong with it.
            source.assignments.push(text.to_owned());
            return source;
        };
        if let Some(file) = assignment.map_file() {
            source.map = Some(file);
            return source;
        }
        if let Some((flag, _)) = SHORTHANDS.iter().find(|(_, key)| *key == assignment.key) {
            source.flags.remove(flag);
        }
        source.assignments.push(format!("{}={}", assignment.key, assignment.value));
        source
    }

    /// A copy that may use the kinds in `registries`.
    pub fn with_registries(&self, registries: Registries) -> Self {
        Self { registries, ..self.clone() }
    }

    /// A copy with another seed.
    pub fn with_seed(&self, seed: u64) -> Self {
        let mut source = self.clone();
        source.flags.insert("seed", seed.into());
        source
    }

    /// A copy without the seed of [`with_seed`](Self::with_seed) or `--seed`.
    pub fn without_seed(&self) -> Self {
        let mut source = self.clone();
        source.flags.remove("seed");
        source
    }

    /// A copy that uses files which have been read already.
    pub fn with_inputs(&self, inputs: Inputs) -> Self {
        Self { inputs, ..self.clone() }
    }

    /// A copy with these faults in place of any others.
    pub fn with_faults(&self, faults: &[Fault]) -> Self {
        let mut source = self.clone();
        source.assignments.retain(|assignment| !assignment.starts_with("faults"));
        source.assignments.push(faults_assignment(faults));
        source
    }

    /// The same overrides on another scenario. They win over the assignments in `defaults`.
    pub fn on(&self, name_or_path: &str, defaults: &[String]) -> Self {
        let assignments = [defaults, &self.assignments].concat();
        Self { name: name_or_path.to_owned(), assignments, ..self.clone() }
    }

    /// The scenario keys that are overridden, with `map` for another map.
    pub fn keys_given(&self) -> Vec<String> {
        let assignments = self.assignments.iter().filter_map(|text| Assignment::parse(text).ok());
        let mut keys: Vec<&str> = assignments.map(|assignment| assignment.key).collect();
        keys.extend(self.flags_given().map(|(_, key, _)| key));
        if self.map.is_some() {
            keys.push("map");
        }
        keys.into_iter().map(str::to_owned).collect()
    }

    /// The command-line arguments that describe the same scenario.
    pub fn to_args(&self) -> Vec<OsString> {
        let mut args: Vec<OsString> = Vec::new();
        for (flag, _, value) in self.flags_given() {
            match value.as_str() {
                Some(word) => args.push(format!("--{flag}={word}").into()),
                None => args.push(format!("--{flag}={value}").into()),
            }
        }
        for assignment in &self.assignments {
            args.push(format!("--set={assignment}").into());
        }
        if let Some(file) = &self.map {
            args.push(["--map=".as_ref(), file.as_os_str()].into_iter().collect());
        }
        args.push("--".into());
        args.push((&self.name).into());
        args
    }

    /// Each flag that has a value: its name, its scenario key and the value.
    fn flags_given(&self) -> impl Iterator<Item = (&'static str, &'static str, &Value)> {
        SHORTHANDS.into_iter().filter_map(|(flag, key)| Some((flag, key, self.flags.get(flag)?)))
    }
}
