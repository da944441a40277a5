//! The schema and the reference pages say what the loader does.

use std::collections::BTreeSet;

use posse_scenario::{Overrides, Scenario, annotated, builtin_names, builtin_text, schema};
use serde_json::{Value, json};

/// The keys that the scenario takes from a sensor or a layer before its builder sees the rest.
const TAKEN: [&str; 11] = [
    "kind",
    "assume",
    "name",
    "transfer",
    "priority",
    "requires",
    "cooldown",
    "copies",
    "when",
    "responding",
    "time_limit",
];

/// What the loader says of a document, or nothing.
fn complaint(mut document: Value) -> String {
    document["version"] = document.get("version").cloned().unwrap_or(1.into());
    if document["map"].get("cells").is_none() {
        document["map"]["text"] = "....".into();
    }
    let loaded = Scenario::from_toml(
        &toml::to_string(&document).unwrap(),
        "s".as_ref(),
        &Overrides::default(),
        &Default::default(),
    );
    loaded.err().map(|error| error.to_string()).unwrap_or_default()
}

/// A table with the keys that it cannot do without.
fn least(shape: &Value) -> Value {
    let mut table = match shape["properties"]["kind"]["const"].as_str() {
        Some("hold") => json!({ "at": [0, 0] }),
        Some("kill" | "restart") => json!({ "tick": 1, "guard": "guard-1" }),
        Some("pause") => json!({ "tick": 1, "ticks": 1, "guard": "guard-1" }),
        Some("partition") => json!({ "tick": 1, "ticks": 1, "guards": ["guard-1"] }),
        Some("loss" | "duplication") => json!({ "tick": 1, "ticks": 1, "chance": 0 }),
        Some("reordering") => json!({ "tick": 1, "ticks": 1, "delay": 1 }),
        Some("patrol") => json!({ "route": [[0, 0]] }),
        _ if shape["properties"].get("linger").is_some()
            && shape["properties"].get("objective").is_some() =>
        {
            json!({ "objective": [0, 0] })
        }
        _ if shape["properties"].get("loudness").is_some() => json!({ "tick": 1, "at": [0, 0] }),
        _ if shape["properties"].get("radius").is_some() && shape["properties"].get("guard").is_some() => {
            json!({ "tick": 1, "guard": "guard-1", "at": [0, 0] })
        }
        _ if ["picture", "brightness", "level"].iter().any(|key| shape["properties"].get(key).is_some())
            && shape["properties"].get("at").is_some() =>
        {
            json!({ "at": [0, 0] })
        }
        _ if shape["properties"].get("count").is_some() => json!({ "kind": "coin" }),
        _ => json!({}),
    };
    shape["properties"]["kind"].get("const").into_iter().for_each(|kind| table["kind"] = kind.clone());
    table
}

/// Checks `shape`, of which `place` makes a whole document. The names of its keys at every depth go into `seen`.
fn check(root: &Value, shape: &Value, place: &dyn Fn(Value) -> Value, seen: &mut BTreeSet<String>) {
    if let Some(target) = shape["allOf"][0]["$ref"].as_str().filter(|target| seen.insert(target.to_string()))
    {
        return check(root, root.pointer(&target[1..]).unwrap(), place, seen);
    }
    // A choice between tables is one of kinds. A planner or a fusion rule may also be a bare name.
    let choice = shape["oneOf"].as_array().or(shape["anyOf"][1]["oneOf"].as_array());
    if let Some(kinds) = choice.filter(|choice| choice[0]["type"] == "object") {
        let names = kinds.iter().map(|kind| kind["properties"]["kind"]["const"].as_str().unwrap());
        assert_eq!(offered(&complaint(place(json!({ "kind": "zzzzzzzzzzzz" })))), names.collect());
        kinds.iter().for_each(|kind| check(root, kind, place, seen));
    }
    shape.get("items").into_iter().for_each(|item| check(root, item, &|value| place(json!([value])), seen));
    if let (Some(least), Some(most)) = (shape["minimum"].as_f64(), shape["maximum"].as_f64()) {
        let said = complaint(place(json!(2.0 * most + 1.0)));
        assert!(
            said.contains(&format!("must be from {least} to {most},")),
            "{} got {said:?}",
            place(most.into())
        );
    }
    let Some(keys) = shape["properties"].as_object() else { return };
    let with = |key: &str, value: Value| {
        let mut table = least(shape);
        table[key] = value;
        place(table)
    };
    let said = complaint(with("zzzzzzzzzzzz", 1.into()));
    let (accepted, listed) = (offered(&said), keys.keys().map(String::as_str).collect::<BTreeSet<_>>());
    assert!(
        accepted.is_subset(&listed) && listed.difference(&accepted).all(|key| TAKEN.contains(key)),
        "{listed:?}: {said}"
    );
    for (key, inner) in keys {
        seen.insert(key.clone());
        let with_evasion = |value| match key.as_str() {
            "evasion" => place(json!({ "evades": true, "evasion": value })),
            _ => with(key, value),
        };
        check(root, inner, &with_evasion, seen);
    }
}

fn offered(complaint: &str) -> BTreeSet<&str> {
    complaint.split_once("expected one of ").map(|(_, names)| names.split(", ").collect()).unwrap_or_default()
}

#[test]
fn the_schema_has_the_loaders_keys_and_ranges_and_the_docs_have_every_key() {
    let (root, mut seen) = (schema(&Default::default()), BTreeSet::new());
    check(&root, &root, &|document| document, &mut seen);
    let docs = [
        include_str!("../../docs/scenarios.md"),
        include_str!("../../docs/alerts.md"),
        include_str!("../../docs/sensors.md"),
        include_str!("../../docs/behaviours.md"),
    ]
    .concat();
    let code: BTreeSet<&str> = docs
        .split('`')
        .skip(1)
        .step_by(2)
        .flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
        .collect();
    let undocumented: Vec<&String> =
        seen.iter().filter(|key| !key.starts_with('#') && !code.contains(key.as_str())).collect();
    assert!(seen.len() > 100 && undocumented.is_empty(), "{undocumented:?} of {}", seen.len());
}

#[test]
fn a_commented_built_in_is_the_same_scenario() {
    for name in builtin_names() {
        let (plain, commented) = (builtin_text(name).unwrap(), annotated(builtin_text(name).unwrap()));
        assert_eq!(commented.parse::<toml::Table>().unwrap(), plain.parse().unwrap());
        assert!(commented.contains("# The version of this file's format.\nversion = 2"));
    }
}
