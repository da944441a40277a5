//! Snapshots of version 1, taken in mid-hunt, open with all that they hold. The files are never edited.

mod support;

use posse_agent_core::{Agent, Snapshot};
use posse_common::ids::TargetId;
use serde_json::{Value, json};
use support::{builtin, id};

const SMALL: [&str; 2] = ["particles=12", "belief.message_particles=4"];

/// Restores the file into its guard, and returns the old snapshot and the guard.
fn restore(file: &str, scenario: &str, sets: &[&str]) -> (Value, Agent) {
    let old: Value = serde_json::from_str(file).unwrap();
    assert_eq!(old["version"], 1);
    let lab = builtin(scenario, &[&SMALL, sets].concat());
    let briefing = lab.agent(&id(old["identity"]["guard"].as_str().unwrap())).unwrap().briefing().clone();
    let mut agent = Agent::new(briefing, Default::default()).unwrap();
    let migrated: Snapshot = serde_json::from_value(old.clone()).unwrap();
    agent.restore(migrated.clone()).unwrap();
    // Version 1 had the state of every rule, and a guard keeps only that of its own.
    let kept = json!(agent.snapshot());
    let mut migrated = json!(migrated);
    let own_rule = &kept["v2"]["tracker"]["rule"];
    migrated["v2"]["tracker"]["rule"].as_object_mut().unwrap().retain(|key, _| own_rule.get(key).is_some());
    let (mut kept, old_rule) = (kept.clone(), &migrated["v2"]["tracker"]["rule"]);
    kept["v2"]["tracker"]["rule"].as_object_mut().unwrap().retain(|key, _| old_rule.get(key).is_some());
    assert!(kept == migrated);

    let stored = &old["memory"]["beliefs"][0]["particles"];
    let column = |name: &str| serde_json::from_value::<Vec<f32>>(stored[name].clone()).unwrap();
    let belief = agent.belief(TargetId(0)).unwrap();
    assert_eq!([belief.xs(), belief.ys(), belief.weights()], ["xs", "ys", "weights"].map(column));
    assert_eq!(belief.history().count(), stored["past"].as_array().unwrap().len());
    let mut counters = old["memory"]["counters"].clone();
    counters["radio_bytes"] = json!(0);
    assert_eq!(json!(agent.counters()), counters);
    assert_eq!(agent.layers().count(), old["layers"].as_array().unwrap().len());
    (old, agent)
}

#[test]
fn a_guard_on_a_bad_radio_keeps_its_headings_and_what_it_has_fused() {
    let sets = ["belief.motion={kind='runner'}", "radio.loss=0.3", "radio.delay=2", "radio.budget=60"];
    let (old, agent) = restore(include_str!("snapshots-v1/evidence.json"), "decoy", &sets);
    let old_belief = &old["memory"]["beliefs"][0];
    let headings: Vec<f32> = serde_json::from_value(old_belief["particles"]["headings"].clone()).unwrap();
    assert_eq!(agent.belief(TargetId(0)).unwrap().extra_columns(), [headings]);
    let fused = &json!(agent.snapshot())["v2"]["tracker"]["rule"]["posse.fused"][0]["sequences"];
    assert_eq!(fused.as_array().unwrap().len(), 3, "{fused}");
}

#[test]
fn a_guard_with_the_query_rule_keeps_its_past_readings() {
    let sets = ["fusion=query", "belief.max_age=4", "guards=2"];
    let (_, agent) = restore(include_str!("snapshots-v1/query.json"), "search", &sets);
    let measurements = &json!(agent.snapshot())["v2"]["tracker"]["rule"]["posse.measurements"][0];
    assert!(measurements.to_string().contains(r#""tick":41"#), "{measurements}");
}
