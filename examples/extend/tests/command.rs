//! The package's own kinds work in every part of the command.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Runs the command in a private folder, and returns its standard output.
fn posse(folder: &Path, line: &str) -> Vec<u8> {
    let output = Command::new(env!("CARGO_BIN_EXE_posse-extend"))
        .args(line.split_whitespace())
        .current_dir(folder)
        .env("POSSE_RUNTIME_DIR", folder.join("runtime"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn json(folder: &Path, line: &str) -> Value {
    serde_json::from_slice(&posse(folder, line)).unwrap()
}

fn folder_with_scenario() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.toml"), include_str!("../scenario.toml")).unwrap();
    folder
}

#[test]
fn a_sweep_finds_the_minimum_rule_better_than_no_fusion() {
    let folder = tempfile::tempdir().unwrap();
    posse(folder.path(), "sweep coverage --ticks 100 --vary fusion=none,minimum --seeds 4 --out o");
    let mut errors: BTreeMap<String, f64> = BTreeMap::new();
    for row in csv::Reader::from_path(folder.path().join("o/runs.csv")).unwrap().into_deserialize() {
        let row: BTreeMap<String, String> = row.unwrap();
        *errors.entry(row["fusion"].clone()).or_default() += row["belief_error"].parse::<f64>().unwrap();
    }
    assert!(errors["minimum"] < 0.8 * errors["none"], "{errors:?}");
}

#[test]
fn real_processes_play_the_same_run_as_one_process_and_record_it() {
    let folder = folder_with_scenario();
    let options = "s.toml --particles 300 --ticks 60 --set belief.tau=0.99 --json";
    let headless = json(folder.path(), &format!("run {options}"));
    let served = json(
        folder.path(),
        &format!(
            "up {options} --lockstep --tick-rate 1000 --no-viewer --listen 0 --observer-listen 0 --record r.mcap"
        ),
    );
    assert!(headless["belief_messages"].as_u64() > Some(0), "{headless}");
    assert_eq!(served["state_hash"], headless["state_hash"]);

    std::fs::write(folder.path().join("again.toml"), posse(folder.path(), "replay r.mcap --scenario"))
        .unwrap();
    assert_eq!(json(folder.path(), "run again.toml --json")["state_hash"], headless["state_hash"]);
}

#[test]
fn the_kinds_survive_kills_restarts_and_a_bad_radio() {
    let folder = folder_with_scenario();
    let summary = json(folder.path(), "run s.toml --particles 100 --chaos --seeds 4 --json");
    assert_eq!(summary["violations"], Value::Array(Vec::new()));
    assert!(summary["faults"].as_u64() > Some(0));
}

#[test]
fn the_schema_has_the_kinds() {
    let folder = tempfile::tempdir().unwrap();
    let definitions = &json(folder.path(), "scenario schema")["definitions"];
    for (family, kind) in
        [("sensor", "geiger"), ("motion", "momentum"), ("planner", "thompson"), ("fusion", "minimum")]
    {
        assert!(definitions[family].to_string().contains(&format!(r#""const":"{kind}""#)), "{kind}");
    }
}

#[test]
fn real_processes_carry_more_than_fits_in_one_tick_as_one_process_does() {
    let folder = tempfile::tempdir().unwrap();
    let targets: Vec<String> = (0..17).map(|number| format!("{{ name = 't{number}' }}")).collect();
    let scenario = format!(
        "version = 1
        map.text = \"{}\"
        squad.size = 2
        belief = {{ fusion = {{ kind = 'minimum', side = 1 }}, period = 3, particles = 50 }}
        targets = [{}]",
        format!("{}\\n", ".".repeat(256)).repeat(256),
        targets.join(", ")
    );
    std::fs::write(folder.path().join("s.toml"), scenario).unwrap();
    let headless = json(folder.path(), "run s.toml --ticks 3 --json");
    let served = json(
        folder.path(),
        "up s.toml --ticks 3 --json --lockstep --no-viewer --listen 0 --observer-listen 0",
    );
    assert_eq!((&served["belief_messages"], &served["dropped_messages"]), (&34.into(), &0.into()));
    assert_eq!(served["state_hash"], headless["state_hash"]);
}
