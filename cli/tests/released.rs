//! What users have stored with a release must open in every later one. The files under `released/` are never edited:
//! a new format adds a folder, and a migration for the old one.

mod support;

use std::path::PathBuf;

use posse_agent_core::Agent;
use posse_common::ids::{RunId, TargetId};
use posse_scenario::Scenario;
use posse_world_core::World;
use serde_json::{Value, json};
use support::Sandbox;

fn stored(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "released", "v1", name].iter().collect()
}

fn scenario() -> Scenario {
    Scenario::load(stored("scenario.toml").to_str().unwrap(), &Default::default()).unwrap()
}

fn recording() -> posse_recording::Recording<std::fs::File> {
    posse_recording::Recording::open(std::fs::File::open(stored("run.mcap")).unwrap()).unwrap()
}

#[test]
fn a_scenario_of_version_1_is_read_whole_and_plays() {
    let setup = scenario().setup;
    let counts = [
        setup.guards.len(),
        setup.targets.len(),
        setup.grid.fixtures().len(),
        setup.noises.len(),
        setup.objects.len(),
        setup.faults.len(),
    ];
    assert_eq!(counts, [3, 2, 1, 1, 2, 1]);
    assert_eq!((setup.guards[0].kit.sensors.len(), setup.guards[0].kit.layers.len()), (10, 14));
    assert_eq!(setup.guards[1].kit.settings.belief.tau, Some(0.9));
    let sandbox = Sandbox::new();
    std::fs::copy(stored("scenario.toml"), sandbox.path("old.toml")).unwrap();
    assert_eq!(sandbox.summary("run old.toml")["ticks"], 30);
}

#[test]
fn a_recording_of_version_1_has_every_frame_and_its_scenario_still_loads() {
    let mut recording = recording();
    assert_eq!(recording.ticks(), 1..=30);
    for tick in 1..=30 {
        let frame = recording.frame(tick).unwrap().unwrap();
        assert_eq!((frame.tick, frame.guards.len(), frame.doors[0].open), (tick, 3, tick >= 20));
        assert!(!frame.guards[1].report.as_ref().unwrap().beliefs.is_empty());
    }
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("resolved.toml"), &recording.scene().scenario).unwrap();
    assert_eq!(sandbox.summary("run resolved.toml")["ticks"], 30);
}

#[test]
fn a_recording_whose_min_particles_were_above_its_particles_is_played_again() {
    let (sandbox, mut stored) = (Sandbox::new(), recording());
    let mut scene = stored.scene().clone();
    scene.scenario = scene.scenario.replace("particles = 40", "particles = 40\nmin_particles = 300");
    let file = std::fs::File::create(sandbox.path("old.mcap")).unwrap();
    let mut recorder = posse_recording::Recorder::new(file, &scene).unwrap();
    recorder.append(&stored.frame(1).unwrap().unwrap(), String::new).unwrap();
    recorder.finish(String::new()).unwrap();
    let again = String::from_utf8(sandbox.run("replay old.mcap --scenario").stdout).unwrap();
    assert!(again.contains("min_particles = 40"));
    std::fs::write(sandbox.path("again.toml"), again).unwrap();
    assert_eq!(sandbox.summary("run again.toml")["ticks"], 30);
}

#[test]
fn a_guard_comes_back_from_a_checkpoint_of_version_1() {
    let run = RunId(u64::from_str_radix(&recording().scene().run, 16).unwrap());
    let mut world = World::new(scenario().setup, Default::default(), run).unwrap();
    let mut ada = Agent::new(world.join(&"ada".parse().unwrap()).unwrap(), Default::default()).unwrap();
    let snapshot =
        posse_agent_node::decode_checkpoint(&std::fs::read(stored("ada.checkpoint")).unwrap()).unwrap();
    let saved_at = snapshot.tick();
    ada.restore(snapshot).unwrap();
    assert_eq!((saved_at.0, ada.layers().count(), ada.belief(TargetId(1)).unwrap().len()), (30, 14, 40));
    let step = ada.step(saved_at + 1, &world.step(&Default::default())[0].1, Vec::new());
    assert!(step.reply.counters.belief_messages > 0);
}

#[test]
fn a_sweep_folder_of_version_1_is_merged_into_a_report() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("old")).unwrap();
    for file in ["manifest.json", "journal.jsonl"] {
        std::fs::copy(stored("sweep").join(file), sandbox.path("old").join(file)).unwrap();
    }
    assert!(sandbox.run("sweep merge old --out new").status.success());
    let rows = |path| {
        csv::Reader::from_path(path)
            .unwrap()
            .into_deserialize::<std::collections::BTreeMap<String, String>>()
            .map(|row| json!(row.unwrap()))
            .collect::<Vec<Value>>()
    };
    let (then, now) = (rows(stored("sweep").join("runs.csv")), rows(sandbox.path("new/runs.csv")));
    assert_eq!((then.len(), now.len()), (4, 4));
    for (then, now) in then.iter().zip(&now) {
        then.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(now[key], *value, "{key}"));
    }
    assert!(sandbox.path("new/report.html").exists());
}
