//! JSON Schemas of parameters. A parameter's meaning, range and default are written once, on its field.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::geometry::Point;
use crate::ids::GuardId;
use crate::spec::{Invalid, Params, within};

/// The schema (draft 7) of `T` as a TOML file holds it, with every nested type inlined.
pub fn schema_of<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(adapt_to_toml));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// A reference to the schema of the registered kinds called `name`, which the schema of a whole scenario defines.
pub fn reference(name: &str) -> Schema {
    json_schema!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
}

/// The `f64` that prints as `number` does. Plain widening would turn 0.6 into 0.6000000238418579.
pub fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// Checks each parameter for which `schema` has both a minimum and a maximum.
pub(crate) fn check_ranges(schema: &Value, params: &Params) -> Result<(), Invalid> {
    for (key, value) in params {
        let field = &schema["properties"][key];
        let [Some(value), Some(min), Some(max)] =
            [value, &field["minimum"], &field["maximum"]].map(Value::as_f64)
        else {
            continue;
        };
        if field["type"] == "integer" {
            within(key, value, min..=max)?;
        } else {
            // The field is an `f32`, so a value that rounds to an end of the range is inside it.
            within(key, value as f32, min as f32..=max as f32)?;
        }
    }
    Ok(())
}

/// Adds the defaults that `params` lacks, and writes whole values of real parameters as real numbers.
pub(crate) fn fill_defaults(schema: &Value, params: &mut Params) {
    for (key, field) in schema["properties"].as_object().into_iter().flatten() {
        let Some(value) = params.get(key).or(field.get("default")) else { continue };
        let value = match value.as_f64() {
            Some(number) if field["type"] == "number" => number.into(),
            _ => value.clone(),
        };
        params.insert(key.clone(), value);
    }
}

/// TOML has no null, so an optional key is one that may be left out.
fn adapt_to_toml(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::Array(alternatives)) = keywords.get("anyOf")
        && let [Value::Object(present), absent] = &alternatives[..]
        && absent["type"] == "null"
    {
        let present = present.clone();
        keywords.remove("anyOf");
        for (keyword, value) in present {
            keywords.entry(keyword).or_insert(value);
        }
    }
    if let Some(Value::Array(types)) = keywords.get("type")
        && let [present, absent] = &types[..]
        && absent == "null"
    {
        keywords.insert("type".to_owned(), present.clone());
    }
    if let Some(Value::Array(values)) = keywords.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    keywords.retain(|keyword, value| keyword != "format" && !value.is_null());
    // A table's defaults are given key by key.
    keywords.retain(|keyword, value| keyword != "default" || !value.is_object());
    for keyword in ["default", "minimum", "maximum"] {
        if let Some(value) = keywords.get_mut(keyword).filter(|value| value.is_f64()) {
            *value = value.as_f64().map(|number| widen(number as f32)).into();
        }
    }
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

impl JsonSchema for Point {
    fn schema_name() -> Cow<'static, str> {
        "Point".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        <[f32; 2]>::json_schema(generator)
    }
}

impl JsonSchema for GuardId {
    fn schema_name() -> Cow<'static, str> {
        "GuardId".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
