//! The JSON Schema of scenario files: schemars derives it from the file's types, and the registries add their kinds.

mod annotate;

use posse_agent_core::Registries;
use posse_common::registry::Description;
use posse_common::schema::schema_of;
use posse_common::settings::{AlertSettings, BeliefSettings, RadioSettings, TeamingSettings};
use posse_common::spec::{NoParams, Params};
use posse_config::file::{File, SensorKeys, SharedLayerKeys};
use serde_json::{Value, json};

pub use self::annotate::annotated;
use crate::map_table;

/// A JSON Schema (draft 7) of scenario files that may use the kinds in `registries`.
pub fn schema(registries: &Registries) -> Value {
    let no_keys = schema_of::<NoParams>();
    let mut root = schema_of::<File>();
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "A Posse scenario".into();
    root["definitions"] = json!({
        "map": map_table::schema(),
        "alert": schema_of::<AlertSettings>(),
        "belief": schema_of::<BeliefSettings>(),
        "radio": schema_of::<RadioSettings>(),
        "teaming": schema_of::<TeamingSettings>(),
        "sensor": one_table_of(registries.sensors.kinds(), &schema_of::<SensorKeys>()),
        "layer": one_table_of(registries.layers.kinds(), &schema_of::<SharedLayerKeys>()),
        "motion": or_bare_name(one_table_of(registries.motion_models.kinds(), &no_keys)),
        "planner": or_bare_name(one_table_of(registries.planners.kinds(), &no_keys)),
        "fusion": or_bare_name(one_table_of(registries.fusion_rules.kinds(), &no_keys)),
    });
    allow_quantities(&mut root);
    root
}

/// Lets every measured value and every coordinate in `schema` be a string with a unit too.
fn allow_quantities(schema: &mut Value) {
    if schema["dimension"].is_string() || schema["position"] == true {
        let number = if schema["items"].is_object() { &mut schema["items"] } else { schema };
        if number["type"].is_string() {
            number["type"] = json!([number["type"], "string"]);
            number["pattern"] = r"^\s*[-+]?[0-9.][-+0-9.eE]*\s*[^-+0-9.eE\s]".into();
        }
        return;
    }
    match schema {
        Value::Object(keywords) => keywords.values_mut().for_each(allow_quantities),
        Value::Array(items) => items.iter_mut().for_each(allow_quantities),
        _ => {}
    }
}

/// A choice between one table for each kind. Each table also has the properties of `shared`.
fn one_table_of<'a>(kinds: impl Iterator<Item = (&'a str, &'a Description)>, shared: &Value) -> Value {
    let tables: Vec<Value> = kinds.map(|(kind, description)| table(kind, description, shared)).collect();
    json!({ "oneOf": tables })
}

/// A kind that was registered without a description may have any parameters.
fn table(kind: &str, description: &Description, shared: &Value) -> Value {
    let mut table = description.schema().cloned().unwrap_or_else(|| json!({ "type": "object" }));
    let mut properties: Params = table["properties"].as_object().cloned().unwrap_or_default();
    properties.extend(shared["properties"].as_object().cloned().unwrap_or_default());
    properties.insert("kind".to_owned(), json!({ "const": kind, "description": description.summary() }));
    let mut required: Vec<Value> = table["required"].as_array().cloned().unwrap_or_default();
    required.push("kind".into());
    table["description"] = description.summary().into();
    table["properties"] = properties.into();
    table["required"] = required.into();
    table
}

/// Also allows a kind's name in place of its table.
fn or_bare_name(choice: Value) -> Value {
    let tables = choice["oneOf"].as_array().into_iter().flatten();
    let names: Vec<&Value> = tables.map(|table| &table["properties"]["kind"]).collect();
    json!({ "anyOf": [{ "oneOf": names }, choice] })
}
