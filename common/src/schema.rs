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

/// Checks each number in `params`, at any depth, against the `minimum` and `maximum` that `schema` has for it.
pub(crate) fn check_ranges(schema: &Value, params: &Params) -> Result<(), Invalid> {
    for (key, value) in params {
        let field = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        check_value(field, value).map_err(|problem| problem.under(key))?;
    }
    Ok(())
}

fn check_value(schema: &Value, value: &Value) -> Result<(), Invalid> {
    match value {
        Value::Object(table) => check_ranges(schema, table),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                check_value(&schema["items"], item).map_err(|problem| problem.under(format!("[{index}]")))?;
            }
            Ok(())
        }
        Value::Number(number) => check_number(schema, number.as_f64().unwrap_or_default()),
        Value::Null | Value::Bool(_) | Value::String(_) => Ok(()),
    }
}

fn check_number(schema: &Value, value: f64) -> Result<(), Invalid> {
    // A real parameter is an `f32`, so a value that rounds to an end of the range is inside it.
    let round = |number: f64| if schema["type"] == "integer" { number } else { widen(number as f32) };
    let bound = |keyword: &str| schema[keyword].as_f64().map(round);
    match (bound("minimum"), bound("maximum")) {
        (Some(min), Some(max)) => within("", round(value), min..=max),
        (Some(min), None) if round(value) < min => {
            Err(Invalid::new(format!("must be at least {min}, not {value}")))
        }
        (None, Some(max)) if round(value) > max => {
            Err(Invalid::new(format!("must be at most {max}, not {value}")))
        }
        _ => Ok(()),
    }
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
        let mut schema = <[f32; 2]>::json_schema(generator);
        schema.insert("position".to_owned(), true.into());
        schema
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
