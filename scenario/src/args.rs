//! The flags that `up`, `run` and `world` share.

use std::ffi::OsString;
use std::path::PathBuf;

use posse_common::fault::Fault;

use crate::error::LoadError;
use crate::inputs::Inputs;
use crate::keys::{Assignment, SHORTHANDS};
use crate::load::Scenario;
use crate::map::MapOptions;
use crate::overrides::Overrides;
use crate::resolve::faults_assignment;

/// A scenario, and the flags that override it.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Scenario")]
pub struct ScenarioArgs {
    #[arg(default_value = "demo", help = scenario_help())]
    scenario: String,
    /// Play on another map: Tiled, LDtk, ROS, Moving AI, a greyscale picture or text
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The number of guards who walk; any beyond the scenario's are blank
    #[arg(long, value_name = "N")]
    guards: Option<u64>,
    /// Particles in each belief
    #[arg(long, value_name = "N")]
    particles: Option<u64>,
    /// How guards use one another's beliefs; silent is no radio at all, and shared (run only) cheats
    #[arg(long, value_name = "RULE", value_parser = ["evidence", "mixture", "query", "silent", "shared"])]
    fusion: Option<String>,
    /// The difficulty, which sets tau, trust and the guards' senses
    #[arg(long, value_name = "LEVEL", value_parser = ["easy", "normal", "hard"])]
    preset: Option<String>,
    /// The seed from which the whole run repeats
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Stop at this event
    #[arg(long, value_name = "EVENT", value_parser = ["detection", "capture", "never"])]
    until: Option<String>,
    /// Set any scenario key, such as radio.loss=0.2, or a flag above by its name; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    map_options: MapOptions,
    /// Shared by all arguments that are derived from these.
    #[arg(skip)]
    inputs: Inputs,
}

fn scenario_help() -> String {
    format!(
        "A TOML file, a map file, or a built-in: {}",
        crate::builtin_names().collect::<Vec<_>>().join(", ")
    )
}

impl ScenarioArgs {
    /// The same arguments with another seed.
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self.clone() }
    }

    /// The same arguments, leaving the seed to the scenario.
    pub fn without_seed(&self) -> Self {
        Self { seed: None, ..self.clone() }
    }

    /// The name or path of the scenario.
    pub fn scenario(&self) -> &str {
        &self.scenario
    }

    /// The files that have been read for these arguments.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The same arguments, on files that have been read already.
    pub fn with_inputs(&self, inputs: Inputs) -> Self {
        Self { inputs, ..self.clone() }
    }

    /// The scenario keys that the flags set, with `map` for `--map`.
    pub fn keys_given(&self) -> Vec<String> {
        let assigned =
            self.assignments().filter_map(|text| Some(Assignment::parse(&text).ok()?.key.to_owned()));
        let others = self.shorthands().map(|(_, key, _)| key).chain(self.map.iter().map(|_| "map"));
        assigned.chain(others.map(str::to_owned)).collect()
    }

    /// The same arguments with `KEY=VALUE` on top of them all.
    pub fn with(&self, text: &str) -> Self {
        let mut args = self.clone();
        let Ok(assignment) = Assignment::parse(text) else {
            // Loading will say what is wrong with it.
            args.set.push(text.to_owned());
            return args;
        };
        if let Some(file) = assignment.map_file() {
            args.map = Some(file);
            return args;
        }
        args.drop_flag_for(assignment.key);
        // A map's options would come later, and so win.
        args.set = args.assignments().chain([format!("{}={}", assignment.key, assignment.value)]).collect();
        args.map_options = MapOptions::default();
        args
    }

    /// The same flags on another scenario, with the assignments `defaults` beneath them.
    pub fn on(&self, scenario: &str, defaults: &[String]) -> Self {
        Self { scenario: scenario.to_owned(), set: [defaults, &self.set].concat(), ..self.clone() }
    }

    /// The same arguments with these faults in place of any others.
    pub fn with_faults(&self, faults: &[Fault]) -> Self {
        let kept = self.set.iter().filter(|assignment| !assignment.starts_with("faults")).cloned();
        Self { set: kept.chain([faults_assignment(faults)]).collect(), ..self.clone() }
    }

    /// Reads the scenario and applies the flags.
    pub fn load(&self) -> Result<Scenario, LoadError> {
        let mut overrides = Overrides::default();
        for assignment in self.assignments() {
            let origin = format!("--set {}", assignment.escape_debug());
            overrides = overrides.assign(&assignment).map_err(|problem| LoadError::new(origin, problem))?;
        }
        for (_, key, value) in self.shorthands() {
            overrides = overrides.set(key, value);
        }
        Scenario::load_from(&self.inputs, &self.scenario, &self.map.iter().fold(overrides, Overrides::on_map))
    }

    /// The same arguments, for a child process.
    pub fn to_args(&self) -> Vec<OsString> {
        let shorthands = self.shorthands().map(|(flag, _, value)| match value.as_str() {
            Some(word) => format!("--{flag}={word}"),
            None => format!("--{flag}={value}"),
        });
        let sets = self.assignments().map(|assignment| format!("--set={assignment}"));
        let map = self.map.iter().map(|file| ["--map=".as_ref(), file.as_os_str()].into_iter().collect());
        shorthands
            .chain(sets)
            .map(OsString::from)
            .chain(map)
            .chain(["--".into(), (&self.scenario).into()])
            .collect()
    }

    /// Those of `--set`, and the map's options in the same form.
    fn assignments(&self) -> impl Iterator<Item = String> {
        let options = toml::Table::try_from(&self.map_options).unwrap_or_default();
        self.set.iter().cloned().chain(options.into_iter().map(|(key, value)| format!("map.{key}={value}")))
    }

    /// The flags given that stand for one key each: the flag, the key and the value.
    fn shorthands(&self) -> impl Iterator<Item = (&'static str, &'static str, serde_json::Value)> {
        let values = [
            self.guards.map(Into::into),
            self.particles.map(Into::into),
            self.fusion.as_deref().map(Into::into),
            self.preset.as_deref().map(Into::into),
            self.seed.map(Into::into),
            self.ticks.map(Into::into),
            self.until.as_deref().map(Into::into),
        ];
        SHORTHANDS.into_iter().zip(values).filter_map(|((flag, key), value)| Some((flag, key, value?)))
    }

    fn drop_flag_for(&mut self, key: &str) {
        match SHORTHANDS.iter().find(|(_, full)| *full == key).map(|&(flag, _)| flag) {
            Some("guards") => self.guards = None,
            Some("particles") => self.particles = None,
            Some("fusion") => self.fusion = None,
            Some("preset") => self.preset = None,
            Some("seed") => self.seed = None,
            Some("ticks") => self.ticks = None,
            Some("until") => self.until = None,
            _ => {}
        }
    }
}
