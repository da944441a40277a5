//! The few shapes of JSON Schema that scenario keys have.

use std::ops::RangeInclusive;

use posse_common::spec::Params;
use serde_json::{Value, json};

/// A key's name, its shape and what it means.
pub(super) type Key = (&'static str, Value, &'static str);

pub(super) fn number(range: RangeInclusive<f64>) -> Value {
    json!({ "type": "number", "minimum": range.start(), "maximum": range.end() })
}

pub(super) fn share() -> Value {
    number(0.0..=1.0)
}

pub(super) fn degrees() -> Value {
    json!({ "type": "number" })
}

pub(super) fn whole(range: RangeInclusive<usize>) -> Value {
    json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
}

pub(super) fn at_least(minimum: usize) -> Value {
    json!({ "type": "integer", "minimum": minimum })
}

pub(super) fn ticks() -> Value {
    whole(1..=1_000_000)
}

pub(super) fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub(super) fn text() -> Value {
    json!({ "type": "string" })
}

pub(super) fn word(words: &[&str]) -> Value {
    json!({ "enum": words })
}

pub(super) fn either(one: Value, other: Value) -> Value {
    json!({ "anyOf": [one, other] })
}

pub(super) fn numbers(count: usize) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count })
}

pub(super) fn point() -> Value {
    numbers(2)
}

pub(super) fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

/// A table whose keys are the user's own names.
pub(super) fn by_name(item: Value) -> Value {
    json!({ "type": "object", "additionalProperties": item })
}

pub(super) fn defined(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

pub(super) fn table(keys: impl IntoIterator<Item = Key>) -> Value {
    let describe = |(name, mut shape, meaning): Key| {
        shape["description"] = meaning.into();
        (name.to_owned(), shape)
    };
    json!({ "type": "object", "properties": keys.into_iter().map(describe).collect::<Params>(), "additionalProperties": false })
}

pub(super) fn needing(keys: &[&str], mut table: Value) -> Value {
    table["required"] = keys.into();
    table
}

/// One alternative of a table that has a `kind`.
pub(super) fn kind(name: &str, meaning: &'static str, keys: impl IntoIterator<Item = Key>) -> Value {
    needing(&["kind"], table([("kind", json!({ "const": name }), meaning)].into_iter().chain(keys)))
}
