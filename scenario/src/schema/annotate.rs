//! Comments for a scenario file, from the schema.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::error::parts;

/// `text` with the meaning of each key and table in a comment above its first use.
#[doc(hidden)]
pub fn annotated(text: &str) -> String {
    let (schema, mut explained) = (super::schema(), BTreeSet::new());
    let (mut table, mut is_in_text, mut lines) = ("", false, Vec::new());
    for line in text.lines() {
        let key = match line.split_once(" = ") {
            _ if is_in_text || line.starts_with([' ', '#', ']']) => None,
            _ if line.starts_with('[') => {
                table = line;
                Some(line.to_owned())
            }
            assignment => assignment.map(|(key, _)| format!("{table}.{key}")),
        };
        let meaning = key.and_then(|key| meaning(&schema, &key));
        lines.extend(
            meaning.filter(|&meaning| explained.insert(meaning)).map(|meaning| format!("# {meaning}.")),
        );
        lines.push(line.to_owned());
        is_in_text ^= line.matches(r#"""""#).count() % 2 == 1;
    }
    lines.join("\n")
}

fn meaning<'a>(schema: &'a Value, key: &str) -> Option<&'a str> {
    let (mut shape, mut meaning) = (schema, None);
    for part in parts(key) {
        shape = shape.get("items").unwrap_or(shape);
        shape = shape["$ref"].as_str().and_then(|target| schema.pointer(&target[1..])).unwrap_or(shape);
        shape = shape["properties"].get(part).unwrap_or(&shape["additionalProperties"]);
        meaning = shape["description"].as_str().or(meaning);
    }
    meaning
}
