//! The command-line flags that choose a scenario and override its keys.

use std::path::PathBuf;

use posse_agent_core::Registries;
use posse_maps::MapOptions;
use serde_json::Value;

use crate::builtin::builtin_names;
use crate::source::ScenarioSource;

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
    /// How guards use one another's beliefs; none sends no beliefs, silent has no radio, and shared (run only) cheats
    #[arg(long, value_name = "RULE")]
    fusion: Option<String>,
    /// The planner that chooses where guards search
    #[arg(long, value_name = "NAME")]
    planner: Option<String>,
    /// The difficulty, which sets how soon guards notice, how long they persist and how many respond
    #[arg(long, value_name = "LEVEL", value_parser = ["easy", "normal", "hard"])]
    preset: Option<String>,
    /// The seed from which the whole run repeats
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many ticks, or after a simulated time such as 30s
    #[arg(long, value_name = "N")]
    ticks: Option<String>,
    /// Stop at this event
    #[arg(long, value_name = "EVENT", value_parser = ["detection", "capture", "never"])]
    until: Option<String>,
    /// Set any scenario key, such as radio.loss=0.2, or a flag above by its name; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    map_options: MapOptions,
}

fn scenario_help() -> String {
    format!("A TOML file, a map file, or a built-in: {}", builtin_names().collect::<Vec<_>>().join(", "))
}

fn number_or_text(text: &str) -> Value {
    text.parse::<serde_json::Number>().map_or_else(|_| text.into(), Value::from)
}

impl ScenarioArgs {
    /// The scenario that the flags describe, which may use the kinds in `registries`.
    pub fn source(&self, registries: &Registries) -> ScenarioSource {
        let mut source = ScenarioSource::new(&self.scenario).with_registries(registries.clone());
        source.map = self.map.clone();
        source.assignments = self.set.clone();
        let map_options = toml::Table::try_from(&self.map_options).unwrap_or_default();
        for (key, value) in map_options {
            source.assignments.push(format!("map.{key}={value}"));
        }
        let flags: [(&str, Option<Value>); _] = [
            ("guards", self.guards.map(Value::from)),
            ("particles", self.particles.map(Value::from)),
            ("fusion", self.fusion.as_deref().map(Value::from)),
            ("planner", self.planner.as_deref().map(Value::from)),
            ("preset", self.preset.as_deref().map(Value::from)),
            ("seed", self.seed.map(Value::from)),
            ("ticks", self.ticks.as_deref().map(number_or_text)),
            ("until", self.until.as_deref().map(Value::from)),
        ];
        source.flags = flags.into_iter().filter_map(|(flag, value)| Some((flag, value?))).collect();
        source
    }
}
