//! What users have stored with a release must open in every later one. The files under `released/` are never edited:
//! a new format adds a folder, and a migration for the old one.

mod support;

use std::collections::BTreeSet;

use posse_agent_core::Agent;
use posse_common::ids::{RunId, TargetId, Tick};
use posse_common::team::Alert;
use posse_scenario::Scenario;
use posse_world_core::World;
use serde_json::{Value, json};
use support::{Sandbox, released};

fn scenario(folder: &str) -> Scenario {
    Scenario::load(released(folder).join("scenario.toml").to_str().unwrap(), &Default::default()).unwrap()
}

fn recording(folder: &str) -> posse_recording::Recording<std::fs::File> {
    posse_recording::Recording::open(std::fs::File::open(released(folder).join("run.mcap")).unwrap()).unwrap()
}

/// A new world, the guard `name` as its checkpoint has it, and the tick of that checkpoint.
fn restored(folder: &str, name: &str) -> (World, Agent, Tick) {
    let run = RunId(u64::from_str_radix(&recording(folder).scene().run, 16).unwrap());
    let mut world = World::new(scenario(folder).setup, Default::default(), run).unwrap();
    let mut guard = Agent::new(world.join(&name.parse().unwrap()).unwrap(), Default::default()).unwrap();
    let bytes = std::fs::read(released(folder).join(format!("{name}.checkpoint"))).unwrap();
    let snapshot = posse_agent_node::decode_checkpoint(&bytes).unwrap();
    let saved_at = snapshot.tick();
    guard.restore(snapshot).unwrap();
    (world, guard, saved_at)
}

#[test]
fn a_scenario_of_version_1_is_read_whole_and_plays() {
    let setup = scenario("v1").setup;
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
    std::fs::copy(released("v1").join("scenario.toml"), sandbox.path("old.toml")).unwrap();
    assert_eq!(sandbox.summary("run old.toml")["ticks"], 30);
}

#[test]
fn a_recording_of_version_1_has_every_frame_and_its_scenario_still_loads() {
    let mut recording = recording("v1");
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
    let (sandbox, mut stored) = (Sandbox::new(), recording("v1"));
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
    let (mut world, mut ada, saved_at) = restored("v1", "ada");
    assert_eq!((saved_at.0, ada.layers().count(), ada.belief(TargetId(1)).unwrap().len()), (30, 14, 40));
    let step = ada.step(saved_at + 1, &world.step(&Default::default())[0].1, Vec::new());
    assert!(step.reply.counters.belief_messages > 0);
}

#[test]
fn a_sweep_folder_of_version_1_is_merged_into_a_report() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("old")).unwrap();
    for file in ["manifest.json", "journal.jsonl"] {
        std::fs::copy(released("v1").join("sweep").join(file), sandbox.path("old").join(file)).unwrap();
    }
    assert!(sandbox.run("sweep merge old --out new").status.success());
    let rows = |path| {
        csv::Reader::from_path(path)
            .unwrap()
            .into_deserialize::<std::collections::BTreeMap<String, String>>()
            .map(|row| json!(row.unwrap()))
            .collect::<Vec<Value>>()
    };
    let (then, now) =
        (rows(released("v1").join("sweep").join("runs.csv")), rows(sandbox.path("new/runs.csv")));
    assert_eq!((then.len(), now.len()), (4, 4));
    for (then, now) in then.iter().zip(&now) {
        then.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(now[key], *value, "{key}"));
    }
    assert!(sandbox.path("new/report.html").exists());
}

#[test]
fn a_scenario_of_version_2_is_read_whole_and_plays() {
    let setup = scenario("v2").setup;
    let fixtures = setup.grid.fixtures().iter().map(|fixture| fixture.name.as_str());
    assert_eq!(
        BTreeSet::from_iter(fixtures),
        ["cupboard", "diamond", "duct", "gate", "lantern", "vault-door"].into()
    );
    let (ada, tip) = (&setup.guards[0].kit, &setup.tips[0]);
    // Cells are of 0.5 m, and ticks of 0.2 s.
    assert_eq!((ada.body.speed, ada.body.run_speed, ada.body.turn_rate), (0.1, Some(0.2), 18.0));
    assert_eq!((tip.tick, tip.tip.radius, tip.tip.confidence), (5, 2.0, 0.8));
    assert_eq!(ada.settings.alert.leash.as_ref().unwrap().radius, 8.0);
    assert_eq!((ada.sensors.len(), ada.layers.len()), (2, 5));
    let gate = setup.schedules.iter().find(|schedule| schedule.fixture == "gate").unwrap();
    assert_eq!(gate.toggles, [20].into());
    let sandbox = Sandbox::new();
    std::fs::copy(released("v2").join("scenario.toml"), sandbox.path("old.toml")).unwrap();
    assert_eq!(sandbox.summary("run old.toml")["ticks"], 30);
}

#[test]
fn a_recording_of_a_scenario_of_version_2_has_every_frame_and_is_played_again() {
    let mut recording = recording("v2");
    assert_eq!(recording.ticks(), 1..=30);
    for tick in 1..=30 {
        let frame = recording.frame(tick).unwrap().unwrap();
        assert_eq!((frame.tick, frame.guards.len(), frame.doors[0].open), (tick, 2, tick >= 20));
    }
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("resolved.toml"), &recording.scene().scenario).unwrap();
    assert_eq!(sandbox.summary("run resolved.toml")["ticks"], 30);
}

#[test]
fn a_guard_comes_back_from_a_snapshot_of_version_2_with_its_alert_and_its_tuning() {
    let (mut world, mut bob, saved_at) = restored("v2", "bob");
    assert_eq!((saved_at.0, bob.layers().count(), bob.belief(TargetId(0)).unwrap().len()), (30, 4, 40));
    assert_eq!((bob.alert(), bob.briefing().kit.settings.belief.tau), (Alert::Suspicious, Some(0.75)));
    let observations = world.step(&Default::default());
    let (_, observation) = observations.iter().find(|(guard, _)| guard.as_str() == "bob").unwrap();
    assert!(bob.step(saved_at + 1, observation, Vec::new()).reply.counters.belief_messages > 0);
}
