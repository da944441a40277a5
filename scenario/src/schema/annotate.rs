//! Comments for a scenario file, taken from the schema.

use std::collections::BTreeSet;

use posse_agent_core::Registries;
use posse_config::error::parts;
use serde_json::Value;

/// `text` with the description of each key and table in a comment above its first use.
#[doc(hidden)]
pub fn annotated(text: &str) -> String {
    let schema = super::schema(&Registries::default());
    let mut explained = BTreeSet::new();
    let mut table = "";
    let mut is_in_string = false;
    let mut lines = Vec::new();
    for line in text.lines() {
        let key = if is_in_string || line.starts_with([' ', '#', ']']) {
            None
        } else if line.starts_with('[') {
            table = line;
            Some(line.to_owned())
        } else {
            line.split_once(" = ").map(|(key, _)| format!("{table}.{key}"))
        };
        if let Some(description) = key.and_then(|key| description(&schema, &key))
            && explained.insert(description)
        {
            lines.push(format!("# {}.", description.trim_end_matches('.')));
        }
        lines.push(line.to_owned());
        is_in_string ^= line.matches(r#"""""#).count() % 2 == 1;
    }
    lines.join("\n")
}

/// The description of the dotted `key`, or else of the innermost enclosing table that has one.
fn description<'a>(root: &'a Value, key: &str) -> Option<&'a str> {
    let mut schema = root;
    let mut description = None;
    for part in parts(key) {
        schema = schema.get("items").unwrap_or(schema);
        if let Some(target) = schema["allOf"][0]["$ref"].as_str() {
            schema = root.pointer(&target[1..])?;
        }
        schema = schema["properties"].get(part).unwrap_or(&schema["additionalProperties"]);
        description = schema["description"].as_str().or(description);
    }
    description
}
